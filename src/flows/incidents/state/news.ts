import { gravestOf, isAtLeast, SEVERITIES } from "../../../core/severity.ts";
import { isAwaitingProof, isSeenEnd, isUnheard, isUntold, type Member, type SeenEnd } from "../member.ts";
import type { IncidentRecord } from "../record.ts";
import type { Circumstances } from "./observation.ts";
import { type Result, statusNews } from "./status.ts";

/** Made only by `recoveryOf`, from the ends that were seen. */
export interface Recovery {
  /** The last of them. */
  seen: SeenEnd;
}

/** What people are to be told, and why. */
export type News =
  | { event: "opened"; reason: "first failure" }
  | { event: "reopened"; reason: "fails again" | "heard of again" | "began anew" }
  | { event: "changed"; reason: "new member" | "more of the same" }
  | { event: "flapping"; reason: "keeps changing" }
  | { event: "reminder"; reason: "not acknowledged" }
  | { event: "stale"; reason: "sender is down" | "never resolved" }
  | { event: "recovered"; reason: "seen to end"; recovery: Recovery }
  | { event: "closed"; reason: "silenced" | "unheard" | "unwatched" | "by hand" };

/** The first rule that applies decides. */
export function newsOf(record: IncidentRecord, result: Result, circumstances: Circumstances): News | undefined {
  const { incident } = record;
  const change = statusNews(incident);
  if (circumstances.isMuted) return undefined;
  if (incident.status === "closed") return change && endOf(record);
  if (circumstances.now < (incident.snoozedUntil ?? 0)) return undefined;

  const firing = Object.values(record.members).filter((member) => member.firing);
  if (incident.status === "stale")
    return change && { event: "stale", reason: firing.some(isUnheard) ? "sender is down" : "never resolved" };
  // A healthy patrol has no evidence to announce a failure with, so news that was held back waits for one that has.
  if (result.kind === "passing" || firing.every(isAwaitingProof)) return undefined;

  const untold = firing.filter(isUntold);
  if (untold.length > 0 && untold.every(({ flapping }) => flapping))
    return { event: "flapping", reason: "keeps changing" };
  if (change === "opened") return { event: "opened", reason: "first failure" };
  if (change === "changed") return { event: "reopened", reason: "began anew" };
  if (change)
    return { event: "reopened", reason: incident.told?.status === "stale" ? "heard of again" : "fails again" };
  if (untold.length > 0)
    return { event: "changed", reason: isMoreOfTheSame(firing) ? "more of the same" : "new member" };
  if (isReminderDue(record, firing, circumstances)) return { event: "reminder", reason: "not acknowledged" };
  return undefined;
}

/** Undefined unless every member of this opening was seen to end. */
export function recoveryOf({ members }: Pick<IncidentRecord, "members">): Recovery | undefined {
  const all = Object.values(members);
  const ends = all.flatMap(({ end }) => end ?? []);
  if (all.some(({ firing }) => firing) || !ends.every(isSeenEnd)) return undefined;
  const [seen] = ends.sort((a, b) => b.at - a.at);
  return seen && { seen };
}

function endOf(record: IncidentRecord): News {
  const recovery = recoveryOf(record);
  if (recovery) return { event: "recovered", reason: "seen to end", recovery };
  const [how = "unheard"] = Object.values(record.members).flatMap(({ end }) => (!end || isSeenEnd(end) ? [] : end.how));
  return { event: "closed", reason: how };
}

/** Whoever snoozed one fault has not agreed to sleep through a graver one, or another that is critical. */
export function endsSnooze({ members, severities = [], snoozedFor }: IncidentRecord): boolean {
  const heard = gravestOf(severities);
  const meant = snoozedFor && new Set(snoozedFor);
  return Object.entries(members).some(([id, member]) => {
    const isGraver = heard !== undefined && !isAtLeast(heard, member.severity);
    const isAnotherCritical = member.severity === "critical" && meant !== undefined && !meant.has(id);
    return isUntold(member) && (isGraver || isAnotherCritical);
  });
}

/** However many alerts of one name join an incident, it is investigated once, unless they are graver. */
function isMoreOfTheSame(firing: Member[]): boolean {
  const known = new Set(firing.flatMap((member) => (isUntold(member) ? [] : `${member.severity} ${member.source}`)));
  const isLikeOne = ({ kind, source, severity }: Member) =>
    kind === "alert" && SEVERITIES.some((other) => isAtLeast(other, severity) && known.has(`${other} ${source}`));
  return firing.filter(isUntold).every(isLikeOne);
}

function isReminderDue(
  { acknowledged, toldAt, partOf }: IncidentRecord,
  firing: Member[],
  { now, rules }: Circumstances,
) {
  // The incident whose page it shares is no less grave, and does the reminding.
  if (partOf?.page) return false;
  const isQuiet = (member: Member) =>
    member.kind === "alert" && (member.silenced || member.unheard || member.resolution);
  const isCritical = firing.some((member) => member.severity === "critical" && member.told && !isQuiet(member));
  return isCritical && !acknowledged && now - (toldAt ?? now) >= rules.repeat_after;
}
