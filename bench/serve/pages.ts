// Each page with 500,000 runs stored, as a ratio to the same page with 5,000.
// Usage: tsx bench/serve/pages.ts. One run in 100 has an incident, and one patrol has never been healthy.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { openStore } from "../../src/runner/database/store.ts";
import { headers, startServe } from "./process.ts";

const SIZES = [5000, 500_000];
const ROUNDS = 21;
const PLAYBOOK = `
commands: { look: { run: "false" } }
checks: { up: { call: look } }
`;

async function startWith(size: number) {
  const state = mkdtempSync(join(tmpdir(), "agent-reach-bench-"));
  const start = () => startServe(PLAYBOOK, [], { AGENT_REACH_STATE_DIR: state });
  let server = await start();
  const get = async (path: string) => (await fetch(server.url + path, { headers })).text();
  await fetch(`${server.url}/api/runs`, { method: "POST", headers, body: '{"playbook":"bench"}' });
  await server.finished(1);
  const [[run], [incident]] = [JSON.parse(await get("/api/runs")), JSON.parse(await get("/api/incidents"))];
  // Filling holds the database's lock for longer than a server waits.
  await server.stop();
  await fill(state, size);
  server = await start();
  if (JSON.parse(await get("/api/runs?text=host-4321:")).length !== 1) throw new Error("The filter misses a run.");

  const paths = {
    "/": "/",
    "/metrics": "/metrics",
    "/runs": "/runs",
    "/runs?playbook": "/runs?playbook=bench",
    "/runs?state": "/runs?state=unknown",
    "/runs?incident": `/runs?incident=${incident.key}`,
    "/runs?severity": "/runs?severity=critical",
    "/runs?text": "/runs?text=absent",
    "/runs?text, near": "/runs?text=host-99999999",
    "/runs?text, rare": "/runs?text=host-4321:",
    "/runs?text, common": "/runs?text=failing",
    "/runs?text, short": "/runs?text=zz",
    "/runs?before": `/runs?before=${Date.now() - size * 2500}&afterId=run-1`,
    "/runs/:id": `/runs/${run.id}`,
    "/incidents": "/incidents",
    "/incidents?text": "/incidents?text=absent",
    "/incidents/:id": `/incidents/${incident.id}`,
    "/api/incidents": "/api/incidents",
  };
  return { paths, get, stop: () => server.stop().then(() => rmSync(state, { recursive: true })) };
}

/** Copies of the one real run and its incident, five seconds apart, among ten playbooks. No two runs have the same title. */
async function fill(folder: string, size: number): Promise<void> {
  const store = await openStore({ AGENT_REACH_STATE_DIR: folder });
  const upTo = (count: number) =>
    sql`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;
  await sql`${upTo(size)}
    insert into runs (id, kind, playbook, status, health, incident, summary, data, created_at)
    select 'run-' || i, kind, 'site-' || (i % 10), status, iif(i % 10 = 0, 'failing', 'healthy'), 'site-' || (i % 10),
      json_set(summary, '$.id', 'run-' || i, '$.createdAt', created_at - i * 5000, '$.title', 'host-' || i || ': up is failing'),
      data, created_at - i * 5000
    from n, (select * from runs limit 1)`.execute(store.connection.db);
  await sql`${upTo(size / 100)}
    insert into openings (id, key, playbook, state, severity, title, data, opened_at, closed_at)
    select 'past' || i, 'site-' || (i % 10), 'site-' || (i % 10), 'closed', 'warning', 'Down', data,
      updated_at - i * 500000, updated_at - i * 500000 + 1000
    from n, (select * from incidents limit 1)`.execute(store.connection.db);
  await sql`insert into run_words (owner, created_at, text)
    select id, created_at, summary ->> '$.title' from runs where id like 'run-%'`.execute(store.connection.db);
  await sql`insert into incident_words (owner, created_at, text)
    select id, opened_at, id || ': up is failing' from openings where state = 'closed'`.execute(store.connection.db);
  await sql`pragma wal_checkpoint(truncate)`.execute(store.connection.db);
  await store.close();
}

const servers = [await startWith(SIZES[0]), await startWith(SIZES[1])];
const rows = [];
for (const page of Object.keys(servers[0].paths)) {
  const times: number[][] = [[], []];
  // The two take turns, so that a busy moment of the machine falls on both.
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { get, paths }] of servers.entries()) {
      const start = performance.now();
      await get(paths[page]);
      times[index].push(performance.now() - start);
    }
  }
  const [few, many] = times.map((all) => all.sort((a, b) => a - b)[ROUNDS >> 1]);
  rows.push({
    page,
    "ms at 5,000": +few.toFixed(1),
    "ms at 500,000": +many.toFixed(1),
    ratio: +(many / few).toFixed(1),
  });
}
await Promise.all(servers.map(({ stop }) => stop()));
console.table(rows);
