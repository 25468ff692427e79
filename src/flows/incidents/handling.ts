import { UsageError } from "../../core/errors.ts";
import { type PlanOf, renewPlan } from "../../core/plan.ts";
import { summaryOf } from "../../core/report/phrases.ts";
import type { Report } from "../../core/report/report.ts";
import { minuteOf } from "../../notify/facts.ts";
import { Duration } from "../../playbook/duration.ts";
import { ended, type Members } from "./member.ts";
import { noticeOf } from "./notices.ts";
import { type IncidentRecord, isSettled, plannedFor } from "./record.ts";
import { closed, settled, snoozed } from "./state/advance.ts";
import type { Revision, TimelineEntry } from "./store.ts";

const MAX_SNOOZE_MS = 30 * 86_400_000;

/** Who does it, and why. Both are redacted already. */
export interface Author {
  by: string;
  note?: string;
}

/** Stops the reminders, until a new critical member or the next opening. */
export function acknowledge(record: IncidentRecord, author: Author): Revision {
  if (record.incident.status === "closed" || record.acknowledged) return {};
  const acknowledged = { by: author.by, at: Date.now() };
  return told({ ...record, acknowledged }, "acknowledged", `${author.by} has acknowledged it.`, author);
}

/** Holds back all news until then, except that of something graver or newly critical. A time that has passed ends a snooze. */
export function snooze(before: IncidentRecord, snoozedUntil: number, author: Author): Revision {
  const record = snoozed(before, snoozedUntil);
  if (snoozedUntil > Date.now())
    return told(record, "snoozed", `${author.by} has snoozed it until ${minuteOf(snoozedUntil)}.`, author);
  // Sinks hear of it as a note, since "Snoozed" would say the opposite.
  const text = `${author.by} ended the snooze.`;
  return { ...told(record, "snoozed", text, author), notice: told(record, "note", text, author).notice };
}

/** What still fails opens it again, at the next patrol or the alert's next word. */
export function resolve(record: IncidentRecord, author: Author): Revision {
  return close(record, "by hand", `${author.by} has resolved it by hand.`, author);
}

export function addNote(record: IncidentRecord, author: Required<Author>): Revision {
  return told(record, "note", `${author.by} writes:`, author);
}

/** `what` completes a sentence about the author, and `runId` is the run that does it. */
export function recordRequest(
  record: IncidentRecord,
  what: string,
  { runId, ...author }: Author & { runId: string },
): Revision {
  const text = [`${author.by} ${what}`, author.note].filter(Boolean).join(" ");
  const entry = { at: Date.now(), type: "request", text, by: author.by, runId } as const;
  return { ...told(record, "note", text), timeline: [entry] };
}

export function recordAnswer(
  record: IncidentRecord,
  report: Report,
  { by, runId }: { by: string; runId: string },
): Revision {
  const [finding] = report.findings;
  const text = finding ? summaryOf(finding) : (report.reason ?? "");
  const { summary = text, evidence, unsupported } = finding ?? {};
  const entry = { at: Date.now(), type: "answer", text: summary, runId, evidence, unsupported } as const;
  return { ...told(record, "note", `The answer to ${by}: ${text}`), timeline: [entry] };
}

/** An expired plan, under a new id and for another hour. Like the first, it runs only once it is approved. */
export function offerAgain(record: IncidentRecord, author: Author): Revision {
  const { pending } = record;
  if (!pending || Date.now() <= pending.plan.expiresAt) return {};
  return offer(record, renewPlan(pending.plan), author, pending);
}

/** Makes it the plan that waits for an approval. By default it is for all that fails now. */
export function offer(
  record: IncidentRecord,
  plan: PlanOf<"action">,
  { by }: Author,
  about: Omit<NonNullable<IncidentRecord["pending"]>, "plan"> = {
    members: plannedFor({ members: record.members }).map(([id]) => id),
  },
): Revision {
  if (!record.report || record.acting || record.incident.status === "closed") return {};
  return {
    record: { ...record, pending: { ...about, plan } },
    notice: { ...noticeOf(record, "follow-up", { ...record.report, proposals: [plan] }), plan },
    timeline: [{ at: Date.now(), type: "request", text: `${by} has proposed ${plan.action}.`, by }],
  };
}

export function endUnwatched(record: IncidentRecord, why: string): Revision {
  return close(record, "unwatched", `It is no longer watched: ${why}. It may still be failing.`);
}

export function snoozeLength(duration: string): number {
  const ms = Duration.safeParse(duration.trim().toLowerCase()).data;
  if (ms !== undefined && ms <= MAX_SNOOZE_MS) return ms;
  throw new UsageError(`"${duration}" is no length for a snooze. Write one like 30m or 2h, of at most 30d.`);
}

/** Whatever had to be heard from is forgotten too, until it is heard from again. */
function close(record: IncidentRecord, how: "by hand" | "unwatched", text: string, author?: Author): Revision {
  if (isSettled(record)) return record.expected ? { record: { ...record, expected: undefined } } : {};
  const now = Date.now();
  const members: Members = {};
  for (const [id, member] of Object.entries(record.members)) {
    const uncounted = { ...member, flips: 0, ...(member.kind === "check" && { streak: 0 }) };
    members[id] = member.firing ? ended(uncounted, { how, at: now }) : member;
  }
  const over = closed({ ...record, members, expected: undefined }, record.closedAt ?? now);
  const heard = over.incident.told && { ...over.incident.told, status: "closed" as const };
  return {
    ...told(over, "closed", text, author),
    record: settled({ ...over, incident: { ...over.incident, told: heard } }),
  };
}

/** Only those who have heard of the incident hear what became of it. */
function told(
  record: IncidentRecord,
  event: TimelineEntry["type"] & ("acknowledged" | "snoozed" | "closed" | "note"),
  text: string,
  author?: Author,
): Revision {
  const reason = [text, author?.note].filter(Boolean).join(" ");
  const usage = { modelCalls: 0, inputTokens: 0, outputTokens: 0 };
  const empty = { findings: [], checks: [], commands: [], proposals: [], warnings: [], usage, durationMs: 0 };
  const report: Report = { version: 1, outcome: "skipped", title: record.title, reason, ...empty };
  const isKnown = record.incident.told && (record.incident.told.status !== "closed" || event === "note");
  return {
    record,
    notice: isKnown ? noticeOf(record, event, report) : undefined,
    timeline: [{ at: Date.now(), type: event, text: event === "note" ? (author?.note ?? "") : reason, by: author?.by }],
  };
}
