import { describe, expect, it } from "vitest";
import { failingJob, jobSaying, startRepository } from "../../support/ci.ts";
import { jobLog } from "../../support/github/index.ts";
import { answer } from "../../support/model.ts";

const GREEN = { conclusion: "success" };
const RED = { jobs: [failingJob()] };
const EXPLAINS = [answer("The total is one short.", { citing: "assert" })];

describe("the verdict", () => {
  it("is infrastructure by rule, whatever the model says", async () => {
    const { finishRun } = await startRepository({ steps: [answer("Your fault.", { verdict: "new" })] });
    const { report } = await finishRun({ jobs: [jobSaying("tar: out.tar: Cannot write: No space left on device")] });
    expect(report.findings[0].verdict).toBe("infrastructure");
  });
});

it("names both commits, the lock file and the tool that changed since the last green run", async () => {
  const { github, finishRun } = await startRepository({ files: { "a.ts": "" } });
  github.addRun({ ...GREEN, jobs: [{ log: jobLog("node: v20.1.0", { exitCode: 0 }) }] });
  github.commit({ "a.ts": "x" }, { message: "Use x" });
  github.commit({ "package-lock.json": "{}" }, { message: "Update packages" });
  const { report } = await finishRun({ jobs: [jobSaying("node: v22.2.0\na.ts(1,1): error TS2304: No name 'x'.")] });
  expect(report.findings).toMatchObject([{ verdict: "new", category: "compile" }]);
  for (const fact of ["Use x", "Update packages", "package-lock.json", "node went from 20.1.0 to 22.2.0"]) {
    expect(github.openIssues()[0].body).toContain(fact);
  }
});

describe("one cause", () => {
  it("in forty jobs is one finding, one model call and at most 70 requests", async () => {
    const { github, model, finishRun } = await startRepository({ steps: EXPLAINS });
    github.addRun(GREEN);
    const jobs = [
      ...Array.from({ length: 40 }, (_, leg) => failingJob("test_total", { name: `test (${leg})` })),
      { name: "test (40)", conclusion: "cancelled" },
      jobSaying("Some required jobs failed", { name: "all green", started_at: "2999-01-01T00:00:00Z" }),
    ];
    const { report } = await finishRun({ pull: github.addPull(), jobs });
    expect(report.findings.map((finding) => finding.jobs.length)).toEqual([40]);
    expect(model.requests).toHaveLength(1);
    expect(github.sent("/repos/").length).toBeLessThanOrEqual(70);
  });

  it("that the default branch has explained is linked, and not investigated again", async () => {
    const { github, model, finishRun } = await startRepository({ steps: EXPLAINS });
    await finishRun(RED);
    const pull = github.addPull();
    await finishRun({ pull, ...RED });
    expect(model.requests).toHaveLength(1);
    expect(github.commentsOn(pull)[0].body).toMatch(/issues\/1\b.*one short/s);
  });

  it("that a known rule matches costs no model call", async () => {
    const playbook = "on: { workflow_failure: }\nknown: [{ matches: assert 3, summary: The old bug. }]";
    const files = { ".github/agent-reach/ci-failure.yml": playbook };
    const { model, finishRun } = await startRepository({ steps: EXPLAINS, files });
    expect((await finishRun(RED)).report.findings).toMatchObject([{ summary: "The old bug.", explainedBy: "known" }]);
    expect(model.requests).toEqual([]);
  });

  it("takes its test's name and place from a JUnit artifact", async () => {
    const { finishRun } = await startRepository();
    const xml = `<testsuite><testcase classname="Cart" name="adds" file="cart.py" line="4"><failure message="3 is not 4"/></testcase></testsuite>`;
    const { report } = await finishRun({ artifacts: [{ name: "junit", files: { "out/report.xml": xml } }] });
    expect(report.findings).toMatchObject([{ failedTests: ["Cart.adds"], summary: "Cart.adds: 3 is not 4" }]);
  });
});

describe("the issue of a cause", () => {
  it("counts, closes and reopens through fail, fail, pass, fail, and keeps a maintainer's changes", async () => {
    const { github, finishRun } = await startRepository({ steps: [answer("One wording."), answer("Another.")] });
    await finishRun(RED);
    const [issue] = github.issues;
    issue.title = "Ours";
    github.label(issue, "bug");
    const seen = [];
    for (const run of [RED, GREEN, RED]) {
      await finishRun(run);
      seen.push(`${issue.state} ${issue.body.match(/(\d) occurrence/)[1]}`);
    }
    expect(seen).toEqual(["open 2", "closed 2", "open 3"]);
    expect(github.issues).toMatchObject([{ title: "Ours", labels: [{ name: "bug" }] }]);
  });

  it("is one, with one occurrence, when an event is delivered twice at once", async () => {
    const { github, deliver } = await startRepository();
    const event = github.events.workflowRun(github.addRun(RED));
    github.fail("slow", { on: "POST /issues", times: 2, ms: 700 });
    await Promise.all([deliver(event), deliver(event)]);
    expect(github.openIssues()).toMatchObject([{ body: expect.stringContaining("**1 occurrence**") }]);
  });
});
