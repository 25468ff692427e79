// When an incident stops being part of an outage. All of it is pure.
import { isAtLeast } from "../../../core/severity.ts";
import type { IncidentRecord } from "../record.ts";
import { evidenceOfCause, evidenceOfPeers } from "./evidence.ts";
import { isLeadingPeer } from "./inherit.ts";
import { reaches } from "./join.ts";
import { holderOf, type Outline } from "./outline.ts";
import type { PartOf } from "./stored.ts";

const ROUNDS_TO_RECOVER = 2;
/** Where rounds are far apart. Alertmanager's are five minutes by default, and it does not tell us of each. */
const MAX_RECOVERY_MS = { patrol: 30 * 60_000, alert: 10 * 60_000 };

export type Leaving = "outlived its cause" | "graver than its cause" | "another fault";

interface Sighting {
  kind: IncidentRecord["kind"];
  now: number;
  /** When the round began that has just seen it fail. */
  failedAt?: number;
  /** It has a member that people have not heard of, or a graver one. */
  hasNews?: boolean;
}

/** Gives `partOf` itself if nothing has changed. */
export function follow(part: Outline, partOf: PartOf, around: Outline[], seen: Sighting): PartOf | Leaving {
  const holder = holderOf(part, around);
  const peer = holder && holder !== part && isLeadingPeer(holder, partOf) ? holder : undefined;
  const cause = peer ?? around.find(({ id }) => id === partOf.cause);
  if (seen.hasNews && holder && !isAtLeast(holder.severity, part.severity)) return "graver than its cause";
  if (seen.hasNews && !isExplained(part, partOf, cause)) return "another fault";

  // A peer that has begun to pass still holds the page, and hands it on when it ends.
  if (peer?.isTold && (peer.faults.length === 0 || reaches(peer, part))) {
    const isSame = peer.id === partOf.cause && !partOf.outlives;
    return isSame ? partOf : { ...partOf, cause: peer.id, title: peer.title, outlives: undefined };
  }

  const causeGoesOn = cause?.faults.some(({ source }) => partOf.faults.includes(source));
  if (causeGoesOn && (holder === part || reaches(holder, part)))
    return partOf.outlives ? { ...partOf, outlives: undefined } : partOf;

  const { since, rounds: before } = partOf.outlives ?? { since: cause?.closedAt ?? seen.now, rounds: 0 };
  // A round that began before the cause ended had no chance to pass.
  const isRound = seen.failedAt !== undefined && seen.failedAt >= (cause?.closedAt ?? 0);
  const rounds = before + Number(isRound);
  const isOverdue = rounds >= ROUNDS_TO_RECOVER || seen.now - since >= MAX_RECOVERY_MS[seen.kind];
  if (isOverdue && (part.faults.length > 0 || part.isFlapping)) return "outlived its cause";
  return partOf.outlives && !isRound ? partOf : { ...partOf, outlives: { since, rounds } };
}

/** A declared dependency explains what failed with it, but not a check that fails later. */
function isExplained(part: Outline, { sources }: PartOf, cause: Outline | undefined): boolean {
  if (!cause) return false;
  const isSameChecks = part.faults.every(({ source }) => sources.includes(source));
  const signs = isSameChecks ? part.signs : { ...part.signs, dependsOn: [] };
  return (evidenceOfCause({ ...part, signs }, cause) ?? evidenceOfPeers(part, cause)) !== undefined;
}
