import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { SqliteDialect, type SqliteStatement } from "kysely";
import { DATABASE_FILE } from "../../core/state-folder.ts";
import { missingDriver } from "./failures.ts";

const BUSY_TIMEOUT_MS = 10_000;
const MAX_CACHED_STATEMENTS = 200;
/** Writes that need not wait for the disk. If a power cut undoes one, its job runs again, or the next patrol writes it. */
const BOOKKEEPING = /^(update "jobs"|delete from "jobs"|insert into "(runs|run_events|run_words|patrols)")/;

export async function sqlite(folder: string): Promise<SqliteDialect> {
  const { default: Libsql } = await import("libsql").catch(missingDriver("libsql"));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  let file = open();
  // A statement's memory lies outside the heap, where the collector feels no pressure to free it.
  const statements = new Map<string, SqliteStatement>();

  function open() {
    const opened = new Libsql(join(folder, DATABASE_FILE));
    // FULL, because a sender that has heard "accepted" will not send again.
    opened.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}; pragma journal_mode = wal; pragma synchronous = full`);
    return opened;
  }

  /** libsql cannot reset a statement that gave up on a lock, and while one is active every later write fails too. */
  function reopeningWhenLocked<Result>(query: () => Result): Result {
    try {
      return query();
    } catch (error) {
      if (String((error as { code?: string }).code).startsWith("SQLITE_BUSY")) {
        const stuck = file;
        file = open();
        statements.clear();
        stuck.close();
      }
      throw error;
    }
  }

  function unsynced<Result>(write: () => Result): Result {
    if (file.inTransaction) return write();
    file.exec("pragma synchronous = normal");
    try {
      return write();
    } finally {
      file.exec("pragma synchronous = full");
    }
  }

  function prepare(given: string): SqliteStatement {
    // SQLite rolls back by itself when a write fails. A second rollback's error would hide that write's.
    const text = given === "rollback" && !file.inTransaction ? "select 1" : given;
    const known = statements.get(text);
    if (known) return known;
    const prepared = file.prepare(text);
    const isBookkeeping = BOOKKEEPING.test(text);
    const execute = <Result>(query: () => Result) => reopeningWhenLocked(isBookkeeping ? () => unsynced(query) : query);
    const statement: SqliteStatement = {
      reader: prepared.columns().length > 0,
      all: (values) => execute(() => prepared.all(values)),
      run: (values) => execute(() => prepared.run(values)),
      iterate: (values) => prepared.iterate(values),
    };
    if (statements.size < MAX_CACHED_STATEMENTS) statements.set(text, statement);
    return statement;
  }

  return new SqliteDialect({ database: { prepare, close: () => file.close() } });
}
