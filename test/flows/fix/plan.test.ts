import { expect, it } from "vitest";
import { planFix } from "../../../src/flows/fix/plan.ts";
import { readSteps } from "../../../src/flows/fix/proof/check.ts";
import { failuresToLeave } from "../../../src/flows/fix/proof/reported.ts";
import { tasksForPlan } from "../../../src/flows/fix/recipe.ts";
import { readPullComment } from "../../../src/flows/triage/publish/pull-comment.ts";
import { connectGitHub } from "../../../src/github/client.ts";
import { jobSaying, startRepository } from "../../support/ci.ts";

const pytest = (errors) =>
  [
    "=========================== short test summary info ============================",
    ...errors.map((error, index) => `FAILED t.py::test_${"abcdefghijklmnopqrstuvwxyz"[index]} - ${error}`),
    `========================= ${errors.length} failed, 1 passed in 0.02s ==========================`,
  ].join("\n");

/** The tasks that a label would give, after these runs have been reported on a pull request. */
async function tasksAfter(runs, ...recipes) {
  const { github, finishRun } = await startRepository();
  const pull = github.addPull();
  for (const run of runs) await finishRun({ pull, ...run });
  const { state } = await readPullComment(connectGitHub(github.connection), pull.number);
  const plan = planFix(state.sections, () => true);
  return tasksForPlan({ playbooks: [{ fix: { ...recipes } }], problems: [] }, plan);
}

async function excusedIn(errors, { tasks }) {
  const step = { stage: "verify", argv: ["pytest"], status: "failed", exitCode: 1, stdout: pytest(errors), stderr: "" };
  return failuresToLeave(await readSteps([step]), tasks[0].goal.reported).map(({ error }) => error);
}

it("takes the jobs of every failed workflow, and names those that have no recipe", async () => {
  const job = (name) => jobSaying("src/a.ts(1,1): error TS2304: Cannot find name 'a'.", { name });
  const { tasks, untried } = await tasksAfter(
    [
      { workflow: "Web", jobs: [job("shop"), job("admin")] },
      { workflow: "Python", jobs: [jobSaying(pytest(["assert 1 == 2"]), { name: "test" })] },
      { workflow: "Docs", jobs: [jobSaying("Error: broken link", { name: "links" })] },
    ],
    ...["shop", "admin", "test"].map((name) => ({ name, jobs: [name] })),
  );
  expect(
    tasks.map(({ recipe, goal: { reported } }) => [recipe.name, reported.workflow, reported.failures.length]),
  ).toEqual([
    ["shop", "Web", 1],
    ["admin", "Web", 1],
    ["test", "Python", 1],
  ]);
  expect(untried).toEqual(["No recipe covers Docs / links."]);
});

const OFFLINE = "ConnectionError: no route to host";

it("excuses none of a cause's many failures, though the report names only a few", async () => {
  const errors = Array(12).fill("KeyError: 'dsn'");
  const choice = await tasksAfter([{ jobs: [jobSaying(pytest(errors))] }], { name: "test" });
  expect(await excusedIn([...errors, OFFLINE], choice)).toEqual([OFFLINE]);
  expect(await excusedIn([...errors.slice(0, 11), OFFLINE], choice)).toEqual([]);
});

it("excuses nothing when the report had no room for every cause", async () => {
  const errors = Array.from("abcdefghijklmnopqrstuvwxy", (letter) => `KeyError: 'key_${letter}'`);
  const choice = await tasksAfter([{ jobs: [jobSaying(pytest(errors))] }], { name: "test" });
  expect(await excusedIn(errors, choice)).toEqual([]);
  expect(choice.untried).toEqual([expect.stringContaining("only some")]);
});
