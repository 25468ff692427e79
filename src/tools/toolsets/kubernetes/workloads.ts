import { causeOfRefusal, usedUpQuota } from "./admission.ts";
import { LEFT_BEHIND_MS, MINUTE, SECOND, timeOf } from "./clock.ts";
import { type Cluster, groupBy } from "./cluster.ts";
import { stopped } from "./control-plane.ts";
import { type Cause, type Fault, quoted, seen, type Victim } from "./fault.ts";
import { conditionOf, hasEnded, isReady, type Named, type Pod, titleOf, type Workload } from "./objects.ts";
import { causeOfPod, endOf, stateOfPod } from "./pods.ts";
import { revisionsOf } from "./rollout.ts";

/** A controller that runs answers within a second or two. */
const CONTROLLER_MS = 30 * SECOND;
/** A Deployment's default progress deadline. The other kinds have none of their own. */
const ROLLOUT_MS = 10 * MINUTE;
/** Fewer failed pods than this are a retry, not a pattern. */
const REPEATED = 3;
const FORGOTTEN_JOB_MS = 7 * LEFT_BEHIND_MS;

/** The faults of every workload, and of the pods that belong to none. */
export function workloadFaults(cluster: Cluster): Fault[] {
  const owners = new Map<string, Named>(cluster.workloads().map((workload) => [titleOf(workload), workload]));
  for (const pod of cluster.list("pods")) owners.set(titleOf(cluster.ownerOf(pod)), cluster.ownerOf(pod));
  const jobs = groupBy([...owners.values()], (owner) => (owner.kind === "Job" ? [taskOf(owner)] : []));
  const known = new Set<Named>(cluster.workloads());

  return [...owners.values()].flatMap((owner) => {
    const workload = known.has(owner) ? (owner as Workload) : undefined;
    if (owner.kind === "Job" && isMadeGood(cluster, owner, jobs.get(taskOf(owner)) ?? [])) return [];
    const own: Victim[] = workload ? [{ object: owner, state: stateOfWorkload(workload) }] : [];
    const faults = podFaults(cluster, owner, workload).map((fault) => ({
      ...fault,
      victims: [...own, ...fault.victims],
    }));
    if (!workload) return faults.map((fault) => ({ ...fault, isLeftBehind: endedLongAgo(cluster, owner) }));
    const cause =
      refusalOf(cluster, workload) ?? (faults.length === 0 ? causeOfWorkload(cluster, workload) : undefined);
    const all = cause ? [{ culprit: owner, ...cause, victims: own }, ...faults] : faults;
    return all.map((fault) => ({ ...fault, isLeftBehind: isLeftBehind(cluster, workload) }));
  });
}

function endedLongAgo(cluster: Cluster, owner: Named): boolean {
  const [pod] = owner.kind === "Pod" ? cluster.podsOf(owner) : [];
  return pod !== undefined && hasEnded(pod) && cluster.agoOf(endOf(pod)) > LEFT_BEHIND_MS;
}

/** A CronJob's failure stands until a later run succeeds. Nobody is still waiting for a single Job of long ago. */
function isLeftBehind(cluster: Cluster, workload: Workload): boolean {
  const failedAt = conditionOf(workload, "Failed")?.lastTransitionTime;
  const isScheduled = workload.metadata.ownerReferences.some(({ kind }) => kind === "CronJob");
  return Boolean(failedAt && !isScheduled && cluster.agoOf(failedAt) > FORGOTTEN_JOB_MS);
}

/** Replicas that are unwell in the same way share one cause, which is sought once, so that one log is read for them all. */
function podFaults(cluster: Cluster, owner: Named, workload: Workload | undefined): Fault[] {
  const pods = cluster.podsOf(owner);
  const counted = [...pods.filter((pod) => !hasEnded(pod)), ...failuresThatCount(cluster, owner, workload)];
  const causes = new Map<string, Cause>();
  return counted.flatMap((pod) => {
    const state = stateOfPod(pod);
    const node = pod.spec.nodeName && cluster.find("nodes", "", pod.spec.nodeName);
    const likeness = [
      state.replace(/\d{1,9} restarts?/g, ""),
      pod.metadata.ownerReferences[0]?.name,
      node && conditionOf(node, "Ready")?.status,
    ].join();
    const cause = causes.get(likeness) ?? causeOfPod(cluster, pod);
    if (!cause) return [];
    if (!cause.culprit && state.includes("restart") && !isReady(pod)) causes.set(likeness, cause);
    return { ...cause, culprit: cause.culprit ?? owner, victims: [{ object: pod, state }] };
  });
}

