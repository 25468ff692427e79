import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { createExecutor } from "../../src/tools/executor.ts";
import { seriesIn } from "../../src/tools/series.ts";
import { cli } from "../support/cli.ts";
import { runContext } from "../support/context.ts";
import { freePort, startKubernetes, startPostgres, startPrometheus } from "../support/daemons.ts";
import { checkout, git } from "../support/projects.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";
import { eventually } from "../support/serve.ts";

/** A toolset in the sandbox. `all` runs each of its commands with those of `values` that it takes. */
async function toolset(entry, { cwd = scratch(), env = {} } = {}) {
  const file = join(scratch({ "p.yml": JSON.stringify({ sandbox: "required", use: [entry] }) }), "p.yml");
  const playbook = await loadPlaybook(file, { cwd });
  const { call } = createExecutor(runContext({ env: { PATH: process.env.PATH, ...env }, cwd }), playbook);
  async function all(values = {}, byCommand = {}) {
    const outputs = {};
    for (const { name, params } of Object.values(playbook.commands)) {
      const given = Object.entries({ ...values, ...byCommand[name] }).filter(([slot]) => slot in params);
      const result = await call(name, Object.fromEntries(given));
      expect.soft(result.status, JSON.stringify(result)).toBe("ok");
      outputs[name.replace(/^[a-z]+_/, "")] = result.stdout.trim();
    }
    return outputs;
  }
  return { call, all };
}

async function patrol(name, env) {
  const { stdout } = await cli(["patrol", name, "--json"], {
    cwd: scratch(),
    env: { AGENT_REACH_STATE_DIR: scratch(), ...env },
  });
  const report = JSON.parse(stdout);
  return { ...report, states: Object.fromEntries(report.checks.map(({ name, state }) => [name, state])) };
}

it("files and git read a repository, show no secret file, and run none of its programs", async () => {
  const cwd = checkout({
    "a.txt": "needle one\n",
    ".env": "needle=hidden-1\n",
    "KEY.PEM": "needle hidden-3\n",
    ".gitattributes": "* diff=own\n",
  });
  writeFileSync(join(cwd, "a.txt"), "needle two\n");
  writeFileSync(join(cwd, ".env"), "needle=hidden-2\n");
  git(cwd, ["commit", "-am", "Second"]);
  for (const key of ["diff.external", "diff.own.textconv", "core.fsmonitor", "core.pager"])
    git(cwd, ["config", key, "echo ITS-OWN-PROGRAM >&2; echo ITS-OWN-PROGRAM"]);

  const [files, history] = [await toolset("files", { cwd }), await toolset("git", { cwd })];
  expect(await files.all({ path: "a.txt", name: "*.txt", text: "needle" })).toMatchObject({
    read: expect.stringContaining("needle two"),
    count: "1",
  });
  const outputs = await history.all({ path: "a.txt", from: "HEAD~1", text: "needle" });
  expect(outputs).toMatchObject({
    diff: expect.stringContaining("+needle two"),
    log: expect.stringContaining("Second"),
  });
  const wide = [
    files.call("files_search", { text: "needle" }),
    history.call("git_search", { text: "needle" }),
    history.call("git_show", {}),
    history.call("git_diff", { from: "HEAD~1" }),
    history.call("git_show", { revision: "HEAD:.env" }),
    history.call("git_status", {}),
  ];
  expect(JSON.stringify([outputs, await Promise.all(wide)])).not.toMatch(/hidden-|ITS-OWN/);
});

it("linux measures this host, and the built-in patrol judges it", async () => {
  const logs = scratch({ "app.log": "one\nERROR two\n" });
  const { all } = await toolset({ linux: { logs } });
  const outputs = await all({ path: logs, file: join(logs, "app.log"), text: "ERROR", name: "node" });
  expect(outputs).toMatchObject({
    log_search: expect.stringContaining("ERROR two"),
    processes: expect.stringContaining("node"),
  });
  expect(Object.values((await patrol("linux-host")).states)).toEqual(
    Array(4).fill(expect.stringMatching(/healthy|failing/)),
  );
});

