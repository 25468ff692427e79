import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { alertmanagerBody } from "../support/alerts.ts";
import { startAlertmanager, startPostgres, startPrometheus } from "../support/daemons.ts";
import { answer, calls } from "../support/model.ts";
import { eventually, startServe } from "../support/serve.ts";
import { startSite } from "../support/site.ts";
import { describeStore } from "../support/store-suite.ts";

const ALERTS = { on: { alert: { alertname: "*" } }, checks: {} };
const proposing = (action) => [
  ({ text }) => (text.includes("Proposed.") ? answer("It needs that.")({ text }) : calls([`propose_${action}`])),
];
const linesIn = (path) => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []);
const isIdle = async (server) => /^agent_reach_queue_depth 0$/m.test(await server.get("/metrics"));
const planned = (github, issue) => github.commentsOn(issue).some(({ body }) => body.includes("Proposed, not run:"));

describe("on PostgreSQL", () => describeStore(async () => ({ AGENT_REACH_DATABASE_URL: (await startPostgres()).url })));

it("a stopped service fires an alert through Prometheus and Alertmanager, and a label brings it back", async () => {
  const playbook = {
    ...ALERTS,
    commands: { state: { run: "cat running" } },
    gather: { state: { call: "state" } },
    actions: { start: { run: "touch running" } },
  };
  const { github, cwd, env, events } = await startSite({ playbook, steps: proposing("start") });
  // The service answers for as long as that file is there.
  const service = createServer((request, response) =>
    existsSync(join(cwd, "running")) ? response.end() : request.socket.destroy(),
  );
  await once(service.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => service.close().closeAllConnections());
  await execa("touch", ["running"], { cwd });

  const server = await startServe(["web.yml"], { cwd, env: { ...env, AGENT_REACH_TOKEN: "the-server-token" } });
  const http_config = { authorization: { credentials: "the-server-token" } };
  const alertmanager = await startAlertmanager({ url: `${server.url}/alerts/alertmanager`, http_config });
  const at = (address) => ({ static_configs: [{ targets: [address] }] });
  const config = {
    scrape_configs: [{ job_name: "shop", ...at(`127.0.0.1:${service.address().port}`) }],
    alerting: { alertmanagers: [at(alertmanager)] },
  };
  await startPrometheus(config, [{ alert: "ShopDown", expr: "up == 0" }]);

  rmSync(join(cwd, "running"));
  const issue = await eventually(() => github.issues.find((found) => planned(github, found)), 120_000);
  expect(issue).toMatchObject({ title: "ShopDown", body: expect.stringContaining("No such file") });
  github.label(issue, "agent:approve");
  await eventually(() => issue.state === "closed" && events().length === 3, 120_000);
  expect(events()).toEqual(["opened", "acted", "recovered"]);
  expect(await execa("promtool", ["check", "metrics"], { input: await server.get("/metrics") })).toMatchObject({
    stderr: "",
  });
});

it("100 healthy patrols cost nothing, and 100 with one failure cost one investigation", async () => {
  const { github, model, patrol, setDepth, events } = await startSite();
  for (let run = 0; run < 100; run++) await patrol();
  expect([model.requests, github.writes(), events()]).toEqual([[], [], []]);
  for (let run = 0; run < 100; run++) {
    setDepth(500 + run);
    await patrol();
  }
  expect([model.requests.length, github.writes().length, events()]).toEqual([1, 1, ["opened"]]);
});

/** Sends each alert until it gets a 202, as Alertmanager does, to whichever server `pick` gives. Gives the runs' ids. */
async function burst(count, pick, onAccepted) {
  const ids = [];
  const numbers = Array(count).keys();
  async function sender() {
    for (const number of numbers) {
      const body = alertmanagerBody({ name: `Group${number % 5}`, alerts: [{ labels: { pod: `web-${number}` } }] });
      const reply = await eventually(async () => {
        const sent = await pick(number)
          .post("/alerts/alertmanager", body)
          .catch(() => undefined);
        return sent?.status === 202 && sent;
      }, 120_000);
      await onAccepted(ids.push(...reply.body.runs));
    }
  }
  await Promise.all([1, 2, 3, 4].map(sender));
  return ids;
}

