import { oneLine } from "../../../core/report/inert.ts";
import { count, someOf } from "../../../core/report/phrases.ts";
import { passingLines } from "../../../logs/counts.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { Counts } from "../../../logs/format.ts";
import { headlineOf } from "../../../logs/group.ts";
import { seenToPass } from "../../../logs/runs/seen-to-pass.ts";
import { type CheckRun, hasFailed, quoted } from "./check.ts";

/** Failures that a runner counts on top of their test: pytest's subtests and teardowns, and tape's and Mocha's own. */
const COUNTED_TWICE =
  /^(?:SUBFAILED\b|[[(].{0,300}[\])] SUBFAIL |_+ ERROR at teardown of |not ok \d+ (?:plan != count|test exited without ending)|\s+"after (?:all|each)" hook\b.*:$)/;

/** Why a check that failed `before` a patch is not shown to be mended `after` it. Those in `mayStay` need not be. */
export function whyNotProven(before: CheckRun, after: CheckRun, mayStay: Failure[] = []): string | undefined {
  const [was, is] = [before.counts, after.counts];
  if (after.state !== "passed") {
    const objection = mayStay.length > 0 && after.state === "failed" ? whyWorse(before, after, mayStay) : "";
    if (objection !== undefined) return `With the patch, ${after.ending}. ${objection}`.trim();
  } else if (is && is.failed > 0) return `The check exits with 0, but reports ${count(is.failed, "failed test")}.`;
  if (was && !is) return `The check ran ${count(was.ran, "test")} before the patch, and reports none with it.`;
  if (was && is && testsRunIn(after) < testsRunIn(before))
    return `The check ran ${count(testsRunIn(before), "test")} before the patch, and ${testsRunIn(after)} with it.`;
  // Tests that could not even load were not counted as skipped before, so only a loss shows that one was dropped.
  if (was && is && is.skipped > was.skipped && testsRunIn(after) === testsRunIn(before))
    return "The check skips more tests with the patch.";
  const passing = passingLines(after.lines.map(({ text }) => text));
  const unseen = testsOf(before, mayStay).filter((name) => !isNamedAsRun(name, after, passing));
  const namesEveryTest = passing.length > 0 && passing.length >= (is ? is.ran - is.failed : 0);
  if (namesEveryTest && unseen.length > 0) return `With the patch, ${someOf(unseen, 3)} did not run.`;
  return undefined;
}

function testsRunIn({ counts, lines }: CheckRun): number {
  return (counts?.ran ?? 0) - lines.filter(({ text }) => COUNTED_TWICE.test(text)).length;
}

