import type { Severity } from "../../core/severity.ts";
import { pack, type Room, unpack } from "../../flows/incidents/packing.ts";
import { type IncidentRecord, isSettled, membersOf, severityOf } from "../../flows/incidents/record.ts";
import type { TimelineEntry } from "../../flows/incidents/store.ts";
import { CONDITIONS, type Condition, summarise } from "../../flows/incidents/summary.ts";
import { upgraded } from "../../flows/incidents/upgrade.ts";
import type { RunSummary } from "./run.ts";
import { olderThan, type Position, search } from "./search.ts";
import type { Database } from "./tables.ts";
import { addWords, mentions, ownersOf, type Words } from "./words.ts";

const DEFAULT_LIMIT = 50;
/** A playbook has at most this many targets. */
const MAX_OF_ONE_RUN = 500;
export const DATABASE_ROOM: Room = { detailed: 2000, capacity: 10_000 };

/** One opening of an incident, from when it opened to when it closed. */
export type Opening = IncidentRecord & { id: string; openedAt: number };

export interface OpeningFilter extends Position {
  /** `open` takes in stale ones. Both unless given. */
  state?: "open" | "closed" | Condition;
  severity?: Severity;
  /** Part of its title, its summary, the name of a member, or what a person wrote. */
  text?: string;
  playbook?: string;
  key?: string;
  /** 50 unless given. */
  limit?: number;
}

/** `incidents` holds each key's latest state. `openings` has a row for every opening, and its last state once it has closed. */
export function incidentsIn(db: Database) {
  const openings = db
    .selectFrom("openings")
    .leftJoin("incidents", "incidents.key", "openings.key")
    .select((row) => row.fn.coalesce("openings.data", "incidents.data").as("data"));
  const openingsIn = (rows: { data: string | null }[]) =>
    rows
      .flatMap(({ data }) => (data ? [parsed(data)] : []))
      .map((one) => ({ ...one, openedAt: one.incident.openedAt }) as Opening);

  async function withStatus(...statuses: Status[]): Promise<IncidentRecord[]> {
    const query = db.selectFrom("incidents").select("data").where("status", "in", statuses);
    const rows = await query.orderBy("updated_at", "desc").execute();
    return rows.flatMap((row) => (row.data ? [parsed(row.data)] : []));
  }

  return {
    async get(key: string): Promise<IncidentRecord | undefined> {
      const row = await db.selectFrom("incidents").select("data").where("key", "=", key).executeTakeFirst();
      return row?.data ? parsed(row.data) : undefined;
    },

    /** Those that are not closed, or whose closing nobody has been told of. Newest first. */
    unsettled: () => withStatus("unsettled", "missing"),

    /** Those of things that must be heard from, open or not. */
    expecting: () => withStatus("expecting", "missing"),

    async opening(id: string): Promise<Opening | undefined> {
      // PostgreSQL refuses some characters, and the id may come from anyone.
      return /^\w+$/.test(id) ? openingsIn(await openings.where("id", "=", id).execute())[0] : undefined;
    },

    /** Newest first. */
    async openings(filter: OpeningFilter = {}): Promise<Opening[]> {
      const { state, playbook, key, severity, text, limit = DEFAULT_LIMIT } = filter;
      const condition = CONDITIONS.find((one) => one === state);
      let query = openings.orderBy("opened_at", "desc").orderBy("id");
      if (state) query = query.where("state", "=", state === "closed" ? state : "open");
      if (playbook) query = query.where("playbook", "=", playbook);
      if (key) query = query.where("openings.key", "=", key);
      if (severity) query = query.where("severity", "=", severity);
      if (text) {
        const open = state === "closed" ? [] : openingsIn(await query.where("state", "=", "open").execute());
        const ids = open.filter((one) => mentions(wordsOfOpening(one).texts, text)).map(({ id }) => id);
        const owners = ownersOf(db, "incident_words", text);
        query = query.where((row) =>
          row.or([row("id", "in", owners), ...(ids.length > 0 ? [row("id", "in", ids)] : [])]),
        );
      }
      return search(filter, {
        limit,
        read: async (position, size) =>
          openingsIn(await query.where(olderThan("opened_at", position)).limit(size).execute()),
        positionOf: ({ openedAt, id }) => ({ before: openedAt, afterId: id }),
        matches: condition && ((one) => summarise(one).conditions.includes(condition)),
      });
    },

    /** Those that were open while a run went on. One that has several targets may bear on several. */
    async openingsOf(run: RunSummary, target?: string): Promise<Opening[]> {
      const { kind, playbook, incident, opening, createdAt, finishedAt = Date.now() } = run;
      if (opening) return openingsIn(await openings.where("id", "=", opening).execute());
      if (!playbook || (!incident && kind !== "patrol")) return [];
      const own = incident ? openings.where("openings.key", "=", incident) : openings.where("playbook", "=", playbook);
      const begun = own.where("opened_at", "<=", finishedAt).orderBy("opened_at", "desc");
      const during = begun.where((row) => row.or([row("state", "=", "open"), row("closed_at", ">=", createdAt)]));
      if (incident && kind !== "patrol") return openingsIn(await begun.limit(1).execute());
      const found = openingsIn(await during.limit(MAX_OF_ONE_RUN).execute());
      return found.filter((one) => !target || one.target === target);
    },

    /** Oldest first. */
    async timeline(id: string): Promise<TimelineEntry[]> {
      const rows = await db.selectFrom("timeline").select("data").where("opening", "=", id).orderBy("seq").execute();
      return rows.map(({ data }) => JSON.parse(data));
    },

    /** By the id of an open incident in which an action or a message has failed: all its attempts, oldest first. */
    async attempts(): Promise<Map<string, TimelineEntry[]>> {
      const open = db.selectFrom("openings").select("id").where("state", "=", "open");
      const entries = db.selectFrom("timeline").select("opening");
      const failed = entries.where("opening", "in", open).where("data", "like", '%"hasFailed":true%');
      const attempts = entries.select("data").where("opening", "in", failed).where("data", "like", '%"hasFailed":%');
      const found = new Map<string, TimelineEntry[]>();
      for (const { opening, data } of await attempts.orderBy("seq").execute())
        found.set(opening, [...(found.get(opening) ?? []), JSON.parse(data)]);
      return found;
    },

    append: (id: string, entries: TimelineEntry[]) => append(db, id, entries),
  };
}

