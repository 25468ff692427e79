import { relative, resolve } from "node:path";
import { UsageError } from "../../../core/errors.ts";
import { inertTerminal, oneLine } from "../../../core/report/inert.ts";
import { footerOf } from "../../../core/report/phrases.ts";
import type { Report } from "../../../core/report/report.ts";
import { buildReport } from "../../../core/run/context.ts";
import { renderDiff } from "../../../flows/fix/patch/patch.ts";
import { proveFix } from "../../../flows/fix/prove.ts";
import { type Chosen, recipeNamed } from "../../../flows/fix/recipe.ts";
import { changeOf, concludeFix } from "../../../flows/fix/report.ts";
import type { FixResult } from "../../../flows/fix/result.ts";
import { findCheckout, recentChangesIn } from "../../../flows/fix/workspace/checkout.ts";
import { withSnapshot } from "../../../flows/fix/workspace/snapshot.ts";
import { loadCatalog, localFiles } from "../../../playbook/catalog.ts";
import { loadPlaybook } from "../../../playbook/load.ts";
import { EXIT } from "../exit.ts";
import type { RunFlags } from "../options.ts";
import { runCommand } from "../run-command.ts";

interface FixFlags extends RunFlags {
  playbook?: string;
  issue?: string;
}

export async function runFix(name: string | undefined, flags: FixFlags): Promise<void> {
  if (flags.issue?.trim() === "") throw new UsageError("--issue is empty. Describe the bug in it.");
  let result: FixResult | undefined;
  // Only the diff goes to stdout, so that it can be piped to `git apply`.
  const render = (report: Report) => {
    process.stderr.write(inertTerminal(accountOf(report, result)));
    const diff = result && result.kind !== "none" ? renderDiff(result.patch) : "";
    return process.stdout.isTTY ? inertTerminal(diff) : diff;
  };
  const { outcome } = await runCommand({ ...flags, showSteps: !flags.json, render }, async (context) => {
    const { root, commit } = await findCheckout(context);
    const chosen = await chooseRecipe(name, flags.playbook, root);
    const goal = flags.issue ? ({ kind: "issue", text: flags.issue } as const) : ({ kind: "failure" } as const);
    const background = async () => ({ changes: await recentChangesIn(context, root) });
    result = await withSnapshot(context, { commit, origins: [{ url: root }] }, (snapshot) =>
      proveFix(context, { tasks: [{ ...chosen, goal }], snapshot, hidden: [root], background }),
    );
    return buildReport(context, concludeFix(result));
  });
  if (outcome === "skipped" || outcome === "evidence-only") process.exitCode = EXIT.bad;
}

async function chooseRecipe(name: string | undefined, playbook: string | undefined, root: string): Promise<Chosen> {
  const isPath = playbook !== undefined && /\/|\.ya?ml$/i.test(playbook);
  const { playbooks, problems } = playbook
    ? { playbooks: [await loadPlaybook(playbook, { cwd: isPath ? process.cwd() : root })], problems: [] }
    : await loadCatalog(localFiles(root));
  if (problems.length > 0) throw new UsageError(problems.join("\n"));
  const choice = recipeNamed(playbooks, name);
  if (choice.kind === "none") throw new UsageError(choice.reason);
  const file = relative(root, resolve(isPath ? process.cwd() : root, choice.playbook.file));
  return { recipe: choice.recipe, playbook: { ...choice.playbook, file } };
}

function accountOf(report: Report, result: FixResult | undefined): string {
  const { title, fix, reason, warnings } = report;
  const shown = result?.kind === "none" && result.outcome !== "skipped" ? result.check?.output : undefined;
  const lines = fix
    ? [
        title,
        oneLine(changeOf(fix)),
        `Before: ${fix.before?.ending}.`,
        `After:  ${fix.after?.ending}.`,
        fix.proven ? fix.basis : reason,
        ...fix.cautions.map((caution) => `Look closely: ${caution}`),
      ]
    : [...(shown ? [shown, ""] : []), reason];
  return ["", ...lines, ...warnings.map((warning) => `Warning: ${warning}`), footerOf(report), ""].join("\n");
}
