import type { PlanOf } from "../../../core/plan.ts";
import { oneLine } from "../../../core/report/inert.ts";
import { someOf } from "../../../core/report/phrases.ts";
import type { Failure } from "../../../logs/failure.ts";
import { fingerprintOfText } from "../../../logs/fingerprint.ts";
import { headlineOf } from "../../../logs/group.ts";
import type { CheckRun } from "./check.ts";
import { namesTest } from "./compare-runs.ts";

/** A failed run as CI showed it. Plans of 0d5064e have no list of `failures`. */
export type Reported = NonNullable<PlanOf<"fix">["failure"]>;
export type ReportedFailure = NonNullable<Reported["failures"]>[number];

/** Whether the commit is to answer for it. One that could not be judged counts. */
export function isNew({ verdict }: Pick<ReportedFailure, "verdict">): boolean {
  return verdict === "new" || verdict === "unknown";
}

/** Why this failure is not the one that was reported. A sandbox can break a check in ways of its own. */
export async function whyNotReproduced(run: CheckRun, reported: Reported): Promise<string | undefined> {
  const { failures = [], failedTests, fingerprint, evidence } = reported;
  const wanted = failures.some(isNew) ? failures.filter(isNew) : failures;
  if (wanted.some((there) => run.failures.some((here) => isAlike(here, there)))) return undefined;
  if (fingerprint && fingerprint === (await run.analysis.version1Fingerprint())) return undefined;
  if (failedTests.length > 0 ? failsSameTest(run, failedTests) : printsSame(run, evidence)) return undefined;
  const tests = failedTestsOf(run);
  if (failedTests.length > 0 && tests.length > 0) {
    return `CI failed on ${someOf(failedTests, 3)}, but here the check fails on ${someOf(tests, 3)}.`;
  }
  const [first] = run.failures;
  return `Here the check fails in another way than in CI: ${oneLine((first && headlineOf([first])) || run.ending, 200)}`;
}

/**
 * The failures of the unpatched commit that a patch may leave. In doubt a failure has to be mended: one that CI did
 * not report, such as a test that needs the network, is excused only when every new one has been found here.
 */
export function failuresToLeave(run: CheckRun, reported: Pick<Reported, "failures" | "isPartial">): Failure[] {
  const { failures = [], isPartial } = reported;
  const fresh = failures.filter(isNew);
  const matchesOf = (there: ReportedFailure) => run.failures.filter((here) => isAlike(here, there));
  const listed = new Set(fresh.flatMap(matchesOf));
  if (listed.size === 0 || run.state !== "failed") return [];
  const isOld = (here: Failure) => failures.some((there) => !isNew(there) && there.fingerprint === here.identity);
  // A report names only the first few failures of a cause. The rest are known by that cause.
  const unlistedOf = (there: ReportedFailure) => {
    const causes = there.unlisted ? matchesOf(there).map(({ cause }) => cause) : [];
    return run.failures.filter((here) => causes.includes(here.cause) && !listed.has(here) && !isOld(here));
  };
  const wanted = new Set([...listed, ...fresh.flatMap(unlistedOf)]);
  const areAllFound =
    !isPartial &&
    fresh.every((there) => matchesOf(there).length > 0 && unlistedOf(there).length >= (there.unlisted ?? 0));
  // Failures with one name and one error cannot be told apart, so an old one excuses only as many as CI called old.
  const hasNamesake = (here: Failure) => {
    const old = failures.filter((there) => !isNew(there) && there.fingerprint === here.identity);
    return old.length > 0 && countOf(here, run) > old.reduce((sum, { unlisted = 0 }) => sum + 1 + unlisted, 0);
  };
  return run.failures.filter(
    (here) => !here.isGuess && !wanted.has(here) && !hasNamesake(here) && (areAllFound || isOld(here)),
  );
}

/** Tests that look alike are read as one, and only the runner's own count shows that there were more. */
function countOf(failure: Failure, { failures, counts, steps }: CheckRun): number {
  const read = failures.filter(({ identity }) => identity === failure.identity).length;
  if (!failure.isTest || (counts?.failed ?? 0) <= failures.filter(({ isTest }) => isTest).length) return read;
  const named = steps.flatMap(({ runs }) => runs).flatMap(({ notPassed }) => notPassed);
  return Math.max(read, named.filter(({ name }) => name === failure.subject).length);
}

export function isAlike(here: Failure, there: ReportedFailure): boolean {
  if (here.identity === there.fingerprint) return true;
  if (here.isTest) return Boolean(here.subject && there.subject && isSameTest(here.subject, there.subject));
  const isSameSubject = !here.subject || !there.subject || identityOf(here.subject) === identityOf(there.subject);
  return isSameSubject && isTelling(there.error) && identityOf(here.error) === identityOf(there.error);
}

/** A test report and a log spell a test's file and suite differently. */
function isSameTest(here: string, there: string): boolean {
  return namesTest(here, there) && namesTest(there, here);
}

function failedTestsOf({ failures }: CheckRun): string[] {
  return failures.flatMap(({ isTest, subject }) => (isTest && subject ? [subject] : []));
}

function failsSameTest(run: CheckRun, tests: string[]): boolean {
  const named = failedTestsOf(run);
  // CI may have had the names from a test report, for a runner whose output we cannot read.
  const printed = run.lines.map(({ text }) => text).filter((text) => /fail|not ok|error|[✖✕×]/i.test(text));
  return tests.some((test) => (named.length > 0 ? named : printed).some((text) => namesTest(text, test)));
}

function printsSame({ failures }: CheckRun, evidence = ""): boolean {
  const there = evidence.split("\n").filter(isTelling).map(identityOf);
  const here = failures.flatMap(({ lines }) => lines.map(({ text }) => text).filter(isTelling)).map(identityOf);
  // Some checks fail without a word, in CI as here.
  return there.length + here.length === 0 || there.some((identity) => here.includes(identity));
}

/** The same in CI and here, where the checkout lies in another folder and no runner marks errors. */
function identityOf(line: string): string {
  return fingerprintOfText(line.replace(/^##\[\w+\]/, "").replace(/(?<![^\s'"(])[^\s'"(]*\//g, ""));
}

function isTelling(line: string): boolean {
  return (
    /\p{L}{3}/u.test(line) &&
    !/exit (?:code|status)|^(?:##\[group\]|> |shell: |npm (?:ERR|error))|^make.*\*\*\*|^\W*FAIL(?:ED)?\W*$/i.test(line)
  );
}
