import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Kysely, PostgresDialect, SqliteDialect, type SqliteStatement } from "kysely";
import { messageOf, UsageError } from "../../core/errors.ts";
import { DATABASE_FILE, stateFolder } from "../../core/state-folder.ts";
import { MissingDriver, missingDriver } from "./failures.ts";
import { migrate } from "./migrate.ts";
import type { Postgres } from "./postgres.ts";
import type { Database } from "./tables.ts";

const BUSY_TIMEOUT_MS = 10_000;
const MAX_CACHED_STATEMENTS = 200;
/** Writes that need not wait for the disk. If a power cut undoes one, its job runs again, or the next patrol writes it. */
const BOOKKEEPING = /^(update "jobs"|delete from "jobs"|insert into "(runs|run_events|run_words|patrols)")/;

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

async function sqlite(folder: string): Promise<SqliteDialect> {
  const { default: Libsql } = await import("libsql").catch(missingDriver("libsql"));
  return new SqliteDialect({
    async database() {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const file = new Libsql(join(folder, DATABASE_FILE));
      // FULL, because a sender that has heard "accepted" will not send again.
      file.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}; pragma journal_mode = wal; pragma synchronous = full`);
      // A statement's memory lies outside the heap, where the collector feels no pressure to free it.
      const statements = new Map<string, SqliteStatement>();
      function unsynced<Result>(write: () => Result): Result {
        if (file.inTransaction) return write();
        file.exec("pragma synchronous = normal");
        try {
          return write();
        } finally {
          file.exec("pragma synchronous = full");
        }
      }
      return {
        close: () => file.close(),
        prepare(given) {
          // SQLite rolls back by itself when a write fails. A second rollback's error would hide that write's.
          const text = given === "rollback" && !file.inTransaction ? "select 1" : given;
          const known = statements.get(text);
          if (known) return known;
          const prepared = file.prepare(text);
          const execute = BOOKKEEPING.test(text) ? unsynced : <Result>(query: () => Result) => query();
          const statement: SqliteStatement = {
            reader: prepared.columns().length > 0,
            all: (values) => execute(() => prepared.all(values)),
            run: (values) => execute(() => prepared.run(values)),
            iterate: (values) => prepared.iterate(values),
          };
          if (statements.size < MAX_CACHED_STATEMENTS) statements.set(text, statement);
          return statement;
        },
      };
    },
  });
}
