import { posix } from "node:path";
import { commandLine, someOf } from "../../../core/report/phrases.ts";
import { isOpenManifest } from "../patch/policy.ts";
import { linesToShow } from "../proof/check.ts";
import type { Rejection } from "../proof/repeat.ts";
import { type Passed, type Target, tryPatch } from "../proof/trial.ts";
import { type Background, changesSource, describeGuidance, logSources, patchSource, startOf } from "./background.ts";
import { listFailures } from "./failures.ts";
import { cluesIn, relevantFiles } from "./relevant-files.ts";
import type { Assignment } from "./rounds.ts";
import { runCheckTool } from "./run-check.ts";
import type { WorkingTree } from "./working-tree.ts";

interface Start {
  /** Why the edits that are there already are not enough. */
  rejection?: Rejection;
  versions?: string;
  background: Background;
}

const CHARS = { issue: 8000, output: 7000, trace: 8000, versions: 1500 };

/** The model's work on a check that can be run here. Each patch goes to the proof. */
export function assignmentFor(target: Target, start: Start): Assignment<Passed> {
  const { workspace, playbook, rules } = target;
  const { context, snapshot, recipe } = workspace;
  return {
    ...{ context, snapshot, playbook, rules, rounds: recipe.rounds },
    brief: async (tree) => ({
      task: taskOf(target, tree, start),
      sources: await sourcesOf(target, tree, start),
      tools: [await runCheckTool(target, tree)],
    }),
    judge: (patch) => tryPatch(target, patch),
  };
}

/** What a person would look at first: what fails, the code that it points to, what changed, and what is installed. */
async function sourcesOf(target: Target, tree: WorkingTree, { rejection, versions, background }: Start) {
  const { goal, rules, baseline, mayStay, workspace } = target;
  const { redact } = rules;
  const { changes, draft } = background;
  const run = rejection?.run && rejection.run.state !== "passed" ? rejection.run : baseline;
  const hasOutput = run.state !== "passed" && run.lines.length > 0;
  const issue = goal.kind === "issue" ? goal.text : "";
  const failures = run.failures.filter(({ identity }) => !mayStay.some((old) => old.identity === identity));
  const clues = {
    ...{ failures, issue, changes, cwd: workspace.recipe.cwd },
    trace: mayStay.length > 0 ? [] : linesToShow(run, CHARS.trace),
    isSetupBroken: run.state === "broken",
  };
  return [
    startOf(redact, "the issue", issue, CHARS.issue),
    hasOutput
      ? { source: run.source, maxChars: CHARS.output, pick: (room: number) => linesToShow(run, room) }
      : undefined,
    run.failures.length > 1 ? listFailures(run, mayStay) : undefined,
    ...(await relevantFiles(tree, rules, clues)),
    changesSource(redact, changes, issue || cluesIn(run.failures)),
    startOf(redact, "installed versions", versions, CHARS.versions),
    patchSource(redact, "the earlier draft's patch, which is not applied", draft?.patch),
    ...logSources(draft?.logs ?? []),
  ];
}

function taskOf(target: Target, tree: WorkingTree, { rejection, background }: Start) {
  const { goal, baseline, mayStay, rules, workspace } = target;
  const { recipe } = workspace;
  const commands = (steps: string[][]) => steps.map((argv) => `\`${commandLine(argv)}\``).join(", then ");
  const services = recipe.services.map((service) => ("run" in service ? service.run[0] : "PostgreSQL") ?? "");
  const manifests = tree.paths().filter((path) => isOpenManifest(path, rules));
  return [
    goal.kind === "issue"
      ? "Fix the bug that the issue describes, and add a new test that fails without your fix."
      : `${baseline.ending}. Find the cause and fix it.`,
    mayStay.length > 0 &&
      'The failures marked "may stay" are old, show only here, or have a report of their own. Mend all others, and make nothing worse.',
    rejection && `The edits that are already made are not enough. ${rejection.reason}`,
    background.draft && "An earlier patch is shown, with the log of any job that failed on it. Yours takes its place.",
    describeGuidance(background),
    `The check is ${commands(recipe.verify)}.${recipe.setup.length > 0 ? ` It is set up by ${commands(recipe.setup)}.` : ""}`,
    posix.normalize(recipe.cwd) !== "." &&
      `It runs in ${recipe.cwd}, so paths in its output may start there. Tools take paths from the repository's root.`,
    services.length > 0 && `These run beside it, with no data at first: ${services.join(", ")}.`,
    manifests.length > 0
      ? `You may also add, remove or change dependency versions in ${someOf(manifests, 10)}, except the check's own tools. Lock files are written for you.`
      : "You may not change what is installed.",
  ];
}
