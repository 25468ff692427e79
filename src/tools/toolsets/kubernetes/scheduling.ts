import { someOf } from "../../../core/report/phrases.ts";
import { usedUpQuota } from "./admission.ts";
import { causeOfClaim, claimNamesOf } from "./claims.ts";
import { MINUTE, SECOND } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { stopped } from "./control-plane.ts";
import { type Cause, type Meaning, meaningOf, quoted, seen } from "./fault.ts";
import { causeOfNode, isControlPlane } from "./nodes.ts";
import { amountOf, conditionOf, containersOf, type Node, type Pod, titleOf } from "./objects.ts";
import { describeLabels, describeSelector, describeTerms, fitsTerms, hasLabels } from "./selectors.ts";

/** A scheduler that runs answers within a second or two. */
const SCHEDULER_MS = 20 * SECOND;
const MAKING_ROOM_MS = 10 * MINUTE;

/** Why a pod has no node. Nothing, if one is on its way. */
export function causeOfUnscheduled(cluster: Cluster, pod: Pod): Cause | undefined {
  const age = cluster.ageOf(pod.metadata.creationTimestamp);
  const gates = pod.spec.schedulingGates.map(({ name }) => name);
  // Whoever set a gate is holding the pod in a queue on purpose. A batch may wait there for hours.
  if (gates.length > 0) {
    const next = "See why the controller that owns the gate has not removed it.";
    const mayWait = age < MAKING_ROOM_MS || ["Job", "Pod"].includes(cluster.ownerOf(pod).kind);
    return mayWait ? undefined : { why: `is held back by the scheduling gate ${gates.join(", ")}`, next };
  }
  const events = cluster.eventsOf(pod);
  const message =
    conditionOf(pod, "PodScheduled")?.message || events.find(({ reason }) => reason === "FailedScheduling")?.message;
  if (!message) return age < SCHEDULER_MS ? undefined : causeOfIgnored(cluster, pod);

  const isRoomComing =
    pod.status.nominatedNodeName !== "" ||
    events.some(({ reason }) => reason === "TriggeredScaleUp" || reason === "Nominated") ||
    cluster.podsOf(cluster.ownerOf(pod)).some(({ metadata }) => cluster.ageOf(metadata.deletionTimestamp) < 0);
  if (isRoomComing && age < MAKING_ROOM_MS) return undefined;

  // What follows says only that evicting others would not help.
  const [reasons = ""] = message.split(/ (?:no new claims to deallocate|preemption:)/);
  const claims = claimNamesOf(pod).flatMap(
    (name) => cluster.find("persistentvolumeclaims", pod.metadata.namespace, name) ?? [],
  );
  if (/unbound immediate|find available persistent volumes|non-existent p/.test(reasons)) {
    const [ofClaim] = claims.flatMap((claim) => causeOfClaim(cluster, claim) ?? []);
    if (ofClaim) return ofClaim;
    if (claims.length > 0 && reasons.includes("unbound immediate") && age < 2 * MINUTE) return undefined;
  }
  const [, missing] = reasons.match(/persistentvolumeclaim "([^"]{1,253})" not found/) ?? [];
  const ofQuota = missing
    ? usedUpQuota(
        cluster,
        pod.metadata.namespace,
        /requests\.storage$|persistentvolumeclaims$/,
        `the missing claim ${missing}`,
      )
    : undefined;
  const cause = ofQuota ?? obstacleIn(reasons, cluster, pod) ?? { why: quoted(reasons) };
  const evidence = [...(cause.evidence ?? []), ...seen("FailedScheduling", reasons)];
  return { ...cause, why: cause.culprit ? cause.why : `cannot be scheduled: ${cause.why}`, evidence };
}

function causeOfIgnored(cluster: Cluster, pod: Pod): Cause {
  const { schedulerName } = pod.spec;
  if (schedulerName !== "default-scheduler") {
    const next = "Start that scheduler, or correct schedulerName.";
    return { why: `cannot be scheduled: it asks for the scheduler ${schedulerName}, which does not answer`, next };
  }
  return stopped(cluster, "kube-scheduler") ?? { why: "is Pending, and the scheduler has not looked at it" };
}

