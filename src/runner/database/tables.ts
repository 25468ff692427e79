import type { Generated, Kysely } from "kysely";
import type { Severity } from "../../core/severity.ts";
import type { RunSummary } from "./run.ts";

/** Times are milliseconds since the epoch. Columns called `data` hold JSON. */
export interface Tables {
  runs: {
    id: string;
    kind: RunSummary["kind"];
    playbook: string | null;
    status: RunSummary["status"];
    health: NonNullable<RunSummary["health"]> | null;
    incident: string | null;
    severity: string | null;
    created_at: number;
    cancelled: Generated<number>;
    summary: string;
    data: string;
  };
  run_events: { seq: Generated<number>; run_id: string; data: string };
  incidents: { key: string; status: string; updated_at: number; data: string | null };
  openings: {
    id: string;
    key: string;
    playbook: string;
    state: "open" | "closed";
    severity: Severity;
    title: string;
    opened_at: number;
    /** 0 while it is open. */
    closed_at: number;
    /** Null while it is open, when `incidents` has it. */
    data: string | null;
  };
  /** `cause` is empty for an opening that is joined to none. `is_part` is 1 if it shares another's page. */
  outlines: {
    id: string;
    thread: string;
    cause: string;
    is_part: number;
    opened_at: number;
    closed_at: number;
    data: string;
  };
  outline_tags: { seq: Generated<number>; tag: string; id: string };
  /** The message that a chat's bot keeps current for an outage. `data` is null while a process is posting it. */
  threads: { id: string; updated_at: number; data: string | null };
  timeline: { seq: Generated<number>; opening: string; data: string };
  run_words: WordRow;
  incident_words: WordRow;
  snoozes: { id: string; ends_at: number; data: string };
  patrols: { key: string; data: string };
  messages: {
    seq: Generated<number>;
    id: string;
    playbook: string;
    sink: string;
    /** The ids of all the playbook's sinks at the time. */
    siblings: string | null;
    notice: string;
    /** Messages of one thread go out in order. */
    thread: string;
    attempts: number;
    due_at: number;
    leased_until: number;
    /** 1 if it is critical, or comes before one of its thread that is. */
    is_critical: number;
    /** 1 once the other sinks have been told that it failed. */
    is_reported: number;
    /** The recipients who need no further attempt, with spaces between them. */
    settled: string;
    created_at: number;
    data: string;
  };
  claims: { id: string; created_at: number };
  tokens: { day: string; playbook: string; tokens: number };
  settings: { name: string; value: string };
  /** On PostgreSQL this holds only alerts, and the next is unused: BullMQ keeps the rest. */
  jobs: {
    /** The lowest goes first. */
    priority: Generated<number>;
    /** 1 while `due_at` is the end of a lease, and not the time of a retry. */
    is_taken: Generated<number>;
    seq: Generated<number>;
    id: string;
    key: string;
    pool: string;
    attempts: number;
    due_at: number;
    data: string;
  };
  schedules: { key: string; pool: string; cron: string; timezone: string | null; due_at: number; data: string };
}

interface WordRow {
  seq: Generated<number>;
  owner: string;
  created_at: number;
  text: string;
}

export type Database = Kysely<Tables>;

/** Starts the name of the setting that records one SQLite file's move. Its value is a list of sites. */
export const CARRIED_OVER = "carried over from ";