async function expectHandled(server, ids, github) {
  await eventually(() => isIdle(server).catch(() => false), 200_000);
  for (const id of ids) expect((await server.finished(id)).outcome).not.toBe("failed");
  await eventually(() => github.openIssues().filter((issue) => planned(github, issue)).length >= 5, 120_000);
  expect(
    github
      .openIssues()
      .map(({ title }) => title)
      .sort(),
  ).toEqual([0, 1, 2, 3, 4].map((n) => `Group${n}`));
}

/** It leaves its mark at once and then lasts, so that a kill can fall inside it. */
const SLOW_ACTION = { actions: { flush: { run: ["sh", "-c", "echo $PPID >> flushes; sleep 3"] } } };

async function killWhileActing({ github, cwd }, kill) {
  const [issue] = github.openIssues();
  github.label(issue, "agent:approve");
  await kill(Number(await eventually(() => linesIn(join(cwd, "flushes"))[0])));
  await eventually(() => github.commentsOn(issue).some(({ body }) => body.includes("Outcome unknown")), 120_000);
  expect(linesIn(join(cwd, "flushes"))).toHaveLength(1);
}

it("kill -9 in a burst of 1,000 alerts loses none, doubles no issue and repeats no action", async () => {
  const site = await startSite({ playbook: { ...ALERTS, ...SLOW_ACTION }, steps: proposing("flush") });
  let server = await startServe(["web.yml"], site);
  async function restart() {
    await server.stop("SIGKILL");
    server = await startServe(["web.yml"], site);
  }
  const moments = [3, ...fc.sample(fc.integer({ min: 10, max: 990 }), { numRuns: 4, unbiased: true })];
  const ids = await burst(
    1000,
    () => server,
    (accepted) => moments.includes(accepted) && restart(),
  );
  await expectHandled(server, ids, site.github);
  await killWhileActing(site, restart);
});

describe("three processes on one PostgreSQL", () => {
  async function cluster(options) {
    const [site, database] = [await startSite(options), await startPostgres()];
    const start = (name) =>
      startServe(["web.yml"], {
        cwd: site.cwd,
        env: { ...site.env, AGENT_REACH_DATABASE_URL: database.url, AGENT_REACH_MACHINE: name },
      });
    return { site, database, servers: await Promise.all(["a", "b", "c"].map(start)) };
  }

  it("run each tick once", async () => {
    const { servers } = await cluster({ playbook: { on: { schedule: { cron: "*/2 * * * * *" } } } });
    await sleep(4000);
    const since = Date.now();
    const runs = await eventually(async () => {
      const all = (await servers[0].get("/api/runs")).filter(({ createdAt }) => createdAt > since);
      return all.length >= 6 && all;
    });
    // Six runs take at least four whole intervals, unless some tick ran twice.
    expect(runs[0].createdAt - runs[5].createdAt).toBeGreaterThan(8000);
  });

  it("lose nothing and repeat no action when one is killed and the database restarts", async () => {
    const { site, database, servers } = await cluster({
      playbook: { ...ALERTS, ...SLOW_ACTION },
      steps: proposing("flush"),
    });
    async function kill(pid) {
      await servers
        .splice(
          servers.findIndex((server) => server.pid === pid),
          1,
        )[0]
        .stop("SIGKILL");
    }
    const ids = await burst(
      300,
      (number) => servers[number % servers.length],
      async (accepted) => {
        if (accepted === 20) await kill(servers[0].pid);
        if (accepted === 150) await database.restart();
      },
    );
    await expectHandled(servers[0], ids, site.github);
    await killWhileActing(site, kill);
  });
});
