import { expect, it } from "vitest";
import { headlines } from "../support/kubernetes/diagnosis.ts";
import { ago, crashes, failsLiveness, failsReadiness, isEvicted, runs, starts } from "../support/kubernetes/fates.ts";
import { service, variables, WEB } from "../support/kubernetes/manifests.ts";
import { failedJob, inShop, podOf, workloadOf } from "../support/kubernetes/objects.ts";

const [HOUR, DAY] = [3600, 86_400];

const progressing = (reason, seconds) => [{ type: "Progressing", reason, lastUpdateTime: ago(seconds) }];
const serving = (kind, seconds) => [0, 1].map((index) => podOf(kind, index, { ...runs(), seconds }));
const ofDeployment = { replicas: 3, readyReplicas: 2, updatedReplicas: 1 };
const ofSet = { replicas: 2, readyReplicas: 2, updatedReplicas: 1, currentRevision: "a", updateRevision: "b" };
const ofDaemons = { desiredNumberScheduled: 2, currentNumberScheduled: 2, numberReady: 2, updatedNumberScheduled: 1 };
const settled = workloadOf("Deployment", { replicas: 2, readyReplicas: 2, updatedReplicas: 2 });
const staticPod = (name) => ({ metadata: { name, namespace: "kube-system" }, status: { phase: "Running" } });
const unready = (app, output) => {
  const pod = podOf("Deployment", 0, failsReadiness(output), app);
  const event = { involvedObject: { kind: "Pod", ...pod.metadata }, message: `Readiness probe failed: ${output}` };
  return { pods: [pod], events: [event] };
};

it.each([
  [
    "a Deployment past its deadline while old pods serve",
    {
      deployments: [
        workloadOf("Deployment", { ...ofDeployment, conditions: progressing("ProgressDeadlineExceeded", 60) }),
      ],
      pods: serving("Deployment", HOUR),
    },
    "Deployment shop/cart has a rollout that is past its deadline",
  ],
  [
    "a StatefulSet whose rollout has stalled",
    { statefulsets: [workloadOf("StatefulSet", ofSet)], pods: serving("StatefulSet", HOUR) },
    "StatefulSet shop/cart has a rollout that has stalled",
  ],
  [
    "a DaemonSet whose rollout has stalled",
    { daemonsets: [workloadOf("DaemonSet", ofDaemons)], pods: serving("DaemonSet", HOUR) },
    "DaemonSet shop/cart has a rollout that has stalled",
  ],
  [
    "a failed Job whose pods are gone",
    { jobs: [failedJob("backup", DAY)] },
    "Job shop/backup has failed (BackoffLimitExceeded)",
  ],
  [
    "a CronJob whose last run failed long ago",
    { jobs: [failedJob("backup-29000000", 20 * DAY, "backup")] },
    "has failed",
  ],
  [
    "pods that keep outgrowing their disk limit",
    {
      deployments: [settled],
      pods: [2, 3].map((index) =>
        podOf("Deployment", index, isEvicted(60, 'Usage of EmptyDir volume "tmp" exceeds the limit "1Gi". ')),
      ),
    },
    "Deployment shop/cart was evicted: Usage of EmptyDir",
  ],
  [
    "pods that are lost while the controller manager's own pod is gone",
    { deployments: [settled], pods: [staticPod("kube-apiserver-master")] },
    "ControlPlane kube-controller-manager seems to have stopped",
  ],
  [
    "a probe on a port that only another server's address has",
    unready(
      { ...WEB, ...variables({ API: "api:9000" }), readinessProbe: { tcpSocket: { port: 9000 } } },
      "connection refused",
    ),
    "uses the wrong port: it tries 9000",
  ],
  [
    "an HTTP probe of a port that only takes connections",
    unready({ ...WEB, livenessProbe: { tcpSocket: { port: 8080 } } }, 'Get "http://10.244.0.7:8080/ready": EOF'),
    "uses the wrong protocol",
  ],
  [
    "a container that is not ready after its first crash",
    {
      pods: [podOf("Deployment", 0, { ...crashes(""), restartCount: 1, state: { running: { startedAt: ago(100) } } })],
    },
    "crashes in its container app",
  ],
  [
    "a crash loop that is ready for a moment",
    {
      pods: [
        podOf("Deployment", 0, {
          ...crashes("", { ranSeconds: 30 }),
          ready: true,
          state: { running: { startedAt: ago(5) } },
        }),
      ],
    },
    "crashes in its container app",
  ],
])("flags %s", (_, objects, words) => {
  expect(headlines(objects)).toEqual([expect.stringContaining(words)]);
});

