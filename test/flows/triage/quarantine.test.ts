import { describe, expect, it } from "vitest";
import { createRunContext } from "../../../src/core/run/context.ts";
import { answerComment } from "../../../src/flows/thread/comment.ts";
import { parseRequest } from "../../../src/flows/thread/request.ts";
import { answerMerge } from "../../../src/flows/triage/judge/merge.ts";
import { whyNotLeftToChance } from "../../../src/flows/triage/judge/quarantine.ts";
import { claimedFixes } from "../../../src/flows/triage/stored/claimed-fixes.ts";
import { inForce } from "../../../src/flows/triage/stored/quarantines.ts";
import { connectGitHub } from "../../../src/github/client.ts";
import { getIssue } from "../../../src/github/issues.ts";
import { Post } from "../../../src/github/posts.ts";
import { createHistory } from "../../support/history.ts";
import { pytestJob, startTriage, textOf } from "../../support/triage.ts";

const DAY = 86_400_000;
const GREEN = { conclusion: "success" };
const TEST = "tests/test_cart.py::test_clock";
const red = (error = "assert 59 == 60", fields = {}) => ({ jobs: [pytestJob({ test_clock: error }, fields)] });
const KNOWN = { subject: TEST, job: "test", error: "assert 58 == 60", proof: { text: "Known" }, attempts: [] };

describe.each(["quarantines", "flakes"])("one of the %s", (list) => {
  it.each([
    ["its own kind of error", {}, "clear"],
    ["another error", { now: red("KeyError: 'now'") }, "blocked"],
    ["a namesake in another job", { now: red(undefined, { name: "other" }) }, "blocked"],
    ["a change that edits the test", { changed: ["tests/test_cart.py"] }, /blocked|unsure/],
    ["a change that says it fixes the test's issue", { claimed: [{ issue: 7, tests: [TEST] }] }, /blocked|unsure/],
    ["a change that says it fixes another issue", { claimed: [{ issue: 7, tests: ["test_other"] }] }, "clear"],
    ["a change with more files than were listed", { hasUnlistedFiles: true }, /blocked|unsure/],
    ["a third failure in a row", { attempts: 3 }, "unsure"],
  ])("meets %s", async (_, { now = red(), attempts = 1, ...given }, merge) => {
    const history = createHistory();
    history.addRun({ ...GREEN, jobs: [{}, { name: "other" }] });
    let run = history.addPullRun("feature", now);
    while (run.attempt < attempts) run = history.addAttempt(run, now);
    const judged = await history.judge(run, { [list]: [KNOWN], ...given });
    expect(answerMerge({ ...judged, jobs: run.jobs }).kind).toMatch(merge);
  });

  it("is reported as broken once main keeps failing it", async () => {
    const history = createHistory();
    for (const run of [GREEN, red(), red()]) history.addRun(run);
    const { judged } = await history.judge(history.addPullRun("feature", red()), { [list]: [KNOWN] });
    expect(judged).toMatchObject([{ verdict: "pre-existing" }]);
  });
});

it.each([
  { started: 6, seen: 6, holds: true },
  { started: 8, seen: 8, holds: false },
  { started: 29, seen: 1, holds: true },
  { started: 31, seen: 0, holds: false },
])("a quarantine of $started days, last seen $seen days ago, holds: $holds", ({ started, seen, holds }) => {
  expect(inForce([{ since: Date.now() - started * DAY, lastSeenAt: Date.now() - seen * DAY }])).toHaveLength(+holds);
});

it.each([
  ["Fixes #7", true],
  ["resolved: acme/app#7.", true],
  ["Closes https://github.com/acme/app/issues/7", true],
  ["See #7", false],
  ["Fixes #70", false],
])("%j claims the test's issue: %s", (description, claims) => {
  const issues = [{ post: { number: 7 }, state: { cause: { failedTests: [TEST] } } }];
  expect(claimedFixes(description, { issues }).some(({ tests }) => tests.includes(TEST))).toBe(claims);
});

