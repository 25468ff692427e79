// State moves from SQLite to PostgreSQL when AGENT_REACH_DATABASE_URL is set. Each step is a process of its own.
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { expect, it } from "vitest";
import { alertmanagerBody } from "../support/alerts.ts";
import { cli, ROOT } from "../support/cli.ts";
import { startPgBouncer, startPostgres } from "../support/daemons.ts";
import { answer, calls } from "../support/model.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";
import { startSite } from "../support/site.ts";

const ALERTS = { on: { alert: { alertname: "*" } }, checks: {} };
const PROPOSING = [
  ({ text }) => (text.includes("Proposed.") ? answer("It needs that.")({ text }) : calls(["propose_flush"])),
];

const on = (site, url, env = {}) => ({ cwd: site.cwd, env: { ...site.env, AGENT_REACH_DATABASE_URL: url, ...env } });
const machine = (name) => ({ AGENT_REACH_MACHINE: name, AGENT_REACH_STATE_DIR: scratch() });
const list = async (what, where) => JSON.parse((await cli([what, "--json"], where)).stdout);
const fileOf = ({ env }) => join(env.AGENT_REACH_STATE_DIR, "state.db");
const isIdle = async (server) =>
  /queue_depth 0$/m.test(await server.get("/metrics")) && /unsent_messages 0$/m.test(await server.get("/metrics"));

async function failingPatrol(options) {
  const [site, database] = [await startSite(options), await startPostgres()];
  site.setDepth(500);
  await cli(["patrol", "web.yml"], site);
  return { site, database, shared: on(site, database.url) };
}

async function inSqlite(where, statement) {
  const script = 'new (require("libsql"))(process.argv[1]).exec(process.argv[2])';
  await execa(process.execPath, ["-e", script, fileOf(where), statement], { cwd: ROOT });
}

it("a patrol's incident, its history and its waiting message carry over, and nothing is announced twice", async () => {
  let isDown = true;
  const { site, shared } = await failingPatrol({ chat: () => ({ status: isDown ? 503 : 200 }) });
  const [incidents, runs] = [await list("incidents", site), await list("runs", site)];
  expect([await list("incidents", shared), await list("runs", shared)]).toEqual([incidents, runs]);
  expect([incidents.length, runs.length, existsSync(fileOf(site))]).toEqual([1, 1, false]);

  isDown = false;
  site.chat.requests.length = 0;
  await cli(["patrol", "web.yml"], shared);
  site.setDepth(5);
  await cli(["patrol", "web.yml"], shared);
  expect(site.events()).toEqual(["opened", "recovered"]);
  expect(site.github.issues).toMatchObject([{ state: "closed" }]);
});

it("a server's incident goes on under another machine's name, behind PgBouncer, and its plan can be approved", async () => {
  const playbook = { on: { schedule: { cron: "* * * * * *" } } };
  const site = await startSite({ playbook, steps: PROPOSING });
  site.setDepth(500);
  const before = await startServe(["web.yml"], site);
  await eventually(() => site.github.comments.some(({ body }) => body.includes("Proposed, not run:")));
  await before.stop();

  const url = await startPgBouncer(await startPostgres(), "transaction");
  const after = await startServe(["web.yml"], on(site, url, { AGENT_REACH_MACHINE: "new-container" }));
  const hasRun = ({ machine, status }) => machine === "new-container" && status === "done";
  await eventually(async () => (await after.get("/api/runs")).some(hasRun));
  site.github.label(site.github.issues[0].number, "agent:approve");
  await eventually(() => site.events().includes("recovered"));
  expect(readFileSync(join(site.cwd, "flushes"), "utf8")).toBe("ran\n");
  expect(site.events().filter((event) => event === "opened")).toHaveLength(1);
  expect(site.github.issues).toHaveLength(1);
});

