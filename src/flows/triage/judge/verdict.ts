import type { Fact } from "../../../core/report/report.ts";
import { hasFailed } from "../../../github/runs.ts";
import { type History, isKin } from "../collect/history.ts";
import { isVague } from "../collect/unread-lines.ts";
import type { JobFailure } from "../failed-job.ts";
import { baseJudge, unreadFailures } from "./against-base.ts";
import { type Judgement, judgeByRule } from "./by-rule.ts";
import { earlierFlake, passOnThisCommit } from "./flakes.ts";
import { signatureOf } from "./signature.ts";

/** Chance does not strike more legs of a matrix than this at once. */
const MAX_FLAKY_JOBS = 2;

/** What our own posts know of failures, by their signatures. */
export interface Known {
  /** What shows each to be flaky. */
  flakes?: Map<string, Fact>;
  /** The run in which the pull request last failed that way, if it has not passed since. */
  failing?: Map<string, number>;
}

/** Whose fault each failure is. */
export async function judge(failures: JobFailure[], history: History, known: Known = {}) {
  const judgements = new Map<JobFailure, Judgement>();
  const byBase = baseJudge(failures, history);
  // The base is asked first, so that it is the search for flakes that gives way when requests run out.
  for (const failure of failures) {
    const byRule = judgeByRule(failure);
    judgements.set(failure, byRule.verdict === "unknown" ? await byBase(failure) : byRule);
  }
  const times = new Map<string, number>();
  for (const signature of failures.map(signatureOf)) times.set(signature, (times.get(signature) ?? 0) + 1);
  for (const [failure, judgement] of judgements) {
    if (judgement.verdict === "flaky") continue;
    const isRepeated = await failedBefore(failure, history);
    if (isRepeated || judgement.verdict === "infrastructure") {
      judgements.set(failure, { ...judgement, isRepeated });
      continue;
    }
    const signature = signatureOf(failure);
    const isTwiceInARow = history.isOnBase
      ? judgement.verdict === "pre-existing"
      : (known.failing?.get(signature) ?? history.run.id) !== history.run.id;
    // An attempt that could not be read may have failed in the same way.
    const isUnsure = history.run.attempt > 1 && history.isCutShort;
    const isTelling = !failure.isGuess && failure.error !== "";
    const mayBeChance =
      failure.jobs.length <= MAX_FLAKY_JOBS && times.get(signature) === 1 && !isTwiceInARow && !isUnsure;
    const proof = await passOnThisCommit(failure, history);
    // Our posts keep too little of a vague failure to know it again.
    const remembered = isVague(failure) ? undefined : known.flakes?.get(signature);
    const basis = proof ?? (isTelling && mayBeChance && (remembered ?? (await earlierFlake(failure, history))));
    if (basis) judgements.set(failure, { verdict: "flaky", basis, isProven: Boolean(proof) });
  }
  return new Map([...judgements, ...(await unreadFailures(judgements, history))]);
}

async function failedBefore(failure: JobFailure, history: History): Promise<boolean> {
  const { run } = history;
  if (run.attempt === 1) return false;
  const before = { ...run, attempt: run.attempt - 1 };
  // The identity is enough here, since this takes an excuse away.
  if (!failure.isGuess) return (await history.failuresLike(failure, before)).identities.has(failure.identity);
  return (await history.jobsOf(before))?.some((job) => isKin(failure, job) && hasFailed(job)) ?? false;
}
