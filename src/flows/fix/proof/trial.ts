import { someOf } from "../../../core/report/phrases.ts";
import { announce } from "../../../core/run/context.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { isTestFile } from "../../../playbook/protected-files.ts";
import { changesBetween, type Patch } from "../patch/patch.ts";
import { refusePatch } from "../patch/policy.ts";
import type { PatchRules } from "../patch/rules.ts";
import { withOriginalTests } from "../patch/test-changes.ts";
import { type Doubt, type Seen, show, type Trial } from "../result.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type CheckRun, hasFailed, runCheck } from "./check.ts";
import { basisOf, testsOf, whyNotProven } from "./compare-runs.ts";
import type { Locker } from "./lock-files.ts";
import { wantsNetwork } from "./prefetch.ts";
import { type Rejection, repeatFailure, repeatPass, rulesOutChance, type SteadyFailure } from "./repeat.ts";
import type { Reported } from "./reported.ts";

export type Goal =
  /** In a terminal nothing was reported, and any failure of the check will do. */
  | { kind: "failure"; reported?: Reported }
  /** A bug that no check shows yet. */
  | { kind: "issue"; text: string };

/** One recipe's check, which each patch is held against, whoever made the patch. */
export interface Target {
  playbook: Playbook;
  workspace: Workspace;
  rules: PatchRules;
  lock: Locker;
  goal: Goal;
  /** The check at the commit itself. */
  baseline: CheckRun;
  /** Those of its failures that a patch need not mend. */
  mayStay: Failure[];
  /** Absent for an issue, whose failure comes with each patch's own test. */
  failure?: SteadyFailure;
  /** What the fixers did while no test failed. That is the layout of a test file, and not what it expects. */
  reformatted: Patch;
  /** Sentences on the toolchains that are not those that the recipe names. */
  otherVersions: string[];
  /** Checks of other recipes that the patch so far has mended, and that must stay mended. */
  earlier: Target[];
}

/** A check that passes with a patch: either what proves that, or why it is no proof. */
type Judged = Trial & ({ seen: Seen } | { doubt: Doubt });

export interface Passed {
  kind: "passed";
  /** With its lock files. */
  patch: Patch;
  /** Of the earlier checks, and last of this one. */
  trials: Judged[];
}

const NEEDS_NETWORK =
  "With the patch, the check stops where it needs the network. A patch gets that only if the recipe has `network: true`.";

/** Sees each check fail without the patch and pass on a new copy that holds only the patch. */
export async function tryPatch(target: Target, edits: Patch): Promise<Passed | Rejection> {
  const patch = await admit(target, edits);
  if (!Array.isArray(patch)) return patch;
  const trials: Judged[] = [];
  for (const each of [target, ...target.earlier]) {
    const result = await tryOn(
      each,
      patch,
      [target, ...target.earlier].flatMap(({ reformatted }) => reformatted),
    );
    if ("reason" in result) return result;
    trials.push(result);
  }
  return { kind: "passed", patch, trials: [...trials.slice(1), ...trials.slice(0, 1)] };
}

/** The patch as it may be run: within the rules, and with its lock files. */
export async function admit({ rules, earlier, lock }: Target, edits: Patch): Promise<Patch | Rejection> {
  const refuse = (patch: Patch) => refusePatch(patch, rules, ...earlier.map((target) => target.rules));
  const early = refuse(edits);
  if (early) return { kind: "rejected", reason: early };
  const patch = await lock(edits);
  if (!Array.isArray(patch)) return { kind: "rejected", reason: `With the patch, ${patch.ending}.`, run: patch };
  const late = patch === edits ? undefined : refuse(patch);
  return late ? { kind: "rejected", reason: late } : patch;
}

