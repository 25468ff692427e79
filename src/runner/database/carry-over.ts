import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import { messageOf, UsageError } from "../../core/errors.ts";
import { machineName } from "../../core/machine.ts";
import { CARRIED_OVER_FOLDER, DATABASE_FILE, stateFolder } from "../../core/state-folder.ts";
import { connect } from "./connect.ts";
import { copyState } from "./copy-state.ts";
import type { Database } from "./tables.ts";
import { CARRIED_OVER } from "./tables.ts";

const POSTGRES_LOCK = 7_261_002;

/**
 * Moves this machine's SQLite state into PostgreSQL, and then sets the file aside.
 *
 * The copy is one transaction, which also records the file's identity. So a crash before its end leaves nothing
 * behind, and after a crash beyond it the file is known and is only set aside.
 */
export async function carryOver(postgres: Database, env: NodeJS.ProcessEnv): Promise<void> {
  const file = join(stateFolder(env), DATABASE_FILE);
  try {
    // This transaction only holds the lock, which must outlast the copy's.
    await postgres.transaction().execute(async (turn) => {
      await sql`select pg_advisory_xact_lock(${POSTGRES_LOCK})`.execute(turn);
      if (existsSync(file)) await move(postgres, env);
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const reason = /database is locked/.test(messageOf(error))
      ? "Another process still uses it. Stop that one, or give this one another AGENT_REACH_STATE_DIR."
      : `${messageOf(error).replace(/\.$/, "")}. Nothing is lost: try again, or move the file away to go on without it.`;
    throw new Error(`The state in ${file} cannot be carried over to PostgreSQL. ${reason}`);
  }
}

async function move(postgres: Database, env: NodeJS.ProcessEnv): Promise<void> {
  const { db: sqlite } = await connect({ ...env, AGENT_REACH_DATABASE_URL: undefined });
  try {
    await lockWhole(sqlite);
    const settings = sqlite.selectFrom("settings").select("value");
    const { value: identity } = await settings.where("name", "=", "identity").executeTakeFirstOrThrow();
    const name = CARRIED_OVER + identity;
    await postgres.transaction().execute(async (to) => {
      const record = to.insertInto("settings").values({ name, value: "[]" }).returning("name");
      const isFirst = await record.onConflict((conflict) => conflict.doNothing()).executeTakeFirst();
      if (!isFirst) return;
      // A container's name changes, so the one in the file may not be this one.
      const sites = new Set([machineName(env), ...(await copyState(sqlite, to))]);
      const value = JSON.stringify([...sites]);
      await to.updateTable("settings").set({ value }).where("name", "=", name).execute();
    });
    const folder = stateFolder(env);
    await mkdir(join(folder, CARRIED_OVER_FOLDER), { recursive: true, mode: 0o700 });
    await rename(join(folder, DATABASE_FILE), join(folder, CARRIED_OVER_FOLDER, `${identity}.db`));
  } finally {
    // The driver closes the file only when its statements are collected. A read gives up the lock now.
    await runEach(sqlite, "pragma locking_mode = normal", "select 1 from settings").catch(() => {});
    await sqlite.destroy();
  }
}

/** Fails while another process has the file open, since its later writes would be lost. It also folds the journal into the file. */
function lockWhole(sqlite: Database): Promise<void> {
  return runEach(
    sqlite,
    "pragma locking_mode = exclusive",
    "begin exclusive",
    "commit",
    "pragma journal_mode = delete",
  );
}

async function runEach(db: Database, ...statements: string[]): Promise<void> {
  for (const statement of statements) await sql.raw(statement).execute(db);
}
