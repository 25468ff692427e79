import { PostgresAdapter, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import type { Database, Tables } from "./tables.ts";

/** Each holds the text that a filter may find, with an index of every three characters in it. */
export type WordTable = "run_words" | "incident_words";

/** Ends the names of SQLite's full-text tables, which keep more tables under longer names. */
export const WORD_INDEX = "_index";

export interface Words {
  /** The id of a run or of an opening. */
  owner: string;
  createdAt: number;
  texts: (string | undefined)[];
}

export async function addWords(db: Database, table: WordTable, entries: Words[]): Promise<void> {
  if (entries.length === 0) return;
  const rows = entries.map(({ owner, createdAt, texts }) => ({
    owner,
    created_at: createdAt,
    text: folded(texts.filter(Boolean).join("\n")),
  }));
  await db.insertInto(table).values(rows).execute();
}

/** Whether any of `texts` holds `wanted`, in any letter case. */
export function mentions(texts: (string | undefined)[], wanted: string): boolean {
  return texts.some((text) => text !== undefined && folded(text).includes(folded(wanted)));
}

type Owners = SelectQueryBuilder<Tables, never, { owner: string }>;

/** A query for the owners of the words that hold `wanted`. */
export function ownersOf(db: Database, table: WordTable, wanted: string): Owners {
  const text = folded(wanted);
  // SQLite uses no index for a pattern with escapes. So the pattern may match too much, and a second test is exact.
  const pattern = `%${text.replace(/[%\\]/g, "_")}%`;
  const isPostgres = db.getExecutor().adapter instanceof PostgresAdapter;
  const isExact = sql<SqlBool>`${sql.raw(isPostgres ? "strpos" : "instr")}(${sql.ref(`${table}.text`)}, ${text}) > 0`;
  const owners = db.selectFrom(table).select("owner").where(isExact);
  if (isPostgres) return owners.where("text", "like", pattern);
  if (!/[^%_]{3}/u.test(pattern)) return owners;
  // SQLite reads the left side of a cross join first, and that must be the index.
  const index = sql.table(table + WORD_INDEX);
  const found = sql<{ owner: string }>`(
    select owner from ${index} cross join ${sql.table(table)}
    where ${index}.text like ${pattern} and ${index}.rowid = seq and ${isExact}
  )`;
  return db.selectFrom(found.as("found")).select("owner") as Owners;
}

/** PostgreSQL refuses a NUL. */
function folded(text: string): string {
  return text.normalize().toLowerCase().replaceAll("\0", "");
}

export async function indexWords(db: Database, table: WordTable, dialect: "sqlite" | "postgres"): Promise<void> {
  const index = table + WORD_INDEX;
  const statements =
    dialect === "sqlite"
      ? [
          `create virtual table ${index} using fts5(text, content=${table}, content_rowid=seq, tokenize=trigram, detail=none, columnsize=0)`,
          `insert into ${index}(${index}) values ('rebuild')`,
          `create trigger ${table}_added after insert on ${table} begin
            insert into ${index}(rowid, text) values (new.seq, new.text);
          end`,
          `create trigger ${table}_removed after delete on ${table} begin
            insert into ${index}(${index}, rowid, text) values ('delete', old.seq, old.text);
          end`,
        ]
      : [
          // A server may lack pg_trgm, or our role the right to add it. A filter then finds the same, more slowly.
          `do $$ begin
            create extension if not exists pg_trgm with schema agent_reach;
            execute format('create index ${index} on agent_reach.${table} using gin (text %s.gin_trgm_ops)',
              (select extnamespace::regnamespace from pg_extension where extname = 'pg_trgm'));
          exception when insufficient_privilege or undefined_file or feature_not_supported then null;
          end $$`,
        ];
  for (const statement of statements) await sql.raw(statement).execute(db);
}
