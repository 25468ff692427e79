// What became of a job that an issue waits for, and that a later run does not list.
import { type GitHub, unlessMissing } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { compare } from "../../../github/repository.ts";
import { getRunByOrder, type Run } from "../../../github/runs.ts";
import { leftOutLegs, renamesBetween } from "../judge/job-names.ts";

/** A job that an issue waits for, and the attempt that it failed in, by `orderOf`. */
interface Awaited {
  job: string;
  order: number;
}

/**
 * Gives a function that adds such jobs to the run's own: a renamed one under its old name, and a leg that this run
 * only left out as skipped.
 */
export function absentJobs(github: GitHub, run: Run, jobs: Job[]) {
  const found = new Map<number, Job[]>();

  async function absentSince(order: number): Promise<Job[]> {
    const earlier = await unlessMissing(getRunByOrder(github, order));
    const comparison = earlier && (await unlessMissing(compare(github, earlier.sha, run.sha)));
    if (!earlier || !comparison) return [];
    const before = await listJobs(github, earlier);
    return [
      ...renamesBetween(before, jobs, comparison.files).map(({ old, now }) => ({ ...now, name: old.name })),
      ...leftOutLegs(before, jobs, comparison.files).map((job) => ({ ...job, conclusion: "skipped", steps: [] })),
    ];
  }

  return async (awaited: Awaited[]): Promise<Job[]> => {
    const { order } = awaited.find(({ job }) => job !== "" && !jobs.some(({ name }) => name === job)) ?? {};
    if (order === undefined) return jobs;
    const absent = found.get(order) ?? (await absentSince(order));
    found.set(order, absent);
    return [...jobs, ...absent];
  };
}
