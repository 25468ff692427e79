// A storm can have more members than a row or a marker has room for. Past a number of them, those that are alike are
// stored as one example and a list of ids. That loses their names, but not whether each fails or has been announced.
import { bySeverity } from "../../core/severity.ts";
import { isSeenEnd, isUntold, type Member } from "./member.ts";
import type { IncidentState } from "./record.ts";

export interface Room {
  /** How many members are stored in full. */
  detailed: number;
  /** How many are stored at all. */
  capacity: number;
}

export function pack<State extends IncidentState>(state: State, { detailed, capacity }: Room): State {
  if (Object.keys(state.members).length <= detailed) return state;
  const ranked = Object.entries(state.members).sort(
    ([, a], [, b]) => rankOf(a) - rankOf(b) || bySeverity(a, b) || newestOf(b) - newestOf(a),
  );
  const rest = ranked.slice(detailed).filter(([, member]) => rankOf(member) < Rank.forgettable);
  // Checks make room for their members before they add any, but an alert cannot be turned away.
  const lost = state.kind === "alert" ? rest.splice(capacity - detailed) : [];
  const groups = new Map<string, { like: Member; ids: string[] }>();
  for (const [id, member] of rest) {
    const likeness = likenessOf(member);
    const group = groups.get(likeness) ?? { like: exampleOf(member), ids: [] };
    group.ids.push(id);
    groups.set(likeness, group);
  }
  return {
    ...state,
    members: Object.fromEntries(ranked.slice(0, detailed)),
    packed: [...groups.values()].map(({ like, ids }) => ({ like, ids: ids.join(",") })),
    overflowed: state.overflowed || lost.some(([, { firing }]) => firing) || undefined,
  };
}

export function unpack<State extends IncidentState>(state: State): State {
  if (!state.packed) return state;
  const members = { ...state.members };
  for (const { like, ids } of state.packed) for (const id of ids.split(",")) members[id] = like;
  return { ...state, members, packed: undefined };
}

const Rank = { standIn: 0, untold: 1, firing: 2, undecided: 3, forgettable: 4 };

function rankOf(member: Member): number {
  if (member.firing && member.standsFor) return Rank.standIn;
  if (member.firing) return isUntold(member) ? Rank.untold : Rank.firing;
  const isCounting = member.kind === "check" && member.streak > 0;
  // An end that was not seen is what keeps the incident from being called recovered.
  return isCounting || (member.end && !isSeenEnd(member.end)) ? Rank.undecided : Rank.forgettable;
}

function newestOf(member: Member): number {
  return member.end?.at ?? (member.kind === "alert" ? member.lastReceivedAt : member.since);
}

function likenessOf(member: Member): string {
  const { source, severity, firing, told, flapping, end } = member;
  const own =
    member.kind === "check"
      ? [member.checked, firing && member.streak > 0 ? "steady" : member.streak]
      : [member.group, member.sender, member.unheard, member.silenced, member.resolution !== undefined];
  return [source, severity, firing, told, flapping, end?.how, ...own].join("\n");
}

/** The example is the newest of its group, so a resolution in it waits at least as long as any other would. */
function exampleOf(member: Member): Member {
  const nameless = {
    name: `${member.source} (one of many)`,
    reason: undefined,
    flips: member.flapping && member.flips,
  };
  return member.kind === "check"
    ? { ...member, ...nameless, value: undefined, before: undefined }
    : { ...member, ...nameless, startsAt: undefined };
}
