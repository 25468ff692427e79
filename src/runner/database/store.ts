import { existsSync } from "node:fs";
import { join } from "node:path";
import { DATABASE_FILE, stateFolder } from "../../core/state-folder.ts";
import type { PatrolMemory } from "../../flows/monitor/deps.ts";
import { connect } from "./connect.ts";
import { incidentsIn } from "./incidents.ts";
import { outboxIn } from "./outbox.ts";
import { outlinesIn } from "./outlines.ts";
import { type Change, type Changing, revise } from "./revise.ts";
import type { DailyTokens } from "./run.ts";
import { runsIn } from "./runs.ts";
import { snoozesIn } from "./snoozes.ts";
import { CARRIED_OVER, type Database } from "./tables.ts";
import { threadsIn } from "./threads.ts";

const DAY_MS = 86_400_000;

export type Store = Awaited<ReturnType<typeof openStore>>;

/** Everything that the runner remembers. The same queries serve SQLite and PostgreSQL. */
export async function openStore(env: NodeJS.ProcessEnv, { isWatching = false } = {}) {
  const connection = await connect(env);
  const { db, postgres } = connection;
  if (postgres) {
    await bringSqliteState(db, env, isWatching).catch(async (error) => {
      await db.destroy();
      throw error;
    });
  }
  return {
    connection,
    runs: runsIn(db),
    incidents: {
      ...incidentsIn(db),
      revise: <Result extends Change>(key: string, change: Changing<Result>) => revise(db, key, change),
    },
    outages: outlinesIn(db),
    threads: threadsIn(db),
    outbox: outboxIn(db),
    snoozes: snoozesIn(db),
    patrols: patrolsIn(db),
    tokens: tokensIn(db),
    /** Tells this store's runner from any other. */
    async identity(): Promise<string> {
      const query = db.selectFrom("settings").select("value").where("name", "=", "identity");
      return (await query.executeTakeFirstOrThrow()).value;
    },
    /** The machines whose SQLite state is here. The incidents that they had open have their names in their keys. */
    async formerSites(): Promise<string[]> {
      if (!postgres) return [];
      const rows = await db.selectFrom("settings").select("value").where("name", "like", `${CARRIED_OVER}%`).execute();
      return [...new Set(rows.flatMap(({ value }): string[] => JSON.parse(value)))];
    },
    /** True for the first caller with this key, and for nobody after. */
    async claim(id: string): Promise<boolean> {
      const insert = db.insertInto("claims").values({ id, created_at: Date.now() });
      return (
        (
          await insert
            .onConflict((conflict) => conflict.doNothing())
            .returning("id")
            .execute()
        ).length > 0
      );
    },
    /** Rejects if there is no room for `text`. */
    async tryWriting(text: string): Promise<void> {
      await db.deleteFrom("settings").where("name", "=", "trial").execute();
      await db.insertInto("settings").values({ name: "trial", value: text }).execute();
    },
    prune: (keepDays: number) => prune(db, Date.now() - keepDays * DAY_MS),
    close: () => db.destroy(),
  };
}

/** Someone who only looks at a database that is in use, perhaps from a laptop, must not add their own trials to it. */
async function bringSqliteState(db: Database, env: NodeJS.ProcessEnv, isWatching: boolean): Promise<void> {
  if (!existsSync(join(stateFolder(env), DATABASE_FILE))) return;
  if (!isWatching && (await db.selectFrom("runs").select("id").limit(1).executeTakeFirst())) return;
  const { carryOver } = await import("./carry-over.ts");
  await carryOver(db, env);
}

function patrolsIn(db: Database) {
  return {
    async get(key: string): Promise<PatrolMemory | undefined> {
      const row = await db.selectFrom("patrols").select("data").where("key", "=", key).executeTakeFirst();
      return row && JSON.parse(row.data);
    },
    async statuses() {
      const rows = await db.selectFrom("patrols").selectAll().execute();
      return rows.flatMap(({ key, data }) => {
        const { ranAt, status }: PatrolMemory = JSON.parse(data);
        return status ? [{ key, ranAt, status }] : [];
      });
    },
    async set(key: string, memory: PatrolMemory): Promise<void> {
      const data = JSON.stringify(memory);
      await db
        .insertInto("patrols")
        .values({ key, data })
        .onConflict((conflict) => conflict.column("key").doUpdateSet({ data }))
        .execute();
    },
  };
}

function tokensIn(db: Database) {
  return {
    async add(playbook: string, tokens: number): Promise<void> {
      await db
        .insertInto("tokens")
        .values({ day: dayOf(Date.now()), playbook, tokens })
        .onConflict((conflict) =>
          conflict.columns(["day", "playbook"]).doUpdateSet((row) => ({ tokens: row("tokens.tokens", "+", tokens) })),
        )
        .execute();
    },
    async today(playbook: string): Promise<number> {
      const query = db.selectFrom("tokens").select("tokens").where("day", "=", dayOf(Date.now()));
      return (await query.where("playbook", "=", playbook).executeTakeFirst())?.tokens ?? 0;
    },
    /** Oldest first. One day is today. */
    byDay(days: number): Promise<DailyTokens[]> {
      const first = dayOf(Date.now() - (days - 1) * DAY_MS);
      return db.selectFrom("tokens").selectAll().where("day", ">=", first).orderBy("day").orderBy("playbook").execute();
    },
  };
}

/** Claims stay: they are small, and each is the proof that a label has been used. */
async function prune(db: Database, before: number): Promise<void> {
  const old = db.selectFrom("runs").select("id").where("created_at", "<", before);
  await db.deleteFrom("run_events").where("run_id", "in", old).execute();
  await db.deleteFrom("run_words").where("created_at", "<", before).execute();
  await db.deleteFrom("runs").where("created_at", "<", before).execute();
  await db.deleteFrom("incidents").where("status", "=", "settled").where("updated_at", "<", before).execute();
  const closed = db.selectFrom("openings").select("id").where("state", "=", "closed").where("closed_at", "<", before);
  await db.deleteFrom("timeline").where("opening", "in", closed).execute();
  await db.deleteFrom("incident_words").where("owner", "in", closed).execute();
  await db.deleteFrom("outlines").where("id", "in", closed).execute();
  await db.deleteFrom("openings").where("id", "in", closed).execute();
  await db.deleteFrom("messages").where("created_at", "<", before).execute();
  await db.deleteFrom("threads").where("updated_at", "<", before).execute();
  await db.deleteFrom("snoozes").where("ends_at", "<", before).execute();
  await db.deleteFrom("tokens").where("day", "<", dayOf(before)).execute();
}

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
