import { severityIn } from "../../core/alert.ts";
import type { RunEvent } from "../../core/run/events.ts";
import { bySeverity } from "../../core/severity.ts";
import {
  forTarget,
  hasFailed,
  type PatrolHistory,
  type Run,
  type RunFilter,
  type RunSummary,
  type UnmatchedAlert,
} from "./run.ts";
import { olderThan, search } from "./search.ts";
import type { Database } from "./tables.ts";
import { addWords, mentions, ownersOf, type Words } from "./words.ts";

const DEFAULT_LIMIT = 50;
const DAY_MS = 86_400_000;
const MAX_UNMATCHED_RUNS = 1000;
/** A text that more runs mention is found sooner by reading from the newest. */
const MAX_CANDIDATES = 5000;

export function runsIn(db: Database) {
  const patrolRuns = db.selectFrom("runs").where("kind", "=", "patrol").where("health", "is not", null);
  return {
    async save({ alerts, report, ...summary }: Run): Promise<void> {
      const { id, kind, status, playbook = null, health = null, incident = null, severity = null, createdAt } = summary;
      const row = {
        ...{ kind, status, playbook, health, incident, severity, created_at: createdAt },
        summary: JSON.stringify(summary),
        data: JSON.stringify({ alerts, report }),
      };
      // The words come first, so that a crash between the two leaves no run that cannot be found.
      if (status === "done") await addWords(db, "run_words", [wordsOfRun(summary)]);
      await db
        .insertInto("runs")
        .values({ id, ...row })
        .onConflict((conflict) => conflict.column("id").doUpdateSet(row).where("runs.status", "!=", "done"))
        .execute();
    },

    async get(id: string): Promise<Run | undefined> {
      // PostgreSQL refuses some characters, and the id may come from anyone.
      if (!/^[\w-]+$/.test(id)) return undefined;
      const row = await db.selectFrom("runs").select(["summary", "data"]).where("id", "=", id).executeTakeFirst();
      return row && parsedRun(row);
    },

    /** At most two, which is enough to tell whether `start` names one run. */
    async idsStartingWith(start: string): Promise<string[]> {
      if (!/^[\da-f-]+$/.test(start)) return [];
      const rows = await db.selectFrom("runs").select("id").where("id", "like", `${start}%`).limit(2).execute();
      return rows.map(({ id }) => id);
    },

    /** Newest first. */
    async list(filter: RunFilter = {}): Promise<RunSummary[]> {
      const { playbook, kind, incident, target, state, severity, text, limit = DEFAULT_LIMIT } = filter;
      let query = db.selectFrom("runs").select("summary").orderBy("created_at", "desc").orderBy("id");
      if (playbook) query = query.where("playbook", "=", playbook);
      if (kind) query = query.where("kind", "=", kind);
      if (incident && !target) query = query.where("incident", "=", incident);
      // One patrol checks every target, so it belongs to no one incident.
      if (target)
        query = query.where((row) => row.or([row("incident", "=", incident ?? ""), row("kind", "=", "patrol")]));
      if (state === "queued" || state === "running" || state === "done") query = query.where("status", "=", state);
      if (state === "unmatched") query = query.where("kind", "=", "alert").where("playbook", "is", null);
      const health = state === "healthy" || state === "failing" || state === "unknown" ? state : undefined;
      if (health && !target) query = query.where("health", "=", health);
      if (severity && !target) query = query.where("severity", "=", severity);
      const wanted = text || (state === "failed" ? state : undefined);
      const candidates = wanted && !target ? await candidatesFor(wanted) : undefined;
      if (candidates?.length === 0) return [];
      if (candidates) query = query.where("id", "in", candidates);
      const matches = (run: RunSummary) =>
        (state !== "failed" || hasFailed(run)) &&
        (!health || run.health === health) &&
        (!severity || run.severity === severity) &&
        (!text || mentions(wordsOfRun(run).texts, text));
      return search(filter, {
        limit,
        async read(position, size): Promise<RunSummary[]> {
          const page = query.where(olderThan("created_at", position)).limit(size);
          if (!target) return (await page.execute()).map((row) => JSON.parse(row.summary));
          return (await page.select("data").execute()).map((row) => {
            const { alerts: _, report: __, ...summary } = forTarget(parsedRun(row), target);
            return summary;
          });
        },
        positionOf: ({ createdAt, id }) => ({ before: createdAt, afterId: id }),
        matches: wanted || (target && (health || severity)) ? matches : undefined,
      });
    },

    async patrols(length: number): Promise<PatrolHistory[]> {
      const histories: PatrolHistory[] = [];
      // One step through the index for each name, where `distinct` would read every run.
      for (let name = await playbookAfter(""); name; name = await playbookAfter(name)) {
        histories.push(await historyOf(name, length));
      }
      return histories.filter(({ recent }) => recent.length > 0);
    },

    /** Those heard of in the last day whose newest word is that they fire, gravest first. */
    async unmatched(): Promise<UnmatchedAlert[]> {
      const rows = await db
        .selectFrom("runs")
        .select(["id", "created_at", "data"])
        .where("kind", "=", "alert")
        .where("playbook", "is", null)
        .where("created_at", ">", Date.now() - DAY_MS)
        .orderBy("created_at", "desc")
        .limit(MAX_UNMATCHED_RUNS)
        .execute();
      const newest = new Map<string, UnmatchedAlert | undefined>();
      for (const { id, created_at, data } of rows) {
        const { alerts = [] }: Pick<Run, "alerts"> = JSON.parse(data);
        for (const { fingerprint, status, labels } of alerts.filter((alert) => !newest.has(alert.fingerprint))) {
          const { alertname, ...others } = labels;
          const name = [alertname, ...Object.entries(others).map((pair) => pair.join("="))].join(" ");
          newest.set(
            fingerprint,
            status === "firing" ? { name, severity: severityIn({ labels }), runId: id, at: created_at } : undefined,
          );
        }
      }
      return [...newest.values()].filter((alert) => alert !== undefined).sort(bySeverity);
    },

    async append(id: string, events: RunEvent[]): Promise<void> {
      if (events.length === 0) return;
      const rows = events.map((event) => ({ run_id: id, data: JSON.stringify(event) }));
      await db.insertInto("run_events").values(rows).execute();
    },

    async events(id: string, skip = 0): Promise<RunEvent[]> {
      const query = db.selectFrom("run_events").select("data").where("run_id", "=", id).orderBy("seq");
      return (await query.limit(100_000).offset(skip).execute()).map((row) => JSON.parse(row.data));
    },

    async cancel(id: string): Promise<boolean> {
      const query = db.updateTable("runs").set({ cancelled: 1 }).where("id", "=", id).where("status", "!=", "done");
      return (await query.executeTakeFirst()).numUpdatedRows > 0;
    },

    async isCancelled(id: string): Promise<boolean> {
      const row = await db.selectFrom("runs").select("cancelled").where("id", "=", id).executeTakeFirst();
      return Boolean(row?.cancelled);
    },
  };

  /** The ids of the runs that may mention `text`, unless they are very many. One that is not done has no words yet. */
  async function candidatesFor(text: string): Promise<string[] | undefined> {
    const unfinished = db.selectFrom("runs").select("id as owner").where("status", "in", ["queued", "running"]);
    const rows = [
      ...(await ownersOf(db, "run_words", text).limit(MAX_CANDIDATES).execute()),
      ...(await unfinished.limit(MAX_CANDIDATES).execute()),
    ];
    return rows.length < MAX_CANDIDATES ? rows.map(({ owner }) => owner) : undefined;
  }

  async function playbookAfter(name: string): Promise<string | null | undefined> {
    const query = db.selectFrom("runs").select("playbook").where("kind", "=", "patrol").where("playbook", ">", name);
    return (await query.orderBy("playbook").limit(1).executeTakeFirst())?.playbook;
  }

  async function historyOf(playbook: string, length: number): Promise<PatrolHistory> {
    const own = patrolRuns
      .where("playbook", "=", playbook)
      .select(["id", "created_at", "health"])
      .orderBy("created_at", "desc");
    const recent = (await own.limit(length).execute()).reverse();
    const healthy = await db
      .selectFrom("runs")
      .select("created_at")
      .where("playbook", "=", playbook)
      .where("health", "=", "healthy")
      .orderBy("created_at", "desc")
      .limit(1)
      .executeTakeFirst();
    return {
      playbook,
      recent: recent.map(({ id, created_at, health }) => ({ id, createdAt: created_at, health: health ?? undefined })),
      lastHealthyAt: healthy?.created_at,
    };
  }
}

export function wordsOfRun(run: RunSummary): Words {
  return { owner: run.id, createdAt: run.createdAt, texts: [run.title, run.reason, hasFailed(run) ? "failed" : ""] };
}

function parsedRun({ summary, data }: { summary: string; data: string }): Run {
  return { ...JSON.parse(summary), ...JSON.parse(data) };
}
