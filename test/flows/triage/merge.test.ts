import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { sharedByFailingLegs } from "../../../src/flows/triage/judge/legs.ts";
import { answerMerge } from "../../../src/flows/triage/judge/merge.ts";
import { jobLog } from "../../support/github/index.ts";
import { createHistory } from "../../support/history.ts";
import { pytestJob, startTriage, textOf, tscJob, unfolded } from "../../support/triage.ts";

const GREEN = { conclusion: "success" };
const TOTAL = { test_total: "assert 4 == 3" };
const PYTEST = `===== test session starts =====
===== FAILURES =====
_______ test_total _______

E       assert 4 == 3

tests/test_cart.py:10: AssertionError
===== short test summary info =====
FAILED tests/test_cart.py::test_total - assert 4 == 3
===== 1 failed, 12 passed in 0.31s =====`;
const ran = (command, output = PYTEST) => ({ log: jobLog(output, { command }) });
const script = (...lines) => ({
  log: ran(lines[0]).log.replace(
    /^.*shell: /m,
    (rest) =>
      `${lines
        .slice(1)
        .map((line) => `2026-01-02T03:04:05.1234567Z \u001b[36;1m${line}\u001b[0m\n`)
        .join("")}${rest}`,
  ),
});
const withSteps = (...later) => ({
  ...ran("pytest"),
  steps: [
    { name: "Set up Python", conclusion: "success" },
    { name: "Run tests", conclusion: "failure" },
    ...later.map(([name, conclusion]) => ({ name, conclusion })),
  ],
});
const npm = (text) => ran("npm test", `> app@1.0.0 test\n> ${text}\n\n${PYTEST}`);
const sample = (name) =>
  readFileSync(`bench/failures/logs/${name}.log`, "utf8").replace(/^\$ .*\n|^Process completed.*/gm, "");
const goTest = (...ending) =>
  ran(
    "go test ./...",
    ["--- FAIL: TestA (0.00s)", "    a_test.go:3: got 4, want 3", ...ending, "FAIL\tex\t0.006s", "FAIL"].join("\n"),
  );
const CARGO = sample("cargo-wrong-factor");

describe("a failure that main has too", () => {
  it.each([
    ["pytest reached its summary", [ran("pytest")]],
    ["the step installs first", [ran("pip install pytest && pytest | tee out.txt")]],
    ["npm's script is the runner", [npm("pytest")]],
    ["only an action's clean-up was skipped", [withSteps(["Post Set up Python", "skipped"])]],
    ["the later step ran", [withSteps(["Lint", "success"])]],
    ["a path filter skipped a job at the start", [ran("pytest"), { name: "web", conclusion: "skipped", endedAt: 1 }]],
    ["a Go test program gave its verdict", [goTest("FAIL", "coverage: 80.0% of statements")]],
    ["cargo was told to go on", [ran("cargo test --no-fail-fast", CARGO)]],
  ])("is clear when %s", async (_, jobs) => {
    expect(await answerTo(jobs)).toMatchObject({ kind: "clear", ends: [{ job: "test" }], excuses: [{}] });
  });

  it.each([
    ["a later step was skipped", [withSteps(["Integration tests", "skipped"])], /skipped its step "Integration tests"/],
    ["a step only looks like a clean-up", [withSteps(["Post deploy checks", "skipped"])], /skipped its step/],
    ["a second step failed, and does not say why", [withSteps(["Lint", "failure"])], /failed in 2 steps/],
    [
      "pytest -x stopped at it",
      [ran("pytest -x", PYTEST.replace("===== 1", "!!!!! stopping after 1 failures !!!!!\n===== 1"))],
      /the rest never ran/,
    ],
    ["a later Go test called os.Exit", [goTest()], /the rest never ran/],
    ["a later Go test called log.Fatal", [goTest("2026/01/02 03:04:05 no config")], /the rest never ran/],
    ["the runner printed no summary", [ran("pytest", PYTEST.replace(/\n.*$/, ""))], /ran to its end/],
    [
      "a second suite follows &&",
      [ran("pytest tests/unit && pytest tests/integration")],
      /before `pytest tests\/integration`/,
    ],
    ["the script has another line", [script("pytest", "mypy .")], /before `mypy .`/],
    ["npm's script has another command", [npm("pytest && eslint .")], /before `eslint .`/],
    ["a second npm script never started", [ran("npm test && npm run e2e")], /before `npm run e2e`/],
    ["make hides what else it would run", [ran("make check")], /`make check` may have had more/],
    ["cargo stops at the first test program", [ran("cargo test", CARGO)], /may have had more/],
    [
      "the summary counts more than was read",
      [ran("pytest", PYTEST.replace("1 failed", "2 failed"))],
      /counts 2 failures/,
    ],
    [
      "coverage fell too",
      [ran("pytest", `${PYTEST}\nFAIL Required test coverage of 90% not reached. Total coverage: 70%`)],
      /coverage/,
    ],
    ["it is a build error", [tscJob(["src/a.ts(1,1): error TS2304: Cannot find name 'x'."])], /build error/],
    ["a test file did not load", [ran("npx vitest run", sample("vitest-missing-package"))], /could not load/],
    ["the job timed out", [{ ...ran("pytest"), conclusion: "cancelled", isTimeout: true }], /timed out/],
    ["fail-fast cancelled a leg", [ran("pytest"), { name: "other", conclusion: "cancelled" }], /other did not finish/],
    ["a job that needs it was skipped", [ran("pytest"), { name: "e2e", conclusion: "skipped" }], /e2e was skipped/],
    [
      "an outage kept the tests from running",
      [ran("npm ci", "npm error 503 Service Unavailable - GET https://registry.example.com/left-pad")],
      /before its tests had all run/,
    ],
    [
      "one broken fixture stops every test",
      [pytestJob(Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`test_${at}`, "KeyError: 'dsn'"])))],
      /tested nothing/,
    ],
  ])("is unsure when %s", async (_, jobs, doubt) => {
    const { kind, doubts } = await answerTo(jobs);
    expect([kind, doubts?.join(" ")]).toEqual(["unsure", expect.stringMatching(doubt)]);
  });

  it("does not clear a new failure beside it", async () => {
    const now = [pytestJob({ ...TOTAL, test_rate: "KeyError: 'eur'" })];
    expect(await answerTo([pytestJob(TOTAL)], now)).toEqual({ kind: "blocked" });
  });

  async function answerTo(onMain, jobs = onMain) {
    const history = createHistory();
    history.addRun({ jobs: onMain });
    const run = history.addPullRun("feature", { jobs });
    return answerMerge({ ...(await history.judge(run)), jobs: run.jobs });
  }
});

