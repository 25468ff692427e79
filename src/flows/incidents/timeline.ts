import { someOf } from "../../core/report/phrases.ts";
import { lengthOf } from "../../notify/facts.ts";
import { isSeenEnd, type Member } from "./member.ts";
import { partLine } from "./outage/wording.ts";
import { type IncidentRecord, membersOf } from "./record.ts";
import { recoveryOf } from "./state/news.ts";
import type { TimelineEntry } from "./store.ts";

const MAX_NAMED = 10;
export const MAX_KEPT_QUOTES = 6;

type Entry = Pick<TimelineEntry, "type" | "text">;

/** What one step has changed, whether or not people were told. */
export function changesBetween(before: IncidentRecord, after: IncidentRecord): Entry[] {
  const isSameOpening = before.id === after.id;
  if (isSameOpening && before.incident.status === "closed") return [];
  const was = (id: string) => (isSameOpening ? before.members[id] : undefined);
  const changed = Object.entries(after.members).filter(([id, member]) => member !== was(id));
  const names = (matches: (member: Member, earlier?: Member) => unknown, { withReasons = false } = {}) => {
    const found = changed.filter(([id, member]) => matches(member, was(id)));
    return someOf(
      found.map(
        ([, { name, severity, reason }]) => `${name} (${severity})${withReasons && reason ? `: ${reason}` : ""}`,
      ),
      MAX_NAMED,
    );
  };
  const isSilenced = (member?: Member) =>
    (member?.kind === "alert" && member.silenced) || member?.end?.how === "silenced";
  const { status } = after.incident;
  const hasEnded = isSameOpening && status !== before.incident.status && status !== "open";
  const entries: Entry[] = [
    {
      type: isSameOpening ? "failing" : "opened",
      text: names(failsAnew, { withReasons: true }),
    },
    { type: "outage", text: after.partOf?.cause === before.partOf?.cause && isSameOpening ? "" : partLine(after) },
    { type: "flapping", text: names((now, then) => now.flapping && !then?.flapping) },
    { type: "silenced", text: names((now, then) => isSilenced(now) && !isSilenced(then)) },
    { type: "ended", text: names((now, then) => then?.firing && isSeenEnd(now.end)) },
    ...(hasEnded ? [endingOf(after)] : []),
  ];
  return entries.filter(({ text }) => text !== "");
}

function failsAnew(now: Member, then?: Member): boolean {
  if (!now.firing) return false;
  if (!then?.firing || then.severity !== now.severity) return true;
  return now.kind === "check" && then.reason !== undefined && gistOf(now.reason) !== gistOf(then.reason);
}

/** A reason without its numbers, paths and addresses, so that "96% full" and "97% full" are the same fault. */
export function gistOf(reason = ""): string {
  const words = reason.split(/\s+/).filter((word) => !/[\d/]|\w\.\w/.test(word));
  return words.join(" ");
}

function endingOf(record: IncidentRecord): Entry {
  if (record.incident.status === "stale") return { type: "stale", text: record.title };
  return recoveryOf(record)
    ? { type: "recovered", text: recoveredTitle(record) }
    : { type: "closed", text: record.title };
}

/** What has recovered, and after how long: "queue depth on vm, after 4 min". The incident's own title says that it fails. */
export function recoveredTitle(record: IncidentRecord): string {
  const { incident, since = incident.openedAt } = record;
  const endedAt = recoveryOf(record)?.seen.at ?? Date.now();
  return `${nameOf(record)}, after ${lengthOf(endedAt - since)}`;
}

function nameOf(record: IncidentRecord): string {
  const { kind, playbook, title, subject = playbook, expected } = record;
  if (expected?.watchdog) return title.replace(" is down", "");
  if (kind === "alert") return title;
  // Only checks are named, since a public issue shows this and members come from the host.
  const checks = new Set(membersOf(record).map(({ source }) => source));
  checks.delete(playbook);
  return `${playbook} ${someOf([...checks], 3)}`.trim() + subject.slice(playbook.length);
}
