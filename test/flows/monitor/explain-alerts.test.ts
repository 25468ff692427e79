import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, it } from "vitest";
import { parseAlerts } from "../../../src/flows/monitor/alerts/parse.ts";
import { route } from "../../../src/flows/monitor/alerts/route.ts";
import { rehearse } from "../../../src/flows/monitor/rehearse.ts";
import { loadPlaybook } from "../../../src/playbook/load.ts";
import { alertmanagerBody } from "../../support/alerts.ts";
import { withKubectl } from "../../support/kubernetes/stand-in.ts";
import { startEstate } from "../../support/outage.ts";
import { scratch } from "../../support/scratch.ts";
import { startServe } from "../../support/serve.ts";
import { startSite } from "../../support/site.ts";

const load = (playbook, name = "ops") =>
  loadPlaybook(`./${name}.yml`, { cwd: scratch({ [`${name}.yml`]: JSON.stringify(playbook) }) });

/** The report on an alert, with `outputs` in the place of commands. */
async function explain(playbook, alert, outputs = {}, env = {}) {
  const loaded = await load({ on: { alert: {} }, ...playbook, tests: { one: { alert, outputs, env } } });
  const { report } = await rehearse(loaded, "one", { env: {}, cwd: scratch() });
  const [{ summary, explainedBy, evidence }] = report.findings;
  const [ran, sources] = [report.commands.map(({ name }) => name), evidence.map(({ source }) => source)];
  return { summary, explainedBy, ran, sources, warnings: report.warnings.join("\n") };
}

const HOST = {
  linux_mounts: [
    { with: { of: "space" }, stdout: "/backup: 99% of space used\n/var: 85% of space used" },
    { stdout: "/backup: 99% of inodes used\n/var: 2% of inodes used" },
  ],
  linux_largest: [
    { with: { path: "/var" }, stdout: "file /var/app.log takes 41G, 85% of the used space" },
    { stdout: "file /backup/old.tar takes 90G, 95% of the used space" },
  ],
  linux_load: 9,
  linux_memory_used: 20,
  linux_processes: "412 root 0.0 0.0 ext4",
};
const DISK = { alertname: "DiskFull", instance: "db7:9100", mountpoint: "/var", fstype: "ext4" };

describe.each(["alerts", "linux-host"])("a playbook that extends %s", (parent) => {
  const playbook = { extends: parent };

  it("explains a disk by its own mount's largest file, though the check's limit is not reached", async () => {
    const { summary, sources } = await explain(playbook, DISK, HOST);
    expect(summary).toContain("/var/app.log");
    expect(sources.slice(0, 2)).toEqual(["disk on db7", "largest on db7"]);
    expect(sources.join()).not.toContain("processes");
  });

  it("finds the full mount when the alert does not name it", async () => {
    expect((await explain(playbook, { alertname: "DiskFull", host: "db7" }, HOST)).summary).toContain("old.tar");
  });

  it.each(["NodeClockSkewDetected", "NodeCPUHighUsage"])("does not blame %s on a full disk", async (alertname) => {
    expect(await explain(playbook, { alertname, instance: "db7" }, HOST)).toMatchObject({ explainedBy: "evidence" });
  });

  it("does not take this machine for the alert's host", async () => {
    const { ran, warnings } = await explain(playbook, DISK, HOST, { AGENT_REACH_MACHINE: "web-1" });
    expect(ran.join()).not.toContain("linux_");
    expect(warnings).toContain("Nothing was gathered from db7, since this is web-1");
  });

  it("says what changed on the host", async () => {
    const change = "Changed just before: the package nginx went from 1.22 to 1.24 at 2026-03-01 09:50 UTC";
    const alert = { alertname: "HighLatency", instance: "db7" };
    expect((await explain(playbook, alert, { linux_changes: change })).summary).toContain(change);
  });
});

