import { expect, it } from "vitest";
import { openCluster } from "../../src/tools/toolsets/kubernetes/cluster.ts";
import { headlineOf } from "../../src/tools/toolsets/kubernetes/describe.ts";
import { diagnose } from "../../src/tools/toolsets/kubernetes/diagnose.ts";
import { SCHEMAS } from "../../src/tools/toolsets/kubernetes/objects.ts";
import { ago, crashes, failsReadiness, isEvicted, runs, starts } from "../support/kubernetes/fates.ts";
import { variables, WEB } from "../support/kubernetes/manifests.ts";
import { failedJob, podOf, workloadOf } from "../support/kubernetes/objects.ts";

const [HOUR, DAY] = [3600, 86_400];

function headlines(objects) {
  const lists = Object.entries(SCHEMAS).map(([kind, schema]) => [
    kind,
    { items: (objects[kind] ?? []).map((item) => schema.parse(item)) },
  ]);
  const faults = diagnose(openCluster({ now: Date.now(), lists: Object.fromEntries(lists), logs: new Map() }));
  return faults.filter(({ isLeftBehind }) => !isLeftBehind).map(headlineOf);
}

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
