import type { RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { hasFailed, type Run } from "../../../github/runs.ts";
import { analyseLog } from "../../../logs/analyse.ts";
import { withSpool } from "../../../logs/spool.ts";
import { jobLogs } from "../collect/job-logs.ts";
import { readTestReports, withTests } from "../collect/test-reports.ts";
import { type FailedJob, failuresOf } from "../failed-job.ts";
import { recordFlakes } from "./flaky-list.ts";

/** Of each attempt. Each costs a request. */
const MAX_LOGS = 4;
const RUNS_TESTS = /test|spec|e2e|playwright|cypress|verify/i;

/** Enters the tests of jobs that a rerun turned green, or that passed only on retry. Gives the ledger's address. */
export function noteFlakes(context: RunContext, github: GitHub, run: Run, jobs: Job[]): Promise<string | undefined> {
  return withSpool(async (spool) => {
    const logs = jobLogs(context, github, spool, { patient: false });
    async function read(some: Job[]): Promise<FailedJob[]> {
      const all = some.slice(0, MAX_LOGS).map(async (job) => {
        const source = await logs(job).catch(() => undefined);
        return source ? [{ name: job.name, job, source, analysis: await analyseLog(source), tests: [] }] : [];
      });
      return (await Promise.all(all)).flat();
    }

    const before = { ...run, attempt: run.attempt - 1 };
    const hasPassed = ({ name }: Job) => jobs.some((job) => job.name === name && job.conclusion === "success");
    const failed = run.attempt > 1 ? (await listJobs(github, before)).filter(hasFailed).filter(hasPassed) : [];
    const flaked = failuresOf(await read(failed)).map((failure) => ({ failure, isProven: true }));
    const url = await recordFlakes(github, before, flaked);
    if (run.attempt > 1) return url;

    const runsTests = ({ name, steps }: Job) =>
      [name, ...(steps ?? []).map((step) => step.name)].some((text) => RUNS_TESTS.test(text));
    const passed = await read(jobs.filter((job) => job.conclusion === "success" && runsTests(job)));
    const reported = passed.length > 0 ? await readTestReports(context, github, run, passed) : [];
    const retried = failuresOf(withTests(passed, reported)).filter(({ passedOnRetry }) => passedOnRetry);
    return recordFlakes(
      github,
      run,
      retried.map((failure) => ({ failure, isProven: true })),
    );
  });
}
