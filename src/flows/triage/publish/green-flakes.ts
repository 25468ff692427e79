import type { RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { hasFailed, type Run } from "../../../github/runs.ts";
import { withSpool } from "../../../logs/spool.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { readEarlierJob } from "../collect/failed-jobs.ts";
import { type JobLogs, jobLogs } from "../collect/job-logs.ts";
import { readTestReports, withTests } from "../collect/test-reports.ts";
import { type FailedJob, failuresOf, type JobFailure } from "../failed-job.ts";
import { wasSeenToPass } from "../judge/gone.ts";
import { earlierAttemptsOf } from "../judge/relatives.ts";
import { recordFlakes } from "./flaky-list.ts";

/** Of each attempt. Each costs a request. */
const MAX_LOGS = 4;
const RUNS_TESTS = /test|spec|e2e|playwright|cypress|verify/i;

interface Attempt {
  github: GitHub;
  run: Run;
  jobs: Job[];
  failed?: FailedJob[];
  logs?: JobLogs;
  /** Their matchers may name tests. */
  playbooks?: Playbook[];
}

/** Enters the tests that passed on this rerun, or only on their runner's retry. Gives the list's address. */
export function noteFlakes(context: RunContext, attempt: Attempt): Promise<string | undefined> {
  const { github, run, jobs, failed = [] } = attempt;
  const enter = (of: Run, failures: JobFailure[]) =>
    recordFlakes(
      github,
      of,
      failures.map((failure) => ({ failure, isProven: true })),
    );
  return withSpool(async (spool) => {
    const logs = attempt.logs ?? jobLogs(context, github, spool, { playbooks: attempt.playbooks });
    async function read(some: Job[]): Promise<FailedJob[]> {
      const all = await Promise.all(
        some.slice(0, MAX_LOGS).map((job) => readEarlierJob(context, job, { github, logs })),
      );
      return all.flatMap((job) => job ?? []);
    }

    const [before] = earlierAttemptsOf(run);
    if (before) {
      const runsIn = ({ id }: Job) => failed.find(({ job }) => job?.id === id)?.analysis.runs ?? [];
      const hasPassed = (failure: JobFailure) =>
        failure.jobs.some(({ name, step }) =>
          wasSeenToPass({ job: name, step, failures: [failure] }, { jobs, runsIn }),
        );
      return enter(
        before,
        failuresOf(await read((await listJobs(github, before)).filter(hasFailed))).filter(hasPassed),
      );
    }

    const runsTests = ({ name, steps }: Job) =>
      [name, ...steps.map((step) => step.name)].some((text) => RUNS_TESTS.test(text));
    const passed = await read(jobs.filter((job) => job.conclusion === "success" && runsTests(job)));
    const reported = passed.length > 0 ? (await readTestReports(context, github, run, passed)).failures : [];
    return enter(
      run,
      failuresOf(withTests(passed, reported)).filter(({ passedOnRetry }) => passedOnRetry),
    );
  });
}
