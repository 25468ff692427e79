import { expect, it } from "vitest";
import { undo } from "../../../src/flows/fix/revert.ts";
import { pytestJob, startTriage, textOf } from "../../support/triage.ts";

const GREEN = { conclusion: "success" };
const RED = { jobs: [pytestJob({ test_total: "assert 4 == 3" })] };

async function start(green = GREEN) {
  const triage = await startTriage({ files: { "cart.py": "", "README.md": "" } });
  const { github } = triage;
  github.addRun(green);
  const push = (path, author = "someone") =>
    github.commit({ [path]: `${github.nextId()}\n` }, { message: `Edit ${path}`, author });
  /** Squashes a pull request onto main. `run` is how its own run ended. */
  function merge(path, author, run?) {
    const branch = `change-${github.nextId()}`;
    github.commit({ [path]: branch }, { branch });
    const pull = github.addPull({ branch });
    if (run) github.addRun({ pull, ...run });
    return Object.assign(pull, { state: "closed", merged_at: pull.created_at, merge_commit_sha: push(path, author) });
  }
  const issue = () => textOf(github.issues.find(({ title }) => title.includes("test_total")));
  return { ...triage, push, merge, issue };
}

it.each([12, 40])("names first the one commit of %i that touches code, with its author", async (commits) => {
  const { github, finish, push, issue } = await start();
  for (let at = 1; at <= commits; at++) push(at === 2 ? "shared/money.py" : "README.md", at === 2 ? "ada" : "bob");
  const before = github.requests.length;
  await finish(RED);
  expect(issue()).toMatch(/^\*\*Suspect commits\*\*\n\n- Suspect "Edit shared\/money.py" by ada: it changes/);
  expect(issue()).not.toContain("Culprit");
  expect(github.requests.length - before).toBeLessThan(35);
});

it("ranks by what the failure names, then the test's code, then dependencies", async () => {
  const { finish, push, issue } = await start();
  for (const path of ["other.py", "uv.lock", "tests/test_cart.py", "cart.py", "README.md"]) push(path);
  await finish(RED);
  expect([...issue().matchAll(/^- Suspect "Edit (\S+)"/gm)].map(([, path]) => path.replaceAll("\\", ""))).toEqual([
    "tests/test_cart.py",
    "cart.py",
    "uv.lock",
    "other.py",
  ]);
});

it("puts first the commit whose pull request's own run had the failure, and tells no suspect", async () => {
  const { github, finish, merge, issue } = await start();
  merge("cart.py", "ada", GREEN);
  const pull = merge("other.py", "bob", RED);
  await finish(RED);
  expect(issue().split("\n")[2]).toMatch(new RegExp(`by bob: its pull request's own run showed.*/pull/${pull.number}`));
  expect(github.comments).toEqual([]);
});

it("tells a confirmed culprit's pull request once, whatever else it broke", async () => {
  const { github, finish, deliver, merge, issue } = await start();
  github.addRun({ workflow: "Nightly", ...GREEN });
  const pull = merge("cart.py", "ada");
  const run = github.addRun(RED);
  await deliver(run);
  await deliver(run);
  await finish({ workflow: "Nightly", jobs: [pytestJob({ test_rate: "KeyError: 'eur'" })] });
  expect(issue()).toMatch(/^\*\*Culprit\*\* "Edit cart.py" by ada.*its parent passed/);
  expect(github.commentsOn(pull).map(textOf)).toEqual([expect.stringMatching(/broke CI on main.*test_total/s)]);
});

it.each([
  [
    "the failure that it was told of",
    "CI",
    [/broke CI/, /^\*\*Correction: that failure is flaky.*both failed and passed/s],
  ],
  ["another failure", "Nightly", [/broke CI/]],
])("corrects a culprit's pull request, or not, when %s proves flaky", async (_, flaky, comments) => {
  const { github, deliver, merge } = await start();
  github.addRun({ workflow: "Nightly", ...GREEN });
  const pull = merge("cart.py", "ada");
  const nightly = { workflow: "Nightly", jobs: [pytestJob({ test_rate: "KeyError: 'eur'" })] };
  const runs = { CI: github.addRun(RED), Nightly: github.addRun(nightly) };
  for (const run of Object.values(runs)) await deliver(run);
  const rerun = github.addAttempt(runs[flaky], GREEN);
  await deliver(rerun);
  await deliver(rerun);
  expect(github.commentsOn(pull).map(textOf)).toEqual(comments.map((words) => expect.stringMatching(words)));
});

it("confirms a suspect when its own run ends late", async () => {
  const { github, finish, deliver, merge, push, issue } = await start();
  const pull = merge("cart.py", "ada");
  const slow = github.addRun({ ...RED, status: "in_progress", conclusion: null, jobs: [] });
  push("other.py");
  await finish(RED);
  expect(issue()).toMatch(/^\*\*Suspect commits/);
  await deliver(github.addAttempt(slow, RED));
  expect([issue().split(" ")[0], github.commentsOn(pull).length]).toEqual(["**Culprit**", 1]);
});

it("confirms nobody by a parent on which the test failed in another way", async () => {
  const { github, finish, merge, issue } = await start({ jobs: [pytestJob({ test_total: "KeyError: 'eur'" })] });
  merge("cart.py", "ada");
  await finish(RED);
  expect([issue().split("\n")[0], github.comments]).toEqual(["**Suspect commits**", []]);
});

const withPython = (version, log) => log.replace("\n", `\n2026-01-02T03:04:05.1234567Z Python ${version}\n`);

it.each([
  [undefined, /^\*\*No commit is to blame.*same commit passed.*python went from 3.12.1 to 3.13.0/],
  ["README.md", /^\*\*No commit is to blame.*only documents.*python went/],
  ["other.py", /^\*\*Suspect commits\*\*\n\n- Perhaps no commit is to blame.*\n- python went.*\n- Suspect/],
])("blames the runner and not a change to %s", async (path, words) => {
  const { github, finish, merge, issue } = await start();
  Object.assign(github.runs[0], { event: "schedule" });
  github.jobs[0].log = withPython("3.12.1", github.jobs[0].log);
  if (path) merge(path, "ada");
  await finish({ event: "schedule", jobs: [{ log: withPython("3.13.0", RED.jobs[0].log) }] });
  expect(issue()).toMatch(words);
  expect(github.comments).toEqual([]);
});

const file = (text) => text && { mode: "100644", text };
const FAR = "1\n2\n3\n4\n5\n6\n7\n";

it.each([
  ["an edit", "a\n", "b\n", "b\n", { after: file("a\n") }],
  ["a new file", undefined, "b\n", "b\n", { after: undefined }],
  ["a removal", "a\n", undefined, undefined, { after: file("a\n") }],
  ["an edit under a later one", `a\n${FAR}`, `b\n${FAR}`, `b\n${FAR}c\n`, { after: file(`a\n${FAR}c\n`) }],
  ["a line that was edited again", "a\n", "b\n", "c\n", expect.stringContaining("changed since")],
  ["a binary file", "a\0", "b\0", "b\0", expect.stringContaining("not a text file")],
])("reverts %s", (_, was, became, is, result) => {
  expect({ result: undo("f", { was: file(was), became: file(became), is: file(is) }) }).toMatchObject({ result });
});
