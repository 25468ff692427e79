import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { groupCauses } from "../../../src/flows/triage/cause.ts";
import { RULES } from "../../../src/flows/triage/judge/rules.ts";
import { isSameKind, signatureOf, suiteOf } from "../../../src/flows/triage/judge/sameness.ts";
import { failureOf } from "../../../src/logs/failure.ts";
import { jobSaying } from "../../support/ci.ts";
import { jobLog } from "../../support/github/runs.ts";
import { createHistory } from "../../support/history.ts";
import { execute, JOBS } from "../../support/month/project.ts";
import { pytestJob, tscJob } from "../../support/triage.ts";

const GREEN = { conclusion: "success" };
const TOTAL = { test_total: "assert 4 == 3" };
const NAME_ERROR = { test_total: "NameError: name 'totl' is not defined" };
const red = (...tests) => ({ jobs: [pytestJob(Object.assign({}, ...tests))] });
const verdicts = ({ judged }) =>
  groupCauses(new Map(judged.map(({ failure, ...judgement }) => [failure, judgement]))).map(
    ({ judgement, headline }) => `${judgement.verdict} ${headline.match(/test_(?!cart)\w+|\w+\.ts:\d+/)}`,
  );
const [A, B, C] = [
  "src/a.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'.",
  "src/b.ts(1,46): error TS2339: Property 'x' does not exist on type 'Cart'.",
  "src/c.ts(1,17): error TS2307: Cannot find module './gone'.",
];

const asserting = (name) =>
  jobSaying(`___ test_total ___

>       assert ${name}
E       assert False

tests/test_cart.py:4: AssertionError
FAILED tests/test_cart.py::test_total - assert False`);
const inPackage = (name) =>
  `> ${name}@1.0.0 types\n> tsc\n\n${A}\nnpm error code 2\nnpm error path /home/runner/work/app/app/packages/${name}`;
const withSteps = (steps) => ({
  steps: Object.entries(steps).map(([name, conclusion], number) => ({ name, conclusion, number })),
});

