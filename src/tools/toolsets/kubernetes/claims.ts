import { LEFT_BEHIND_MS, MINUTE } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { type Cause, quoted, seen } from "./fault.ts";
import { amountOf, type Claim, hasEnded, type Item, nameOf, type Pod, titleOf } from "./objects.ts";
import { describeSelector, describeTerms, fitsTerms, selects } from "./selectors.ts";

type Volume = Item<"persistentvolumes">;

const PROVISIONING_MS = 2 * MINUTE;
const REMAKE = "Make the claim again to fit the volume, or add a volume that fits the claim.";

export function claimNamesOf({ metadata, spec }: Pod): string[] {
  return spec.volumes.flatMap(({ name, persistentVolumeClaim, ephemeral }) =>
    ephemeral ? `${metadata.name}-${name}` : persistentVolumeClaim.claimName || [],
  );
}

/** Why a claim is not bound. Nothing, if it is, or if it waits as it should. */
export function causeOfClaim(cluster: Cluster, claim: Claim): Cause | undefined {
  const { metadata, spec, status } = claim;
  if (status.phase === "Bound") return undefined;
  const users = cluster
    .podsIn(metadata.namespace)
    .filter((pod) => !hasEnded(pod) && claimNamesOf(pod).includes(metadata.name));
  const isUnused = users.length === 0 && cluster.isWhole("pods");
  const isLeftBehind = isUnused && cluster.agoOf(metadata.creationTimestamp) > LEFT_BEHIND_MS;
  if (status.phase === "Lost") {
    const next = "Restore the volume, or make the claim again.";
    return { culprit: claim, why: `has lost its volume ${spec.volumeName}`, next, isLeftBehind };
  }
  const storageClass = cluster.find("storageclasses", "", spec.storageClassName);
  const waitsForPod = storageClass
    ? storageClass.volumeBindingMode === "WaitForFirstConsumer"
    : cluster.eventsOf(claim)[0]?.reason === "WaitForFirstConsumer";
  if (isUnused && waitsForPod) return undefined;
  const cause = whyPending(cluster, claim, storageClass);
  const waiting = users[0] ? `, and holds up ${titleOf(cluster.ownerOf(users[0]))}` : "";
  return cause && { ...cause, culprit: claim, why: `is Pending${waiting}: ${cause.why}`, isLeftBehind };
}

function whyPending(cluster: Cluster, claim: Claim, storageClass?: Item<"storageclasses">): Cause | undefined {
  const { storageClassName, volumeName, resources } = claim.spec;
  const events = cluster.eventsOf(claim);
  const warning = events.find(({ type }) => type === "Warning");
  const evidence = seen(warning?.reason ?? "", warning?.message);
  const isProvisioned = storageClass && storageClass.provisioner !== "kubernetes.io/no-provisioner" && !volumeName;
  const isYoung = cluster.ageOf(claim.metadata.creationTimestamp) < PROVISIONING_MS;
  if (isProvisioned) {
    const provisioner = `the provisioner ${storageClass.provisioner} of storage class ${storageClassName}`;
    const next = "Check that the provisioner runs, and read its log.";
    if (warning) return { why: `${provisioner} fails: ${quoted(warning.message)}`, next, evidence };
    // Until its pod has a node, such a claim is not offered to the provisioner.
    const isAsked =
      storageClass.volumeBindingMode !== "WaitForFirstConsumer" ||
      events.some(({ reason }) => reason === "ExternalProvisioning");
    return isYoung || !isAsked ? undefined : { why: `${provisioner} has made no volume`, next };
  }

  const volumes = cluster.list("persistentvolumes");
  const candidates = volumes
    .filter((volume) => (volumeName ? volume.metadata.name === volumeName : isCandidate(volume, claim)))
    .map((volume) => ({ volume, misfits: misfitsOf(volume, claim) }))
    .sort((a, b) => distanceOf(a.volume, claim) - distanceOf(b.volume, claim) || a.misfits.length - b.misfits.length);
  const [nearest] = candidates;
  const fitting = candidates.filter(({ misfits }) => misfits.length === 0).map(({ volume }) => volume);
  if (fitting[0] && fitting.every((volume) => isOnNoNode(cluster, volume))) {
    const affinity = describeTerms(fitting[0].spec.nodeAffinity.required);
    return {
      why: `the node affinity of the volume ${fitting[0].metadata.name} (${affinity}) matches no node`,
      next: "Label the node that has the disk, or make the volume again with the right affinity.",
    };
  }
  if (fitting.length > 0) {
    const isWaiting = isYoung || storageClass?.volumeBindingMode === "WaitForFirstConsumer";
    return isWaiting ? undefined : { why: "a volume fits it, yet it has not been bound", evidence };
  }
  if (volumeName && !nearest && cluster.isWhole("persistentvolumes")) {
    return { why: `it names the volume ${volumeName}, which does not exist`, next: REMAKE };
  }
  const isClassMissing =
    storageClassName &&
    !storageClass &&
    (cluster.isWhole("storageclasses") ||
      /storageclass\S{0,30} "[^"]{1,253}" not found/.test(warning?.message ?? "")) &&
    !volumes.some(({ spec }) => spec.storageClassName === storageClassName);
  if (isClassMissing) {
    const next = "Create the class, or make the claim again with one from `kubectl get storageclasses`.";
    return { why: `it asks for the storage class ${storageClassName}, which does not exist`, next, evidence };
  }
  if (nearest) {
    const why = `no volume fits it. The nearest, ${nearest.volume.metadata.name}, ${nearest.misfits.join(", and ")}`;
    return { why, next: REMAKE, evidence };
  }
  const wanted = `${resources.requests.storage} of ${classOf(storageClassName)}`;
  return cluster.isWhole("persistentvolumes")
    ? { why: `it asks for ${wanted}, and there is no free volume and no provisioner`, next: REMAKE, evidence }
    : { why: `it asks for ${wanted}`, evidence };
}

