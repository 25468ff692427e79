import { count, someOf } from "../../../core/report/phrases.ts";
import { announce } from "../../../core/run/context.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { Patch } from "../patch/patch.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type CheckRun, runCheck } from "./check.ts";
import { testsOf, whyNotProven } from "./compare-runs.ts";
import { narrowCheck } from "./narrow.ts";

/** Once a test that fails half the time has failed, it gives three more failures and five passes 1 time in 256. */
const RUNS = { before: 4, after: 5 };
/** For the repeats on each side of the patch, so that a slow check still ends within the job's hour. */
const MAX_REPEAT_MS = 10 * 60_000;
const MAX_NARROWED_TESTS = 20;

/** A failure that came back in every run without the patch. */
export interface SteadyFailure {
  kind: "steady";
  times: number;
  /** A compiler or a linter gives one answer for one input, so one run on each side is enough. */
  isDeterministic: boolean;
  /** The steps that run only the failing tests. Absent when the whole check is repeated. */
  steps?: string[][];
  /** A run of those steps, and the failures in it that a patch may leave. */
  run: CheckRun;
  mayStay: Failure[];
}

export interface Rejection {
  kind: "rejected";
  reason: string;
  run?: CheckRun;
}

/** Runs a check that has failed once again, each time in a new copy that holds `patch`. */
export async function repeatFailure(
  workspace: Workspace,
  patch: Patch,
  { run: first, mayStay }: { run: CheckRun; mayStay: Failure[] },
): Promise<SteadyFailure | Rejection> {
  const wanted = first.failures.filter((failure) => !mayStay.includes(failure));
  const isDeterministic = wanted.length > 0 && wanted.every(isOfStaticCheck);
  let steady: SteadyFailure = { kind: "steady", times: 1, isDeterministic, run: first, mayStay };
  if (isDeterministic) return steady;

  announce(workspace.context, "Checking that the failure repeats");
  const deadline = performance.now() + MAX_REPEAT_MS;
  const tests = testsOf(first, mayStay);
  const excusedIn = ({ failures }: CheckRun) =>
    failures.filter(({ identity }) => mayStay.some((old) => old.identity === identity));
  const failsAlike = (run: CheckRun) =>
    run.state === first.state &&
    tests.every((test) => testsOf(run, []).includes(test)) &&
    (mayStay.length === 0 || excusedIn(run).length < run.failures.length);

  const canNarrow = wanted.length === tests.length && tests.length > 0 && tests.length <= MAX_NARROWED_TESTS;
  const steps = canNarrow ? await narrowCheck(workspace.recipe, workspace.snapshot, { tests }) : undefined;
  const alone = steps && (await runAgain(workspace, patch, { steps, mayStay }));
  // A test may fail only beside the others. The whole check is repeated then.
  if (alone && failsAlike(alone)) steady = { ...steady, times: 2, steps, run: alone, mayStay: excusedIn(alone) };

  for (; steady.times < RUNS.before && performance.now() < deadline; steady.times++) {
    const run = await runAgain(workspace, patch, steady);
    if (failsAlike(run)) continue;
    const what = tests.length > 0 ? someOf(tests, 3) : "The check";
    return { kind: "rejected", reason: `${what} failed ${count(steady.times, "time")} and then did not.`, run: first };
  }
  return steady;
}

/** Runs a check that has passed once with `patch` again. Gives how often it has passed, which time may cut short. */
export async function repeatPass(
  workspace: Workspace,
  patch: Patch,
  failure: SteadyFailure,
): Promise<number | Rejection> {
  if (failure.isDeterministic) return 1;
  announce(workspace.context, "Checking that the failure stays away");
  const deadline = performance.now() + MAX_REPEAT_MS;
  let times = 1;
  for (; times < RUNS.after && performance.now() < deadline; times++) {
    const run = await runAgain(workspace, patch, failure);
    // The whole check has been compared already. A runner counts a new test as skipped when it is asked for others.
    const counts = run.counts && { ...run.counts, skipped: 0 };
    const objection = whyNotProven(failure.run, { ...run, counts }, failure.mayStay);
    if (objection)
      return { kind: "rejected", reason: `It passed ${count(times, "time")} and then did not. ${objection}`, run };
  }
  return times;
}

export function rulesOutChance({ isDeterministic, times }: SteadyFailure, passes: number): boolean {
  return isDeterministic || (times >= RUNS.before && passes >= RUNS.after);
}

function runAgain(workspace: Workspace, patch: Patch, { steps, mayStay }: Pick<SteadyFailure, "steps" | "mayStay">) {
  return workspace.withCopy(patch, (copy) => runCheck(copy, { steps, keepGoing: mayStay.length > 0 }), "any");
}

function isOfStaticCheck({ tool, isTest, category }: Failure): boolean {
  return tool !== undefined && !isTest && (category === "lint" || category === "compile");
}
