import { type ColumnDefinitionBuilder, type CreateTableBuilder, sql } from "kysely";
import { UsageError } from "../../core/errors.ts";
import { addEntries, parsed, saveOpeningRow, wordsOfEntries, wordsOfOpening } from "./incidents.ts";
import { saveOutline } from "./outlines.ts";
import { wordsOfRun } from "./runs.ts";
import type { Database } from "./tables.ts";
import { addWords, indexWords, type Words, type WordTable } from "./words.ts";

type Dialect = "sqlite" | "postgres";

/** Never change an entry that has been released: add one. A database's version is how many it has had. */
const MIGRATIONS = [
  createTables,
  addSiblings,
  addIncidentHistory,
  addListIndexes,
  addJobOrder,
  addVersion6,
  addSnoozesAndWords,
  addOutages,
];
const ROWS_AT_ONCE = 1000;
const POSTGRES_LOCK = 7_261_001;

/** All or nothing, and safe when several processes start at once, which Kysely's own migrator is not on SQLite. */
export async function migrate(db: Database, dialect: Dialect): Promise<void> {
  if ((await versionOf(db).catch(() => 0)) === MIGRATIONS.length) return;
  await db.connection().execute(async (connection) => {
    await sql.raw(dialect === "sqlite" ? "begin immediate" : "begin").execute(connection);
    try {
      if (dialect === "postgres") await sql`select pg_advisory_xact_lock(${POSTGRES_LOCK})`.execute(connection);
      if (dialect === "postgres") await connection.schema.createSchema("agent_reach").ifNotExists().execute();
      await upgrade(connection, dialect);
      await sql`commit`.execute(connection);
    } catch (error) {
      await sql`rollback`.execute(connection);
      throw error;
    }
  });
}

