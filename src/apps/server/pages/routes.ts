import { type Context, Hono } from "hono";
import { summarise } from "../../../flows/incidents/summary.ts";
import type { Runner } from "../../../runner/contract.ts";
import { findRun, listRuns } from "../api.ts";
import { type Env, readBody } from "../http.ts";
import { actOnIncident, findIncident, listIncidents, markdownReply } from "../incident-routes.ts";
import { IncidentQuery, MAX_MESSAGE_BYTES, parseInput, RunQuery } from "../requests.ts";
import { renderIncident } from "./incident.ts";
import { PAGE_HEADERS } from "./layout.ts";
import { renderIncidentList, renderRunList } from "./lists.ts";
import { renderOverview } from "./overview.ts";
import { incidentPath, runPath } from "./parts.ts";
import { renderRunPage } from "./run.ts";

const STRIP_LENGTH = 48;
const TOKEN_DAYS = 14;
const LATEST_RUNS = 10;
const PER_PAGE = 50;

export function pageRoutes(runner: Runner): Hono<Env> {
  const { history } = runner;
  const show = (c: Context<Env>, document: string) => c.html(document, 200, PAGE_HEADERS);
  const listing = (c: Context<Env>) => ({
    // A form sends its empty fields too.
    query: Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value !== "")),
    playbooks: runner.playbooks.map(({ name }) => name),
  });
  return new Hono<Env>()
    .get("/", async (c) => {
      const [incidents, patrols, unmatched, undelivered, tokens, runs] = await Promise.all([
        history.incidents(),
        runner.patrolOverview(STRIP_LENGTH),
        history.unmatched(),
        history.undelivered(),
        history.tokensByDay(TOKEN_DAYS),
        history.runs({ limit: LATEST_RUNS }),
      ]);
      return show(c, renderOverview({ incidents, patrols, unmatched, undelivered, tokens, runs }));
    })
    .get("/incidents", async (c) => {
      const given = listing(c);
      const found = await listIncidents(c, runner, { limit: PER_PAGE, ...parseInput(IncidentQuery, given.query) });
      return show(c, renderIncidentList({ ...given, ...found }));
    })
    .get("/incidents/:id", async (c) => {
      const detail = await findIncident(runner, c.req.param("id"));
      const playbook = runner.playbooks.find(({ name }) => name === detail.playbook);
      return show(c, renderIncident(detail, playbook, runner.redact));
    })
    .get("/incidents/:id/markdown", async (c) => markdownReply(c, await findIncident(runner, c.req.param("id"))))
    .post("/incidents/:id/:command", async (c) => {
      const fields = new URLSearchParams((await readBody(c, MAX_MESSAGE_BYTES)).toString());
      const runId = await actOnIncident(c, runner, Object.fromEntries(fields));
      return c.redirect(runId ? runPath(runId) : incidentPath(c.req.param("id")), 303);
    })
    .get("/runs", async (c) => {
      const given = listing(c);
      const found = await listRuns(c, runner, parseInput(RunQuery, given.query));
      return show(c, renderRunList({ ...given, ...found }));
    })
    .get("/runs/:id", async (c) => {
      const run = await findRun(runner, c.req.param("id"));
      const [events, openings] = await Promise.all([history.events(run.id), history.openingsOf(run)]);
      const incidents = openings.map((opening) => summarise(opening));
      return show(c, renderRunPage(run, events, { standalone: false, incidents }));
    });
}
