import { bySeverity } from "../../../core/severity.ts";
import { isUnheard, isUntold, type Member, type Members } from "../member.ts";
import { digestOf, type IncidentRecord, severityOf } from "../record.ts";
import { seeAlerts, seeTime } from "./alerts.ts";
import { seeChecks } from "./checks.ts";
import { historyAfter } from "./history.ts";
import { endsSnooze, type News, newsOf, recoveryOf } from "./news.ts";
import type { Circumstances, Observation, Seen } from "./observation.ts";
import { seeSignal, seeSilence } from "./signals.ts";
import { type Damping, markedTold, nextStatus, unseen } from "./status.ts";

/** A storm shares a page. After this long someone may have acknowledged that page where we cannot see it. */
const SHARED_PAGE_MS = 30_000;

export interface Advanced {
  record: IncidentRecord;
  /** `about` is the incident as the notice shows it, and `members` are those that people have not heard of. */
  news?: News & { about: IncidentRecord; members: Member[] };
}

/** The whole life of an incident: its next state after an observation, and what to tell people. It is pure. */
export function advance(current: IncidentRecord, observation: Observation, circumstances: Circumstances): Advanced {
  const seen = see(current, observation, circumstances);
  const record = withStatus(current, seen, circumstances);
  const news = newsOf(record, seen.result, circumstances);
  return news ? tell(record, news, circumstances.now) : { record };
}

/** An incident of which nothing has been observed yet. */
export function unopened(
  about: Pick<IncidentRecord, "key" | "kind" | "playbook" | "title">,
  now: number,
): IncidentRecord {
  return { version: 3, ...about, incident: unseen(now), members: {} };
}

/** Without what belongs to an incident that people take to be open. */
export function settled(record: IncidentRecord): IncidentRecord {
  const paging = { severities: undefined, escalations: undefined, pagedAt: undefined };
  return { ...record, ...paging, explaining: undefined, pending: undefined, overflowed: undefined };
}

export function snoozed(record: IncidentRecord, snoozedUntil: number): IncidentRecord {
  const snoozedFor = Object.entries(record.members).flatMap(([id, { firing, end, severity }]) =>
    (firing || end) && severity === "critical" ? id : [],
  );
  return { ...record, snoozedFor, incident: { ...record.incident, snoozedUntil } };
}

/** A snooze ends with its incident, so that the next failure is announced. */
export function closed(record: IncidentRecord, now: number): IncidentRecord {
  const incident = { ...record.incident, status: "closed", streak: 0, snoozedUntil: undefined } as const;
  return { ...record, incident, closedAt: now, snoozedFor: undefined, nextHistory: historyAfter(record) };
}

function see(record: IncidentRecord, observation: Observation, circumstances: Circumstances): Seen {
  switch (observation.kind) {
    case "checks":
      return seeChecks(record, observation, circumstances);
    case "alerts":
      return seeAlerts(record, observation, circumstances);
    case "signal":
      return seeSignal(record, observation, circumstances);
    case "time":
      return seeSilence(record, circumstances) ?? seeTime(record, observation, circumstances);
  }
}

function withStatus(current: IncidentRecord, seen: Seen, circumstances: Circumstances): IncidentRecord {
  const { now } = circumstances;
  const wasClosed = current.incident.status === "closed";
  const before = seen.isNewOutage ? { ...current.incident, status: "closed" as const } : current.incident;
  const incident = nextStatus(before, seen.result, now, dampingOf(seen.record, circumstances));
  const record = { ...seen.record, incident, toldAt: current.toldAt && Math.min(now, current.toldAt) };
  if (incident.status === "closed") return wasClosed ? record : closed(record, now);
  if (wasClosed) return opened(record, current.nextHistory, now);
  if (seen.isNewOutage) return opened(record, historyAfter(current), now);
  if (!incident.snoozedUntil || !endsSnooze(record)) return record;
  return { ...record, incident: { ...incident, snoozedUntil: undefined } };
}

