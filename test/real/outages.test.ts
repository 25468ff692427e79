// Real faults on real servers. With no model, each must give a Slack message that names the culprit.
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { cli, ROOT } from "../support/cli.ts";
import {
  freePort,
  startAlertmanager,
  startKubernetes,
  startNginx,
  startPostgres,
  startPrometheus,
} from "../support/daemons.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";

async function watch(playbook, variables = {}) {
  const slack = await startReceiver({ body: "ok" });
  const cwd = scratch({ "ops.yml": JSON.stringify({ ...playbook, notify: [{ slack: { url: "${{ env.SLACK }}" } }] }) });
  const env = { PATH: process.env.PATH, SLACK: slack.url, AGENT_REACH_STATE_DIR: join(cwd, "state"), ...variables };
  const messages = () =>
    slack.requests.map(({ body }) => body.blocks.flatMap((block) => block.text?.text ?? []).join("\n"));
  return { cwd, env, messages, patrol: () => cli(["patrol", "ops.yml"], { cwd, env }) };
}

it("a lock pile-up names the blocking session and its query", async () => {
  const database = await startPostgres();
  await database.sql("create table orders (id int)");
  const { patrol, messages } = await watch({ extends: "postgres-server" }, database.env);
  await patrol();
  const [holder, ...waiters] = Array.from({ length: 7 }, () => new pg.Client(database.url).on("error", () => {}));
  for (const client of [holder, ...waiters]) await client.connect();
  await holder.query("begin; alter table orders add column note text");
  for (const client of waiters) client.query("select count(*) from orders").catch(() => {});
  await eventually(async () => (await database.sql("select count(*) from pg_locks where not granted")) === "6");
  await patrol();
  expect(messages()).toEqual([
    expect.stringMatching(new RegExp(`${holder.processID}.*alter table orders.*was 0, now 6`, "s")),
  ]);
});

it("a dead upstream behind nginx is named by its address", async () => {
  const upstream = createServer((_, response) => response.end("ok"));
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${upstream.address().port}`;
  const { url, logs } = await startNginx(address);
  const gather = { errors: { call: "linux_log_tail", with: { file: join(logs, "error.log"), lines: 5 } } };
  const { patrol, messages } = await watch(
    { extends: "http-endpoint", use: [{ linux: { logs } }], gather },
    { PATROL_URL: url },
  );
  await patrol();
  upstream.close().closeAllConnections();
  await patrol();
  expect(messages()).toEqual([
    expect.stringMatching(new RegExp(`${url}.*was 200, now 502.*Connection refused.*${address}`, "s")),
  ]);
});

/** A shell in which a small disk is mounted at `$DISK`, and `$REACH` runs the product. */
function withDisk({ cwd, env }, script) {
  const DISK = join(cwd, "data");
  mkdirSync(DISK);
  const child = execa("unshare", ["-rm", "sh", "-c", `mount -t tmpfs -o size=8m tmpfs "$DISK"; ${script}`], {
    cwd,
    extendEnv: false,
    env: {
      ...env,
      DISK,
      AGENT_REACH_STATE_DIR: join(DISK, "state"),
      REACH: `${process.execPath} ${ROOT}.build/cli.js`,
    },
    reject: false,
  });
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

it("a full disk names the file that fills it, though the state is on that disk", async () => {
  const site = await watch({ extends: "linux-host" });
  await withDisk(site, 'cat /dev/zero > "$DISK/app.log"; $REACH patrol ops.yml');
  expect(site.messages()).toEqual([expect.stringMatching(/data\/app\.log.*Nothing can be stored/s)]);
});

it("a server whose disk fills says so to its sinks and at /healthz, and again when there is room", async () => {
  const [site, port] = [await watch({ on: { alert: { alertname: "*" } } }), await freePort()];
  const { pid } = withDisk(site, `exec $REACH serve ops.yml --port ${port}`);
  const health = () =>
    fetch(`http://127.0.0.1:${port}/healthz`).then(
      ({ status }) => status,
      () => 0,
    );
  await eventually(async () => (await health()) === 200);
  const file = `/proc/${pid}/root${site.cwd}/data/app.log`;
  await execa("cp", ["/dev/zero", file], { reject: false });
  await eventually(() => site.messages().length === 1);
  expect([await health(), site.messages()[0]]).toEqual([503, expect.stringContaining("is full")]);
  await execa("rm", [file]);
  await eventually(() => site.messages().length === 2);
  expect([await health(), site.messages()[1]]).toEqual([200, expect.stringContaining("Recovered")]);
});

