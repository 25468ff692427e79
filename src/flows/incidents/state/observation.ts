import type { AlertBatch } from "../../../core/alert.ts";
import type { Severity } from "../../../core/severity.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import type { Expected, IncidentRecord } from "../record.ts";
import type { Result } from "./status.ts";

/** What one run has learnt about one incident. Whatever it does not mention was not seen, and stays as it was. */
export type Observation = ChecksRun | AlertsReceived | Signal | TimePassed;

export interface ChecksRun {
  kind: "checks";
  /** When the checks began. */
  at: number;
  checks: CheckSeen[];
}

export interface CheckSeen {
  name: string;
  severity: Severity;
  /** A digest of what the check was given. */
  checked: string;
  state: "healthy" | "failing" | "unknown" | "skipped";
  /** The things that it found wrong, and how many more it had no room to list. */
  failed: { name: string; state: "failing" | "unknown"; reason: string; value?: string }[];
  leftOut?: number;
  /** The things that it has stopped listing, though they are not well. */
  setAside?: string[];
  /** What it shows of the things that it does not list. */
  others: "passed" | "not seen";
  /** Its value when it was last healthy. */
  before?: string;
}

export interface AlertsReceived {
  kind: "alerts";
  at: number;
  batch: AlertBatch;
  /** Those of every sender that has a Watchdog. */
  senders: Expected[];
}

/** A word from, or about, something that must be heard from. "nothing" only sets its deadline. */
export interface Signal {
  kind: "signal";
  at: number;
  says: "well" | "failed" | "nothing";
  reason?: string;
  /** What a job that failed has printed. */
  output?: string;
  expected: Omit<Expected, "setAt" | "heardAt" | "downAt" | "backAt">;
}

export interface TimePassed {
  kind: "time";
  senders: Expected[];
  /** What Alertmanager's API lists, by fingerprint. Absent if it was not asked, or did not answer. */
  listed?: Record<string, ListedAlert>;
}

export interface ListedAlert {
  isSilenced: boolean;
  /** When its sender last repeated it. */
  updatedAt: number;
}

/** All that `advance` knows besides the incident and the observation. */
export interface Circumstances {
  now: number;
  runId: string;
  rules: Omit<Playbook["incidents"], "maintenance">;
  /** In a maintenance window the state moves on, and people hear the net change afterwards. */
  isMuted: boolean;
  /** How many members the store has room for. */
  capacity: number;
  /** When this server began to listen. Nobody is blamed for what we were not there to hear. */
  listeningSince?: number;
}

/** An incident with its members brought up to date, and what that means for it as a whole. */
export interface Seen {
  record: IncidentRecord;
  result: Result;
  /** All that was failing has begun anew, so its end was never reported. */
  isNewOutage?: boolean;
}
