import { setTimeout as sleep } from "node:timers/promises";
import type { RunEvent } from "../core/run/events.ts";
import type { History } from "./contract.ts";
import type { Store } from "./database/store.ts";
import { detailOf } from "./incidents/details.ts";

const POLL_MS = 150;

export function historyOf(store: Store): History {
  const { runs, incidents, tokens, outbox } = store;
  const opening = async (name: string) =>
    (await incidents.opening(name)) ?? (await incidents.openings({ key: name, limit: 1 }))[0];
  return {
    opening,
    // Runs belong to an incident's key, but people know it by the id of an opening.
    async runs(filter) {
      const record = filter?.incident && (await opening(filter.incident));
      if (!record) return runs.list(filter);
      const { key, target, playbook } = record;
      return runs.list({ ...filter, incident: key, ...(target && { target, playbook }) });
    },
    run: runs.get,
    events: (id) => runs.events(id),
    incidents: async () => (await incidents.unsettled()).filter(({ incident }) => incident.status !== "closed"),
    openings: incidents.openings,
    openingsOf: incidents.openingsOf,
    incident: (id) => detailOf(store, id),
    snoozes: store.snoozes.list,
    attempts: incidents.attempts,
    unmatched: runs.unmatched,
    stuck: outbox.stuck,
    undelivered: () => outbox.count(1),
    patrols: runs.patrols,
    tokensByDay: tokens.byDay,
    unsent: outbox.count,
  };
}

/** Follows a run through the store, so it does not matter which machine has it. */
export async function* follow({ runs }: Store, id: string, signal?: AbortSignal): AsyncIterable<RunEvent> {
  let seen = 0;
  while (!signal?.aborted) {
    // Read first: once a run is done, all its events are stored.
    const run = await runs.get(id);
    if (!run) return;
    const events = await runs.events(id, seen);
    seen += events.length;
    yield* events;
    if (run.report) return yield { type: "report", report: run.report };
    await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }
}
