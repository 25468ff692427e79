import { describe, expect, it } from "vitest";
import { findSubject } from "../../../src/flows/thread/label-subject.ts";
import { summariseCi } from "../../../src/flows/triage/ci-health/summary.ts";
import { lockChanges } from "../../../src/flows/triage/collect/lock-files.ts";
import { connectGitHub } from "../../../src/github/client.ts";
import { ownersOf } from "../../../src/github/code-owners.ts";
import { Issue } from "../../../src/github/issues.ts";
import { writePost } from "../../../src/github/marker.ts";
import { jobSaying } from "../../support/ci.ts";
import { BOT, jobLog } from "../../support/github/index.ts";
import { pytestJob, startTriage, textOf, tscJob, unfolded } from "../../support/triage.ts";

const GREEN = { conclusion: "success" };
const [TOTAL, RATE] = [{ test_total: "assert 4 == 3" }, { test_rate: "assert 1 == 2" }];
const red = (...tests) => ({ jobs: [pytestJob(Object.assign({}, ...tests))] });
const many = (count, errorOf) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`test_${n}`, errorOf(n)]));
const TYPE_ERROR = "src/b.ts(3,46): error TS2339: Property 'x' does not exist on type 'Cart'.";
const issuesIn = (github) =>
  github.issues
    .filter((issue) => !issue.pull_request)
    .map(({ state, title }) => `${state} ${title.match(/test_(?!cart)\w+/) ?? title}`);

