import { messageOf } from "../../../core/errors.ts";
import { textSource } from "../../../core/evidence/source.ts";
import { visible } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { GitHubError } from "../../../github/failures.ts";
import { durationOf, type Job, listJobNotices } from "../../../github/jobs.ts";
import { hasFailed, type Run } from "../../../github/runs.ts";
import { analyseLog } from "../../../logs/analyse.ts";
import type { FailedJob } from "../failed-job.ts";
import type { JobLogs } from "./job-logs.ts";
import { isSummaryJob } from "./summary-jobs.ts";

/** Each costs a request, of the 1,000 an hour that the token has. */
const MAX_JOBS = 100;
/** Cancelled jobs that turn out not to be timeouts, before we stop asking. */
const MAX_FALSE_LEADS = 3;
const TIMEOUT = /exceeded the maximum execution time/i;

interface Sources {
  github: GitHub;
  logs: JobLogs;
}

/** The jobs that failed for a reason of their own, in the order in which they ended. */
export async function collectFailures(context: RunContext, run: Run, jobs: Job[], sources: Sources) {
  const timeouts = await findTimeouts(context, sources.github, jobs);
  // In a run that someone or a newer push cancelled, jobs fail only because they were interrupted.
  if (run.conclusion === "cancelled" && timeouts.size === 0) return [];
  const failed = jobs.filter((job) => hasFailed(job) || timeouts.has(job)).sort((a, b) => a.endedAt - b.endedAt);
  if (failed.length > MAX_JOBS) {
    context.warnings.add(`${count(failed.length - MAX_JOBS, "failed job")} after the first ${MAX_JOBS}.`);
  }
  const failures = await Promise.all(
    failed.slice(0, MAX_JOBS).map((job) => examine(context, job, { ...sources, notices: timeouts.get(job) })),
  );
  const causes = failures.filter((failure) => !isSummaryJob(failure, failures));
  return causes.length > 0 ? causes : failures;
}

/** A job that hits `timeout-minutes` ends as cancelled, like one that fail-fast stops. Only its notice tells them apart. */
async function findTimeouts(context: RunContext, github: GitHub, jobs: Job[]): Promise<Map<Job, string[]>> {
  const cancelled = jobs.filter((job) => job.conclusion === "cancelled").sort((a, b) => durationOf(b) - durationOf(a));
  const timeouts = new Map<Job, string[]>();
  for (const [index, job] of cancelled.slice(0, MAX_JOBS).entries()) {
    if (index - timeouts.size >= MAX_FALSE_LEADS) break;
    const notices = await orWarn(context, "Whether a cancelled job timed out", listJobNotices(github, job));
    if (!notices) break;
    if (notices.some((notice) => TIMEOUT.test(notice))) timeouts.set(job, notices);
  }
  return timeouts;
}

async function examine(context: RunContext, job: Job, given: Sources & { notices?: string[] }): Promise<FailedJob> {
  const url = job.url ?? undefined;
  const log = await given.logs(job).then(
    async (source) => ({ source, analysis: await analyseLog(source) }),
    (error) => ({ missingLog: whyNoLog(error) }),
  );
  context.signal.throwIfAborted();
  const notices =
    given.notices ??
    ("source" in log ? [] : await orWarn(context, "The runner's notices", listJobNotices(given.github, job)));
  const text = context.redact(visible(notices?.join("\n") ?? ""));
  const said = textSource(`${job.name} (runner's notice)`, text, url);
  const isTimeout = TIMEOUT.test(text) || job.conclusion === "timed_out";
  const step = job.steps?.find(({ conclusion }) => conclusion === "failure" || conclusion === "cancelled")?.name;
  const known = {
    name: job.name,
    job,
    tests: [],
    notice: text || isTimeout ? { source: said, text, isTimeout } : undefined,
  };
  if ("source" in log) return { ...known, ...log, step: step ?? log.analysis.failedStep };
  context.warnings.add(`The log of ${job.name}: ${log.missingLog}`);
  return { ...known, ...log, step, source: said, analysis: await analyseLog(said) };
}

export function whyNoLog(error: unknown): string {
  const status = error instanceof GitHubError ? error.status : undefined;
  if (status === 410) return "The log has expired.";
  if (status === 404) return "GitHub has no log for this job: it is not there yet, or has expired.";
  return `The log could not be read. ${messageOf(error)}`;
}
