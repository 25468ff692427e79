// Verdicts as they reach GitHub: what is read, and what is posted. The rules' own tables are in rules.test.ts.
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { storeCorrection } from "../../../src/flows/triage/publish/corrections.ts";
import { connectGitHub } from "../../../src/github/client.ts";
import { readPost, writePost } from "../../../src/github/marker.ts";
import { jobSaying } from "../../support/ci.ts";
import { jobLog } from "../../support/github/index.ts";
import { execute, JOBS } from "../../support/month/project.ts";
import { pytestJob, startTriage, textOf, unfolded } from "../../support/triage.ts";

const GREEN = { conclusion: "success" };
const TOTAL = { test_total: "assert 4 == 3" };
const NAME_ERROR = { test_total: "NameError: name 'totl' is not defined" };
const red = (...tests) => ({ jobs: [pytestJob(Object.assign({}, ...tests))] });
const verdicts = ({ findings }) =>
  findings.map(({ verdict, headline }) => `${verdict} ${headline.match(/test_(?!cart)\w+|\w+\.ts:\d+/)}`);

it.each([
  ["new", "the base is green", (github) => github.addRun(GREEN)],
  ["pre-existing", "the base fails alike", (github) => github.addRun(red(TOTAL))],
  [
    "unknown",
    "the base stopped early",
    (github) => github.addRun({ jobs: [pytestJob({ test_tax: "assert 0" }, { hasEnded: false })] }),
  ],
  ["flaky", "this commit has passed", (github, pull) => github.addRun({ pull, ...GREEN })],
  ["flaky", "it once passed on a rerun", (github) => github.addAttempt(github.addRun(red(TOTAL)), GREEN)],
])("the comment says %s, with a link, when %s", async (verdict, _, past) => {
  const { github, finish } = await startTriage();
  const pull = github.addPull({ sha: "a".repeat(40) });
  const { id } = past(github, pull);
  expect(verdicts(await finish({ pull, ...red(TOTAL) }))).toEqual([`${verdict} test_total`]);
  expect(github.commentsOn(pull)[0].body).toMatch(new RegExp(`^\\*\\*[\\w ]*${verdict}[\\w ]*:.*/runs/${id}`, "im"));
});

