import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { failingJob } from "../../support/ci.ts";
import { cli, ROOT } from "../../support/cli.ts";
import { startGitHub } from "../../support/github/index.ts";
import { answer, calls, startModel } from "../../support/model.ts";
import { scratch } from "../../support/scratch.ts";

const LOG = `${"step done\n".repeat(3)}KeyError: 'price'\n`;
const REPLY = '{"reasoning":"r","evidence":[{"source":"s1","line":4}],"summary":"No price.","category":"test"}';

async function triage(steps, { log = LOG, playbook = "version: 1", env } = {}) {
  const model = await startModel(...steps);
  const cwd = scratch({ "ci.log": log, "p.yml": playbook });
  const { stdout } = await cli(["triage", "ci.log", "--json", "--playbook", "p.yml"], {
    cwd,
    env: { ...model.env, ...env },
  });
  return { ...JSON.parse(stdout), model };
}

describe("a log", () => {
  it("is diagnosed with no model, in three lines and a quote", async () => {
    const { stdout, exitCode } = await cli(["triage", "examples/logs/pytest.log"], { cwd: ROOT });
    expect(stdout).toMatch(/^.*failed.*\nWhy: .*assert.*\nNext: .*test_.*\| E .*no model is set up/s);
    expect([exitCode, stdout.includes("\u001b")]).toEqual([0, false]);
  });

  it.each([
    ["fenced JSON", [`\`\`\`json\n${REPLY}\n\`\`\``], 1],
    ["prose, then JSON", [`Here is {what} I found: ${REPLY}`], 1],
    ["JSON cut short, then whole", [REPLY.slice(0, 70), REPLY], 2],
    ["a blank, then an answer", ['{"summary": "<the cause or the answer>"}', REPLY], 2],
    ["plain text", ["No price. See line 4."], 1],
  ])("is explained by %s", async (_, steps, modelCalls) => {
    const { findings, usage } = await triage(steps);
    expect(findings).toMatchObject([
      { summary: expect.stringMatching(/^No price/), evidence: [{ line: 4, text: "KeyError: 'price'" }] },
    ]);
    expect(usage.modelCalls).toBe(modelCalls);
  });

  it("is explained through the Responses API", async () => {
    const { model, outcome } = await triage([calls(["read_source"]), REPLY], { env: { AGENT_REACH_API: "responses" } });
    expect([outcome, model.requests[1].path]).toEqual(["diagnosed", "/v1/responses"]);
  });

  it("asks for the answer's form, and goes on without it where the server refuses that", async () => {
    const refusal = { status: 400, body: { error: { message: "This response_format type is unavailable now" } } };
    const { model, outcome } = await triage([refusal, REPLY]);
    expect([outcome, ...model.requests.map(({ body }) => body.response_format?.type)]).toEqual([
      "diagnosed",
      "json_schema",
      undefined,
    ]);
  });

  it("gets the evidence alone when the JSON is cut short twice", async () => {
    expect(await triage([REPLY.slice(0, 70)])).toMatchObject({ outcome: "evidence-only", usage: { modelCalls: 2 } });
  });

  it("marks a claim that points at nothing as unsupported, and copies no words of the model's as a quote", async () => {
    const { findings } = await triage([answer("Gremlins.", { evidence: [{ line: 900, text: "Gremlins found" }] })]);
    expect(findings).toMatchObject([{ unsupported: true, evidence: [{ text: "KeyError: 'price'" }] }]);
  });

  it("leads with the model's cited step, and adds the place that it left out", async () => {
    const summary = "test_cart.py does not parse.";
    const log = readFileSync(`${ROOT}bench/failures/logs/pytest-syntax.log`, "utf8");
    const reply = JSON.stringify({ summary, evidence: [34], nextSteps: ["Add a colon."] });
    expect((await triage([reply], { log })).findings[0].nextSteps).toEqual([
      "Add a colon.",
      expect.stringContaining("shop/cart.py:6"),
    ]);
  });

  it("is shown in less detail when the context overflows", async () => {
    const overflow = { status: 400, body: { error: { code: "context_length_exceeded", message: "Too long" } } };
    const log = `${Array.from({ length: 900 }, (_, n) => `Error: part ${n} is missing`).join("\n")}`;
    const { model, outcome } = await triage([overflow, answer("Parts.", { citing: "Error" })], { log });
    const [first, second] = model.requests.map(({ text }) => text.length);
    expect([outcome, second < first * 0.7]).toEqual(["diagnosed", true]);
  });

  it("takes the tools from a model that repeats a call", async () => {
    const search = calls(["search_source", { text: "price" }]);
    const { model, outcome } = await triage([search, search, REPLY], { log: LOG.repeat(50) });
    expect([outcome, ...model.requests.map(({ body }) => body.tools?.length)]).toEqual(["diagnosed", 2, 2, undefined]);
    expect(model.requests[2].text).toContain("made this call before");
  });

  it("stops at the limit of turns, and folds nothing while there is room", async () => {
    const steps = [1, 2, 3, 4, 5, 6].map((line) => calls(["read_source", { line }]));
    const { model, reason } = await triage(steps, { log: LOG.repeat(50), playbook: "limits: { turns: 6 }" });
    expect(reason).toContain("limits.turns");
    expect(model.requests).toHaveLength(6);
    expect(model.requests[5].text).toContain("no more tools");
    expect(model.requests[5].text).not.toContain("folded");
  });

  it("is not sent when it would pass the token limit", async () => {
    const { model, reason } = await triage([REPLY], { playbook: "limits: { tokens: 100 }" });
    expect([model.requests, reason]).toEqual([[], expect.stringContaining("limits.tokens")]);
  });
});

it("a run's URL is posted only with --post", async () => {
  const github = await startGitHub({ login: "maintainer" });
  const pull = github.addPull();
  const { html_url: url } = github.addRun({ pull, jobs: [failingJob()] });
  expect((await cli(["triage", url], { env: github.env })).stdout).toContain("assert 3 == 4");
  expect(github.writes()).toEqual([]);
  await cli(["triage", url, "--post"], { env: github.env });
  expect(github.commentsOn(pull)).toHaveLength(1);
});

it("backtest groups past failures, asks once for each cause, and writes nothing", async () => {
  const [github, model] = [await startGitHub(), await startModel(answer("Off by one.", { citing: "assert" }))];
  for (const test of ["test_a", "test_b", "test_a"]) github.addRun({ jobs: [failingJob(test)] });
  const { stdout, stderr } = await cli(["backtest", "acme/app"], { env: { ...github.env, ...model.env } });
  expect(stdout).toMatch(/3 failed runs, 2 causes.*-> issue.*2 runs {2}Off by one.*2 model calls/s);
  expect(stdout).toMatch(
    /Verdicts of 3 failures: \d+% new, \d+% unknown, 0% infrastructure, 33% pre-existing, 0% flaky/,
  );
  expect(stderr).toContain("3/3");
  expect([model.requests.length, github.writes()]).toEqual([2, []]);
});

it("every command's help has an example", async () => {
  const names = [...(await cli(["--help"])).stdout.matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(([, name]) => name);
  expect(names).toContain("triage");
  for (const name of names)
    expect((await cli([name, "--help"])).stdout).toMatch(new RegExp(`Example.*agent-reach ${name}`, "s"));
});
