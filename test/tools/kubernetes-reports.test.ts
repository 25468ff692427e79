// Situations that the users of similar tools reported as false alarms or missed causes. Each row names its report.
import { expect, it } from "vitest";
import { headlines } from "../support/kubernetes/diagnosis.ts";
import { ago, crashes, fails, failsReadiness, isEvicted, runs, waits } from "../support/kubernetes/fates.ts";
import { container, service, WEB } from "../support/kubernetes/manifests.ts";
import { inShop, podOf, workloadOf } from "../support/kubernetes/objects.ts";

const settled = workloadOf("Deployment", { replicas: 1, readyReplicas: 1, updatedReplicas: 1 }, { replicas: 1 });
const serving = podOf("Deployment", 0, runs(), WEB);
const withPod = (pod) => ({ deployments: [settled], pods: [serving, pod] });
const cart = (...ports) => ({ pods: [serving], services: [inShop(service("cart", {}, { ports }))] });
const ended = (reason, exitCode) => ({ terminated: { reason, exitCode, startedAt: ago(400), finishedAt: ago(390) } });

function node(conditions, spec = {}) {
  const all = Object.entries({ Ready: "True", ...conditions }).map(([type, status]) => ({ type, status }));
  return { nodes: [{ metadata: { name: "worker-1" }, spec, status: { conditions: all } }] };
}

function ingress(ingressClassName) {
  const defaultBackend = { service: { name: "cart", port: { number: 8080 } } };
  const ingresses = [inShop({ metadata: { name: "shop" }, spec: { ingressClassName, defaultBackend } })];
  return { ...cart({ port: 8080 }), ingresses };
}

function changed(pod, { metadata = {}, spec = {}, status = {} }) {
  return {
    metadata: { ...pod.metadata, ...metadata },
    spec: { ...pod.spec, ...spec },
    status: { ...pod.status, ...status },
  };
}

const withInit = (pod, status, fields = {}) =>
  changed(pod, {
    spec: { initContainers: [container("first", fields)] },
    status: { initContainerStatuses: [{ name: "first", ...status }] },
  });
const initialising = podOf("Deployment", 0, waits("PodInitializing"));
const SIDECAR = { restartPolicy: "Always" };
const gated = (kind) =>
  changed(podOf(kind, 0, { phase: "Pending" }), { spec: { nodeName: "", schedulingGates: [{ name: "queue" }] } });

// biome-ignore format: a table reads best with one row on each line
it.each([
  ["k8sgpt 1461: EKS's own conditions", node({ ContainerRuntimeReady: "True", StorageReady: "True" })],
  ["k8sgpt 1166: a voter of k3s's etcd", node({ EtcdIsVoter: "True" })],
  ["k8sgpt-operator 768: the problem detector finds none", node({ KernelDeadlock: "False", ReadonlyFilesystem: "False" })],
  ["kubernetes-mixin 700: a cordon", node({}, { unschedulable: true })],
  ["k8sgpt 849: GKE's class with no object", ingress("gce")],
  ["k8sgpt 1668: AWS's class", ingress("alb")],
  ["popeye 214: an ExternalName", { services: [inShop(service("db", {}, { type: "ExternalName" }))] }],
  ["popeye 289: a Service that works, with no endpoints read", cart({ port: 8080 })],
  ["popeye 78: a port that no container declares", cart({ port: 8080 }, { port: 15014 })],
  ["robusta 1071: a rollout kills a pod", withPod(changed(podOf("Deployment", 1, { phase: "Running", state: ended("Error", 137) }), { metadata: { deletionTimestamp: ago(5) } }))],
  ["robusta 1071: and the pod has failed before it is removed", { pods: [changed(podOf("Deployment", 1, fails("")), { metadata: { deletionTimestamp: ago(5) } })] }],
  ["kubernetes-mixin 821: a node's graceful shutdown", withPod(podOf("Deployment", 1, { phase: "Failed", reason: "Terminated", seconds: 30 }))],
  ["kubernetes-mixin 1255: a Job's pod in a queue", { pods: [gated("Job")] }],
  ["headlamp 2483: a native sidecar", { pods: [withInit(serving, runs(), SIDECAR)] }],
  ["k9s 4005: a sidecar that is killed when its Job is done", { pods: [withInit(podOf("Job", 0, { phase: "Running", state: ended("Completed", 0) }), { state: ended("Error", 137) }, SIDECAR)] }],
])("gives no alarm for %s", (_, objects) => {
  expect(headlines(objects)).toEqual([]);
});

const bare = (fate) => changed(podOf("Deployment", 0, fate), { metadata: { ownerReferences: [] } });
const second = changed(serving, {
  spec: { containers: [container("proxy"), container("app")] },
  status: {
    containerStatuses: [
      { name: "proxy", ...runs() },
      { name: "app", ...crashes("") },
    ],
  },
});

// biome-ignore format: a table reads best with one row on each line
it.each([
  ["k8sgpt 1436: a pod that ended in Error", { pods: [bare(fails(""))] }, "exit code 1"],
  ...["PreCreateHookError", "CreateContainerError", "RunContainerError", "ImageInspectError", "ErrImageNeverPull"].map((reason) => [`k8sgpt 758: ${reason}`, { pods: [bare(waits(reason))] }, /cannot (start|pull)/]),
  ["kubernetes-mixin 215: an evicted pod that nothing replaces", { pods: [bare(isEvicted(60))] }, "was evicted"],
  ["kubernetes-mixin 1239: running and never ready", { pods: [podOf("Deployment", 0, failsReadiness(""), WEB)] }, "readiness probe"],
  ["kubernetes-mixin 1255: a Deployment's pod that is never let go", { pods: [gated("Deployment")] }, "scheduling gate"],
  ["robusta 1165: the second container's log", { pods: [second], logs: { proxy: "ENOSPC", app: "EADDRINUSE" } }, "already in use"],
  ["kwatch 259: Init:Error", { pods: [withInit(initialising, { state: ended("Error", 1) })] }, "container first"],
  ["kubernetes 116676: OOMKilled with exit code 0", { pods: [withInit(initialising, { state: ended("OOMKilled", 0) })] }, "OOMKilled"],
])("finds %s", (_, objects, words) => {
  expect(headlines(objects)).toEqual([expect.stringMatching(words)]);
});
