import { addressesOf, isAlike, onePodEach, servicesNamedIn } from "./addresses.ts";
import { HOUR, LEFT_BEHIND_MS, timeOf } from "./clock.ts";
import { type Cluster, index } from "./cluster.ts";
import { type Fault, type Suspicion, seen } from "./fault.ts";
import { ingressesTo } from "./ingresses.ts";
import { isOnDownNode } from "./nodes.ts";
import { hasEnded, isReady, type Named, nameOf, type Pod, type Service, statusesOf, titleOf } from "./objects.ts";
import { mentionsPort } from "./probes.ts";
import { networkErrorsIn } from "./program-errors.ts";
import { describeLabels, hasLabels, selects } from "./selectors.ts";
import { suspectPorts } from "./service-ports.ts";
import { isScaledToZero } from "./workloads.ts";

/** How many workloads' logs are read for errors about one Service. */
const MAX_CALLERS = 50;

/** A pod whose log says that it fails to reach a Service. */
interface Complaint {
  pod: Pod;
  line: string;
}

/** The faults of Services. One that merely has no ready pod is left to the fault of those pods, through `needs`. */
export function serviceFaults(cluster: Cluster): Fault[] {
  const podsGiven = index(
    () =>
      onePodEach(
        cluster,
        cluster.list("pods").filter((pod) => !hasEnded(pod)),
      ),
    (pod) => addressesOf(cluster, pod).flatMap(({ service }) => (service ? nameOf(service) : [])),
  );
  return cluster.list("services").flatMap((service) => {
    // Whoever makes a Service with no selector looks after its endpoints.
    if (Object.keys(service.spec.selector).length === 0 || service.spec.type === "ExternalName") return [];
    const given = podsGiven(nameOf(service));
    const pods = cluster.podsBehind(service);
    const ready = pods.filter(
      (pod) => (isReady(pod) || service.spec.publishNotReadyAddresses) && !isOnDownNode(cluster, pod),
    );
    const suspicion =
      ready.length > 0
        ? (suspectPorts(cluster, service, ready) ?? suspectPolicy(cluster, service, ready, given))
        : suspectEmpty(cluster, service, pods, given);
    if (!suspicion) return [];
    const { isCertain, soundPorts = [], ...cause } = suspicion;
    const complaints = isCertain ? [] : complaintsAbout(cluster, service, given, soundPorts);
    const isUnchecked = cluster.doubts.has(titleOf(service));
    if (!isCertain && complaints.length === 0 && !(isUnchecked && wasJustScaledDown(cluster, cause.culprit))) return [];
    const victims = [
      { object: service, state: ready.length > 0 ? "passes no traffic on" : "no ready endpoint" },
      ...ingressesTo(cluster, service).map((object) => ({ object, state: `leads to ${titleOf(service)}` })),
      ...complaints.map(({ pod }) => ({ object: pod, state: `fails to reach ${titleOf(service)}` })),
    ];
    const evidence = complaints.slice(0, 1).flatMap(({ pod, line }) => seen(`Log of ${nameOf(pod)}`, line));
    return { culprit: service, ...cause, evidence, victims };
  });
}

/** With no caller's log to go by, this is the likely cause. The doubt outlasts it, so its end is no recovery. */
function wasJustScaledDown(cluster: Cluster, workload: Named | undefined): boolean {
  const [latest] = workload ? cluster.eventsOf(workload) : [];
  return (
    latest !== undefined && /^Scaled down|^delete Pod/i.test(latest.message) && cluster.agoOf(timeOf(latest)) < HOUR
  );
}

/** The pods that are given the Service's address are asked first. Others may have it in their code. */
function complaintsAbout(cluster: Cluster, service: Service, given: Pod[], soundPorts: number[]): Complaint[] {
  const own = new Set(cluster.podsBehind(service));
  const neighbours = cluster.podsIn(service.metadata.namespace).filter((pod) => !hasEnded(pod) && !own.has(pod));
  const callers = given.length > 0 ? given : onePodEach(cluster, neighbours);
  return callers.slice(0, MAX_CALLERS).flatMap((pod) => {
    const started = statusesOf(pod).filter(({ state, restartCount }) => state.running || restartCount > 0);
    const logs = started.map(({ name, state }) =>
      cluster.logOf(pod, name, { previous: state.waiting !== undefined, isOptional: given.length === 0 }),
    );
    const gap = logs.find((log) => log.gap)?.gap;
    if (gap && given.length > 0 && own.size === 0) {
      cluster.doubts.set(
        titleOf(service),
        `${titleOf(service)} has no pods, and the log of its caller was not read: ${gap}`,
      );
    }
    const lines = logs
      .flatMap((log) => networkErrorsIn(log.lines))
      .filter((text) => !soundPorts.some((port) => mentionsPort(text, port)));
    const line = lines.find((text) => servicesNamedIn(cluster, pod, text).includes(service));
    return line ? { pod, line } : [];
  });
}

