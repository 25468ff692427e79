import { isSettled } from "../flows/incidents/record.ts";
import { route } from "../flows/monitor/alerts/route.ts";
import type { Attempt } from "./queue/jobs.ts";
import { intakeOf } from "./settings.ts";
import { playbookNamed, poolOf, type RunnerState, siteOf } from "./state.ts";
import type { Task } from "./tasks.ts";
import { work } from "./work.ts";

type AlertTask = Extract<Task, { kind: "alert" }>;

/** Does a job of the intake. After a move from SQLite, some belong in the other queue, or to an incident with an older key. */
export async function takeIn(runner: RunnerState, given: Task & { carriedKey?: string }, attempt: Attempt) {
  const { carriedKey, ...task } = given;
  if (carriedKey === undefined) {
    return work(runner, task.kind === "alert" ? await addressToOpenIncidents(runner, task, attempt) : task, attempt);
  }
  const pool = poolOf(runner, playbookNamed(runner, task.playbook));
  // With its run named, a job that a crash has us hand on twice is done once.
  await runner.jobs.enqueue([{ pool, key: carriedKey, task: { ...task, runId: task.runId ?? attempt.id } }]);
}

/**
 * On SQLite an incident's key holds its machine's name, and on PostgreSQL it does not. Issues and pages are known by
 * that key, so an incident keeps it until it ends. Where several machines had one open for these alerts, each hears.
 */
async function addressToOpenIncidents(runner: RunnerState, task: AlertTask, attempt: Attempt): Promise<AlertTask> {
  const { store } = runner;
  const playbook = playbookNamed(runner, task.playbook);
  const formerSites = await store.formerSites();
  if (!playbook || formerSites.length === 0) return task;
  const keyAt = (site: string | undefined) => route(task.arrival.batch, [playbook], () => site)[0]?.key ?? "";
  if (task.arrival.key !== keyAt(siteOf(runner, playbook))) return task;

  const open: AlertTask[] = [];
  for (const key of new Set([task.arrival.key, ...formerSites.map(keyAt)])) {
    const record = await store.incidents.get(key);
    if (record && !isSettled(record)) open.push({ ...task, arrival: { ...task.arrival, key } });
  }
  const [first = task, ...others] = open;
  const pool = intakeOf(poolOf(runner, playbook));
  const copies = others.map((other) => ({
    pool,
    key: `${attempt.id} ${other.arrival.key}`,
    task: { ...other, runId: undefined },
  }));
  if (copies.length > 0) await runner.intake.enqueue(copies);
  return first;
}
