import type { IncidentRecord } from "../flows/incidents/record.ts";
import type { Revision } from "../flows/incidents/store.ts";
import { messagesOf } from "../notify/queue.ts";
import type { Store } from "./database/store.ts";

/**
 * Applies one of the changes of `flows/incidents/handling.ts` to an incident's latest opening, and queues its notice for
 * the sinks that hear of the incident. It needs no playbook: whichever process runs that one delivers the notice.
 * An empty revision means that there was nothing to change, or that `id` names an earlier opening.
 */
export function handleIncident(
  store: Store,
  { key, id }: Pick<IncidentRecord, "key" | "id">,
  change: (record: IncidentRecord) => Revision,
): Promise<Revision> {
  return store.incidents.revise(key, (current) => {
    const revision = current && current.id === id ? change(current) : {};
    const notice = revision.notice && { ...revision.notice, incidentUrl: current?.url };
    return { ...revision, messages: notice && messagesOf(notice, current?.sinks ?? []) };
  });
}

/** The same for a note, a question or an answer, which the timeline of an earlier opening takes too. */
export async function annotateIncident(
  store: Store,
  opening: Pick<IncidentRecord, "key"> & { id: string },
  change: (record: IncidentRecord) => Revision,
): Promise<void> {
  if ((await handleIncident(store, opening, change)).record) return;
  // It has opened again since, and its sinks have moved on to that.
  const earlier = await store.incidents.opening(opening.id);
  if (earlier) await store.incidents.append(opening.id, change(earlier).timeline ?? []);
}
