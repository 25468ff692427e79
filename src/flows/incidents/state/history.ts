import type { IncidentState } from "../record.ts";

/** A storm is known by a few of its members, so that the history stays small enough for a marker. */
const LEADING_MEMBERS = 20;
const MAX_REMEMBERED = 60;

/** How often what fails in the latest opening has happened. It is the first time if any of it is new. */
export function recurrenceOf(record: IncidentState): { times: number; previousAt?: number } {
  const earlier = leadingIn(record).map((id) => record.history?.find(({ member }) => member === id));
  const [rarest] = earlier.flatMap((entry) => entry ?? []).sort((a, b) => a.times - b.times);
  return rarest && !earlier.includes(undefined) ? { times: rarest.times + 1, previousAt: rarest.at } : { times: 1 };
}

/** The history for the next opening, which counts the members of this one. */
export function historyAfter(record: IncidentState): IncidentState["history"] {
  const { history = [], since = record.incident.openedAt } = record;
  const leading = leadingIn(record);
  const timesOf = (id: string) => history.find(({ member }) => member === id)?.times ?? 0;
  const latest = leading.map((member) => ({ member, times: timesOf(member) + 1, at: since }));
  return [...latest, ...history.filter(({ member }) => !leading.includes(member))].slice(0, MAX_REMEMBERED);
}

function leadingIn({ members }: IncidentState): string[] {
  const ids = Object.keys(members).filter((id) => members[id]?.firing || members[id]?.end);
  return ids.sort().slice(0, LEADING_MEMBERS);
}
