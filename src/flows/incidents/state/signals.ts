// One mechanism for whatever must be heard from. Its failure or its silence is an alert that we raise ourselves.
import type { Alert } from "../../../core/alert.ts";
import type { Expected, IncidentRecord } from "../record.ts";
import { seeAlerts, seeTime } from "./alerts.ts";
import type { Circumstances, Seen, Signal } from "./observation.ts";
import { isDown, NOTIFY_DELAY_MS } from "./senders.ts";

export function seeSignal(record: IncidentRecord, signal: Signal, circumstances: Circumstances): Seen {
  const { at, says, reason, output } = signal;
  const { heardAt, downAt, backAt } = record.expected ?? {};
  const isOvertaken = heardAt !== undefined && at < heardAt && heardAt <= circumstances.now;
  if (isOvertaken) return { record, result: { kind: "tick" } };
  const expected = { ...signal.expected, setAt: at, heardAt, downAt, backAt };
  if (says === "nothing") return seeTime({ ...record, expected }, { kind: "time", senders: [] }, circumstances);
  if (says === "failed") return raise(record, wentDown(expected, at), { at, reason, output }, circumstances);
  const well = { ...expected, heardAt: at, backAt: isDown(expected) ? at : backAt };
  return raise(record, well, { at }, circumstances);
}

/** Undefined unless something that must be heard from has just passed its deadline. */
export function seeSilence(record: IncidentRecord, circumstances: Circumstances): Seen | undefined {
  const { expected } = record;
  const { now, listeningSince = 0 } = circumstances;
  if (!expected || isDown(expected) || now <= expected.dueAt) return undefined;
  const { setAt, dueAt, whenLate } = expected;
  // What was sent while this server was away may be on its way again.
  if (setAt < listeningSince && now <= listeningSince + Math.min(dueAt - setAt, NOTIFY_DELAY_MS)) return undefined;
  return raise(record, wentDown(expected, expected.heardAt ?? now), { at: now, reason: whenLate }, circumstances);
}

function wentDown(expected: Expected, at: number): Expected {
  return isDown(expected) ? expected : { ...expected, downAt: at, backAt: undefined };
}

function raise(
  record: IncidentRecord,
  expected: Expected,
  { at, reason = "", output }: Pick<Signal, "at" | "reason" | "output">,
  circumstances: Circumstances,
): Seen {
  const alert: Alert = {
    fingerprint: "signal",
    status: isDown(expected) ? "firing" : "resolved",
    labels: { alertname: expected.title, severity: expected.severity },
    annotations: { summary: reason, ...(output && { output }) },
  };
  const batch = { source: "generic" as const, group: "", groupLabels: {}, alerts: [alert], truncated: 0 };
  const named = { ...record, expected, title: expected.title };
  return seeAlerts(named, { kind: "alerts", at, batch, senders: [] }, circumstances);
}
