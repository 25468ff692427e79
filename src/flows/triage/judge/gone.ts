// Whether a failure of an earlier run was seen to pass in this one. Issues close, and flakes are listed, only by this.
import type { Job } from "../../../github/jobs.ts";
import { seenToPass, type ToolRun } from "../../../logs/runs/seen-to-pass.ts";
import { withoutShard } from "./job-names.ts";
import { suiteOf } from "./sameness.ts";

interface Earlier {
  job: string;
  step?: string;
  /** All of them, or the first few. */
  failures: Parameters<typeof seenToPass>[0][];
  /** Where `failures` are only the first few: the commands that all of them ran in. */
  scopes?: string[];
}

interface Now {
  jobs: Job[];
  /** How far the tools of a job that failed got. */
  runsIn(job: Job): ToolRun[];
  /** This run is green and was started as the earlier one was, so a leg that it lacks has left the matrix. */
  hasWholeMatrix?: boolean;
}

export function wasSeenToPass(earlier: Earlier, { jobs, runsIn, hasWholeMatrix }: Now): boolean {
  const own = jobs.filter(({ name }) => withoutShard(name, jobs) === withoutShard(earlier.job, jobs));
  const takesAllLegs = own.length === 0 && hasWholeMatrix;
  const legs = takesAllLegs ? jobs.filter(({ name }) => suiteOf(name) === suiteOf(earlier.job)) : own;
  return legs.length > 0 && legs.every((job) => passedIn(earlier, job, runsIn));
}

function passedIn({ step, failures, scopes = [] }: Earlier, job: Job, runsIn: Now["runsIn"]): boolean {
  const endings = job.steps.filter(({ name }) => name === step).map(({ conclusion }) => conclusion);
  if (endings.length > 0 && endings.every((ending) => ending === "skipped")) return false;
  if (job.conclusion === "success" || (endings.length > 0 && endings.every((ending) => ending === "success")))
    return true;
  const runs = runsIn(job);
  return (
    failures.length > 0 &&
    failures.every((failure) => seenToPass(failure, runs)) &&
    scopes.every((scope) => runs.some((run) => run.scope === scope && run.end))
  );
}
