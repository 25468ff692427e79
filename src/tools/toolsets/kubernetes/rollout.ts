import { someOf } from "../../../core/report/phrases.ts";
import { HOUR } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { conditionOf, type Item, isReady, type Named, type Pod } from "./objects.ts";

/** Fields that Kubernetes sets anew for each revision. */
const OWN_FIELDS = /pod-template-hash|controller-revision-hash|creationTimestamp|\$patch/;
const MAX_FIELDS = 8;

interface Revision {
  object: Named;
  number: number;
  /** 0 for a rollback, which uses an old ReplicaSet again. */
  madeAt: number;
  template: string;
}

export interface Rollout {
  revision: number;
  at: number;
  images: string[];
  /** The names of the other fields that differ, never their values. */
  fields: string[];
}

/** Newest first. */
export function revisionsOf(cluster: Cluster, workload: Named): Revision[] {
  const { kind, metadata } = workload;
  const isOwn = (each: Item<"replicasets" | "controllerrevisions">) =>
    each.metadata.namespace === metadata.namespace &&
    each.metadata.ownerReferences.some((owner) => owner.kind === kind && owner.name === metadata.name);
  const revisions: Revision[] = [];
  for (const object of kind === "Deployment" ? cluster.list("replicasets").filter(isOwn) : []) {
    const { annotations, creationTimestamp } = object.metadata;
    const number = Number(annotations["deployment.kubernetes.io/revision"]);
    const madeAt = annotations["deployment.kubernetes.io/revision-history"] ? 0 : creationTimestamp;
    revisions.push({ object, number, madeAt, template: object.spec.template });
  }
  const hasRevisions = kind === "StatefulSet" || kind === "DaemonSet";
  for (const object of hasRevisions ? cluster.list("controllerrevisions").filter(isOwn) : []) {
    const madeAt = object.metadata.creationTimestamp;
    revisions.push({ object, number: object.revision, madeAt, template: object.data.spec.template });
  }
  return revisions.sort((a, b) => b.number - a.number || b.madeAt - a.madeAt);
}

/** A workload's last rollout, if it came at most an hour before the trouble began. */
export function rolloutBefore(cluster: Cluster, workload: Named): Rollout | undefined {
  const [current, previous] = revisionsOf(cluster, workload);
  if (!current || !previous) return undefined;
  const pods = cluster.podsOf(workload);
  const own = pods.filter(({ metadata }) => metadata.ownerReferences[0]?.name === current.object.metadata.name);
  const at = current.madeAt || Math.min(...own.map(({ metadata }) => metadata.creationTimestamp));
  const isUnwellSinceThen = pods.some((pod) => {
    const since = conditionOf(pod, "Ready")?.lastTransitionTime || pod.metadata.creationTimestamp;
    return !isReady(pod) && Math.abs(since - at) < HOUR;
  });
  const hasNoPodYet = workload.kind === "Deployment" && own.length === 0 && pods.length > 0;
  if (!Number.isFinite(at) || (cluster.agoOf(at) > HOUR && !isUnwellSinceThen && !hasNoPodYet)) return undefined;

  return { revision: current.number, at, ...changesBetween(previous, current) };
}

function changesBetween(previous: Revision, current: Revision): Pick<Rollout, "images" | "fields"> {
  const [before, after] = [fieldsOf(previous.template), fieldsOf(current.template)];
  const changed = [...new Set([...after.keys(), ...before.keys()])].filter(
    (field) => before.get(field) !== after.get(field) && !OWN_FIELDS.test(field),
  );
  const isImage = (field: string) =>
    field.endsWith("].image") && !field.includes("volumes[") && before.has(field) && after.has(field);
  // That a variable changed is enough, wherever its value comes from.
  const fields = changed
    .filter((field) => !isImage(field))
    .map((field) => field.replace(/(\.env\[[^\]]{0,253}\]).*/, "$1"));
  return {
    images: changed.filter(isImage).map((field) => `${before.get(field)} to ${after.get(field)}`),
    fields: [...new Set(fields)],
  };
}

/** The names of the variables that the last rollout of a pod's workload changed. */
export function changedVariablesOf(cluster: Cluster, pod: Pod): string[] {
  const [current, previous] = revisionsOf(cluster, cluster.ownerOf(pod));
  const fields = current && previous ? changesBetween(previous, current).fields : [];
  return fields.flatMap((field) => field.match(/\.env\[([^\]]{1,253})\]$/)?.[1] ?? []);
}

export function describeRollout({ revision, at, images, fields }: Rollout): string {
  const changes = [
    ...images.map((image) => `the image went from ${image}`),
    ...(fields.length > 0 ? [`these fields differ: ${someOf(fields, MAX_FIELDS)}`] : []),
  ];
  const when = `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return `revision ${revision} was rolled out at ${when}${changes.length > 0 ? `: ${changes.join("; ")}` : ""}`;
}

/** Each value of a pod's template, by a path such as `containers[app].resources.limits.memory`. */
function fieldsOf(template: string): Map<string, string> {
  const fields = new Map<string, string>();
  function visit(value: unknown, path: string): void {
    if (Array.isArray(value) && value.every((item) => typeof item?.name === "string")) {
      for (const { name, ...rest } of value) visit(rest, `${path}[${name}]`);
    } else if (typeof value === "object" && value !== null && !Array.isArray(value) && Object.keys(value).length > 0) {
      for (const [key, inner] of Object.entries(value)) visit(inner, path ? `${path}.${key}` : key);
    } else if (JSON.stringify(value) !== "{}" || path.endsWith("]")) {
      fields.set(path.replace(/^spec\./, ""), typeof value === "string" ? value : JSON.stringify(value));
    }
  }
  visit(JSON.parse(template), "");
  return fields;
}