describe("the comment", () => {
  const red = { jobs: [pytestJob(TOTAL)] };
  const opening = (github, pull) => textOf(github.commentsOn(pull)[0]).split("\n")[0];

  it("speaks for all of a commit's workflows", async () => {
    const { github, finish, deliver } = await startTriage();
    github.addRun(red);
    const pull = github.addPull();
    const lint = github.addRun({ pull, workflow: "Lint", status: "in_progress", conclusion: null });
    const docs = github.addRun({ pull, workflow: "Docs", status: "in_progress", conclusion: null });
    expect((await finish({ pull, ...red })).report.merge).toBe("clear");
    expect(opening(github, pull)).toMatch(/^\*\*Unsure:.*Still running: Docs, Lint\./);

    await deliver(Object.assign(lint, { status: "completed", ...GREEN }));
    expect(opening(github, pull)).toMatch(/^\*\*Unsure:.*Still running: Docs\./);
    await deliver(Object.assign(docs, { status: "completed", conclusion: "cancelled" }));
    expect(opening(github, pull)).toMatch(/^\*\*Unsure:.*not judged yet: Docs\./);
    await deliver(github.addAttempt(docs, GREEN));
    expect(opening(github, pull)).toMatch(/^\*\*Clear to merge:\*\* \*\*1 broken on main/);

    github.addRun({ workflow: "Types", ...GREEN });
    await finish({ pull, workflow: "Types", jobs: [pytestJob({ test_rate: "KeyError: 'eur'" })] });
    expect(opening(github, pull)).toMatch(/^\*\*Blocked:\*\* \*\*1 new, 1 broken on main/);
  });

  it.each([
    ["needs: test\n    if: github.ref == 'refs/heads/main'", "clear"],
    ["if: needs.changes.outputs.web == 'true'", "clear"],
    ["needs: test", "unsure"],
    ["needs: test\n    if: github.event_name == 'push' || github.event_name == 'pull_request'", "unsure"],
  ])("takes a skipped job with `%s` for %s", async (keys, merge) => {
    const files = { ".github/workflows/ci.yml": `jobs:\n  test: {}\n  deploy:\n    ${keys}\n` };
    const { github, finish } = await startTriage({ files });
    github.addRun(red);
    github.commit({ "a.py": "" }, { branch: "feature" });
    const jobs = [...red.jobs, { name: "deploy", conclusion: "skipped" }];
    expect((await finish({ pull: github.addPull(), jobs })).report.merge).toBe(merge);
  });

  it("calls a green run clear, unless it skipped the job that had failed", async () => {
    const { github, finish } = await startTriage();
    const pull = github.addPull();
    await finish({ pull, ...red });
    expect((await finish({ pull, ...GREEN, jobs: [{ conclusion: "skipped" }] })).report.merge).toBe("unsure");
    expect((await finish({ pull, ...GREEN })).report.merge).toBe("clear");
  });

  it("says that the rest never ran after pytest -x", async () => {
    const { github, finish } = await startTriage();
    const jobs = [ran("pytest -x", PYTEST.replace("===== 1", "!!!!! stopping after 1 failures !!!!!\n===== 1"))];
    github.addRun({ jobs });
    const pull = github.addPull();
    await finish({ pull, jobs });
    expect(unfolded(github.commentsOn(pull)[0])).toMatch(/^\*\*Unsure.*To settle it.*the rest never ran/s);
  });

  it("names the test during which a job timed out", async () => {
    const { github, finish } = await startTriage();
    const log = jobLog(
      "tests/test_queue.py::test_put PASSED\ntests/test_queue.py::test_drain \n##[error]The operation was canceled.",
      { command: "pytest -v", exitCode: 0 },
    );
    const annotations = [
      { annotation_level: "failure", message: "The job has exceeded the maximum execution time of 5m0s" },
    ];
    const { findings } = await finish({
      pull: github.addPull(),
      conclusion: "cancelled",
      jobs: [{ log, annotations }],
    });
    expect(findings[0].headline).toMatch(/test_drain.*timed out/);
  });

  it("counts the jobs that it does not name", async () => {
    const { github, finish } = await startTriage();
    const pull = github.addPull();
    await finish({ pull, jobs: Array.from({ length: 8 }, (_, at) => pytestJob(TOTAL, { name: `test (${at})` })) });
    expect(textOf(github.commentsOn(pull)[0])).toMatch(/8 jobs failed this way.*test \(4\) and 3 more/);
  });

  it("says when only the Windows legs fail", async () => {
    const { github, finish } = await startTriage();
    const pull = github.addPull();
    const failing = ["windows-2022, 3.12", "windows-2025, 3.13"].map((leg) =>
      pytestJob(TOTAL, { name: `test (${leg})` }),
    );
    await finish({ pull, jobs: [...failing, { name: "test (ubuntu-latest, 3.12)", ...GREEN }] });
    expect(unfolded(github.commentsOn(pull)[0])).toContain("only on Windows");
  });

  it.each([
    [["a, 3.13", "b, 3.13"], { "a, 3.12": "success" }, "3.13"],
    [["windows, 3.12"], { "windows, 3.13": "success", "ubuntu, 3.12": "success" }, undefined],
    [["windows"], { ubuntu: "cancelled" }, undefined],
    [["windows", "ubuntu"], {}, undefined],
  ])("finds that the legs %j, beside %j, share %s", (failing, others, shared) => {
    const legs = { ...Object.fromEntries(failing.map((leg) => [leg, "failure"])), ...others };
    const jobs = Object.entries(legs).map(([leg, conclusion]) => ({ name: `test (${leg})`, conclusion }));
    expect(
      sharedByFailingLegs(
        failing.map((leg) => `test (${leg})`),
        jobs,
      ),
    ).toBe(shared);
  });
});

