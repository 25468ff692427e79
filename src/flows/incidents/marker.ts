// What the Action keeps of an incident, in the marker of its issue.
import * as z from "zod";
import { oneLine } from "../../core/report/inert.ts";
import type { Member } from "./member.ts";
import { pack, type Room, unpack } from "./packing.ts";
import { IncidentState } from "./record.ts";
import { upgraded } from "./upgrade.ts";

/** A marker counts toward the size of the issue. */
export const MARKER_ROOM: Room = { detailed: 40, capacity: 1000 };

/** Reads a marker of any release. */
export const StoredMarker = z.preprocess(upgraded, IncidentState).transform(unpack);

/** Anyone who can read the issue can read its marker, so it holds nothing that a check has printed. */
export function markerOf(state: IncidentState): IncidentState {
  const members = Object.entries(state.members).map(([id, member]) => [id, withoutOutput(member)]);
  return IncidentState.parse(pack({ ...state, members: Object.fromEntries(members) }, MARKER_ROOM));
}

function withoutOutput(member: Member): Member {
  if (member.kind === "alert") return { ...member, name: oneLine(member.name, 100), reason: undefined };
  return { ...member, name: member.source, reason: undefined, value: undefined, before: undefined };
}

/** A patrol that finds what it found before writes nothing. An alert's last word is kept, to tell when it is stale. */
export function isWorthAnEdit(before: IncidentState | undefined, after: IncidentState): boolean {
  return before ? essenceOf(before) !== essenceOf(after) : needsPlaceholder(after);
}

function essenceOf({ kind, members, toldAt, expected, incident }: IncidentState): string {
  const { status, told, streak, lastFailedAt } = incident;
  const counts = Object.entries(members).flatMap(([id, member]) => {
    if (member.kind === "alert") return [];
    const isUndecided = member.flapping || member.firing !== member.streak > 0;
    return member.firing || isUndecided ? [`${id} ${member.firing} ${isUndecided && member.streak}`] : [];
  });
  const own = kind === "alert" ? [members, lastFailedAt, expected] : counts.sort();
  return JSON.stringify([status, told, streak, told?.status === "open" && toldAt, own]);
}

/** It is not open, and yet there is something to remember: failures that are still too few, or a deadline. */
export function needsPlaceholder({ incident, expected }: IncidentState): boolean {
  return incident.status === "closed" && (incident.streak > 0 || expected !== undefined);
}
