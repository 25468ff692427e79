import { type Context, Hono } from "hono";
import type { Runner } from "../../runner/contract.ts";
import type { Run, RunFilter } from "../../runner/database/run.ts";
import { admitted, type Env, listReply, nextPage, parseJson, readBody, refuse } from "./http.ts";
import { incidentApi } from "./incident-routes.ts";
import { MAX_MESSAGE_BYTES, parseInput, RunQuery, RunRequest } from "./requests.ts";
import { snoozeApi } from "./snooze-routes.ts";

const RUNS_PER_PAGE = 50;

/** Starts, reads and cancels runs. */
export function apiRoutes(runner: Runner): Hono<Env> {
  const { history } = runner;
  return new Hono<Env>()
    .route("/incidents", incidentApi(runner))
    .route("/snoozes", snoozeApi(runner))
    .post("/runs", async (c) => {
      const request = parseInput(RunRequest, parseJson(await readBody(c, MAX_MESSAGE_BYTES)));
      const [id] = admitted(await runner.submit(request));
      return c.json({ id, status: "queued" }, 202, { location: `/api/runs/${id}` });
    })
    .get("/runs", async (c) => listReply(c, await listRuns(c, runner, parseInput(RunQuery, c.req.query()))))
    .get("/runs/:id", async (c) => c.json(await findRun(runner, c.req.param("id"))))
    .get("/runs/:id/events", async (c) => {
      const { id } = await findRun(runner, c.req.param("id"));
      return c.json(await history.events(id));
    })
    .post("/runs/:id/cancel", async (c) => {
      const { id } = await findRun(runner, c.req.param("id"));
      return (await runner.cancel(id)) ? c.json({ id }, 202) : refuse(409, "That run has already ended.");
    });
}

export async function listRuns(c: Context<Env>, { history }: Runner, { limit = RUNS_PER_PAGE, ...filter }: RunFilter) {
  return nextPage(c, await history.runs({ ...filter, limit: limit + 1 }), {
    limit,
    timeOf: ({ createdAt }) => createdAt,
  });
}

export async function findRun({ history }: Runner, id: string): Promise<Run> {
  const run = /^[\w:.-]{1,200}$/.test(id) ? await history.run(id) : undefined;
  return run ?? refuse(404, "There is no such run. It may not have started yet, or be past the retention limit.");
}