describe("/agent quarantine", () => {
  async function start() {
    const triage = await startTriage({ playbook: "on: { workflow_failure: { status: true } }" });
    const { github, playbooks } = triage;
    github.addRun(GREEN);
    const pull = github.addPull({ files: [] });
    await triage.finish({ pull, jobs: [pytestJob({ test_clock: "assert 59 == 60" })] });
    async function deliver(comment) {
      const client = connectGitHub(github.connection);
      const context = createRunContext({ env: {}, cwd: ".", models: { absent: "no model is set up" } });
      const repo = async () => ({ github: client, repository: { defaultBranch: "main" }, playbooks });
      const asked = { issue: await getIssue(client, pull.number), comment: Post.parse(comment), post: true };
      return (await answerComment(context, { ...asked, github: client, request: parseRequest(comment.body), repo }))
        .report;
    }
    const say = (body, options?) => deliver(github.addComment(pull, body, options));
    const list = () => github.issues.find(({ title }) => title === "Flaky tests");
    return { ...triage, pull, say, redeliver: deliver, list, status: () => github.statuses.at(-1).state };
  }

  it("turns the status green, is listed with who said so, and can be taken back for good", async () => {
    const { github, pull, say, redeliver, list, status } = await start();
    expect(status()).toBe("failure");
    expect(await say("/agent quarantine `test_clock`\nIt reads the real clock.")).toMatchObject({ outcome: "acted" });
    const [report, request, ...replies] = github.commentsOn(pull);
    expect([status(), replies.length]).toEqual(["success", 1]);
    expect(textOf(report)).toMatch(/^\*\*Clear to merge.*\*\*Quarantined\*\*.*quarantined by maintainer/s);
    expect(textOf(list())).toMatch(/^\*\*0 flaky tests.*In quarantine.*test_clock.*assert 59 == 60.*\[maintainer\]/s);

    await say("/agent unquarantine test_clock");
    await redeliver(request);
    expect([status(), textOf(list()).includes("test_clock")]).toEqual(["failure", false]);
  });

  it("holds on another pull request, unless that says it fixes the list's issue", async () => {
    const { github, finish, say, list } = await start();
    await say("/agent quarantine test_clock");
    const mergeOf = async (branch, body) =>
      (await finish({ pull: github.addPull({ branch, body, files: [] }), ...red("assert 57 == 60") })).report.merge;
    expect(await mergeOf("other", "Tidy up")).toBe("clear");
    expect(await mergeOf("mend", `Fixes #${list().number}`)).not.toBe("clear");
  });

  it.each([
    ["/agent quarantine test_clock", { user: "triager" }, "write access"],
    ["/agent quarantine test_other", {}, "has a failure of a test named"],
    ["/agent quarantine clock", {}, "has a failure of a test named"],
    ["/agent quarantine", {}, "Name the test"],
    ["/agent unquarantine test_clock", {}, "No quarantine"],
  ])("refuses %j from %j", async (body, options, says) => {
    const { say, list, status } = await start();
    expect(await say(body, options)).toMatchObject({ outcome: "refused", reason: expect.stringContaining(says) });
    expect([list(), status()]).toEqual([undefined, "failure"]);
  });
});

it.each([
  [{ path: "src/test/java/StockTest.java" }, true],
  [{ path: "src/test/java/Other.java", patch: "@@ void refills() {" }, true],
  [{ path: "src/test/java/CartTest.java", patch: "@@ void adds() {" }, false],
  [{ path: "src/main/java/Cart.java", patch: "+ refills();" }, false],
])("takes %j for an edit of a test that names no file: %s", (file, isEdit) => {
  const failure = { isTest: true, subject: "com.example.StockTest.refills", place: { path: "Stock.java" } };
  expect(whyNotLeftToChance({ changed: [file] }, failure) !== undefined).toBe(isEdit);
});
