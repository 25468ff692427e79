import { MINUTE } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { type Cause, type Meaning, meaningOf, seen } from "./fault.ts";
import { conditionOf, type Node, type Pod } from "./objects.ts";

const JOINING_MS = 3 * MINUTE;
const LEAVING_TAINTS = ["ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"];

// biome-ignore format: a table reads best with one row on each line
const NOT_READY: Meaning[] = [
  [/Kubelet (?:stopped posting|never posted)/, "its kubelet has stopped reporting", "Check that the machine is up and can reach the API server, then `systemctl status kubelet` on it."],
  [/container runtime (?:is down|status check|not ready)|PLEG is not healthy/i, "its container runtime is down", "Check containerd or CRI-O on the machine, and restart it."],
  [/NetworkPluginNotReady|network not ready|cni /i, "its network plugin (CNI) is not ready", "Check the network plugin's pod on this node, and /etc/cni/net.d."],
  [/shutting down/, "it is shutting down", "Start the machine again, or remove the node."],
];

const PRESSURES: Record<string, [why: string, next: string]> = {
  MemoryPressure: ["is short of memory", "Find the pods that use far more memory than they request, or add a node."],
  DiskPressure: ["is short of disk space", "Free the node's disk of old images and logs, or enlarge it."],
  PIDPressure: ["is short of process ids", "Find the pod that keeps starting processes."],
  NetworkUnavailable: ["has no pod network", "Check the network plugin's pod on this node, and its routes."],
};

/** A cordon is no fault by itself, and neither is a node that is joining or being removed. */
export function causeOfNode(cluster: Cluster, node: Node): Cause | undefined {
  const ready = conditionOf(node, "Ready");
  const isLeaving =
    node.metadata.deletionTimestamp > 0 || node.spec.taints.some(({ key }) => LEAVING_TAINTS.includes(key));
  if (isLeaving && cluster.ageOf(ready?.lastTransitionTime ?? 0) < 10 * MINUTE) return undefined;

  if (ready && ready.status !== "True") {
    const { creationTimestamp } = node.metadata;
    const wasNeverReady = ready.status === "False" && Math.abs(ready.lastTransitionTime - creationTimestamp) < MINUTE;
    const isStarting = /not initialized|not have completed yet/.test(ready.message);
    if (wasNeverReady && isStarting && cluster.ageOf(creationTimestamp) < JOINING_MS) return undefined;
    const meaning = meaningOf(ready.message, NOT_READY);
    return {
      culprit: node,
      why: `is NotReady: ${meaning?.why ?? (ready.message || `Ready is ${ready.status}`)}`,
      next: meaning?.next ?? "Read `journalctl -u kubelet` on the machine.",
      evidence: seen(`Ready is ${ready.status}`, ready.message),
    };
  }
  for (const { type, status, message } of node.status.conditions) {
    const [why, next] = PRESSURES[type] ?? [];
    if (why && status === "True")
      return { culprit: node, why: `${why} (${type})`, next, evidence: seen(type, message) };
  }
  return undefined;
}

function isDown(node: Node): boolean {
  return (conditionOf(node, "Ready")?.status ?? "True") !== "True";
}

/** What such a pod last said of itself is out of date. */
export function isOnDownNode(cluster: Cluster, pod: Pod): boolean {
  const node = cluster.find("nodes", "", pod.spec.nodeName);
  return node !== undefined && isDown(node);
}

export function isControlPlane({ metadata: { name, labels }, spec }: Node): boolean {
  const keys = [...Object.keys(labels), ...spec.taints.map(({ key }) => key)];
  const roles = keys.filter((key) => key.startsWith("node-role.kubernetes.io/"));
  return [name, ...roles].some((text) => /control-?plane|master/.test(text));
}