/** A subtest of Python's, and an assertion of tape's, may have a name only while it fails. Its test then stands for it. */
function isNamedAsRun(name: string, { lines }: CheckRun, passing: string[]): boolean {
  const test = name.replace(/(?<=::test\w*) [[(].*/, "");
  return (
    passing.some((line) => namesTest(line, test)) ||
    lines.some(({ text }) => text.startsWith("# ") && name.startsWith(`${text.slice(2)} > `))
  );
}

/** A check that still fails must be seen to fail for the excused reasons, and for those alone. */
function whyWorse(before: CheckRun, after: CheckRun, mayStay: Failure[]): string | undefined {
  for (const [index, step] of after.steps.entries()) {
    if (!hasFailed(step)) continue;
    const earlier = before.steps[index];
    const excused =
      earlier?.failures.filter((failure) => mayStay.includes(failure)).map(({ identity }) => identity) ?? [];
    for (const failure of step.failures) {
      const at = excused.indexOf(failure.identity);
      if (at < 0) return `This has to pass: ${oneLine(headlineOf([failure]), 200)}`;
      excused.splice(at, 1);
    }
    if (step.failures.length === 0 || step.status !== "failed" || step.exitCode !== earlier?.exitCode) {
      return `${quoted(step)} does not end as it did before.`;
    }
  }
  const testsIn = ({ failures }: CheckRun) => failures.filter(({ isTest }) => isTest).length;
  // Only a count shows that the run went on past the old failures, and that no new one went unread.
  if (!after.counts) return testsIn(before) > 0 ? "It gives no count of tests to show that the others ran." : undefined;
  const unread = (run: CheckRun) => Math.max(0, (run.counts?.failed ?? 0) - testsIn(run));
  const isHiding =
    unread(after) > unread(before) ||
    (testsOf(before, mayStay).length > 0 && after.counts.failed >= (before.counts?.failed ?? Infinity));
  if (isHiding) return `It reports ${count(after.counts.failed, "failed test")}.`;
  const unseen = findUnseen(before, after, mayStay);
  return unseen && `${unseen.subject} was not seen to pass.`;
}

/** A step that still fails may have stopped before a test, which then is neither among its failures nor passed. */
function findUnseen(before: CheckRun, after: CheckRun, mayStay: Failure[]): Failure | undefined {
  const wanted = testsOf(before, mayStay);
  return after.steps
    .flatMap((step, index) =>
      (before.steps[index]?.failures ?? []).filter(
        (failure) => step.runs.some(({ tool }) => tool === failure.tool) && !seenToPass(failure, step.runs),
      ),
    )
    .find(({ subject }) => subject && wanted.includes(subject));
}

/** What the proof rests on, so that a reader knows how far it goes. */
export function basisOf(before: CheckRun, after: CheckRun): string {
  const left = after.failures.map((failure) => failure.subject ?? oneLine(failure.error, 80));
  const rest =
    left.length > 0 &&
    `The check still fails: ${count(left.length, "other failure")} ${left.length > 1 ? "are" : "is"} the same with and without the patch (${someOf([...new Set(left)].map(asCode), 5)}).`;
  if (!after.counts) {
    return rest
      ? `The new failures are gone. ${rest}`
      : "The check passes only with the patch. It printed no count of tests, so the proof rests on its exit code.";
  }
  const tally = ({ ran, failed }: Counts) => `${count(ran, "test")} ran and ${failed || "none"} failed`;
  const passing = passingLines(after.lines.map(({ text }) => text));
  const seen = testsOf(before, []).filter((name) => passing.some((line) => namesTest(line, name)));
  return [
    // What failed was another step, such as a linter.
    !rest && before.counts?.failed === 0 && "The check passes only with the patch.",
    `With the patch, ${tally(after.counts)}.`,
    before.counts && `Without it, ${tally(before.counts)}.`,
    seen.length > 0 && `Failed before and seen to pass: ${someOf(seen.map(asCode), 5)}.`,
    rest,
  ]
    .filter(Boolean)
    .join(" ");
}

function asCode(name: string): string {
  return name.includes("`") ? name : `\`${name}\``;
}

/** A file that cannot load is reported as a failed test, and goes by its tests' names once it can. */
export function testsOf({ failures }: CheckRun, except: Failure[]): string[] {
  const names = failures.flatMap((failure) => (failure.isTest && !except.includes(failure) && failure.subject) || []);
  return [...new Set(names)].filter((name) => !/^\S+\.(?:[cm]?[jt]sx?|py|go|rb)$|_FailedTest/.test(name));
}

/** Whether `text` holds a test's own name, whole. Runners differ in how they put its file and suite before it. */
export function namesTest(text: string, test: string): boolean {
  const escaped = ownNameOf(test).replace(/[^\p{L}\d ]/gu, (char) => `\\\\?\\u{${char.codePointAt(0)?.toString(16)}}`);
  return new RegExp(`(?<![\\p{L}\\d_])${escaped}(?![\\p{L}\\d_])`, "u").test(text);
}

/** A test's name without its file, class or suite. */
export function ownNameOf(test: string): string {
  const last = (test.split(/::| [>›] /).at(-1) ?? test).replace(/ \([\w.]+\)$/, "").trim();
  return /^[\w./-]+$/.test(last) ? (last.split(".").at(-1) ?? last) : last;
}