describe("the base", () => {
  it("is never a fork's branch called main", async () => {
    const { github, finish } = await startTriage();
    github.addRun({ pull: github.addPull({ fork: "stranger", branch: "main" }), ...red(TOTAL) });
    expect(verdicts(await finish({ pull: github.addPull(), ...red(TOTAL) }))).toEqual(["unknown test_total"]);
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
    expect(textOf(github.commentsOn(pull)[0])).toMatch(/^\*\*Blocked:\*\* \*\*1 new/);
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

const issuesOf = (github) => github.issues.filter((issue) => !issue.pull_request && issue.title !== "Flaky tests");
const flakyRows = (github) => github.issues.find(({ title }) => title === "Flaky tests")?.body.match(/^\| `.*/gm) ?? [];
const TIMED_OUT = {
  conclusion: "cancelled",
  jobs: [{ annotations: ["The job has exceeded the maximum execution time of 10m0s"] }],
};
const junit = (body = "") => `<testsuite><testcase classname="Cart" name="adds">${body}</testcase></testsuite>`;
const FAILED_CASE = junit('<failure message="3 is not 4"/>');

describe("a repository that is not tidy", () => {
  it("links to the merge that ran, where the base has changed the same file", async () => {
    const { github, finish } = await startTriage({ files: { "tests/test_cart.py": "" } });
    github.commit({ "a.py": "1" }, { branch: "feature" });
    const base = github.commit({ "tests/test_cart.py": "# moved\n" });
    const pull = github.addPull();
    const checkout = `HEAD is now at 1234567 Merge ${pull.head.sha} into ${base}`;
    const jobs = [pytestJob(TOTAL), pytestJob(TOTAL, { name: "tax", file: "tests/test_tax.py" })];
    for (const job of jobs) job.log = job.log.replace("Current runner version: '2.330.0'", checkout);
    const { findings } = await finish({ pull, jobs });
    expect(findings.map(({ place }) => place.url.split("/blob/")[1])).toEqual([
      "1234567/tests/test_cart.py#L10",
      `${pull.head.sha}/tests/test_tax.py#L10`,
    ]);
    expect(github.checkRuns[0].output.annotations).toMatchObject([{ path: "tests/test_tax.py" }]);
  });

  it("has a timeout that main has too", async () => {
    const { github, finish } = await startTriage();
    github.addRun(GREEN);
    github.addRun(TIMED_OUT);
    const { findings } = await finish({ pull: github.addPull({ files: [{ filename: "README.md" }] }), ...TIMED_OUT });
    expect(findings).toMatchObject([{ verdict: "pre-existing", category: "timeout" }]);
  });

  it("counts the jobs that finished before a run was cancelled, and not those that it interrupted", async () => {
    const { github, finish } = await startTriage();
    const interrupted = jobSaying("##[error]The operation was canceled.", { name: "e2e", conclusion: "failure" });
    const gate = { name: "all green", conclusion: "failure", log: jobLog("", { command: "exit 1" }) };
    const others = [{ name: "docs" }, interrupted, gate];
    await finish({ conclusion: "cancelled", jobs: [pytestJob(TOTAL, { conclusion: "failure" }), ...others] });
    expect(github.issues).toMatchObject([{ state: "open", title: expect.stringContaining("test_total") }]);
    await finish({ conclusion: "cancelled", jobs: [{ name: "test", ...GREEN }, ...others] });
    expect(github.issues).toMatchObject([{ state: "closed" }]);
  });

  it("opens the issue of a late failure, though a newer run is green for having skipped the job", async () => {
    const { github, deliver } = await startTriage();
    const late = github.addRun(red(TOTAL));
    github.addRun({ ...GREEN, jobs: [{ conclusion: "skipped" }] });
    await deliver(late);
    expect(github.openIssues()).toHaveLength(1);
  });

  it("names the pull request below in a stack", async () => {
    const { github, finish } = await startTriage({ files: { "a.py": "" } });
    github.addRun(GREEN);
    github.commit({ "a.py": "1" }, { branch: "below" });
    github.commit({ "b.py": "1" }, { branch: "above", from: "below" });
    const below = github.addPull({ branch: "below" });
    github.addRun({ pull: below, ...red(TOTAL) });
    const pull = github.addPull({ branch: "above", base: "below" });
    expect(verdicts(await finish({ pull, ...red(TOTAL) }))).toEqual(["pre-existing test_total"]);
    expect(textOf(github.commentsOn(pull)[0])).toContain(`/pull/${below.number})`);
  });

  it("links the unrelated pull requests that fail alike, where main has no runs", async () => {
    const { github, finish } = await startTriage();
    const seen = [];
    for (const branch of ["a", "b", "c"])
      seen.push(
        await finish({ pull: github.addPull({ branch, files: [{ filename: `${branch}.py` }] }), ...red(TOTAL) }),
      );
    expect(seen.flatMap(verdicts)).toEqual(["unknown test_total", "unknown test_total", "pre-existing test_total"]);
    expect(seen[2].findings[0].basis.links.map(({ url }) => url)).toEqual(
      expect.arrayContaining([seen[0].run.url, seen[1].run.url]),
    );
  });

  it("keeps one entry for a flake whatever values it compares, and none of it for another error or job", async () => {
    const { github, finish, deliver } = await startTriage();
    const job = (error, name = "billing") => ({ jobs: [pytestJob({ test_health: error }, { name })] });
    github.addRun({ ...GREEN, jobs: [{ name: "billing" }, { name: "shipping" }] });
    const onPull = (run) => finish({ pull: github.addPull({ branch: `b${github.nextId()}` }), ...run });
    const seen = [];
    for (const value of [97, 99, 98]) {
      seen.push(await onPull(job(`assert ${value} == 100`)));
      await deliver(github.addAttempt(seen.at(-1).run, { ...GREEN, jobs: [{ name: "billing" }] }));
    }
    seen.push(await onPull(job("KeyError: 'id'")), await onPull(job("assert 97 == 100", "shipping")));
    expect(seen.map(({ findings }) => findings[0].verdict)).toEqual(["new", "flaky", "flaky", "new", "new"]);
    expect(flakyRows(github)).toEqual([expect.stringContaining("| CI | 3 |")]);
  });

  it("keeps one issue for such a flake on main", async () => {
    const { github, finish } = await startTriage();
    for (const run of [red({ test_a: "assert 'x' == 'y'" }), GREEN, red({ test_a: "assert 'z' == 'y'" })])
      await finish(run);
    expect(issuesOf(github)).toMatchObject([{ state: "open", body: expect.stringContaining("2 occurrences") }]);
  });

  it("shows the record of a timeout that comes and goes with commits to the docs, and suspects none", async () => {
    const { github, finish } = await startTriage({ files: { "README.md": "" } });
    for (const [at, run] of [GREEN, TIMED_OUT, GREEN, TIMED_OUT].entries()) {
      github.commit({ "README.md": `${at}` }, { message: "Reword" });
      await finish(run);
    }
    expect(github.issues).toHaveLength(1);
    expect(textOf(github.issues[0])).toContain("It comes and goes");
    expect(textOf(github.issues[0])).not.toMatch(/Suspect|Reword/);
  });

  it("lists a test that passes on a rerun in which another test fails", async () => {
    const { github, deliver } = await startTriage();
    await deliver(
      github.addAttempt(github.addRun({ pull: github.addPull(), ...red(TOTAL) }), red({ test_rate: "assert 0" })),
    );
    expect(flakyRows(github)).toContainEqual(expect.stringContaining("test_total"));
  });

  it.each([
    ["a changelog check that a label let pass", { jobs: [jobSaying("Error: add an entry", { name: "changelog" })] }],
    ["a run that was held for approval", { jobs: [] }],
  ])("does not call flaky %s", async (_, first) => {
    const { github, finish, deliver } = await startTriage();
    const pull = github.addPull();
    await deliver(
      github.addAttempt((await finish({ pull, ...first })).run, { ...GREEN, jobs: [{ name: "changelog" }] }),
    );
    expect(textOf(github.commentsOn(pull)[0])).toMatch(/green again/);
    expect(JSON.stringify(github.writes())).not.toMatch(/flaky/i);
  });

  it.each(["issue_comment", "workflow_run"])(
    "takes a run started by %s for no word on main or on flakes",
    async (event) => {
      const { github, finish } = await startTriage();
      const { run } = await finish(red(TOTAL));
      const same = { event, sha: run.sha };
      await finish({ ...same, ...GREEN });
      expect(verdicts(await finish({ ...same, ...red({ test_rate: "assert 0" }) }))).toEqual(["unknown test_rate"]);
      expect(github.issues).toMatchObject([{ state: "open", body: expect.not.stringMatching(/flaky/i) }]);
      const { findings } = await finish({ pull: github.addPull(), ...red(TOTAL, { test_rate: "assert 0" }) });
      expect(verdicts({ findings })).toEqual(["new test_rate", "pre-existing test_total"]);
    },
  );

  it("keeps an integration test's issue open while a unit test fails before it", async () => {
    const { github, finish } = await startTriage();
    const [shipping] = JOBS.filter(({ name }) => name === "shipping");
    const failing = (test) => ({ jobs: [{ log: execute(shipping, new Map([[test, "assert 1 == 2"]]), {}).log }] });
    for (const test of [shipping.tests.at(-1), shipping.tests[0]]) await finish(failing(test));
    expect(github.issues.map(({ state }) => state)).toEqual(["open", "open"]);
    await finish(failing(shipping.tests.at(-2)));
    expect(github.issues.map(({ state }) => state)).toEqual(["closed", "closed", "open"]);
  });

  it("keeps an issue open when a green run leaves its job out", async () => {
    const { github, finish } = await startTriage();
    await finish({ jobs: [pytestJob(TOTAL, { name: "test (billing)" })] });
    await finish({ ...GREEN, jobs: [{ name: "test (shipping)" }] });
    expect(github.issues).toMatchObject([{ state: "open" }]);
  });

  it.each([
    ["None", "infrastructure", /^A maintainer can/],
    ["Actions", "new", /^(?!A maintainer)/],
  ])("takes a missing password with `Secret source: %s` as %s", async (source, verdict, advice) => {
    const { github, finish } = await startTriage({ playbook: "on: { workflow_failure: }\nstanding: { rerun: CI }" });
    github.addRun(GREEN);
    const log = jobLog("##[error]Username and password required", { command: "docker/login-action@v3", exitCode: 0 });
    const jobs = [{ log: log.replace("Current runner version: '2.330.0'", `Secret source: ${source}`) }];
    const { findings } = await finish({ pull: github.addPull({ fork: "stranger" }), jobs });
    expect(findings).toMatchObject([{ verdict, nextSteps: [expect.stringMatching(advice)] }]);
    expect(github.reruns).toEqual([]);
  });

  it("opens no issue for a listed job that has no steps and no log", async () => {
    const { github, finish } = await startTriage();
    await finish({ jobs: [pytestJob(TOTAL), { name: "Test results", steps: [], log: null }] });
    expect(github.issues).toMatchObject([{ title: expect.stringContaining("test_total") }]);
  });
});