describe("the commit status", () => {
  const [OLD, NEW] = [TOTAL, { test_rate: "KeyError: 'eur'" }].map((tests) => ({ jobs: [pytestJob(tests)] }));
  async function start(options = {}) {
    const triage = await startTriage({ playbook: "on: { workflow_failure: { status: true } }", ...options });
    triage.github.addRun(OLD);
    const states = () => triage.github.statuses.map(({ state }) => state);
    return { ...triage, states, pull: triage.github.addPull({ fork: options.fork }) };
  }

  it.each([
    ["green", GREEN, "success"],
    ["clear", OLD, "success"],
    ["blocked", NEW, "failure"],
    ["unsure", { jobs: [...OLD.jobs, { name: "e2e", conclusion: "cancelled" }] }, "failure"],
    ["cancelled", { conclusion: "cancelled" }, "failure"],
    ["unstarted", { conclusion: "startup_failure", jobs: [] }, "failure"],
  ])("is right for the %s run of a fork", async (_, run, state) => {
    const { github, finish, pull } = await start({ fork: "stranger" });
    await finish({ pull, ...run });
    expect(github.statuses).toMatchObject([{ sha: pull.head.sha, context: "agent-reach/CI", state }]);
  });

  it("is not set unless a playbook asks, or in a dry run", async () => {
    const [unasked, dry] = [await start({ playbook: "on: { workflow_failure: }" }), await start()];
    for (const run of [GREEN, OLD]) {
      await unasked.finish({ pull: unasked.pull, ...run });
      await dry.finish({ pull: dry.pull, ...run }, { post: false });
    }
    expect([unasked.states(), dry.states()]).toEqual([[], []]);
  });

  it("follows a rerun, and no late event", async () => {
    const { github, deliver, pull, states } = await start();
    const first = github.addRun({ pull, ...OLD });
    await deliver(first);
    await deliver(github.addAttempt(first, { conclusion: "cancelled" }));
    await deliver(first);
    expect(states()).toEqual(["success", "failure"]);
  });

  it.each([
    ["the run for the push", (pull) => ({ branch: "feature", sha: pull.head.sha, ...GREEN })],
    ["a new workflow of that name", (pull) => ({ pull, workflow: "Other", name: "CI", ...GREEN })],
    ["a run that skips the failed job", (pull) => ({ pull, ...GREEN, jobs: [{ conclusion: "skipped" }] })],
  ])("is not turned green by %s", async (_, other) => {
    const { github, finish, deliver, pull, states } = await start();
    await finish({ pull, ...NEW });
    await deliver(github.addRun(other(pull)));
    expect(states()).toEqual(["failure", "failure"]);
  });

  const job = (name, conclusion, fields = {}) => ({ name, conclusion, ...fields });
  const SKIPS = { ...GREEN, jobs: [job("test", "skipped"), job("title", "success")] };
  const cancelled = (fields) => ({ conclusion: "cancelled", jobs: [job("test", "cancelled", fields)] });

  it.each([
    [
      "failed in it, before one that failed elsewhere",
      [NEW, { jobs: [job("test", "skipped"), job("title", "failure")] }],
      "failure",
    ],
    ["was cancelled during it", [cancelled({})], "failure"],
    ["was cancelled before it was due", [cancelled({ steps: [] })], "success"],
    ["failed in it, before one that passed it", [NEW, GREEN], "success"],
    ["failed only in another job", [{ jobs: [job("test", "success"), job("title", "failure")] }], "success"],
    ["is still going", [{ status: "in_progress", conclusion: null, jobs: [] }], "pending"],
  ])("weighs a run that skips a job against an earlier one that %s", async (_, earlier, state) => {
    const { github, finish, pull, states } = await start();
    for (const run of earlier) github.addRun({ pull, ...run });
    await finish({ pull, ...SKIPS });
    await finish({ branch: "feature", sha: pull.head.sha, ...GREEN });
    expect(states()).toEqual([state, state]);
  });

  it.each([
    ["green", GREEN, "success"],
    ["clear", OLD, "success"],
    ["blocked", NEW, "failure"],
  ])("follows a %s run that ends after a later one skipped its job", async (_, ending, state) => {
    const { github, finish, deliver, pull, states } = await start();
    const slow = github.addRun({ pull, ...ending });
    const { conclusion } = slow;
    Object.assign(slow, { status: "in_progress", conclusion: null });
    await finish({ pull, ...SKIPS });
    await deliver(Object.assign(slow, { status: "completed", conclusion }));
    expect(states()).toEqual(["pending", state]);
  });

  it("waits for the commit's other run of that workflow", async () => {
    const { github, finish, deliver, pull, states } = await start();
    const push = github.addRun({ branch: "feature", sha: pull.head.sha, status: "in_progress", conclusion: null });
    await finish({ pull, ...OLD });
    await deliver(Object.assign(push, { status: "completed", ...GREEN }));
    expect(states()).toEqual(["pending", "success"]);
  });

  it("goes on a merge queue's own commit", async () => {
    const { github, finish, pull } = await start();
    const queue = {
      event: "merge_group",
      branch: `gh-readonly-queue/main/pr-${pull.number}-${github.runs[0].head_sha}`,
    };
    await finish({ ...queue, sha: "1".repeat(40), ...OLD });
    await finish({ ...queue, sha: "2".repeat(40), ...GREEN });
    expect(github.statuses.map(({ sha, state }) => `${sha[0]} ${state}`)).toEqual(["1 success", "2 success"]);
    expect(textOf(github.commentsOn(pull)[0])).toContain("a merge queue that requires only that goes on");
  });

  it("fails the job, and names the permission, when it cannot be set", async () => {
    const { github, finish, pull } = await start();
    github.fail(403, { on: "POST /statuses" });
    const { report } = await finish({ pull, ...OLD });
    expect(report).toMatchObject({ outcome: "failed", reason: expect.stringContaining("statuses: write") });
    expect(github.commentsOn(pull)).toHaveLength(1);
  });
});
