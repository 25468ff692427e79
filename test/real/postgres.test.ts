// The ways in which a real PostgreSQL is reached: through a pooler, over TLS, and over a link that drops.
import { once } from "node:events";
import { connect as connectTo, createServer } from "node:net";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { connect } from "../../src/runner/database/connect.ts";
import { alertmanagerBody } from "../support/alerts.ts";
import { cli } from "../support/cli.ts";
import { startPgBouncer, startPostgres } from "../support/daemons.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";
import { startSite } from "../support/site.ts";
import { describeStore } from "../support/store-suite.ts";

const SCHEDULED = { on: { schedule: { cron: "* * * * * *" }, alert: { alertname: "*" } } };

async function doctorOn(url) {
  const cwd = scratch();
  const env = { AGENT_REACH_DATABASE_URL: url, AGENT_REACH_STATE_DIR: scratch() };
  const { stdout } = await cli(["doctor", "--no-model", "--json"], { cwd, env });
  const { state, detail } = JSON.parse(stdout).checks.find(({ name }) => name === "database");
  return `${state}: ${detail}`;
}

const hasPatrolled = async (server) =>
  (await server.get("/api/runs")).some(({ kind, status }) => kind === "patrol" && status === "done");

it("has an index for the text filter", async () => {
  const { url, sql } = await startPostgres();
  await (await connect({ AGENT_REACH_DATABASE_URL: url })).db.destroy();
  await sql("insert into agent_reach.run_words (text) select 'host-' || n from generate_series(1, 20000) n");
  await sql("vacuum analyze");
  const plan = await sql("explain select owner from agent_reach.run_words where text like '%absent%'");
  expect(plan).toContain("run_words_index");
});

describe("behind PgBouncer's transaction pooling", () =>
  describeStore(async () => ({
    AGENT_REACH_DATABASE_URL: await startPgBouncer(await startPostgres(), "transaction"),
  })));

it.each(["session", "transaction"])("serve patrols and takes alerts behind PgBouncer's %s pooling", async (mode) => {
  const url = await startPgBouncer(await startPostgres(), mode);
  const site = await startSite({ playbook: SCHEDULED, env: { AGENT_REACH_DATABASE_URL: url } });
  const server = await startServe(["web.yml"], site);
  const { body } = await server.post("/alerts/alertmanager", alertmanagerBody());
  expect(await server.finished(body.runs[0])).toMatchObject({ outcome: "diagnosed" });
  await eventually(() => hasPatrolled(server));
  expect(await doctorOn(url)).toMatch(/^healthy.*through a pooler/);
  // The pooler's other clients get their sessions as they were.
  expect((await execa("psql", ["-XAtc", "show search_path", url])).stdout).toBe('"$user", public');
  expect(server.logs().filter(({ level }) => level === "error")).toEqual([]);
});

it("doctor fails when the queue cannot be opened though the state can, and serve exits with the reason", async () => {
  const database = await startPostgres();
  await doctorOn(database.url);
  await database.sql(`create role app login; grant usage on schema agent_reach to app;
    grant all on all tables in schema agent_reach to app`);
  const url = database.url.replace("postgres@", "app@");
  const reason = /The queue in PostgreSQL cannot be opened \(permission denied/;
  expect(await doctorOn(url)).toMatch(new RegExp(`^failing: ${reason.source}`));
  const site = await startSite({ playbook: SCHEDULED, env: { AGENT_REACH_DATABASE_URL: url } });
  await expect(startServe(["web.yml"], site)).rejects.toThrow(reason);
});

/** Passes connections on to the database, except that it drops those whose numbers are given. */
async function startDroppingProxy(database, dropped) {
  let count = 0;
  const server = createServer((client) => {
    client.on("error", () => {});
    if (dropped.includes(++count)) return void client.destroy();
    const upstream = connectTo(database.port, "127.0.0.1").on("error", () => client.destroy());
    client.on("close", () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `postgres://postgres@127.0.0.1:${server.address().port}/postgres`, count: () => count };
}

it("serve works whichever connection is dropped while it starts", async () => {
  const database = await startPostgres();
  for (let nth = 1; nth <= 8; nth++) {
    const proxy = await startDroppingProxy(database, [nth]);
    const site = await startSite({ playbook: SCHEDULED, env: { AGENT_REACH_DATABASE_URL: proxy.url } });
    const server = await startServe(["web.yml"], site);
    const { body } = await server.post("/api/runs", { playbook: "web" });
    expect(await server.finished(body.runs?.[0] ?? body.id), `connection ${nth}`).toMatchObject({ outcome: "healthy" });
    await eventually(() => proxy.count() >= nth);
    await server.stop();
  }
});

it("each sslmode connects, or does not, just as psql does", async () => {
  const [plain, secure, other] = await Promise.all([
    startPostgres(),
    startPostgres({ tls: true }),
    startPostgres({ tls: true }),
  ]);
  const env = { HOME: scratch(), PATH: process.env.PATH };
  const modes = ["", "disable", "allow", "prefer", "require", "verify-ca", "verify-full", "sometimes"];
  const roots = ["", secure.certificate, other.certificate];
  const urls = [plain.url, secure.url, secure.url.replace("127.0.0.1", "localhost")].flatMap((url) =>
    modes.flatMap((sslmode) =>
      roots.map((sslrootcert) => {
        const given = Object.entries({ sslmode, sslrootcert }).filter(([, value]) => value);
        return `${url}?${given.map((pair) => pair.join("=")).join("&")}`;
      }),
    ),
  );
  const isEncrypted = "select ssl from pg_stat_ssl where pid = pg_backend_pid()";
  const [theirs, ours] = [{}, {}];
  // With a root certificate and no mode, earlier releases insisted on TLS, and so do we.
  for (const url of urls.filter((one) => !one.includes("?sslrootcert"))) {
    const { stdout } = await execa("psql", ["-XAtc", isEncrypted, url], { env, extendEnv: false, reject: false });
    theirs[url] = stdout || "refused";
    ours[url] = await connect({ ...env, AGENT_REACH_DATABASE_URL: url }).then(
      ({ db, postgres }) => db.destroy().then(() => (postgres.isEncrypted ? "t" : "f")),
      () => "refused",
    );
  }
  expect(ours).toEqual(theirs);
  expect(new Set(Object.values(ours))).toEqual(new Set(["t", "f", "refused"]));
  expect(await doctorOn(`${secure.url}?sslmode=require`)).toMatch(/^healthy.*queue \(with TLS\)/);
});
