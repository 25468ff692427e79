import type { Notice } from "../../notify/notice.ts";
import { MARKER_ROOM } from "./marker.ts";
import type { Outbox } from "./outbox.ts";
import type { IncidentStore, Revision } from "./store.ts";

/** How one kind of incident is kept in issues. */
export interface Issues<Stored> {
  /** What their markers held when the run began. */
  records: Map<string, Stored>;
  /** Gives the issue's address, and the notice unless another process, writing first, has told people already. */
  write(key: string | undefined, change: Change<Stored>): Promise<{ url?: string; notice?: Notice }>;
}

export interface Change<Stored> extends Revision<Stored> {
  before?: Stored;
  /** The same change, made to what another process has written meanwhile. */
  again?(current: Stored | undefined): Revision<Stored>;
}

/** For a run whose only memory is the markers of its issues. `sinks` hear of a change once it is written. */
export function issueStore<Stored>({ records, write }: Issues<Stored>, sinks: Outbox) {
  const held = new Set<string>();
  const urls: string[] = [];

  async function publish(key: string | undefined, change: Change<Stored>): Promise<void> {
    const { url, notice } = await write(key, change);
    if (url) urls.push(url);
    if (notice) await sinks.post({ ...notice, issueUrl: url });
  }

  const incidents: IncidentStore<Stored> = {
    capacity: MARKER_ROOM.capacity,
    get: async (key) => records.get(key),
    async revise(key, change) {
      const before = records.get(key);
      const revision = change(before);
      const { record, notice, isHeld } = revision;
      if (record) records.set(key, record);
      // Held news is not written yet, so if this run dies the next one finds it new.
      if (notice && isHeld) held.add(notice.id);
      else await publish(key, { ...revision, before, again: change });
      return revision;
    },
  };
  const post = (notice: Notice) => publish(notice.incident, { notice, record: records.get(notice.incident ?? "") });
  const outbox: Outbox = {
    post,
    async release(notice) {
      const wasHeld = held.delete(notice.id);
      if (wasHeld) await post(notice);
      return wasHeld;
    },
    flush: sinks.flush,
  };
  return { incidents, outbox, urls };
}
