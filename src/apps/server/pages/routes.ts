import { type Context, Hono } from "hono";
import { scheduledWindows } from "../../../flows/incidents/policy.ts";
import { summarise } from "../../../flows/incidents/summary.ts";
import type { Runner } from "../../../runner/contract.ts";
import { forTarget } from "../../../runner/database/run.ts";
import type { Hindrances } from "../../../runner/incidents/concerns.ts";
import { nameOfSubject } from "../../../runner/incidents/snoozes.ts";
import { findRun, listRuns } from "../api.ts";
import { type Env, wantsPage } from "../http.ts";
import { actOnIncident, findIncident, listIncidents, markdownOf, markdownReply } from "../incident-routes.ts";
import { IncidentQuery, parseInput, RunQuery } from "../requests.ts";
import { endSnooze, snooze } from "../snooze-routes.ts";
import { renderExport, renderIncident } from "./incident.ts";
import { PAGE_HEADERS } from "./layout.ts";
import { renderIncidentList, renderRunList } from "./lists.ts";
import { renderOverview, renderSnoozePage } from "./overview.ts";
import { incidentPath, runPath } from "./parts.ts";
import { renderRunPage } from "./run.ts";
import { createSubmissions } from "./submissions.ts";

const STRIP_LENGTH = 48;
const TOKEN_DAYS = 14;
const LATEST_RUNS = 10;
const PER_PAGE = 50;

export function pageRoutes(runner: Runner): Hono<Env> {
  const { history } = runner;
  const submitted = createSubmissions();
  const show = (c: Context<Env>, document: string) => c.html(document, 200, PAGE_HEADERS);
  const listing = (c: Context<Env>) => ({
    // A form sends its empty fields too.
    query: Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value !== "")),
    playbooks: runner.playbooks.map(({ name }) => name),
  });
  return new Hono<Env>()
    .get("/", async (c) => {
      const [incidents, patrols, attempts, hindrances, unmatched, undelivered, tokens, runs] = await Promise.all([
        history.incidents(),
        runner.patrolOverview(STRIP_LENGTH),
        history.attempts(),
        hindrancesOf(runner),
        history.unmatched(),
        history.undelivered(),
        history.tokensByDay(TOKEN_DAYS),
        history.runs({ limit: LATEST_RUNS }),
      ]);
      const subjects = await subjectNames(runner);
      const overview = { incidents, patrols, attempts, ...hindrances, subjects, unmatched, undelivered, tokens, runs };
      return show(c, renderOverview(overview));
    })
    .get("/snoozes", async (c) => show(c, renderSnoozePage(await subjectNames(runner))))
    .post("/snoozes", async (c) => {
      await submitted(c, (fields) => snooze(c, runner, fields));
      return c.redirect("/", 303);
    })
    .post("/snoozes/:id/end", async (c) => {
      await endSnooze(runner, c.req.param("id"));
      return c.redirect("/", 303);
    })
    .get("/incidents", async (c) => {
      const given = listing(c);
      const found = await listIncidents(c, runner, { limit: PER_PAGE, ...parseInput(IncidentQuery, given.query) });
      return show(c, renderIncidentList({ ...given, ...found }));
    })
    .get("/incidents/:id", async (c) => {
      const detail = await findIncident(runner, c.req.param("id"));
      const playbook = runner.playbooks.find(({ name }) => name === detail.playbook);
      const { hasModel, redact } = runner;
      return show(c, renderIncident(detail, { playbook, hasModel, redact, ...(await hindrancesOf(runner)) }));
    })
    .get("/incidents/:id/markdown", async (c) => {
      const detail = await findIncident(runner, c.req.param("id"));
      return wantsPage(c) ? show(c, renderExport(detail, markdownOf(c, detail))) : markdownReply(c, detail);
    })
    .post("/incidents/:id/:command", async (c) => {
      const runId = await submitted(c, (fields) => actOnIncident(c, runner, fields));
      return c.redirect(runId ? runPath(runId) : incidentPath(c.req.param("id")), 303);
    })
    .get("/runs", async (c) => {
      const given = listing(c);
      const filter = parseInput(RunQuery, given.query);
      const found = await listRuns(c, runner, filter);
      const incident = filter.incident ? await history.opening(filter.incident) : undefined;
      return show(c, renderRunList({ ...given, ...found }, incident && summarise(incident)));
    })
    .get("/runs/:id", async (c) => {
      const whole = await findRun(runner, c.req.param("id"));
      const target = whole.kind === "patrol" ? c.req.query("target") : undefined;
      const run = target ? forTarget(whole, target) : whole;
      const [events, openings] = await Promise.all([history.events(run.id), history.openingsOf(run, target)]);
      const incidents = openings.map((opening) => summarise(opening));
      return show(c, renderRunPage(run, events, { standalone: false, incidents, target }));
    });
}

async function hindrancesOf({ playbooks, history }: Runner): Promise<Hindrances> {
  const [snoozes, stuck] = await Promise.all([history.snoozes(), history.stuck()]);
  return { windows: [...playbooks.flatMap((playbook) => scheduledWindows(playbook)), ...snoozes], stuck };
}

async function subjectNames(runner: Runner): Promise<string[]> {
  return [...new Set((await runner.subjects()).map(nameOfSubject))].sort();
}