it("a second crashing pod is named, though the first still crashes", async () => {
  const { kubectl, readerConfig } = await startKubernetes();
  const resources = "pods,nodes,events,deployments.apps,statefulsets.apps,daemonsets.apps,jobs.batch";
  await kubectl(["create", "clusterrole", "read", "--verb=get,list", `--resource=${resources}`]);
  await kubectl(["create", "clusterrolebinding", "read", "--clusterrole=read", "--user=reader"]);
  async function crash(name, restartCount, terminated) {
    const containers = [{ name: "app", image: "shop", resources: { limits: { memory: "64Mi" } } }];
    await kubectl(["apply", "-f", "-"], { apiVersion: "v1", kind: "Pod", metadata: { name }, spec: { containers } });
    const state = { waiting: { reason: "CrashLoopBackOff" } };
    const container = {
      name: "app",
      image: "shop",
      imageID: "",
      ready: false,
      restartCount,
      state,
      lastState: { terminated },
    };
    const status = JSON.stringify({ status: { phase: "Running", containerStatuses: [container] } });
    await kubectl(["patch", "pod", name, "--subresource=status", "--type=merge", "-p", status]);
  }
  const { patrol, messages } = await watch({ extends: "kubernetes-workloads" }, { KUBECONFIG: readerConfig });
  for (const restarts of [3, 4]) {
    await crash("report-job", restarts, { reason: "OOMKilled", exitCode: 137 });
    await patrol();
  }
  await crash("checkout", 2, { reason: "Error", exitCode: 1 });
  await patrol();
  expect(messages()).toEqual([
    expect.stringContaining("report-job was killed"),
    expect.stringMatching(/New: pods: default\/checkout/),
  ]);
  expect(messages()[1].split("\n")[1]).toMatch(/^(?!.*was killed).*default\/checkout crashes/);
});

it("five alerts from one dead exporter share few messages, which name it and each of them", async () => {
  const exporter = createServer((_, response) => response.setHeader("content-type", "text/plain").end("ready 1\n"));
  await once(exporter.listen(0, "127.0.0.1"), "listening");
  const [address, port] = [`127.0.0.1:${exporter.address().port}`, await freePort()];
  const AGENT_REACH_TOKEN = "the-server-token";
  const http_config = { authorization: { credentials: AGENT_REACH_TOKEN } };
  const alertmanager = await startAlertmanager({ url: `http://127.0.0.1:${port}/alerts/alertmanager`, http_config });
  const at = (target) => ({ static_configs: [{ targets: [target] }] });
  const names = ["CheckoutErrors", "CartErrors", "SearchErrors", "LoginErrors", "MailErrors"];
  const config = {
    scrape_configs: [{ job_name: "database", ...at(address) }],
    alerting: { alertmanagers: [at(alertmanager)] },
  };
  // No alert's own labels name the database, so only what is gathered can.
  const PROMETHEUS_URL = await startPrometheus(
    config,
    names.map((alert) => ({ alert, expr: "sum(up) == 0" })),
  );
  const playbook = {
    on: { alert: { alertname: "*" } },
    use: ["prometheus"],
    gather: { down: { call: "prometheus_targets_down" } },
  };
  const site = await watch(playbook, { PROMETHEUS_URL, AGENT_REACH_TOKEN });
  await startServe(["ops.yml"], { ...site, port });
  exporter.close().closeAllConnections();
  await eventually(() => names.every((name) => site.messages().join().includes(name)), 120_000);
  expect(site.messages().length).toBeLessThanOrEqual(3);
  expect(site.messages().filter((message) => !message.includes(address))).toEqual([]);
});
