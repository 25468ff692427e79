import * as z from "zod";
import { listFolder, RepositoryPath } from "../../../agent/file-tools.ts";
import { defineTool, type Tool, type ToolResult } from "../../../agent/tool.ts";
import { linesWithin } from "../../../core/evidence/prompt-source.ts";
import { count } from "../../../core/report/phrases.ts";
import { filesWithChangedTests } from "../patch/test-changes.ts";
import { type CheckRun, linesToShow, runCheck } from "../proof/check.ts";
import { whyNotProven } from "../proof/compare-runs.ts";
import { narrowCheck } from "../proof/narrow.ts";
import { admit, type Target } from "../proof/trial.ts";
import { listFailures } from "./failures.ts";
import type { WorkingTree } from "./working-tree.ts";

const FAILED_CHARS = 6000;
const PASSED_CHARS = 300;

const Picked = z.object({
  file: RepositoryPath.optional().describe("Only the tests in this file, from the repository's root"),
  test: z.string().max(300).optional().describe("Only the tests whose name holds this"),
});
type Picked = z.infer<typeof Picked>;

const ACCEPTED = "This patch would be accepted. Answer if it is as you want it.";
const CHANGES_TESTS =
  "The patch changes a test. If it needs that change, it is offered as not proven. Keep it only if the test is wrong, and say why.";

/** The model picks tests, never a command. What it learns here proves nothing: the proof has a copy of its own. */
export async function runCheckTool(target: Target, tree: WorkingTree): Promise<Tool> {
  const canNarrow = await narrow(target, tree, { test: "any" });
  const installs = target.rules.dependencies ? " Changed dependencies are installed first." : "";
  return defineTool({
    name: "run_check",
    description: `Run the check on the files as you have edited them.${installs}${canNarrow ? " With no arguments, all of it." : ""}`,
    parameters: canNarrow ? Picked : (z.object({}) as z.ZodType<Picked>),
    changesState: true,
    async run({ file, test }) {
      const { workspace, mayStay, goal, baseline } = target;
      const paths = tree.paths();
      if (file && !paths.includes(file)) return listFolder(tree, file);
      const patch = tree.patch().length > 0 ? await admit(target, tree.patch()) : [];
      if (!Array.isArray(patch)) return { ...(patch.run && outputOf(patch.run)), note: `Not run: ${patch.reason}` };

      const steps = file || test ? await narrow(target, tree, { file, test }) : undefined;
      const run = await workspace.withCopy(
        patch,
        (copy) => runCheck(copy, { steps, keepGoing: mayStay.length > 0 }),
        "any",
      );
      const isWhole = !steps && goal.kind === "failure" && patch.length > 0;
      const objection = isWhole ? whyNotProven(baseline, run, mayStay) : undefined;
      const notes = [
        (file || test) && !steps && "This check cannot be narrowed, so all of it ran.",
        objection ?? `${run.ending}.`,
        run.counts && `${count(run.counts.ran, "test")} ran, and ${run.counts.failed} failed.`,
        isWhole && !objection && run.state !== "passed" && "What still fails may stay.",
        isWhole && !objection && (filesWithChangedTests(patch).length > 0 ? CHANGES_TESTS : ACCEPTED),
      ];
      return {
        passages: [...(outputOf(run).passages ?? []), ...failuresOf(run, target)],
        note: notes.filter(Boolean).join(" "),
      };
    },
  });
}

/** The lines that matter. The rest can be read on from any of them. */
export function outputOf(run: CheckRun): ToolResult {
  const { state, source, lines } = run;
  const shown =
    state === "passed" ? linesWithin(lines.toReversed(), PASSED_CHARS).reverse() : linesToShow(run, FAILED_CHARS);
  return { passages: shown.length > 0 ? [{ source, lines: shown }] : [] };
}

function failuresOf(run: CheckRun, { mayStay }: Target) {
  const list = run.failures.length > 1 || mayStay.length > 0 ? listFailures(run, mayStay) : undefined;
  return list ? [{ source: list.source, lines: list.pick(list.maxChars) }] : [];
}

function narrow({ workspace: { recipe } }: Target, tree: WorkingTree, { file, test }: Picked) {
  return narrowCheck(recipe, { paths: tree.paths(), read: tree.read }, { file, tests: test ? [test] : [] });
}