describe("against the base", () => {
  it.each([
    [
      "two more type errors",
      { jobs: [tscJob([A])] },
      { jobs: [tscJob([A, B, C])] },
      ["new b.ts:1", "new c.ts:1", "pre-existing a.ts:1"],
    ],
    [
      "an old error that moved",
      { jobs: [tscJob([A])] },
      { jobs: [tscJob([A.replace("(1,", "(7,")])] },
      ["pre-existing a.ts:7"],
    ],
    [
      "an old error once more",
      { jobs: [tscJob([A.replace("(1,", "(7,")])] },
      { jobs: [tscJob([A, A.replace("(1,", "(7,")])] },
      ["new a.ts:1", "pre-existing a.ts:7"],
    ],
    ["one test with another error", red(TOTAL), red(NAME_ERROR), ["new test_total"]],
    ["one test with another value", red(TOTAL), red({ test_total: "assert 5 == 3" }), ["new test_total"]],
    [
      "one more test",
      red(TOTAL),
      red(TOTAL, { test_rate: "assert 1 == 2" }),
      ["new test_rate", "pre-existing test_total"],
    ],
    [
      "one more test that dies of an old exception",
      red(NAME_ERROR),
      red(NAME_ERROR, { test_rate: NAME_ERROR.test_total }),
      ["new test_rate", "pre-existing test_total"],
    ],
    [
      "a base that stopped before its tests",
      { jobs: [tscJob([A], { name: "test" })] },
      red(TOTAL),
      ["unknown test_total"],
    ],
    ["two jobs that only exit", { jobs: [jobSaying("bye")] }, { jobs: [jobSaying("bye")] }, ["unknown null"]],
    [
      "a failure that spreads to another leg",
      { jobs: [pytestJob(TOTAL, { name: "test (win)" }), { name: "test (linux)", ...GREEN }] },
      { jobs: ["test (win)", "test (linux)"].map((name) => pytestJob(TOTAL, { name })) },
      ["new test_total"],
    ],
    ...[
      ["a long number", "assert 1234567 == 1234568", "assert 9999999 == 1234568"],
      ["a date", "assert '2024-01-02' == '2024-01-03'", "assert '1970-01-01' == '2024-01-03'"],
    ].map(([what, old, now]) => [
      `one test whose errors differ only in ${what}`,
      red({ test_total: old }),
      red({ test_total: now }),
      ["unknown test_total"],
    ]),
    ...[
      ["an address", "assert <Cart at 0x7f3a2c1d9e50> is None", "assert <Cart at 0x7f99aa01b310> is None"],
      ["a time", "assert 1767225601 == 0", "assert 1767312004 == 0"],
      ["a measurement", "assert 0.83121 < 0.5", "assert 0.91877 < 0.5"],
      ["a port", "OSError: localhost:43123 refused", "OSError: localhost:39001 refused"],
    ].map(([what, old, now]) => [
      `one failure with ${what} of its own in each run`,
      red({ test_total: old }),
      red({ test_total: now }),
      ["pre-existing test_total"],
    ]),
    [
      "one more parameter, which is a long number",
      red({ "test_p[1000001]": "assert 0" }),
      red({ "test_p[1000001]": "assert 0", "test_p[1000002]": "assert 0" }),
      ["new test_p", "pre-existing test_p"],
    ],
    [
      "the same path and error in another package",
      { jobs: [jobSaying(inPackage("a"))] },
      { jobs: [jobSaying(inPackage("b"))] },
      ["unknown a.ts:1"],
    ],
    [
      "the same path and error in another job",
      { jobs: [tscJob([A], { name: "web" }), tscJob([B], { name: "api" })] },
      { jobs: [tscJob([A], { name: "api" })] },
      ["new a.ts:1"],
    ],
    [
      "the same path and error in another step",
      { jobs: [tscJob([A], withSteps({ web: "failure", api: "skipped" }))] },
      { jobs: [tscJob([A], withSteps({ web: "success", api: "failure" }))] },
      ["unknown a.ts:1"],
    ],
    [
      "an old failure beside a step that now fails too",
      { jobs: [tscJob([A], withSteps({ types: "failure", licences: "success" }))] },
      { jobs: [tscJob([A], withSteps({ types: "failure", licences: "failure" }))] },
      ["new null", "pre-existing a.ts:1"],
    ],
    ...[
      ["leg", ["test (win)", "test (linux)"], "unknown"],
      ["shard", ["test (1/2)", "test (2/2)"], "pre-existing"],
    ].map(([what, [one, other], verdict]) => [
      `a failure that moves to another ${what}`,
      { jobs: [pytestJob(TOTAL, { name: one }), { name: other, ...GREEN }] },
      { jobs: [{ name: one, ...GREEN }, pytestJob(TOTAL, { name: other })] },
      [`${verdict} test_total`],
    ]),
    [
      "a leg that failed on the base in another way",
      { jobs: [pytestJob(TOTAL, { name: "test (win)" }), pytestJob(NAME_ERROR, { name: "test (linux)" })] },
      { jobs: ["test (win)", "test (linux)"].map((name) => pytestJob(TOTAL, { name })) },
      ["unknown test_total"],
    ],
    [
      "another assertion of one test that reads alike",
      { jobs: [asserting("paid")] },
      { jobs: [asserting("sent")] },
      ["new test_total"],
    ],
    ...[
      ["one more error", "ERROR: no header in x.py", "ERROR: no header in x.py\nERROR: no header in y.py"],
      ["one more name under its error", "Error: these lack a header\nx.py", "Error: these lack a header\nx.py\ny.py"],
      ["one more name above it", "x.py\n\nError: some lack a header", "x.py\ny.py\n\nError: some lack a header"],
    ].map(([what, old, now]) => [
      `a script that prints ${what}`,
      { jobs: [jobSaying(old)] },
      { jobs: [jobSaying(now)] },
      ["unknown null", "pre-existing null"],
    ]),
    [
      "a script that carries on from an old error, and ends on another far below",
      { jobs: [jobSaying("ERROR: no header")] },
      { jobs: [jobSaying(`ERROR: no header\n${"ok\n".repeat(40)}ERROR: the schema differs`)] },
      ["unknown null"],
    ],
    [
      "a script that prints only other numbers",
      { jobs: [jobSaying("Read 12 files in 0.4 s\nERROR: no header in x.py")] },
      { jobs: [jobSaying("Read 13 files in 0.6 s\nERROR: no header in x.py")] },
      ["pre-existing null"],
    ],
    [
      "an old error, and then a script's in the same step",
      { jobs: [tscJob([A])] },
      { jobs: [tscJob([A, "", "Found 1 error.", "FATAL: the schema differs"])] },
      ["unknown null", "pre-existing a.ts:1"],
    ],
    [
      "a test of the same name in another Go package",
      ...["a", "b"].map((name) => ({
        jobs: [
          jobSaying(
            `--- FAIL: Test_x (0.00s)\n    x_test.go:3: bad\nFAIL\nFAIL\texample.com/app/${name}\t0.002s\nFAIL`,
          ),
        ],
      })),
      ["unknown null"],
    ],
    ["a base whose log has expired", { jobs: [{ log: 410 }] }, red(TOTAL), ["unknown test_total"]],
  ])("%s", async (_, base, head, expected) => {
    const history = createHistory();
    history.addRun(base);
    expect(verdicts(await history.judge(history.addPullRun("feature", head)))).toEqual(expected);
  });
});