/** Failed pods stay until somebody deletes them, long after they have been replaced. */
function failuresThatCount(cluster: Cluster, owner: Named, workload: Workload | undefined): Pod[] {
  const pods = cluster.podsOf(owner);
  const failed = pods.filter(({ status }) => status.phase === "Failed").sort((a, b) => endOf(b) - endOf(a));
  if (owner.kind === "Job") {
    const isRetrying =
      workload && !hasCondition(workload, "Failed") && (failed.length < REPEATED || workload.status.succeeded > 0);
    return isRetrying ? [] : failed.slice(0, 1);
  }
  if (owner.kind === "Pod") return failed;
  const recent = failed.filter((pod) => cluster.agoOf(endOf(pod)) < ROLLOUT_MS);
  // One node's shutdown or shortage ends many replicas at once, and their replacements are fine.
  const keepsOutgrowingItsLimit = recent.filter(({ status }) => status.message.includes("exceed")).length > 1;
  const keepsFailing = recent.length >= REPEATED && !pods.some(isReady);
  return keepsOutgrowingItsLimit || keepsFailing ? recent : [];
}

/** What a Job is an attempt at. A CronJob names each of its Jobs after itself and the minute. */
function taskOf({ metadata }: Named): string {
  return `${metadata.namespace}/${metadata.name.replace(/-\d{8,12}$/, "")}`;
}

/** Whether this Job, or a later run of the same CronJob, has succeeded. */
function isMadeGood(cluster: Cluster, job: Named, attempts: Named[]): boolean {
  return attempts.some((attempt) => {
    if (attempt.metadata.name < job.metadata.name) return false;
    const known = cluster.find("jobs", attempt.metadata.namespace, attempt.metadata.name);
    if (known) return hasCondition(known, "Complete");
    const byIndex = groupBy(cluster.podsOf(attempt), ({ metadata }) => [
      metadata.annotations["batch.kubernetes.io/job-completion-index"],
    ]);
    return [...byIndex.values()].every((pods) => pods.some(({ status }) => status.phase === "Succeeded"));
  });
}

function hasCondition(workload: Workload, type: string): boolean {
  return conditionOf(workload, type)?.status === "True";
}

function countsOf({ kind, spec, status }: Workload) {
  if (kind === "DaemonSet") {
    const wanted = status.desiredNumberScheduled;
    const updated = status.updatedNumberScheduled ?? wanted;
    return { wanted, made: status.currentNumberScheduled, ready: status.numberReady, updated };
  }
  if (kind === "Job") {
    const made = status.active + status.failed + status.succeeded;
    return { wanted: spec.suspend ? 0 : 1, made, ready: made, updated: 1 };
  }
  const isCurrent = kind === "StatefulSet" && status.currentRevision === status.updateRevision;
  const updated = isCurrent ? spec.replicas : status.updatedReplicas + spec.updateStrategy.rollingUpdate.partition;
  return { wanted: spec.replicas, made: status.replicas, ready: status.readyReplicas, updated };
}

export function isScaledToZero(workload: Workload): boolean {
  return workload.kind !== "Job" && workload.kind !== "DaemonSet" && workload.spec.replicas === 0;
}

function isPastDeadline(workload: Workload): boolean {
  return conditionOf(workload, "Progressing")?.reason === "ProgressDeadlineExceeded";
}

function stateOfWorkload(workload: Workload): string {
  if (workload.kind === "Job") {
    if (hasCondition(workload, "Failed")) return `Failed (${conditionOf(workload, "Failed")?.reason})`;
    return hasCondition(workload, "Complete") ? "Complete" : "not complete";
  }
  const { wanted, ready } = countsOf(workload);
  return `${ready} of ${wanted} replicas ready${isPastDeadline(workload) ? ", and its rollout is past its deadline" : ""}`;
}

/** The API server's reason for refusing a pod that is still lacking. */
function refusalOf(cluster: Cluster, workload: Workload): Cause | undefined {
  const failure = conditionOf(workload, "ReplicaFailure");
  if (failure?.status === "True" && failure.message) return causeOfRefusal(cluster, workload, failure.message);
  const { wanted, made, updated } = countsOf(workload);
  const isRollingOut = workload.kind === "Deployment" && updated < wanted;
  const live = cluster.podsOf(workload).filter((pod) => !hasEnded(pod));
  if (Math.max(made, live.length) >= wanted && !isRollingOut) return undefined;

  const maker = workload.kind === "Deployment" ? revisionsOf(cluster, workload)[0]?.object : workload;
  const [latest] = (maker ? cluster.eventsOf(maker) : []).filter(({ reason }) => reason.endsWith("Create"));
  const isCurrent =
    latest?.reason === "FailedCreate" && live.every(({ metadata }) => metadata.creationTimestamp <= timeOf(latest));
  return isCurrent ? causeOfRefusal(cluster, workload, latest.message) : undefined;
}

