import { matchesName } from "../../../core/globs.ts";
import type { GitHub } from "../../../github/client.ts";
import { findPulls, getPull, type Pull } from "../../../github/pulls.ts";
import type { Repository } from "../../../github/repository.ts";
import { isBranchRun, type Run, testsItsCommit } from "../../../github/runs.ts";

/** Where people look for news of a run: a pull request, the repository's issues, or only the job summary. */
export type Place = { kind: "pull"; pull: Pull } | { kind: "branch" | "elsewhere"; pull?: undefined };

const QUEUE_BRANCH = /^gh-readonly-queue\/.+\/pr-(\d+)-([0-9a-f]+)$/;
/** A branch with more open pull requests than this is told in the first of them. */
const MAX_PULLS = 3;

/** `branches` get issues, as the default branch does. */
export async function placesOf(
  github: GitHub,
  repository: Repository,
  run: Run,
  branches: string[] = [],
): Promise<[Place, ...Place[]]> {
  if (!testsItsCommit(run)) return [{ kind: "elsewhere" }];
  const queued = queueEntryOf(run);
  if (queued) return [{ kind: "pull", pull: await getPull(github, queued.pull) }];
  const branch = run.branch ?? "";
  const hasIssues = branch === repository.defaultBranch || matchesName(branch, branches);
  if (isBranchRun(github, run) && hasIssues) return [{ kind: "branch" }];
  const pulls = (await findPulls(github, run)).slice(0, MAX_PULLS);
  const [first = { kind: "elsewhere" }, ...others] = pulls.map((pull): Place => ({ kind: "pull", pull }));
  return [first, ...others];
}

/** A merge queue names its branch after the pull request, and the commit that it put that on. */
export function queueEntryOf({ event, branch }: Run): { pull: number; builtOn: string } | undefined {
  const [, pull, builtOn] = (event === "merge_group" && branch?.match(QUEUE_BRANCH)) || [];
  return builtOn ? { pull: Number(pull), builtOn } : undefined;
}

/** Whether the pull request has had a push since this run. A queue's commit is never its head. */
export function isOutdated({ pull }: Place, run: Run): boolean {
  return pull !== undefined && pull.head.sha !== run.sha && !queueEntryOf(run);
}