it.each([
  [{ instance: "db1:9187" }, /^Session 812/],
  [{ instance: "exporter:9187", server: "db1.internal:5432" }, /Session 812/],
  [{ instance: "db7:9187" }, /^In the database on db1, which may not be the alert's: Session 812/],
  [{ instance: "exporter:9187", server: "db7:5432" }, /^PostgresLocks/],
])("with PGHOST=db1, an alert with %j says %s", async (labels, says) => {
  const outputs = { postgres_blockers: "waiting for a lock: 2 sessions\npid 812 blocks 2 sessions (user shop): lock" };
  const env = { PGHOST: "db1", AGENT_REACH_MACHINE: "ops" };
  const { summary } = await explain({ extends: "alerts" }, { alertname: "PostgresLocks", ...labels }, outputs, env);
  expect(summary.replace(/^\w+: /, "")).toMatch(says);
});

it("runs the playbook's own checks, and tries its rules only on the member that the alert names", async () => {
  const playbook = {
    commands: { queues: { run: "cat queues" } },
    checks: { queues: { call: "queues", expect: { not_matches: "^(?<name>\\w+): stuck.*" } } },
    known: [{ matches: "stuck on (?<what>\\w+)", summary: "It is stuck on ${{ match.what }}." }],
  };
  const outputs = { queues: "mail: stuck on smtp\norders: stuck on payments" };
  const { summary } = await explain(playbook, { alertname: "Backlog", queue: "orders" }, outputs);
  expect(summary).toBe("It is stuck on payments.");
  const others = { queues: "mail: stuck on smtp\norders: moving" };
  expect((await explain(playbook, { alertname: "Backlog", queue: "orders" }, others)).explainedBy).toBe("evidence");
});

it("does not explain one pod by another's fault, and names the pod all the same", async () => {
  const labels = { alertname: "KubePodCrashLooping", namespace: "shop", pod: "web-1" };
  const alert = { labels, annotations: { summary: "Pod is crash looping." } };
  const outputs = { kubernetes_all_causes: "Cause: Deployment shop/cart cannot pull its image. Next: Look." };
  for (const parent of ["alerts", "kubernetes-workloads"]) {
    expect((await explain({ extends: parent }, alert, outputs)).summary).toBe("shop/web-1: Pod is crash looping.");
  }
});

it("quotes the rule of any alert, and does not take its series for a target that is down", async () => {
  const series = '{instance="web1:80", job="shop"} from 2026-03-01T10:00:00.000Z every 45 s: 1 9';
  const outputs = { prometheus_around_alert: `Slow fires on: rate(errors[5m]) > 1\n${series}` };
  const found = await explain({ extends: "alerts" }, { alertname: "Slow" }, outputs);
  expect(found).toMatchObject({ explainedBy: "evidence", sources: ["rule", "alerts"], warnings: "" });
});

const NOTIFY = [{ webhook: { url: "https://hooks.example.com/a" } }];
const PLAYBOOKS = {
  kube: { on: { alert: { alertname: "Kube*" } }, notify: NOTIFY },
  critical: { on: { alert: { severity: "critical" } }, notify: NOTIFY },
  mute: { on: { alert: { alertname: "Kube*" } } },
  all: { on: { alert: { alertname: "*" } }, notify: NOTIFY },
  alerts: { extends: "alerts", notify: NOTIFY },
};

it.each([
  ["kube all", "KubePodNotReady", "firing", "kube"],
  ["kube all", "DiskFull", "firing", "all"],
  ["all alerts", "DiskFull", "firing", "all"],
  ["kube critical alerts", "KubePodNotReady", "firing", "kube critical"],
  ["mute alerts", "KubePodNotReady", "firing", "alerts"],
  ["kube all", "KubePodNotReady", "resolved", "kube all"],
  ["all alerts", "Watchdog", "firing", "all"],
  ["alerts", "InfoInhibitor", "firing", ""],
])("among %s, %s that is %s goes to %s", async (names, name, status, takers) => {
  const playbooks = await Promise.all(names.split(" ").map((one) => load(PLAYBOOKS[one], one)));
  const body = alertmanagerBody({ name, status, alerts: [{ labels: { severity: "critical" } }] });
  const routed = route(parseAlerts(body, { redact: (text) => text }).batch, playbooks, () => undefined);
  expect(routed.map(({ playbook }) => playbook).join(" ")).toBe(takers);
});

describe("a runbook that is a file", () => {
  it("is given to the model and shown on the incident's page, and no rule matches its words", async () => {
    const site = await startSite();
    const playbook = {
      on: { alert: {} },
      runbook: "../docs/disk.md",
      known: [{ matches: "No space left", summary: "Wrong." }],
    };
    const cwd = scratch({
      "base/p.yml": JSON.stringify(playbook),
      "p.yml": "extends: ./base/p.yml",
      "docs/disk.md": "\ufeff# Disk\r\nOn No space left, ask <b>storage</b>.\r\nDB_PASSWORD=hunter2hunter2\r\n",
    });
    const server = await startServe(["p.yml"], { cwd, env: site.env });
    const { body } = await server.post("/alerts/alertmanager", alertmanagerBody());
    expect((await server.finished(body.runs[0])).report.findings[0].explainedBy).toBe("model");
    const [{ id }] = await server.get("/api/incidents");
    const [asked, page] = [JSON.stringify(site.model.requests[0]), await server.get(`/incidents/${id}`)];
    expect(asked).toContain("ask <b>storage</b>");
    expect(page).toContain("ask &lt;b&gt;storage");
    expect(asked + page).not.toContain("hunter2");
  });

  it("is given only when its check fails", async () => {
    const check = (below, runbook) => ({ call: "depth", expect: { below }, runbook });
    const files = scratch({ "deep.md": "Add a worker.", "full.md": "Drop the queue." });
    const checks = { deep: check(100, `${files}/deep.md`), full: check(9000, `${files}/full.md`) };
    const site = await startSite({ playbook: { checks } });
    site.setDepth(500);
    await site.patrol();
    const { text } = site.model.requests[0];
    expect([text.includes("Add a worker"), text.includes("Drop the queue")]).toEqual([true, false]);
  });

  it("must exist", () => expect(load({ runbook: "gone.md" })).rejects.toThrow("There is no runbook at gone.md"));
});

describe("with nothing set up", () => {
  async function messageOn(title, labels, env?) {
    const { start, bodies } = await startEstate({ mine: { extends: "alerts" } }, { env });
    await (await start()).send({ title, labels });
    return bodies().at(-1).text;
  }

  it.each(["TargetDown", "HighLatency"])("%s says what to set", async (title) => {
    expect((await messageOn(title, { job: "shop" })).match(/Set PROMETHEUS_URL/g)).toHaveLength(1);
  });

  it.each([
    ["KubePodCrashLooping", { namespace: "shop", pod: "cart-1" }],
    ["KubeQuotaExceeded", { namespace: "shop", job: "kube-state-metrics" }],
  ])("%s says what kubectl needs, and quotes none of its errors", async (title, labels) => {
    const { env } = withKubectl({});
    const refusal = "The connection to the server localhost:8080 was refused - did you specify the right host or port?";
    writeFileSync(join(env.PATH.split(delimiter)[0], "kubectl"), `#!/bin/sh\necho '${refusal}' >&2\nexit 1\n`);
    const text = await messageOn(title, labels, { PATH: env.PATH });
    expect(text.match(/Set KUBECONFIG/g)).toHaveLength(1);
    expect(text).not.toContain("8080");
  });
});