it.each([
  ["infrastructure", " curl https://cdn.example.net/a.tgz"],
  ["unknown", "+curl https://cdn.example.net/a.tgz"],
])("a host that cannot be resolved is %s where the diff has %j", async (verdict, line) => {
  const history = createHistory();
  const run = history.addPullRun("feature", {
    jobs: [jobSaying("fatal: unable to access it: Could not resolve host: cdn.example.net")],
  });
  const { judged } = await history.judge(run, {
    changed: [{ path: "setup.sh", patch: `@@ -1 +1 @@\n${line}\n+true` }],
  });
  expect(judged).toMatchObject([{ verdict }]);
});

it.each([
  ["the failing assertion", "> 4 | expect(paid).toBe(true)", "> 4 | expect(sent).toBe(true)", false],
  ["a value in the diff", '+   "total": 1234567,', '+   "tax": 1234567,', false],
  ["a long value", "Received: 1234567", "Received: 7654321", false],
  ["the assertion's line number", "> 4 | expect(paid).toBe(true)", "> 19 | expect(paid).toBe(true)", true],
  ["the code around it", "  3 | pay()", "  3 | pay(now)", true],
  ["a time of day", 'Received: "2026-01-02T03:04:05.678Z"', 'Received: "2026-01-03T09:00:01.001Z"', true],
])("two failures of one identity that differ in %s (%s, %s) may excuse each other: %s", (_, one, other, isSame) => {
  const reported = { category: "test", test: "assertion", subject: "cart", error: "expect(received).toBe(expected)" };
  const [a, b] = [one, other].map((text) => signatureOf(failureOf(reported, [{ number: 1, text }])));
  expect(a === b).toBe(isSame);
});

const SKIPPED = { ...GREEN, jobs: [{ conclusion: "skipped" }] };
const CANCELLED = { conclusion: "cancelled" };
const RED = red(TOTAL);
const on = (branch, run) => ({ event: "pull_request", branch, ...run });
const rerun = (first, second) => ({ ...first, second });
const nightly = (day, run) => ({ event: "schedule", sha: "a".repeat(40), createdAt: day * 86_400_000, ...run });
const timeout = (test) => ({ ...CANCELLED, jobs: [jobSaying(`=== RUN   ${test}`, { isTimeout: true })] });
const script = (name, words) => ({ jobs: [jobSaying(`Error: ${words}`, { name })] });
const passing = (name) => ({ ...GREEN, jobs: [{ name }] });
const named = (name, tests = TOTAL) => ({ jobs: [pytestJob(tests, { name })] });
const builtOn = (sha, run) => ({ ...run, base: { branch: "main", sha } });

