// A label or an edit starts runs too, and those often skip the work. Such a run does not replace one that did it.
import type { GitHub } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { hasFailed, type Run } from "../../../github/runs.ts";
import { withoutMatrix } from "../failed-job.ts";
import { seriesOf } from "../stored/commit-answer.ts";

/** Each costs a request. A run that is further back and did not pass is taken to count. */
const MAX_READ = 5;

/** The earlier runs of `current`'s commit that still count, since every later one skipped a job that they did not pass. */
export async function findEvadedRuns(github: GitHub, current: Run, runs: Run[]): Promise<Run[]> {
  const earlier = runs
    .filter((run) => run.id < current.id && seriesOf(run) === seriesOf(current) && run.conclusion !== "skipped")
    .sort((a, b) => b.id - a.id);
  const open = earlier.filter(({ conclusion }) => conclusion !== "success");
  if (!current.conclusion || open.length === 0) return [];

  const isSkipped = ({ conclusion }: Job) => conclusion === "skipped";
  const nameOf = ({ name }: Job) => withoutMatrix(name);
  const skipped = new Set((await listJobs(github, current)).filter(isSkipped).map(nameOf));
  const evaded: Run[] = [];
  for (const [at, run] of earlier.entries()) {
    if (skipped.size === 0 || evaded.length === open.length) break;
    // A run that has not ended may have yet to list the job.
    if (!run.conclusion || at >= MAX_READ) {
      if (open.includes(run)) evaded.push(run);
      continue;
    }
    const jobs = (await listJobs(github, run)).filter((job) => skipped.has(nameOf(job)) && hasBegun(job));
    if (open.includes(run) && jobs.some(({ conclusion }) => conclusion !== "success")) evaded.push(run);
    for (const job of jobs) skipped.delete(nameOf(job));
  }
  return evaded;
}

/** Cancelling a run also cancels the jobs that were waiting, and that it would have skipped. */
function hasBegun(job: Job): boolean {
  return hasFailed(job) || job.conclusion === "success" || (job.conclusion === "cancelled" && job.steps.length > 0);
}
