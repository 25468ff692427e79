import type { Quote } from "../../core/report/report.ts";
import type { Notice } from "../../notify/notice.ts";
import type { Adoption } from "./outage/advance-among.ts";
import type { Outline } from "./outage/outline.ts";
import type { IncidentRecord } from "./record.ts";

/** One line of an opening's history. Its text is redacted but untrusted. */
export interface TimelineEntry {
  at: number;
  type:
    | "opened"
    /** Members began to fail, or their severity changed. */
    | "failing"
    | "flapping"
    /** Members stopped failing. */
    | "ended"
    /** Members were silenced where they come from. */
    | "silenced"
    /** It became part of an outage, or stopped being one. */
    | "outage"
    | "explained"
    /** Evidence was gathered, and nothing explained it. */
    | "gathered"
    /** A sink was told, or could not be. */
    | "message"
    | "action"
    | "acknowledged"
    | "snoozed"
    | "note"
    /** Someone has asked for a patrol, or asked a question. */
    | "request"
    | "answer"
    | "stale"
    | "recovered"
    | "closed";
  text: string;
  by?: string;
  runId?: string;
  /** What was seen then. It is kept here because the incident's report is replaced, and its runs are pruned. */
  evidence?: Quote[];
  /** The model cited no line for this explanation or answer. */
  unsupported?: true;
  /** Of an action that ran. */
  command?: string;
  /** An action, or a message to one sink. The latest attempt at each `task` says whether it still needs attention. */
  attempt?: { task: string; hasFailed: boolean };
}

export interface Revision<Stored = IncidentRecord> {
  record?: Stored;
  notice?: Notice;
  /** The notice waits for `Outbox.release`. If its run dies, it goes out as it is. */
  isHeld?: boolean;
  /** Only the database keeps these. */
  timeline?: TimelineEntry[];
  /** Nothing is to be stored yet. The change is made again, and is then given the incidents around this one. */
  needsAround?: Outline;
  adoptions?: Adoption[];
}

/** Where incidents are kept: the database, or the markers of their issues. */
export interface IncidentStore<Stored = IncidentRecord> {
  /** How many members of one incident it has room for. */
  capacity: number;
  get(key: string): Promise<Stored | undefined>;
  /** Changes an incident and posts its notice. `change` must be pure. */
  revise<R extends Revision<Stored>>(
    key: string,
    change: (current: Stored | undefined, around?: Outline[]) => R,
  ): Promise<R>;
}
