import { setTimeout as sleep } from "node:timers/promises";
import { type IncidentRecord, incidentKey } from "../flows/incidents/record.ts";
import { sendHeartbeat } from "../notify/heartbeat.ts";
import type { Playbook } from "../playbook/playbook.ts";
import { followAlertmanager } from "./alertmanager.ts";
import { approvedAmong } from "./approvals.ts";
import { createReview } from "./review.ts";
import { retentionDays } from "./settings.ts";
import { followSlackApps } from "./slack-buttons.ts";
import { isServed, isShared, playbookNamed, poolOf, type RunnerState, scheduleAll, siteOf } from "./state.ts";
import type { StorageWatch } from "./storage-watch.ts";

const PRUNE_MS = 3_600_000;
const HEARTBEAT_SWEEPS = 30;
const LISTING_SWEEPS = 5;
const ANSWERED_MS = 3_600_000;
const CLOCK_SLACK_MS = 1000;

/** What a runner does between jobs. Every process does all of it, which is safe because each step is claimed or keyed. */
export function startBackgroundWork(
  runner: RunnerState,
  storage: StorageWatch,
  sweepMs: number,
): { stop(): Promise<unknown> } {
  const { store, sender, jobs, options, reportProblem } = runner;
  const keepDays = retentionDays(options.env);
  const approved = approvedAmong(sender);
  const stopping = new AbortController();
  const isOurs = (playbook: Playbook) => isServed(runner, playbook);
  const listing = followAlertmanager(runner, sweepMs * LISTING_SWEEPS, stopping.signal);
  let clockOffset = Date.now() - performance.now();

  async function repeat(everyMs: number, step: () => Promise<unknown>): Promise<void> {
    while (!stopping.signal.aborted) {
      await step().catch(reportProblem);
      await sleep(everyMs, undefined, stopping).catch(() => {});
    }
  }

  function isOwn({ playbook: name, kind, key, watcher }: IncidentRecord): boolean {
    const playbook = playbookNamed(runner, name);
    if (!playbook || !isOurs(playbook)) return false;
    // What any server watched is the pool's, even if it came from one machine's SQLite.
    if (isShared(runner) && watcher?.pool) return true;
    // A patrol that cron runs on another machine may keep its state in the same database.
    const site = siteOf(runner, playbook);
    return kind === "alert" || (watcher ? watcher.site === site : key === incidentKey(name, "patrol", site));
  }

  async function actOnLabels(): Promise<void> {
    for (const { key, playbook } of await approved((await mayBeLabelled()).filter(isOwn))) {
      const pool = poolOf(runner, playbookNamed(runner, playbook));
      await jobs.enqueue([{ pool, key: `act ${key}`, task: { kind: "act", playbook, incident: key } }]);
    }
  }

  /** A playbook with a schedule sends its heartbeat after each patrol. For the others, we vouch that we can answer. */
  async function sendHeartbeats(): Promise<void> {
    const waiting = runner.playbooks.filter((one) => isOurs(one) && one.heartbeat && !one.on.schedule);
    if (waiting.length === 0) return;
    const problem = await storage.check();
    for (const playbook of waiting) {
      const obstacles = problem ? [`Nothing can be stored: ${problem}.`] : await sender.obstacles(playbook);
      for (const warning of await sendHeartbeat(playbook, options.env, obstacles))
        reportProblem(new Error(`${playbook.name}: ${warning}`));
    }
  }

  /** A label on a plan whose incident has just closed gets its refusal too. */
  async function mayBeLabelled(): Promise<IncidentRecord[]> {
    if (!runner.playbooks.some(({ notify }) => notify.some((sink) => "github" in sink))) return [];
    const open = await store.incidents.unsettled();
    const closed = (await store.incidents.openings({ state: "closed" })).filter(
      ({ key, report, closedAt = 0 }) =>
        report?.proposals.length && Date.now() - closedAt < ANSWERED_MS && !open.some((one) => one.key === key),
    );
    return [...open, ...closed];
  }

  /** A schedule's next time was worked out by the clock as it stood. */
  async function followClock(): Promise<void> {
    const offset = Date.now() - performance.now();
    if (offset < clockOffset - CLOCK_SLACK_MS) await scheduleAll(runner);
    clockOffset = offset;
  }

  const loops = [
    repeat(sweepMs / 2, async () => {
      for (const playbook of [...runner.playbooks, ...runner.retired].filter(isOurs))
        sender.deliver(playbook).catch(reportProblem);
    }),
    repeat(sweepMs / 2, followClock),
    repeat(sweepMs, storage.tell),
    repeat(sweepMs, followSlackApps(runner, stopping.signal)),
    repeat(sweepMs * 2, createReview(runner, sweepMs, listing)),
    repeat(sweepMs * 2, actOnLabels),
    repeat(sweepMs * HEARTBEAT_SWEEPS, sendHeartbeats),
    repeat(PRUNE_MS, () => store.prune(keepDays)),
  ];
  return {
    stop() {
      stopping.abort();
      return Promise.all(loops);
    },
  };
}
