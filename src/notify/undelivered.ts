import { count } from "../core/report/phrases.ts";
import { type Audience, type Destination, destinationsOf, sinksFor } from "./destinations.ts";
import { isFailure, type Notice } from "./notice.ts";
import { type Message, messagesOf, type Waiting } from "./queue.ts";
import type { Failure, Notices } from "./sink.ts";

/** A sink that says no may be mended, but not by asking it for ever. */
const MAX_REJECTIONS = 10;
export const MAX_AGE_MS = 3 * 86_400_000;
/** A sink that is down for less than this is no news. */
const PATIENCE_MS = 60_000;

/** A critical message outlasts any number of refusals: while it waits, the heartbeat is not sent. */
export function isHopeless({ attempts, createdAt, isCritical }: Waiting, failure: Failure, now: number): boolean {
  if (failure.isFinal) return true;
  if (attempts > 0 && now - createdAt > MAX_AGE_MS) return true;
  return failure.status === "rejected" && attempts >= MAX_REJECTIONS && !isCritical;
}

export interface FailedAttempt {
  batch: Waiting[];
  notices: Notices;
  failure: Failure;
  /** All that waits for the sink, the batch included. */
  waiting: Waiting[];
}

/** The other sinks hear once that a sink is failing, and once more if that comes to hold up something critical. */
export function isNewsForOthers({ batch, notices, failure, waiting }: FailedAttempt, now: number): boolean {
  if (notices.every(({ event, isRefresh }) => event === "undelivered" || isRefresh)) return false;
  // Nothing is left waiting that could remember it, so it is said only of the messages that matter most.
  if (failure.isFinal) return notices.some(isFailure);
  const isCritical = batch.some((message) => message.isCritical);
  if (waiting.some((message) => message.isReported && (message.isCritical || !isCritical))) return false;
  return failure.status === "rejected" || batch.some(({ createdAt }) => now - createdAt >= PATIENCE_MS);
}

/** What is critical goes to every other sink, whatever its `when` says. */
export function messagesForOthers(playbook: Audience, failed: Destination, attempt: FailedAttempt): Message[] {
  const notice = undeliveredNotice(failed, attempt);
  const siblings = destinationsOf(playbook).map(({ id }) => id);
  const wanted = notice.severity === "critical" ? siblings : sinksFor(playbook, notice);
  const others = wanted.filter((id) => id !== failed.id);
  return messagesOf(notice, others, { playbook: playbook.name, siblings });
}

function undeliveredNotice({ id, kind }: Destination, { notices, failure, waiting }: FailedAttempt): Notice {
  const first = notices.find(({ severity }) => severity === "critical") ?? notices[0];
  const { playbook, incident, severity, incidentUrl, issueUrl, runUrl, report } = first;
  const waits = failure.isFinal ? "It is given up." : `${count(waiting.length, "message")} will be tried again.`;
  const reason = `A message about this was not sent to ${kind}: ${failure.reason} ${waits}`;
  return {
    ...{ playbook, incident, severity, incidentUrl, issueUrl, runUrl },
    id: `${first.id}-undelivered-${id.replace(":", "-")}`,
    event: "undelivered",
    report: {
      ...report,
      outcome: "failed",
      reason,
      findings: [],
      checks: [],
      commands: [],
      proposals: [],
      warnings: [],
    },
  };
}
