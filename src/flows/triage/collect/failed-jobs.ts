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
import type { Failure } from "../../../logs/failure.ts";
import { type FailedJob, withoutMatrix } from "../failed-job.ts";
import type { JobLogs } from "./job-logs.ts";
import { isSummaryJob } from "./summary-jobs.ts";

/** Each costs a request for its notice and one for its log. */
const MAX_TIMEOUTS = 12;
/** Cancelled jobs that turn out not to be timeouts, before we stop asking. */
const MAX_FALSE_LEADS = 3;
const NO_LOG = "GitHub has no log for this job: it is not there yet, or has expired.";
const INTERRUPTED = /operation was cancell?ed|received a shutdown signal/i;
const NEVER_STARTED = /\bnot (?:started|acquired)\b/i;
const TIMEOUT = /exceeded the maximum execution time/i;

interface Sources {
  github: GitHub;
  logs: JobLogs;
}

/** The jobs that failed for a reason of their own, in the order in which they ended. */
export async function collectFailures(context: RunContext, run: Run, jobs: Job[], sources: Sources) {
  const { timeouts, unasked } = await findTimeouts(context, sources.github, jobs);
  const all = jobs.filter((job) => hasFailed(job) || timeouts.has(job));
  // Logs are asked for in this order, for as long as the event has requests for them.
  const read = await Promise.all([
    ...[...new Set([...oneLegOfEach(all.sort(byEnd)), ...all])].map((job) =>
      readJob(context, job, { ...sources, notices: timeouts.get(job) }),
    ),
    ...unasked.map(unreadJob),
  ]);
  read.sort((a, b) => byEnd(a.job, b.job));
  const unread = read.filter(({ isUnread }) => isUnread).length;
  if (unread > 0)
    context.warnings.add(`The logs of ${count(unread, "job")}, to stay within the token's hourly requests.`);
  for (const { name, missingLog, analysis } of read.filter(({ isUnread }) => !isUnread)) {
    for (const warning of missingLog ? [missingLog] : analysis.warnings)
      context.warnings.add(`The log of ${name}: ${warning}`);
  }
  const isCancelled = run.conclusion === "cancelled";
  const failed = read.filter((job) => !isCheckRun(job) && !(isCancelled && wasInterrupted(job)));
  const stopped = jobs.filter((job) => hasFailed(job) || job.conclusion === "cancelled");
  const causes = failed.filter((job) => !isSummaryJob(job, stopped));
  return causes.length > 0 || isCancelled ? causes : failed;
}

/** A job of another run. Undefined if its log is not to be had. */
export async function readEarlierJob(context: RunContext, job: Job, sources: Sources): Promise<FailedJob | undefined> {
  const notices = job.conclusion === "cancelled" ? await listJobNotices(sources.github, job) : [];
  const read = await readJob(context, job, { ...sources, notices, isEarlier: true });
  return read.missingLog && !read.notice ? undefined : read;
}

function byEnd(a: Job, b: Job): number {
  return a.endedAt - b.endedAt || a.id - b.id;
}

/** So that a wide matrix does not crowd out the other jobs. */
function oneLegOfEach(jobs: Job[]): Job[] {
  return jobs.filter((job) => jobs.find(({ name }) => withoutMatrix(name) === withoutMatrix(job.name)) === job);
}

/** GitHub lists a check run that a step created, such as a test reporter's, among the jobs. */
function isCheckRun({ job, missingLog, notice, analysis }: FailedJob): boolean {
  const isRunnersWord = notice?.isTimeout || analysis.infrastructure || NEVER_STARTED.test(notice?.text ?? "");
  return job?.steps.length === 0 && missingLog === NO_LOG && !isRunnersWord;
}

/** A job that is being cancelled may end as failed, with no error of its own. */
function wasInterrupted({ notice, analysis, isUnread }: FailedJob): boolean {
  const isOwnError = ({ isGuess, error }: Failure) => !isGuess && !INTERRUPTED.test(error);
  return !isUnread && !notice?.isTimeout && !analysis.failures.some(isOwnError);
}

/** A job that hits `timeout-minutes` ends as cancelled, like one that fail-fast stops. Only its notice tells them apart. */
async function findTimeouts(context: RunContext, github: GitHub, jobs: Job[]) {
  const cancelled = jobs.filter((job) => job.conclusion === "cancelled").sort((a, b) => durationOf(b) - durationOf(a));
  const timeouts = new Map<Job, string[]>();
  for (const [index, job] of cancelled.entries()) {
    if (index - timeouts.size >= MAX_FALSE_LEADS) break;
    // The rest may have timed out too.
    if (timeouts.size === MAX_TIMEOUTS) return { timeouts, unasked: cancelled.slice(index) };
    const notices = await orWarn(context, "Whether a cancelled job timed out", listJobNotices(github, job));
    if (!notices) break;
    if (notices.some((notice) => TIMEOUT.test(notice))) timeouts.set(job, notices);
  }
  return { timeouts, unasked: [] };
}

async function readJob(
  context: RunContext,
  job: Job,
  { github, logs, notices: known, isEarlier }: Sources & { notices?: string[]; isEarlier?: boolean },
): Promise<FailedJob & { job: Job }> {
  const url = job.url ?? undefined;
  const log = await logs(job, { patient: !isEarlier && job.steps.length > 0 }).then(
    async (source) => ({ source, analysis: await analyseLog(source) }),
    (error) => (error instanceof GitHubError && error.kind === "budget" ? undefined : { missingLog: whyNoLog(error) }),
  );
  context.signal.throwIfAborted();
  if (!log) return unreadJob(job);
  const notices =
    known ?? ("source" in log ? [] : await orWarn(context, "The runner's notices", listJobNotices(github, job)));
  const text = context.redact(visible(notices?.join("\n") ?? ""));
  const said = textSource(`${job.name} (runner's notice)`, text, url);
  const isTimeout = TIMEOUT.test(text) || job.conclusion === "timed_out";
  const step = job.steps?.find(({ conclusion }) => conclusion === "failure" || conclusion === "cancelled")?.name;
  const read = {
    name: job.name,
    job,
    tests: [],
    notice: text || isTimeout ? { source: said, text, isTimeout } : undefined,
  };
  if ("source" in log) return { ...read, ...log, step: step ?? log.analysis.failedStep };
  return { ...read, ...log, step, source: said, analysis: await analyseLog(said) };
}

async function unreadJob(job: Job): Promise<FailedJob & { job: Job }> {
  const source = textSource(job.name, "", job.url);
  const missingLog = "The log was not read.";
  return { name: job.name, job, tests: [], source, analysis: await analyseLog(source), missingLog, isUnread: true };
}

export function whyNoLog(error: unknown): string {
  const status = error instanceof GitHubError ? error.status : undefined;
  if (status === 410) return "The log has expired.";
  if (status === 404) return NO_LOG;
  return `The log could not be read. ${messageOf(error)}`;
}
