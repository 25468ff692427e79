// What an excuse must not cover, and which jobs count as one.
import { describe, expect, it } from "vitest";
import { wasSeenToPass } from "../../../src/flows/triage/judge/gone.ts";
import { leftOutLegs, renamesBetween } from "../../../src/flows/triage/judge/job-names.ts";
import { storedOf } from "../../../src/flows/triage/judge/sameness.ts";
import { orderOf } from "../../../src/github/runs.ts";
import { jobSaying } from "../../support/ci.ts";
import { jobLog } from "../../support/github/runs.ts";
import { createHistory } from "../../support/history.ts";
import { pytestJob } from "../../support/triage.ts";

const GREEN = { conclusion: "success" };
const RENAME = { path: ".github/workflows/ci.yml", patch: " jobs:\n-  test:\n+  unit:" };

const verdictsOf = ({ judged }) => judged.map(({ verdict }) => verdict).sort();
const withSteps = (steps) => ({ steps: Object.entries(steps).map(([name, conclusion]) => ({ name, conclusion })) });
const total = (got, fields = {}) => pytestJob({ test_total: `assert ${got} == 100` }, fields);
const goTest = (...complaints) => {
  const lines = complaints.map((text, at) => `    cart_test.go:${5 + at}: ${text}\n`).join("");
  return jobSaying(`--- FAIL: TestNew (0.00s)\n${lines}FAIL\nFAIL\tshop/cart\t0.007s\nFAIL`);
};
/** Of `names`, those in `failing` fail one test. */
const matrix = (names, ...failing) =>
  names.map((name) => (failing.includes(name) ? total(97, { name }) : { name, ...GREEN }));

describe("against the base", () => {
  const NUMBERED = ["test (1, 2)", "test (2, 2)"];
  const VERSIONS = ["test (20)", "test (22)"];
  const WIDE = ["test (windows, 1/2)", "test (windows, 2/2)", "test (linux, 1/2)", "test (linux, 2/2)"];

  it.each([
    ["a move to another numbered shard", NUMBERED, [0], [1], "pre-existing"],
    ["a move to another version", VERSIONS, [0], [1], "unknown"],
    ["a spread to another number, which is then no shard", NUMBERED, [0], [0, 1], "new"],
    ["a move to another shard of one platform", WIDE, [0], [1], "pre-existing"],
    ["a spread to another platform's shard", WIDE, [0], [0, 2], "new"],
    ["a move to another platform's shard", WIDE, [0], [3], "unknown"],
  ])("judges %s", async (_, names, before, now, verdict) => {
    const [base, head] = [before, now].map((failing) => ({ jobs: matrix(names, ...failing.map((at) => names[at])) }));
    const history = createHistory();
    history.addRun(base);
    expect(verdictsOf(await history.judge(history.addPullRun("feature", head)))).toEqual([verdict]);
  });

  it("finds one more t.Error in a matrix's second leg", async () => {
    const old = goTest("got 1, want 2");
    const legs = (...jobs) => ({ jobs: jobs.map((job, at) => ({ ...job, name: VERSIONS[at] })) });
    const history = createHistory();
    history.addRun(legs(old, old));
    const run = history.addPullRun("feature", legs(old, goTest("got 1, want 2", "no name")));
    expect(verdictsOf(await history.judge(run))).toEqual(["pre-existing", "unknown"]);
  });

  it.each([
    ["one more t.Error", goTest("got 1, want 2"), goTest("got 1, want 2", "no name"), ["pre-existing", "unknown"]],
    ["one t.Error less", goTest("got 1, want 2", "no name"), goTest("got 1, want 2"), ["pre-existing"]],
    ["a job that the change renames", total(97), total(97, { name: "unit" }), ["pre-existing"]],
    ["a job that the diff does not name", total(97), total(97, { name: "shipping" }), ["unknown"]],
  ])("judges %s", async (_, base, head, verdicts) => {
    const history = createHistory();
    history.addRun({ jobs: [base] });
    const run = history.addPullRun("feature", { jobs: [head] });
    expect(verdictsOf(await history.judge(run, { changed: [RENAME] }))).toEqual(verdicts);
  });
});

