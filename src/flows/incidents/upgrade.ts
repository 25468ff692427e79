// The only place that knows how earlier releases stored an incident. What they had announced stays announced.
import * as z from "zod";
import { Alert, severityIn } from "../../core/alert.ts";
import { Severity } from "../../core/severity.ts";
import { ended, type Member, type Members } from "./member.ts";
import { digestOf, type IncidentRecord, severityOf } from "./record.ts";
import { historyAfter } from "./state/history.ts";
import { WATCHDOG_NAMES } from "./state/senders.ts";
import { Incident } from "./state/status.ts";

/** Until version 3, one type served for every member. */
const OldMember = z.looseObject({
  firing: z.boolean(),
  name: z.string().optional(),
  source: z.string().optional(),
  severity: Severity.optional(),
  told: Severity.optional(),
  since: z.number().optional(),
  endedAt: z.number().optional(),
  order: z.number().optional(),
  startsAt: z.string().optional(),
  streak: z.number().optional(),
  checked: z.string().optional(),
});
type OldMember = z.infer<typeof OldMember>;

const OldRecord = z.looseObject({
  /** Absent in version 1. */
  version: z.literal(2).optional(),
  /** A marker holds none. */
  key: z.string().optional(),
  id: z.string().optional(),
  playbook: z.string(),
  kind: z.enum(["patrol", "alert"]),
  title: z.string(),
  incident: Incident,
  members: z.record(z.string(), OldMember).default({}),
  times: z.number().optional(),
  previousAt: z.number().optional(),
  /** By name. */
  snoozedFor: z.array(z.string()).optional(),
  sample: z.array(Alert).optional(),
});
type OldRecord = z.infer<typeof OldRecord>;

/** A stored incident in today's format. */
export function upgraded(stored: unknown): IncidentRecord {
  if ((stored as { version?: number } | undefined)?.version === 3) return stored as IncidentRecord;
  const old = OldRecord.parse(stored);
  return fromVersion2(old.version ? old : fromVersion1(old));
}

function fromVersion2({ times = 1, previousAt, ...old }: OldRecord): IncidentRecord {
  const { id = "", incident, snoozedFor } = old;
  const members: Members = {};
  for (const [key, member] of Object.entries(old.members)) members[key] = memberOf(member, old);
  const isOpenToPeople = (incident.told?.status ?? "closed") !== "closed";
  const record = {
    ...old,
    version: 3,
    members,
    incident: { ...incident, cause: id, told: incident.told && { ...incident.told, cause: id }, occurrences: [] },
    severities: old.severities ?? (isOpenToPeople ? [severityOf({ members })] : undefined),
    pagedAt: isOpenToPeople ? incident.openedAt : undefined,
    snoozedFor: snoozedFor && Object.keys(members).filter((key) => snoozedFor.includes(members[key]?.name ?? "")),
  } as IncidentRecord;
  // It counted openings and not members, so its count goes to the members of the latest.
  const history = previousAt ? historyAfter(record)?.map((one) => ({ ...one, times: times - 1, at: previousAt })) : [];
  const nextHistory = incident.status === "closed" ? historyAfter({ ...record, history }) : undefined;
  return { ...record, history, nextHistory };
}

function memberOf({ endedAt, order = 0, ...old }: OldMember, { kind, incident, report }: OldRecord): Member {
  const source = old.source ?? "An alert";
  const hasEnded = !old.firing && endedAt !== undefined && endedAt >= incident.openedAt;
  const common = {
    ...old,
    name: old.name ?? source,
    source,
    severity: old.severity ?? "warning",
    // Version 1 stored no severity, so whatever it turns out to be, it is the one that was announced.
    told: old.severity ? old.told : old.told && "critical",
    since: old.since ?? incident.openedAt,
    end: hasEnded ? ({ how: kind === "alert" ? "resolved" : "passed", at: endedAt } as const) : undefined,
  };
  if (kind === "alert") {
    const alert = { ...common, kind: "alert", lastReceivedAt: order } as const;
    // Watchdog was an alert like any other. Its messages go elsewhere now, so nothing would ever end it here.
    return alert.firing && WATCHDOG_NAMES.includes(source) ? ended(alert, { how: "unwatched", at: order }) : alert;
  }
  // Version 1 knew a check only as a whole.
  const announcedAs = old.firing && !old.checked ? (report ? JSON.stringify(report) : "") : undefined;
  return { ...common, kind: "check", streak: old.streak ?? 0, announcedAs };
}

function fromVersion1(old: OldRecord): OldRecord {
  const { status, told, openedAt, lastFailedAt } = old.incident;
  const hasOpened = status !== "closed" || told !== undefined;
  const hasClosed = hasOpened && status === "closed";
  const members = Object.entries(old.kind === "alert" ? alertsIn(old) : checksIn(old)).map(([id, member]) => [
    id,
    hasClosed && member.name ? { ...member, firing: false, streak: 0, told: undefined, endedAt: lastFailedAt } : member,
  ]);
  return {
    ...old,
    id: hasOpened ? digestOf(old.key ?? old.title, openedAt) : undefined,
    closedAt: hasClosed ? lastFailedAt : undefined,
    members: Object.fromEntries(members),
  };
}

function alertsIn({ members, sample, incident }: OldRecord): Record<string, OldMember> {
  const isTold = (incident.told?.status ?? "closed") !== "closed";
  const alerts = Object.entries(members).map(([id, member]) => {
    const alert = sample?.find(({ fingerprint }) => fingerprint === id);
    const severity = alert && severityIn(alert);
    const told = isTold && member.firing ? (severity ?? "warning") : undefined;
    const since = Date.parse(member.startsAt ?? "") || undefined;
    return [id, { ...member, source: member.name?.split(" ")[0], severity, told, since }];
  });
  return Object.fromEntries(alerts);
}

/** A patrol's cause listed its checks, as in "disk failing, load unknown". */
function checksIn({ incident: { status, cause, told } }: OldRecord): Record<string, OldMember> {
  const announced = told && told.status !== "closed" ? told.cause.split(", ") : [];
  const checks = (status === "closed" && !told ? [] : cause.split(", ").filter(Boolean)).map((words) => {
    const space = words.lastIndexOf(" ");
    const [name, state] = [words.slice(0, space), words.slice(space + 1)];
    const member = { firing: true, name, source: name, streak: 1 };
    return [digestOf(name, "", state), { ...member, told: announced.includes(words) ? "warning" : undefined }];
  });
  return Object.fromEntries(checks);
}