it("http reads a status, a body and a certificate, and follows no redirect to a host that is not listed", async () => {
  const elsewhere = await startReceiver();
  const cwd = scratch();
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  await execa(
    "openssl",
    ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "10", "-keyout", "key", "-out", "cert", ...subject],
    { cwd },
  );
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const server = createServer({ key, cert }, (_, response) =>
    response.writeHead(302, { location: elsewhere.url }).end("moved"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `https://localhost:${server.address().port}/`;

  const env = { CURL_CA_BUNDLE: join(cwd, "cert"), NODE_EXTRA_CA_CERTS: join(cwd, "cert") };
  const { all } = await toolset({ http: { hosts: [url] } }, { cwd, env });
  expect(await all({ url })).toMatchObject({
    status: "302",
    body: "moved",
    certificate_days: expect.stringMatching(/^(9|10)/),
  });
  expect(elsewhere.requests).toEqual([]);
  expect((await patrol("tls-certificate", { PATROL_URL: url })).states).toEqual({
    "days left": "failing",
    trust: "failing",
  });
  expect((await patrol("http-endpoint", { PATROL_URL: elsewhere.url })).outcome).toBe("healthy");
});

it("prometheus queries a real server", async () => {
  const scrape_configs = [{ job_name: "gone", static_configs: [{ targets: [`127.0.0.1:${await freePort()}`] }] }];
  const url = await startPrometheus({ scrape_configs }, [{ alert: "Down", expr: "up == 0" }]);
  const { call, all } = await toolset("prometheus", { env: { PROMETHEUS_URL: url } });
  await eventually(async () => (await call("prometheus_alerts", {})).stdout.includes("Down"));
  const moment = { alert: "Down", time: new Date().toISOString(), minutes: 1 };
  const drawn = async () => Object.entries(seriesIn((await call("prometheus_around_alert", moment)).stdout));
  await eventually(async () => (await drawn())[0]?.[1].length > 1);
  const [[name, points]] = await drawn();
  expect([name, points.at(-1)]).toEqual([expect.stringContaining('job="gone"'), [expect.closeTo(Date.now(), -5), "0"]]);
  expect(await all({ query: "up", text: "scrape", ...moment })).toMatchObject({
    value: "0",
    targets_down: expect.stringContaining("gone"),
  });
});

it("prometheus quotes the alert's own rule among namesakes, and knows when a remote store was not read", async () => {
  const gone = `127.0.0.1:${await freePort()}`;
  const rule = (severity, expr) => ({ alert: "Full", expr, labels: { severity } });
  const rules = [rule("warning", "vector(96) > 80"), rule("critical", "vector(96) > 95")];
  const url = await startPrometheus({ remote_read: [{ url: `http://${gone}/read`, read_recent: true }] }, rules);
  const context = runContext({ env: { PROMETHEUS_URL: url }, cwd: scratch() });
  const playbook = await loadPlaybook("prometheus", context);
  const moment = { alert: "Full", time: new Date().toISOString() };
  for (const { expr, labels } of rules) {
    const { call } = createExecutor(context, playbook, { labels: { alertname: "Full", cluster: "eu", ...labels } });
    expect((await call("prometheus_around_alert", moment)).stdout.match(/fires on: .*/g)).toEqual([
      `fires on: ${expr}`,
    ]);
  }
  const { call } = createExecutor(context, playbook);
  expect((await call("prometheus_query", { query: "up == 0" })).unseen).toContain(gone);
});

it("postgres reads a real server, and the built-in patrol finds it healthy", async () => {
  const { env, sql } = await startPostgres();
  await sql("create table orders (id int)");
  expect(await (await toolset("postgres", { env })).all()).toMatchObject({
    blocked_count: "0",
    tables: expect.stringContaining("orders"),
  });
  expect((await patrol("postgres-server", env)).outcome).toBe("healthy");
});

it("kubernetes reports an OOM-killed pod through a read-only account, and shows none of its variables", async () => {
  const { kubectl, readerConfig } = await startKubernetes();
  const resources = "pods,pods/log,nodes,events,namespaces,services,deployments.apps,statefulsets.apps,daemonsets.apps";
  const routes = "jobs.batch,endpointslices,ingresses,persistentvolumeclaims,storageclasses";
  await kubectl(["create", "clusterrole", "read", "--verb=get,list", `--resource=${resources},${routes}`]);
  await kubectl(["create", "clusterrolebinding", "read", "--clusterrole=read", "--user=reader"]);
  const env = { KUBECONFIG: readerConfig };
  expect((await patrol("kubernetes-workloads", env)).outcome).toBe("healthy");

  const container = {
    name: "app",
    image: "shop",
    env: [{ name: "A", value: "hidden-1" }],
    resources: { limits: { memory: "64Mi" } },
  };
  await kubectl(["create", "-f", "-"], {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "shop" },
    spec: { containers: [container] },
  });
  const crashed = {
    ...{ name: "app", image: "shop", imageID: "", ready: false, restartCount: 4 },
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated: { reason: "OOMKilled", exitCode: 137 } },
  };
  const status = { phase: "Running", containerStatuses: [crashed] };
  await kubectl(["patch", "pod", "shop", "--subresource=status", "--type=merge", "-p", JSON.stringify({ status })]);
  await expect(kubectl(["delete", "pod", "shop"], undefined, "reader")).rejects.toThrow(/forbidden/);

  const { states, findings } = await patrol("kubernetes-workloads", env);
  expect(states).toMatchObject({ pods: "failing", workloads: "healthy", nodes: "healthy" });
  expect(findings[0].evidence[0].text).toMatch(/shop.*OOMKilled/s);
  const { call, all } = await toolset("kubernetes", { env });
  const outputs = await all({ pod: "shop", name: "shop", kind: "pods" }, { kubernetes_diagnose: { kind: "pod" } });
  expect(outputs.pod).toContain("64Mi");
  expect(JSON.stringify(outputs)).not.toContain("hidden-1");
  expect(await call("kubernetes_list", { kind: "secrets" })).toMatchObject({ status: "refused" });
  expect(await call("kubernetes_pod", { pod: "--server=x" })).toMatchObject({ status: "refused" });
});