function isOnNoNode(cluster: Cluster, { spec }: Volume): boolean {
  const nodes = cluster.list("nodes");
  return nodes.length > 0 && !nodes.some((node) => fitsTerms(node, spec.nodeAffinity.required));
}

/** The volume that was meant for a claim is named like it, or else serves no other claim, or else has its class. */
function distanceOf({ metadata, spec, status }: Volume, claim: Claim): number {
  const stemOf = (name: string) => name.replace(/\b(?:pvc?|claim|volume)\b|-/g, "");
  if (stemOf(metadata.name) === stemOf(claim.metadata.name)) return 0;
  return 1 + (status.phase === "Bound" ? 2 : 0) + (spec.storageClassName === claim.spec.storageClassName ? 0 : 1);
}

/** A volume of another class that is in use was never meant for this claim. */
function isCandidate(volume: Volume, claim: Claim): boolean {
  return volume.spec.storageClassName === claim.spec.storageClassName || isFree(volume, claim);
}

function isFree({ spec: { claimRef }, status }: Volume, { metadata }: Claim): boolean {
  const isOurs = claimRef.name === metadata.name && claimRef.namespace === metadata.namespace;
  return status.phase !== "Released" && (claimRef.name === "" || isOurs);
}

function misfitsOf(volume: Volume, claim: Claim): string[] {
  const [has, wants] = [volume.spec, claim.spec];
  const size = wants.resources.requests.storage;
  const holder = nameOf({ kind: "", metadata: has.claimRef });
  return [
    amountOf(has.capacity.storage) < amountOf(size) &&
      `has a capacity of ${has.capacity.storage} where the claim asks for ${size}`,
    wants.accessModes.some((mode) => !has.accessModes.includes(mode)) &&
      `has the access mode ${has.accessModes.join()} where the claim asks for ${wants.accessModes.join()}`,
    has.storageClassName !== wants.storageClassName &&
      `has ${classOf(has.storageClassName)} where the claim asks for ${classOf(wants.storageClassName)}`,
    has.volumeMode !== wants.volumeMode &&
      `has the volume mode ${has.volumeMode} where the claim asks for ${wants.volumeMode}`,
    !selects(wants.selector, volume.metadata.labels) &&
      `lacks the labels of the claim's selector (${describeSelector(wants.selector)})`,
    !isFree(volume, claim) &&
      (volume.status.phase === "Released"
        ? `is Released and still bound to the deleted claim ${holder}`
        : `is already bound to the claim ${holder}`),
  ].filter((misfit) => misfit !== false);
}

function classOf(name: string): string {
  return name ? `storage class ${name}` : "no storage class";
}
