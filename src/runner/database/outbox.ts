import { CRITICAL_HOLD_MS } from "../../flows/incidents/outbox.ts";
import { type Destination, successorOf } from "../../notify/destinations.ts";
import { type Message, type MessageQueue, placeOf } from "../../notify/queue.ts";
import type { Database } from "./tables.ts";

const MAX_LISTED = 5000;

export interface StuckThread {
  sink: string;
  /** The incident's key. */
  incident: string;
}

export async function addMessages(db: Database, messages: Message[]): Promise<void> {
  if (messages.length === 0) return;
  const rows = messages.map((message) => ({
    ...placeOf(message),
    playbook: message.playbook,
    sink: message.sink,
    siblings: message.siblings.join(" "),
    notice: message.notice.id,
    attempts: 0,
    due_at: message.dueAt,
    leased_until: 0,
    created_at: Date.now(),
    is_critical: 0,
    is_reported: 0,
    settled: "",
    data: JSON.stringify(message.notice),
  }));
  await db
    .insertInto("messages")
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .execute();

  const critical = messages.filter(({ notice }) => notice.severity === "critical").map((one) => placeOf(one).thread);
  if (critical.length === 0) return;
  const threads = db.updateTable("messages").where("thread", "in", critical);
  await threads.set({ is_critical: 1 }).where("is_critical", "=", 0).execute();
  // Critical news must not wait behind a message that is held for the model.
  const due_at = Date.now() + CRITICAL_HOLD_MS;
  await threads.set({ due_at }).where("attempts", "=", 0).where("due_at", ">", due_at).execute();
}

export function outboxIn(db: Database) {
  const update = (ids: string[]) => db.updateTable("messages").where("id", "in", ids);
  const queue: MessageQueue = {
    add: (messages) => addMessages(db, messages),

    async release(notice) {
      const held = db.updateTable("messages").where("notice", "=", notice.id).where("leased_until", "=", 0);
      return Number((await held.set({ data: JSON.stringify(notice), due_at: 0 }).executeTakeFirst()).numUpdatedRows);
    },

    async waiting(playbook, sink) {
      const rows = await db
        .selectFrom("messages")
        .select(["id", "thread", "attempts", "settled", "is_critical", "is_reported"])
        .select(["due_at as dueAt", "leased_until as leasedUntil", "created_at as createdAt"])
        .where("playbook", "=", playbook)
        .where("sink", "=", sink)
        .orderBy("is_critical", "desc")
        .orderBy("seq")
        .limit(MAX_LISTED)
        .execute();
      return rows.map(({ is_critical, is_reported, settled, ...row }) => ({
        ...row,
        isCritical: is_critical > 0,
        isReported: is_reported > 0,
        settled: settled.split(" ").filter(Boolean),
      }));
    },

    async take(messages, until) {
      const rows = await update(messages.map(({ id }) => id))
        .where("leased_until", "in", [...new Set(messages.map(({ leasedUntil }) => leasedUntil))])
        .set({ leased_until: until })
        .returning(["id", "data"])
        .execute();
      const taken = new Map(rows.map(({ id, data }) => [id, data]));
      if (taken.size === messages.length) return messages.map(({ id }) => JSON.parse(taken.get(id) ?? ""));
      if (taken.size > 0) await queue.renew([...taken.keys()], 0);
      return [];
    },

    async renew(ids, until) {
      await update(ids).set({ leased_until: until }).where("leased_until", ">", 0).execute();
    },

    async postpone(ids, dueAt, { isReported, settled = [] } = {}) {
      if (ids.length === 0) return;
      await update(ids)
        .set((row) => ({ attempts: row("attempts", "+", 1), due_at: dueAt, leased_until: 0 }))
        .set((row) => ({ settled: row("settled", "||", settled.map((recipient) => ` ${recipient}`).join("")) }))
        .$if(isReported === true, (query) => query.set({ is_reported: 1 }))
        .execute();
    },

    async remove(ids) {
      if (ids.length > 0) await db.deleteFrom("messages").where("id", "in", ids).execute();
    },
  };

  return {
    ...queue,
    /** Hands the messages of sinks that the playbook no longer has to those that took their place. */
    async readdress(playbook: string, sinks: Destination[]): Promise<void> {
      if (sinks.length === 0) return;
      const ids = sinks.map(({ id }) => id);
      const strays = db.selectFrom("messages").where("playbook", "=", playbook).where("sink", "not in", ids);
      for (const { id, sink, siblings, thread } of await strays
        .select(["id", "sink", "siblings", "thread"])
        .execute()) {
        const next = successorOf(sink, siblings?.split(" ") ?? [], sinks)?.id;
        if (next)
          await update([id])
            .set({ sink: next, thread: next + thread.slice(sink.length), due_at: 0 })
            .execute();
      }
    },

    /** The threads in which a message has failed. Whatever comes later in one waits behind it, and is not even tried. */
    async stuck(): Promise<StuckThread[]> {
      const rows = await db
        .selectFrom("messages")
        .select(["sink", "thread"])
        .distinct()
        .where("attempts", ">", 0)
        .execute();
      return rows.map(({ sink, thread }) => ({ sink, incident: thread.slice(sink.length + 1) }));
    },

    /** Those that have been tried at least `attempts` times. */
    async count(attempts = 0): Promise<number> {
      const query = db
        .selectFrom("messages")
        .select((row) => row.fn.countAll().as("count"))
        .where("attempts", ">=", attempts);
      return Number((await query.executeTakeFirstOrThrow()).count);
    },
  };
}
