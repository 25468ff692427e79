import { expect, it } from "vitest";
import { stringify } from "yaml";
import { failingJob, startRepository } from "../../support/ci.ts";
import { answer, calls, startModel } from "../../support/model.ts";

// A job with no recipe. Nothing of the repository's is run, so these need no sandbox.

const workflow = (on) =>
  stringify({
    name: "CI",
    on,
    jobs: { test: { "runs-on": "windows-latest", steps: [{ run: "python tools/check.py" }] } },
  });
const write = (text, path = "cart.py") => calls(["write_file", { path, text }]);
const DONE = answer("total was one short.");
const HELD = { conclusion: "action_required", jobs: [] };

async function failedPull({ on = "pull_request", fork, files, ...options } = {}) {
  const site = await startRepository({
    files: {
      ".github/workflows/ci.yml": workflow(on),
      "tools/check.py": "run()\n",
      "cart.py": "total = 3\n",
      "tests/test_cart.py": "def test_total():\n    assert total == 4\n",
      ...files,
    },
    ...options,
  });
  const { github, deliver, finishRun } = site;
  const sha = github.commit({ "api/notes.txt": "A change\n" }, { branch: "feature" });
  const pull = github.addPull({ sha, fork });
  await finishRun({ pull, jobs: [failingJob()] });

  /** Adds the label, and runs the three jobs. */
  async function fix(steps, { thread = pull, inputs } = {}) {
    const model = await startModel(...steps);
    const labelled = github.events.labeled(thread, "agent:fix");
    const event = fork ? github.events.workflowDispatch() : labelled;
    const { grant } = (await deliver(event)).outputs;
    const { proof } = (await deliver(event, { inputs: { mode: "prove", grant }, env: model.env })).outputs;
    await deliver(event, { inputs: { mode: "publish", grant, proof, ...inputs } });
    const said = github.commentsOn(thread).findLast(({ body }) => body.includes(" claim ")).body;
    return { model, said, draft: github.pulls.find(({ draft }) => draft) };
  }
  return { ...site, pull, fix, lastWord: () => github.commentsOn(pull).at(-1).body };
}

it("goes from a label to a draft, from a bad patch to a second round, and on to a pass", async () => {
  const { github, pull, fix, finishRun, say, deliver, lastWord } = await failedPull();
  github.addComment(pull, "/agent fix Keep the name total.");
  github.addComment(pull, "/agent fix PLANTED", { user: "stranger" });
  const first = await fix([write("x = 1\n", "tools/check.py"), write("total = 5\n"), DONE]);
  const { draft } = first;
  expect(first.model.requests[0].text).toMatch(/assert 3 == 4.*def test_total.*maintainer: Keep the name total/s);
  expect(first.model.requests[1].text).toContain("tools/check.py defines the check");
  for (const text of [first.said, draft.body])
    expect(text).toMatch(/Not proven: this patch has not been run.*Approve workflows/);

  const held = await finishRun({ pull: draft, ...HELD });
  expect(draft.body).toContain("has not been run");
  const failed = github.addAttempt(held.run, { jobs: [failingJob("test_total", { error: "assert 5 == 4" })] });
  await deliver(github.events.workflowRun(failed));
  for (const text of [lastWord(), draft.body]) expect(text).toMatch(/Failed in your CI.*still fails.*assert 5 == 4/s);

  github.addReview(draft, "> PLANTED\nIt is 4.", { path: "cart.py", line: 1 });
  github.addReview(draft, "PLANTED", { user: "stranger" });
  const second = await fix([calls(["edit_file", { path: "cart.py", old_text: "5", new_text: "4" }]), DONE], {
    thread: draft,
  });
  expect(second.model.requests[0].text).toMatch(/assert 5 == 4.*On cart.py:1:\s+It is 4/s);
  expect(second.model.requests[0].text).not.toContain("PLANTED");
  expect([github.pulls.length, github.git.read(draft.head.ref, "cart.py")]).toEqual([2, "total = 4\n"]);
  expect(draft.body).toContain("has not been run");

  // No event tells of this run's end.
  github.addRun({ pull: draft, conclusion: "success" });
  await say(pull, "Is it done?");
  for (const text of [lastWord(), draft.body]) expect(text).toMatch(/Passed in your CI.*test_total/s);
  expect(draft.body).not.toContain("has not been run");
  const writes = github.writes().length;
  await deliver(github.events.workflowDispatch());
  expect(github.writes()).toHaveLength(writes);
  expect([...github.reruns, ...github.sent("POST /approve")]).toEqual([]);
});

it.each([
  [{ pull_request: { branches: ["main"] } }, "main", "against `main`, where the workflow runs"],
  [{ pull_request: { paths: ["api/**"] } }, "main", "Approve workflows"],
  ["push", "feature", "cannot judge it:** the workflow CI does not run on pull requests"],
])("for a workflow on %j, opens the draft against %s", async (on, base, text) => {
  const { draft, said } = await (await failedPull({ on })).fix([write("total = 4\n"), DONE]);
  expect(draft.base.ref).toBe(base);
  for (const post of [said, draft.body]) expect(post).toContain(text);
});

const ALLOWED = { ".github/agent-reach/fix.yml": "standing: { unproven_drafts: true }" };
it.each([
  ["a fork", { fork: "stranger" }, {}, "in a fork"],
  ["a person's token", { login: "robot", collaborators: { robot: "write" } }, {}, "unproven_drafts"],
  ["an App's token in the last job alone", {}, { "workflow-token": "another" }, "unproven_drafts"],
  ["such a token that the playbook allows", { files: ALLOWED }, { "workflow-token": "another" }, undefined],
])("with %s, opens a draft only if its runs are held or allowed", async (_, options, inputs, why) => {
  const { github, fix } = await failedPull(options);
  const { draft, said } = await fix([write("total = 4\n"), DONE], { inputs });
  expect(said).toContain(why ?? "starts on it by itself");
  expect([Boolean(draft), github.git.branches().length, said.includes("+total = 4")]).toEqual(
    why ? [false, 2, true] : [true, 3, false],
  );
});

it("keeps to a recipe's paths where the recipe cannot run, and points at a line that serves one test", async () => {
  const files = { ".github/agent-reach/fix.yml": "fix: { test: { verify: [{ run: 'true' }], paths: [cart.py] } }" };
  const { draft, said, model } = await (await failedPull({ files })).fix([
    write("x\n", "other.py"),
    write("def total():\n    return 4\n"),
    DONE,
  ]);
  expect(model.requests[1].text).toContain("outside the recipe's paths");
  for (const text of [said, draft.body]) expect(text).toMatch(/has not been run.*`cart.py:2` repeats values/s);
});
