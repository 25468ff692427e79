import type { Line, Source } from "../../core/evidence/source.ts";
import type { Job } from "../../github/jobs.ts";
import type { LogAnalysis } from "../../logs/analyse.ts";
import { type Failure, failureOf, keepEnds } from "../../logs/failure.ts";
import { fingerprintOf } from "../../logs/fingerprint.ts";
import { mergeFailures } from "../../logs/reports/merge.ts";
import { signatureOf, suiteOf } from "./judge/sameness.ts";

const MAX_SHOWN_LINES = 8;
const NOT_READ = "Not read: too many jobs failed to read every log.";
const READ_THEM = "Read these jobs' logs on the run's page.";

/** One failed job, or one log given by hand. */
export interface FailedJob {
  name: string;
  job?: Job;
  step?: string;
  source: Source;
  analysis: LogAnalysis;
  /** What the runner said of it outside the log. */
  notice?: { source: Source; text: string; isTimeout: boolean };
  /** Why there is no log, as a sentence. `source` then holds the notice, or nothing. */
  missingLog?: string;
  /** The event's requests ran out before its log was asked for. */
  isUnread?: boolean;
  /** From test reports. */
  tests: Failure[];
}

/** A failure, with every leg of the job that it happened in. Its lines are those of the first. */
export interface JobFailure extends Failure {
  jobs: [FailedJob, ...FailedJob[]];
}

/** Each failure once, however many legs of a matrix show it. */
export function failuresOf(jobs: FailedJob[], workflow = ""): JobFailure[] {
  const found = new Map<string, JobFailure>();
  for (const job of jobs) {
    const times = new Map<string, number>();
    for (const failure of failuresIn(job, workflow)) {
      // A compiler can give one error twice in a file, and each counts.
      const signature = signatureOf(failure);
      const nth = (times.get(signature) ?? 0) + 1;
      times.set(signature, nth);
      const key = `${suiteOf(job.name)} ${signature} ${nth} ${failure.passedOnRetry}`;
      if (!found.get(key)?.jobs.push(job)) found.set(key, { ...failure, jobs: [job] });
    }
  }
  return [...found.values()];
}

/** A failure of the job's step of which nothing is known, but perhaps some lines. */
export function failureOfStep(job: FailedJob, workflow: string, lines: Line[] = []): JobFailure {
  const { name, step } = job;
  const shown = lines.slice(0, MAX_SHOWN_LINES).map(({ number, text }) => ({ number, text: keepEnds(text, 400) }));
  const error = shown[0]?.text.replace("##[error]", "") ?? `The step "${step}" failed.`;
  const failure = identifiedByJob(failureOf({ category: "unknown", error }, shown), {
    workflow,
    name,
    ending: `failed at ${step}`,
  });
  return { ...failure, advice: shown.length > 0 ? undefined : "Read that step on the job's page.", jobs: [job] };
}

/** What a step said last differs from run to run, so the job is all that identifies such a failure. */
function identifiedByJob(failure: Failure, { workflow, name, ending }: Record<"workflow" | "name" | "ending", string>) {
  const identity = fingerprintOf({ subject: `${workflow} ${withoutMatrix(name)}`, error: ending });
  return { ...failure, identity, cause: identity, isGuess: true };
}

export function failuresIn(job: FailedJob, workflow: string): Failure[] {
  const { name, step, analysis, tests, notice, missingLog } = job;
  // All unread jobs share this failure, and so make one finding.
  if (job.isUnread)
    return [{ ...failureOf({ category: "unknown", error: NOT_READ }, []), isGuess: true, advice: READ_THEM }];
  const all = mergeFailures(analysis.failures, tests);
  const known = all.filter(({ isGuess }) => !isGuess);
  const ofJob = (failure: Failure, ending: string) => identifiedByJob(failure, { workflow, name, ending });
  if (notice?.isTimeout) {
    const { runningTest: running } = analysis;
    const error = "The job timed out: it ran past its time limit, and GitHub cancelled it.";
    const advice = "See what it was waiting for at the end of its log, or raise timeout-minutes.";
    const lines = running ? [running.line] : (all[0]?.lines ?? []);
    const timeout = { ...failureOf({ category: "timeout", subject: running?.name, error }, lines), advice };
    return [ofJob(timeout, "timed out"), ...known.filter(({ tool }) => tool)];
  }
  // A log given by hand may be that of a job that passed.
  if (known.some(({ passedOnRetry }) => !passedOnRetry)) return known;
  const guess = all.find(({ isGuess }) => isGuess);
  if (!guess && !job.job) return known;
  const error = [guess?.error, missingLog].filter(Boolean).join(" ") || "The log shows no error.";
  const advice = missingLog ? "Open the job's page, or rerun it for a new log." : guess?.advice;
  const unexplained = { ...(guess ?? failureOf({ category: "unknown", error }, [])), error, advice };
  return [ofJob(unexplained, `failed at ${step}`), ...known];
}

/** `test (20, ubuntu)` and `test (22, macos)` are legs of the job `test`. */
export function withoutMatrix(jobName: string): string {
  return jobName.replace(/ \([^()]*\)/g, "");
}
