// Reads from GitHub the history that one run's failures are judged by.
import { SHOWN_FINDINGS } from "../../../core/report/phrases.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import { unlessMissing } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { listPullFiles, MAX_LISTED_FILES } from "../../../github/pulls.ts";
import { listFirstParents } from "../../../github/repository.ts";
import {
  getRunByOrder,
  isBranchRun,
  isOwnCode,
  isPullRun,
  listRuns,
  type Run,
  testsItsCommit,
} from "../../../github/runs.ts";
import type { Case } from "../case.ts";
import type { FailedJob, JobFailure } from "../failed-job.ts";
import { type History, type JobLog, keyOf, type Read } from "../judge/history.ts";
import { claimedFixes } from "../stored/claimed-fixes.ts";
import { NEEDS } from "./budget.ts";
import { completeHistory } from "./complete-history.ts";
import { queueEntryOf } from "./destination.ts";
import { readEarlierJob } from "./failed-jobs.ts";
import { logOf, noteUnclaimed } from "./log-facts.ts";
import { readTestReports } from "./test-reports.ts";

/** However many issues are due, the base's run and its log are read. */
const MIN_READS = 3;
const PAGE_RUNS = 100;

export async function collectHistory(context: RunContext, of: Case, failures: JobFailure[]): Promise<History> {
  const { github, repository, run, place, jobs, failed, memory } = of;
  const base = place.pull?.base.branch ?? ((place.kind === "branch" && run.branch) || repository.defaultBranch);
  const isOnBase = isBranchRun(github, run) && run.branch === base;
  const logs = new Map<FailedJob, JobLog>();
  for (const job of failed) logs.set(job, logOf(job, run));
  const [runs = [], changed, builtOn] = await Promise.all([
    orWarn(context, "History", listRelatedRuns(of, base)),
    place.pull && orWarn(context, "What changed", listPullFiles(github, place.pull)),
    isOnBase || !testsItsCommit(run) ? undefined : findBuiltOn(of, base, [...logs.values()]),
  ]);
  const answers = new Map<string, unknown>([[keyOf({ kind: "jobs", of: run }), jobs]]);
  for (const [{ job }, log] of logs) if (job) answers.set(keyOf({ kind: "log", of: job }), log);
  const { defaultBranch } = repository;
  const flakes = memory.flakes?.filter(({ workflow }) => workflow === run.name) ?? [];
  const quarantines = memory.quarantines?.filter(({ workflow }) => workflow === run.name);
  const ofChange = {
    builtOn,
    changed,
    hasUnlistedFiles: changed && changed.length >= MAX_LISTED_FILES,
    claimed: claimedFixes(place.pull?.description ?? "", memory),
  };
  const history = { run, failures, base, defaultBranch, isOnBase, ...ofChange, runs, flakes, quarantines, answers };

  const issues = isOnBase ? Math.min(new Set(failures.map(({ cause }) => cause)).size, SHOWN_FINDINGS) : 1;
  const reserve = Math.max(0, Math.min(NEEDS.furtherIssue * (issues - 1), github.requestsLeft - MIN_READS));
  const isWhole = await completeHistory(history, {
    read: (read) => orWarn(context, "History", readForHistory(context, of, read, logs)),
    hasRequestsLeft: () => github.requestsLeft > reserve,
  });
  if (!isWhole) context.warnings.add("Part of the history, to stay within the token's hourly requests.");
  return history;
}

/** A fork can make its runs say anything, so it speaks only for itself. */
async function listRelatedRuns({ github, run }: Case, base: string): Promise<Run[]> {
  const { workflowId } = run;
  const recent = await listRuns(github, { workflowId });
  const ofBase = recent.length < PAGE_RUNS ? [] : await listRuns(github, { workflowId, branch: base });
  const isOwnBranch = (other: Run) =>
    isPullRun(other) && other.headRepository === run.headRepository && other.branch === run.branch;
  return [...new Map([...recent, ...ofBase].map((one) => [one.id, one])).values()]
    .filter((other) => testsItsCommit(other) && (isOwnCode(github, other) || isOwnBranch(other)))
    .sort((a, b) => b.id - a.id);
}

async function findBuiltOn({ run, place: { pull }, compare }: Case, base: string, logs: JobLog[]) {
  const queued = queueEntryOf(run);
  if (queued) return queued.builtOn;
  if (isPullRun(run)) return logs.find(({ builtOn }) => builtOn)?.builtOn ?? pull?.base.sha;
  // A push tests the branch by itself.
  const mergeBase = (await compare(pull?.base.sha ?? base, run.sha).catch(() => undefined))?.mergeBase;
  return mergeBase && mergeBase !== run.sha ? mergeBase : pull?.base.sha;
}

/** A commit that a forced push has removed is missing, and that is no fault. */
export async function readForHistory(
  context: RunContext,
  of: Case,
  read: Read,
  own = new Map<FailedJob, JobLog>(),
): Promise<unknown> {
  const { github } = of;
  if (read.kind === "attempt") return unlessMissing(getRunByOrder(github, read.of));
  if (read.kind === "jobs") return unlessMissing(listJobs(github, read.of));
  if (read.kind === "log") return readEarlierLog(context, of, read.of, own);
  if (read.kind === "reports") return readTestReports(context, github, read.of, of.failed);
  if (read.kind === "ancestors") return listFirstParents(github, read.of).catch(() => undefined);
  const { from, to, pull } = read.of;
  if (pull) return unlessMissing(listPullFiles(github, { number: pull }));
  return (await unlessMissing(of.compare(from, to)))?.files;
}

async function readEarlierLog(context: RunContext, of: Case, job: Job, own: Map<FailedJob, JobLog>) {
  const earlier = await readEarlierJob(context, job, of);
  if (!earlier) return undefined;
  const log = logOf(earlier, { name: of.run.name });
  for (const ours of own) noteUnclaimed(ours, [earlier, log]);
  return log;
}