it.each([
  [
    "a Deployment's rollout that began 3 s ago",
    {
      deployments: [
        workloadOf("Deployment", {
          ...ofDeployment,
          readyReplicas: 1,
          conditions: progressing("ReplicaSetUpdated", 3),
        }),
      ],
      pods: [podOf("Deployment", 0, runs()), podOf("Deployment", 1, { ...starts(), seconds: 3 })],
    },
  ],
  [
    "a StatefulSet's rollout that began 3 s ago",
    { statefulsets: [workloadOf("StatefulSet", ofSet)], pods: serving("StatefulSet", 3) },
  ],
  [
    "a DaemonSet's rollout that began 3 s ago",
    { daemonsets: [workloadOf("DaemonSet", ofDaemons)], pods: serving("DaemonSet", 3) },
  ],
  [
    "a rollout that is held at its partition",
    {
      statefulsets: [workloadOf("StatefulSet", ofSet, { updateStrategy: { rollingUpdate: { partition: 1 } } })],
      pods: serving("StatefulSet", HOUR),
    },
  ],
  [
    "a pod that was evicted three weeks ago and replaced",
    { deployments: [settled], pods: [...serving("Deployment", HOUR), podOf("Deployment", 2, isEvicted(21 * DAY))] },
  ],
  ["a single Job that failed a month ago", { jobs: [failedJob("migrate", 30 * DAY)] }],
  [
    "a CronJob's failure that a later run made good",
    {
      jobs: [
        failedJob("backup-29000000", HOUR, "backup"),
        {
          metadata: { name: "backup-29000005", namespace: "shop" },
          status: { conditions: [{ type: "Complete", status: "True" }] },
        },
      ],
    },
  ],
  ["restarts that have ended", { pods: [podOf("Deployment", 0, { ...crashes(""), ...runs() })] }],
])("tells nobody of %s", (_, objects) => {
  expect(headlines(objects)).toEqual([]);
});

const REFUSED = "dial tcp db:5432: connect: connection refused";
const logging = (log, env, rest = {}) => ({
  pods: [podOf("Deployment", 0, runs(), variables(env))],
  logs: { app: log },
  ...rest,
});
const db = (port) => ({ services: [inShop(service("db", { port }, { selector: {} }))] });

function changedLongAgo(log, name, value) {
  const revision = (number) => ({ "deployment.kubernetes.io/revision": `${number}` });
  const replicasets = ["old", value].map((each, index) => ({
    metadata: {
      ...settled.metadata,
      name: ["cart-77aa", "cart-5d8f"][index],
      annotations: revision(index + 1),
      ownerReferences: [{ kind: "Deployment", name: "cart" }],
    },
    spec: { template: { spec: { containers: [{ name: "app", ...variables({ [name]: each }) }] } } },
  }));
  const deployments = [{ ...settled, metadata: { ...settled.metadata, annotations: revision(2) } }];
  return logging(log, { [name]: value }, { replicasets, deployments });
}

// biome-ignore format: a table reads best with one row on each line
it.each([
  ["a wrong port that times out", logging("Get http://db:80/: context deadline exceeded", { DB_URL: "http://db:80" }, db(81)), "variable DB_URL"],
  ["an error after it was up", logging(`Listening on :80\n${REFUSED}`, { DB_ADDR: "db:5432" }), "variable DB_ADDR"],
  ["a login that has been refused for days", changedLongAgo("WRONGPASS\n".repeat(3), "DB_PASSWORD", "new"), "login refused"],
  ["a new address that keeps failing", changedLongAgo("api.example.com: ETIMEDOUT\n".repeat(3), "API_HOST", "api.example.com"), "variable API_HOST"],
  ["a new address that failed once", changedLongAgo("api.example.com: ETIMEDOUT", "API_HOST", "api.example.com")],
  ["an error before it was up", logging(`${REFUSED}\nListening on :80`, { DB_ADDR: "db:5432" })],
  ["a collector of traces that was never installed", logging("lookup zipkin: no such host", { TRACES_URL: "http://zipkin" })],
])("judges a ready pod that logs %s", (_, objects, ...words) => {
  expect(headlines(objects)).toEqual(words.map((each) => expect.stringContaining(each)));
});

