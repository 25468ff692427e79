import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { textSource } from "../../src/core/evidence/source.ts";
import { analyseLog } from "../../src/logs/analyse.ts";
import { isPassedInReport } from "../../src/logs/reports/merge.ts";
import { seenToPass } from "../../src/logs/runs/seen-to-pass.ts";
import { analyseFile, samples } from "../support/samples.ts";

const recorded = (name) => readFileSync(join(import.meta.dirname, `../fixtures/runs/${name}.log`), "utf8");
const analyse = (text) => analyseLog(textSource("ci.log", text));
const step = (script, ...lines) =>
  [
    `##[group]Run ${script}`,
    script,
    "shell: bash",
    "##[endgroup]",
    ...lines,
    "##[error]Process completed with exit code 1.",
  ].join("\n");

async function proof(before, after) {
  const [failure] = (await analyse(before)).failures;
  expect(failure.scope).toBeDefined();
  return seenToPass(failure, (await analyse(after)).runs)?.text;
}

describe("what failed before is seen to pass", () => {
  it.each([
    ["pytest-two-c", "pytest-two-d", /^1 failed, 1 passed/],
    ["pytest-two-a", "pytest-two-c", /^2 passed/],
    ["go-cart", "go-tax", /^ok\s+example.com\/shop\/cart/],
    ["go-cart", "go-tax-unbuilt", /^ok\s+example.com\/shop\/cart/],
    ["cargo-adds", "cargo-parses", /^test adds \.\.\. ok/],
  ])("%s, then %s", async (before, after, line) => {
    expect(await proof(recorded(before), recorded(after))).toMatch(line);
  });

  it.each([
    ["pytest-two-c", "pytest-two-a"],
    ["pytest-x-b", "pytest-x-a"],
    ["go-tax", "go-tax-unbuilt"],
    ["go-tax", "go-cart-tax"],
    ["cargo-parses", "cargo-adds"],
  ])("but not %s, then %s", async (before, after) => {
    expect(await proof(recorded(before), recorded(after))).toBeUndefined();
  });

  const jest = (file, title, suites, ...more) =>
    step("npx jest", `FAIL ${file}`, `  ● ${title}`, "", "    Error: no", "", ...more, `Test Suites: ${suites} total`);
  const go = (command, test, ...more) =>
    step(command, `--- FAIL: ${test} (0.00s)`, "    a_test.go:3: got 1", ...more, "FAIL", "FAIL\tshop/cart\t0.1s");
  const mocha = (title, ...more) =>
    step(
      "npx mocha",
      `  1) ${title}`,
      ...more,
      "  1 passing (3ms)",
      "  1 failing",
      "",
      `  1) ${title}:`,
      "     Error: no",
    );
  const tsc = (command, error) => step(command, `src/a.ts(1,1): error ${error}`);
  const before = jest("a.test.js", "adds", "1 failed, 1 passed, 2");
  it.each([
    ["Jest ran its file", true, before, jest("a.test.js", "other", "1 failed, 1")],
    ["Jest bailed", false, before, jest("b.test.js", "other", "1 failed, 1 of 2")],
    [
      "Jest bailed after its file",
      true,
      before,
      jest("b.test.js", "other", "1 failed, 1 passed, 2 of 3", "PASS a.test.js"),
    ],
    ["its file did not load", false, before, jest("a.test.js", "Test suite failed to run", "1 failed, 1")],
    ["its file was not chosen", false, before, jest("b.test.js", "other", "1 failed, 1")],
    ["it was skipped", false, before, jest("a.test.js", "other", "1 failed, 1", "  ○ skipped adds")],
    ["its package ended", true, go("go test", "TestA"), go("go test", "TestB")],
    ["its package panicked", false, go("go test", "TestA"), go("go test", "TestB", "panic: no")],
    ["-failfast", false, go("go test -failfast", "TestA"), go("go test -failfast", "TestB")],
    ["the command changed", false, go("go test", "TestA"), go("go test -run B", "TestB")],
    ["Mocha went on", true, mocha("adds"), mocha("other", "  ✔ adds")],
    ["Mocha may have bailed", false, mocha("adds"), mocha("other")],
    ["tsc has another error", true, tsc("tsc", "TS2322: Bad."), tsc("tsc", "TS2304: Worse.")],
    ["tsc could not parse", false, tsc("tsc", "TS2322: Bad."), tsc("tsc", "TS1005: Worse.")],
    ["tsc runs twice", false, tsc("tsc && tsc -p b", "TS2322: Bad."), tsc("tsc && tsc -p b", "TS2304: Worse.")],
  ])("%s: %s", async (_, isSeen, earlier, later) => {
    expect((await proof(earlier, later)) !== undefined).toBe(isSeen);
  });

  it("never in the log in which it failed", async () => {
    for (const { name, path } of samples()) {
      const { failures, runs } = await analyseFile(path);
      const passed = failures.filter((failure) => !failure.passedOnRetry && seenToPass(failure, runs));
      expect(passed.map(({ subject }) => `${name}: ${subject}`)).toEqual([]);
    }
  });

  it("with no scope, only where its file is listed or it is named", async () => {
    const seen = async (log, subject) => seenToPass({ tool: "pytest", subject }, (await analyse(log)).runs);
    expect(await seen(recorded("pytest-two-a"), "tests/integration/test_api.py::test_c")).toBeUndefined();
    const whole = recorded("pytest-x-b").replace(/^!.*\n/m, "");
    expect(await seen(whole, "tests/unit/test_cart.py::test_a")).toBeDefined();
  });
});

