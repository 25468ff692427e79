import { type History, type Inquiry, ownJob, type RunFailure } from "./history.ts";
import { because, isExcuse, type Judgement, where } from "./judgement.ts";
import { firstResult, onBase } from "./record.ts";
import { ancestorsOf, descendantsOf, earlierAttemptsOf } from "./relatives.ts";
import { failedAlike, type Result, resultIn } from "./result.ts";
import { RULES } from "./rules.ts";

/** Judges by what the history holds, and says what else it would have looked at, most needed first. */
export function judge(history: History, failure: RunFailure) {
  const inquiry: Inquiry = { history, failure, missing: [], searches: [] };
  const judgement = withCircumstances(inquiry, firstRuling(inquiry));
  return { judgement, missing: inquiry.missing, searches: inquiry.searches };
}

function firstRuling(inquiry: Inquiry): Judgement {
  const { history, failure } = inquiry;
  for (const rule of RULES) {
    const judgement = rule(inquiry);
    if (!judgement) continue;
    const isPartial = failure.jobs.some(({ name }) => ownJob(history, name).log?.isPartial);
    if (!isPartial || !isExcuse(judgement.verdict) || failure.passedOnRetry) return judgement;
    const text = `${judgement.basis?.text}, but the log was too large to read whole, and may hold more`;
    return { verdict: "unknown", basis: { ...judgement.basis, text } };
  }
  const [run] = ancestorsOf(history).flatMap(({ runs }) => runs);
  if (!run) return because("unknown", `There is no earlier run on ${history.base} to compare with`);
  const last: Result = { run, outcome: "untested" };
  return because("unknown", `It was not seen to pass or to fail on ${where(last)}, or in the runs before`, last);
}

/** What does not change the verdict, but does change the advice and the suspects. */
function withCircumstances(inquiry: Inquiry, judgement: Judgement): Judgement {
  const { history, failure } = inquiry;
  const { verdict } = judgement;
  if (failure.passedOnRetry || ownJob(history, failure.jobs[0].name).log?.isUnread) return judgement;
  const [attempt] = verdict === "flaky" ? [] : earlierAttemptsOf(history.run);
  const later = history.isOnBase || verdict === "pre-existing" ? descendantsOf(history) : [];
  const base = history.isOnBase && !isExcuse(verdict) ? onBase(inquiry) : undefined;
  return {
    ...judgement,
    isRepeated: attempt && failedAlike(resultIn(inquiry, attempt)),
    isRepaired: firstResult(inquiry, later)?.outcome === "passed",
    lastWithout: base && (verdict === "new" || !failedAlike(base)) ? base.run : undefined,
  };
}
