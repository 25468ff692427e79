import { randomUUID } from "node:crypto";
import { type Alert, type AlertBatch, severityIn } from "../core/alert.ts";
import { UsageError } from "../core/errors.ts";
import { route } from "../flows/monitor/alerts/route.ts";
import { requirePatrol } from "../flows/monitor/patrol.ts";
import { type PingReceived, pingNamed } from "../flows/monitor/pings.ts";
import { suggest } from "../playbook/problem.ts";
import type { Admission, RunRequest } from "./contract.ts";
import type { Run } from "./database/run.ts";
import { failure, finished } from "./recorded.ts";
import { intakeOf } from "./settings.ts";
import { playbookNamed, poolOf, type RunnerState, siteOf } from "./state.ts";
import type { Task } from "./tasks.ts";
import { contextOf, runOf } from "./work.ts";

const MAX_QUEUED = 10_000;
/** With more jobs waiting than this, a critical alert goes before them. */
const LONG_QUEUE = 100;
const RECOUNT_MS = 1000;

/** The way in for alerts and requests. What it accepts is on disk. */
export function createAdmission(runner: RunnerState) {
  const { jobs, intake, store, options } = runner;
  const { maxQueued = MAX_QUEUED } = options;
  const tally = { admitted: 0, storing: 0 };
  /** With `tally.admitted` added, `count` is how many jobs wait. */
  let queued = { count: 0, at: -Infinity };
  let counting: Promise<void> | undefined;
  let lastReceivedAt = 0;
  let isClosed = false;

  async function depth(): Promise<number> {
    const pools = [...new Set([...runner.pools, ...runner.playbooks.map((one) => poolOf(runner, one))])];
    // In this order, so that an alert which moves on meanwhile is not missed.
    return (await intake.depth(pools.map(intakeOf))) + (await jobs.depth(pools));
  }

  /** Jobs that are on their way to the disk may be missing from the database's count, so they are added to it. */
  function recount(): Promise<void> {
    const stored = tally.admitted - tally.storing;
    counting ??= depth()
      .then((found) => {
        queued = { count: found - stored, at: performance.now() };
      })
      .finally(() => {
        counting = undefined;
      });
    return counting;
  }

  async function admit(tasks: Task[], prepare?: (task: Task, id: string) => Promise<void>): Promise<Admission> {
    if (isClosed) return { kind: "unavailable", reason: "The runner is shutting down." };
    try {
      const age = performance.now() - queued.at;
      const counted = age > RECOUNT_MS ? recount() : undefined;
      // Far from the limit, a count that is a little old will do.
      if (age > 10 * RECOUNT_MS || queued.count + tally.admitted > maxQueued / 2) await counted;
      else counted?.catch(runner.reportProblem);
      const waiting = queued.count + tally.admitted;
      if (waiting >= maxQueued) return { kind: "unavailable", reason: `${waiting} jobs are waiting.` };
      return { kind: "accepted", runIds: await enqueue(tasks, prepare) };
    } catch (error) {
      runner.reportProblem(error);
      return { kind: "unavailable", reason: "The database did not take it." };
    }
  }

  async function enqueue(tasks: Task[], prepare?: (task: Task, id: string) => Promise<void>): Promise<string[]> {
    const isLong = queued.count + tally.admitted > LONG_QUEUE;
    const entries = tasks.map((task) => {
      const key = randomUUID();
      const pool = poolOf(runner, playbookNamed(runner, task.playbook));
      const job = { key, pool, task: { ...task, runId: key } };
      if (!isForIntake(task)) return job;
      // A ping that waited behind a storm would look late.
      const isUrgent = isLong && (task.kind === "ping" || task.arrival.batch.alerts.some(isCritical));
      return { ...job, pool: intakeOf(pool), isUrgent };
    });
    tally.admitted += tasks.length;
    tally.storing += tasks.length;
    try {
      if (prepare) for (const { task, key } of entries) await prepare(task, key);
      await (tasks.some(isForIntake) ? intake : jobs).enqueue(entries);
      return entries.map(({ key }) => key);
    } finally {
      tally.storing -= tasks.length;
    }
  }

  /** One run, which is in the history at once. */
  async function submitTask(given: Task, before?: (runId: string) => Promise<unknown>): Promise<Admission> {
    let run: Run | undefined;
    const admission = await admit([given], async (task, id) => {
      run = { ...runOf(runner, task, id), status: "queued" };
      await store.runs.save(run);
      await before?.(id);
    });
    // With no job behind it, the run would look queued for ever.
    if (run && admission.kind === "unavailable") {
      const report = failure(contextOf(runner, run.id), run, admission.reason);
      await store.runs.save(finished(run, report)).catch(runner.reportProblem);
    }
    return admission;
  }

  /** An alert and its resolution can arrive within one millisecond, and their order matters. The clock can also go back. */
  function arrivalTime(): number {
    const now = Date.now();
    lastReceivedAt = now < lastReceivedAt - 1000 ? now : Math.max(now, lastReceivedAt + 0.001);
    return lastReceivedAt;
  }

  return {
    depth,
    close() {
      isClosed = true;
    },
    accept(batch: AlertBatch): Promise<Admission> {
      const receivedAt = arrivalTime();
      const groups = route(batch, runner.playbooks, (playbook) => siteOf(runner, playbook));
      return admit(
        groups.map((group) => ({ kind: "alert", playbook: group.playbook, arrival: { ...group, receivedAt } })),
      );
    },
    ping(received: Omit<PingReceived, "at">): Promise<Admission> {
      const ping = { ...received, at: arrivalTime() };
      const playbooks = runner.playbooks.filter((playbook) => pingNamed(playbook, ping.name));
      return admit(playbooks.map(({ name }) => ({ kind: "ping", playbook: name, ping })));
    },
    submit: async (request: RunRequest) => submitTask(taskOf(runner, request)),
    submitTask,
  };
}

function isForIntake(task: Task) {
  return task.kind === "alert" || task.kind === "ping";
}

function isCritical(alert: Alert): boolean {
  return alert.status === "firing" && severityIn(alert) === "critical";
}

function taskOf(runner: RunnerState, { request, playbook: name }: RunRequest): Task {
  const playbook = playbookNamed(runner, name);
  if (name !== undefined && !playbook) {
    const names = runner.playbooks.map((known) => known.name);
    throw new UsageError(`There is no playbook named ${JSON.stringify(name.slice(0, 80))}. ${suggest(name, names)}`);
  }
  if (request?.trim()) return { kind: "ask", playbook: name, request: contextOf(runner, "").redact(request) };
  if (!playbook) throw new UsageError('Give a "request" to answer, or a "playbook" to patrol.');
  requirePatrol(playbook);
  return { kind: "patrol", playbook: name };
}
