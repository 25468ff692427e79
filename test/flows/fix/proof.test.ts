import { describe, expect, it } from "vitest";
import { readSteps, runCheck } from "../../../src/flows/fix/proof/check.ts";
import { basisOf, whyNotProven } from "../../../src/flows/fix/proof/compare-runs.ts";
import { failuresToLeave, whyNotReproduced } from "../../../src/flows/fix/proof/reported.ts";
import { recipeNamed, tasksForPlan } from "../../../src/flows/fix/recipe.ts";
import { countTests } from "../../../src/logs/counts.ts";

it.each([
  ["node:test", "# tests 4\n# pass 2\n# fail 1\n# cancelled 0\n# skipped 1\n# todo 0", [3, 1, 1]],
  ["node:test, spec", "ℹ tests 2\nℹ pass 2\nℹ fail 0", [2, 0, 0]],
  ["Jest", "Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 skipped, 4 passed, 7 total", [5, 1, 2]],
  ["Vitest", " Test Files  1 failed (1)\n      Tests  1 failed | 3 passed | 1 todo (5)", [4, 1, 1]],
  ["Mocha", "  3 passing (12ms)\n  1 pending\n  2 failing", [5, 2, 1]],
  ["pytest", "==== 1 failed, 2 passed, 1 skipped, 1 xfailed, 3 warnings in 0.12s ====", [3, 1, 2]],
  ["pytest -q", "2 passed in 61.01s (0:01:01)", [2, 0, 0]],
  ["unittest", "Ran 5 tests in 0.001s\n\nFAILED (failures=1, errors=1, skipped=1)", [4, 2, 1]],
  ["Go", "--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- SKIP: TestB/c (0.00s)", [2, 1, 1]],
  ["Cargo", "test result: FAILED. 3 passed; 1 failed; 2 ignored; 0 measured; 0 filtered out", [4, 1, 2]],
  ["RSpec", "7 examples, 1 failure, 2 pending", [5, 1, 2]],
  ["Maven", "[ERROR] Tests run: 4, Failures: 1, Errors: 1, Skipped: 1", [3, 2, 1]],
  ["PHPUnit", "OK (3 tests, 5 assertions)", [3, 0, 0]],
  [".NET", "Failed!  - Failed:     1, Passed:     2, Skipped:     1, Total:     4, Duration: 9 ms", [3, 1, 1]],
  ["a linter", "Checked 12 files in 3ms.\n2 errors", undefined],
  ["a compiler", "3 modules in 1.2s", undefined],
])("counts the tests of %s", (_, output, counts) => {
  const tally = countTests(output.split("\n"));
  expect(tally && [tally.ran, tally.failed, tally.skipped]).toEqual(counts);
});

/** The run of a check that printed `stdout`. */
const ran = (stdout, exitCode) => readSteps([step(stdout, exitCode)]);

function step(stdout, exitCode) {
  return { stage: "verify", argv: ["check"], status: exitCode ? "failed" : "ok", exitCode, stdout, stderr: "" };
}

it("reads a check's output with the playbook's matchers", async () => {
  const matchers = { rules: { matches: "^RULE (?<subject>\\S+): (?<error>.+)$", category: "lint" } };
  const copy = { matchers, setUp: async () => [], run: async () => [step("RULE width: too wide", 1)] };
  expect((await runCheck(copy)).failures).toMatchObject([{ tool: "rules", subject: "width" }]);
});

const FAILING = "ok 1 - subtracts\nnot ok 2 - adds\n# pass 1\n# fail 1";

describe("a proof", () => {
  it.each([
    ["both pass", "ok 1 - subtracts\nok 2 - adds\n# pass 2\n# fail 0", 0, undefined],
    ["a runner that names no test", "# pass 2", 0, undefined],
    ["it still fails", FAILING, 1, "failed with exit code 1"],
    ["the exit code is hidden", FAILING, 0, "reports 1 failed test"],
    ["it ends before any test", "", 0, "reports none"],
    ["one test fewer", "ok 1 - subtracts\n# pass 1", 0, "ran 2 tests before the patch, and 1"],
    ["another test in its place", "ok 1 - subtracts\nok 2 - readds\n# pass 2", 0, "adds did not run"],
    ["one skipped and one added", "# pass 2\n# skipped 1", 0, "skips more tests"],
  ])("%s", async (_, output, exitCode, objection) => {
    const why = whyNotProven(await ran(FAILING, 1), await ran(output, exitCode));
    expect(why).toEqual(objection && expect.stringContaining(objection));
  });
});

