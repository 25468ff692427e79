import pLimit from "p-limit";
import { count } from "../../../core/report/phrases.ts";
import { type GitHub, unlessMissing } from "../../../github/client.ts";
import { listJobs } from "../../../github/jobs.ts";
import { getAttempt, listRunsSince } from "../../../github/recent-runs.ts";
import { getRepository } from "../../../github/repository.ts";
import { isBranchRun, linkToAttempt, orderOf, type Run } from "../../../github/runs.ts";

/** Together these keep a report well inside the 1,000 requests an hour that a workflow's token is given. */
const MAX_RUNS = 5000;
const MAX_EARLIER_ATTEMPTS = 200;

const FAILURES = ["failure", "timed_out", "startup_failure"];

/** One attempt at a run that passed or failed. Cancelled and skipped ones say nothing of health. */
export interface Attempt {
  workflowId: number;
  workflow: string;
  url: string;
  order: number;
  failed: boolean;
  startedAt: number;
  endedAt: number;
  isOnDefaultBranch: boolean;
  /** Jobs that failed here, in a run that then passed with no change to the commit. */
  flakyJobs: string[];
}

/** Oldest first, with what could not be counted. */
export async function collectAttempts(
  github: GitHub,
  since: number,
): Promise<{ attempts: Attempt[]; warnings: string[] }> {
  const [{ defaultBranch }, { runs, isComplete }] = await Promise.all([
    getRepository(github),
    listRunsSince(github, { since, maxRuns: MAX_RUNS }),
  ]);
  const earlier = runs.flatMap((run) => Array.from({ length: run.attempt - 1 }, (_, i) => ({ run, number: i + 1 })));
  const fetched = await pLimit(5).map(earlier.slice(0, MAX_EARLIER_ATTEMPTS), ({ run, number }) =>
    unlessMissing(earlierAttempt(github, run, number)),
  );
  const found = fetched.filter((attempt) => attempt !== undefined);
  const attempts = [...runs.map((run) => ({ run, flakyJobs: [] })), ...found]
    .filter(({ run }) => run.conclusion === "success" || hasFailed(run))
    .map(({ run, flakyJobs }) => ({
      workflowId: run.workflowId,
      workflow: run.name,
      url: linkToAttempt(run).url,
      order: orderOf(run),
      failed: hasFailed(run),
      startedAt: run.startedAt,
      endedAt: run.updatedAt,
      isOnDefaultBranch: isBranchRun(github, run) && run.branch === defaultBranch,
      flakyJobs,
    }));
  const unread = earlier.length - found.length;
  const warnings = [
    ...(isComplete ? [] : [`Only the newest ${count(runs.length, "run")} were counted.`]),
    ...(unread > 0 ? [`${count(unread, "earlier attempt")} of runs that were run again went uncounted.`] : []),
  ];
  return { attempts: attempts.sort((a, b) => a.order - b.order), warnings };
}

async function earlierAttempt(github: GitHub, latest: Run, number: number) {
  const run = await getAttempt(github, latest, number);
  const jobs = hasFailed(run) && latest.conclusion === "success" ? await listJobs(github, run) : [];
  return { run, flakyJobs: jobs.filter(hasFailed).map((job) => job.name) };
}

function hasFailed({ conclusion }: { conclusion?: string | null }): boolean {
  return FAILURES.includes(conclusion ?? "");
}
