import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { shortSha } from "../../core/report/phrases.ts";
import { announce, type RunContext } from "../../core/run/context.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { matchersOf } from "../../playbook/select.ts";
import { sandboxStatus } from "../../tools/sandbox/sandbox.ts";
import type { Background } from "./model/background.ts";
import { assignmentFor } from "./model/brief.ts";
import { copiedLiteralsIn } from "./model/failing-tests.ts";
import { askModel } from "./model/rounds.ts";
import { filesOf, overlay, renderDiff } from "./patch/patch.ts";
import { refusePatch } from "./patch/policy.ts";
import type { Rejection } from "./proof/repeat.ts";
import { reproduce } from "./proof/reproduce.ts";
import { type Passed, type Target, tryPatch } from "./proof/trial.ts";
import type { Task } from "./recipe.ts";
import { type Credit, type FixResult, type NoFix, noFix } from "./result.ts";
import type { Revert } from "./revert.ts";
import type { Snapshot } from "./workspace/snapshot.ts";
import { withTemporaryFolder } from "./workspace/temporary.ts";
import { Workspace } from "./workspace/workspace.ts";

interface FixRequest {
  tasks: [Task, ...Task[]];
  /** Sentences about failed jobs that get no recipe. */
  untried?: string[];
  /** The playbooks that reported the failure. The check's output is read with their matchers, as the log was. */
  triaging?: Playbook[];
  snapshot: Snapshot;
  /** Folders that the repository's code must not see. */
  hidden: string[];
  revert?: Revert;
  /** Called only if a model is asked. */
  background(): Promise<Background>;
}

interface Mended {
  kind: "mended";
  target: Target;
  passed: Passed;
  credit: Credit;
}

type Missed = NoFix & { recipe: string };

/** Looks for one patch to one commit, a recipe at a time, and proves it. It writes nothing outside a temporary folder. */
export async function proveFix(context: RunContext, request: FixRequest): Promise<FixResult> {
  const { tasks, untried = [], triaging = [], snapshot, hidden } = request;
  const sandbox = await sandboxStatus(context.env);
  if (!sandbox.available) {
    return noFix("refused", `A fix runs the repository's code, and only in a sandbox, but ${sandbox.reason}.`);
  }
  return withTemporaryFolder(async (folder) => {
    announce(context, `Checking a throwaway copy of ${shortSha(snapshot.commit)}`);
    const mended: Mended[] = [];
    const missed: Missed[] = [];
    for (const task of tasks) {
      const { recipe } = task;
      if (tasks.length > 1) announce(context, `Recipe ${recipe.name}`);
      const matchers = matchersOf([task.playbook, ...triaging]);
      const workspace = new Workspace({
        context,
        recipe,
        matchers,
        snapshot,
        hidden,
        folder: await mkdtemp(join(folder, "r")),
      });
      const result = await mend(workspace, task, mended, request);
      if (result.kind === "mended") mended.push(result);
      else missed.push({ ...result, recipe: recipe.name });
    }
    const last = mended.at(-1);
    if (!last) return furthestOf(missed, untried);
    const { patch } = last.passed;
    const failures = mended.flatMap(({ target }) => target.baseline.failures);
    const copied = await copiedLiteralsIn(patch, { snapshot, failures, redact: context.redact });
    return { ...verdictOn(last, mended), patch, copied, unfixed: [...missed.map(accountOf), ...untried] };
  });
}

/** Tries what costs no tokens first: the fixers, the patch so far, and the culprit's revert. The model goes on from there. */
async function mend(workspace: Workspace, task: Task, mended: Mended[], request: FixRequest): Promise<Mended | NoFix> {
  const { context, recipe } = workspace;
  const previous = mended.at(-1);
  const base = previous?.passed.patch ?? [];
  const start = await reproduce(workspace, task, { earlier: mended.map(({ target }) => target), base });
  if (start.kind === "none") return start;
  const { target, fixed, versions } = start;
  const tried: string[] = [];
  let rejection: Rejection | undefined;
  let edits = base;

  const patch = overlay(base, fixed?.changes ?? []);
  tried.push(...(fixed?.notes ?? []));
  if (fixed && renderDiff(patch) !== renderDiff(base)) {
    const trial = await tryPatch(target, patch);
    if (trial.kind === "passed") return { kind: "mended", target, passed: trial, credit: { author: "fixers" } };
    tried.push(`The fixers changed ${filesOf(fixed.changes)}. ${trial.reason}`);
    if (!refusePatch(patch, target.rules, ...target.earlier.map(({ rules }) => rules)))
      [edits, rejection] = [patch, trial];
  } else if (fixed) tried.push("The fixers changed nothing that a patch may hold.");
  if (previous && !rejection) {
    const trial = await tryPatch(target, base);
    if (trial.kind === "passed") return { ...previous, target, passed: trial };
    rejection = trial;
  }

  if (request.revert && !previous) {
    const { revert } = request;
    const culprit = shortSha(revert.sha);
    const trial = "patch" in revert ? await tryPatch(target, overlay([], revert.patch)) : undefined;
    const credit = { author: "revert", explanation: `It reverts ${culprit}, the commit that broke this.` } as const;
    if (trial?.kind === "passed") return { kind: "mended", target, passed: trial, credit };
    tried.push(
      "obstacle" in revert
        ? `${culprit} could not be reverted: ${revert.obstacle}.`
        : `Reverting ${culprit} was tried. ${trial?.reason}`,
    );
  }

  const failed = noFix("evidence-only", "No patch could be proven.", target.baseline);
  if ("absent" in context.models)
    return { ...failed, tried: [...tried, `No model was asked: ${context.models.absent}.`] };
  if (recipe.rounds === 0) return { ...failed, tried };
  const background = await request.background();
  const rounds = await askModel(assignmentFor(target, { rejection, versions, background }), edits);
  if (!("accepted" in rounds)) return { ...failed, tried: [...tried, ...rounds.tried], diagnosis: rounds.diagnosis };
  return { kind: "mended", target, passed: rounds.accepted, credit: rounds.credit };
}

/** The last trial ran every mended check on the whole patch. It is proven only if each of them proves it. */
function verdictOn(last: Mended, mended: Mended[]) {
  const credited = last.passed.trials.map((trial, index) => ({ ...trial, ...(mended[index] ?? last).credit }));
  const [proof, ...others] = credited.filter((trial) => "seen" in trial);
  const doubt = credited.find((trial) => "doubt" in trial)?.doubt;
  if (doubt) return { kind: "unproven", doubt, credits: mended.map(({ credit }) => credit), trials: credited } as const;
  if (!proof) throw new Error("No check was run on the patch.");
  return { kind: "proven", proof, others } as const;
}

function furthestOf(missed: Missed[], untried: string[]): NoFix {
  const furthest = missed.find(({ outcome }) => outcome === "evidence-only") ?? missed[0];
  if (!furthest) throw new Error("No recipe was tried.");
  const { recipe, ...result } = furthest;
  const rest = missed.filter((one) => one !== furthest).map(accountOf);
  const reason = rest.length > 0 ? `Recipe ${recipe}: ${result.reason}` : result.reason;
  return { ...result, reason, tried: [...result.tried, ...rest, ...untried] };
}

function accountOf({ recipe, reason, diagnosis, tried }: Missed): string {
  const detail = diagnosis ? `The model says: ${diagnosis.summary}` : tried.join(" ");
  return `Recipe ${recipe}: ${reason} ${detail}`.trim();
}
