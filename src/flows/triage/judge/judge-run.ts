import type { Line } from "../../../core/evidence/source.ts";
import { type FailedJob, failureOfStep, type JobFailure } from "../failed-job.ts";
import { type History, ownJob } from "./history.ts";
import { judge } from "./judge.ts";
import { because, isExcuse, type Judgement, where } from "./judgement.ts";
import { linesOnlyHere } from "./record.ts";
import { failedAlike, type Result, resultIn } from "./result.ts";

/** Judges each failure. A job whose failures are all excused may hold a new one that no format read, which is added. */
export function judgeRun(history: History, failures: JobFailure[]): Map<JobFailure, Judgement> {
  const judgements = new Map(failures.map((failure) => [failure, judge(history, failure).judgement]));
  const excused = new Map<FailedJob, { failure: JobFailure; base?: Result }>();
  const blamed = new Set<FailedJob>();
  for (const [failure, { verdict, seen: [base] = [] }] of judgements) {
    for (const job of failure.jobs) {
      if (!isExcuse(verdict)) blamed.add(job);
      else if (base && failedAlike(base)) excused.set(job, { failure, base });
      else if (!excused.has(job)) excused.set(job, { failure });
    }
  }
  const hidden = new Map<string, JobFailure>();
  for (const [job, { failure: old, base }] of excused) {
    if (blamed.has(job)) continue;
    const earlier = base && ofSameLeg(history, { ...old, jobs: [job] }, base);
    const signs = earlier ? hiddenFailuresIn(history, job.name, earlier) : failureBeforeFault(history, job.name);
    for (const { step = job.step, lines, judgement } of signs) {
      const failure = failureOfStep({ ...job, step }, history.run.name, lines);
      if (hidden.get(failure.identity)?.jobs.push(job)) continue;
      hidden.set(failure.identity, failure);
      judgements.set(failure, judgement);
    }
  }
  return judgements;
}

/** One leg's result excuses a whole matrix, but each leg's log is best compared with its own. */
function ofSameLeg(history: History, failure: JobFailure, base: Result): Result {
  const own = resultIn({ history, failure, missing: [], searches: [] }, base.run);
  return failedAlike(own) ? own : base;
}

/** A sign of one more failure in a job, which no format read: another step that failed, or more of a script's words. */
interface HiddenFailure {
  step?: string;
  lines?: Line[];
  judgement: Judgement;
}

/** For a job whose failures are all excused. `base` is the earlier failure that excuses them. */
function hiddenFailuresIn(history: History, jobName: string, base: Result): HiddenFailure[] {
  const at = where(base);
  const failed = ownJob(history, jobName).job?.steps.filter(({ conclusion }) => conclusion === "failure") ?? [];
  const steps = (base.job && failed.length > 1 ? failed : []).flatMap(({ name }): HiddenFailure[] => {
    const ending = base.job?.steps.find((step) => step.name === name)?.conclusion;
    if (ending === "failure") return [];
    const [verdict, did] = ending === "success" ? (["new", "passed"] as const) : (["unknown", "did not run"] as const);
    return [{ step: name, judgement: because(verdict, `That step ${did} on ${at}`, base) }];
  });
  // On the base itself, a line that differs from run to run would open an issue.
  // Legs of a matrix print different things, so each is set only beside its own log.
  const lines =
    steps.length > 0 || history.isOnBase || base.job?.name !== jobName ? [] : linesOnlyHere({ history }, jobName, base);
  const text = `The step also printed these lines, and did not on ${at}`;
  return lines.length > 0 ? [{ lines, judgement: because("unknown", text, base) }] : steps;
}

/** A fault may be why later steps failed, but not why an earlier one did. */
function failureBeforeFault(history: History, jobName: string): HiddenFailure[] {
  const { job, log } = ownJob(history, jobName);
  const [first, second] = job?.steps.filter(({ conclusion }) => conclusion === "failure") ?? [];
  if (!log?.isFaultLate || !first || !second) return [];
  const judgement = because("unknown", "That step failed before the fault that stopped a later one");
  return [{ step: first.name, judgement }];
}
