import pLimit from "p-limit";
import { type BuiltInCall, CouldNotSee } from "../built-in.ts";
import { type Cluster, openCluster, type Snapshot, WORKLOAD_KINDS } from "./cluster.ts";
import { diagnose, diagnoseNodes } from "./diagnose.ts";
import type { Fault } from "./fault.ts";
import { gapOf, kubectl, readList, readLog, type Scope } from "./kubectl.ts";
import type { Kind } from "./objects.ts";

const CALLS_AT_ONCE = 6;
/** A cluster in which everything crashes must still be reported in time. */
const MAX_LOGS = 60;

export interface Examination {
  snapshot: Snapshot;
  cluster: Cluster;
  faults: Fault[];
}

/** Diagnoses all that is in the scope, once for all the checks of a round. */
export function examineAll(call: BuiltInCall, scope: Scope): Promise<Examination> {
  return call.shared(JSON.stringify(scope), async () => {
    const examination = await examine(call, scope, ["pods", "services", ...WORKLOAD_KINDS], diagnose);
    if (scope.namespace && examination.cluster.list("pods").length === 0) await requireNamespace(call, scope);
    return examination;
  });
}

export function examineNodes(call: BuiltInCall, { context }: Scope): Promise<Examination> {
  return examine(call, { context }, ["nodes"], diagnoseNodes);
}

/** Applies the rules, reads what they asked for and lacked, and applies them again until they ask for nothing. */
async function examine(call: BuiltInCall, scope: Scope, first: Kind[], rules: (cluster: Cluster) => Fault[]) {
  const snapshot: Snapshot = { now: Date.now(), namespace: scope.namespace, lists: {}, logs: new Map() };
  const limit = pLimit(CALLS_AT_ONCE);
  const readKinds = (kinds: Iterable<Kind>) =>
    limit.map(kinds, async (kind) => {
      const listing = await call.shared(JSON.stringify([scope, kind]), () => readList(call, scope, kind));
      Object.assign(snapshot.lists, { [kind]: listing });
    });

  await readKinds(first);
  for (;;) {
    const cluster = openCluster(snapshot);
    const faults = rules(cluster);
    const { kinds, logs } = cluster.wanted;
    if (kinds.size === 0 && logs.size === 0) return { snapshot, cluster, faults };
    // Which logs matter depends on the objects, so those come first.
    if (kinds.size > 0) await readKinds(kinds);
    else await readLogs(call, scope, snapshot, logs);
  }
}

async function readLogs(call: BuiltInCall, scope: Scope, { logs }: Snapshot, wanted: Cluster["wanted"]["logs"]) {
  const room = MAX_LOGS - logs.size;
  const unread = { lines: [], gap: `only ${MAX_LOGS} logs are read at a time` };
  const inOrder = [...wanted].sort(([, a], [, b]) => Number(a.isOptional) - Number(b.isOptional));
  await pLimit(CALLS_AT_ONCE).map(inOrder, async ([key, request], index) => {
    logs.set(key, index < room ? await readLog(call, scope, request) : unread);
  });
}

/** Kubernetes lists a misspelled namespace as an empty one. An account that may not ask was given the name by its role. */
async function requireNamespace(call: BuiltInCall, scope: Scope): Promise<void> {
  const argv = kubectl(scope, "get", "namespace", scope.namespace ?? "", "--output=json");
  const answer = await call.run(argv).catch((error) => gapOf(call, error));
  if (answer.includes("(NotFound)")) throw new CouldNotSee(`There is no namespace ${scope.namespace}. Check its name.`);
}

/** Why some of these kinds were not read whole. Kinds with the same reason share a sentence. */
export function gapsIn({ lists }: Snapshot, kinds = (Object.keys(lists) as Kind[]).sort()): string[] {
  const kindsByGap = new Map<string, Kind[]>();
  for (const kind of new Set(kinds)) {
    const { gap, isUnserved } = lists[kind] ?? {};
    // A server with no such kind has no such objects, but every real one has pods and nodes.
    if (!gap || (isUnserved && kind !== "pods" && kind !== "nodes")) continue;
    const reason = gap.includes("(Forbidden)")
      ? "the account may not list them (Forbidden). Grant it get and list"
      : gap;
    kindsByGap.set(reason, [...(kindsByGap.get(reason) ?? []), kind]);
  }
  return [...kindsByGap].map(([gap, unread]) => `Could not read ${unread.join(", ")}: ${gap.replace(/\.$/, "")}.`);
}