it("does not hide a crash behind the old Service that it fails to reach", () => {
  const objects = { pods: [podOf("Deployment", 0, crashes(""))], services: [inShop(service("db"))] };
  expect(headlines({ ...objects, logs: { app: REFUSED } })).toEqual([expect.stringContaining("Service shop/db")]);
  expect(headlines({ services: objects.services })).toEqual([]);
});

const LONG_AGO = 400 * DAY;
const lease = { metadata: { name: "kube-scheduler" }, spec: { renewTime: ago(LONG_AGO) } };
const routine = { type: "Normal", reason: "Pulled", lastTimestamp: ago(LONG_AGO) };
function recorded(object) {
  const shift = (time) => new Date(Date.parse(time) - LONG_AGO * 1000).toISOString();
  return JSON.parse(JSON.stringify(object).replaceAll(/\d{4}-[\d-]{5}T[\d:]{8}Z/g, shift));
}
const unmade = { statefulsets: [workloadOf("StatefulSet", { observedGeneration: 1 })] };
const lost = podOf("Deployment", 0, runs());
lost.status.conditions.find(({ type }) => type === "Ready").status = "False";
const zero = { replicas: 0, template: { metadata: { labels: { app: "db" } } } };
const parked = logging(
  "",
  { DB_HOST: "db" },
  { statefulsets: [workloadOf("StatefulSet", {}, zero)], services: [inShop(service("db"))] },
);
const scaling = {
  involvedObject: { kind: "StatefulSet", ...settled.metadata },
  message: "delete Pod cart-0",
  lastTimestamp: ago(60),
};
const probed = (fate, livenessProbe) => ({ pods: [podOf("Deployment", 0, fate, { ...WEB, livenessProbe })] });

// biome-ignore format: a table reads best with one row on each line
it.each([
  ["a pod that was starting", { leases: [lease], pods: recorded([podOf("Deployment", 0, starts())]) }],
  ["a Job that had just failed, and no nodes", { events: [routine], jobs: recorded([failedJob("migrate", 60)]) }, "has failed"],
  ["a liveness probe's kills, and no events", recorded(probed(failsLiveness(""), { tcpSocket: { port: 8080 } })), "seems to come too early"],
  ["a kill before any probe, and no events", recorded(probed(failsLiveness("", { ranSeconds: 2 }), { tcpSocket: { port: 8080 } })), "exit code 137"],
  ["an HTTP probe of a gRPC port, and no events", recorded(probed(failsReadiness(""), { grpc: { port: 8080 } })), "wrong protocol"],
  ["a tiny memory limit, and no events", { pods: recorded([podOf("Deployment", 0, starts(), { resources: { limits: { memory: "128m" } } })]) }, "too small"],
  ["a full quota, and no events", { ...unmade, resourcequotas: [inShop({ metadata: { name: "budget" }, status: { hard: { pods: "0" } } })] }, "ResourceQuota shop/budget"],
  ["pods that are not made, and no events", unmade, "has 0 of 2 replicas ready"],
  ["a lost node, and no nodes", { pods: [lost], unread: ["nodes"] }, "Node worker-1 seems to be NotReady"],
  ["a workload just scaled to zero, and no logs", { ...parked, events: [scaling], unread: ["logs"] }, "scaled to zero"],
  ["a Service with no pods, and no Deployments", { ...parked, statefulsets: [], unread: ["deployments"] }],
  ["a workload long at zero, and no logs", { ...parked, unread: ["logs"] }],
])("reads an old recording with %s", (_, objects, ...words) => {
  expect(headlines(objects)).toEqual(words.map((each) => expect.stringContaining(each)));
});

it("blames a new address for one failure just after its rollout", () => {
  const objects = changedLongAgo("api.example.com: ETIMEDOUT", "API_HOST", "api.example.com");
  objects.replicasets[1].metadata.creationTimestamp = ago(60);
  expect(headlines(objects)).toEqual([expect.stringContaining("variable API_HOST")]);
});