describe("a listed flake", () => {
  const oneStep = withSteps({ tests: "failure", other: "success" });
  const twoSteps = withSteps({ tests: "failure", other: "failure" });
  const crash = "Segmentation fault (core dumped)\n##[error]Process";

  it.each([
    ["a second step that fails now", total(97, oneStep), total(99, twoSteps), ["flaky", "new"]],
    ["a reporter's step that always fails with it", total(97, twoSteps), total(99, twoSteps), ["flaky"]],
    ["a crash", total(97), { log: total(99).log.replace("##[error]Process", crash) }, ["flaky", "unknown"]],
    ["one more t.Error", goTest("got 1, want 2"), goTest("got 3, want 2", "no name"), ["flaky", "unknown"]],
    ["other values", goTest("got 1, want 2", "1 left"), goTest("got 3, want 2", "7 left"), ["flaky"]],
  ])("beside %s", async (_, then, now, verdicts) => {
    const history = createHistory();
    history.addRun(GREEN);
    const flaked = history.addPullRun("earlier", { jobs: [then] });
    const [{ failure }] = (await history.judge(flaked)).judged;
    const flakes = [{ ...storedOf(failure), job: "test", proof: { text: "Listed" }, attempts: [orderOf(flaked)] }];
    const run = history.addPullRun("feature", { jobs: [now] });
    expect(verdictsOf(await history.judge(run, { flakes }))).toEqual(verdicts);
  });
});

describe("a network fault", () => {
  const script = jobLog("3 links lead nowhere", { command: "./docs.sh" });
  const upload = jobLog("##[error]Failed to CreateArtifact: Unable to make request: ECONNRESET", {
    command: "actions/upload-artifact@v4",
  });
  const joined = (first, second) => `${first.split("\n").slice(0, -3).join("\n")}\n${second.replace(/.*\n/, "")}`;

  it.each([
    ["does not excuse the step before it", [script, upload], "failure", ["infrastructure", "unknown"]],
    ["excuses the step after it", [upload, script], "failure", ["infrastructure"]],
    ["is all that counts after a step that may fail", [script, upload], "success", ["infrastructure"]],
  ])("%s", async (_, [first, second], ending, verdicts) => {
    const history = createHistory();
    const jobs = [{ log: joined(first, second), ...withSteps({ first: ending, second: "failure" }) }];
    expect(verdictsOf(await history.judge(history.addPullRun("feature", { jobs })))).toEqual(verdicts);
  });
});

it.each([
  ["the diff renames its id", "test", "unit", "-  test:\n+  unit:", true],
  ["it is given a name", "test", "Unit tests", "   test:\n+    name: Unit tests", true],
  ["a leg is renamed with it", "test (20)", "unit (20)", "-  test:\n+  unit:", true],
  ["the leg is another", "test (billing)", "unit (shipping)", "-  test:\n+  unit:", false],
  ["a path filter gains a package", "billing", "shipping", "   billing: a/**\n+  shipping: b/**", false],
  ["no workflow changed", "test", "unit", undefined, false],
  ["its steps are others", "test", "lint", "-  test:\n+  lint:", false],
])("where %s, %s is renamed to %s", (_, from, to, patch, isRenamed) => {
  const job = (name) => ({ name, ...withSteps({ [name === "lint" ? "Lint" : "Test"]: "success" }) });
  expect(renamesBetween([job(from)], [job(to)], [{ ...RENAME, patch }])).toHaveLength(Number(isRenamed));
});

it.each([
  ["only code changed", ["test (linux)"], "src/a.py", ["test (windows)"]],
  ["a workflow changed", ["test (linux)"], RENAME.path, []],
  ["another took its place", ["test (linux)", "test (windows-2025)"], "tox.ini", []],
])("tells whether a leg was only left out where %s", (_, now, path, leftOut) => {
  const [before, after] = [["test (linux)", "test (windows)"], now].map((names) => names.map((name) => ({ name })));
  expect(leftOutLegs(before, after, [{ path }]).map(({ name }) => name)).toEqual(leftOut);
});

it.each([
  ["test (1)", { "test (1)": "success", "test (2)": "cancelled" }, false],
  ["test (1)", { "test (1)": "success", "test (2)": "success" }, true],
  ["test (20)", { "test (20)": "success", "test (22)": "cancelled" }, true],
  ["test (linux, 1/2)", { "test (linux, 1/2)": "success", "test (linux, 2/2)": "cancelled" }, false],
])("a failure of %s, after %j, was seen to pass: %s", (job, endings, hasPassed) => {
  const jobs = Object.entries(endings).map(([name, conclusion]) => ({ name, conclusion, steps: [] }));
  expect(wasSeenToPass({ job, failures: [] }, { jobs, runsIn: () => [] })).toBe(hasPassed);
});
