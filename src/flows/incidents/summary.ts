import { someOf } from "../../core/report/phrases.ts";
import { bySeverity, type Severity } from "../../core/severity.ts";
import { isAwaitingProof, isUntold, type Member } from "./member.ts";
import { partLine } from "./outage/wording.ts";
import { firingIn, type IncidentRecord, membersOf, severityOf } from "./record.ts";

/** What may be true of an open incident besides. */
export const CONDITIONS = ["acknowledged", "snoozed", "recovering", "flapping", "stale", "silenced"] as const;
export type Condition = (typeof CONDITIONS)[number];

/** One opening of an incident, as lists and the API show it. Times are milliseconds since the epoch. */
export interface IncidentSummary {
  id: string;
  /** The same each time that it opens. */
  key: string;
  playbook: string;
  kind: IncidentRecord["kind"];
  target?: string;
  title: string;
  summary?: string;
  state: "open" | "closed";
  conditions: Condition[];
  severity: Severity;
  /** How many members fail now. */
  failing: number;
  /** When its first member began, which may be before it opened. */
  since: number;
  openedAt: number;
  closedAt?: number;
  snoozedUntil?: number;
  acknowledged?: { by: string; at: number };
  issueUrl?: string;
  /** `id` is that of its likely cause, and `reason` is a sentence with the evidence. */
  partOf?: { id: string; reason: string; sharesPage?: true };
}

export function summarise(record: IncidentRecord, now = Date.now()): IncidentSummary {
  const { id = "", key, playbook, kind, target, title, incident, closedAt, acknowledged } = record;
  const { status, streak, openedAt, snoozedUntil = 0 } = incident;
  const firing = firingIn(record);
  const isTrueOfAll = (test: (member: Member) => unknown) => firing.length > 0 && firing.every(test);
  const holds: Record<Condition, boolean> = {
    acknowledged: acknowledged !== undefined,
    snoozed: snoozedUntil > now,
    recovering: (streak > 0 && !firing.some(({ flapping }) => flapping)) || isTrueOfAll(isAwaitingProof),
    flapping: firing.some(({ flapping }) => flapping),
    stale: status === "stale",
    silenced: isTrueOfAll((member) => member.kind === "alert" && member.silenced),
  };
  const conditions = status === "closed" ? [] : CONDITIONS.filter((condition) => holds[condition]);
  return {
    id,
    key,
    playbook,
    kind,
    target,
    title,
    summary: summaryOf(record),
    state: status === "closed" ? "closed" : "open",
    conditions,
    severity: severityOf(record),
    failing: firing.length,
    since: record.since ?? openedAt,
    openedAt,
    closedAt,
    snoozedUntil: conditions.includes("snoozed") ? snoozedUntil : undefined,
    acknowledged,
    issueUrl: record.issue?.url,
    partOf: record.partOf && {
      id: record.partOf.cause,
      reason: partLine(record),
      sharesPage: record.partOf.page && true,
    },
  };
}

/** The latest report's, unless members have begun or ended since it was made. */
function summaryOf(record: IncidentRecord): string | undefined {
  const { report, reportedAt = Infinity, incident } = record;
  const firing = firingIn(record);
  const hasEnded = membersOf(record).some(({ end }) => end && end.at >= reportedAt);
  const hasBegun = firing.some((one) => isUntold(one) || (one.kind === "alert" && (one.joinedAt ?? 0) > reportedAt));
  if (incident.status === "closed" || firing.length === 0 || !(hasEnded || hasBegun))
    return report?.findings[0]?.summary;
  const lines = firing.map(({ name, reason }) => [name, reason].filter(Boolean).join(": "));
  return someOf(lines, 3);
}

/** The gravest first. Among equals, those that nobody has in hand, and then the newest. */
export function byUrgency(a: IncidentSummary, b: IncidentSummary): number {
  const isInHand = ({ conditions }: IncidentSummary) => Number(conditions.some((one) => one !== "flapping"));
  return bySeverity(a, b) || isInHand(a) - isInHand(b) || b.openedAt - a.openedAt;
}