describe("the comment", () => {
  it.each([1, 3, 200])("counts %i failures, and fits one screen", async (count) => {
    const { github, finish } = await startTriage();
    github.addRun(GREEN);
    const pull = github.addPull();
    const { findings } = await finish({ pull, ...red(many(count, (n) => `assert ${n} == -1`)) });
    expect(findings).toHaveLength(count);
    expect(github.requests.length).toBeLessThanOrEqual(20);
    const shown = unfolded(github.commentsOn(pull)[0]);
    expect(shown).toMatch(new RegExp(`^\\*\\*Blocked:\\*\\* \\*\\*${count} new\\*\\*`));
    expect(shown.includes("and 195 more failures")).toBe(count === 200);
    expect(shown).toContain("E       assert 0 == -1");
    expect(shown.split("\n").filter(Boolean).length).toBeLessThanOrEqual(20);
  });

  it("fits GitHub's limit with twelve red workflows, and still counts them all", async () => {
    const { github, finish } = await startTriage();
    const pull = github.addPull();
    for (let n = 0; n < 12; n++)
      await finish({ pull, workflow: `W${n}`, ...red(many(12, (at) => `assert ${at} == '${"<&>".repeat(100)}'`)) });
    const [{ body }] = github.commentsOn(pull);
    expect(body).toMatch(/\n\*\*Unsure:\*\* \*\*144 of unknown origin.*W0/);
    expect(body.length).toBeLessThan(65_000);
  });

  it("keeps both of two workflows that edit it at once", async () => {
    const { github, finish, deliver } = await startTriage();
    const pull = github.addPull();
    await finish({ pull, workflow: "Docs" });
    const runs = [
      github.addRun({ pull, ...red(TOTAL) }),
      github.addRun({ pull, workflow: "Lint", jobs: [tscJob([TYPE_ERROR])] }),
    ];
    const slowed = github.fail("slow", { on: "PATCH /comments", times: 2, ms: 1000 });
    await Promise.all(runs.map((run) => deliver(run)));
    expect(slowed.hits).toBeGreaterThanOrEqual(2);
    expect(github.commentsOn(pull)).toHaveLength(1);
    for (const words of ["it broke", "test_total", "TS2339"]) expect(github.commentsOn(pull)[0].body).toContain(words);
  });

  it("takes a merge queue's failure, advises no rerun there, and ends with one green line for the workflow", async () => {
    const { github, finish } = await startTriage();
    github.addAttempt(github.addRun(red(TOTAL)), GREEN);
    const pull = github.addPull({ sha: "a".repeat(40) });
    await finish({ pull, ...red(RATE) });
    await finish({ pull, ...GREEN });
    const branch = `gh-readonly-queue/main/pr-${pull.number}-${github.headOf("main")}`;
    await finish({ event: "merge_group", branch, ...red(TOTAL) });
    expect(unfolded(github.commentsOn(pull)[0])).toMatch(
      /^\*\*Clear to merge:\*\* \*\*1 flaky.*merge queue.*Next:\*\* Add the pull request to/s,
    );
    pull.head = { ...pull.head, sha: "b".repeat(40) };
    await finish({ pull, ...GREEN });
    expect(textOf(github.commentsOn(pull)[0]).match(/CI is green again.{14}/g)).toEqual([
      "CI is green again** at bbbbbbb ",
    ]);
  });

  it.each([
    [3, undefined],
    [6, 2],
  ])("gives a fix its %i new failures first, and says whether it left some out", async (count, unlisted) => {
    const { github, finish } = await startTriage();
    github.addRun(red(TOTAL));
    const pull = github.addPull();
    await finish({
      pull,
      ...red(
        TOTAL,
        many(count, () => "KeyError: 'dsn'"),
      ),
    });
    const { failure } = (await findSubject(connectGitHub(github.connection), Issue.parse(pull), () => true)).fix;
    expect(failure.failures.map(({ verdict }) => verdict)).toEqual([
      ...Array(Math.min(count, 4)).fill("new"),
      "pre-existing",
    ]);
    expect(failure.failures[0]).toMatchObject({
      job: "test",
      subject: "tests/test_cart.py::test_0",
      error: "KeyError: 'dsn'",
    });
    expect(failure.failures[0].unlisted).toBe(unlisted);
  });

  it("takes over the several comments of 0d5064e, and keeps what the other workflow said", async () => {
    const { github, finish } = await startTriage();
    const pull = github.addPull();
    const [first] = ["CI", "Lint"].map((workflow) => {
      const { id, workflow_id, html_url } = github.addRun({ pull, workflow });
      const run = {
        workflow,
        workflowId: workflow_id,
        runId: id,
        attempt: 1,
        runUrl: html_url,
        sha: pull.head.sha,
        branch: "feature",
        pull: 1,
        fork: false,
      };
      const cause = {
        fingerprint: "0123",
        wording: "4567",
        summary: `Old ${workflow}`,
        isExplained: true,
        category: "test",
        nextSteps: [],
        jobs: [],
        failedTests: [],
        evidence: "x",
      };
      const draft = {
        key: `${workflow_id}/ci-failure`,
        state: { status: "failing", order: id * 100 + 1, run, causes: [cause] },
        text: "Old",
      };
      return github.addComment(pull, writePost({ name: "triage" }, draft), { user: BOT });
    });
    await finish({ pull, ...red(TOTAL) });
    expect(github.commentsOn(pull)).toMatchObject([{ id: first.id }]);
    expect(textOf(first)).toMatch(/test_total.*Old Lint/s);
    expect(textOf(first)).not.toContain("Old CI");
  });

  it("goes to both pull requests of a pushed branch, each judged by its own base", async () => {
    const { github, finish } = await startTriage();
    github.addRun(red(TOTAL));
    github.addRun({ branch: "release", ...GREEN });
    const pulls = ["main", "release"].map((base) => github.addPull({ base, sha: "a".repeat(40) }));
    const push = { branch: "feature", sha: "a".repeat(40) };
    const { run } = await finish({ ...push, ...red(TOTAL) });
    const headings = () => pulls.map((pull) => textOf(github.commentsOn(pull)[0]).match(/^\*\*(.*?)\*\*/)[1]);
    expect(headings()).toEqual(["Clear to merge:", "Blocked:"]);
    await finish({ ...push, ...GREEN });
    expect(headings()).toEqual([`${run.name} is green again`, `${run.name} is green again`]);
  });

  it.each([
    ["annotates the pull request's commit", undefined, 1],
    ["needs no `checks: write`", { actions: "read", contents: "read", issues: "write", "pull-requests": "write" }, 0],
  ])("ties a failure to the change, and %s", async (_, permissions, checks) => {
    const { github, finish, deliver } = await startTriage({ permissions });
    github.addRun(GREEN);
    const lock = { filename: "requirements.txt", patch: "@@ -1 +1 @@\n-cart==1.0.0\n+cart==2.0.0" };
    const pull = github.addPull({ files: [{ filename: "web/src/b.ts" }, lock] });
    const { run, report } = await finish({ pull, jobs: [tscJob([TYPE_ERROR]), pytestJob(TOTAL)] });
    await deliver(run);
    const text = textOf(github.commentsOn(pull)[0]);
    expect(text).toContain(`/blob/${pull.head.sha}/web/src/b.ts#L3), which this pull request changes`);
    expect(text).toContain("tests/test_cart.py#L10), which this pull request does not change");
    expect(unfolded(github.commentsOn(pull)[0])).toContain("cart 1.0.0 → 2.0.0");
    expect([report.outcome, report.warnings]).toEqual(["evidence-only", []]);
    const annotations = [
      { path: "web/src/b.ts", start_line: 3 },
      { path: "tests/test_cart.py", start_line: 10 },
    ];
    expect(github.checkRuns).toMatchObject(
      Array(checks).fill({ head_sha: pull.head.sha, conclusion: "neutral", output: { annotations } }),
    );
  });
});