describe("an artifact", () => {
  const failedTests = ({ findings }) => findings.flatMap((one) => (one.verdict === "flaky" ? [] : one.failedTests));

  it("of attempt 1 is not blamed for attempt 2, whatever its id", async () => {
    const { github, deliver } = await startTriage();
    const artifacts = [
      { name: "junit", files: { "a.xml": junit() }, created_at: "2026-01-01T01:05:00Z" },
      { name: "junit", files: { "a.xml": FAILED_CASE }, created_at: "2026-01-01T00:05:00Z" },
    ];
    const timed = (hour) => ({
      run_started_at: `2026-01-01T0${hour}:00:00Z`,
      updated_at: `2026-01-01T0${hour}:10:00Z`,
    });
    const first = github.addRun({ artifacts, ...timed(0) });
    const second = github.addAttempt(first, timed(1));
    expect((await deliver(first)).findings).toMatchObject([{ failedTests: ["Cart.adds"] }]);
    expect((await deliver(second)).findings).toMatchObject([{ failedTests: [] }]);
  });

  it.each([
    ["junit.xml", "junit-retry.xml", []],
    ["attempt-1/junit.xml", "attempt-2/junit.xml", []],
    ["attempt-2/junit.xml", "attempt-1/junit.xml", ["Cart.adds"]],
    ["windows.xml", "linux-retry.xml", ["Cart.adds"]],
    ["windows.xml", "linux.xml", ["Cart.adds"]],
  ])("in which a test fails in %s and passes in %s blames %j", async (failed, passed, blamed) => {
    const { finish } = await startTriage();
    const artifacts = [{ name: "junit", files: { [passed]: junit(), [failed]: FAILED_CASE } }];
    expect(failedTests(await finish({ artifacts }, { post: false }))).toEqual(blamed);
  });

  it("that was uploaded unzipped is read", async () => {
    const { finish } = await startTriage();
    const artifacts = [
      { name: "out.xml", zip: Buffer.from(FAILED_CASE) },
      { name: "report.html", zip: Buffer.from("<!DOCTYPE html><p>") },
    ];
    const { report } = await finish({ artifacts }, { post: false });
    expect([failedTests(report), report.warnings]).toEqual([["Cart.adds"], []]);
  });
});

