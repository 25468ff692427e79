import { posix } from "node:path";
import { someOf } from "../../../core/report/phrases.ts";
import { UnknownValue } from "../../../flows/fix/workflows/expressions.ts";
import { legsOf } from "../../../flows/fix/workflows/matrix.ts";
import { readWorkflows, type Workflow } from "../../../flows/fix/workflows/workflow.ts";
import { localFiles } from "../../../playbook/files.ts";
import { Obstacle } from "./actions.ts";
import { type Checkout, openCheckout } from "./checkout.ts";
import { recipeOf } from "./job-recipe.ts";

/** A job as a run shows it, with the recipe that repeats it or the reason why none can. */
export type WorkflowJob = { workflow: Workflow; id: string; name: string } & (
  | { recipe: ReturnType<typeof recipeOf>; obstacle?: undefined }
  | { recipe?: undefined; obstacle: string }
);

const CHECK_EVENTS = ["push", "pull_request", "merge_group", "schedule", "workflow_call", "workflow_dispatch"];
const MAX_RECIPES = 40;

/** Every job of the workflows that check the code. It only reads. */
export async function readJobs(root: string): Promise<{ jobs: WorkflowJob[]; unreadable: string[] }> {
  const { workflows, unreadable } = await readWorkflows(localFiles(root));
  const checkout = openCheckout(root);
  // One that follows other runs, as ours does, checks no code.
  const checksCode = ({ on, name }: Workflow) =>
    CHECK_EVENTS.some((event) => event in on) && !("workflow_run" in on) && !name.startsWith("Agent-Reach");
  return { jobs: workflows.filter(checksCode).flatMap((workflow) => jobsOf(workflow, checkout)), unreadable };
}

function jobsOf(workflow: Workflow, checkout: Checkout): WorkflowJob[] {
  return Object.entries(workflow.jobs).flatMap(([id, job]): WorkflowJob[] => {
    // The jobs of a workflow of this repository's are read from its own file.
    if (job.uses?.startsWith("./")) return [];
    const legs = legsOf(id, job);
    if (!legs) return [{ workflow, id, name: id, obstacle: "has a matrix or a name that only a run can work out" }];
    return legs.map((leg) => {
      try {
        return { workflow, id, name: leg.name, recipe: recipeOf(workflow, job, leg, checkout) };
      } catch (error) {
        if (!(error instanceof Obstacle || error instanceof UnknownValue)) throw error;
        const obstacle = error instanceof Obstacle ? error.message : `needs \`${error.message}\`, which only a run has`;
        return { workflow, id, name: leg.name, obstacle };
      }
    });
  });
}

/** The recipes as a playbook holds them, and a sentence for the jobs that are left to CI. */
export async function deriveRecipes(root: string): Promise<{ recipes: Record<string, object>; leftToCi: string[] }> {
  const { jobs, unreadable } = await readJobs(root);
  const recipes: Record<string, object> = {};
  const leftToCi = unreadable.map((path) => `${path} cannot be read as a workflow.`);
  const groups = groupJobs(jobs, ({ recipe, obstacle }) => JSON.stringify(recipe ?? obstacle));
  // Each job gets its first recipe before any gets a second.
  const rankOf = (group: (typeof groups)[number]) =>
    groups
      .filter(({ job }) => job.recipe && job.workflow === group.job.workflow && job.id === group.job.id)
      .indexOf(group);
  for (const { job, names } of groups.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const { workflow, id, recipe } = job;
    const obstacle =
      job.obstacle ?? (Object.keys(recipes).length >= MAX_RECIPES && `comes after ${MAX_RECIPES} recipes`);
    if (obstacle) {
      leftToCi.push(`${describeJobs(workflow, names)}, since it ${obstacle}.`);
      continue;
    }
    // A called workflow's jobs run under the caller's name.
    const isCalled = "workflow_call" in workflow.on;
    const scope = isCalled
      ? { jobs: names.flatMap((name) => [name, `* / ${name}`]) }
      : { workflows: [workflow.name], jobs: names };
    const file = posix.parse(workflow.path).name;
    recipes[freeName([id, job.name, `${file}-${job.name}`], recipes)] = { ...scope, ...recipe };
  }
  return { recipes, leftToCi };
}

/** The legs of one job for which `keyOf` is the same, with the first of them. */
export function groupJobs(jobs: WorkflowJob[], keyOf: (job: WorkflowJob) => string) {
  const groups = new Map<string, { job: WorkflowJob; names: string[] }>();
  for (const job of jobs) {
    const key = [job.workflow.path, job.id, keyOf(job)].join("\n");
    const group = groups.get(key) ?? { job, names: [] };
    groups.set(key, { ...group, names: [...new Set([...group.names, job.name])] });
  }
  return [...groups.values()];
}

export function describeJobs(workflow: Workflow, names: string[]): string {
  return `${workflow.name} / ${someOf(names, 3)}`;
}

function freeName(wanted: string[], taken: object): string {
  const slugs = wanted.map((text) =>
    text
      .replace(/[^\w-]+/g, "-")
      .replace(/^(?![a-z])/i, `${wanted[0]?.match(/^[a-z][\w-]*/i)?.[0] ?? "job"}-`)
      .slice(0, 44)
      .replace(/(?<!-)-+$/, ""),
  );
  let name = slugs.find((slug) => !Object.hasOwn(taken, slug));
  for (let number = 2; !name || Object.hasOwn(taken, name); number++) name = `${slugs[0]}-${number}`;
  return name;
}
