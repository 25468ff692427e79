import { execa } from "execa";
import { expect, it } from "vitest";
import { writeWorkflow } from "../../src/apps/setup/workflow.ts";
import { startRepository } from "../support/ci.ts";
import { jobLog } from "../support/github/index.ts";
import { scratch } from "../support/scratch.ts";
import { textOf } from "../support/triage.ts";

const PYTEST = "/usr/bin/python3 -m pytest";
const FILES = {
  ".github/workflows/agent-reach.yml": writeWorkflow({ level: "fix", action: "acme/reach@v1", hasStatus: true }),
  ".github/agent-reach/ci-failure.yml": `on: { workflow_failure: { status: true }, comment: true }
fix: { test: { verify: [{ run: ${PYTEST} }], paths: ["*.py"] } }`,
  "cart.py": "def total():\n    return 3\n",
  "clock.py": 'import os\n\n\ndef seconds():\n    return int(os.environ.get("SECONDS_SEEN", 60))\n',
  "test_cart.py": "from cart import total\n\n\ndef test_total():\n    assert total() == 3\n",
  "test_clock.py": "from clock import seconds\n\n\ndef test_minute():\n    assert seconds() == 60\n",
};

it("quarantines a flake, clears a merge, blocks a real break, and tells and reverts main's culprit", {
  timeout: 600_000,
}, async () => {
  const { github, finishRun, deliver, say } = await startRepository({ files: FILES });
  /** Runs the real tests on these changes. `seconds` makes the clock's test flake. */
  async function runCi(where, changes = {}, seconds = "60") {
    const options = { cwd: scratch({ ...FILES, ...changes }), env: { SECONDS_SEEN: seconds }, reject: false };
    const { stdout, exitCode } = await execa("/usr/bin/python3", ["-m", "pytest"], options);
    const jobs = [{ log: jobLog(stdout, { command: PYTEST, exitCode }) }];
    return (await finishRun({ ...where, conclusion: exitCode ? "failure" : "success", jobs })).report;
  }
  const open = (branch, changes) => github.addPull({ branch, sha: github.commit(changes, { branch }) });
  const statusOf = ({ head }) => github.statuses.findLast(({ sha }) => sha === head.sha).state;
  const reportOn = (pull) => textOf(github.commentsOn(pull)[0]);
  await runCi({});

  // A flake blocks a pull request until a maintainer quarantines it.
  const notes = open("notes", { "notes.py": "" });
  await runCi({ pull: notes }, {}, "59");
  expect([statusOf(notes), reportOn(notes)]).toEqual(["failure", expect.stringMatching(/^\*\*Blocked.*`agent:fix`/)]);
  await say(notes, "/agent quarantine test_minute");
  expect([statusOf(notes), reportOn(notes)]).toEqual(["success", expect.stringMatching(/^\*\*Clear to merge/)]);

  // It no longer holds up another pull request, but a real break in that test does.
  const tidy = open("tidy", { "tidy.py": "" });
  expect([(await runCi({ pull: tidy }, {}, "58")).merge, statusOf(tidy)]).toEqual(["clear", "success"]);
  const crash = { "clock.py": 'def seconds():\n    return {}["now"]\n' };
  const broken = open("broken", crash);
  expect([(await runCi({ pull: broken }, crash)).merge, statusOf(broken)]).toEqual(["blocked", "failure"]);

  // A merge breaks main, and another commit follows it.
  const bug = { "cart.py": "def total():\n    return 4\n" };
  const culprit = open("round-up", bug);
  const sha = github.commit(bug, { message: "Round up", author: "ada" });
  Object.assign(culprit, { state: "closed", merged_at: culprit.created_at, merge_commit_sha: sha });
  await runCi({}, bug);
  github.commit({ "later.py": "x = 1\n" });
  await runCi({}, bug);
  const issue = github.issues.find(({ title }) => title.includes("test_total"));
  expect(textOf(issue)).toMatch(/^\*\*Culprit\*\* "Round up" by ada.*`agent:fix` to try its revert/);
  expect(github.commentsOn(culprit).map(textOf)).toEqual([expect.stringContaining("This change broke CI on main")]);

  const labelled = github.events.labeled(issue, "agent:fix");
  const { grant } = (await deliver(labelled)).outputs;
  const { proof } = (await deliver(labelled, { inputs: { mode: "prove", grant } })).outputs;
  await deliver(labelled, { inputs: { mode: "publish", grant, proof } });
  expect(textOf(github.commentsOn(issue).at(-1))).toMatch(/Fix proven/);
  const draft = github.pulls.find(({ draft }) => draft);
  expect(draft.body).toContain(`It reverts ${sha.slice(0, 7)}`);
  expect(["cart.py", "later.py"].map((path) => String(github.git.read(draft.head.ref, path)).trim())).toEqual([
    FILES["cart.py"].trim(),
    "x = 1",
  ]);
});
