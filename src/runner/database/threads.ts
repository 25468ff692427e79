import { setTimeout as sleep } from "node:timers/promises";
import type { Posted } from "../../notify/threads.ts";
import type { Database } from "./tables.ts";

/** Longer than a request may take. After that, whoever was posting has died. */
const CLAIM_MS = 15_000;
const POLL_MS = 100;

export function threadsIn(db: Database) {
  async function find(id: string): Promise<Posted | undefined> {
    const row = await db.selectFrom("threads").select("data").where("id", "=", id).executeTakeFirst();
    return row?.data ? JSON.parse(row.data) : undefined;
  }

  async function claim(id: string): Promise<boolean> {
    const now = Date.now();
    await db
      .deleteFrom("threads")
      .where("id", "=", id)
      .where("data", "is", null)
      .where((row) => row.or([row("updated_at", "<", now - CLAIM_MS), row("updated_at", ">", now + CLAIM_MS)]))
      .execute();
    const insert = db.insertInto("threads").values({ id, updated_at: now });
    return (
      (
        await insert
          .onConflict((conflict) => conflict.doNothing())
          .returning("id")
          .execute()
      ).length > 0
    );
  }

  async function forget(id: string): Promise<void> {
    await db.deleteFrom("threads").where("id", "=", id).execute();
  }

  async function findOrPost(id: string, post: () => Promise<Posted>): Promise<Posted> {
    let posted = await find(id);
    while (!posted && !(await claim(id))) {
      await sleep(POLL_MS);
      posted = await find(id);
    }
    try {
      posted ??= await post();
    } catch (error) {
      await forget(id);
      throw error;
    }
    // A thread that is still in use is not pruned.
    await db
      .updateTable("threads")
      .set({ data: JSON.stringify(posted), updated_at: Date.now() })
      .where("id", "=", id)
      .execute();
    return posted;
  }

  return { find, findOrPost, forget };
}