it.each(["go test ./...", "cd api && go test ./..."])("keeps apart Go tests of one name under %j", async (command) => {
  const { failures } = await analyse(recorded("go-cart-tax").replaceAll("go test ./...", command));
  expect(failures.map(({ place }) => place.path)).toEqual(["cart/new_test.go", "tax/new_test.go"]);
  expect(new Set(failures.map(({ identity }) => identity)).size).toBe(2);
});

it("says where a runner gave up", async () => {
  expect((await analyse(recorded("pytest-x-a"))).runs).toMatchObject([
    { stop: { text: expect.stringMatching(/stopping after 1/) } },
  ]);
});

it.each([
  ["tests/test_a.py::test_b", ["tests.test_a.test_b"], true],
  ["TestNew", ["shop/cart.TestNew"], true],
  ["TestNew", ["shop/cart.TestNew", "shop/tax.TestNew"], false],
  ["tests/test_a.py::test_b", ["tests.test_other.test_b"], false],
])("%s is among a report's %j: %s", (subject, passed, expected) => {
  expect(isPassedInReport(subject, passed)).toBe(expected);
});

it.each([
  [["tests/test_q.py::test_fill PASSED [ 50%]", "tests/test_q.py::test_drain "], "tests/test_q.py::test_drain"],
  [
    ["tests/test_q.py::test_a", "tests/test_q.py::test_b", "[gw1] [ 50%] PASSED tests/test_q.py::test_b"],
    "tests/test_q.py::test_a",
  ],
  [["=== RUN   TestDrain", "=== RUN   TestFill", "--- PASS: TestFill (0.00s)"], "TestDrain"],
  [["test fill ... ok", "test drain has been running for over 60 seconds"], "drain"],
  [["[ RUN      ] Queue.Fill", "[       OK ] Queue.Fill (0 ms)", "[ RUN      ] Queue.Drain"], "Queue.Drain"],
  [["[INFO] Running com.shop.QueueTest"], "com.shop.QueueTest"],
  [["test_drain (tests.Queue.test_drain) ... "], "tests.Queue.test_drain"],
  [["tests/test_q.py::test_fill PASSED [100%]", "uploading"], undefined],
])("the test that was running after %j", async (lines, name) => {
  const log = step("make test", ...lines).replace(/Process completed.*/, "The operation was canceled.");
  expect((await analyse(log)).runningTest?.name).toBe(name);
});