export async function saveOpening(db: Database, record: IncidentRecord): Promise<void> {
  await saveOpeningRow(db, record);
  // The words of an open one still change, so a filter reads them from its record.
  if (record.id && record.closedAt !== undefined) await addWords(db, "incident_words", [wordsOfOpening(record)]);
}

export async function saveOpeningRow(db: Database, record: IncidentRecord): Promise<void> {
  const { id, key, playbook, title, closedAt, incident } = record;
  if (!id) return;
  const row = {
    state: closedAt === undefined ? "open" : "closed",
    severity: severityOf(record),
    // PostgreSQL refuses a NUL.
    title: title.replaceAll("\0", ""),
    closed_at: closedAt ?? 0,
    data: closedAt === undefined ? null : serialised(record),
  } as const;
  await db
    .insertInto("openings")
    .values({ id, key, playbook, opened_at: incident.openedAt, ...row })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
    .execute();
}

export async function append(db: Database, opening: string, entries: TimelineEntry[]): Promise<void> {
  await addEntries(db, opening, entries);
  await addWords(db, "incident_words", wordsOfEntries(opening, entries));
}

export async function addEntries(db: Database, opening: string, entries: TimelineEntry[]): Promise<void> {
  if (entries.length === 0) return;
  await db
    .insertInto("timeline")
    .values(entries.map((entry) => ({ opening, data: JSON.stringify(entry) })))
    .execute();
}

export function parsed(data: string): IncidentRecord {
  return unpack(upgraded(JSON.parse(data)));
}

export function serialised(record: IncidentRecord): string {
  return JSON.stringify(pack(record, DATABASE_ROOM));
}

type Status = ReturnType<typeof statusOf>;

/** Only a "settled" row is ever pruned. */
export function statusOf(record: IncidentRecord) {
  if (record.expected) return isSettled(record) ? "expecting" : "missing";
  return isSettled(record) ? "settled" : "unsettled";
}

export function wordsOfOpening(record: IncidentRecord): Words {
  const texts = [record.title, summarise(record).summary, ...membersOf(record).map(({ name }) => name)];
  return { owner: record.id ?? "", createdAt: record.incident.openedAt, texts };
}

/** What people have written. */
export function wordsOfEntries(opening: string, entries: TimelineEntry[]): Words[] {
  return entries.filter(({ by }) => by).map(({ at, text }) => ({ owner: opening, createdAt: at, texts: [text] }));
}
