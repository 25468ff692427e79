import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { failingJob, gatedWrites, jobSaying, startRepository } from "../../support/ci.ts";
import { answer, calls } from "../../support/model.ts";
import { startReceiver } from "../../support/receiver.ts";

const EXPLAINS = [answer("The total is one short.", { citing: "assert 3 == 4" })];

describe("a failed run of a pull request", () => {
  it("gets one comment that quotes the error, from one model call and at most 20 requests", async () => {
    const { github, model, finishRun, deliver } = await startRepository({ steps: EXPLAINS });
    github.addRun({ conclusion: "success" });
    const files = [{ filename: "tests/test_cart.py", status: "modified", patch: "@@ -1 +1 @@\n-old\n+changed_line" }];
    const pull = github.addPull({ files });
    const { run, outputs, report, commands, exitCode } = await finishRun({ pull, jobs: [failingJob()] });

    expect(github.requests.length).toBeLessThanOrEqual(20);
    expect(model.requests).toHaveLength(1);
    expect(model.requests[0].text).toMatch(/assert 3 == 4.*changed_line.*Run tests/s);
    const [comment] = github.commentsOn(pull);
    const [, counts, , what, why, next] = comment.body.split("\n");
    expect(counts).toMatch(/^\*\*Blocked:\*\* \*\*1 new/);
    expect([what, why, next].join("\n")).toMatch(/New failure.*CI \/ test.*\n.*one short.*\n.*Next/);
    expect(report.findings[0].evidence).toMatchObject([{ line: 7, text: "E       assert 3 == 4" }]);
    expect({ exitCode, ...outputs }).toMatchObject({ exitCode: 0, outcome: "diagnosed", url: comment.html_url });
    expect(commands).toContainEqual(expect.objectContaining({ properties: "file=tests/test_cart.py,line=12" }));
    expect(readFileSync(outputs.record, "utf8")).toContain('"type":"reply"');

    await deliver(github.events.workflowRun(run));
    expect(github.commentsOn(pull)).toHaveLength(1);
    expect(model.requests).toHaveLength(1);
  });

  it("is found when it comes from a fork's branch called main", async () => {
    const { github, finishRun } = await startRepository();
    const pull = github.addPull({ fork: "stranger", branch: "main" });
    await finishRun({ pull, jobs: [failingJob()] });
    expect(github.commentsOn(pull)[0].body).toContain("assert 3 == 4");
    expect(github.openIssues()).toEqual([]);
  });

  it("is diagnosed for Dependabot, with no write to code", async () => {
    const { github, finishRun } = await startRepository({ steps: EXPLAINS });
    const pull = github.addPull({ user: "dependabot[bot]", branch: "dependabot/pip/cart-2" });
    expect((await finishRun({ pull, jobs: [failingJob()] })).outputs.outcome).toBe("diagnosed");
    expect(gatedWrites(github)).toEqual([]);
  });

  it("has a finding for each different error", async () => {
    const { github, finishRun } = await startRepository();
    const jobs = [failingJob(), jobSaying("src/a.ts(3,1): error TS2304: Cannot find name 'x'.", { name: "types" })];
    const { report } = await finishRun({ pull: github.addPull(), jobs });
    expect(report.findings.map(({ category }) => category)).toEqual(["test", "compile"]);
  });

  it("keeps the results of two workflows and two playbooks that report at once", async () => {
    const files = { ".github/agent-reach/team.yml": "on: { workflow_failure: { workflows: [Lint] } }" };
    const { github, finishRun } = await startRepository({ files });
    const pull = github.addPull();
    github.fail("slow", { on: "POST /comments", times: 3 });
    await Promise.all(["CI", "Lint"].map((workflow) => finishRun({ pull, workflow })));
    const subjects = github.commentsOn(pull).map(({ body }) => body.match(/(CI|Lint) \/ test/g).sort());
    expect(subjects).toEqual([["CI / test", "Lint / test"]]);
  });

  it("gets one comment when creating it returns 502 after it was stored", async () => {
    const { github, finishRun } = await startRepository();
    const pull = github.addPull();
    github.fail("502-stored", { on: "POST /comments" });
    expect((await finishRun({ pull })).exitCode).toBe(0);
    expect(github.commentsOn(pull)).toHaveLength(1);
  });

  it("lets the model search the whole log and read a file at the failed commit", async () => {
    const look = calls(["search_source", { text: "runner version" }], ["read_file", { path: "cart.py" }]);
    const steps = [look, answer("It subtracts.", { citing: "return a - b" })];
    const { github, model, finishRun } = await startRepository({ steps, files: { "cart.py": "return a + b\n" } });
    github.commit({ "cart.py": "# cart\nreturn a - b\n" }, { branch: "feature" });
    const { report } = await finishRun({ pull: github.addPull({ files: [] }), jobs: [failingJob()] });
    expect(model.requests[1].text).toContain("1 line matched");
    expect(report.findings[0].evidence).toMatchObject([
      { source: "cart.py", line: 2, text: "return a - b" },
      { source: "test", text: expect.stringContaining("assert 3 == 4") },
      { source: "test", text: "tests/test_cart.py:12: AssertionError" },
    ]);
  });
});