describe("issues", () => {
  it("are one for each cause, and each closes when its own cause is gone", async () => {
    const { github, finish } = await startTriage();
    const seen = [];
    for (const run of [red(TOTAL), red(TOTAL, RATE), { jobs: [tscJob([TYPE_ERROR], { name: "test" })] }, red(RATE)]) {
      await finish(run);
      seen.push(
        issuesIn(github)
          .filter((issue) => issue.includes("test_"))
          .join(),
      );
    }
    expect(seen).toEqual([
      "open test_total",
      "open test_total,open test_rate",
      "open test_total,open test_rate",
      "closed test_total,open test_rate",
    ]);
  });

  it.each([
    ["pytest gave up at its first failure", "!!!!!!!! stopping after 1 failures !!!!!!!!"],
    ["the process was killed", "Fatal Python error: Segmentation fault"],
  ])("stay open when %s, before it came to the test", async (_, words) => {
    const { github, finish } = await startTriage();
    await finish(red(TOTAL));
    const job = pytestJob(RATE);
    await finish({ jobs: [{ ...job, log: job.log.replace("===== 1 failed", `${words}\n===== 1 failed`) }] });
    expect(issuesIn(github)).toContain("open test_total");
  });

  it.each(["skipped", "cancelled"])("stay open when the job is %s", async (conclusion) => {
    const { github, finish } = await startTriage();
    await finish(red(TOTAL));
    await finish({
      ...(conclusion === "skipped" && GREEN),
      jobs: [{ conclusion }, ...(conclusion === "skipped" ? [] : [tscJob([TYPE_ERROR])])],
    });
    expect(issuesIn(github)).toContain("open test_total");
  });

  it("give a fix the last commit without the failure, and blame no commit for an older one", async () => {
    const { github, finish } = await startTriage({ files: { "a.py": "" } });
    const { head_sha: before } = github.addRun(red(TOTAL));
    github.commit({ "a.py": "1" }, { message: "Change rates" });
    await finish(red(TOTAL, RATE));
    const [rate, total] = github.issues;
    const sinceOf = async (issue) =>
      (await findSubject(connectGitHub(github.connection), Issue.parse(issue), () => true)).fix.failure.since;
    expect([await sinceOf(rate), await sinceOf(total)]).toEqual([before, undefined]);
    expect([rate, total].map((issue) => textOf(issue).match(/Change rates/g))).toEqual([["Change rates"], null]);
  });

  it("are opened for five causes of a run, and say how many more there are", async () => {
    const { github, finish } = await startTriage();
    await finish(red(many(8, (n) => `assert ${n} == -1`)));
    expect(github.issues).toHaveLength(5);
    expect(textOf(github.issues[0])).toContain("3 more causes got no issue");
  });

  it("stay one for an assertion on a value that differs each time", async () => {
    const { github, finish } = await startTriage();
    for (const value of ["0.83", "0.91"]) await finish(red({ test_speed: `assert ${value} < 0.5` }));
    expect(github.issues).toMatchObject([{ state: "open", body: expect.stringContaining("2 occurrences") }]);
  });

  it("are kept for a branch that a playbook names, apart from main's", async () => {
    const { github, finish } = await startTriage({ playbook: "on: { workflow_failure: { branches: [release/*] } }" });
    for (const branch of ["main", "release/2", "spike"]) await finish({ branch, ...red(TOTAL) });
    await finish({ branch: "release/2", ...GREEN });
    expect(github.issues.map(({ state, title }) => `${state} ${title.split(":")[0]}`)).toEqual([
      "open CI fails on main",
      "closed CI fails on release/2",
    ]);
  });

  it.each([false, true])("open with the culprit and the owner (assigned: %s)", async (assign) => {
    const files = { CODEOWNERS: "* @triager\n/tests/ @maintainer @acme/qa\n" };
    const { github, finish } = await startTriage({
      files,
      playbook: `on: { workflow_failure: { assign_owners: ${assign} } }`,
    });
    github.addRun(GREEN);
    for (const [message, run] of [
      ["Round down", red(TOTAL)],
      ["Change rates", red(TOTAL, RATE)],
      ["Unrelated", red(TOTAL, RATE)],
    ]) {
      github.commit({ "cart.py": message }, { message });
      const before = github.sent("/repos/").length;
      await finish(run);
      expect(github.sent("/repos/").length - before).toBeLessThanOrEqual(20);
    }
    const tops = github.issues.map((issue) => textOf(issue).split("**Why")[0]);
    expect(tops.map((top) => top.match(/Round down|Change rates|Unrelated/g))).toEqual([
      ["Round down"],
      ["Change rates"],
    ]);
    expect(tops[0]).toMatch(/^\*\*Culprit.*\*\*Owner:\*\* `@maintainer`, `@acme\/qa`/s);
    expect(github.issues[0].assignees?.map(({ login }) => login)).toEqual(assign ? ["maintainer"] : undefined);
  });

  it.each([
    ["Dependabot's updates", { event: "dynamic" }],
    [
      "our own patrol",
      {
        workflow: "Watch",
        event: "schedule",
        jobs: [
          {
            log: jobLog("failing  site\n##[error]Not healthy: site", {
              command: "./.github/actions/agent-reach",
              exitCode: 0,
            }),
          },
        ],
      },
    ],
    ["our own patrol, whatever it printed", { workflow: "Agent-Reach patrol", event: "schedule" }],
  ])("are not opened for %s", async (_, run) => {
    const { github, finish } = await startTriage();
    await finish(run);
    expect(github.writes()).toEqual([]);
  });
});

