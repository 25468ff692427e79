import type { Snooze } from "../../flows/incidents/policy.ts";
import type { Database } from "./tables.ts";

/** Starts the name of the setting that lists the targets of a playbook that a server has loaded. */
const SERVED = "targets of ";

export function snoozesIn(db: Database) {
  return {
    /** Those that have not ended, the earliest first. */
    async list(): Promise<Snooze[]> {
      const rows = await db.selectFrom("snoozes").select("data").where("ends_at", ">", Date.now()).execute();
      return rows.map(({ data }): Snooze => JSON.parse(data)).sort((a, b) => a.from - b.from);
    },

    async add(snooze: Snooze): Promise<void> {
      await db
        .insertInto("snoozes")
        .values({ id: snooze.id, ends_at: snooze.until, data: JSON.stringify(snooze) })
        .execute();
    },

    async remove(id: string): Promise<void> {
      await db.deleteFrom("snoozes").where("id", "=", id).execute();
    },

    /** A server says what it has loaded, so that a terminal can tell a playbook that has never run from a misspelling. */
    async setServed(playbook: string, targets: string[]): Promise<void> {
      const value = JSON.stringify(targets);
      await db
        .insertInto("settings")
        .values({ name: SERVED + playbook, value })
        .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
        .execute();
    },

    async served(): Promise<{ playbook: string; targets: string[] }[]> {
      const rows = await db.selectFrom("settings").selectAll().where("name", "like", `${SERVED}%`).execute();
      return rows.map(({ name, value }) => ({ playbook: name.slice(SERVED.length), targets: JSON.parse(value) }));
    },
  };
}
