import { UsageError } from "../../core/errors.ts";
import {
  type Author,
  acknowledge,
  addNote,
  offerAgain,
  resolve,
  snooze,
  snoozeLength,
} from "../../flows/incidents/handling.ts";
import type { IncidentRecord } from "../../flows/incidents/record.ts";
import type { Revision } from "../../flows/incidents/store.ts";
import type { Store } from "../database/store.ts";
import { annotateIncident, handleIncident } from "../handle-incident.ts";

const DEFAULT_SNOOZE = "1h";

export const INCIDENT_COMMANDS = ["ack", "snooze", "resolve", "notes", "renew"] as const;

/** What a person does to an incident, from the page, the API or the terminal. Its text is redacted already. */
export interface IncidentCommand extends Author {
  kind: (typeof INCIDENT_COMMANDS)[number];
  /** Of a snooze. */
  duration?: string;
}

/** Records it, and queues the news for the incident's sinks. Gives a sentence if it cannot be done. */
export async function runIncidentCommand(
  store: Store,
  opening: Pick<IncidentRecord, "key"> & { id: string },
  command: IncidentCommand,
): Promise<string | undefined> {
  const change = changeOf(command);
  if (command.kind === "notes") return void (await annotateIncident(store, opening, change));
  const { record } = await handleIncident(store, opening, (current) =>
    current.incident.status === "closed" ? {} : change(current),
  );
  if (record) return undefined;
  return command.kind === "renew" ? "No expired plan is waiting." : "That incident has closed.";
}

function changeOf({
  kind,
  duration = DEFAULT_SNOOZE,
  by,
  note,
}: IncidentCommand): (record: IncidentRecord) => Revision {
  const author = { by, note };
  const noted = (record: IncidentRecord) => (note ? addNote(record, { by, note }) : { record });
  switch (kind) {
    case "ack":
      return (record) => (record.acknowledged ? noted(record) : acknowledge(record, author));
    case "snooze": {
      const until = Date.now() + snoozeLength(duration);
      const isSnoozed = ({ incident }: IncidentRecord) => (incident.snoozedUntil ?? 0) > Date.now();
      return (record) => (until > Date.now() || isSnoozed(record) ? snooze(record, until, author) : noted(record));
    }
    case "resolve":
      return (record) => resolve(record, author);
    case "renew":
      return (record) => offerAgain(record, author);
    case "notes":
      if (!note) throw new UsageError('The note is empty. Give its text as "note".');
      return noted;
  }
}
