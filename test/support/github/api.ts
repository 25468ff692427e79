import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { appRoutes, authenticate, userRoutes } from "./access.ts";
import { contentRoutes, fetchRoutes } from "./content-routes.ts";
import { gitDataRoutes } from "./git-data-routes.ts";
import { issueRoutes } from "./issue-routes.ts";
import { pullRoutes } from "./pull-routes.ts";
import { reportRoutes } from "./report-routes.ts";
import { runRoutes, storageRoutes } from "./run-routes.ts";
import { searchRoutes } from "./search-routes.ts";
import { fakeSha } from "./state.ts";

/** `complain` hears of a route that the stand-in lacks, or a fault of its own, so that neither passes for GitHub's. */
export function createApi(state, { app, complain }) {
  const repo = `/repos/${state.repository}`;
  const api = new Hono()
    .route("/storage", storageRoutes(state))
    .route("/", appRoutes(state, app))
    .route("/", userRoutes(state))
    .use(authenticate(state))
    .route(`/${state.repository}.git`, fetchRoutes(state))
    .route(`/${state.repository}`, fetchRoutes(state))
    .use(conditional)
    .route("/search", searchRoutes(state))
    .route(`${repo}/git`, gitDataRoutes(state));
  for (const routes of [issueRoutes, pullRoutes, runRoutes, contentRoutes, reportRoutes])
    api.route(repo, routes(state));
  return api
    .notFound((c) => {
      const isElsewhere = c.req.path.startsWith("/repos/") && !c.req.path.startsWith(`${repo}/`);
      if (!isElsewhere) complain(`${c.req.method} ${c.req.path}: the stand-in has no such route`);
      return c.json({ message: "Not Found" }, 404);
    })
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      complain(`${c.req.method} ${c.req.path}: ${error.stack}`);
      return c.json({ message: "Server Error" }, 500);
    });
}

async function conditional(c, next) {
  await next();
  if (c.req.method !== "GET" || c.res.status !== 200) return;
  const etag = `W/"${fakeSha(await c.res.clone().text())}"`;
  if (c.req.header("if-none-match") === etag) c.res = new Response(null, { status: 304 });
  c.header("etag", etag);
}
