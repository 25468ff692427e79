// GitHub cannot edit an issue only if it is unchanged, and runs for alerts start at any moment. So a run looks before
// it writes and again afterwards, and whenever another has written, it makes its own changes again on top of that.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { isFailure, type Notice } from "../../notify/notice.ts";
import { markerOf } from "./marker.ts";
import type { IncidentRecord } from "./record.ts";
import type { Revision } from "./store.ts";

/** Another run that looked just before we wrote has written by now. It is doubled at random, so that two runs part. */
const SETTLE_MS = 1000;
const MAX_ATTEMPTS = 6;

export type Changing = (current: IncidentRecord | undefined) => Revision;

interface Writing<Written> {
  /** What the issue held when the changes were made to it. */
  base: IncidentRecord | undefined;
  changes: Changing[];
  read(): Promise<IncidentRecord | undefined>;
  write(revision: Revision): Promise<Written>;
}

/** Writes until the changes have stayed. Gives the incident as it then stands, and the notice that is still true. */
export async function writeUntilKept<Written>(
  first: Revision,
  { base, changes, read, write }: Writing<Written>,
): Promise<Revision & { written?: Written }> {
  let { record, notice } = first;
  let written: Written | undefined;
  let known = base;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const lookedAt = performance.now();
    const stored = await read();
    const isUntouched = !stored || isDeepStrictEqual(asStored(stored), asStored(known));
    if (isUntouched && attempt > 0) break;
    if (!isUntouched) {
      const again = replay(changes, stored);
      if (attempt > 0 && standingOf(again.record) === standingOf(stored)) {
        const isOverturned = isEnding(notice) && stored.incident.status !== "closed";
        return { record: again.record, notice: isOverturned ? undefined : notice, written };
      }
      record = again.record;
      notice = noticeAfter(notice, again.notice);
    }
    written = await write({ record, notice });
    known = record;
    if (changes.length === 0) break;
    await sleep(Math.max(SETTLE_MS, performance.now() - lookedAt) * (1 + Math.random()));
  }
  return { record, notice, written };
}

function asStored(record: IncidentRecord | undefined): unknown {
  return record && JSON.parse(JSON.stringify({ ...markerOf(record), acknowledged: undefined }));
}

function replay(changes: Changing[], stored: IncidentRecord): { record: IncidentRecord; notice?: Notice } {
  let record = stored;
  let notice: Notice | undefined;
  for (const change of changes) {
    const revision = change(record);
    record = revision.record ?? record;
    notice = revision.notice ?? notice;
  }
  return { record, notice };
}

/** Which members fail. Two states that agree in this need no other write. */
function standingOf({ incident, members }: IncidentRecord): string {
  const firing = Object.entries(members).filter(([, member]) => member.firing);
  const states = firing.map(([id, member]) => `${id} ${member.kind === "alert" && member.resolution !== undefined}`);
  return [incident.status, ...states.sort()].join();
}

function isEnding(notice: Notice | undefined): boolean {
  return notice?.event === "recovered" || notice?.event === "closed";
}

/** What is news is decided again. The explanation that this run has made stays with it. */
function noticeAfter(ours: Notice | undefined, again: Notice | undefined): Notice | undefined {
  if (!ours) return again;
  if (!isFailure(ours)) return again ?? (isEnding(ours) ? undefined : ours);
  return again && isFailure(again) ? { ...again, id: ours.id, report: ours.report, plan: ours.plan } : again;
}
