import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { Case } from "../case.ts";
import { answerMerge, type JudgedRun, jobsSkippedLate, type MergeAnswer } from "../judge/merge.ts";
import { jobsNeverDue } from "./workflow-files.ts";

/** Reads the workflow's file only where a skipped job is all that stands between the run and `clear`. */
export async function findMergeAnswer(
  context: RunContext,
  { github, run, jobs, failed }: Case,
  { history, judgements }: Pick<JudgedRun, "history" | "judgements">,
): Promise<MergeAnswer> {
  const judged = { history, judgements, jobs, failed };
  const skipped = jobsSkippedLate(jobs);
  const atBest = answerMerge({ ...judged, neverDue: skipped.map(({ name }) => name) });
  if (skipped.length === 0) return atBest;
  const neverDue =
    atBest.kind === "clear" ? await orWarn(context, "The workflow's file", jobsNeverDue(github, run, skipped)) : [];
  return answerMerge({ ...judged, neverDue });
}
