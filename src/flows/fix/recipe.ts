import { posix } from "node:path";
import { matchesJob, matchesName } from "../../core/globs.ts";
import type { PlanOf } from "../../core/plan.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { Catalog } from "../../playbook/catalog.ts";
import type { Playbook, Recipe } from "../../playbook/playbook.ts";
import { isNew, type Reported } from "./proof/reported.ts";
import type { Goal } from "./proof/trial.ts";

export interface Chosen {
  playbook: Playbook;
  recipe: Recipe;
}

/** A recipe, and what it is to mend. */
export interface Task extends Chosen {
  goal: Goal;
}

type None = { kind: "none"; reason: string };
type Choice = ({ kind: "chosen" } & Chosen) | None;
/** `untried` has a sentence for the failed jobs that get no recipe. */
type Tasks = { kind: "chosen"; tasks: [Task, ...Task[]]; untried: string[] } | None;

const MAX_RECIPES = 5;
const HOW_TO_ADD = "Add one under `fix:` in a playbook in .github/agent-reach/.";

/** The recipe that a person named, or the only one there is. */
export function recipeNamed(playbooks: Playbook[], name: string | undefined): Choice {
  const all = recipesOf(playbooks);
  const [first, second] = all.filter(({ recipe }) => name === undefined || recipe.name === name);
  if (first && !second) return { kind: "chosen", ...first };
  if (all.length === 0) return none(`There is no fix recipe. ${HOW_TO_ADD}`);
  const known = all.map(({ recipe }) => recipe.name).join(", ");
  if (name === undefined) return none(`Name one of the recipes: ${known}.`);
  if (!first) return none(`There is no recipe "${name}". Choose from: ${known}.`);
  return none(`Several playbooks have a recipe "${name}". Pick one with --playbook.`);
}

export function tasksForPlan(
  { playbooks, problems }: Catalog,
  { failure, others = [], summary, request = "" }: PlanOf<"fix">,
): Tasks {
  const all = recipesOf(playbooks);
  const choice = failure ? tasksForFailures(all, [failure, ...others]) : taskForIssue(all, `${summary}\n\n${request}`);
  if (choice.kind === "chosen" || problems.length === 0) return choice;
  return none(`${choice.reason} A playbook could not be read: ${problems[0]}`);
}

/** The recipes that a failure of this job would get. */
export function recipesForJob(all: Chosen[], workflow: string, job: string): Chosen[] {
  return bestFor(
    job,
    all.filter(({ recipe }) => covers(recipe, { workflow, jobs: [job] })),
  );
}

/** The recipe of each failed job. When some jobs have new failures, those that have only old ones are left alone. */
function tasksForFailures(all: Chosen[], runs: Reported[]): Tasks {
  const hasNew = runs.some(({ failures = [] }) => failures.some(isNew));
  const failuresOf = ({ failures }: Reported, jobs: string[]) =>
    failures?.filter(({ job }) => job === undefined || jobs.includes(job));
  const failed = runs.flatMap((run) =>
    run.jobs.map((job) => {
      const own = failuresOf(run, [job]) ?? [];
      const isOld = hasNew && own.length > 0 && !own.some(isNew);
      return {
        run,
        job,
        name: `${run.workflow} / ${job}`,
        isOld,
        recipes: isOld ? [] : recipesForJob(all, run.workflow, job),
      };
    }),
  );
  const taken = [...new Set(failed.flatMap(({ recipes }) => recipes))].slice(0, MAX_RECIPES);
  const [first, ...more] = taken.flatMap((chosen): Task[] => {
    const own = failed.filter(({ recipes }) => recipes.includes(chosen));
    const run = own[0]?.run;
    if (!run) return [];
    const jobs = [...new Set(own.map(({ job }) => job))];
    const failures = run.failures && own.flatMap((one) => failuresOf(one.run, [one.job]) ?? []);
    const isPartial = own.some((one) => one.run.isPartial);
    return [{ ...chosen, goal: { kind: "failure", reported: { ...run, jobs, failures, isPartial } } }];
  });
  const namesOf = (isWanted: (one: (typeof failed)[number]) => boolean) =>
    someOf(
      failed.filter(isWanted).map(({ name }) => name),
      5,
    );
  const uncovered = namesOf(({ isOld, recipes }) => !isOld && recipes.length === 0);
  if (!first) return none(`No recipe covers ${uncovered}.`);
  const waiting = namesOf(({ recipes }) => recipes.some((chosen) => !taken.includes(chosen)));
  const old = namesOf(({ isOld }) => isOld);
  const untried = [
    uncovered && `No recipe covers ${uncovered}.`,
    waiting && `One label tries ${MAX_RECIPES} recipes, which leaves ${waiting} for the next commit.`,
    old && `Nothing that fails in ${old} is new, so it was left alone.`,
    runs.some(({ isPartial }) => isPartial)
      ? "The report had room for only some of the failures. If other jobs failed, they were not tried."
      : "",
  ];
  return { kind: "chosen", tasks: [first, ...more], untried: untried.filter(Boolean) };
}