it.each(["CI", "all_jobs_passed", "anything"])(
  "a job %s that only runs `exit 1` after others is no finding",
  async (name) => {
    const { finish } = await startTriage();
    const { findings } = await finish(
      { jobs: [pytestJob(TOTAL), { name, log: jobLog("", { command: "exit 1" }) }] },
      { post: false },
    );
    expect(findings.map(({ jobs }) => jobs)).toEqual([["test"]]);
  },
);

describe("the ledger", () => {
  const rows = (github) => textOf(github.issues.find(({ title }) => title === "Flaky tests")).match(/^\| `.*/gm);
  const timed = { started_at: "2026-01-01T00:00:00Z", completed_at: "2026-01-01T00:06:00Z" };

  it("counts each attempt once, with its rate and minutes, as ci-health does", async () => {
    const { github, finish, deliver } = await startTriage();
    for (const _ of [1, 2]) {
      await finish(GREEN);
      const { run } = await finish({
        pull: github.addPull({ branch: `b${_}`, sha: `${_}`.repeat(40) }),
        jobs: [pytestJob(TOTAL, timed)],
      });
      const passed = github.addAttempt(run, GREEN);
      for (const __ of [1, 2]) await deliver(passed);
    }
    expect(rows(github)).toEqual([
      expect.stringMatching(/test_total` \| assert 4 == 3 \| CI \| 2 \| 50% \| \d{4}-.* \| 12 \|$/),
    ]);
    const { tables } = await summariseCi({ warnings: new Set() }, connectGitHub(github.connection), 7);
    expect(tables.at(-1)).toMatchObject({
      title: "Flaky tests",
      rows: [["tests/test_cart.py::test_total", "assert 4 == 3", 2, 50, 12, {}]],
    });
  });

  it("takes a test that passed on retry in a green run", async () => {
    const { github, finish } = await startTriage();
    const xml =
      '<testsuite><testcase classname="Cart" name="adds"><failure message="3 is not 4"/></testcase><testcase classname="Cart" name="adds"/></testsuite>';
    await finish({ ...GREEN, artifacts: [{ name: "junit", files: { "report.xml": xml } }] });
    expect(rows(github)).toEqual([expect.stringMatching(/Cart.adds.*3 is not 4/)]);
  });

  it("takes the test of a job that a rerun cleared, while another job still fails", async () => {
    const { github, deliver } = await startTriage();
    const still = pytestJob(RATE, { name: "api" });
    const run = github.addRun({ pull: github.addPull(), jobs: [pytestJob(TOTAL), still] });
    await deliver(github.addAttempt(run, { jobs: [{ name: "test", ...GREEN }, still] }));
    expect(rows(github)).toEqual([expect.stringContaining("test_total")]);
  });

  it("takes nothing from a fork", async () => {
    const { github, deliver } = await startTriage();
    await deliver(
      github.addAttempt(github.addRun({ pull: github.addPull({ fork: "stranger" }), ...red(TOTAL) }), GREEN),
    );
    expect(github.writes()).toEqual([]);
  });
});