describe("a right patch, where the runner counts or names a failure apart from its test", () => {
  const summary = "=== short test summary info ===";
  const subtests = `${summary}\nSUBFAILED(n=1) t.py::T::test_a - AssertionError\nSUBFAILED(n=2) t.py::T::test_a - AssertionError\n2 failed, 2 passed in 0.1s`;
  const teardown = `=== ERRORS ===\n___ ERROR at teardown of test_a ___\nE   OSError\n${summary}\nERROR t.py::test_a - OSError\n1 passed, 1 error in 0.1s`;
  const tape =
    "TAP version 13\n# cyclic\nok 1 should be equal\nnot ok 2 plan != count\n  ---\n    operator: fail\n  ...\n\n1..2\n# tests 2\n# pass  1\n# fail  1";
  it.each([
    ["subtests", subtests, "2 passed in 0.1s", undefined],
    ["subtests, verbose", subtests, "t.py::T::test_a PASSED\nt.py::T::test_b PASSED\n2 passed in 0.1s", undefined],
    ["subtests, less a test", subtests, "1 passed in 0.1s", "ran 2 tests before the patch, and 1"],
    ["a teardown", teardown, "1 passed in 0.1s", undefined],
    ["tape", tape, "# cyclic\nok 1 should be equal\n# pass  1", undefined],
    ["tape, with another test", tape, "# other\nok 1 should be equal\n# pass  1", "did not run"],
  ])("%s", async (_, before, after, objection) => {
    const why = whyNotProven(await ran(before, 1), await ran(after, 0));
    expect(why).toEqual(objection && expect.stringContaining(objection));
  });
});

describe("the reported failure", () => {
  const compile = "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.";
  const exit = "##[error]Process completed with exit code 1.";
  it.each([
    ["the same test", { failedTests: ["adds"] }, FAILING, true],
    ["the same test, with its file", { failedTests: ["test/a.test.js > sums > adds"] }, FAILING, true],
    ["another test", { failedTests: ["divides"] }, FAILING, false],
    ["a test that passes here", { failedTests: ["subtracts"] }, FAILING, false],
    ["a missing module for a test", { failedTests: ["adds"] }, "Error: Cannot find module 'left-pad'", false],
    ["the same error in another folder", { evidence: `##[error]/home/runner/work/app/${compile}` }, compile, true],
    ["another error", { evidence: `${compile}\n${exit}` }, "Error: getaddrinfo EAI_AGAIN example.com", false],
    ["silence in both", { evidence: exit }, "", true],
    ["silence for an error", { evidence: compile }, "", false],
  ])("%s", async (_, reported, output, isSame) => {
    expect((await whyNotReproduced(await ran(output, 1), { failedTests: [], ...reported })) === undefined).toBe(isSame);
  });
});

it("reads output that means nothing without its command, as it was read in CI", async () => {
  const argv = ["bash", "-ec", 'files=$(gofmt -l .)\necho "$files"\ntest -z "$files"'];
  const run = await readSteps([{ ...step("rate.go", 1), argv }]);
  const failures = [{ subject: "rate.go", error: "not formatted with gofmt", fingerprint: "x", verdict: "new" }];
  expect(await whyNotReproduced(run, { failures, failedTests: [], evidence: "error: of another job" })).toBeUndefined();
  expect(run.ending).toBe("`files=$(gofmt -l .) …` failed with exit code 1");
});

it("says that a check passes only with the patch, when its tests passed without it too", async () => {
  const tests = step("# tests 1\n# pass 1\n# fail 0", 0);
  const [before, after] = await Promise.all([1, 0].map((code) => readSteps([step("", code), tests])));
  expect(basisOf(before, after)).toMatch(/^The check passes only with the patch\. With the patch, 1 test ran/);
});

describe("a check that had old failures too", () => {
  const pytest = (failed, passed) =>
    [
      "=========================== short test summary info ============================",
      ...Object.entries(failed).map(([name, error]) => `FAILED t.py::test_${name} - ${error}`),
      `========================= ${Object.keys(failed).length} failed, ${passed} passed in 0.02s ==========================`,
    ].join("\n");
  const [OLD, NEW] = [{ old: "assert 1 == 2" }, { new: "assert 3 == 4" }];
  const reportedAs = (run, ...verdicts) => ({
    failures: verdicts.flatMap((verdict, index) => {
      const { subject, error, identity } = run.failures[index];
      return verdict ? [{ subject, error, fingerprint: identity, verdict }] : [];
    }),
  });

  it.each([
    ["only the old one is left", [step(pytest(OLD, 2), 1), step("", 0)], undefined],
    ["the new one is left", [step(pytest(NEW, 2), 1), step("", 0)], "has to pass: t.py::test_new"],
    ["another test breaks", [step(pytest({ ...OLD, other: "assert 0" }, 1), 1), step("", 0)], "test_other"],
    ["the old one fails in a new way", [step(pytest({ old: "KeyError: 1" }, 2), 1), step("", 0)], "KeyError"],
    ["the run stops early", [step(pytest(OLD, 1), 1), step("", 0)], "ran 3 tests before"],
    ["the runner crashes after it", [step(pytest(OLD, 2), 139), step("", 0)], "does not end as it did"],
    ["a failure goes unnamed", [step(pytest(OLD, 1).replace("1 failed", "2 failed"), 1), step("", 0)], "2 failed"],
    ["the count is gone", [step(pytest(OLD, 2).replace(/\n.*$/, ""), 1), step("", 0)], "With the patch"],
    ["a later step breaks", [step(pytest(OLD, 2), 1), step("", 1)], "With the patch"],
  ])("%s", async (_, steps, objection) => {
    const before = await readSteps([step(pytest({ ...OLD, ...NEW }, 1), 1), step("", 0)]);
    const why = whyNotProven(
      before,
      await readSteps(steps),
      failuresToLeave(before, reportedAs(before, "pre-existing", "new")),
    );
    expect(why).toEqual(objection && expect.stringContaining(objection));
  });

  const unseen = { subject: "t.py::test_unseen", error: "", fingerprint: "x", verdict: "new" };
  it.each([
    ["an old failure", ["pre-existing", "new"], [], ["t.py::test_old"]],
    ["one that CI did not have", [undefined, "new"], [], ["t.py::test_old"]],
    ["nothing, while a new failure is unaccounted for", [undefined, "new"], [unseen], []],
    ["nothing that could not be judged", ["unknown", "new"], [], []],
    ["nothing when none is new", ["pre-existing", "flaky"], [], []],
    ["nothing for a plan of 0d5064e", [], [], []],
  ])("excuses %s", async (_, verdicts, more, excused) => {
    const run = await ran(pytest({ ...OLD, ...NEW }, 1), 1);
    const failures = [...reportedAs(run, ...verdicts).failures, ...more];
    expect(failuresToLeave(run, { failures }).map(({ subject }) => subject)).toEqual(excused);
  });
});

