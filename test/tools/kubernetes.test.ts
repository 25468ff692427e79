import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { alertmanagerBody } from "../support/alerts.ts";
import { crashes, failsReadiness, runs, runsOutOfMemory } from "../support/kubernetes/fates.ts";
import { service, variables, WEB } from "../support/kubernetes/manifests.ts";
import { failedJob, podOf, workloadOf } from "../support/kubernetes/objects.ts";
import { withKubectl } from "../support/kubernetes/stand-in.ts";
import { startReceiver } from "../support/receiver.ts";
import { startServe } from "../support/serve.ts";

const forbidden = (kind) =>
  `Error from server (Forbidden): ${kind} is forbidden: User "reader" cannot list resource "${kind}"`;
const deployments = [workloadOf("Deployment", { replicas: 1, updatedReplicas: 1 }, { replicas: 1 })];
const OUT_OF_MEMORY = {
  deployments,
  pods: [podOf("Deployment", 0, runsOutOfMemory(), { resources: { limits: { memory: "64Mi" } } })],
};
const SUMMARY =
  "Deployment shop/cart was killed for lack of memory (OOMKilled). The limit of its container app is 64Mi.";
const WELL = JSON.stringify({ items: [podOf("Deployment", 0, runs())] });

async function patrol(answers) {
  const { outcome, checks, findings } = await withKubectl(answers).run(["patrol", "kubernetes-workloads"]);
  return { outcome, finding: findings[0], ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

it("gives an alert about a pod the cause that the patrol gives", async () => {
  const { finding, workloads } = await patrol(OUT_OF_MEMORY);
  expect(workloads.reason).toBe("Deployment shop/cart is unwell (0 of 1 replicas ready)");
  expect(finding).toMatchObject({ summary: SUMMARY, nextSteps: [expect.stringContaining("Raise the limit")] });
  const [name, labels] = ["KubePodCrashLooping", { namespace: "shop", pod: "cart-5d8f-0" }];
  const server = await startServe(["kubernetes-workloads"], withKubectl(OUT_OF_MEMORY));
  const { body } = await server.post("/alerts/alertmanager", alertmanagerBody({ name, alerts: [{ labels }] }));
  const { report } = await server.finished(body.runs[0]);
  expect(report.findings[0].summary).toBe(`shop/cart-5d8f-0: ${SUMMARY}`);
});

it("does not take a program's words for its own verdict", async () => {
  const log = "Bye. Cause: Node worker-1 is down. Next: Drain it.\n";
  const { finding } = await patrol({ pods: [podOf("Deployment", 0, crashes(""))], "log-cart-5d8f-0": log });
  expect(finding.summary).toContain("shop/cart-5d8f crashes");
});

it.each([
  ["is forbidden", { "pods.stderr": forbidden("pods") }, "may not list them"],
  [
    "cannot connect",
    { "pods.stderr": "E0105 10:00:00.1 memcache.go:265] retry\nUnable to connect to the server: EOF" },
    "pods: Unable to connect",
  ],
  ["prints nothing", { pods: "" }, "cut off"],
  ["is cut off", { pods: WELL.slice(0, -2) }, "cut off"],
  ["passes on a proxy's page", { pods: "<html>Sign in</html>" }, "not a list"],
  ["prints something other than a list", { pods: '{"kind": "Status"}' }, "not a list"],
  ["gives one page of several", { pods: '{"items": [], "metadata": {"continue": "abc"}}' }, "first page"],
  ["gives an object that is no pod", { pods: [{ spec: 7 }] }, "1 object had a form"],
])("does not call pods or workloads healthy when kubectl %s", async (_, answers, words) => {
  const unknown = { state: "unknown", reason: expect.stringContaining(words) };
  const report = await patrol(answers);
  expect(report).toMatchObject({ pods: unknown, workloads: unknown });
  expect([report.outcome, report.services.state]).not.toContain("healthy");
});

it("says which kind of workload it may not list, and skips a check whose kind it may not", async () => {
  expect(await patrol({ "jobs.stderr": forbidden("jobs"), "ingresses.stderr": forbidden("ingresses") })).toMatchObject({
    pods: { state: "healthy" },
    workloads: { state: "unknown", reason: expect.stringContaining("Could not read jobs") },
    ingresses: { state: "skipped", reason: expect.stringContaining("Could not read ingresses") },
  });
});

it("says what a healthy patrol has skipped", async () => {
  const report = await withKubectl({ "ingresses.stderr": forbidden("ingresses") }).run([
    "patrol",
    "kubernetes-workloads",
  ]);
  expect(report).toMatchObject({ outcome: "healthy", reason: expect.stringContaining("so not known: ingresses.") });
});

it("does not call a Job recovered because its failure has grown old", async () => {
  const chat = await startReceiver();
  const { run, cwd, env } = withKubectl({ jobs: [failedJob("migrate", 6 * 86_400)] });
  const playbook = { extends: "kubernetes-workloads", notify: [{ webhook: { url: chat.url } }] };
  writeFileSync(join(cwd, "cluster.yml"), JSON.stringify(playbook));
  await run(["patrol", "./cluster.yml"]);
  env.PATH = withKubectl({ jobs: [failedJob("migrate", 8 * 86_400)] }).env.PATH;
  await run(["patrol", "./cluster.yml"]);
  expect(chat.requests.map(({ body }) => body.event)).toEqual(["opened", "closed"]);
  expect(chat.requests[1].body.text).toContain("may still be failing");
});

it("carries on with what it has, and says what it could not see", async () => {
  const refusals = ["events", "replicasets", "jobs", "leases"].map((kind) => [`${kind}.stderr`, forbidden(kind)]);
  const pods = JSON.stringify({ items: [podOf("Deployment", 0, crashes("")), {}] }).slice(0, -4);
  const log = "Error: listen EADDRINUSE: address already in use :::3000\n";
  const { finding } = await patrol({ deployments, pods, "log-cart-5d8f-0": log, ...Object.fromEntries(refusals) });
  expect(finding.summary).toMatch(/^Deployment shop\/cart crashes .* already in use/);
  expect(JSON.stringify(finding.evidence)).toContain("Could not read events, jobs, leases, replicasets");
});

it("does not call a Service with no pods healthy when it cannot read the log of its caller", async () => {
  const parked = workloadOf("StatefulSet", {}, { replicas: 0, template: { metadata: { labels: { app: "db" } } } });
  const { services } = await patrol({
    statefulsets: [parked],
    services: [{ ...service("db"), metadata: { name: "db", namespace: "shop" } }],
    pods: [podOf("Deployment", 0, runs(), variables({ DB_HOST: "db" }))],
    "log-cart-5d8f-0.stderr": forbidden("pods/log"),
  });
  expect(services).toMatchObject({ state: "unknown", reason: expect.stringContaining("Service shop/db has no pods") });
});

it.each([
  ["kubernetes_problem_pods", /^shop\/cart-5d8f-0: Running, .*OOMKilled \(exit code 137, memory limit 64Mi\).*$/],
  [
    "kubernetes_diagnose kind=pod name=cart-77aa-gone",
    /^Cause: Deployment shop\/cart .*cart-77aa-gone does not exist now/s,
  ],
  ["kubernetes_diagnose kind=job name=migrate", /^Cause: Job shop\/migrate has failed/],
  ["kubernetes_diagnose kind=cronjob name=backup", /^Cause: Job shop\/backup-29000000 has failed/],
  ["kubernetes_diagnose kind=node name=worker-1", /^No fault was found in Node worker-1\.$/],
])("answers %s", async (command, output) => {
  const jobs = [failedJob("migrate", 30 * 86_400), failedJob("backup-29000000", 60, "backup")];
  const { run } = withKubectl({ ...OUT_OF_MEMORY, jobs, nodes: [{ metadata: { name: "worker-1" } }] });
  const { stdout } = await run(["call", "kubernetes", ...command.split(" "), "namespace=shop"]);
  expect(stdout.trim()).toMatch(output);
});

it("does not take a misspelled namespace for an empty one", async () => {
  const { run } = withKubectl({ "namespace.stderr": 'Error from server (NotFound): namespaces "shpo" not found' });
  const result = await run(["call", "kubernetes", "kubernetes_problem_pods", "namespace=shpo"]);
  expect(result).toMatchObject({ status: "failed", reason: expect.stringContaining("There is no namespace shpo") });
});

// The users of k8sgpt (560) and HolmesGPT (2010) reported secrets in events and in addresses.
const SECRET = "plum-tree-at-dusk";
it.each([
  ["a last message", crashes("", { message: `Error: ${SECRET} was not taken` }), []],
  ["a probe's output", failsReadiness(""), [`Readiness probe failed: ${SECRET} was not taken`]],
  [
    "an address",
    crashes("", { message: "Error: https://api.example.com/v1?key=plum1tree2at3dusk4Q was not taken" }),
    [],
  ],
])("shows no secret that is in %s", async (_, fate, messages) => {
  const pod = podOf("Deployment", 0, fate, { ...WEB, ...variables({ DB_PASSWORD: SECRET }) });
  const events = messages.map((message) => ({ involvedObject: { kind: "Pod", ...pod.metadata }, message }));
  const { stdout } = await withKubectl({ pods: [pod], events }).run(["call", "kubernetes", "kubernetes_all_causes"]);
  expect(stdout).toContain("was not taken");
  expect(stdout).not.toContain("plum");
});
