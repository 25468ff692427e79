import type { Job } from "../../../github/jobs.ts";
import type { FailedJob } from "../failed-job.ts";

/** Set-up and one small script. */
const SHORT_LOG_LINES = 200;

const NAME =
  /(?<![a-z])(ci|all|required|status|results?|success|green|done|gate|summary|conclusion|final|complete|ok|pass(ed)?)(?![a-z])/i;
const WORDS =
  /alls-green|needs\.\S+\.result|"result": *"(failure|cancelled)"|\b(jobs?|checks?|dependenc(y|ies))\b.{0,40}\b(failed|not (succeed|pass))|["'](failure|cancelled)["'] *!?==? *["']?(success|failure)/i;
const ONLY_EXITS = /^(?:Run )?(?:exit [1-9]\d*|false)$/;
/** What the Action says last when a patrol's checks fail. */
const PATROL_ENDING = /^(?:##\[error\])?Not healthy: /;

/** Whether a job failed only because it collects the results of others, as one made for branch protection does. */
export function isSummaryJob(failure: FailedJob, stopped: Job[]): boolean {
  const { name, step = "", job, analysis, missingLog, notice } = failure;
  const startedAt = job?.startedAt;
  const others = stopped.filter((other) => other !== job);
  const hasOwnError = analysis.failures.some(({ isTest, place }) => isTest || place) || analysis.infrastructure;
  if (others.length === 0 || missingLog || notice || hasOwnError || analysis.lineCount > SHORT_LOG_LINES) return false;
  if ([step, analysis.failedStep ?? ""].some((command) => ONLY_EXITS.test(command))) return true;
  if (startedAt && !others.some((other) => other.endedAt <= startedAt)) return false;
  const saysNothing = analysis.failures.every(({ isGuess }) => isGuess);
  return analysis.excerpt(4000).some(({ text }) => WORDS.test(text)) || (saysNothing && NAME.test(name));
}

/** A patrol of ours turns its job red on purpose, and has an issue of its own for what it found. */
export function isOwnPatrol({ analysis }: FailedJob): boolean {
  const lines = analysis.excerpt(50_000).map(({ text }) => text);
  const isOurs = /agent-reach/i.test(analysis.failedStep ?? "") || lines.some((text) => /agent-reach/i.test(text));
  return isOurs && lines.some((text) => PATROL_ENDING.test(text));
}
