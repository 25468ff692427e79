import * as z from "zod";
import { isAtLeast, Severity } from "../../core/severity.ts";

/** We saw it end: a run of its check did not find it, or its sender resolved it while known to be alive. */
const SeenEnd = z.object({ how: z.enum(["passed", "resolved"]), at: z.number(), runId: z.string().optional() });
export type SeenEnd = z.infer<typeof SeenEnd>;

/** We stopped following it, and it may still be failing. */
const UnseenEnd = z.object({ how: z.enum(["silenced", "unheard", "unwatched", "by hand"]), at: z.number() });
export type UnseenEnd = z.infer<typeof UnseenEnd>;

/** Times are milliseconds since the epoch. */
const Common = z.object({
  name: z.string(),
  /** Its check, or its alert's name. */
  source: z.string(),
  severity: Severity,
  /** It keeps its incident open. */
  firing: z.boolean(),
  since: z.number(),
  /** Set if it has ended during the incident's latest opening. */
  end: z.union([SeenEnd, UnseenEnd]).optional(),
  /** The severity that people last heard for it, since it began. */
  told: Severity.optional(),
  reason: z.string().optional(),
  /** How often it has lately gone between failing and passing, and when it last did. */
  flips: z.number().optional(),
  flippedAt: z.number().optional(),
  flapping: z.enum(["untold", "told"]).optional(),
  /** For a member that stands in for things that were left out of a list: how many they are. */
  standsFor: z.number().optional(),
});

/** One thing that a check has found wrong: a pod, a mount, or the check as a whole. */
const CheckMember = Common.extend({
  kind: z.literal("check"),
  /** Failures in a row, or passes as a negative number. */
  streak: z.number(),
  value: z.string().optional(),
  /** Its value when it was last healthy. */
  before: z.string().optional(),
  /** A digest of what its check was given. */
  checked: z.string().optional(),
  /** With `standsFor`: a digest of those things, since any change among them may be a new failure. */
  others: z.string().optional(),
  /** For a check that was announced as a whole: the text that people were shown, or "" if that is not known. */
  announcedAs: z.string().optional(),
});
export type CheckMember = z.infer<typeof CheckMember>;

const AlertMember = Common.extend({
  kind: z.literal("alert"),
  lastReceivedAt: z.number(),
  /** The start that its sender gave. It tells one spell of firing from the next. */
  startsAt: z.string().optional(),
  /** When this spell was first heard of. */
  joinedAt: z.number().optional(),
  /** The group that its sender lists it in, if the sender lists whole groups. */
  group: z.string().optional(),
  /** The id of the Watchdog that shows whether its sender is alive. */
  sender: z.string().optional(),
  /** It is said to have ended at `at`. That counts once the sender is known to have been alive at `provenAt`. */
  resolution: z.object({ at: z.number(), provenAt: z.number() }).optional(),
  /** Its sender went down, and has not said since that it fires. */
  unheard: z.boolean().optional(),
  /** Alertmanager's API lists it as silenced or inhibited. */
  silenced: z.boolean().optional(),
});
export type AlertMember = z.infer<typeof AlertMember>;

export const Member = z.discriminatedUnion("kind", [CheckMember, AlertMember]);
export type Member = z.infer<typeof Member>;

/** By an alert's fingerprint, or a digest of a check and a name. */
export type Members = Record<string, Member>;

export function isSeenEnd(end: Member["end"]): end is SeenEnd {
  return end?.how === "passed" || end?.how === "resolved";
}

/** Its sender has resolved it, and we wait for a sign that the sender was alive. */
export function isAwaitingProof(member: Member): boolean {
  return member.kind === "alert" && member.resolution !== undefined && !member.unheard && !member.flapping;
}

export function isUnheard(member: Member): boolean {
  return member.kind === "alert" && member.unheard === true;
}

export function isUntold(member: Member): boolean {
  const { firing, told, severity, flapping } = member;
  return firing && !isAwaitingProof(member) && (!told || !isAtLeast(told, severity) || flapping === "untold");
}

/** What people were told, lowered to what is true now, so that it is news if it becomes grave again. */
export function toldAtMost(told: Severity | undefined, severity: Severity): Severity | undefined {
  return told && isAtLeast(told, severity) ? severity : told;
}

export function ended<One extends Member>(member: One, end: SeenEnd | UnseenEnd): One {
  const over = { ...member, firing: false, end, told: undefined, flapping: undefined };
  return member.kind === "alert" ? { ...over, resolution: undefined, unheard: undefined, silenced: undefined } : over;
}
