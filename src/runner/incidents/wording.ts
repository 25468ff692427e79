import { summaryOf } from "../../core/report/phrases.ts";
import type { Finding } from "../../core/report/report.ts";
import { isSnooze, type MaintenanceWindow } from "../../flows/incidents/policy.ts";
import type { TimelineEntry } from "../../flows/incidents/store.ts";
import type { IncidentSummary } from "../../flows/incidents/summary.ts";
import { lengthOf, minuteOf } from "../../notify/facts.ts";
import { nameOfSubject } from "./snoozes.ts";

/** An entry with no name is a whole sentence that says what happened. */
const ENTRY_NAMES: Record<TimelineEntry["type"], string> = {
  opened: "Opened",
  failing: "Failing",
  flapping: "Flapping",
  ended: "No longer failing",
  outage: "",
  silenced: "Silenced",
  explained: "Explained",
  gathered: "Gathered",
  message: "Message",
  action: "Action",
  acknowledged: "Acknowledged",
  snoozed: "",
  note: "Note",
  request: "",
  answer: "Answer",
  stale: "No longer heard of",
  recovered: "Recovered",
  closed: "Closed",
};

export function entryName({ type }: TimelineEntry): string {
  return ENTRY_NAMES[type];
}

export function entryText({ text: summary, unsupported, by }: TimelineEntry): string {
  const text = summaryOf({ summary, unsupported });
  return by && !text.startsWith(`${by} `) && !text.startsWith(`Approved by ${by}`) ? `${text} (${by})` : text;
}

export function entryLine(entry: TimelineEntry): string {
  return [entryName(entry), entryText(entry)].filter(Boolean).join(": ");
}

/** Its title, which once it has closed must not say that something is failing. */
export function headingOf({ title, state }: IncidentSummary): string {
  return state === "closed" ? title.replace(/ is (failing|unknown|flapping|down)\b/g, " was $1") : title;
}

export function spanOf({ since, closedAt }: IncidentSummary): string {
  return closedAt === undefined
    ? `Since ${minuteOf(since)}, for ${lengthOf(Date.now() - since)}`
    : `From ${minuteOf(since)} to ${minuteOf(closedAt)} (${lengthOf(closedAt - since)})`;
}

export function membersHeading({ kind }: IncidentSummary): string {
  return kind === "alert" ? "Alerts" : "Checks";
}

export function outdatedSentence({ explainedBy }: Finding): string {
  return explainedBy === "evidence"
    ? "This evidence was gathered before the latest change."
    : "This explanation was written before the latest change.";
}

export function windowSentence(window: MaintenanceWindow): string {
  const span = `${window.from > Date.now() ? `from ${minuteOf(window.from)} ` : ""}until ${minuteOf(window.until)}`;
  if (!isSnooze(window)) return `${window.playbook} is in a maintenance window ${span}.`;
  return `${window.by} has snoozed ${nameOfSubject(window)} ${span}${window.note ? `: ${window.note}` : "."}`;
}