it("two machines that start together each bring their alerts' incidents, and one resolution ends both", async () => {
  const [site, database] = [await startSite({ playbook: ALERTS }), await startPostgres()];
  const machines = [machine("a"), machine("b")];
  for (const [index, env] of machines.entries()) {
    const server = await startServe(["web.yml"], on(site, undefined, env));
    await server.post("/alerts/alertmanager", alertmanagerBody());
    await eventually(() => site.events().length > index);
    await server.stop();
  }
  const tokens = "select sum(tokens) from agent_reach.tokens";
  const [a, b] = await Promise.all(machines.map((env) => startServe(["web.yml"], on(site, database.url, env))));
  expect(await database.sql(tokens)).toBe("2100");
  await a.post("/alerts/alertmanager", alertmanagerBody());
  await eventually(() => isIdle(a));
  await b.post("/alerts/alertmanager", alertmanagerBody({ status: "resolved" }));
  await eventually(() => site.events().length === 4);
  expect(site.events()).toEqual(["opened", "opened", "recovered", "recovered"]);
});

it("a question that was being answered when the server died is answered on PostgreSQL", async () => {
  const site = await startSite({ steps: [{ hang: true }, answer("It is fine.")] });
  const before = await startServe(["web.yml"], site);
  const { body } = await before.post("/api/runs", { playbook: "web", request: "How deep is it?" });
  await eventually(() => site.model.requests.length === 1);
  await before.stop("SIGKILL");
  const after = await startServe(["web.yml"], on(site, (await startPostgres()).url));
  expect(JSON.stringify(await after.finished(body.runs?.[0] ?? body.id))).toContain("It is fine.");
});

it("a crash during the copy, one after it, and several processes at once leave one copy", async () => {
  const { site, database, shared } = await failingPatrol();
  await cli(["doctor", "--no-model"], shared);
  const counts = () =>
    database.sql(`set search_path to agent_reach; select (select count(*) from run_events),
      (select count(*) from timeline), (select sum(tokens) from tokens)`);
  const empty = await counts();

  // The copy stops at this table, with others already written.
  const blocker = new pg.Client(database.url);
  await blocker.connect();
  await blocker.query("begin; lock table agent_reach.tokens");
  const doomed = cli(["runs"], shared);
  await eventually(async () => (await database.sql("select count(*) from pg_locks where not granted")) === "1");
  doomed.kill("SIGKILL");
  await doomed;
  await blocker.end();
  expect(await counts()).toBe(empty);

  const lists = await Promise.all([1, 2, 3].map(() => list("runs", shared)));
  expect(lists.map((runs) => runs.length)).toEqual([1, 1, 1]);
  const copied = await counts();
  expect(copied).toMatch(/\|1050$/);

  // As if the process had died before it set the file aside.
  const folder = join(site.env.AGENT_REACH_STATE_DIR, "carried-over");
  copyFileSync(join(folder, readdirSync(folder)[0]), fileOf(site));
  await (await startServe(["web.yml"], shared)).stop();
  expect([await counts(), existsSync(fileOf(site))]).toEqual([copied, false]);
});

it("a file that a server still uses is not taken from under it", async () => {
  const { site, shared } = await failingPatrol();
  const server = await startServe(["web.yml"], site);
  expect((await cli(["runs"], shared)).stderr).toMatch(/cannot be carried over.*Another process still uses it/s);
  expect(await server.get("/api/runs")).toHaveLength(1);
});

it("looking at a database that is in use adds nothing to it", async () => {
  const { site, database, shared } = await failingPatrol();
  await cli(["patrol", "web.yml"], on(site, database.url, machine("web-2")));
  expect(await list("runs", shared)).toMatchObject([{ machine: "web-2" }]);
  expect(existsSync(fileOf(site))).toBe(true);
});

it("a file that an earlier release left behind long ago gives its history, and sends nothing", async () => {
  let isDown = true;
  const { site, database, shared } = await failingPatrol({ chat: () => ({ status: isDown ? 503 : 200 }) });
  await inSqlite(site, "update runs set created_at = created_at - 3 * 86400000");
  isDown = false;
  site.chat.requests.length = 0;
  site.setDepth(5);
  await cli(["patrol", "web.yml"], on(site, database.url, machine("web-1")));
  await cli(["patrol", "web.yml"], shared);
  expect(site.events()).toEqual([]);
  expect(await list("runs", shared)).toHaveLength(3);
  expect(await database.sql("select state from agent_reach.openings")).toBe("closed");
});
