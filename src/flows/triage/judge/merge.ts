// Whether a change may be merged in spite of its failed run. Only code's own judgements count, and never a model's.
import type { Line } from "../../../core/evidence/source.ts";
import { clip } from "../../../core/report/inert.ts";
import type { Fact } from "../../../core/report/report.ts";
import type { Job } from "../../../github/jobs.ts";
import { hasFailed } from "../../../github/runs.ts";
import type { FailedJob, JobFailure } from "../failed-job.ts";
import type { History } from "./history.ts";
import { endOf } from "./job-end.ts";
import type { Judgement } from "./judgement.ts";
import { whyNotLeftToChance } from "./quarantine.ts";

/** `clear` cannot be made without the end of each failed job, and what excuses each failure. */
export type MergeAnswer =
  | { kind: "clear"; ends: [SeenEnd, ...SeenEnd[]]; excuses: [Fact, ...Fact[]] }
  | { kind: "blocked" }
  | { kind: "unsure"; doubts: [string, ...string[]] };

interface SeenEnd {
  job: string;
  summaries: Line[];
}

export interface JudgedRun {
  history: History;
  jobs: Job[];
  failed: FailedJob[];
  judgements: Map<JobFailure, Judgement>;
  /** Skipped jobs that the workflow would have skipped had nothing failed. */
  neverDue?: string[];
}

export function answerMerge(judged: JudgedRun): MergeAnswer {
  const { history, failed, judgements } = judged;
  const standing = [...judgements].filter(([{ passedOnRetry }]) => !passedOnRetry);
  if (standing.some(([, { verdict }]) => verdict === "new")) return { kind: "blocked" };

  const failuresIn = (job: FailedJob) => [...judgements.keys()].filter(({ jobs }) => jobs.includes(job));
  const ends = failed.map((job) => endOf(job, failuresIn(job)));
  const doubts = [
    ...standing.map(([failure, judgement]) => whyNotExcused(history, failure, judgement)),
    ...ends.map((end) => ("doubt" in end ? end.doubt : undefined)),
    ...unfinishedJobs(judged),
    history.run.conclusion === "cancelled" ? "The run was cancelled. Rerun it" : undefined,
  ];
  const [doubt, ...moreDoubts] = new Set(doubts.flatMap((one) => one || []));
  if (doubt) return { kind: "unsure", doubts: [doubt, ...moreDoubts] };

  const [end, ...moreEnds] = ends.filter((one) => "summaries" in one);
  const [excuse, ...moreExcuses] = standing.flatMap(([, { basis }]) => basis ?? []);
  if (end && excuse) return { kind: "clear", ends: [end, ...moreEnds], excuses: [excuse, ...moreExcuses] };
  return { kind: "unsure", doubts: ["No job shows why the run failed. Read the run's page"] };
}

/** What a report shows of the answer: where each failed job ended, or what would settle it. */
export function reasonsOf(answer: MergeAnswer): string[] {
  if (answer.kind !== "clear") return answer.kind === "unsure" ? answer.doubts : [];
  return answer.ends.map(
    ({ job, summaries }) => `${job} ran to its end, at line ${summaries.at(-1)?.number} of its log`,
  );
}

/** The skipped jobs that may have been waiting for one that failed. Any other was skipped before that had ended. */
export function jobsSkippedLate(jobs: Job[]): Job[] {
  const firstFailure = Math.min(...jobs.filter(hasFailed).map(({ endedAt }) => endedAt));
  return jobs.filter(({ conclusion, startedAt, endedAt }) => {
    const skippedAt = Math.max(startedAt, endedAt);
    return conclusion === "skipped" && (skippedAt === 0 || skippedAt >= firstFailure);
  });
}

function whyNotExcused(history: History, failure: JobFailure, judgement: Judgement): string | undefined {
  const what = failure.subject ? clip(failure.subject, 120) : `the failure in ${failure.jobs[0].name}`;
  switch (judgement.verdict) {
    case "pre-existing":
      return undefined;
    case "flaky": {
      const reason = whyNotLeftToChance(history, failure);
      return reason && `It needs a run in which ${what} passes, since ${reason}`;
    }
    case "infrastructure":
      // The job's own end says the same, once for all of its failures.
      return failure.category === "infrastructure"
        ? undefined
        : `${judgement.basis.text}. ${judgement.advice?.replace(/\.$/, "") ?? "Rerun it"}`;
    default: {
      const rerun = judgement.isRepeated ? "" : ", or a rerun that passes";
      return `Nothing shows whether this change broke ${failure.jobs[0].name}. A run of ${history.base} with the same failure would settle it${rerun}`;
    }
  }
}

function unfinishedJobs({ jobs, failed, neverDue = [] }: JudgedRun): string[] {
  const firstFailure = Math.min(...failed.map(({ job }) => job?.endedAt ?? 0));
  const skipped = jobsSkippedLate(jobs).filter(({ name }) => !neverDue.includes(name));
  return jobs.flatMap((job) => {
    const { name, conclusion, steps, startedAt } = job;
    if (skipped.includes(job))
      return `${name} was skipped after the failure, so it never ran. Once that failure is gone, a new run will tell`;
    if (["success", "skipped", "neutral"].includes(conclusion ?? "") || failed.some((one) => one.job?.id === job.id))
      return [];
    if (!hasFailed(job)) return `${name} did not finish. Rerun it, and let it go on when another job fails`;
    // A test reporter's check run has no steps, and a job that gathers results starts after those that it gathers.
    return steps.length === 0 || startedAt >= firstFailure ? [] : `${name} failed too. Read its log`;
  });
}
