import { isDeepStrictEqual } from "node:util";
import { commandLine } from "../../core/report/phrases.ts";
import { recipesForJob, recipesOf } from "../../flows/fix/recipe.ts";
import type { Playbook, Recipe } from "../../playbook/playbook.ts";
import { splitRun } from "../../playbook/split-run.ts";
import { type Checkup, healthy, skipped, warning } from "./checkup.ts";
import { describeJobs, groupJobs, readJobs, type WorkflowJob } from "./recipes/from-workflows.ts";

const WRITE_AGAIN = "To get the job's own steps, move the playbook away and run `agent-reach init`.";

/** For each job of the workflows, how a fix of it would be judged. */
export async function checkJobs(root: string, playbooks: Playbook[]): Promise<Checkup[]> {
  const { jobs, unreadable } = await readJobs(root);
  const judge = (job: WorkflowJob) => checkJob(job, playbooks);
  return [
    ...groupJobs(jobs, (job) => judge(job).detail).map(({ job, names }) => ({
      ...judge(job),
      name: `job ${describeJobs(job.workflow, names)}`,
    })),
    ...unreadable.map((path) =>
      warning(`jobs of ${path}`, "It cannot be read as a workflow.", "Check it with actionlint."),
    ),
  ];
}

function checkJob(job: WorkflowJob, playbooks: Playbook[]): Checkup {
  const { name, workflow, obstacle } = job;
  const recipes = recipesForJob(recipesOf(playbooks), workflow.name, name).map(({ recipe }) => recipe);
  if (recipes.length === 0) {
    const why = obstacle ? `it ${obstacle}` : "no recipe covers it";
    const runsOnDrafts = "pull_request" in workflow.on || "workflow_call" in workflow.on;
    if (runsOnDrafts) return healthy(name, `Your CI judges a fix, on a draft, since ${why}.`);
    return skipped(name, `Nothing judges a fix, since ${why}, and its workflow does not run on pull requests.`);
  }
  const proven = `A fix is proven in the sandbox by the recipe ${recipes.map((recipe) => recipe.name).join(", ")}`;
  if (obstacle !== undefined) {
    const fix = "If the recipe is not the same check, remove it, and your CI judges a fix.";
    return warning(name, `${proven}, which cannot be the whole job: that ${obstacle}.`, fix);
  }
  const difference = differenceBetween(job.recipe, recipes);
  return difference
    ? warning(name, `${proven}, which ${difference}.`, WRITE_AGAIN)
    : healthy(name, `${proven}, which is the job's own steps.`);
}

function differenceBetween(wanted: NonNullable<WorkflowJob["recipe"]>, recipes: Recipe[]): string | undefined {
  const steps = recipes.flatMap(({ setup, verify }) => [...setup, ...verify]);
  const missing = [...wanted.verify, ...(wanted.setup ?? [])]
    .map(({ run }) => splitRun(run, () => {}))
    .find((argv) => !steps.some((step) => isDeepStrictEqual(step, argv)));
  if (missing) return `lacks the job's step \`${commandLine(missing).slice(0, 80)}\``;
  const differs = (["toolchains", "env"] as const).find(
    (key) => !recipes.some((recipe) => isDeepStrictEqual(recipe[key], wanted[key] ?? {})),
  );
  return differs && `differs from the job in its \`${differs}\``;
}
