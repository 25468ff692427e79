// Real PostgreSQL under three real services, and a real disk that fills, watched by the bundle.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { cli } from "../support/cli.ts";
import { startPostgres } from "../support/daemons.ts";
import { startPager } from "../support/outage.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";
import { startSlack } from "../support/slack.ts";

const SERVICES = ["shop", "api", "search"];
const PLAYBOOKS = [...SERVICES, "db", "disk"];

/** It answers 503 with the driver's error while it cannot query its database, or while it is stuck. */
async function startService(database) {
  const service = { isStuck: false };
  const server = createServer(async (_, response) => {
    const client = new pg.Client(database.url).on("error", () => {});
    const failure = await client.connect().then(
      () => client.end(),
      ({ message }) => message,
    );
    response.writeHead(failure || service.isStuck ? 503 : 200).end(failure ?? "ok");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(service, { host: `127.0.0.1:${server.address().port}` });
}

async function setUp() {
  const [database, pager, slack, disk] = [await startPostgres(), await startPager(), await startSlack(), scratch()];
  await execa("mount", ["-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]);
  onTestFinished(() => execa("umount", [disk]));
  const services = await Promise.all(SERVICES.map(() => startService(database)));
  const critical = (check) => ({ up: { ...check, severity: "critical" } });
  const watch = ({ host }) => ({
    depends_on: ["db"],
    use: [{ http: { hosts: [host] } }],
    checks: critical({ call: "http_status", with: { url: `http://${host}/` }, expect: { below: 400 } }),
  });
  const playbooks = {
    ...Object.fromEntries(SERVICES.map((name, index) => [name, watch(services[index])])),
    db: { use: ["postgres"], checks: critical({ call: "postgres_connections_used", expect: { below: 90 } }) },
    disk: {
      use: ["linux"],
      checks: critical({ call: "linux_disk_used", with: { path: disk }, expect: { below: 90 } }),
    },
  };
  const notify = [pager.sink, slack.sink];
  const cwd = scratch(
    Object.fromEntries(PLAYBOOKS.map((name) => [`${name}.yml`, JSON.stringify({ ...playbooks[name], notify })])),
  );
  const env = { ...database.env, ...slack.env, AGENT_REACH_STATE_DIR: scratch() };
  return {
    database,
    pager,
    slack,
    services,
    cwd,
    env,
    fillDisk: () => writeFileSync(join(disk, "dump"), Buffer.alloc(1_000_000)),
  };
}

/** Each way of running gives a function that patrols every playbook at once, and waits for the messages. */
function fromCron({ cwd, env }) {
  return () => Promise.all(PLAYBOOKS.map((name) => cli(["patrol", `${name}.yml`], { cwd, env })));
}

async function onServers({ cwd, env }, machines = [{}]) {
  const servers = [];
  const files = PLAYBOOKS.map((name) => `${name}.yml`);
  for (const own of machines) servers.push(await startServe(files, { cwd, env: { ...env, ...own } }));
  const isIdle = async () =>
    (await servers[0].get("/metrics")).match(/^agent_reach_(queue_depth|unsent_messages) 0$/gm)?.length === 2;
  return async () => {
    await Promise.all(
      PLAYBOOKS.map((playbook, index) => servers[index % servers.length].post("/api/runs", { playbook })),
    );
    await eventually(isIdle);
  };
}

async function onTwoMachines(site) {
  const { url } = await startPostgres();
  const machineOf = (name) => ({
    AGENT_REACH_DATABASE_URL: url,
    AGENT_REACH_MACHINE: name,
    AGENT_REACH_STATE_DIR: scratch(),
  });
  return onServers(site, ["one", "two"].map(machineOf));
}

it.each([
  ["from cron", fromCron],
  ["on the server", onServers],
  ["on two machines", onTwoMachines],
])(
  "%s, a stopped database gives one page, and a full disk and a service that stays down each give their own",
  async (_, run) => {
    const site = await setUp();
    const { database, pager, slack, services } = site;
    const round = await run(site);
    const firstWords = (subjects) => subjects.map((subject) => subject.split(" ")[0]);
    await round();
    expect(pager.pages).toEqual([]);

    await database.stop();
    await round();
    expect(firstWords(pager.paged())).toEqual(["db"]);
    expect(pager.pages[0].text).toContain(`port ${database.port} failed: Connection refused`);
    const [outage, ...others] = slack.inChannel();
    expect(others).toEqual([]);
    for (const name of SERVICES) expect(slack.shownIn(outage)).toMatch(new RegExp(`^• ${name}.*it depends on db`, "m"));

    site.fillDisk();
    await round();
    expect(firstWords(pager.paged())).toEqual(["db", "disk"]);
    expect(pager.pages[1].text).toContain("Also failing now:\n• db");

    services[0].isStuck = true;
    await database.restart();
    await round();
    expect(firstWords(pager.stillOpen())).toEqual(["disk"]);
    await round();
    await round();
    expect(firstWords(pager.paged())).toEqual(["db", "disk", "shop"]);
    expect(slack.inChannel()).toHaveLength(3);
  },
);