/**
 * The scheduler reports the first filter that each node fails, and runs its filters in a fixed order. The latest filter
 * in the message is therefore what keeps the pod from the nodes that it could otherwise use.
 */
function obstacleIn(reasons: string, cluster: Cluster, pod: Pod): Cause | undefined {
  const { podAffinity, podAntiAffinity } = pod.spec.affinity;
  const rulesOf = ({ requiredDuringSchedulingIgnoredDuringExecution: terms }: typeof podAffinity) =>
    terms.map((term) => `${describeSelector(term.labelSelector)} by ${term.topologyKey}`).join("; ");
  const hostPorts = containersOf(pod).flatMap(({ ports }) => ports.flatMap(({ hostPort }) => hostPort || []));
  // biome-ignore format: a table reads best with one row on each line
  const latestFirst: Meaning[] = [
    [/persistentvolumeclaim "([^"]{1,253})" not found/, "its PersistentVolumeClaim $1 does not exist", "Create the claim, or correct claimName."],
    [/persistentvolumeclaim "([^"]{1,253})" is being deleted/, "its PersistentVolumeClaim $1 is being deleted", "Let the deletion finish, and create the claim again."],
    [/match pod anti-affinity/, `its pod anti-affinity (${rulesOf(podAntiAffinity)}) rules out every node that it may use`, "Make the rule a preference, run fewer replicas, or add a node."],
    [/existing pods anti-affinity/, "the pod anti-affinity of pods that already run rules out every node that it may use", "Make that rule a preference, or add a node."],
    [/match pod affinity/, `no node runs the pods that its pod affinity asks for (${rulesOf(podAffinity)})`, "Correct the rule, or start the pods that it names."],
    [/topology spread constraints \(missing/, "no node has the label that its topology spread constraint names", "Correct topologyKey, or label the nodes."],
    [/topology spread/, "no node satisfies its topology spread constraints", "Raise maxSkew, or add a node where there are too few."],
    [/volume node affinity conflict|PersistentVolume's node affinity|no available volume zone/, `the node affinity of its volume${volumeAffinityOf(cluster, pod)} matches no node that it may use`, "Bring back a node where the volume is, or make the volume again elsewhere."],
    [/find available persistent volumes|unbound immediate/, `no volume can be bound to its claim ${claimNamesOf(pod).join(", ")} on a node that it may use`, "Add a volume that fits the claim, on such a node."],
    [/max volume count/, "every node that it may use has as many volumes attached as it can take", "Add a node."],
    [/ReadWriteOncePod/, "another pod holds its ReadWriteOncePod claim", "End that pod, or give this one a claim of its own."],
  ];
  // biome-ignore format: a table reads best with one row on each line
  const earlier: Meaning[] = [
    [/Too many pods/, "every node that it may use runs as many pods as it can take", "Add a node, or raise the kubelet's maxPods."],
    [/free ports/, `its host port ${hostPorts.join(", ")} is in use on every node that it may use`, "Drop hostPort, choose another port, or run fewer replicas."],
    [/no nodes available/, "the cluster has no nodes", "Add a node."],
  ];
  return (
    meaningOf(reasons, latestFirst) ??
    shortageIn(reasons, cluster, pod) ??
    meaningOf(reasons, earlier) ??
    closedNodesIn(reasons, cluster, pod)
  );
}

function volumeAffinityOf(cluster: Cluster, pod: Pod): string {
  const terms = claimNamesOf(pod).flatMap((name) => {
    const volumeName = cluster.find("persistentvolumeclaims", pod.metadata.namespace, name)?.spec.volumeName;
    const volume = volumeName && cluster.find("persistentvolumes", "", volumeName);
    return volume ? ` ${volumeName} (${describeTerms(volume.spec.nodeAffinity.required)})` : [];
  });
  return terms.join(",");
}

