import type { Patch } from "../patch/patch.ts";
import { refusePath } from "../patch/policy.ts";
import { rulesOf } from "../patch/rules.ts";
import type { Task } from "../recipe.ts";
import { type NoFix, noFix } from "../result.ts";
import { otherVersionsIn } from "../workspace/toolchains.ts";
import { installedVersions } from "../workspace/versions.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type CheckRun, runCheck } from "./check.ts";
import { type Fixed, runFixers } from "./fixers.ts";
import { createLocker } from "./lock-files.ts";
import { failsAlikeOffline, prefetch } from "./prefetch.ts";
import { repeatFailure } from "./repeat.ts";
import { failuresToLeave, isNew, whyNotReproduced } from "./reported.ts";
import type { Target } from "./trial.ts";

interface Reproduced {
  kind: "reproduced";
  target: Target;
  fixed?: Fixed;
  versions?: string;
}

const DIFFERS_OFFLINE =
  "The failure did not reproduce: the check ended one way with the network and another way without it. " +
  "A patch gets the network only if the recipe has `network: true`.";

/**
 * Sees the check fail at the commit as it did in CI, and again and again. It takes from the first copy all else that
 * needs one. `base` is the patch that has mended the `earlier` checks.
 */
export async function reproduce(
  workspace: Workspace,
  task: Task,
  { earlier, base }: { earlier: Target[]; base: Patch },
): Promise<Reproduced | NoFix> {
  const { context, recipe, snapshot } = workspace;
  const { playbook, goal } = task;
  const reported = goal.kind === "failure" ? goal.reported : undefined;
  const rules = await rulesOf(task, { read: snapshot.read, paths: snapshot.paths, redact: context.redact });
  const hasFixers = goal.kind === "failure" && recipe.fixers.length > 0;
  const fixersNeedBase = hasFixers && base.some(({ path }) => !refusePath(path, rules));

  const online = await prefetch(workspace);
  const first = await workspace.withCopy([], async (copy) => {
    // An old failure in one step must not hide a new one in the next.
    const baseline = await runCheck(copy, { keepGoing: reported?.failures?.some(isNew) });
    const otherVersions = await otherVersionsIn(copy.read, recipe);
    const stop = await nothingToFix(task, baseline);
    if (stop) return { ...stop, tried: otherVersions };
    const asksModel = "main" in context.models && recipe.rounds > 0;
    const versions = asksModel ? await installedVersions(workspace, copy) : undefined;
    const isReady = hasFixers && baseline.state === "failed" && !fixersNeedBase;
    return { baseline, otherVersions, versions, fixed: isReady ? await runFixers(workspace, copy, rules) : undefined };
  });
  if ("reason" in first) return first;

  const { baseline, otherVersions, versions } = first;
  const mayStay = reported ? failuresToLeave(baseline, reported) : [];
  if (online && baseline.state === "failed" && !failsAlikeOffline(online, baseline, mayStay))
    return noFix("skipped", DIFFERS_OFFLINE, baseline);
  const failure = goal.kind === "failure" ? await repeatFailure(workspace, [], { run: baseline, mayStay }) : undefined;
  if (failure?.kind === "rejected") {
    const reason = `The failure did not reproduce every time, so a pass would show little. With no patch: ${failure.reason}`;
    return noFix("skipped", reason, baseline);
  }
  const fixed = !fixersNeedBase
    ? first.fixed
    : await workspace.withCopy(base, async (copy) => {
        // A step of the check may be the one that installs the fixers.
        await runCheck(copy);
        return runFixers(workspace, copy, rules);
      });
  const hasFailedTest = baseline.failures.some(
    (one) => (one.isTest || one.category === "test") && !mayStay.includes(one),
  );
  const reformatted = hasFailedTest ? [] : (fixed?.changes ?? []);
  const lock = createLocker(workspace, rules);
  const target = {
    playbook,
    workspace,
    rules,
    lock,
    goal,
    baseline,
    mayStay,
    failure,
    reformatted,
    otherVersions,
    earlier,
  };
  return { kind: "reproduced", target, fixed, versions };
}

async function nothingToFix({ goal, recipe }: Task, run: CheckRun): Promise<NoFix | undefined> {
  // An install that fails may be the very failure, where a patch may change what is installed.
  const mayMendSetup =
    recipe.dependencies && goal.kind === "failure" && run.steps.every(({ status }) => status === "failed");
  if (run.state === "broken" && !mayMendSetup)
    return noFix("failed", `The check could not be run: ${run.ending}.`, run);
  if (goal.kind === "issue") {
    if (run.state === "passed") return undefined;
    return noFix("skipped", `A new test would prove nothing while the check fails without it: ${run.ending}.`, run);
  }
  const difference =
    run.state === "passed"
      ? `${run.ending} with no patch.`
      : goal.reported && (await whyNotReproduced(run, goal.reported));
  if (difference && run.state === "broken") return noFix("failed", `The check could not be run: ${run.ending}.`, run);
  return difference ? noFix("skipped", `The failure did not reproduce. ${difference}`, run) : undefined;
}
