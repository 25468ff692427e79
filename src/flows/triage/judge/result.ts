// What became of one failing test in another run.
import type { Job } from "../../../github/jobs.ts";
import { hasFailed, type Run } from "../../../github/runs.ts";
import type { Failure } from "../../../logs/failure.ts";
import { isPassedInReport } from "../../../logs/reports/merge.ts";
import { seenToPass } from "../../../logs/runs/seen-to-pass.ts";
import { answerTo, asSearch, type Inquiry, type JobLog, lookUp, ownJob } from "./history.ts";
import { isMissingFrom, renamesBetween, withoutShard } from "./job-names.ts";
import { isTimeout } from "./nature.ts";
import { isInSameFile, isSameKind, signatureOf, storedOf, suiteOf } from "./sameness.ts";

/** Of one matrix in one run. Further legs that failed are taken to have failed as these did. */
const MAX_LOGS = 2;
const MAX_SHARD_LOGS = 6;

/** In the order in which one leg of a matrix speaks for the others. */
const OUTCOMES = [
  /** It failed in this very way. */
  "same",
  /** It failed with this kind of error, but other values or details. */
  "alike",
  /** The test failed with another error. */
  "different",
  "passed",
  /** The job got as far as a failure that this run has too, and did not name it. That is less than a pass. */
  "absent",
  /** The job was cancelled, is still running, stopped before the test, or could not be read. */
  "untested",
  /** The workflow chose not to run it, as a path filter does. */
  "skipped",
] as const;

export interface Result {
  run: Run;
  outcome: (typeof OUTCOMES)[number];
  job?: Job;
  /** The failures there that are the same or alike. */
  failures?: Failure[];
  /** A leg that fails now and did not fail this way there, though another leg did. */
  spared?: Result;
}

export const hasResult = ({ outcome }: Result) => outcome !== "untested" && outcome !== "skipped";
export const failedAlike = ({ outcome }: Result) => outcome === "same" || outcome === "alike";

export function resultIn(inquiry: Inquiry, run: Run): Result {
  const { failure } = inquiry;
  const jobs = jobsOf(inquiry, run);
  if (jobs.length === 0) return { run, outcome: "untested" };
  const suite = suiteOf(failure.jobs[0].name);
  const ofSuite = jobs.filter(({ name }) => suiteOf(name) === suite);
  if (ofSuite.length === 0) return { run, outcome: wasLeftOut(run, jobs) ? "skipped" : "untested" };

  // One test is never in two shards, so where two have this failure, each counts as a leg of its own.
  const ownLegs = new Set(failure.jobs.map(({ name }) => withoutShard(name, ofSuite)));
  const legOf = ({ name }: { name: string }) =>
    ownLegs.size < failure.jobs.length ? name : withoutShard(name, ofSuite);
  const isOwn = (job: Job) => failure.jobs.some((own) => legOf(own) === legOf(job));
  const closeness = (job: Job) => Number(isOwn(job)) + Number(failure.jobs.some(({ name }) => name === job.name));
  const failed = ofSuite.filter(hasFailed).sort((a, b) => closeness(b) - closeness(a));
  const unread = failed.slice(legOf(failure.jobs[0]) === failure.jobs[0].name ? MAX_LOGS : MAX_SHARD_LOGS);

  const legs = new Map<string, Job[]>();
  for (const job of ofSuite) if (!legs.get(legOf(job))?.push(job)) legs.set(legOf(job), [job]);
  const results = [...legs.values()].flatMap((shards): Result[] => {
    const read = shards.filter((job) => !unread.includes(job));
    const all = read.map((job): Result => ({ run, job, ...outcomeIn(inquiry, run, job, jobs) })).sort(byOutcome);
    // Any shard may hold the test, so one that passed shows nothing while another has no result.
    const isWhole = read.length === shards.length && all.every(hasResult);
    return all.slice(0, 1).map((one) => (one.outcome === "passed" && !isWhole ? { ...one, outcome: "untested" } : one));
  });
  const [best = { run, outcome: "untested" }] = results.sort(byOutcome);
  const own = results.filter(({ job }) => job && isOwn(job));
  if (best.outcome !== "same") return own[0] ?? best;
  const spared = own.find((one) => hasResult(one) && one.outcome !== "same");
  return { ...(own[0]?.outcome === "same" ? own[0] : best), spared };
}

function byOutcome(a: Result, b: Result): number {
  return OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome);
}

/** The jobs of another run. If the failure's job has been renamed since, it has its present name here. */
function jobsOf(inquiry: Inquiry, run: Run): Job[] {
  const { history, failure } = inquiry;
  const jobs = lookUp(inquiry, "jobs", run) ?? [];
  if (!isMissingFrom(jobs, failure.jobs[0].name)) return jobs;
  const ours = answerTo(history, "jobs", history.run) ?? [];
  if (!jobs.some(({ name }) => isMissingFrom(ours, name))) return jobs;
  const files = history.changed ?? lookUp(asSearch(inquiry), "files", { from: run.sha, to: history.run.sha });
  const renames = renamesBetween(jobs, ours, files ?? []);
  return jobs.map((job) => ({ ...job, name: renames.find(({ old }) => old === job)?.now.name ?? job.name }));
}