/** What is wrong with a workload whose pods show nothing. */
function causeOfWorkload(cluster: Cluster, workload: Workload): Cause | undefined {
  const { kind, metadata, spec, status } = workload;
  const failure = conditionOf(workload, "Failed");
  if (failure?.status === "True") {
    return {
      why: `has failed (${failure.reason}): ${quoted(failure.message)}`,
      next:
        failure.reason === "DeadlineExceeded"
          ? "See what slowed it, or raise activeDeadlineSeconds."
          : "Its pods are gone, so look for their logs in your log store, or run it again.",
    };
  }
  const { wanted, made, ready, updated } = countsOf(workload);
  if (isPastDeadline(workload) && wanted > 0) {
    return {
      why: `has a rollout that is past its deadline, with ${updated} of ${wanted} replicas updated and ${ready} ready`,
      next: `Roll back with \`kubectl rollout undo deployment/${metadata.name} -n ${metadata.namespace}\`, or see what holds the new pods up.`,
      evidence: seen("ProgressDeadlineExceeded", conditionOf(workload, "Progressing")?.message),
    };
  }
  const isUnseen = wanted > 0 && (status.observedGeneration ?? metadata.generation) < metadata.generation;
  const isRollingOut = kind !== "Deployment" && updated < wanted && spec.updateStrategy.type !== "OnDelete";
  const pods = cluster.podsOf(workload).filter((pod) => !hasEnded(pod));
  if (ready >= wanted && !isUnseen && !isRollingOut) {
    // With no controller manager, a workload still counts the pods that it has lost.
    const isOutOfDate = kind !== "Job" && cluster.isWhole("pods") && pods.length < ready;
    const ofController = isOutOfDate ? stopped(cluster, "kube-controller-manager") : undefined;
    return ofController?.evidence?.length ? ofController : undefined;
  }

  const quietMs = cluster.ageOf(lastActivityOf(cluster, workload, pods));
  if (quietMs < CONTROLLER_MS) return undefined;
  const isLacking = Math.max(made, cluster.isWhole("pods") ? pods.length : made) < wanted && pods.every(isReady);
  if (spec.paused && isLacking) {
    return { why: "is paused, so its pods are not made", next: "Resume it with `kubectl rollout resume`." };
  }
  const ofController = (isUnseen || isLacking) && stopped(cluster, "kube-controller-manager");
  const wasNeverSeen = made === 0 && status.observedGeneration === undefined;
  if (ofController && (isUnseen || wasNeverSeen || ofController.evidence?.length)) return ofController;
  // Only an event tells of a StatefulSet's or a Job's refusal, and events may be missing.
  const ofQuota =
    isLacking && usedUpQuota(cluster, metadata.namespace, /^(?:count\/)?pods$/, `a pod of ${titleOf(workload)}`);
  if (ofQuota) return ofQuota;
  // Its pods were judged one by one: they are starting, or have become ready since the workload was read.
  const isStarting = pods.length > 0 && (!pods.every(isReady) || pods.length >= wanted);
  const isProgressing = conditionOf(workload, "Progressing")?.reason === "ReplicaSetUpdated";
  if ((isRollingOut || isProgressing) && quietMs < ROLLOUT_MS) return undefined;
  if (isRollingOut) return { why: `has a rollout that has stalled, with ${updated} of ${wanted} replicas updated` };
  return isStarting || ready >= wanted ? undefined : { why: `has ${stateOfWorkload(workload)}` };
}

function lastActivityOf(cluster: Cluster, workload: Workload, pods: Pod[]): number {
  const times = [
    ...workload.status.conditions.flatMap((each) => [each.lastUpdateTime, each.lastTransitionTime]),
    ...cluster.eventsOf(workload).slice(0, 1).map(timeOf),
    ...pods.flatMap((pod) => [
      pod.metadata.deletionTimestamp,
      conditionOf(pod, "Ready")?.lastTransitionTime ?? pod.metadata.creationTimestamp,
    ]),
  ];
  return times.reduce((a, b) => Math.max(a, b), 0) || workload.metadata.creationTimestamp;
}
