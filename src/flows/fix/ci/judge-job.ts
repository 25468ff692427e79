import { oneLine } from "../../../core/report/inert.ts";
import { count, someOf } from "../../../core/report/phrases.ts";
import type { Job } from "../../../github/jobs.ts";
import { hasFailed } from "../../../github/runs.ts";
import type { LogAnalysis } from "../../../logs/analyse.ts";
import type { Failure } from "../../../logs/failure.ts";
import { headlineOf } from "../../../logs/group.ts";
import { seenToPass } from "../../../logs/runs/seen-to-pass.ts";
import { isAlike, isNew, type ReportedFailure } from "../proof/reported.ts";

/** What a job on the draft showed of the failures that the patch is for. `text` follows the job's name. */
export interface JobResult {
  kind: "passed" | "failed" | "unseen";
  text: string;
}

interface JobRun {
  job?: Pick<Job, "conclusion" | "steps">;
  /** Read only for a job that failed. */
  log?: Pick<LogAnalysis, "failures" | "runs" | "unread">;
}

export function judgeJob(reported: ReportedFailure[], before: JobRun, { job, log }: JobRun): JobResult {
  const wanted = reported.some(isNew) ? reported.filter(isNew) : reported;
  const names = someOf([...new Set(wanted.flatMap(({ subject }) => (subject ? [`\`${subject}\``] : [])))], 5);
  if (!job) return { kind: "unseen", text: "was not part of the run." };
  const stepsThatFailed = before.job?.steps.filter(hasFailed).map(({ name }) => name) ?? [];
  const sameSteps = job.steps.filter(({ name }) => stepsThatFailed.includes(name));
  if (job.conclusion === "success") {
    const skipped = sameSteps.find(({ conclusion }) => conclusion === "skipped");
    if (skipped) return { kind: "unseen", text: `skipped the step that had failed, "${skipped.name}".` };
    return { kind: "passed", text: names ? `passed. It had failed on ${names}.` : "passed." };
  }
  if (!hasFailed(job)) return { kind: "unseen", text: `ended as ${job.conclusion}.` };

  const failures = log?.failures.filter(({ passedOnRetry }) => !passedOnRetry) ?? [];
  const isWanted = (failure: Failure) => wanted.some((one) => isAlike(failure, one));
  const earlier = before.log?.failures ?? [];
  // A report names only the first few failures of a cause.
  const causes = earlier.filter(isWanted).map(({ cause }) => cause);
  const toMend = earlier.filter(({ cause }) => causes.includes(cause));
  const still = failures.filter(
    (failure) => isWanted(failure) || toMend.some(({ identity }) => identity === failure.identity),
  );
  if (!log || failures.length === 0) return { kind: "failed", text: "failed, and its log does not say why." };
  if (still.length > 0 || wanted.length === 0)
    return { kind: "failed", text: `still fails: ${headline(still.length > 0 ? still : failures)}` };

  const stepsPassed = sameSteps.length > 0 && sameSteps.every(({ conclusion }) => conclusion === "success");
  const wereSeen = stepsPassed || (toMend.length > 0 && toMend.every((failure) => seenToPass(failure, log.runs)));
  const fate = `${names || "What had failed"} ${wereSeen ? "was" : "was not"} seen to pass.`;
  const fresh = failures.filter(({ identity }) => !earlier.some((old) => old.identity === identity));
  if (fresh.length > 0) return { kind: "failed", text: `fails in another way: ${headline(fresh)} ${fate}` };
  const left = `still has ${count(failures.length, "failure")} from before, which the patch was not for. ${fate}`;
  return { kind: wereSeen && !log.unread ? "passed" : "unseen", text: left };
}

function headline([first, ...others]: Failure[]): string {
  const text = oneLine(first ? headlineOf([first]) : "", 200).replace(/\.$/, "");
  return `${text}${others.length > 0 ? `, and ${others.length} more` : ""}.`;
}