// The last run is judged. `changed` are its files, and `between` those of any other range of commits.
// biome-ignore format: a table reads best with one row on each line
it.each([
  ["new", "the base is green", [GREEN, on("a", RED)]],
  ["pre-existing", "the base fails alike", [RED, on("a", RED)]],
  ["unknown", "the base fails otherwise, and may have stopped early", [{ jobs: [pytestJob({ test_tax: "assert 0" }, { hasEnded: false })] }, on("a", RED)]],
  ["pre-existing", "main times out in the same test", [GREEN, timeout("TestA"), on("a", timeout("TestA"))]],
  ["unknown", "main times out in another test", [timeout("TestB"), on("a", timeout("TestA"))]],
  ["pre-existing", "the job failed in a run that was then cancelled", [GREEN, { ...CANCELLED, jobs: [pytestJob(TOTAL, { conclusion: "failure" })] }, on("a", RED)]],
  ["new", "the job passed in a run that was then cancelled", [RED, { ...CANCELLED, jobs: [GREEN] }, on("a", RED)]],
  ["pre-existing", "a path filter skipped the job since it failed", [RED, SKIPPED, SKIPPED, on("a", RED)]],
  ["new", "a path filter skipped the job since it passed", [GREEN, SKIPPED, on("a", RED)]],
  ["unknown", "the job was skipped since one that it needs failed", [GREEN, { jobs: [{ name: "build" }, { conclusion: "skipped", startedAt: 3 }] }, on("a", RED)]],
  ["unknown", "the base's run was cancelled", [GREEN, CANCELLED, on("a", RED)], { between: ["db.py"] }],
  ["new", "the cancelled commit changed only docs", [GREEN, CANCELLED, on("a", RED)], { between: ["README.md"] }],
  ["new", "only this change, and not the cancelled commit, edits its code", [GREEN, CANCELLED, on("a", RED)], { between: ["db.py"], changed: ["cart.py"] }],
  ["new", "it passed before and after the cancelled commit", [GREEN, { ...CANCELLED, sha: "b" }, GREEN, on("a", RED)], { builtOn: "b" }],
  ["pre-existing", "it failed right after the cancelled commit", [GREEN, { ...CANCELLED, sha: "b" }, RED, on("a", RED)], { builtOn: "b" }],
  ["unknown", "the cancelled commit may have repaired it", [RED, CANCELLED, on("a", RED)], { between: ["cart.py"] }],
  ["pre-existing", "the pull request below fails alike", [GREEN, on("below", RED), on("a", RED)], { base: "below" }],
  ["new", "the pull request below lacks a changelog entry too", ["below", "a"].map((branch) => on(branch, script("changelog", "no entry"))), { base: "below" }],
  ["unknown", "a script that only pull requests run fails below too", ["below", "a"].map((branch) => on(branch, script("ticket", "none is linked"))), { base: "below" }],
  ["unknown", "the base has edited its code since two others failed alike", [builtOn("9", on("b", RED)), builtOn("9", on("c", RED)), on("a", RED)], { between: ["cart.py"] }],
  ["new", "the pull request below passes", [GREEN, on("below", GREEN), on("a", RED)], { base: "below" }],
  ["new", "the previous push was green", [builtOn("0", on("a", GREEN)), on("a", RED)]],
  ["unknown", "the base has edited its code since that push", [builtOn("9", on("a", GREEN)), on("a", RED)], { between: ["cart.py"] }],
  ["unknown", "another pull request has failed alike since that push", [on("a", GREEN), on("b", RED), on("a", RED)]],
  ["new", "another pull request passes on the same base", [builtOn("0", on("b", GREEN)), on("a", RED)]],
  ["pre-existing", "two unrelated pull requests fail alike", [on("b", RED), on("c", RED), on("a", RED)]],
  ["unknown", "those two hold this change", [on("b", RED), on("c", RED), on("a", RED)], { changed: ["db.py"], between: ["db.py", "x.py"] }],
  ["unknown", "those two fail, but the base passes", [GREEN, on("b", RED), on("c", RED), on("a", RED)]],
  ["unknown", "a third has passed since those two", [on("b", RED), on("c", RED), on("d", GREEN), on("a", RED)]],
  ["new", "three pull requests have a bad title", ["b", "c", "a"].map((branch) => on(branch, script("lint", "the title has no type")))],
  ["new", "another pull request's check passed after a label", [rerun(on("b", script("changelog", "no entry")), passing("changelog")), on("a", script("changelog", "no entry"))]],
  ["unknown", "a script that only pull requests run once passed on a rerun", [rerun(on("b", script("ticket", "none is linked")), passing("ticket")), on("a", script("ticket", "none is linked"))]],
  ["flaky", "a script that main runs too once passed on a rerun", [rerun(script("seed", "the lock is held"), passing("seed")), on("a", script("seed", "the lock is held"))]],
  ["flaky", "this commit has passed", [on("a", { ...GREEN, sha: "a" }), on("a", { ...RED, sha: "a" })]],
  ["unknown", "it passed under another title", [on("a", { ...GREEN, sha: "a", title: "WIP" }), on("a", { ...RED, sha: "a" })]],
  ["flaky", "it once passed on a rerun", [rerun(RED, GREEN), on("a", RED)]],
  ["flaky", "it once passed on a rerun after comparing other values", [rerun(red({ test_total: "assert 97 == 3" }), GREEN), on("a", RED)]],
  ["flaky", "it once passed on a rerun in which another test failed", [GREEN, rerun(on("b", RED), red({ test_rate: "assert 0" })), on("a", RED)]],
  ["new", "it flaked with another error", [rerun(RED, GREEN), on("a", red(NAME_ERROR))]],
  ["new", "it flaked in another job", [passing("shipping"), rerun(on("b", named("billing")), passing("billing")), on("a", named("shipping"))]],
  ["flaky", "it flaked on another version", [rerun(named("test (3.11)"), passing("test (3.11)")), on("a", named("test (3.12)"))]],
  ["unknown", "it flaked, but this change edits it", [rerun(RED, GREEN), on("a", RED)], { changed: ["tests/test_cart.py"] }],
  ["pre-existing", "it flaked, but main now keeps failing it", [rerun(RED, GREEN), RED, RED, on("a", RED)]],
  ["new", "an attempt with no jobs came before a pass", [rerun({ jobs: [] }, GREEN), on("a", RED)]],
  ["flaky", "a nightly passes and fails in turn", [GREEN, RED, GREEN, RED].map((run, day) => nightly(day, run))],
  ["new", "a nightly fails for the first time", [GREEN, GREEN, RED].map((run, day) => nightly(day, run))],
  ["unknown", "it has twice turned main red for one run", [GREEN, RED, GREEN, RED, GREEN, on("a", RED)]],
  ["new", "main was broken in this way once, and repaired", [GREEN, RED, GREEN, on("a", RED)], { changed: ["db.py"] }],
  ["new", "the change adds the job", [passing("lint"), on("a", RED)]],
  ["unknown", "the log was not read whole", [RED, on("a", { jobs: [pytestJob(TOTAL, { facts: { isPartial: true } })] })]],
  ["infrastructure", "Bundler gets a 503", [GREEN, on("a", { jobs: [{ log: jobLog("Gem::RemoteFetcher::FetchError: bad response Service Unavailable 503 (https://rubygems.org/gems/rack-3.0.0.gem)", { command: "bundle install" }) }] })]],
])("a failure is %s when %s", async (verdict, _, runs, { between = [], ...given } = {}) => {
  const history = createHistory({ filesBetween: () => between });
  const added = runs.map(({ second, ...run }) => (second ? history.addAttempt(history.addRun(run), second) : history.addRun(run)));
  expect((await history.judge(added.at(-1), given)).judged.map((one) => one.verdict)).toEqual([verdict]);
});