/** A job is also skipped when one that it needs has failed or was cancelled, and that says nothing of what changed. */
function wasLeftOut(run: Run, jobs: Job[], skipped?: Job): boolean {
  if (!skipped) return run.conclusion === "success" || hasFailed(run);
  const hasStopped = (job: Job) => hasFailed(job) || job.conclusion === "cancelled";
  return !jobs.some((job) => hasStopped(job) && job.endedAt > 0 && job.endedAt <= skipped.startedAt);
}

function outcomeIn(inquiry: Inquiry, run: Run, job: Job, jobs: Job[]): Pick<Result, "outcome" | "failures"> {
  const { history, failure } = inquiry;
  if (job.conclusion === "skipped") return { outcome: wasLeftOut(run, jobs, job) ? "skipped" : "untested" };
  const ours = failure.jobs.find(({ name }) => name === job.name) ?? failure.jobs[0];
  const steps = endingsOfFailedSteps(ownJob(history, ours.name).job, job);
  const allSteps = (ending: string) => steps.length > 0 && steps.every((one) => one === ending);
  if (job.conclusion === "success") return { outcome: allSteps("skipped") ? "skipped" : "passed" };
  if (allSteps("success")) return { outcome: "passed" };
  // A job that times out ends as cancelled.
  const isWorthReading = hasFailed(job) || (job.conclusion === "cancelled" && isTimeout(failure));
  if (allSteps("skipped") || !isWorthReading) return { outcome: "untested" };

  const log = lookUp(inquiry, "log", job);
  const inLog = log && outcomeInLog(inquiry, log);
  if (inLog || !failure.isFromReport) return inLog ?? { outcome: "untested" };
  const reports = lookUp(inquiry, "reports", run);
  const inReports = reports && failedAmong(reports.failures, failure);
  const hasPassed = reports && isPassedInReport(failure.subject ?? "", reports.passed);
  return inReports ?? { outcome: hasPassed ? "passed" : "untested" };
}

/** How the steps that failed in `ours` ended in `other`. */
function endingsOfFailedSteps(ours: Job | undefined, other: Job): (string | undefined)[] {
  return (ours?.steps ?? [])
    .filter(({ conclusion }) => conclusion === "failure" || conclusion === "cancelled")
    .flatMap(({ name }) => {
      const namesakes = other.steps.filter((step) => step.name === name);
      return namesakes.length > 0 ? namesakes.map(({ conclusion }) => conclusion) : [undefined];
    });
}

function outcomeInLog({ history, failure }: Inquiry, log: JobLog): Pick<Result, "outcome" | "failures"> | undefined {
  const failed = failedAmong(log.failures, failure);
  if (failed) return failed;
  if (log.isPartial) return undefined;
  if (seenToPass(failure, log.runs)) return { outcome: "passed" };
  if (failure.isGuess || log.runs.some(({ stop }) => stop)) return undefined;
  const isShared = (one: Failure) =>
    !one.isGuess &&
    bySubject(history.failures)
      .get(one.subject)
      ?.some(({ identity }) => identity === one.identity);
  return log.failures.some(isShared) ? { outcome: "absent" } : undefined;
}

function failedAmong(all: Failure[], failure: Failure): Pick<Result, "outcome" | "failures"> | undefined {
  // A name may hold a temporary path, and a timeout names its test only where the log does.
  const candidates = bySubject(all).get(failure.subject) ?? all.filter(({ identity }) => identity === failure.identity);
  const namesakes = candidates.filter(
    (one) => !one.passedOnRetry && one.folder === failure.folder && one.package === failure.package,
  );
  // With no error to compare, nothing shows that two failures are the same.
  const isComparable = isTimeout(failure) || (!failure.isGuess && failure.error !== "");
  const isOtherHang = (one: Failure) =>
    isTimeout(one) && one.subject && failure.subject && one.subject !== failure.subject;
  const same = namesakes.filter(
    (one) => signatureOf(one) === signatureOf(failure) && isInSameFile(one, failure) && !isOtherHang(one),
  );
  if (isComparable && same.length > 0) return { outcome: "same", failures: same };
  if (!failure.isTest) return same.length > 0 ? { outcome: "alike", failures: same } : undefined;
  const tests = namesakes.filter(({ subject }) => subject === failure.subject);
  const alike = tests.filter((one) => !one.error || !failure.error || isSameKind(storedOf(one), storedOf(failure)));
  if (alike.length > 0) return { outcome: "alike", failures: alike };
  return tests.length > 0 ? { outcome: "different" } : undefined;
}

const indexes = new WeakMap<Failure[], Map<string | undefined, Failure[]>>();

/** A log may hold thousands of failures, and each of this run's is looked for among them. */
export function bySubject<One extends Failure>(failures: One[]): Map<string | undefined, One[]> {
  let index = indexes.get(failures);
  if (!index) {
    index = new Map();
    for (const one of failures) if (!index.get(one.subject)?.push(one)) index.set(one.subject, [one]);
    indexes.set(failures, index);
  }
  return index as Map<string | undefined, One[]>;
}
