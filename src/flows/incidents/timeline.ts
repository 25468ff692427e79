import { someOf } from "../../core/report/phrases.ts";
import { isSeenEnd, type Member } from "./member.ts";
import type { IncidentRecord } from "./record.ts";
import { recoveryOf } from "./state/news.ts";
import type { TimelineEntry } from "./store.ts";

const MAX_NAMED = 10;

type Entry = Pick<TimelineEntry, "type" | "text">;

/** What one step has changed, whether or not people were told. */
export function changesBetween(before: IncidentRecord, after: IncidentRecord): Entry[] {
  const isSameOpening = before.id === after.id;
  if (isSameOpening && before.incident.status === "closed") return [];
  const was = (id: string) => (isSameOpening ? before.members[id] : undefined);
  const changed = Object.entries(after.members).filter(([id, member]) => member !== was(id));
  const names = (matches: (member: Member, earlier?: Member) => unknown) => {
    const found = changed.filter(([id, member]) => matches(member, was(id)));
    return someOf(
      found.map(([, { name, severity }]) => `${name} (${severity})`),
      MAX_NAMED,
    );
  };
  const isSilenced = (member?: Member) =>
    (member?.kind === "alert" && member.silenced) || member?.end?.how === "silenced";
  const { status } = after.incident;
  const hasEnded = isSameOpening && status !== before.incident.status && status !== "open";
  const ending = () => (status === "stale" ? "stale" : recoveryOf(after) ? "recovered" : "closed");
  const entries: Entry[] = [
    {
      type: isSameOpening ? "failing" : "opened",
      text: names((now, then) => now.firing && (!then?.firing || then.severity !== now.severity)),
    },
    { type: "flapping", text: names((now, then) => now.flapping && !then?.flapping) },
    { type: "silenced", text: names((now, then) => isSilenced(now) && !isSilenced(then)) },
    { type: "ended", text: names((now, then) => then?.firing && isSeenEnd(now.end)) },
    ...(hasEnded ? [{ type: ending(), text: after.title } as const] : []),
  ];
  return entries.filter(({ text }) => text !== "");
}
