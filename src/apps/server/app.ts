import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { messageOf, UsageError } from "../../core/errors.ts";
import { checkOrigin, checkToken } from "./access.ts";
import { apiRoutes } from "./api.ts";
import { type Env, enforce, refuse, wantsPage } from "./http.ts";
import { renderError } from "./pages/error.ts";
import { PAGE_HEADERS } from "./pages/layout.ts";
import { pageRoutes } from "./pages/routes.ts";
import { pingRoutes } from "./pings.ts";
import type { Service } from "./service.ts";
import { webhookRoutes } from "./webhooks.ts";

/** Order matters: a route that comes before a check is answered without it. */
export function createApp(service: Service): Hono<Env> {
  const { runner, access, metrics } = service;
  return new Hono<Env>()
    .get("/healthz", async (c) => {
      if (service.stopping.aborted) refuse(503, "The server is stopping.");
      await runner.queueDepth().catch(() => refuse(503, "The database does not answer."));
      if (await runner.storageProblem()) refuse(503, "Nothing can be stored. The log says why.");
      return c.json({ status: "ok" });
    })
    .use((c, next) => {
      const isPage = c.req.method === "GET" && /^\/(runs|incidents|$)/.test(c.req.path);
      enforce(checkOrigin((name) => c.req.header(name), access, { isPage }));
      return next();
    })
    .route("/alerts", webhookRoutes(service))
    .route("/ping", pingRoutes(service))
    .use((c, next) => {
      enforce(checkToken((name) => c.req.header(name), access));
      c.header("cache-control", "no-store");
      c.header("x-content-type-options", "nosniff");
      return next();
    })
    .route("/api", apiRoutes(runner))
    .get("/metrics", async (c) => c.body(await metrics.render(runner), 200, { "content-type": metrics.contentType }))
    .route("/", pageRoutes(runner))
    .notFound((c) => errorReply(c, 404, wantsPage(c) ? "There is no such page." : NO_ROUTE))
    .onError((error, c) => answerError(error, c, service));
}

const NO_ROUTE =
  "No such route. POST alerts to /alerts/alertmanager, /alerts/grafana, /alerts/pagerduty or /alerts/generic. " +
  "Pings go to /ping/NAME. Runs are at /api/runs, and incidents at /api/incidents.";

function answerError(error: Error, c: Context<Env>, { runner, metrics, log }: Service): Response {
  const status = error instanceof HTTPException ? error.status : error instanceof UsageError ? 400 : 500;
  const reason = runner.redact(messageOf(error));
  const path = runner.redact(c.req.path).slice(0, 200);
  log[status >= 500 ? "error" : "warn"]({ method: c.req.method, path, status, reason }, "request refused");
  metrics.countRefusal(status);
  if (status === 401)
    c.header(
      "www-authenticate",
      'Basic realm="Agent-Reach: your name, and the token as the password", charset="UTF-8"',
    );
  if (status === 503) c.header("retry-after", "5");
  return errorReply(
    c,
    status,
    status === 500
      ? "The server could not answer, so nothing here shows that all is well. Its log says why; /healthz says whether its database answers."
      : reason,
  );
}

function errorReply(c: Context<Env>, status: ContentfulStatusCode, reason: string): Response {
  if (!wantsPage(c)) return c.json({ error: reason }, status);
  const incident = c.req.method === "POST" && c.req.path.match(/^\/incidents\/\w+/)?.[0];
  const own = c.req.path.match(/^\/(runs|incidents)(\/[\w-]+)?$/);
  const back = (status !== 404 && incident) || (status === 401 ? own?.[0] : own?.[1] && `/${own[1]}`) || "/";
  return c.html(renderError(status, reason, back), status, PAGE_HEADERS);
}
