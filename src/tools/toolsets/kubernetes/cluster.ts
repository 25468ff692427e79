import { clocksOf, timeOf } from "./clock.ts";
import {
  type Event,
  hasEnded,
  type Item,
  type Kind,
  type Named,
  named,
  nameOf,
  type Pod,
  type Service,
  titleOf,
  type Workload,
} from "./objects.ts";
import { withoutSecretsOf } from "./secrets.ts";
import { hasLabels } from "./selectors.ts";

export const WORKLOAD_KINDS = ["deployments", "statefulsets", "daemonsets", "jobs"] as const;

export interface Listing<K extends Kind> {
  items: Item<K>[];
  /** Why these are not all that there are. */
  gap?: string;
  /** The server has no such kind, which tells nothing of what is missing. */
  isUnserved?: boolean;
}

export interface LogRequest {
  pod: Pod;
  container: string;
  /** The run before this one. */
  previous: boolean;
  /** It is read on the chance that it tells something, and only after the others. */
  isOptional: boolean;
}

export interface Log {
  lines: string[];
  /** What the log reader takes for the failure, and the index of its first line. */
  failure?: { error: string; index: number; isGuess: boolean };
  /** Why it could not be read. */
  gap?: string;
}

/** All that has been read of a cluster. */
export interface Snapshot {
  now: number;
  /** The one namespace that was read, if not all were. */
  namespace?: string;
  lists: { [K in Kind]?: Listing<K> };
  /** By `logKeyOf`. */
  logs: Map<string, Log>;
}

export type Cluster = ReturnType<typeof openCluster>;

function logKeyOf({ pod, container, previous }: LogRequest): string {
  return [nameOf(pod), container, previous].join("/");
}

/**
 * Indexes a snapshot for the rules. What they ask for and the snapshot lacks is empty, and is noted in `wanted`, so that
 * the caller can read it and diagnose again. A healthy cluster is thus never asked for its events or logs.
 */
export function openCluster(snapshot: Snapshot) {
  const wanted = { kinds: new Set<Kind>(), logs: new Map<string, LogRequest>() };

  function list<K extends Kind>(kind: K): Item<K>[] {
    if (!snapshot.lists[kind]) wanted.kinds.add(kind);
    return snapshot.lists[kind]?.items ?? [];
  }

  /** Only then does it mean anything that an object is not there. */
  function isWhole(kind: Kind): boolean {
    list(kind);
    const listing = snapshot.lists[kind];
    return listing !== undefined && !listing.gap && !listing.isUnserved;
  }

  const workloads = () => WORKLOAD_KINDS.flatMap((kind) => list(kind));
  const workloadsByTitle = index(workloads, (workload) => [titleOf(workload)]);
  const workloadsIn = index(workloads, ({ metadata }) => [metadata.namespace]);

  /** The workload that made a pod, or else the pod itself. */
  function ownerOf(pod: Pod): Named {
    const { namespace, name, labels, ownerReferences } = pod.metadata;
    const [owner = labels["job-name"] ? { kind: "Job", name: labels["job-name"] } : undefined] = ownerReferences;
    if (!owner) {
      const isMaker = ({ metadata, spec }: Workload) =>
        name.startsWith(`${metadata.name}-`) &&
        Object.keys(labels).length > 0 &&
        hasLabels(labels, spec.template.metadata.labels);
      return workloadsIn(namespace).find(isMaker) ?? pod;
    }
    if (owner.kind === "Node") return pod;
    const direct = named(owner.kind, namespace, owner.name);
    // A Deployment names each of its ReplicaSets after itself and a hash.
    const deployment = named("Deployment", namespace, owner.name.slice(0, owner.name.lastIndexOf("-")));
    const [known] = workloadsByTitle(titleOf(owner.kind === "ReplicaSet" ? deployment : direct));
    const isOfDeployment = owner.name.endsWith(`-${labels["pod-template-hash"]}`) && !isWhole("deployments");
    return known ?? (isOfDeployment ? deployment : direct);
  }

  const pods = () => list("pods");
  const podsByOwner = index(pods, (pod) => [titleOf(ownerOf(pod))]);
  const podsByLabel = index(pods, ({ metadata }) =>
    Object.entries(metadata.labels).map((pair) => `${metadata.namespace}/${pair.join("=")}`),
  );
  const eventsByTitle = index(
    () => list("events").toSorted((a, b) => timeOf(b) - timeOf(a)),
    ({ involvedObject: { kind, namespace, name } }) => [titleOf(named(kind, namespace, name))],
  );
  const byName = new Map<Kind, Map<string, unknown>>();

  return {
    wanted,
    /** Services that a rule could judge only by a log that it could not read, each with a sentence, by title. */
    doubts: new Map<string, string>(),
    list,
    isWhole,
    workloads,
    workloadsIn,
    ownerOf,
    namespace: snapshot.namespace,
    ...clocksOf(snapshot.now, list),
    podsOf: (owner: Named) => podsByOwner(titleOf(owner)),
    podsIn: index(pods, ({ metadata }) => [metadata.namespace]),
    podsOn: index(pods, ({ spec }) => [spec.nodeName]),
    servicesIn: index(
      () => list("services"),
      ({ metadata }) => [metadata.namespace],
    ),
    slicesOf: index(
      () => list("endpointslices"),
      ({ metadata }) => [`${metadata.namespace}/${metadata.labels["kubernetes.io/service-name"]}`],
    ),

    find<K extends Exclude<Kind, "events">>(kind: K, namespace: string, name: string) {
      const items = byName.get(kind) ?? new Map((list(kind) as Named[]).map((item) => [nameOf(item), item]));
      byName.set(kind, items);
      return items.get(nameOf(named("", namespace, name))) as Item<K> | undefined;
    },

    podsBehind({ metadata, spec }: Service): Pod[] {
      const [fewest = []] = Object.entries(spec.selector)
        .map((pair) => podsByLabel(`${metadata.namespace}/${pair.join("=")}`))
        .sort((a, b) => a.length - b.length);
      return fewest.filter((pod) => !hasEnded(pod) && hasLabels(pod.metadata.labels, spec.selector));
    },

    /** Newest first, and without those of an earlier object of the same name. */
    eventsOf(object: Named): Event[] {
      const { uid } = object.metadata;
      const events = eventsByTitle(titleOf(object)).filter(
        ({ involvedObject }) => !uid || !involvedObject.uid || involvedObject.uid === uid,
      );
      if (object.kind !== "Pod") return events;
      return events.map((event) => ({ ...event, message: withoutSecretsOf(object as Pod, event.message) }));
    },

    logOf(pod: Pod, container: string, { previous = false, isOptional = false } = {}): Log {
      const request = { pod, container, previous, isOptional };
      const log = snapshot.logs.get(logKeyOf(request));
      if (!log && !wanted.logs.has(logKeyOf(request))) wanted.logs.set(logKeyOf(request), request);
      return log ?? { lines: [] };
    },
  };
}

/** Looks items up by key. The items are not asked for until the first look-up. */
export function index<T>(items: () => T[], keysOf: (item: T) => string[]): (key: string) => T[] {
  let groups: Map<string, T[]> | undefined;
  return (key) => {
    groups ??= groupBy(items(), keysOf);
    return groups.get(key) ?? [];
  };
}

export function groupBy<T>(items: T[], keysOf: (item: T) => string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key) ?? [];
      groups.set(key, group);
      group.push(item);
    }
  }
  return groups;
}