it.each([
  [
    "package-lock.json",
    '     "node_modules/@a/b": {\n-      "version": "1.0.0",\n+      "version": "1.1.0",',
    "@a/b 1.0.0 → 1.1.0",
  ],
  ["yarn.lock", '-left@^1.0.0:\n-  version "1.0.0"\n+left@^2.0.0:\n+  version "2.0.1"', "left 1.0.0 → 2.0.1"],
  ["pnpm-lock.yaml", "-  zod@3.1.0:\n+  zod@4.0.0:\n+  '@a/b@1.0.0':", "zod 3.1.0 → 4.0.0, @a/b 1.0.0 (added)"],
  ["Cargo.lock", ' name = "serde"\n-version = "1.0.1"\n+version = "1.0.2"', "serde 1.0.1 → 1.0.2"],
  [
    "go.sum",
    "-golang.org/x/net v0.1.0 h1:a=\n-golang.org/x/net v0.1.0/go.mod h1:b=",
    "golang.org/x/net v0.1.0 (removed)",
  ],
  ["Gemfile.lock", "-    rack (2.2.8)\n+    rack (3.0.0)\n       racc (~> 1.4)", "rack 2.2.8 → 3.0.0"],
])("names what %s changed", (filename, patch, change) => {
  expect(lockChanges([{ path: filename, patch: `@@ -1 +1 @@\n${patch}` }])).toEqual([
    { text: `${filename} changes ${change}` },
  ]);
});

