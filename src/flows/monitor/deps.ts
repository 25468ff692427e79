import type { GitHub } from "../../github/client.ts";
import type { OutageDetails } from "../../notify/notice.ts";
import type { Outbox } from "../incidents/outbox.ts";
import type { Snooze } from "../incidents/policy.ts";
import type { Expected, IncidentRecord } from "../incidents/record.ts";
import type { IncidentStore } from "../incidents/store.ts";
import type { PatrolStatus } from "./patrol-status.ts";

export const MODEL_WAIT_MS = 15_000;

/** What one patrol carries from run to run. */
export interface PatrolMemory {
  ranAt: number;
  ranBeforeAt?: number;
  status?: PatrolStatus;
  /** Each check's output when it was last healthy. */
  healthy: Record<string, string>;
  healthyValues?: Record<string, string>;
  values?: IncidentRecord["values"];
}

/** What one run of a patrol or an alert needs from the Action or the runner. */
export interface MonitorDeps {
  /** The same when a run is tried again. */
  runId: string;
  /** The machine or pool whose patrols these are. The Action has none. */
  site?: string;
  /** Machines whose state was carried over into the database that this site shares. */
  formerSites?: string[];
  /** Nothing may be written outside. */
  isDry?: boolean;
  /** Who carries out its plans. */
  executor: string;
  /** How long people wait for the model before they get the evidence alone. */
  modelWaitMs: number;
  incidents: IncidentStore;
  /** When this server began to listen. */
  listeningSince?: number;
  /** What is known of each sender of alerts that has a Watchdog. */
  senders(): Promise<Expected[]>;
  /** Only the database keeps these. */
  snoozes?(): Promise<Snooze[]>;
  /** Only where incidents are in a database can they be joined. */
  outages?: {
    view(id: string): Promise<OutageDetails | undefined>;
    /** Waits a little for these dependencies to be looked at, unless they have been since then. */
    awaitCause(dependencies: string[], since: number): Promise<void>;
  };
  outbox: Outbox;
  /** Why critical news would not reach every sink now. */
  obstacles(): Promise<string[]>;
  patrols: {
    get(key: string): Promise<PatrolMemory | undefined>;
    set(key: string, memory: PatrolMemory): Promise<void>;
  };
  tokensToday(playbook: string): Promise<number>;
  github(repository: string): Promise<GitHub>;
}

/** Remembers nothing and tells nobody, so every failure is new. */
export function dryDeps({ site, github }: Pick<MonitorDeps, "site" | "github">): MonitorDeps {
  return {
    runId: "dry-run",
    site,
    isDry: true,
    executor: "nobody",
    modelWaitMs: MODEL_WAIT_MS,
    incidents: { capacity: Infinity, get: async () => undefined, revise: async (_, change) => change(undefined) },
    outbox: { post: async () => {}, release: async () => true, flush: async () => [] },
    senders: async () => [],
    obstacles: async () => [],
    patrols: { get: async () => undefined, set: async () => {} },
    tokensToday: async () => 0,
    github,
  };
}
