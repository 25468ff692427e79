import { createHash } from "node:crypto";
import * as z from "zod";
import type { Alert } from "../../core/alert.ts";
import type { PlanOf } from "../../core/plan.ts";
import type { Report } from "../../core/report/report.ts";
import { bySeverity, gravestOf, Severity } from "../../core/severity.ts";
import { Member } from "./member.ts";
import type { OutageState } from "./outage/stored.ts";
import { Incident } from "./state/status.ts";

/** Something that must be heard from: a job that pings us, or the Watchdog of a sender of alerts. */
const Expected = z.object({
  /** The title and severity of the incident that opens if it is not. */
  title: z.string(),
  severity: Severity,
  /** The deadline, and when it was set. */
  dueAt: z.number(),
  setAt: z.number(),
  /** The reason to give once `dueAt` has passed. */
  whenLate: z.string(),
  heardAt: z.number().optional(),
  /** When it last failed or fell silent, and when it was well again after that. */
  downAt: z.number().optional(),
  backAt: z.number().optional(),
  /** `settings` is a digest of its entry in the playbook. */
  ping: z.object({ name: z.string(), settings: z.string() }).optional(),
  watchdog: z
    .object({
      id: z.string(),
      /** What tells which alerts come from the same sender. */
      source: z.string(),
      host: z.string().optional(),
      labels: z.record(z.string(), z.string()),
      startsAt: z.string().optional(),
      /** The latest times between its messages, in milliseconds. */
      intervals: z.array(z.number()),
    })
    .optional(),
});
export type Expected = z.infer<typeof Expected>;

/** For some members of past openings, newest first: how many they were part of, and when the last of those began. */
const History = z.array(z.object({ member: z.string(), times: z.number(), at: z.number() }));

/** What is kept of a patrol's or an alert's incident, in the database or in its issue's marker. */
export const IncidentState = z.object({
  version: z.literal(3),
  /** Names the latest opening, and is safe in a path. Absent until it has opened. */
  id: z.string().optional(),
  playbook: z.string(),
  kind: z.enum(["patrol", "alert"]),
  /** What fails now, or what failed last. */
  title: z.string(),
  /** The part of the title that stays: a patrol's name and place, or the labels that its alerts share. */
  subject: z.string().optional(),
  target: z.string().optional(),
  /** A digest of the variables that a patrol's checks are pointed by. */
  scope: z.string().optional(),
  incident: Incident,
  /** When the first member of this opening began, which may be before it opened. */
  since: z.number().optional(),
  closedAt: z.number().optional(),
  /** What happened before the latest opening, and once that has closed, what the next one will start from. */
  history: History.optional(),
  nextHistory: History.optional(),
  members: z.record(z.string(), Member),
  /** Only while it is stored: members that are kept as no more than their ids. See packing.ts. */
  packed: z.array(z.object({ like: Member, ids: z.string() })).optional(),
  /** More alerts fired than there is room for, so the end of those in `members` proves nothing. */
  overflowed: z.boolean().optional(),
  expected: Expected.optional(),
  /** Those that people have been told of since they last heard that it was over. */
  severities: z.array(Severity).optional(),
  toldAt: z.number().optional(),
  acknowledged: z.object({ by: z.string(), at: z.number() }).optional(),
  /** How many pages have followed the first, and when the latest began. */
  escalations: z.number().optional(),
  pagedAt: z.number().optional(),
  /** The ids of the critical members that the latest snooze was meant for. */
  snoozedFor: z.array(z.string()).optional(),
});
export type IncidentState = z.infer<typeof IncidentState>;

export interface IncidentRecord extends IncidentState, OutageState {
  key: string;
  /** The latest account of what is wrong, and when it was made. */
  report?: Report;
  reportedAt?: number;
  /** Runbooks and dashboards. */
  links?: { text: string; url: string }[];
  /** Each check's latest values as [time, value], oldest first. */
  values?: Record<string, [number, string][]>;
  /** A few of its alerts in full, for an investigation that a snooze or a window has put off. */
  sample?: Alert[];
  issue?: { repository: string; number: number; url: string };
  /** The ids of the sinks that hear of it, for news that comes with no playbook at hand. */
  sinks?: string[];
  /** Of its page, for the same reason. */
  url?: string;
  /** Who last looked at it: a machine or a pool, a server's pool, and its playbook's file. */
  watcher?: { site?: string; pool?: string; file?: string };
  /** The run that is to explain it, and the notice that waits for that. */
  explaining?: Lease & { notice: string; event: "opened" | "reopened" | "changed"; members?: string[] };
  /** What an approval would allow, with the labels of the alert and the ids of the members that it was proposed for. */
  pending?: { plan: PlanOf<"action">; labels?: Record<string, string>; members?: string[] };
  /** The run that has claimed a label and has no result yet. */
  acting?: Lease;
}

/** Work that one run has begun. The same run takes it up again after a crash, and after `until` any run may. */
interface Lease {
  runId: string;
  until: number;
}

export function mayTakeUp(lease: Lease, runId: string): boolean {
  return lease.runId === runId || Date.now() > lease.until;
}

export function sendersAmong(records: IncidentState[]): Expected[] {
  return records.flatMap(({ expected }) => (expected?.watchdog ? expected : []));
}

/** Gravest first. */
export function firingIn(record: Pick<IncidentState, "members"> | undefined): Member[] {
  return Object.values(record?.members ?? {})
    .filter(({ firing }) => firing)
    .sort(bySeverity);
}

/** The members that its plan was proposed for, and that still fail, by id. Another's failure is no reason to run it. */
export function plannedFor({ members, pending }: Pick<IncidentRecord, "members" | "pending">): [string, Member][] {
  return Object.entries(members).filter(([id, { firing }]) => firing && (pending?.members?.includes(id) ?? true));
}

/** A plan that was stored without its members is needed for as long as its incident is open. */
export function isPlanNeeded(record: Pick<IncidentRecord, "members" | "pending">): boolean {
  return !record.pending?.members || plannedFor(record).length > 0;
}

/** Those of the latest opening: the failing ones, and then those that have ended. */
export function membersOf(record: Pick<IncidentState, "members">): Member[] {
  const ended = Object.values(record.members).filter(({ firing, end }) => !firing && end);
  return [...firingIn(record), ...ended.sort(bySeverity)];
}

/** Of what fails now, or once it is over, of all that failed. */
export function severityOf(record: Pick<IncidentState, "members">): Severity {
  const all = Object.values(record.members);
  const firing = all.filter((member) => member.firing);
  const counted = firing.length > 0 ? firing : all.filter(({ end }) => end);
  return gravestOf(counted.map(({ severity }) => severity)) ?? "warning";
}

/** It is over, and nobody is waiting to hear so. */
export function isSettled({ incident: { status, told } }: IncidentState): boolean {
  return status === "closed" && (told?.status ?? "closed") === "closed";
}

export function digestOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 12);
}

/** Names an incident in the store, in its issue's marker and on the command line. */
export function incidentKey(playbook: string, ...identity: unknown[]): string {
  return `${playbook}-${digestOf(...identity)}`;
}