describe("a post whose fingerprints an older reader gave", () => {
  /** Rewrites every marker as if the reader had been another. */
  function age(github, change = (state) => state) {
    for (const post of [...github.issues, ...github.comments].filter(({ body }) => body?.startsWith("<!--"))) {
      const name = post.body.match(/agent-reach v1 ([\w-]+)/)[1];
      const { key, state, text } = readPost({ name, state: z.unknown() }, post.body);
      const older = (value) => change(JSON.stringify(value).replaceAll(/"v(\d+)-/g, '"v$1-0'));
      post.body = writePost({ name }, { key: JSON.parse(older(key)), state: JSON.parse(older(state)), text });
    }
  }

  it.each([
    ["a test", red(TOTAL), undefined],
    ["a test that it named without its file", red(TOTAL), (state) => state.replaceAll("tests/test_cart.py::", "")],
    [
      "a test whose error it took from another line",
      red(NAME_ERROR),
      (state) => state.replaceAll(/"error":"[^"]*"/g, '"error":"Failed"'),
    ],
    ["a compiler's error", { jobs: [jobSaying("a.ts(1,1): error TS2304: No name 'x'.")] }, undefined],
    ["a script's error", { jobs: [jobSaying("Error: the schema differs")] }, undefined],
  ])("is still the issue of %s, and of no other cause", async (_, run, change) => {
    const { github, finish } = await startTriage();
    await finish(run);
    age(github, change);
    await finish(run);
    expect(github.issues).toMatchObject([{ state: "open", body: expect.stringContaining("2 occurrences") }]);
    await finish(red({ test_rate: "assert 4 == 3", test_total: "KeyError: 'id'" }));
    expect(github.issues).toHaveLength(3);
  });

  it("is still the flake's entry, the correction, and the comment that hears of a repair", async () => {
    const { github, finish, deliver } = await startTriage();
    const flake = red({ test_clock: "assert 59 == 60" });
    const onPull = (branch, run) => finish({ pull: github.addPull({ branch }), ...run });
    await deliver(github.addAttempt(github.addRun({ pull: github.addPull({ branch: "a" }), ...flake }), GREEN));
    github.addRun(red(TOTAL));
    const { run, findings } = await onPull("b", red(TOTAL));
    const correction = { text: "A row is missing.", by: "maintainer", url: "https://example.com/" };
    await storeCorrection(connectGitHub(github.connection), { ...findings[0], correction });
    age(github);
    expect((await finish(red(TOTAL))).findings).toMatchObject([{ correction }]);
    const again = await onPull("c", flake);
    await deliver(github.addAttempt(again.run, GREEN));
    expect([verdicts(again), flakyRows(github)]).toEqual([
      ["flaky test_clock"],
      [expect.stringContaining("| CI | 2 |")],
    ]);
    await finish(GREEN);
    expect(textOf(github.commentsOn(run.pulls[0])[0])).toContain("Fixed on main");
  });
});
