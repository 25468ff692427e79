import { oneLine } from "../core/report/inert.ts";
import type { IncidentDetails, ShownMember } from "./notice.ts";

export function minuteOf(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

export function secondOf(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

export function lengthOf(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/** A line for each of the first `most` members, and one for the rest. What `said` holds is not repeated. */
export function memberLines(details: IncidentDetails, most: number, said = ""): string[] {
  const shown = details.members.slice(0, most);
  const isMixed = details.members.some(({ isNew }) => !isNew);
  const lines = shown.map(
    (member) => `${isMixed && member.isNew ? "New: " : ""}${lineOf(member, details.since, said)}`,
  );
  const more = Math.max(details.failing, details.members.length) - shown.length;
  return more > 0 ? [...lines, `and ${more} more`] : lines;
}

function lineOf(
  { name, severity, since, endedAt, reason, value, before }: ShownMember,
  incidentSince: number,
  said: string,
): string {
  if (endedAt)
    return `${name} (${severity}, for ${lengthOf(endedAt - since)})${reason ? `: ${oneLine(reason, 200)}` : ""}`;
  const start = minuteOf(since) === minuteOf(incidentSince) ? "" : `, since ${minuteOf(since)}`;
  // Beside an error, an earlier figure has nothing to be compared with.
  const change = before !== undefined && value !== undefined && `was ${before}, now ${value}`;
  const words = [reason && !said.includes(reason) && oneLine(reason, 200), change].filter(Boolean).join("; ");
  return `${name} (${severity}${start})${words && `: ${words}`}`;
}

export function historyLine({ since, times, previousAt, members }: IncidentDetails): string {
  const isOver = members.length > 0 && members.every(({ endedAt }) => endedAt);
  const last = previousAt === undefined ? "" : `, the last before this on ${minuteOf(previousAt)}`;
  const end = Math.max(...members.map(({ endedAt = 0 }) => endedAt));
  const span = isOver ? `From ${minuteOf(since)} to ${minuteOf(end)}` : `Since ${minuteOf(since)}`;
  return `${span}. ${times > 1 ? `It has happened ${times} times${last}` : "This is the first time"}.`;
}