function suspectEmpty(cluster: Cluster, service: Service, pods: Pod[], given: Pod[]): Suspicion | undefined {
  const { metadata, spec } = service;
  const slices = cluster.slicesOf(nameOf(service));
  const hasEndpoint = slices.some(({ endpoints }) => endpoints.some(({ conditions }) => conditions.ready));
  if (hasEndpoint && !pods.some((pod) => isOnDownNode(cluster, pod))) return undefined;
  const workloads = cluster.workloadsIn(metadata.namespace).filter(({ kind }) => kind !== "Job");
  const owners = workloads.filter((workload) => hasLabels(workload.spec.template.metadata.labels, spec.selector));
  const [first] = owners;
  if (first && owners.every(isScaledToZero)) {
    return {
      culprit: first,
      why: `is scaled to zero replicas, so ${titleOf(service)} has no endpoints for those who call it`,
      next: "Scale it up again, or stop calling it.",
      // Every pod calls the cluster's DNS.
      isCertain: nameOf(service) === "kube-system/kube-dns",
    };
  }
  if (first || pods.length > 0) return { why: NO_READY_POD, needs: [...pods, ...owners], isCertain: true };
  if (!cluster.isWhole("pods")) return undefined;

  const why = `has no endpoints: its selector (${describeLabels(spec.selector)}) matches no pod`;
  const meant = meantBy(cluster, service);
  if (meant) {
    const labels = Object.fromEntries(
      Object.entries(meant.labels).filter(([key]) => Object.hasOwn(spec.selector, key)),
    );
    const shown = describeLabels(Object.keys(labels).length > 0 ? labels : meant.labels);
    return {
      why: `${why}. The pods of ${titleOf(meant.owner)} have ${shown}`,
      next: "Correct the selector, or the pods' labels.",
      isCertain: true,
    };
  }
  const changes = slices.map((slice) => slice.metadata.annotations["endpoints.kubernetes.io/last-change-trigger-time"]);
  const isOld = cluster.agoOf(Math.max(metadata.creationTimestamp, ...changes)) > LEFT_BEHIND_MS;
  // Monitoring charts add headless Services for components that the cluster may not run as pods.
  const isForMetrics = spec.clusterIP === "None" && metadata.namespace === "kube-system";
  const isUsed = given.length > 0 || spec.type === "LoadBalancer" || ingressesTo(cluster, service).length > 0;
  if (!isUsed && isForMetrics) return undefined;
  // Its workload may be scaled to zero on purpose.
  if (!cluster.isWhole("deployments")) {
    cluster.doubts.set(titleOf(service), `${titleOf(service)} has no pods, and Deployments were not read.`);
    return { why, next: "See whether its workload is scaled to zero, or cannot create pods.", isCertain: false };
  }
  return {
    why,
    next: "Bring its workload back, or correct the selector. If nothing needs the Service, delete it.",
    isCertain: true,
    isLeftBehind: isOld && !isUsed,
  };
}

/** Stands only until the fault of the pods is found. If they have none, they are starting, and it is dropped. */
export const NO_READY_POD = "has no ready pod";

/** The pods that the selector was probably written for: those of its own name, or with like labels and no other Service. */
function meantBy(
  cluster: Cluster,
  { metadata, spec }: Service,
): { owner: Named; labels: Record<string, string> } | undefined {
  const pods = onePodEach(
    cluster,
    cluster.podsIn(metadata.namespace).filter((pod) => !hasEnded(pod)),
  );
  const isServed = (pod: Pod) =>
    cluster.servicesIn(metadata.namespace).some((other) => cluster.podsBehind(other).includes(pod));
  const hasLikeLabels = ({ metadata: { labels } }: Pod) =>
    Object.values(spec.selector).some((wanted) => Object.values(labels).some((value) => isAlike(value, wanted)));
  const pod =
    pods.find((each) => cluster.ownerOf(each).metadata.name === metadata.name) ??
    pods.find(
      (each) => hasLikeLabels(each) && isAlike(cluster.ownerOf(each).metadata.name, metadata.name) && !isServed(each),
    );
  return pod && { owner: cluster.ownerOf(pod), labels: pod.metadata.labels };
}

/** A policy that selects a Service's pods, and lets in none of those who are given its address. */
function suspectPolicy(cluster: Cluster, service: Service, [pod]: Pod[], given: Pod[]): Suspicion | undefined {
  const policies = cluster
    .list("networkpolicies")
    .filter(
      ({ metadata, spec }) =>
        metadata.namespace === service.metadata.namespace &&
        spec.policyTypes.includes("Ingress") &&
        selects(spec.podSelector, pod?.metadata.labels ?? {}),
    );
  const [policy] = policies;
  const rules = policies.flatMap(({ spec }) => spec.ingress);
  // A peer that is given by its namespace or its address has an empty podSelector, and so counts as let in.
  const isLetIn = ({ metadata }: Pod) =>
    rules.some(
      ({ from }) => from.length === 0 || from.some(({ podSelector }) => selects(podSelector, metadata.labels)),
    );
  if (!policy || (rules.length > 0 && given.every(isLetIn))) return undefined;
  return {
    culprit: policy,
    why: `blocks traffic to ${titleOf(service)}: no ingress rule lets its callers in`,
    next: "Add a rule for the callers, or delete the policy.",
    isCertain: false,
  };
}