it("tells apart Go's tests of one name, each in its own file", async () => {
  const api = JOBS.find(({ tool }) => tool === "go");
  const [cart, tax] = api.tests;
  const failing = (...tests) => ({
    jobs: [{ log: execute(api, new Map(tests.map((test) => [test, "got 1, want 2"])), {}).log }],
  });
  const history = createHistory();
  history.addRun(failing(cart));
  const { judged } = await history.judge(history.addPullRun("a", failing(cart, tax)));
  expect(judged.map(({ verdict, failure }) => `${verdict} ${failure.place.path.split("/").at(-1)}`)).toEqual([
    "pre-existing cart_test.go",
    "new tax_test.go",
  ]);
});

it("finds a new failure in the middle of a 4 MB log", async () => {
  const failed = (n) =>
    `FAIL src/a${n}.test.js\n  ● case ${n}\n\n    expect(received).toBe(expected)\n\n    Expected: 1\n    Received: 2\n\n`;
  const noise = `${"    console.log: the cart was saved to the store, and nothing else happened ".repeat(3)}\n`.repeat(
    9000,
  );
  const summary = "Test Suites: 2 failed, 2 total";
  const history = createHistory();
  history.addRun({ jobs: [jobSaying(failed(1) + summary)] });
  const { judged } = await history.judge(
    history.addPullRun("a", { jobs: [jobSaying(failed(1) + noise + failed(2) + noise + summary)] }),
  );
  expect(judged.map(({ verdict, failure }) => `${verdict} ${failure.subject.slice(-6)}`)).toEqual([
    "pre-existing case 1",
    "new case 2",
  ]);
});

