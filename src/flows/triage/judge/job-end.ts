// Whether a failed job ran to its end, so that it holds no failure but those that we read.
import type { Line } from "../../../core/evidence/source.ts";
import { clip } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import type { Job } from "../../../github/jobs.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { FailedJob } from "../failed-job.ts";

/** `summaries` are the last words of its runners. A `doubt` is a sentence that also says what would settle it. */
export type JobEnd = { job: string; summaries: [Line, ...Line[]] } | { job: string; doubt: string };

/** More tests than this with one error share a broken fixture or service, and have tested nothing. */
const MAX_TESTS_OF_ONE_CAUSE = 20;
const TEST_FILE = /^[^\s:]+\.(?:[cm]?[jt]sx?|py|rb)$/;
const FAILED_COUNT = /\b(\d+) (?:failed|failures?|errors?)\b|\b(?:Failures|Errors|Failed): +(\d+)/g;
/** A runner fails for these too, and names no test. */
const OTHER_REASON =
  /^(?:FAIL Required test coverage|ERROR: Coverage |Jest: .{0,200}coverage threshold)|^\W{0,40}Unhandled Errors?\b/;

export function endOf(failed: FailedJob, all: Failure[]): JobEnd {
  const failures = all.filter(({ passedOnRetry }) => !passedOnRetry);
  const doubt = whyUnread(failed) ?? whyCutShort(failed, failures) ?? whyMoreMayHaveFailed(failed, failures);
  const [first, ...others] = doubt ? [] : failed.analysis.runs.flatMap(({ end }) => end ?? []);
  if (first) return { job: failed.name, summaries: [first, ...others] };
  return { job: failed.name, doubt: doubt ?? notSeenToEnd(failed) };
}

function whyUnread({ name, missingLog, notice, analysis, isUnread }: FailedJob): string | undefined {
  if (notice?.isTimeout) return `${name} timed out, so the rest of it never ran. It needs a run that finishes`;
  if (isUnread) return "Too many jobs failed to read every log. It needs a run in which fewer do";
  if (missingLog) return `${name} has no log to read. Rerun it for a new one`;
  return analysis.unread && `The log of ${name} could not be read whole, and may hold more failures`;
}

function whyCutShort(failed: FailedJob, failures: Failure[]): string | undefined {
  const { name, job, analysis } = failed;
  const settle = "Once that failure is gone, a new run will tell";
  if (failures.some(({ category }) => category === "infrastructure"))
    return `${name} was stopped before its tests had all run. It needs a run that gets through`;
  if (failures.some(isBuildError))
    return `${name} has a build error or could not load, so its tests did not all run. ${settle}`;
  const stopped = analysis.runs.find(({ stop }) => stop);
  if (stopped) return `${stopped.tool} stopped early in ${name}, so the rest never ran. ${settle}`;
  const step = job && skippedStepOf(job);
  if (step)
    return `${name} skipped its step "${clip(step, 80)}" after the failure, so that never ran. Give it \`if: \${{ !cancelled() }}\`, or wait for a run without that failure`;
  const isOfARun = ({ scope, isFromReport, isTest, category }: Failure) =>
    (isTest || category === "lint") && (isFromReport || analysis.runs.some((run) => run.scope === scope));
  if (!failures.every(isOfARun) || !runsOf(failed, failures).every(({ end }) => end)) return notSeenToEnd(failed);

  const { unreached } = analysis;
  const command = unreached && `\`${clip(unreached.command, 80)}\``;
  if (unreached?.kind === "skipped") return `${name} failed before ${command}, so that never ran. ${settle}`;
  return (
    unreached &&
    `In ${name}, ${command} may have had more to run. Call the test runner last in its step, so that it goes on after a failure`
  );
}

function whyMoreMayHaveFailed(failed: FailedJob, failures: Failure[]): string | undefined {
  const { name, job, analysis } = failed;
  const read = "Read its log";
  const failedSteps = job?.steps.filter(({ conclusion }) => conclusion === "failure") ?? [];
  if (failedSteps.length > Math.max(1, new Set(failures.flatMap(({ step }) => step ?? [])).size))
    return `${name} failed in ${failedSteps.length} steps, and not each shows why. ${read}`;
  const tests = failures.filter(({ isTest }) => isTest);
  const counted = runsOf(failed, failures)
    .flatMap(({ end }) => [...(end?.text.matchAll(FAILED_COUNT) ?? [])])
    .reduce((sum, [, before, after]) => sum + Number(before ?? after), 0);
  if (tests.length > 0 && counted > failures.length)
    return `${name} counts ${count(counted, "failure")}, and only ${failures.length} could be read. ${read}`;
  const other = analysis.lines.find(({ text }) => OTHER_REASON.test(text));
  if (other) return `${name} also says "${clip(other.text, 100)}". ${read}`;
  const sizes = new Map<string, number>();
  for (const { cause } of tests) sizes.set(cause, (sizes.get(cause) ?? 0) + 1);
  const most = Math.max(0, ...sizes.values());
  if (most <= MAX_TESTS_OF_ONE_CAUSE) return undefined;
  return `${most} tests of ${name} stop at one error, so they tested nothing. Once that is gone, a new run will tell`;
}

/** One runner's summary may read like another's, so only the tools that failed are asked. */
function runsOf({ analysis }: FailedJob, failures: Failure[]) {
  return analysis.runs.filter((run) => failures.some(({ tool, isFromReport }) => isFromReport || tool === run.tool));
}

function notSeenToEnd({ name }: FailedJob): string {
  return `Nothing in the log of ${name} shows that it ran to its end. It needs a run that passes`;
}

/** A test file that fails as a whole did not load, and none of its tests ran. */
function isBuildError({ category, subject = "" }: Failure): boolean {
  return (
    ["compile", "dependency", "configuration"].includes(category) || (category !== "lint" && TEST_FILE.test(subject))
  );
}

/** An action's own clean-up is skipped after any failure, and checks nothing. */
function skippedStepOf({ steps }: Job): string | undefined {
  const failedAt = steps.findIndex(({ conclusion }) => conclusion === "failure");
  const isCleanUp = (name: string) => name.startsWith("Post Run ") || steps.some((one) => name === `Post ${one.name}`);
  const hasRun = (conclusion?: string) => conclusion === "success" || conclusion === "failure";
  return steps.slice(failedAt + 1).find(({ name, conclusion }) => !hasRun(conclusion) && !isCleanUp(name))?.name;
}
