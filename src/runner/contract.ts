import type { AlertBatch } from "../core/alert.ts";
import type { RunEvent } from "../core/run/events.ts";
import type { SignedApproval } from "../flows/approval/approvers.ts";
import type { Author } from "../flows/incidents/handling.ts";
import type { Snooze } from "../flows/incidents/policy.ts";
import type { IncidentRecord } from "../flows/incidents/record.ts";
import type { TimelineEntry } from "../flows/incidents/store.ts";
import type { IncidentSummary } from "../flows/incidents/summary.ts";
import type { PingReceived } from "../flows/monitor/pings.ts";
import type { Playbook } from "../playbook/playbook.ts";
import type { Opening, OpeningFilter } from "./database/incidents.ts";
import type { StuckThread } from "./database/outbox.ts";
import type { DailyTokens, PatrolHistory, Run, RunFilter, RunSummary, UnmatchedAlert } from "./database/run.ts";
import type { IncidentCommand } from "./incidents/commands.ts";
import type { IncidentDetail } from "./incidents/details.ts";
import type { SnoozeRequest, Subject } from "./incidents/snoozes.ts";
import type { PatrolOverview } from "./patrol-overview.ts";

export interface RunnerOptions {
  playbooks: Playbook[];
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** Why no model may be asked, completing "No explanation: …". */
  withoutModel?: string;
  /** Runs at once in this process. 8 unless given. */
  concurrency?: number;
  /** With this many jobs waiting, new work is turned away. 10,000 unless given. */
  maxQueued?: number;
  /** The address of a run's page, for messages. */
  runUrl?: (id: string) => string;
  /** The address of an incident's page, by the id of its opening. */
  incidentUrl?: (id: string) => string;
  /** How long people wait for the model before they get the evidence alone. 15 s unless given. */
  modelWaitMs?: number;
  /** The pace of background work: unsent messages are looked at twice as often, labels and stale alerts half. 2 s unless given. */
  sweepMs?: number;
  /** How long a dead process keeps its jobs. 10 s unless given. */
  leaseMs?: number;
  onEvent?: (event: RunnerEvent) => void;
}

/** What this process does, for metrics and logs. All of it is redacted. */
export type RunnerEvent =
  | { type: "started"; run: RunSummary }
  | { type: "progress"; runId: string; event: RunEvent }
  | { type: "finished"; run: Run }
  | {
      type: "delivery";
      runId?: string;
      playbook: string;
      sink: string;
      status: "delivered" | "retry" | "rejected";
      reason?: string;
    }
  /** Something failed outside any run, such as the database. The runner carries on. */
  | { type: "problem"; message: string };

/** With a `request`, a question for that playbook, or for all. Without one, the playbook's checks. */
export interface RunRequest {
  request?: string;
  playbook?: string;
}

/** `accepted` means stored. `unavailable` (overloaded, draining, no database) is worth trying again. */
export type Admission = { kind: "accepted"; runIds: string[] } | { kind: "unavailable"; reason: string };

interface Refusal {
  kind: "refused";
  reason: string;
  isUnauthorised?: boolean;
}

export interface Runner {
  readonly playbooks: Playbook[];
  readonly history: History;
  readonly hasModel: boolean;
  /** Hides the environment's secrets and those of the playbooks' sinks. */
  redact(text: string): string;
  /** One run for each playbook and incident. Each is in the history once it has started. */
  accept(batch: AlertBatch): Promise<Admission>;
  /** One run for each playbook that has a ping of that name. */
  ping(received: Omit<PingReceived, "at">): Promise<Admission>;
  /** One run, which is in the history at once. Throws a UsageError for a request that cannot be run. */
  submit(request: RunRequest): Promise<Admission>;
  /** A run's events from its first, on whichever machine it runs. The last is its `report`. */
  watch(id: string, signal?: AbortSignal): AsyncIterable<RunEvent>;
  /** False if there is no such run, or it is done. */
  cancel(id: string): Promise<boolean>;
  reload(playbooks: Playbook[]): Promise<void>;
  /** Jobs waiting or running, on all machines. Rejects when the database does not answer. */
  queueDepth(): Promise<number>;
  /** Acknowledges, snoozes, resolves or annotates an incident, and tells its sinks. Gives a sentence if it cannot. */
  command(incident: IncidentSummary, command: IncidentCommand): Promise<string | undefined>;
  /** Runs an incident's patrol now or, with a `request`, answers a question about it. */
  submitFor(incident: IncidentSummary, request: Author & { request?: string }): Promise<Admission>;
  /** Queues an approver's word. The gate judges it again when its turn comes. */
  approve(incident: IncidentDetail, approval: SignedApproval): Promise<Admission | Refusal>;
  /** The playbooks and targets that can be snoozed. */
  subjects(): Promise<Subject[]>;
  /** Mutes a playbook or a target, whatever then fails. Throws a UsageError for a time that cannot be used. */
  snooze(subject: Subject, request: SnoozeRequest): Promise<Snooze>;
  endSnooze(id: string): Promise<void>;
  patrolOverview(length: number): Promise<PatrolOverview[]>;
  /** Why nothing can be stored, if that is so. */
  storageProblem(): Promise<string | undefined>;
  /** Takes no more work, lets what is running finish for up to `graceMs` (25 s), and closes the store. */
  drain(graceMs?: number): Promise<void>;
}

/** The store's read queries. */
export interface History {
  /** Newest first. */
  runs(filter?: RunFilter): Promise<RunSummary[]>;
  run(id: string): Promise<Run | undefined>;
  events(id: string): Promise<RunEvent[]>;
  /** Open and stale ones, newest first. */
  incidents(): Promise<IncidentRecord[]>;
  /** Each opening of an incident, newest first. */
  openings(filter?: OpeningFilter): Promise<Opening[]>;
  /** By its id, or the latest of a key. */
  opening(name: string): Promise<Opening | undefined>;
  openingsOf(run: RunSummary, target?: string): Promise<Opening[]>;
  incident(id: string): Promise<IncidentDetail | undefined>;
  /** Those of playbooks and targets that have not ended, the earliest first. */
  snoozes(): Promise<Snooze[]>;
  /** The actions and messages of each open incident in which one has failed, by its id. */
  attempts(): Promise<Map<string, TimelineEntry[]>>;
  unmatched(): Promise<UnmatchedAlert[]>;
  stuck(): Promise<StuckThread[]>;
  /** Messages that a sink has failed to take. */
  undelivered(): Promise<number>;
  /** The last `length` runs of each patrol. */
  patrols(length: number): Promise<PatrolHistory[]>;
  tokensByDay(days: number): Promise<DailyTokens[]>;
  /** Messages that wait to be sent. */
  unsent(): Promise<number>;
}