/** The first that fits best. A job that checks several folders has a recipe for each, all with the same `jobs`. */
function bestFor(job: string, fitting: Chosen[]): Chosen[] {
  const scores = fitting.map(({ recipe }) => scoreOf(recipe, job));
  const best = fitting.filter((_, index) => scores[index] === Math.max(...scores));
  const isFirstInFolder = ({ recipe }: Chosen, index: number) =>
    best.findIndex((one) => one.recipe.cwd === recipe.cwd) === index;
  const isSibling = ({ recipe }: Chosen) => recipe.jobs && String(recipe.jobs) === String(best[0]?.recipe.jobs);
  return best.filter((one, index) => index === 0 || (isSibling(one) && isFirstInFolder(one, index)));
}

function scoreOf(recipe: Recipe, job: string): number {
  if (!recipe.jobs) return recipe.workflows ? 2 : 1;
  return namesExactly(recipe, job) ? 4 : isByChance(recipe.jobs, job) ? 0 : 3;
}

function namesExactly({ jobs = [] }: Recipe, job: string): boolean {
  return jobs.some((glob) => !/[*?!]/.test(glob) && matchesJob(job, [glob]));
}

/** `*go*` fits "django-tests" too. A piece as short as that has to start a word of the job's name. */
function isByChance(globs: string[], job: string): boolean {
  const words = job
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u);
  const fitting = globs.filter((glob) => !glob.startsWith("!") && matchesJob(job, [glob]));
  const hasStrayPiece = (glob: string) =>
    glob
      .toLowerCase()
      .split("*")
      .some((piece) => /^\p{L}{1,2}$/u.test(piece) && !words.some((word) => word.startsWith(piece)));
  return fitting.length > 0 && fitting.every(hasStrayPiece);
}

export function covers(recipe: Recipe, { workflow, jobs }: { workflow: string; jobs: string[] }): boolean {
  const { workflows = ["*"], jobs: globs } = recipe;
  return matchesName(workflow, workflows) && (!globs || jobs.some((job) => matchesJob(job, globs)));
}

/** With no failed job to go by, the recipe must be one that runs tests: in the folder that the issue names, if any. */
function taskForIssue(all: Chosen[], text: string): Tasks {
  const words = new Set(text.toLowerCase().split(/[^\p{L}\d_-]+/u));
  const tests = all.filter(({ recipe }) => /(?:^|[-_])tests?(?:$|[-_])/i.test(recipe.name));
  const named = tests.filter(({ recipe: { cwd } }) => words.has(posix.basename(cwd).toLowerCase()));
  const plain = tests.find(({ recipe }) => /^tests?$/i.test(recipe.name));
  const best =
    all.length === 1
      ? all[0]
      : named.length === 1
        ? named[0]
        : (plain ?? tests.find(({ recipe }) => recipe.cwd === "."));
  if (best) return { kind: "chosen", tasks: [{ ...best, goal: { kind: "issue", text } }], untried: [] };
  const folders = [...new Set(tests.map(({ recipe }) => recipe.cwd))].filter((cwd) => cwd !== ".");
  const remedy = folders.length > 0 ? `Name one of these folders in the issue: ${someOf(folders, 10)}.` : "";
  return none(
    `An issue with no failing check is tried with the recipe named "test", and there is none. ${remedy}`.trim(),
  );
}

export function recipesOf(playbooks: Playbook[]): Chosen[] {
  return playbooks.flatMap((playbook) => Object.values(playbook.fix).map((recipe) => ({ playbook, recipe })));
}

function none(reason: string): None {
  return { kind: "none", reason };
}