function shortageIn(reasons: string, cluster: Cluster, pod: Pod): Cause | undefined {
  const resources = [...reasons.matchAll(/Insufficient ([\w./-]{0,252}\w)/g)].map(([, name = ""]) => name);
  if (resources.length === 0) return undefined;
  const nodes = cluster.list("nodes").filter((node) => isWantedBy(pod, node) && taintsAgainst(pod, node).length === 0);
  const amounts = resources.flatMap((name) => {
    const requests = pod.spec.containers.flatMap((container) => container.resources.requests[name] ?? []);
    const [largest] = nodes
      .map(({ status }) => status.allocatable[name] ?? "0")
      .sort((a, b) => amountOf(b) - amountOf(a));
    const most = largest ? `, and the largest node has ${largest} in all` : "";
    return requests.length > 0 ? ` It requests ${requests.join(" + ")} of ${name}${most}.` : [];
  });
  return {
    why: `no node that it may use has enough ${resources.join(" or ")}.${amounts.join("")}`,
    next: "Lower its request, or add a node.",
  };
}

/** The pod has not come as far as any node's resources: it wants no node, or those that it wants turn it away. */
function closedNodesIn(reasons: string, cluster: Cluster, pod: Pod): Cause | undefined {
  const all = cluster.list("nodes");
  const wanted = all.filter((node) => isWantedBy(pod, node));
  const isWorker = (node: Node) => !isControlPlane(node);
  const nodes = wanted.some(isWorker) ? wanted.filter(isWorker) : wanted;
  const { nodeSelector, affinity } = pod.spec;
  const terms = describeTerms(affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution);
  const selector = describeLabels(nodeSelector);
  if (nodes.length === 0 && (selector || terms) && (all.length > 0 || reasons.includes("node affinity"))) {
    const isSelectorMet = terms && all.some(({ metadata }) => hasLabels(metadata.labels, nodeSelector));
    const rule = isSelectorMet || !selector ? `node affinity (${terms})` : `nodeSelector (${selector})`;
    // The scheduler does not say whether a node that it turned away earlier would have matched.
    const which = all.length === 0 && /taint|unschedulable/.test(reasons) ? " that is open to it" : "";
    return { why: `no node${which} matches its ${rule}`, next: "Correct the rule, or label a node to match it." };
  }

  const [unwell] = nodes.flatMap((node) => causeOfNode(cluster, node) ?? []);
  if (unwell) return unwell;
  const [cordoned, ...alsoCordoned] = nodes.filter(({ spec }) => spec.unschedulable);
  if (cordoned && reasons.includes("were unschedulable")) {
    const names = alsoCordoned.map(({ metadata }) => metadata.name);
    const others = names.length > 0 ? `, like ${someOf(names, 3)}` : "";
    return {
      culprit: cordoned,
      why: `is cordoned (unschedulable)${others}, and ${titleOf(cluster.ownerOf(pod))} has no other node that it may use`,
      next: `If its maintenance is over, run \`kubectl uncordon ${cordoned.metadata.name}\`.`,
    };
  }
  const tainted = nodes.flatMap((node) =>
    taintsAgainst(pod, node).map((taint) => `${taint} of the node ${node.metadata.name}`),
  );
  const next = "Add a toleration to the pod, or remove the taint.";
  if (tainted.length > 0) return { why: `it has no toleration for the taint ${someOf(tainted, 3)}`, next };
  return meaningOf(reasons, [
    [/taint \{((?!node-role)[^}]{1,300})\}/, "it has no toleration for the taint $1", next],
    [/node affinity/, "no node matches its nodeSelector or node affinity", "Correct the rule, or label a node."],
    [/were unschedulable/, "the nodes that it may use are cordoned", "Uncordon one, if its maintenance is over."],
    [/taint/, "it has no toleration for the nodes' taints", next],
  ]);
}

function isWantedBy({ spec }: Pod, node: Node): boolean {
  const terms = spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution;
  return hasLabels(node.metadata.labels, spec.nodeSelector) && fitsTerms(node, terms);
}

function taintsAgainst({ spec }: Pod, node: Node): string[] {
  const isTolerated = (taint: Node["spec"]["taints"][number]) =>
    spec.tolerations.some(
      ({ key, operator, value, effect }) =>
        (effect === "" || effect === taint.effect) &&
        (operator === "Exists" ? key === "" || key === taint.key : key === taint.key && value === taint.value),
    );
  return node.spec.taints
    .filter((taint) => taint.effect !== "PreferNoSchedule" && !isTolerated(taint))
    .map(({ key, value, effect }) => `${key}${value && `=${value}`}:${effect}`);
}
