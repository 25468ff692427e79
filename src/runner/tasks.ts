import type { TimePassed } from "../flows/incidents/state/observation.ts";
import type { Arrival, UnexplainedAlerts } from "../flows/monitor/handle-alerts.ts";
import type { PingReceived } from "../flows/monitor/pings.ts";

/** What the queue holds. `runId` is absent where the job's own id serves. A new shape needs a new `kind`. */
export type Task = { runId?: string; playbook?: string } & (
  | { kind: "tick"; pool: string }
  | { kind: "patrol" }
  | { kind: "ask"; request: string }
  /** `incident` is a key, and `id` one of its openings. */
  | { kind: "question"; incident: string; id: string; request: string; by: string }
  | { kind: "approve"; incident: string; planId: string; signature: string }
  | { kind: "alert"; arrival: Arrival }
  | { kind: "ping"; ping: PingReceived }
  /** The slow half of an alert's run, under the same id. */
  | { kind: "explain"; unexplained: UnexplainedAlerts }
  /** `listed` has what Alertmanager's API said of the incident's alerts and their Watchdogs. */
  | { kind: "review"; incident: string; listed?: TimePassed["listed"] }
  | { kind: "act"; incident: string }
);
