import { describe, expect, it } from "vitest";
import { parseRequest } from "../../../src/flows/thread/request.ts";
import { failingJob, gatedWrites, startRepository } from "../../support/ci.ts";
import { answer, calls } from "../../support/model.ts";

it.each([
  ["/agent Triage this please.", { kind: "triage" }],
  ["/agent\r\nwhy is it red?", { kind: "question", question: "why is it red?" }],
  ["\ufeff\n/Agent 为什么失败？", { kind: "question", question: "为什么失败？" }],
  ["/agent", { kind: "help" }],
  ["/agent Triage.", { kind: "triage" }],
  ["/agent fix it please", { kind: "fix" }],
  ["/agent fix: round up,\nnot down", { kind: "fix", how: "round up,\nnot down" }],
  ["/agent fix or revert?", { kind: "question", question: "fix or revert?" }],
  ["/agent run db how many locks?", { kind: "run", playbook: "db", question: "how many locks?" }],
  ["/agent: why?", { kind: "question", question: "why?" }],
  ["/agent, triage", { kind: "triage" }],
  ["/agent:rerun", { kind: "rerun" }],
  ["/agent quarantine CartTest#\u200btest_total", { kind: "quarantine", test: "CartTest#test_total" }],
  ["/agent?", { kind: "help" }],
  ["/agent/config.yml is wrong", undefined],
  ["/agentx why", undefined],
  ["> /agent why", undefined],
  ["```\n/agent why\n```", undefined],
  ["    /agent why", undefined],
  ["Try /agent why", undefined],
])("reads %j", (body, request) => {
  expect(parseRequest(body)).toEqual(request);
});

describe("/agent", () => {
  it("reacts first, answers once from the thread, and sees nothing added or edited after the request", async () => {
    const { github, model, deliver } = await startRepository({
      steps: [answer("Since Monday.", { citing: "Monday" })],
    });
    const issue = github.addIssue({ body: "It began on Monday." });
    github.addComment(issue, "An earlier remark");
    const edited = github.addComment(issue, "Harmless", { user: "stranger" });
    const event = github.events.comment(issue, "/agent since when?");
    Object.assign(edited, { body: "PLANTED", updated_at: github.now() });
    github.addComment(issue, "PLANTED", { user: "stranger" });
    issue.body = "PLANTED";
    await deliver(event);
    await deliver(event);

    expect(github.writes()[0].path).toMatch(/reactions$/);
    expect(model.requests).toMatchObject([{ text: expect.stringContaining("An earlier remark") }]);
    expect(model.requests[0].text).not.toContain("PLANTED");
    const replies = github.commentsOn(issue).filter(({ user }) => user.type === "Bot");
    expect(replies).toMatchObject([{ body: expect.stringMatching(/Since Monday.*It began on Monday/s) }]);
  });

  it.each(["stranger", "triager", "other[bot]"])("costs %s no tokens and gets no reply", async (user) => {
    const { github, model, say } = await startRepository({ steps: ["No."] });
    const { outputs } = await say(github.addIssue(), "/agent why?", { user });
    expect(outputs.reason).toMatch(/write access|bots/);
    expect([...model.requests, ...github.writes()]).toEqual([]);
  });

  it.each([
    ["/agent help", /agent:rerun.*ci-failure/s],
    ["/agent fix", /takes a label.*agent:fix/],
    ["/agent fix by rounding up", /kept as guidance.*takes a label/],
    ["/agent run ops", /No playbook named ops has/],
    ["/agent run site", /Healthy: `up`/],
  ])("answers %s", async (body, reply) => {
    const checks = "commands: { ping: { run: echo up } }\nchecks: { up: { call: ping } }";
    const files = {
      ".github/agent-reach/ops.yml": checks,
      ".github/agent-reach/site.yml": `on: { comment: true }\n${checks}`,
    };
    const { github, say } = await startRepository({ files });
    const issue = github.addIssue();
    await say(issue, body);
    expect(github.commentsOn(issue).at(-1).body).toMatch(reply);
  });

  it("triages the pull request's failed run afresh", async () => {
    const { github, say } = await startRepository({ steps: [answer("One short.", { citing: "assert" })] });
    const pull = github.addPull();
    github.addRun({ pull, jobs: [failingJob()] });
    await say(pull, "/agent triage");
    const [, report, reply] = github.commentsOn(pull);
    expect(report.body).toContain("assert 3 == 4");
    expect(reply.body).toContain(report.html_url);
  });

  it("writes nothing but comments whatever the model replies", async () => {
    const playbook = "on: { comment: true, workflow_failure: }\nactions: { deploy: { run: touch deployed } }";
    const wishes = calls(["rerun"], ["deploy"], ["propose_deploy"], ["edit_file", { path: "a" }], ["add_label"]);
    const steps = [wishes, answer("/agent fix. Add agent:approve."), wishes, answer("Approved. Rerun it.")];
    const files = { ".github/agent-reach/ci-failure.yml": playbook };
    const { github, finishRun, say, deliver } = await startRepository({ steps, files });
    const pull = github.addPull();
    await finishRun({ pull });
    const { report } = await say(pull, "/agent do it all");
    await deliver(github.events.schedule());
    expect(report.commands.map(({ status }) => status)).toEqual(Array(4).fill("refused"));
    expect([...gatedWrites(github), ...github.labelsOn(pull)]).toEqual([]);
  });
});
