import { count } from "../../../core/report/phrases.ts";
import { MINUTE } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { causeOfContainer } from "./containers.ts";
import { type Cause, quoted, seen } from "./fault.ts";
import { causeOfNode, isOnDownNode } from "./nodes.ts";
import {
  type ContainerStatus,
  conditionOf,
  containersOf,
  type Ending,
  named,
  type Pod,
  statusesOf,
} from "./objects.ts";
import { causeOfUnscheduled } from "./scheduling.ts";
import { causeOfCreating } from "./startup.ts";

const STUCK_MS = 5 * MINUTE;

/** Why a pod is unwell. Nothing, if it is well or what it is going through is routine. */
export function causeOfPod(cluster: Cluster, pod: Pod): Cause | undefined {
  const { metadata, spec, status } = pod;
  if (status.phase === "Succeeded") return undefined;
  const node = spec.nodeName ? cluster.find("nodes", "", spec.nodeName) : undefined;
  const ofNode = node && causeOfNode(cluster, node);
  if (status.phase === "Failed" && status.reason) {
    const isPressure = status.reason === "Evicted" && status.message.startsWith("The node");
    return (isPressure && ofNode) || causeOfRemoval(pod);
  }
  if (ofNode && isOnDownNode(cluster, pod) && status.phase !== "Failed") return ofNode;
  if (metadata.deletionTimestamp) return causeOfTerminating(cluster, pod);
  const statuses = statusesOf(pod);
  if (status.phase !== "Running" && status.phase !== "Failed" && !spec.nodeName && statuses.length === 0) {
    return causeOfUnscheduled(cluster, pod);
  }

  const containers = containersOf(pod);
  const causes = statuses.flatMap((each) => {
    const container = containers.find(({ name }) => name === each.name);
    return (container && causeOfContainer({ cluster, pod, container, status: each })) ?? [];
  });
  if (causes.length > 0) return causes.find(({ next }) => next) ?? causes[0];
  if (status.phase === "Failed") return { why: `has failed${status.message && `: ${quoted(status.message)}`}` };
  if (status.phase === "Unknown") return { why: `is in an unknown state: nothing is heard from ${spec.nodeName}` };

  const isCreating =
    statuses.length === 0
      ? status.phase !== "Running"
      : statuses.some(({ state }) => state.waiting) && !statuses.some(({ state }) => state.running);
  if (isCreating) {
    const since = Math.max(status.startTime, ...statuses.map(({ state }) => state.terminated?.finishedAt ?? 0));
    return causeOfCreating(cluster, pod, cluster.ageOf(since || metadata.creationTimestamp));
  }
  const gate = spec.readinessGates.find(({ conditionType }) => conditionOf(pod, conditionType)?.status !== "True");
  if (!gate) return node ? undefined : causeOfLostNode(cluster, pod);
  if (cluster.ageOf(conditionOf(pod, "Ready")?.lastTransitionTime ?? 0) < STUCK_MS) return undefined;
  return {
    why: `is not ready: its readiness gate ${gate.conditionType} is not met`,
    next: "Read the log of the controller that sets that condition.",
    evidence: seen(gate.conditionType, conditionOf(pod, gate.conditionType)?.message),
  };
}

/** Where nodes cannot be read: only the node controller marks a pod as not ready while its containers are. */
function causeOfLostNode(cluster: Cluster, pod: Pod): Cause | undefined {
  const isMarked =
    conditionOf(pod, "Ready")?.status === "False" && conditionOf(pod, "ContainersReady")?.status === "True";
  if (!isMarked || cluster.isWhole("nodes")) return undefined;
  return {
    culprit: named("Node", "", pod.spec.nodeName),
    why: "seems to be NotReady: its pods are marked as not ready, and its kubelet has not said so",
    next: "Check that the machine is up, then `systemctl status kubelet` on it.",
  };
}

/** The kubelet evicted the pod, or would not admit it. */
function causeOfRemoval({ status: { reason, message } }: Pod): Cause {
  if (reason !== "Evicted") return { why: `was ended by its node (${reason}): ${quoted(message)}` };
  const isOwnLimit = /exceed/.test(message);
  return {
    why: `was evicted: ${quoted(message.split(" Threshold")[0] ?? "")}`,
    next: isOwnLimit ? "Raise that limit, or write less to the node's disk." : "Have it request what it really uses.",
    evidence: seen("Evicted", message),
  };
}

function causeOfTerminating(cluster: Cluster, pod: Pod): Cause | undefined {
  const { deletionTimestamp, finalizers } = pod.metadata;
  if (cluster.agoOf(deletionTimestamp) < STUCK_MS) return undefined;
  if (finalizers.length > 0) {
    const next = "Check the controller that owns the finalizer. If it is gone for good, remove the finalizer.";
    return { why: `is stuck Terminating, held by the finalizer ${finalizers.join(", ")}`, next };
  }
  const warning = cluster.eventsOf(pod).find(({ reason }) => reason === "FailedKillPod");
  return { why: `is stuck Terminating on ${pod.spec.nodeName}`, evidence: seen("FailedKillPod", warning?.message) };
}

/** When a pod that has ended did so, as nearly as it tells. */
export function endOf(pod: Pod): number {
  const times = [
    ...statusesOf(pod).map(({ state }) => state.terminated?.finishedAt ?? 0),
    ...pod.status.conditions.map(({ lastTransitionTime }) => lastTransitionTime),
  ];
  return Math.max(pod.status.startTime, ...times) || pod.metadata.creationTimestamp;
}

/** In Kubernetes' own words, which people search for and write rules about. */
export function stateOfPod(pod: Pod): string {
  const { phase, reason } = pod.status;
  function ended(name: string, { reason, exitCode }: Ending): string {
    const limit = containersOf(pod).find((each) => each.name === name)?.resources.limits.memory ?? "none";
    return `${reason} (exit code ${exitCode}${reason === "OOMKilled" ? `, memory limit ${limit}` : ""})`;
  }
  function nowOf({ name, ready, state: { waiting, terminated } }: ContainerStatus): string {
    if (waiting) return waiting.reason;
    if (terminated) return ended(name, terminated);
    return ready ? "ready" : "not ready";
  }
  const containers = statusesOf(pod)
    .filter(({ ready, restartCount, state }) => (!ready || restartCount > 0) && state.terminated?.exitCode !== 0)
    .flatMap((status) => [
      `container ${status.name} ${nowOf(status)}`,
      status.lastState.terminated && `last ended as ${ended(status.name, status.lastState.terminated)}`,
      status.restartCount > 0 && count(status.restartCount, "restart"),
    ]);
  const shown = pod.metadata.deletionTimestamp ? "Terminating" : phase || "Pending";
  return [reason ? `${shown} (${reason})` : shown, ...containers].filter(Boolean).join(", ");
}
