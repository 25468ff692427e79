import { type Kysely, sql } from "kysely";
import { endUnwatched } from "../../flows/incidents/handling.ts";
import type { IncidentRecord } from "../../flows/incidents/record.ts";
import { ANY_POOL, intakeOf } from "../settings.ts";
import { append, incidentsIn, saveOpening } from "./incidents.ts";
import { saveOutline } from "./outlines.ts";
import type { Database } from "./tables.ts";
import { WORD_INDEX } from "./words.ts";

const ROWS_AT_ONCE = 200;
const DAY_MS = 86_400_000;

type Row = Record<string, unknown>;
/** What becomes of a table's row. Undefined leaves it behind. */
type Rule = (row: Row) => Row | undefined;

const leaveBehind: Rule = () => undefined;

/**
 * Adds all that SQLite holds to PostgreSQL, which may hold other machines' state already. Both are in the same format.
 * Gives the sites under whose names a server kept the incidents that are still open.
 */
export async function copyState(from: Database, to: Database): Promise<string[]> {
  const isAbandoned = await wasAbandoned(from, to);
  const open: IncidentRecord[] = [];
  const replaced: IncidentRecord[] = [];
  for (const record of await incidentsIn(from).unsettled()) {
    if (!isAbandoned && (await makeRoomFor(record, to))) open.push(record);
    else replaced.push(record);
  }

  const openKeys = new Set<unknown>(open.map(({ key }) => key));
  const schedules = await from.selectFrom("schedules").select("data").execute();
  const scheduled = new Set(schedules.map(({ data }) => JSON.parse(data).playbook));
  const rules: Record<string, Rule> = {
    // A server makes its schedules anew, and PostgreSQL keeps its own version and identity.
    schedules: leaveBehind,
    settings: leaveBehind,
    incidents: (row) => (row.status === "settled" || openKeys.has(row.key) ? row : undefined),
    // A server's patrol now belongs to no one machine. The old entry would stay on the overview for good.
    patrols: (row) =>
      openKeys.has(row.key) || !scheduled.has(JSON.parse(String(row.data)).status?.playbook) ? row : undefined,
    ...(isAbandoned ? { jobs: leaveBehind, messages: leaveBehind } : { jobs: toIntake }),
  };
  for (const { name } of await from.introspection.getTables()) {
    // PostgreSQL indexes the words in its own way.
    if (name.includes(WORD_INDEX)) continue;
    await copyTable(name, { from, to, rule: rules[name] ?? ((row) => row) });
  }
  for (const record of replaced) await keepAsHistory(record, to);
  return open.flatMap(({ watcher }) => (watcher?.pool && watcher.site) || []);
}

/** Earlier releases left the file behind. Its machine has since done the same work here, so what waits in it is stale. */
async function wasAbandoned(from: Database, to: Database): Promise<boolean> {
  const runs = from.selectFrom("runs").select(["playbook", "created_at", "summary"]).where("playbook", "is not", null);
  const last = await runs.orderBy("created_at", "desc").limit(1).executeTakeFirst();
  if (!last || Date.now() - last.created_at < DAY_MS) return false;
  const machine = `"machine":${JSON.stringify(JSON.parse(last.summary).machine)}`;
  const later = await to
    .selectFrom("runs")
    .select("id")
    .where("playbook", "=", last.playbook)
    .where("created_at", ">", last.created_at)
    .where(sql<boolean>`strpos(summary, ${machine}) > 0`)
    .limit(1)
    .executeTakeFirst();
  return later !== undefined;
}

/** False if the same incident is open in PostgreSQL too. One that is over there stays in its history. */
async function makeRoomFor({ key }: IncidentRecord, to: Database): Promise<boolean> {
  await to.deleteFrom("incidents").where("key", "=", key).where("status", "=", "settled").execute();
  return !(await to.selectFrom("incidents").select("key").where("key", "=", key).executeTakeFirst());
}

async function keepAsHistory(record: IncidentRecord, to: Database): Promise<void> {
  if (!record.id || record.closedAt !== undefined) return;
  const ended = endUnwatched(record, "PostgreSQL already held newer state when it was carried over from SQLite");
  await saveOpening(to, ended.record ?? record);
  await saveOutline(to, record, ended.record ?? record);
  await append(to, record.id, ended.timeline ?? []);
}

/** BullMQ cannot join this transaction, so its jobs wait among the alerts, and the first server hands them on. */
function toIntake(row: Row): Row | undefined {
  const task = JSON.parse(String(row.data));
  if (task.kind === "tick") return undefined;
  const pool = intakeOf(ANY_POOL);
  const data = row.pool === pool ? row.data : JSON.stringify({ ...task, carriedKey: row.key });
  return { ...row, pool, data, is_taken: 0, due_at: 0 };
}

/** It names no column, so that a table needs no rule to be copied. */
async function copyTable(table: string, { from, to, rule }: { from: Database; to: Database; rule: Rule }) {
  const insert = (to as unknown as Kysely<Record<string, Row>>).insertInto(table);
  for (let after = 0; ; ) {
    const { rows } = await sql<Row & { row_number: number }>`
      select rowid as row_number, * from ${sql.table(table)} where rowid > ${after} order by rowid limit ${ROWS_AT_ONCE}
    `.execute(from);
    const last = rows.at(-1);
    if (!last) return;
    after = last.row_number;
    // PostgreSQL numbers the rows anew, after those that it has and in the same order.
    const values = rows.flatMap<Row>(({ row_number: _, seq: __, ...row }) => rule(withoutNul(row)) ?? []);
    if (values.length === 0) continue;
    await insert
      .values(values)
      .onConflict((conflict) =>
        table === "tokens"
          ? conflict.columns(["day", "playbook"]).doUpdateSet({ tokens: sql`tokens.tokens + excluded.tokens` })
          : conflict.doNothing(),
      )
      .execute();
  }
}

/** PostgreSQL refuses a NUL in text. */
function withoutNul(row: Row): Row {
  const clean = (value: unknown) => (typeof value === "string" ? value.replaceAll("\0", "") : value);
  return Object.fromEntries(Object.entries(row).map(([column, value]) => [column, clean(value)]));
}
