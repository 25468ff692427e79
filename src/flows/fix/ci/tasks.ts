import type { Redact } from "../../../core/evidence/redact.ts";
import type { PlanOf } from "../../../core/plan.ts";
import type { Catalog } from "../../../playbook/catalog.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { buildRecipe } from "../../../playbook/recipe.ts";
import { RecipeEntry } from "../../../playbook/schema.ts";
import { select } from "../../../playbook/select.ts";
import type { FileVersion } from "../patch/patch.ts";
import { type PatchRules, rulesOf } from "../patch/rules.ts";
import { isNew, type Reported } from "../proof/reported.ts";
import { tasksForPlan } from "../recipe.ts";
import type { Workflow } from "../workflows/workflow.ts";

/** What holds for a patch that cannot be run here. */
export interface CiTerms {
  /** Its instructions and limits are the model's. */
  playbook: Playbook;
  rules: PatchRules;
  rounds: number;
}

interface Commit {
  workflows: Workflow[];
  read(path: string): Promise<FileVersion | undefined>;
  paths: string[];
  redact: Redact;
}

const BLANK = buildRecipe("ci", RecipeEntry.parse({ verify: [{ run: "true" }], paths: ["**"] }), () => {});

/** The failed jobs that a fix is for. When some have new failures, those that have only old ones are left alone. */
export function wantedRuns({ failure, others = [] }: PlanOf<"fix">): Reported[] {
  const runs = failure ? [failure, ...others] : [];
  if (!runs.some(({ failures = [] }) => failures.some(isNew))) return runs;
  const isWanted = ({ failures = [] }: Reported, name: string) => {
    const own = failures.filter(({ job = name }) => job === name);
    return own.length === 0 || own.some(isNew);
  };
  return runs
    .map((run) => ({ ...run, jobs: run.jobs.filter((job) => isWanted(run, job)) }))
    .filter(({ jobs }) => jobs.length > 0);
}

/**
 * A recipe's `paths` hold even where it cannot be run, and with none any file is open. Whatever a workflow's steps run
 * is protected as a recipe's scripts are. No dependency may change, since nothing could write its lock file.
 */
export async function termsForCi(catalog: Catalog, plan: PlanOf<"fix">, commit: Commit): Promise<CiTerms> {
  const choice = tasksForPlan(catalog, plan);
  const tasks = choice.kind === "chosen" ? choice.tasks : [];
  const playbook =
    tasks[0]?.playbook ??
    select({ kind: "workflow_failure", workflow: plan.failure?.workflow ?? "" }, catalog.playbooks)[0] ??
    catalog.playbooks[0];
  if (!playbook) throw new Error("There is no playbook, not even a built-in one.");
  const recipes = [...tasks.map(({ recipe }) => recipe), ...commit.workflows.flatMap(asRecipes)];
  const checkFiles: string[] = [];
  for (const recipe of recipes) checkFiles.push(...(await rulesOf({ playbook, recipe }, commit)).checkFiles);
  const paths = tasks.length > 0 ? [...new Set(tasks.flatMap(({ recipe }) => recipe.paths))] : BLANK.paths;
  return {
    // The limits of a playbook for triage are too small for a fix.
    playbook: tasks.length > 0 ? playbook : { ...playbook, limitsSet: [] },
    rules: { paths, checkFiles, redact: commit.redact },
    rounds: Math.max(...(tasks.length > 0 ? tasks.map(({ recipe }) => recipe.rounds) : [BLANK.rounds])),
  };
}

/** The workflow's scripts, a recipe for each folder. They are only read for the files that they name. */
function asRecipes({ jobs, defaults }: Workflow) {
  const scripts = new Map<string, string[]>();
  for (const job of Object.values(jobs)) {
    const usual = job.defaults?.run?.["working-directory"] ?? defaults?.run?.["working-directory"] ?? ".";
    for (const { run, "working-directory": folder = usual } of job.steps) {
      if (run) scripts.set(folder, [...(scripts.get(folder) ?? []), run]);
    }
  }
  return [...scripts].map(([cwd, texts]) => ({ ...BLANK, cwd, verify: commandsIn(texts) }));
}

function commandsIn(scripts: string[]): string[][] {
  return scripts.flatMap((script) => script.split(/[\n;&|]+/)).map((line) => line.match(/[^\s"']+/g) ?? []);
}
