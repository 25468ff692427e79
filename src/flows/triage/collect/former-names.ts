import { type GitHub, unlessMissing } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { compare } from "../../../github/repository.ts";
import { getRunByOrder, type Run } from "../../../github/runs.ts";
import { isMissingFrom, renamesBetween } from "../judge/job-names.ts";

/** A job that an issue waits for, and the attempt that it failed in, by `orderOf`. */
interface Awaited {
  job: string;
  order: number;
}

/** Gives a function that adds to the run's `jobs` a copy of each renamed one, under the name that an issue knows. */
export function formerNames(github: GitHub, run: Run, jobs: Job[]) {
  const copies = new Map<number, Job[]>();

  async function renamedSince(order: number): Promise<Job[]> {
    const earlier = await unlessMissing(getRunByOrder(github, order));
    const comparison = earlier && (await unlessMissing(compare(github, earlier.sha, run.sha)));
    if (!earlier || !comparison?.files.some(({ path }) => path.startsWith(".github/"))) return [];
    const renames = renamesBetween(await listJobs(github, earlier), jobs, comparison.files);
    return renames.map(({ old, now }) => ({ ...now, name: old.name }));
  }

  return async (awaited: Awaited[]): Promise<Job[]> => {
    const { order } = awaited.find(({ job }) => job !== "" && isMissingFrom(jobs, job)) ?? {};
    if (order === undefined) return jobs;
    const renamed = copies.get(order) ?? (await renamedSince(order));
    copies.set(order, renamed);
    return [...jobs, ...renamed];
  };
}
