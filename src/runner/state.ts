import { machineName } from "../core/machine.ts";
import type { Playbook } from "../playbook/playbook.ts";
import type { RunnerEvent, RunnerOptions } from "./contract.ts";
import type { RunnerDeps } from "./monitor-deps.ts";
import type { Jobs } from "./queue/jobs.ts";
import { ANY_POOL } from "./settings.ts";
import type { Task } from "./tasks.ts";

/** What the parts of one running process share. */
export interface RunnerState extends RunnerDeps {
  options: RunnerOptions;
  jobs: Jobs<Task>;
  /** Alerts that have not been added to their incidents yet. Its pools are named by `intakeOf`. */
  intake: Jobs<Task>;
  pools: string[];
  /** Replaced on a reload. A run keeps the playbook that it started with. */
  playbooks: Playbook[];
  /** Those that a reload has removed. Their sinks are still told. */
  retired: Playbook[];
  /** The runs of this process, by id. */
  running: Map<string, AbortController>;
  emit(event: RunnerEvent): void;
  reportProblem(error: unknown): void;
}

export function isShared({ store }: RunnerState): boolean {
  return store.connection.postgres !== undefined;
}

/** One machine has nobody to leave a pinned playbook to. */
export function poolOf(runner: RunnerState, playbook: Playbook | undefined): string {
  return (isShared(runner) && playbook?.runs_on) || ANY_POOL;
}

export function isServed(runner: RunnerState, playbook: Playbook): boolean {
  return runner.pools.includes(poolOf(runner, playbook));
}

/** Machines that share a database take turns, so an incident there belongs to the pool and not to one of them. */
export function siteOf(runner: RunnerState, playbook: Playbook): string | undefined {
  return isShared(runner) ? playbook.runs_on : machineName(runner.options.env);
}

export function playbookNamed({ playbooks }: RunnerState, name: string | undefined): Playbook | undefined {
  return playbooks.find((playbook) => playbook.name === name);
}

export async function scheduleAll(runner: RunnerState): Promise<void> {
  for (const playbook of runner.playbooks) {
    const pool = poolOf(runner, playbook);
    const task = { kind: "tick", playbook: playbook.name, pool } as const;
    if (playbook.on.schedule)
      await runner.jobs.schedule({ pool, key: tickKey(playbook.name), task, ...playbook.on.schedule });
  }
}

export function tickKey(playbook = ""): string {
  return `patrol ${encodeURIComponent(playbook)}`;
}
