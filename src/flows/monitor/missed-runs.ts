import { Cron } from "croner";
import { buildReport, type RunContext } from "../../core/run/context.ts";
import { lengthOf, minuteOf } from "../../notify/facts.ts";
import type { Notice } from "../../notify/notice.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { PatrolMemory } from "./deps.ts";

/** Schedulers are never exact, and a short gap is no news. */
const TOLERANCE_MS = 300_000;
/** A restart or an upgrade takes less. */
const WORTH_A_MESSAGE_MS = 900_000;

/** A time in which nothing was checked, though the schedule said that something should be. */
export interface Gap {
  from: number;
  to: number;
  /** How long after its time the run came. */
  lateMs: number;
  isWorthAMessage: boolean;
}

export function gapSince(
  last: Pick<PatrolMemory, "ranAt" | "ranBeforeAt"> | undefined,
  schedule: Playbook["on"]["schedule"],
  now: number,
): Gap | undefined {
  if (!schedule || !last) return undefined;
  const { ranAt, ranBeforeAt = ranAt } = last;
  // Finding the next time is slow, and a run cannot be later than the last one is old.
  if (now - ranAt <= TOLERANCE_MS) return undefined;
  const cron = new Cron(schedule.cron, { timezone: schedule.timezone });
  const dueAfter = (time: number) => cron.nextRun(new Date(time))?.getTime() ?? Infinity;
  const dueAt = dueAfter(ranAt);
  const lateMs = now - dueAt;
  if (lateMs <= TOLERANCE_MS) return undefined;

  const hasMissedARun = dueAfter(dueAt) <= now;
  // A crontab that is slower than the playbook's schedule makes every run late, which is said once.
  const isAsLateAsBefore = lateMs <= 2 * (ranAt - dueAfter(ranBeforeAt));
  const isWorthAMessage = hasMissedARun && lateMs >= WORTH_A_MESSAGE_MS && !isAsLateAsBefore;
  return { from: ranAt, to: now, lateMs, isWorthAMessage };
}

export function gapWarning({ from, to, lateMs }: Gap): string {
  const minutes = (ms: number) => Math.round(ms / 60_000).toLocaleString("en-US");
  return `This run is ${minutes(lateMs)} minutes late, so nothing was checked for ${minutes(to - from)} minutes.`;
}

export function gapNotice(context: RunContext, { name }: Playbook, { from, to }: Gap, runId: string): Notice {
  const title = `${name}: nothing was checked for ${lengthOf(to - from)}`;
  const reason =
    `No patrol ran between ${minuteOf(from)} and ${minuteOf(to)}, so a failure in that time may have gone unseen. ` +
    "Find out why its machine, its crontab or the server had stopped.";
  const report = { ...buildReport(context, { outcome: "skipped", title, reason }), warnings: [], proposals: [] };
  return { id: `${runId}-gap`, event: "report", playbook: name, severity: "warning", report };
}