it.each([
  ["*.js", "a/b.js", true],
  ["docs/*", "docs/a.md", true],
  ["docs/*", "docs/deep/a.md", false],
  ["apps/", "x/apps/y/a.ts", true],
  ["/apps/", "x/apps/a.ts", false],
  ["/apps", "apps/y/.env", true],
  ["app/[id]/", "app/[id]/page.tsx", true],
  ["# *", "a", false],
])("the CODEOWNERS rule %s owns %s: %s", (pattern, path, isOwned) => {
  expect(ownersOf(path, `\ufeff${pattern} @one # why\r\n`)).toEqual(isOwned ? ["@one"] : []);
});

describe("the requests for one failed job", () => {
  it("are at most 25 with a red base and a history of flakes", async () => {
    const { github, finish } = await startTriage();
    github.addRun(GREEN);
    for (const test of ["a", "b", "c"])
      github.addAttempt(github.addRun({ jobs: [pytestJob({ [test]: "assert 0" })] }), GREEN);
    github.addRun({ jobs: [pytestJob({ test_tax: "assert 0" })] });
    await finish({ pull: github.addPull(), ...red(TOTAL) });
    expect(github.sent("/repos/").length).toBeLessThanOrEqual(25);
  });

  it("grow by at most three for each further issue", async () => {
    const { github, finish } = await startTriage();
    github.addRun(GREEN);
    await finish({
      jobs: [pytestJob(Object.fromEntries([..."abcde"].map((name) => [`test_${name}`, "assert 0"])))],
    });
    expect(github.openIssues()).toHaveLength(5);
    expect(github.sent("/repos/").length).toBeLessThanOrEqual(20 + 3 * 4);
  });
});

describe("the issue of a cause", () => {
  it("is another one when the same job later fails on a 504", async () => {
    const { github, finish } = await startTriage();
    await finish(red(TOTAL));
    await finish({ jobs: [jobSaying("npm error 504 Gateway Timeout - GET https://example.com/left-pad")] });
    expect(github.openIssues()).toHaveLength(2);
  });

  it("stays closed when the failure of an older commit is delivered late", async () => {
    const { github, finish, deliver } = await startTriage();
    await finish(red(TOTAL));
    const late = github.addRun(red(TOTAL));
    await finish(GREEN);
    await deliver(late);
    expect(github.issues).toMatchObject([{ state: "closed" }]);
  });

  it("stays open for a flake that passes on a rerun", async () => {
    const { github, finish, deliver } = await startTriage();
    const { run } = await finish(red(TOTAL));
    await deliver(github.addAttempt(run, GREEN));
    expect(github.openIssues()[0].body).toContain("It is flaky");
  });
});

describe("the comment on a pull request", () => {
  it("says when the build is green again, and an old commit's failure does not undo that", async () => {
    const { github, finish, deliver } = await startTriage();
    const pull = github.addPull();
    const { run } = await finish({ pull, ...red(TOTAL) });
    pull.head = { ...pull.head, sha: "b".repeat(40) };
    await finish({ pull, ...GREEN });
    await deliver(github.runs.find(({ id }) => id === run.id));
    expect(github.commentsOn(pull)).toMatchObject([{ body: expect.stringMatching(/^.*\n\*\*CI is green again/) }]);
  });

  it("ignores our marker in an outsider's comment and in a quoted log", async () => {
    const { github, finish, deliver } = await startTriage();
    const [first, second] = [github.addPull(), github.addPull({ branch: "other" })];
    await finish({ pull: first, ...red(TOTAL) });
    const [marker] = github.commentsOn(first)[0].body.split("\n");
    const forged = github.addComment(second, `${marker}\nMine`, { user: "stranger" });
    const { run } = await finish({ pull: second, jobs: [jobSaying(`Error: bad input\n  ${marker}`)] });
    await deliver(github.runs.find(({ id }) => id === run.id));
    expect(forged.body).toBe(`${marker}\nMine`);
    expect(github.commentsOn(second)).toHaveLength(2);
  });
});