it.each([
  [["works"], ["works"]],
  [["works", "works"], []],
])("one old failure among the tests %j excuses %j", async (names, excused) => {
  const tap = [...names, "adds"].map(
    (name, at) =>
      `not ok ${at + 1} - ${name}\n  ---\n  failureType: 'testCodeFailure'\n  error: '${name} broke'\n  ...`,
  );
  const run = await ran([...tap, "# pass 0", `# fail ${tap.length}`, "# cancelled 0"].join("\n"), 1);
  const failures = ["works", "adds"].map((subject) => {
    const { error, identity } = run.failures.find((failure) => failure.subject === subject);
    return { subject, error, fingerprint: identity, verdict: subject === "adds" ? "new" : "pre-existing" };
  });
  expect(failuresToLeave(run, { failures }).map(({ subject }) => subject)).toEqual(excused);
});

describe("the choice of a recipe", () => {
  const fix = {
    any: { name: "any", workflows: ["CI"] },
    lint: { name: "lint", jobs: ["lint*"] },
    test: { name: "test", cwd: ".", jobs: ["test", "unit / *"], workflows: ["CI"] },
  };
  const catalog = { playbooks: [{ fix }], problems: [] };
  it.each([
    [{ workflow: "CI", jobs: ["Lint code"] }, "lint"],
    [{ workflow: "CI", jobs: ["test (20, ubuntu)"] }, "test"],
    [{ workflow: "CI", jobs: ["unit / a/b"] }, "test"],
    [{ workflow: "CI", jobs: ["build"] }, "any"],
    [{ workflow: "Release", jobs: ["test"] }, undefined],
    [undefined, "test"],
  ])("%j picks %s", (failure, name) => {
    expect(tasksForPlan(catalog, { failure }).tasks?.[0].recipe.name).toBe(name);
  });

  const chosen = (fix, failure) =>
    tasksForPlan({ playbooks: [{ fix }], problems: [] }, { failure: { workflow: "CI", ...failure } });
  const names = ({ tasks }) => tasks.map(({ recipe }) => recipe.name);

  it.each([
    ["django-tests", "test"],
    ["mongo", "test"],
    ["go-tests", "go-test"],
    ["golang (1.22)", "go-test"],
    ["TestGo", "go-test"],
  ])("with a recipe for *go*, the job %s gets %s", (job, name) => {
    expect(names(chosen({ go: { name: "go-test", jobs: ["*go*"] }, test: { name: "test" } }, { jobs: [job] }))).toEqual(
      [name],
    );
  });

  it("takes a recipe for each job with a new failure, and says what it leaves", () => {
    const failures = [
      { job: "test", verdict: "new" },
      { job: "lint", verdict: "new" },
      { job: "unit / a", verdict: "pre-existing" },
    ];
    const choice = chosen({ lint: fix.lint, test: fix.test }, { jobs: ["test", "lint", "unit / a", "docs"], failures });
    expect(names(choice)).toEqual(["test", "lint"]);
    expect(choice.tasks[1].goal.reported.failures).toEqual([failures[1]]);
    expect(choice.untried).toEqual([expect.stringContaining("CI / docs"), expect.stringContaining("unit / a")]);
  });

  it.each([
    ["Rounding is wrong in services/billing/fee.py", "billing-test"],
    ["Rounding is wrong", "test"],
  ])("for the issue %j is %s", (summary, name) => {
    const all = { a: fix.test, b: { name: "billing-test", cwd: "services/billing" } };
    expect(names(tasksForPlan({ playbooks: [{ fix: all }], problems: [] }, { summary }))).toEqual([name]);
  });

  it("lists the recipes when a name is missing or wrong", () => {
    expect(recipeNamed(catalog.playbooks, undefined).reason).toContain("any, lint, test");
    expect(recipeNamed(catalog.playbooks, "lnit").reason).toContain("any, lint, test");
    expect(recipeNamed([], "lint").reason).toContain("Add one under `fix:`");
  });
});
