// Reasons why a result on the base may not speak for this change.
import { shortSha } from "../../../core/report/phrases.ts";
import { type Inquiry, lookUp } from "./history.ts";
import { areOnlyDocuments, touches } from "./nature.ts";
import * as record from "./record.ts";
import { runsOn } from "./relatives.ts";
import { bySubject, type Result } from "./result.ts";
import { signatureOf, suiteOf } from "./sameness.ts";

/** The commit that the change builds on, or one before it, if the result `base` may not speak for it. */
export function gapOf({ history }: Inquiry, base: record.BaseResult): string | undefined {
  return base.isUnbuilt ? history.builtOn : base.untested;
}

export function noResultFor(sha: string): string {
  return `A later commit that this builds on, ${shortSha(sha)}, has no finished run of it`;
}

export function filesOf(inquiry: Inquiry, base: Result, to: string) {
  return lookUp(inquiry, "files", { from: base.run.sha, to });
}

/**
 * Whether untested commits of the base, which changed `files`, may be what broke the test. That `isLikely` where the
 * job should have run for them: then only a change to the failure's own code, which they left alone, is blamed.
 */
export function maySpoil(
  inquiry: Inquiry,
  files: ReturnType<typeof filesOf>,
  { isLikely }: { isLikely: boolean },
): boolean {
  const { failure } = inquiry;
  if (!files) return isLikely;
  if (areOnlyDocuments(files, failure)) return false;
  return touches(files, failure) || (isLikely && !touches(record.changedFiles(inquiry), failure));
}

/** The same, for the commits that the base has gained since another run of a pull request. */
export function hasBaseSpoiled(inquiry: Inquiry, other: Result, likelihood: { isLikely: boolean }): boolean {
  const [from, to] = [record.builtOnOf(inquiry, other), inquiry.history.builtOn];
  if (!from || !to) return likelihood.isLikely;
  return from !== to && maySpoil(inquiry, lookUp(inquiry, "files", { from, to }), likelihood);
}

/** Whether the commits from `from` to `to` may have repaired the failure, and this change broken it again. */
export function mayBringBack(inquiry: Inquiry, from: string | undefined, to: string | undefined): boolean {
  const { history, failure } = inquiry;
  if (!from || !to || from === to || areOnlyDocuments(history.changed ?? [], failure)) return false;
  const files = lookUp(inquiry, "files", { from, to });
  return !files || touches(files, failure);
}

/** The test's last result on the default branch before `run`. */
export function latestOnDefault(inquiry: Inquiry, { run }: Pick<Result, "run">): Result | undefined {
  const { history } = inquiry;
  return record.firstResult(
    inquiry,
    runsOn(history, history.defaultBranch).filter(({ id }) => id < run.id),
  );
}

export function sameInThisRun({ history, failure }: Inquiry) {
  const suite = suiteOf(failure.jobs[0].name);
  return (bySubject(history.failures).get(failure.subject) ?? []).filter(
    (one) => !one.passedOnRetry && signatureOf(one) === signatureOf(failure) && suiteOf(one.jobs[0].name) === suite,
  );
}

/** Where one error stands more often than on the base, those at the base's own lines are the old ones. */
export function isAmongTheOld(inquiry: Inquiry, { failures: old = [] }: Result): boolean {
  const now = sameInThisRun(inquiry);
  if (now.length <= old.length) return true;
  const [oldLines, lines] = [old, now].map((all) => new Set(all.map(({ place }) => place?.line)));
  const moved = old.filter(({ place }) => !lines?.has(place?.line)).length;
  return now.filter(({ place }) => !oldLines?.has(place?.line)).indexOf(inquiry.failure) < moved;
}
