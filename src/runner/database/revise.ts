import { ended } from "../../flows/incidents/member.ts";
import type { Outline } from "../../flows/incidents/outage/outline.ts";
import { type IncidentRecord, severityOf } from "../../flows/incidents/record.ts";
import type { Revision, TimelineEntry } from "../../flows/incidents/store.ts";
import { changesBetween } from "../../flows/incidents/timeline.ts";
import type { Message } from "../../notify/queue.ts";
import { append, parsed, saveOpening, serialised, statusOf } from "./incidents.ts";
import { addMessages } from "./outbox.ts";
import { outlinesIn, saveOutline } from "./outlines.ts";
import type { Database } from "./tables.ts";

export type Change = Pick<Revision, "record" | "timeline" | "needsAround" | "adoptions"> & { messages?: Message[] };

export type Changing<Result> = (current: IncidentRecord | undefined, around?: Outline[]) => Result;

/** Rolls a transaction back, which unlike a commit does not wait for the disk. */
const START_AGAIN = Symbol("start again");

/** Changes an incident and queues its messages, both or neither. Changes to one incident happen one at a time. */
export async function revise<Result extends Change>(
  db: Database,
  key: string,
  change: Changing<Result>,
): Promise<Result> {
  let asking: Outline | undefined;
  async function attempt(transaction: Database): Promise<Result> {
    // Whatever looks at other incidents takes turns, so that two machines cannot both open one outage. This lock comes
    // before any incident's, since its holder may go on to change several.
    if (asking) await lockOutages(transaction);
    const current = await lock(transaction, key);
    const result = change(current, asking && (await outlinesIn(transaction).around(asking)));
    asking = result.needsAround;
    if (asking) throw START_AGAIN;
    if (result.record) await save(transaction, current, result.record, result.timeline);
    for (const adoption of result.adoptions ?? []) {
      const before = await lock(transaction, adoption.key);
      if (!before) continue;
      const after = adoption.change(before);
      await save(
        transaction,
        before,
        after,
        changesBetween(before, after).map((entry) => ({ ...entry, at: Date.now() })),
      );
    }
    await addMessages(transaction, result.messages ?? []);
    return result;
  }
  try {
    return await db.transaction().execute(attempt);
  } catch (error) {
    if (error !== START_AGAIN) throw error;
    return db.transaction().execute(attempt);
  }
}

/** A write is what takes a lock in both databases. */
async function lock(db: Database, key: string): Promise<IncidentRecord | undefined> {
  const { data } = await db
    .insertInto("incidents")
    .values({ key, status: "settled", updated_at: Date.now() })
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ key }))
    .returning("data")
    .executeTakeFirstOrThrow();
  return data ? parsed(data) : undefined;
}

async function lockOutages(db: Database): Promise<void> {
  await db
    .insertInto("settings")
    .values({ name: "outages", value: "" })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value: "" }))
    .execute();
}

async function save(
  db: Database,
  before: IncidentRecord | undefined,
  after: IncidentRecord,
  timeline: TimelineEntry[] = [],
) {
  const row = { status: statusOf(after), updated_at: Date.now(), data: serialised(after) };
  await db.updateTable("incidents").set(row).where("key", "=", after.key).execute();
  await keepOpenings(db, before, after);
  await saveOutline(db, before, after);
  if (after.id) await append(db, after.id, timeline);
}

async function keepOpenings(db: Database, before: IncidentRecord | undefined, after: IncidentRecord): Promise<void> {
  const isSame = before?.id === after.id;
  if (before?.id && !isSame && before.closedAt === undefined) {
    const closedAt = after.incident.openedAt;
    const members = Object.entries(before.members).map(([id, one]) => [
      id,
      one.firing ? ended(one, { how: "unheard", at: closedAt }) : one,
    ]);
    const incident = { ...before.incident, status: "closed" } as const;
    const over = { ...before, closedAt, members: Object.fromEntries(members), incident };
    await saveOpening(db, over);
    await saveOutline(db, before, over);
    await append(db, before.id, [{ at: closedAt, type: "closed", text: "It never resolved, and has begun anew." }]);
  }
  const essence = (record: IncidentRecord) => `${record.closedAt} ${severityOf(record)} ${record.title}`;
  if (!before || !isSame || (before.closedAt === undefined && essence(before) !== essence(after)))
    await saveOpening(db, after);
}
