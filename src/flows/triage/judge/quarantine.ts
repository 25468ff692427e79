// A maintainer's word that a test's failure is known, and the changes that neither it nor a flake may excuse.
import type { ChangedFile } from "../../../github/pulls.ts";
import { isTestFile } from "../../../playbook/protected-files.ts";
import type { History, Inquiry, Quarantined, RunFailure } from "./history.ts";
import type { Judgement } from "./judgement.ts";
import { editsTheTest, testFileOf } from "./nature.ts";
import * as record from "./record.ts";
import { isSameKind, isSameName, storedOf, suiteOf } from "./sameness.ts";

/** Someone may rerun once before they quarantine a test, so only a third failure in a row shows that it is broken. */
const BROKEN_IN_A_ROW = 3;

/** The quarantine that is about this test, in this job, with this kind of error. */
export function quarantineOf<One extends Pick<Quarantined, "job" | "subject" | "error">>(
  quarantines: One[],
  failure: RunFailure,
): One | undefined {
  if (!failure.isTest || failure.isGuess) return undefined;
  const suite = suiteOf(failure.jobs[0].name);
  return quarantines.find((one) => suiteOf(one.job ?? suite) === suite && isSameKind(one, storedOf(failure)));
}

/** A rule of rules.ts. A branch's own runs are judged without it, so that a test that breaks there gets its issue. */
export function inQuarantine(inquiry: Inquiry): Judgement | undefined {
  const { history, failure } = inquiry;
  const quarantine = history.isOnBase ? undefined : quarantineOf(history.quarantines ?? [], failure);
  if (!quarantine || whyNotLeftToChance(history, failure)) return undefined;
  const { proof } = quarantine;
  const unread = inquiry.missing.length;
  if (record.failuresOnBase(inquiry).length > 1) return undefined;
  const inARow = record.failuresInARow(inquiry).length + 1;
  const doubt =
    inARow >= BROKEN_IN_A_ROW
      ? `it has now failed ${inARow} times in a row, so it is broken`
      : inquiry.missing.length > unread && "its latest results could not be read";
  if (doubt) return { verdict: "unknown", basis: { ...proof, text: `${proof.text}, but ${doubt}` } };
  return { verdict: "flaky", basis: proof, isQuarantined: true };
}

/** A change that is about a test has to make it pass. */
export function whyNotLeftToChance({ changed, claimed, hasUnlistedFiles }: History, failure: RunFailure) {
  if (!changed || hasUnlistedFiles) return "this change's files could not all be listed";
  if (editsTheTest(changed, failure) || changed.some((file) => holdsTheTest(file, failure)))
    return "this change edits its file";
  const claim = claimed?.find(({ tests }) => tests.some((test) => isSameName(test, failure.subject ?? "")));
  return claim && `this change says that it fixes its issue, number ${claim.issue}`;
}

/** For a test whose name gives no file, and that fails outside its own: by its class, or by a diff that shows its name. */
function holdsTheTest({ path, patch = "" }: ChangedFile, failure: RunFailure): boolean {
  if (!failure.isTest || testFileOf(failure) || !isTestFile(path)) return false;
  const names = (failure.subject ?? "").split(/[.:#/(]| [>›] /).filter(Boolean);
  const [stem = ""] = path.slice(path.lastIndexOf("/") + 1).split(".");
  return names.includes(stem) || patch.includes(names.at(-1) ?? stem);
}
