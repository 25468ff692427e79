// An outage with no cause, only peers, keeps its page until the last of them ends. All of it is pure.
import { isDeepStrictEqual } from "node:util";
import { bySeverity } from "../../../core/severity.ts";
import type { IncidentRecord } from "../record.ts";
import { snoozed } from "../state/advance.ts";
import { isAmongPeers } from "./evidence.ts";
import { isHeardByAll } from "./join.ts";
import { type Outline, outlineOf, sharesPage } from "./outline.ts";
import type { PartOf } from "./stored.ts";

/** Whether `holder` is the peer that a part was joined to, or a like one that has inherited the page since. */
export function isLeadingPeer(holder: Outline, { cause, evidence }: PartOf): boolean {
  if (!isAmongPeers(evidence)) return false;
  return holder.id === cause || isDeepStrictEqual(holder.inheritedOn, evidence);
}

/** Only these take the time to look around when they end. */
export function mayHavePeers({ signs, partOf }: IncidentRecord): boolean {
  if (partOf?.page) return isAmongPeers(partOf.evidence);
  return signs !== undefined && (signs.likeness !== undefined || signs.errors.flat().length > 0);
}

/** Gives the page of an incident that has just ended to a peer that has not. Its own end is then news of a part. */
export function bequeath(before: IncidentRecord, around: Outline[]) {
  const holder = outlineOf(before);
  if (sharesPage(holder) || !holder.isTold) return undefined;
  const { page } = holder;
  const [heir] = around
    .filter(({ closedAt, isTold }) => closedAt === undefined && isTold)
    .filter(({ partOf }) => partOf?.page?.thread === page.thread && isLeadingPeer(holder, partOf))
    // One with fewer sinks could not end the page in all of them.
    .filter((part) => isHeardByAll(part, holder))
    // The newest is likely to end last, so the page seldom passes on again.
    .sort((a, b) => bySeverity(a, b) || b.faults.length - a.faults.length || b.openedAt - a.openedAt);
  if (!heir?.partOf) return undefined;

  const { evidence } = heir.partOf;
  function change(record: IncidentRecord): IncidentRecord {
    if (record.id !== heir?.id) return record;
    const { escalations, pagedAt, toldAt, acknowledged = record.acknowledged } = before;
    const paging = { takenPage: page, escalations, pagedAt, toldAt, acknowledged };
    const next = { ...record, ...paging, partOf: undefined, inherited: { id: record.id, evidence } };
    return holder.snoozedUntil ? snoozed(next, holder.snoozedUntil) : next;
  }
  const partOf = { ...heir.partOf, cause: heir.id, title: heir.title, outlives: undefined, gavePage: true as const };
  const given = { partOf, takenPage: undefined, pagesGiven: (before.pagesGiven ?? 0) + 1 };
  return { given, adoption: { key: heir.key, change } };
}
