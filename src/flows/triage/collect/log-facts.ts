import type { Line } from "../../../core/evidence/source.ts";
import type { Failure } from "../../../logs/failure.ts";
import { type FailedJob, failuresIn } from "../failed-job.ts";
import type { JobLog } from "../judge/history.ts";
import { followsFailedStep, unclaimedLines } from "./unclaimed-lines.ts";

/** The runner's set-up and the checkout come early in a job. */
const MAX_LINES = 2000;

/** A log as the history holds it. With `sha`, only a checkout of that commit says what the run built on. */
export function logOf(job: FailedJob, run: { name: string; sha?: string }): JobLog {
  const { analysis } = job;
  const head = readHead(analysis.lines, run.sha);
  if (job.job?.conclusion === "success") return { ...head, failures: [], runs: [] };
  return {
    ...head,
    failures: failuresIn(job, run.name),
    // Most logs are never asked how far their tools got.
    get runs() {
      return analysis.runs;
    },
    infrastructure: analysis.infrastructure,
    isFaultLate: analysis.infrastructure && followsFailedStep(analysis.lines, analysis.infrastructure.line),
    isUnread: job.isUnread,
    isPartial: analysis.unread !== undefined,
  };
}

/** Where a log of this run shares a failure with an earlier one, notes what else each of them printed. */
export function noteUnclaimed([ours, ourLog]: [FailedJob, JobLog], [earlier, log]: [FailedJob, JobLog]) {
  // A flaky test compares other values each time, so its name is enough.
  const keyOf = ({ isTest, subject, identity }: Failure) => (isTest ? subject : identity);
  const keys = new Set(log.failures.map(keyOf));
  if (!ourLog.failures.some((failure) => keys.has(keyOf(failure)))) return;
  // Further there, since a line that moves by a few places is not new.
  log.unclaimed ??= unclaimedLines(earlier, { reach: 3 });
  ourLog.unclaimed ??= unclaimedLines(ours, { reach: 1 });
}

/** The checkout prints the subject of the merge commit that GitHub made for the run. */
function readHead(lines: readonly Line[], sha?: string): Pick<JobLog, "builtOn" | "mergeSha" | "lacksSecrets"> {
  const head = lines.slice(0, MAX_LINES);
  // Only the first of each counts, since the job's own steps could print another.
  const first = (pattern: RegExp) => head.find(({ text }) => pattern.test(text))?.text.match(pattern) ?? [];
  const [, secrets] = first(/^Secret source: (\w+)$/);
  const [, mergeSha, builtOn] = first(new RegExp(`^HEAD is now at (\\w+) Merge ${sha ?? "\\w{40}"} into (\\w{40})$`));
  return { builtOn, mergeSha, lacksSecrets: secrets === "None" || secrets === "Dependabot" };
}