async function upgrade(db: Database, dialect: Dialect): Promise<void> {
  await db.schema
    .createTable("settings")
    .ifNotExists()
    .addColumn("name", "text", key)
    .addColumn("value", "text")
    .execute();
  const version = await versionOf(db);
  if (version > MIGRATIONS.length) {
    throw new UsageError(
      `The state is in format ${version}, and this Agent-Reach reads up to ${MIGRATIONS.length}. Upgrade Agent-Reach.`,
    );
  }
  for (const migration of MIGRATIONS.slice(version)) await migration(db, dialect);
  const value = String(MIGRATIONS.length);
  await db
    .insertInto("settings")
    .values({ name: "version", value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
}

async function versionOf(db: Database): Promise<number> {
  const row = await db.selectFrom("settings").select("value").where("name", "=", "version").executeTakeFirst();
  return Number(row?.value ?? 0);
}

const key = (column: ColumnDefinitionBuilder) => column.primaryKey();

function builders(db: Database, dialect: Dialect) {
  const keyed = (name: string, column: string) => db.schema.createTable(name).addColumn(column, "text", key);
  const numbered = (name: string) =>
    dialect === "sqlite"
      ? db.schema.createTable(name).addColumn("seq", "integer", (column) => key(column).autoIncrement())
      : db.schema.createTable(name).addColumn("seq", "bigserial", key);
  // Doubles hold every time exactly, and both drivers return them as numbers.
  const create = (table: CreateTableBuilder<string, string>, texts: string[], numbers: string[] = []) => {
    const withTexts = texts.reduce((built, name) => built.addColumn(name, "text"), table);
    return numbers
      .reduce((built, name) => built.addColumn(name, "double precision", (c) => c.notNull().defaultTo(0)), withTexts)
      .execute();
  };
  const index = (table: string, ...columns: string[]) =>
    db.schema
      .createIndex([table, ...columns].join("_"))
      .on(table)
      .columns(columns);
  return { keyed, numbered, create, index };
}

async function createTables(db: Database, dialect: Dialect): Promise<void> {
  const { keyed, numbered, create, index } = builders(db, dialect);
  const runTexts = ["kind", "playbook", "status", "health", "incident", "summary", "data"];
  await create(keyed("runs", "id"), runTexts, ["created_at", "cancelled"]);
  await create(numbered("run_events"), ["run_id", "data"]);
  await create(keyed("incidents", "key"), ["status", "data"], ["updated_at"]);
  await create(keyed("patrols", "key"), ["data"]);
  const messageTexts = ["id", "playbook", "sink", "notice", "thread", "data"];
  await create(numbered("messages"), messageTexts, ["attempts", "due_at", "leased_until", "created_at"]);
  await create(keyed("claims", "id"), [], ["created_at"]);
  await create(db.schema.createTable("tokens"), ["day", "playbook"], ["tokens"]);
  await create(numbered("jobs"), ["id", "key", "pool", "data"], ["attempts", "due_at"]);
  await create(keyed("schedules", "key"), ["pool", "cron", "timezone", "data"], ["due_at"]);
  for (const statement of [
    index("runs", "created_at"),
    index("runs", "kind", "playbook", "created_at"),
    index("run_events", "run_id"),
    index("messages", "id").unique(),
    index("messages", "thread"),
    index("tokens", "day", "playbook").unique(),
    index("jobs", "key").unique(),
  ]) {
    await statement.execute();
  }
  await db.insertInto("settings").values({ name: "identity", value: crypto.randomUUID() }).execute();
}

async function addSiblings(db: Database): Promise<void> {
  await db.schema.alterTable("messages").addColumn("siblings", "text").execute();
}

async function addIncidentHistory(db: Database, dialect: Dialect): Promise<void> {
  const { keyed, numbered, create, index } = builders(db, dialect);
  await create(
    keyed("openings", "id"),
    ["key", "playbook", "state", "severity", "title", "data"],
    ["opened_at", "closed_at"],
  );
  await create(numbered("timeline"), ["opening", "data"]);
  for (const statement of [
    index("openings", "state", "opened_at"),
    index("openings", "key"),
    index("timeline", "opening"),
    index("incidents", "status"),
    index("messages", "playbook", "sink"),
  ]) {
    await statement.execute();
  }
  for (const { data } of await db.selectFrom("incidents").select("data").execute()) {
    const record = data ? parsed(data) : undefined;
    if (!record?.id) continue;
    await saveOpeningRow(db, record);
    await addEntries(db, record.id, [{ at: record.incident.openedAt, type: "opened", text: record.title }]);
  }
}

/** So that no page reads more runs than it shows. */
async function addListIndexes(db: Database, dialect: Dialect): Promise<void> {
  const { index } = builders(db, dialect);
  for (const statement of [
    db.schema.alterTable("runs").addColumn("severity", "text"),
    ...["playbook", "kind", "incident", "status", "health", "severity"].map((column) =>
      index("runs", column, "created_at"),
    ),
    index("runs", "playbook", "health", "created_at"),
    index("openings", "opened_at"),
    index("openings", "playbook", "opened_at"),
  ]) {
    await statement.execute();
  }
}

async function addJobOrder(db: Database, dialect: Dialect): Promise<void> {
  for (const name of ["priority", "is_taken"]) {
    await db.schema
      .alterTable("jobs")
      .addColumn(name, "integer", (column) => column.notNull().defaultTo(0))
      .execute();
  }
  await builders(db, dialect).index("jobs", "pool", "priority", "seq").execute();
}

async function addVersion6(db: Database): Promise<void> {
  const messages = db.schema.alterTable("messages");
  for (const name of ["is_critical", "is_reported"]) {
    await messages.addColumn(name, "integer", (column) => column.notNull().defaultTo(0)).execute();
  }
  await messages.addColumn("settled", "text", (column) => column.notNull().defaultTo("")).execute();
  const critical = db.selectFrom("messages").select("thread").where("data", "like", '%"severity":"critical"%');
  await db.updateTable("messages").set({ is_critical: 1 }).where("thread", "in", critical).execute();
}

async function addSnoozesAndWords(db: Database, dialect: Dialect): Promise<void> {
  const { keyed, numbered, create, index } = builders(db, dialect);
  await create(keyed("snoozes", "id"), ["data"], ["ends_at"]);
  await create(numbered("run_words"), ["owner", "text"], ["created_at"]);
  await create(numbered("incident_words"), ["owner", "text"], ["created_at"]);

  /** `read` gives the next rows in the order of their ids. */
  async function fill<Row extends { id: string }>(
    table: WordTable,
    read: (afterId: string) => Promise<Row[]>,
    wordsOf: (row: Row) => Words[],
  ): Promise<void> {
    for (let rows = await read(""); rows.length > 0; rows = await read(rows.at(-1)?.id ?? "")) {
      await addWords(db, table, rows.flatMap(wordsOf));
    }
  }
  const runs = db.selectFrom("runs").select(["id", "summary"]).orderBy("id").limit(ROWS_AT_ONCE);
  await fill(
    "run_words",
    (afterId) => runs.where("id", ">", afterId).execute(),
    ({ id, summary }) => [wordsOfRun({ ...JSON.parse(summary), id })],
  );
  const openings = db.selectFrom("openings").select(["id", "data"]).orderBy("id").limit(ROWS_AT_ONCE);
  await fill(
    "incident_words",
    (afterId) => openings.where("id", ">", afterId).execute(),
    ({ id, data }) => (data ? [wordsOfOpening({ ...parsed(data), id })] : []),
  );
  for (const { opening, data } of await db
    .selectFrom("timeline")
    .selectAll()
    .where("data", "like", '%"by":%')
    .execute()) {
    await addWords(db, "incident_words", wordsOfEntries(opening, [JSON.parse(data)]));
  }
  await index("run_words", "created_at").execute();
  await index("incident_words", "owner").execute();
  await indexWords(db, "run_words", dialect);
  await indexWords(db, "incident_words", dialect);
}

async function addOutages(db: Database, dialect: Dialect): Promise<void> {
  const { keyed, numbered, create, index } = builders(db, dialect);
  await create(keyed("outlines", "id"), ["thread", "cause", "data"], ["is_part", "opened_at", "closed_at"]);
  await create(numbered("outline_tags"), ["tag", "id"]);
  await create(keyed("threads", "id"), ["data"], ["updated_at"]);
  for (const statement of [
    index("outlines", "thread", "is_part", "opened_at"),
    index("outlines", "cause", "opened_at"),
    index("outline_tags", "tag", "seq"),
    index("outline_tags", "id"),
  ]) {
    await statement.execute();
  }
  for (const { data } of await db.selectFrom("incidents").select("data").where("status", "!=", "settled").execute()) {
    if (data) await saveOutline(db, undefined, parsed(data));
  }
}