it.each([
  ["assert 97 == 100", "assert 3.5 == 100", true],
  ["assert ['a'] == ['b']", "assert [] == ['b']", true],
  ["assert 97 == 100", "AssertionError: assert 9 == 100", true],
  ["assert 97 == 100", "assert None == 100", false],
  ["TimeoutError: 3 jobs left", "TimeoutError: 12 jobs left", true],
  ["KeyError: 'id'", "KeyError: 'name'", false],
  ["HTTPError: status 503", "HTTPError: status 404", false],
])("%s and %s are one kind of error: %s", (a, b, isSame) => {
  expect(isSameKind({ subject: "t", error: a }, { subject: "t", error: b })).toBe(isSame);
});

it.each([
  ["test (ubuntu-latest, 3.12)", "test"],
  ["test (billing, 20)", "test (billing)"],
  ["e2e 2/4", "e2e "],
])("the job %s runs the suite %s", (name, suite) => expect(suiteOf(name)).toBe(suite));

it("has each rule in the manual, in order", () => {
  const manual = readFileSync(new URL("../../../docs/triage.md", import.meta.url), "utf8");
  expect([...manual.matchAll(/^\| `([a-z]+[A-Z]\w+)`/gm)].map(([, name]) => name)).toEqual(
    RULES.map(({ name }) => name),
  );
});

it("never excuses a new failure, and excuses one that the base has, in generated histories", async () => {
  const LEGS = ["test (linux)", "test (windows)"];
  // Few enough that histories meet, and in pairs that differ as little as two failures can.
  const failure = fc.tuple(
    fc.constantFrom("test_1", "test_2", "test_p[1000001]", "test_p[1000002]"),
    fc.constantFrom("assert 4 == 3", "assert 5 == 3", "assert 100001 == 3", "assert 100002 == 3", "KeyError: 'id'"),
  );
  const failures = fc.array(failure, { maxLength: 3 }).map(Object.fromEntries);
  const kind = fc.constantFrom(
    "main",
    "main",
    "flake",
    "other pull",
    "fork's flake",
    "skipped later",
    "cancelled main",
  );
  const event = fc.record({ kind, leg: fc.constantFrom(...LEGS), failures, isShared: fc.boolean() });
  const seen = new Set();
  const property = fc.asyncProperty(fc.array(event, { maxLength: 5 }), failures, async (events, tests) => {
    fc.pre(Object.keys(tests).length > 0);
    const history = createHistory({ filesBetween: () => ["db.py"] });
    const runOf = (some, leg) => {
      const isRed = Object.keys(some).length > 0;
      const jobs = LEGS.map((name) => (isRed && name === leg ? pytestJob(some, { name }) : { name, ...GREEN }));
      return { jobs, ...(!isRed && GREEN) };
    };
    let base = { some: {} };
    const flaked = [];
    for (const [at, { kind, leg, failures: own, isShared }] of events.entries()) {
      const some = { ...(isShared && tests), ...own };
      const where = kind.endsWith("main")
        ? {}
        : on(`b${at}`, kind === "fork's flake" && { headRepository: "stranger/app" });
      const run = history.addRun({
        ...runOf(some, leg),
        ...where,
        ...(kind === "cancelled main" && { ...CANCELLED, jobs: LEGS.map((name) => ({ name })) }),
      });
      if (kind === "main") base = { some, leg };
      if (kind.endsWith("flake")) history.addAttempt(run, runOf({}));
      if (kind === "flake") flaked.push(some);
      if (kind === "skipped later")
        history.addRun({
          ...where,
          sha: run.sha,
          ...GREEN,
          jobs: LEGS.map((name) => ({ name, conclusion: "skipped" })),
        });
    }
    // Each other pull request makes this same change, so none of them is unrelated.
    const { judged } = await history.judge(history.addPullRun("own", runOf(tests, LEGS[0])), { changed: ["db.py"] });
    expect(judged).toHaveLength(Object.keys(tests).length);
    for (const { verdict, failure } of judged) {
      const test = failure.subject.split("::")[1];
      const isOld = base.leg === LEGS[0] && base.some[test] === tests[test];
      const hasFlaked = flaked.some((some) => some[test]?.slice(0, 6) === tests[test].slice(0, 6));
      expect([...(isOld ? ["pre-existing"] : ["new", "unknown"]), ...(hasFlaked ? ["flaky"] : [])]).toContain(verdict);
      seen.add(verdict);
    }
  });
  await fc.assert(property, { numRuns: 200, seed: 15 });
  expect([...seen].sort()).toEqual(["flaky", "new", "pre-existing", "unknown"]);
});