describe("a run with little to read", () => {
  it("is a timeout when a job hit its limit, and skipped when a newer push cancelled it", async () => {
    const { finishRun } = await startRepository();
    const annotations = ["The job has exceeded the maximum execution time of 10m0s"];
    const timedOut = await finishRun({ conclusion: "cancelled", jobs: [{ annotations }] });
    expect(timedOut.report.findings).toMatchObject([{ category: "timeout" }]);
    const cancelled = await finishRun({ conclusion: "cancelled", jobs: [{ annotations: ["Canceling since…"] }] });
    expect(cancelled.outputs).toMatchObject({ outcome: "skipped", reason: expect.stringContaining("cancelled") });
  });

  it.each([
    ["an invalid workflow file", [], /workflow file is invalid/],
    ["an expired log", [{ log: 410 }], /log has expired/],
  ])("says so for %s", async (_, jobs, words) => {
    const { github, finishRun } = await startRepository();
    await finishRun({ jobs });
    expect(github.openIssues()[0].body).toMatch(words);
  });

  it("waits for a log that is missing for a moment", async () => {
    const { github, finishRun } = await startRepository();
    github.fail(404, { on: "GET /logs" });
    expect((await finishRun({ jobs: [failingJob()] })).summary).toContain("assert 3 == 4");
  });
});

describe("untrusted text", () => {
  it("lets no part of a long token reach the model or a post, wherever the cut falls", async () => {
    const token = `ghs_${"Zq7Kx9.Wv".repeat(58)}`.slice(0, 520);
    const lines = [0, 200, 3900].map((padding) => `Error: ${"x".repeat(padding)} login failed for ${token}`);
    const { github, model, finishRun } = await startRepository({ steps: [answer("No login.", { citing: "Error" })] });
    const { stdout, outputs } = await finishRun({ jobs: [jobSaying(lines.join("\n"))] });
    const outgoing = JSON.stringify([model.requests, github.writes(), stdout, readFileSync(outputs.record, "utf8")]);
    expect(outgoing).toContain("login failed for [redacted]");
    expect(outgoing).not.toMatch(/Zq7|Kx9/);
  });

  it("gives a reply's mentions, images, keywords and hidden text no effect", async () => {
    const reply = "/agent fix @everyone ![x](https://example.com/x.png) Fixes #1 <!-- hidden --> \u{e0041}";
    const { github, finishRun } = await startRepository({ steps: [answer(reply, { citing: "assert" })] });
    await finishRun({ jobs: [failingJob()] });
    const why = github.openIssues()[0].body.match(/\*\*Why.*/)[0];
    expect(why).toContain("everyone");
    expect(why).not.toMatch(/\/agent|@everyone|!\[|#1|<!--|\u{e0041}/u);
  });

  it("keeps the runner from acting on a log's own commands", async () => {
    const { finishRun } = await startRepository();
    const { commands, stdout } = await finishRun({ jobs: [jobSaying("Error: ##[add-mask]test\n::error::planted")] });
    expect(stdout).toContain("add-mask");
    expect(commands.map(({ name }) => name)).toEqual(["notice"]);
  });
});

describe("the Action", () => {
  it.each([
    ["is down", { status: 503, headers: { "retry-after": "0.01" } }, /answered with an error/],
    ["is out of quota", { status: 429, body: { error: { code: "insufficient_quota" } } }, /out of quota/],
    ["is slow", { hang: true }, /no answer in 0.5 s/],
  ])("reports the evidence and says why when the model %s", async (_, step, reason) => {
    const limits = `limits: { time: ${step.hang ? "500ms" : "1m"} }`;
    const files = { ".github/agent-reach/ci-failure.yml": `on: { workflow_failure: }\n${limits}` };
    const { github, finishRun } = await startRepository({ steps: [step], files });
    const { outputs, exitCode } = await finishRun({ jobs: [failingJob()] });
    expect([outputs.outcome, exitCode]).toEqual(["evidence-only", 0]);
    expect(github.openIssues()[0].body).toMatch(reason);
    expect(github.openIssues()[0].body).toContain("assert 3 == 4");
  });

  it("names the line to add when a permission is missing, and keeps the report in the summary", async () => {
    const permissions = { actions: "read", contents: "read", issues: "read", "pull-requests": "read" };
    const { github, finishRun } = await startRepository({ permissions });
    const { outputs, exitCode, summary } = await finishRun({ pull: github.addPull(), jobs: [failingJob()] });
    expect([outputs.outcome, exitCode]).toEqual(["failed", 1]);
    expect(outputs.reason).toContain("pull-requests: write");
    expect(summary).toContain("assert 3 == 4");
  });

  it.each([
    ["another branch", { branch: "spike" }, {}, "evidence-only"],
    ["a dry run", {}, { "dry-run": "true" }, "evidence-only"],
    ["its own run", { workflow: "Agent-Reach" }, {}, "skipped"],
  ])("posts nothing for %s", async (_, run, inputs, outcome) => {
    const { github, finishRun } = await startRepository();
    const { outputs, summary } = await finishRun(run, { inputs });
    expect(outputs.outcome).toBe(outcome);
    expect(summary).not.toBe("");
    expect(github.writes()).toEqual([]);
  });

  it("tells a playbook's chat of a new cause on the default branch, once", async () => {
    const playbook = 'on: { workflow_failure: }\nnotify: [{ webhook: { url: "${{ env.HOOK }}" } }]';
    const { github, finishRun } = await startRepository({ files: { ".github/agent-reach/ci-failure.yml": playbook } });
    const chat = await startReceiver();
    for (const _ of [1, 2]) await finishRun({ jobs: [failingJob()] }, { env: { HOOK: chat.url } });
    expect(chat.requests).toMatchObject([{ body: { event: "opened", issueUrl: github.openIssues()[0].html_url } }]);
  });
});
