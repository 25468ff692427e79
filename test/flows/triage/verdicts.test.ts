import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { signatureOf } from "../../../src/flows/triage/judge/sameness.ts";
import { failureOf } from "../../../src/logs/failure.ts";
import { jobSaying } from "../../support/ci.ts";
import { pytestJob, startTriage, textOf, tscJob, unfolded } from "../../support/triage.ts";

const GREEN = { conclusion: "success" };
const TOTAL = { test_total: "assert 4 == 3" };
const NAME_ERROR = { test_total: "NameError: name 'totl' is not defined" };
const red = (...tests) => ({ jobs: [pytestJob(Object.assign({}, ...tests))] });
const verdicts = ({ findings }) =>
  findings.map(({ verdict, headline }) => `${verdict} ${headline.match(/test_(?!cart)\w+|\w+\.ts:\d+/)}`);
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
      [
        "another error far below",
        "ERROR: no header",
        `ERROR: no header\n${"ok\n".repeat(40)}ERROR: the schema differs`,
      ],
    ].map(([what, old, now]) => [
      `a script that prints ${what}`,
      { jobs: [jobSaying(old)] },
      { jobs: [jobSaying(now)] },
      ["unknown null", "pre-existing null"],
    ]),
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
    const { github, finish } = await startTriage();
    github.addRun(base);
    expect(verdicts(await finish({ pull: github.addPull(), ...head }, { post: false }))).toEqual(expected);
  });

  it.each([
    ["pre-existing", red(TOTAL), GREEN],
    ["new", GREEN, red(TOTAL)],
  ])("is %s by the commit that it was built on, whatever came since", async (verdict, then, since) => {
    const { github, finish } = await startTriage();
    github.addRun(then);
    const pull = github.addPull();
    github.addRun(since);
    expect(verdicts(await finish({ pull, ...red(TOTAL) }))).toEqual([`${verdict} test_total`]);
  });

  it("advises an update, not a repair, once the base has passed", async () => {
    const { github, finish } = await startTriage();
    github.addRun(red(TOTAL));
    const pull = github.addPull();
    github.addRun(GREEN);
    await finish({ pull, ...red(TOTAL) });
    expect(unfolded(github.commentsOn(pull)[0])).toContain("**Next:** The base branch has passed since. Update");
  });

  it("says when the commit that it builds on has no run, and excuses nothing if the base has passed since", async () => {
    const { github, finish, deliver } = await startTriage({ files: { "a.py": "" } });
    github.addRun(red(TOTAL));
    const unbuilt = github.commit({ "a.py": "1" });
    const { run, findings } = await finish({ pull: github.addPull({ files: [] }), ...red(TOTAL) });
    expect(findings).toMatchObject([
      {
        verdict: "pre-existing",
        basis: { text: expect.stringContaining(`${unbuilt.slice(0, 7)}, has no finished run`) },
      },
    ]);
    github.commit({ "a.py": "2" });
    github.addRun(GREEN);
    expect(verdicts(await deliver(run))).toEqual(["unknown test_total"]);
  });

  it("takes that commit from the checkout's own words", async () => {
    const { github, finish } = await startTriage();
    const { head_sha: base } = github.addRun(GREEN);
    github.addRun(red(TOTAL));
    const pull = github.addPull();
    const job = pytestJob(TOTAL);
    job.log = job.log.replace(
      "Current runner version: '2.330.0'",
      `HEAD is now at 1234567 Merge ${pull.head.sha} into ${base}`,
    );
    expect(verdicts(await finish({ pull, jobs: [job] }))).toEqual(["new test_total"]);
  });
});

