import { causeOfClaim } from "./claims.ts";
import { type Cluster, groupBy } from "./cluster.ts";
import { stoppedComponents } from "./control-plane.ts";
import type { Cause, Fault } from "./fault.ts";
import { ingressFaults } from "./ingresses.ts";
import { causeOfNode } from "./nodes.ts";
import { type Named, titleOf } from "./objects.ts";
import { readyPodFaults } from "./ready-pods.ts";
import { describeRollout, rolloutBefore } from "./rollout.ts";
import { NO_READY_POD, serviceFaults } from "./services.ts";
import { workloadFaults } from "./workloads.ts";

/** Every fault of a cluster, once, under the object at the end of its chain. The widest comes first. */
export function diagnose(cluster: Cluster): Fault[] {
  const symptoms = [
    ...diagnoseNodes(cluster),
    ...cluster.list("persistentvolumeclaims").flatMap((claim) => alone(causeOfClaim(cluster, claim))),
    ...workloadFaults(cluster),
    ...serviceFaults(cluster),
    ...readyPodFaults(cluster),
    ...ingressFaults(cluster),
  ].map((fault) => ({ ...fault, needs: [...(fault.needs ?? []), ...ownPodsOf(cluster, fault.culprit)] }));
  return oneForEachCulprit(followChains(symptoms).filter(({ why }) => why !== NO_READY_POD))
    .map((fault) => withRollout(cluster, fault))
    .sort((a, b) => weightOf(b) - weightOf(a) || titleOf(a.culprit).localeCompare(titleOf(b.culprit), "en"));
}

/** The faults of the nodes and the control plane, for which no workload is read. */
export function diagnoseNodes(cluster: Cluster): Fault[] {
  const ofNodes = cluster.list("nodes").map((node) => causeOfNode(cluster, node));
  return [...stoppedComponents(cluster), ...ofNodes].flatMap(alone);
}

/** A component of the control plane may run as a pod, which then tells why it stopped. */
function ownPodsOf(cluster: Cluster, { kind, metadata }: Named): Named[] {
  if (kind !== "ControlPlane") return [];
  return cluster.podsIn("kube-system").filter((pod) => pod.metadata.name.startsWith(`${metadata.name}-`));
}

function alone(cause: Cause | undefined): Fault[] {
  return cause?.culprit ? [{ ...cause, culprit: cause.culprit, victims: [] }] : [];
}

export function objectsOf({ culprit, victims }: Fault): Named[] {
  return [culprit, ...victims.map(({ object }) => object)];
}

/** Hands each fault's victims to the fault of what it needs, and so on to the end. */
function followChains(faults: Fault[]): Fault[] {
  const faultsOf = groupBy(faults, (fault) => objectsOf(fault).map(titleOf));
  function endOf(fault: Fault, visited: Set<Fault>): Fault | undefined {
    visited.add(fault);
    for (const needed of fault.needs ?? []) {
      for (const next of faultsOf.get(titleOf(needed)) ?? []) {
        const end = visited.has(next) ? undefined : endOf(next, visited);
        if (end) return end;
      }
    }
    return fault.why === NO_READY_POD ? undefined : fault;
  }
  // Of faults that need each other, the first one's end serves for all.
  const ends = new Set<Fault>();
  return faults.map((fault) => {
    const end = ends.has(fault) ? fault : (endOf(fault, new Set()) ?? fault);
    ends.add(end);
    end.needs = undefined;
    const isUnlisted = end !== fault && fault.victims.length === 0;
    const victims = isUnlisted ? [{ object: fault.culprit, state: fault.why }] : fault.victims;
    // What troubles another object now is not left behind, however old it is.
    return { ...end, victims, isLeftBehind: fault.isLeftBehind };
  });
}

/** Replicas may be caught at different moments of one trouble, so the cause that says most speaks for them. */
function oneForEachCulprit(faults: Fault[]): Fault[] {
  return [...groupBy(faults, ({ culprit }) => [titleOf(culprit)]).values()].map((group) => {
    const best = group.find(({ next }) => next) ?? (group[0] as Fault);
    const victims = groupBy(
      group.flatMap((fault) => fault.victims),
      ({ object }) => [titleOf(object)],
    );
    const other = group.find(({ why, next }) => next && next !== best.next && why !== best.why);
    return {
      ...best,
      isLeftBehind: group.every(({ isLeftBehind }) => isLeftBehind),
      evidence: [...(best.evidence ?? []), ...(other ? [`It also ${other.why}`] : [])],
      victims: [...victims.values()].flatMap((same) => same.slice(0, 1)),
    };
  });
}

function withRollout(cluster: Cluster, fault: Fault): Fault {
  // A quota or a claim is often at fault only because a workload has begun to ask more of it.
  const isAsked = ["ResourceQuota", "PersistentVolumeClaim", "Service"].includes(fault.culprit.kind);
  const workload = isAsked
    ? objectsOf(fault).find(({ kind }) => /^(?:Deployment|StatefulSet|DaemonSet)$/.test(kind))
    : fault.culprit;
  const rollout = workload && rolloutBefore(cluster, workload);
  if (!rollout) return fault;
  const change = `Changed just before: ${isAsked ? `in ${titleOf(workload)}, ` : ""}${describeRollout(rollout)}`;
  return { ...fault, evidence: [change, ...(fault.evidence ?? [])] };
}

function weightOf({ culprit, victims, next }: Fault): number {
  const isOfCluster = culprit.kind === "Node" || culprit.kind === "ControlPlane";
  // A Service that passes nothing on is worse than a pod that serves and logs errors.
  const weights = victims.map(({ object }): number => (object.kind === "Service" ? 2 : 1));
  return weights.reduce((a, b) => a + b, (isOfCluster ? 2e6 : 0) + (next ? 1e6 : 0));
}