function dampingOf(record: IncidentRecord, { rules }: Circumstances): Damping {
  const firing = Object.values(record.members).filter((member) => member.firing);
  if (record.kind === "patrol") {
    const openAfter = firing.some(({ flapping }) => flapping) ? 1 : rules.open_after;
    if (firing.length > 0) return { openAfter, closeAfter: Infinity };
    // More healthy runs would prove nothing of what is checked no more.
    return { openAfter, closeAfter: recoveryOf(record) ? rules.close_after : 1 };
  }
  // An alert's sender has done its own damping, and says "resolved" only once.
  if (firing.length > 0 && firing.every((member) => isUnheard(member) && !isUntold(member))) return { staleAfterMs: 0 };
  // We raise these ourselves, or Alertmanager shows that they last, so silence says nothing.
  const isVouchedFor = record.expected || firing.some((member) => member.kind === "alert" && member.silenced);
  return { staleAfterMs: isVouchedFor ? Infinity : rules.stale_after };
}

/** A new opening starts with nothing of the last one's account. */
function opened(record: IncidentRecord, history: IncidentRecord["history"], now: number): IncidentRecord {
  const id = digestOf(record.key, now, record.id);
  const members: Members = {};
  let since = now;
  for (const [key, member] of Object.entries(record.members)) {
    members[key] = { ...member, end: undefined };
    if (member.firing) since = Math.min(since, member.since);
  }
  const account = { report: undefined, reportedAt: undefined, explaining: undefined, pending: undefined };
  // A page that was never ended is still the one that people have.
  const takenPage = record.incident.told?.status === "closed" ? undefined : record.takenPage;
  return {
    ...record,
    ...account,
    partOf: undefined,
    signs: undefined,
    takenPage,
    id,
    incident: { ...record.incident, cause: id, snoozedUntil: undefined },
    members,
    since,
    history,
    nextHistory: undefined,
    closedAt: undefined,
    acknowledged: undefined,
    snoozedFor: undefined,
  };
}

function tell(before: IncidentRecord, news: News, now: number): Advanced {
  const record = { ...before, incident: markedTold(before.incident), toldAt: now };
  const telling = (about: IncidentRecord, members: Member[] = []) => ({ ...news, about, members });
  switch (news.event) {
    case "recovered":
    case "closed":
      return { record: settled(record), news: telling(record) };
    case "stale":
      return { record: { ...record, explaining: undefined, pending: undefined }, news: telling(record) };
    case "reminder":
      return { record, news: telling(record) };
    default: {
      const { members, fresh } = withAllTold(record.members);
      const severities = [...new Set([...(record.severities ?? []), severityOf(record)])];
      const told = { ...paged(record, fresh, now), members, severities };
      return { record: told, news: telling(told, fresh) };
    }
  }
}

function withAllTold(before: Members): { members: Members; fresh: Member[] } {
  const members = { ...before };
  const fresh: Member[] = [];
  for (const [id, member] of Object.entries(before)) {
    if (!isUntold(member)) continue;
    const told: Member = { ...member, told: member.severity, flapping: member.flapping && "told" };
    members[id] = told;
    fresh.push(told);
  }
  return { members, fresh: fresh.sort(bySeverity) };
}

/** A page that has been acknowledged wakes nobody again, so a new critical member gets one of its own. */
function paged(record: IncidentRecord, fresh: Member[], now: number): IncidentRecord {
  const { pagedAt, acknowledged, escalations = 0 } = record;
  if (pagedAt === undefined) return { ...record, pagedAt: now };
  const isGrave = fresh.some(({ severity, flapping }) => severity === "critical" && !flapping);
  if (!isGrave || (!acknowledged && now - pagedAt < SHARED_PAGE_MS)) return record;
  return { ...record, acknowledged: undefined, escalations: escalations + 1, pagedAt: now };
}