it.each([
  ["infrastructure", " curl https://cdn.example.net/a.tgz"],
  ["unknown", "+curl https://cdn.example.net/a.tgz"],
])("a host that cannot be resolved is %s where the diff has %j", async (verdict, line) => {
  const { github, finish } = await startTriage();
  const pull = github.addPull({ files: [{ filename: "setup.sh", patch: `@@ -1 +1 @@\n${line}\n+true` }] });
  const { findings } = await finish({
    pull,
    jobs: [jobSaying("fatal: unable to access it: Could not resolve host: cdn.example.net")],
  });
  expect(findings).toMatchObject([{ verdict }]);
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

describe("flaky", () => {
  it.each(["a pull request", "main"])("is not said of a known flake that fails twice in a row on %s", async (where) => {
    const { github, finish, deliver } = await startTriage();
    await deliver(github.addAttempt(github.addRun(red(TOTAL)), GREEN));
    const pull = where === "main" ? undefined : github.addPull();
    const seen = [];
    for (const sha of ["a".repeat(40), "b".repeat(40)]) {
      if (pull) pull.head = { ...pull.head, sha };
      seen.push(...verdicts(await finish({ pull, sha, ...red(TOTAL) })));
    }
    expect(seen).toEqual(["flaky test_total", pull ? "unknown test_total" : "pre-existing test_total"]);
    // Neither commit has passed, so the ledger has only the first sighting.
    expect(github.issues.find(({ title }) => title === "Flaky tests").body).toContain("| CI | 1 |");
    expect(github.issues.filter(({ title }) => title.includes("is flaky"))).toEqual([]);
  });

  it("is not said when a later run of the commit only skipped the job", async () => {
    const { github, finish } = await startTriage();
    github.addRun(GREEN);
    const pull = github.addPull({ sha: "a".repeat(40) });
    const skipping = { pull, ...GREEN, jobs: [{ conclusion: "skipped" }] };
    await finish({ pull, ...red(TOTAL) });
    await finish(skipping);
    expect(textOf(github.commentsOn(pull)[0])).toMatch(/^\*\*1 new/);
    const other = github.addPull({ branch: "other", sha: "c".repeat(40) });
    expect(verdicts(await finish({ pull: other, ...red(TOTAL) }))).toEqual(["new test_total"]);
    pull.head = { ...pull.head, sha: "b".repeat(40) };
    await finish(skipping);
    expect(textOf(github.commentsOn(pull)[0])).toMatch(
      /^\*\*CI is green again.* But test, which had failed, did not run/,
    );
  });

  it("is not said of a check of the title, which passes and fails on one commit", async () => {
    const { github, finish } = await startTriage();
    const pull = github.addPull({ sha: "a".repeat(40) });
    const badTitle = { pull, jobs: [jobSaying("Error: the title has no type, such as fix:")] };
    for (const run of [badTitle, { pull, ...GREEN }, badTitle]) {
      await finish(run);
      expect(textOf(github.commentsOn(pull)[0])).not.toMatch(/flaky/i);
    }
  });

  it("is not said of a test that once flaked with another error, and no standing rerun follows", async () => {
    const { github, finish, deliver } = await startTriage({
      playbook: "on: { workflow_failure: }\nstanding: { rerun: CI }",
    });
    await deliver(github.addAttempt(github.addRun(red(TOTAL)), GREEN));
    expect(verdicts(await finish({ pull: github.addPull(), ...red(NAME_ERROR) }))).toEqual(["new test_total"]);
    expect(github.reruns).toEqual([]);
    expect(verdicts(await finish({ pull: github.addPull({ branch: "b" }), ...red(TOTAL) }))).toEqual([
      "flaky test_total",
    ]);
    expect(github.reruns).toHaveLength(1);
  });

  it.each(["schedule", "workflow_dispatch"])(
    "is not said of a commit that passed and then fails five days running (%s)",
    async (event) => {
      const { github, finish } = await startTriage();
      const nightly = (day) => ({ event, sha: "a".repeat(40), created_at: `2026-03-0${day}T02:00:00Z` });
      await finish({ ...nightly(1), ...GREEN });
      for (const day of [2, 3, 4, 5, 6]) {
        const [{ verdict, basis }] = (await finish({ ...nightly(day), ...red(TOTAL) })).findings;
        expect([verdict, basis.text]).toEqual([
          day === 2 ? "new" : "pre-existing",
          expect.stringContaining("outside the repository"),
        ]);
      }
      await finish({ ...nightly(7), ...GREEN });
      expect(github.issues).toMatchObject([{ state: "closed", body: expect.not.stringMatching(/flaky/i) }]);
    },
  );

  it.each([
    ["a known flake", red(TOTAL)],
    ["a full disk", { jobs: [jobSaying("tar: out.tar: Cannot write: No space left on device")] }],
  ])("no longer advises a rerun of %s that failed alike", async (_, failure) => {
    const { github, finish, deliver } = await startTriage();
    github.addAttempt(github.addRun(failure), GREEN);
    const pull = github.addPull();
    const { run, findings } = await finish({ pull, ...failure });
    expect(findings[0].nextSteps[0]).toMatch(/^Rerun/);
    await deliver(github.addAttempt(run, failure));
    expect(textOf(github.commentsOn(pull)[0])).not.toMatch(/rerun|flaky/i);
  });

  it("is in the heading, the title and the footer once a rerun has passed", async () => {
    const { github, finish, deliver } = await startTriage();
    github.addRun(GREEN);
    const pull = github.addPull();
    for (const place of [{ pull }, {}]) {
      const { run } = await finish({ ...place, ...red({ [place.pull ? "test_a" : "test_b"]: "assert 0" }) });
      await deliver(github.addAttempt(run, GREEN));
    }
    const issue = github.openIssues().find(({ title }) => title.includes("test_b"));
    expect(issue.title).toMatch(/^CI is flaky on main/);
    expect(textOf(issue)).toMatch(/^\*\*Flaky failure.*It is flaky/s);
    expect(textOf(github.commentsOn(pull)[0])).toMatch(/^\*\*CI is green again.*was flaky.*\*\*Flaky failure/s);
    expect(issue.body + github.commentsOn(pull)[0].body).not.toContain("New failure");
  });
});

it("never excuses a new failure, and excuses one that the base has, in generated histories", {
  timeout: 240_000,
}, async () => {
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
  const { github, finish } = await startTriage();
  let histories = 0;
  const property = fc.asyncProperty(fc.array(event, { maxLength: 5 }), failures, async (events, tests) => {
    fc.pre(Object.keys(tests).length > 0);
    const workflow = `CI ${++histories}`;
    const runOf = (some, leg) => {
      const isRed = Object.keys(some).length > 0;
      const jobs = LEGS.map((name) => (isRed && name === leg ? pytestJob(some, { name }) : { name, ...GREEN }));
      return { workflow, jobs, ...(!isRed && GREEN) };
    };
    const pullOf = (fields = {}) => github.addPull({ branch: `b${github.nextId()}`, ...fields });
    let base = { some: {} };
    const flaked = [];
    for (const { kind, leg, failures: own, isShared } of events) {
      const some = { ...(isShared && tests), ...own };
      const pull = kind.endsWith("main") ? undefined : pullOf(kind === "fork's flake" ? { fork: "stranger" } : {});
      const run = github.addRun({
        ...runOf(some, leg),
        pull,
        ...(kind === "cancelled main" && { conclusion: "cancelled" }),
      });
      if (kind === "main") base = { some, leg };
      if (kind.endsWith("flake")) github.addAttempt(run, runOf({}));
      if (kind === "flake") flaked.push(some);
      if (kind === "skipped later")
        github.addRun({ workflow, pull, ...GREEN, jobs: LEGS.map((name) => ({ name, conclusion: "skipped" })) });
    }
    const { findings } = await finish({ pull: pullOf(), ...runOf(tests, LEGS[0]) }, { post: false });
    expect(findings.reduce((sum, { count }) => sum + count, 0)).toBe(Object.keys(tests).length);
    for (const { verdict, failedTests } of findings) {
      for (const test of failedTests.map((name) => name.split("::")[1])) {
        const isOld = base.leg === LEGS[0] && base.some[test] === tests[test];
        const hasFlaked = flaked.some((some) => some[test]?.slice(0, 6) === tests[test].slice(0, 6));
        const allowed = [...(isOld ? ["pre-existing"] : ["new", "unknown"]), ...(hasFlaked ? ["flaky"] : [])];
        expect(allowed).toContain(verdict);
        seen.add(verdict);
      }
    }
  });
  await fc.assert(property, { numRuns: 80, seed: 15 });
  expect([...seen].sort()).toEqual(["flaky", "new", "pre-existing", "unknown"]);
});
