import { Kysely, PostgresDialect } from "kysely";
import { messageOf, UsageError } from "../../core/errors.ts";
import { stateFolder } from "../../core/state-folder.ts";
import { MissingDriver } from "./failures.ts";
import { migrate } from "./migrate.ts";
import type { Postgres } from "./postgres.ts";
import { sqlite } from "./sqlite.ts";
import type { Database } from "./tables.ts";

export interface Connection {
  db: Database;
  /** Absent on SQLite. */
  postgres?: Postgres;
}

/** PostgreSQL when AGENT_REACH_DATABASE_URL is set, and otherwise SQLite in the state folder. */
export async function connect(env: NodeJS.ProcessEnv): Promise<Connection> {
  const url = env.AGENT_REACH_DATABASE_URL?.trim() || undefined;
  if (url && !/^postgres(ql)?:\/\//i.test(url)) {
    throw new UsageError("AGENT_REACH_DATABASE_URL must start with postgres://. Unset it to use SQLite.");
  }
  const folder = stateFolder(env);
  let db: Database | undefined;
  try {
    const postgres = url ? await (await import("./postgres.ts")).reachPostgres(url, env) : undefined;
    const dialect = postgres ? new PostgresDialect({ pool: postgres.openPool("agent_reach") }) : await sqlite(folder);
    db = new Kysely({ dialect });
    await migrate(db, postgres ? "postgres" : "sqlite");
    return { db, postgres };
  } catch (error) {
    await db?.destroy().catch(() => {});
    throw url
      ? cannotOpen("The state in PostgreSQL", error)
      : cannotOpen(`The state in ${folder}`, error, "AGENT_REACH_STATE_DIR");
  }
}

export function cannotOpen(what: string, error: unknown, setting = "AGENT_REACH_DATABASE_URL"): Error {
  if (error instanceof UsageError || error instanceof MissingDriver) return error;
  return new Error(`${what} cannot be opened (${messageOf(error) || "no answer"}). Check ${setting}.`);
}
