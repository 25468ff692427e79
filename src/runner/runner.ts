import { modelsFrom } from "../agent/providers/settings.ts";
import { messageOf } from "../core/errors.ts";
import { createRedactor } from "../core/evidence/redact.ts";
import { endsWithin } from "../core/run/within.ts";
import { requirePatrol } from "../flows/monitor/patrol.ts";
import { secretsIn } from "../notify/destinations.ts";
import type { Playbook } from "../playbook/playbook.ts";
import { createAdmission } from "./admission.ts";
import { alertmanagerAddress } from "./alertmanager.ts";
import { startBackgroundWork } from "./background.ts";
import { takeIn } from "./carried-work.ts";
import type { Runner, RunnerEvent, RunnerOptions } from "./contract.ts";
import { openStore } from "./database/store.ts";
import { createStoredSender } from "./delivery.ts";
import { follow, historyOf } from "./history.ts";
import { incidentRequests } from "./incidents/requests.ts";
import { addSnooze, knownSubjects } from "./incidents/snoozes.ts";
import { executorOf } from "./monitor-deps.ts";
import { patrolOverview } from "./patrol-overview.ts";
import { openIntake, openJobs } from "./queue/open.ts";
import { finished } from "./recorded.ts";
import { intakeOf, poolsOf, retentionDays } from "./settings.ts";
import { playbookNamed, poolOf, type RunnerState, scheduleAll } from "./state.ts";
import { type StorageWatch, watchStorage } from "./storage-watch.ts";
import type { Task } from "./tasks.ts";
import { CANCELLED, cancelled, contextOf, work } from "./work.ts";

const CONCURRENCY = 8;
const SWEEP_MS = 2000;
const GRACE_MS = 25_000;
/** For runs that were told to stop, and for the last notices. */
const LAST_WORDS_MS = 4000;

/** Starts schedules and workers on the state that the environment names. */
export async function startRunner(options: RunnerOptions): Promise<Runner> {
  const { env, concurrency = CONCURRENCY, sweepMs = SWEEP_MS, runUrl, incidentUrl, modelWaitMs } = options;
  const pools = poolsOf(env);
  retentionDays(env);
  alertmanagerAddress(env);
  let redactor = createRedactor(env, secretsIn(options.playbooks, env));
  const redact = (text: string) => redactor(text);
  const emit = (event: RunnerEvent) => options.onEvent?.(event);
  let storage: StorageWatch | undefined;
  const reportProblem = (error: unknown) => {
    storage?.note(error);
    emit({ type: "problem", message: redact(messageOf(error) || "The database did not answer.") });
  };

  const store = await openStore(env, { isWatching: true });
  const queueOptions = { onError: reportProblem, leaseMs: options.leaseMs };
  const jobs = await openJobs<Task>(store.connection, queueOptions).catch(async (error) => {
    await store.close();
    throw error;
  });
  const intake = openIntake<Task>(store.connection, queueOptions);
  const sender = createStoredSender(store, { env, redact, windowMs: sweepMs * 2, onEvent: emit });
  const runner: RunnerState = {
    options,
    store,
    jobs,
    intake,
    sender,
    pools,
    emit,
    reportProblem,
    runUrl,
    incidentUrl,
    modelWaitMs,
    listeningSince: Date.now(),
    retired: [],
    executor: await executorOf(store),
    playbooks: options.playbooks,
    refreshMs: sweepMs * 2,
    running: new Map(),
    onPosted: (playbook) => void sender.deliver(playbook).catch(reportProblem),
    async startPatrol(name, dependent) {
      const playbook = playbookNamed(runner, name);
      if (!playbook || name === dependent.name) return;
      await jobs.enqueue([
        { pool: poolOf(runner, playbook), key: `dependency ${name}`, task: { kind: "patrol", playbook: name } },
      ]);
    },
  };
  await schedule(runner, options.playbooks).catch(async (error) => {
    await jobs.close().finally(store.close);
    throw error;
  });
  jobs.work(pools, concurrency, (task, attempt) => work(runner, task, attempt));
  intake.work(pools.map(intakeOf), 1, (task, attempt) => takeIn(runner, task, attempt));
  const admission = createAdmission(runner);
  storage = watchStorage(runner);
  const loops = startBackgroundWork(runner, storage, sweepMs);
  let draining: Promise<void> | undefined;

  async function drain(graceMs: number): Promise<void> {
    admission.close();
    sender.stopWaiting();
    // Both of the first may still add a job.
    const quiet = Promise.all([intake.close(), loops.stop()]).finally(jobs.close).then(sender.idle, reportProblem);
    await endsWithin(quiet, graceMs);
    // Their jobs stay in the queue for the next process.
    for (const controller of runner.running.values()) controller.abort(new Error("The runner is shutting down."));
    await endsWithin(quiet, LAST_WORDS_MS);
    await store.close();
  }

  return {
    get playbooks() {
      return runner.playbooks;
    },
    history: historyOf(store),
    hasModel: !options.withoutModel && !("absent" in modelsFrom(env)),
    redact,
    accept: admission.accept,
    ping: admission.ping,
    submit: admission.submit,
    watch: (id, signal) => follow(store, id, signal),
    cancel: (id) => cancel(runner, id),
    async reload(playbooks) {
      await schedule(runner, playbooks);
      redactor = createRedactor(env, secretsIn([...playbooks, ...runner.retired], env));
    },
    queueDepth: admission.depth,
    ...incidentRequests(runner, admission.submitTask),
    subjects: () => knownSubjects(store),
    snooze: (subject, request) => addSnooze(store, subject, request),
    endSnooze: store.snoozes.remove,
    patrolOverview: (length) => patrolOverview(store, runner.playbooks, length),
    storageProblem: storage.check,
    drain(graceMs = GRACE_MS) {
      draining ??= drain(graceMs);
      return draining;
    },
  };
}

/** A schedule that is no longer wanted removes itself at its next tick. */
async function schedule(runner: RunnerState, playbooks: Playbook[]): Promise<void> {
  for (const playbook of playbooks.filter(({ on }) => on.schedule)) requirePatrol(playbook);
  runner.retired = [...runner.retired, ...runner.playbooks].filter(
    (old) => !playbooks.some(({ name }) => name === old.name),
  );
  runner.playbooks = playbooks;
  for (const { name, targets } of playbooks) {
    await runner.store.snoozes.setServed(
      name,
      targets.flatMap(({ target }) => target?.name ?? []),
    );
  }
  await scheduleAll(runner);
}

async function cancel(runner: RunnerState, id: string): Promise<boolean> {
  const { runs } = runner.store;
  const run = await runs.get(id);
  if (!run || !(await runs.cancel(id))) return false;
  runner.running.get(id)?.abort(CANCELLED);
  if (run.status === "queued") await runs.save(finished(run, cancelled(contextOf(runner, id), run)));
  return true;
}