async function tryOn(target: Target, patch: Patch, reformatted: Patch): Promise<Judged | Rejection> {
  const { workspace, goal, baseline, mayStay, otherVersions } = target;
  const tests = patch.filter(({ path }) => isTestFile(path));
  const before = goal.kind === "issue" ? await runNewTests(workspace, tests) : baseline;
  if ("reason" in before) return before;

  announce(workspace.context, "Checking a clean copy that holds only the patch");
  const after = await workspace.withCopy(patch, (copy) => runCheck(copy, { keepGoing: mayStay.length > 0 }));
  const reason =
    whyNotProven(before, after, mayStay) ?? (goal.kind === "issue" ? whyNoNewTest(baseline, after) : undefined);
  const runs = { recipe: workspace.recipe.name, before: show(before, mayStay), after: show(after) };
  if (reason && workspace.recipe.prefetch && wantsNetwork(before, after))
    return { ...runs, basis: reason, doubt: { kind: "needs-network", reason: NEEDS_NETWORK } };
  if (reason) return { kind: "rejected", reason, run: after };
  const trial = { ...runs, basis: [basisOf(before, after), ...otherVersions].join(" ") };

  const needsChange = await whyTestsMustChange(target, withOriginalTests(patch, reformatted), { patch, after });
  if (needsChange) return { ...trial, doubt: { kind: "changes-tests", reason: needsChange } };
  const failure = target.failure ?? (await repeatFailure(workspace, tests, { run: before, mayStay }));
  if (failure.kind === "rejected") return failure;
  const passes = await repeatPass(workspace, patch, failure);
  if (typeof passes !== "number") return passes;
  if (!rulesOutChance(failure, passes)) {
    const reason = "The check passes with the patch, but is too slow to repeat often enough to rule out chance.";
    return { ...trial, doubt: { kind: "too-slow", reason } };
  }
  return { ...trial, seen: { failedBefore: failure.times, passedAfter: passes, tests: testsOf(before, mayStay) } };
}

/** The tests are the repository's word on what is right, so the patch has to satisfy them as they were. */
async function whyTestsMustChange(
  target: Target,
  withOldTests: Patch,
  { patch, after }: { patch: Patch; after: CheckRun },
) {
  const { workspace, baseline, mayStay } = target;
  const files = changesBetween(withOldTests, patch).map(({ path }) => path);
  if (files.length === 0) return undefined;
  announce(workspace.context, "Checking the patch against the tests as they were");
  const run = await workspace.withCopy(withOldTests, (copy) => runCheck(copy, { keepGoing: true }));
  if (!whyNotProven(baseline, run, mayStay) || failsOnlyOnLint(run, after)) return undefined;
  const failing = testsOf(run, []).filter((test) => !mayStay.some(({ subject }) => subject === test));
  const result = failing.length > 0 ? `${someOf(failing, 3)} failed` : run.ending;
  return `The patch needs a test changed, in ${someOf(files, 3)}. With the tests as they were, ${result}.`;
}

/** A linter may object to a test file as it was. If the check has tests too, they must still have run and passed. */
function failsOnlyOnLint(run: CheckRun, withNewTests: CheckRun): boolean {
  const isLint = ({ failures }: CheckRun["steps"][number]) =>
    failures.length > 0 && failures.every(({ tool, category }) => tool && category === "lint");
  return (
    run.state === "failed" &&
    run.steps.filter(hasFailed).every(isLint) &&
    (!withNewTests.counts || run.counts?.failed === 0)
  );
}

async function runNewTests(workspace: Workspace, tests: Patch): Promise<CheckRun | Rejection> {
  if (tests.length === 0) return { kind: "rejected", reason: "The patch adds no test that shows the bug." };
  announce(workspace.context, "Checking that the new test fails without the fix");
  const run = await workspace.withCopy(tests, runCheck);
  if (run.state === "failed") return run;
  return { kind: "rejected", reason: `The new test must fail without the fix, but with it alone ${run.ending}.`, run };
}

function whyNoNewTest(baseline: CheckRun, after: CheckRun): string | undefined {
  if (!baseline.counts || (after.counts?.ran ?? 0) > baseline.counts.ran) return undefined;
  return "The patch must add a test, but no more tests run with it than without it.";
}
