import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { expect, it } from "vitest";
import { planAction } from "../../src/core/plan.ts";
import { postPlan } from "../../src/flows/approval/plan-post.ts";
import { packProveOutput, unpackProveOutput } from "../../src/flows/fix/prove-output.ts";
import { publishFix } from "../../src/flows/fix/publish.ts";
import { openIncidentIssues } from "../../src/flows/incidents/incident-issue.ts";
import { memoryOutbox } from "../../src/flows/incidents/outbox.ts";
import { dryDeps } from "../../src/flows/monitor/deps.ts";
import { patrol } from "../../src/flows/monitor/patrol.ts";
import { answerComment } from "../../src/flows/thread/comment.ts";
import { honourLabel } from "../../src/flows/thread/labels.ts";
import { noteGreenRun } from "../../src/flows/triage/green-run.ts";
import { triageRun } from "../../src/flows/triage/triage.ts";
import { connectGitHub } from "../../src/github/client.ts";
import { GitHubError } from "../../src/github/failures.ts";
import { Issue } from "../../src/github/issues.ts";
import { Post } from "../../src/github/posts.ts";
import { Run } from "../../src/github/runs.ts";
import { buildPlaybook } from "../../src/playbook/build.ts";
import { localFiles } from "../../src/playbook/catalog.ts";
import { failingJob } from "../support/ci.ts";
import { runContext } from "../support/context.ts";
import { startGitHub } from "../support/github/index.ts";
import { startModel } from "../support/model.ts";
import { scratch } from "../support/scratch.ts";

const ACTION = ["sh", "-c", "echo ran >> ran"];
const playbook = await buildPlaybook(
  "p.yml",
  JSON.stringify({
    commands: { down: { run: "false" } },
    checks: { up: { call: "down" } },
    actions: { mend: { run: ACTION } },
    fix: { test: { verify: [{ run: "true" }], paths: ["*.js"] } },
    limits: { time: "2s" },
  }),
  localFiles("/"),
);

async function stage(options?) {
  const [server, cwd] = [await startGitHub(options), scratch()];
  const github = connectGitHub({
    ...server.connection,
    // A short limit on every request would, on a busy machine, add faults of its own.
    get timeoutMs() {
      return server.isAboutToHang() ? 1000 : 120_000;
    },
  });
  const context = (env = {}) => runContext({ env: { PATH: process.env.PATH, ...env }, cwd });
  const place = { github, repository: { defaultBranch: "main", isPrivate: true }, playbooks: [playbook], post: true };
  const triage = (run, env?) => triageRun(context(env), { ...place, run: Run.parse(run) });
  const honour = (kind, thread) => honourLabel(context(), kind, { ...place, issue: Issue.parse(thread) });
  return { server, cwd, github, context, place, triage, honour };
}

const RED = { jobs: [failingJob()] };
const QUOTE = { body: expect.stringContaining("assert 3 == 4") };

/** A write is done once, or else the thread shows a refusal or a claim that has no result. */
function expectOnceOrTold(times, server, thread) {
  expect(times).toBeLessThanOrEqual(1);
  if (times === 0) expect(server.commentsOn(thread).at(-1).body).toMatch(/refused|Under way|did not start|No fix/);
}

/** Each sets the scene, and gives the flow and what must hold once it has run again with no fault. */
const FLOWS = {
  async "triage of a pull request"() {
    const { server, triage } = await stage();
    server.addRun({ conclusion: "success" });
    const pull = server.addPull();
    const run = server.addRun({ pull, ...RED });
    return { server, flow: () => triage(run), check: () => expect(server.commentsOn(pull)).toMatchObject([QUOTE]) };
  },
  async "triage of the default branch"() {
    const { server, triage } = await stage();
    const run = server.addRun(RED);
    return { server, flow: () => triage(run), check: () => expect(server.openIssues()).toMatchObject([QUOTE]) };
  },
  async "a green run"() {
    const { server, triage, context, place } = await stage();
    await triage(server.addRun(RED));
    const run = server.addRun({ conclusion: "success" });
    const check = () => expect(server.issues).toMatchObject([{ state: "closed" }]);
    return { server, flow: () => noteGreenRun(context(), { ...place, run: Run.parse(run) }), check };
  },
  async "/agent"() {
    const { server, context, place } = await stage();
    const issue = server.addIssue();
    const comment = Post.parse(server.addComment(issue, "/agent"));
    const asked = { ...place, issue: Issue.parse(issue), comment, request: { kind: "help" } };
    const flow = () => answerComment(context(), { ...asked, repo: async () => place });
    return { server, flow, check: () => expect(server.commentsOn(issue)).toHaveLength(2) };
  },
  async "agent:rerun"() {
    const { server, triage, honour } = await stage();
    const pull = server.addPull();
    await triage(server.addRun({ pull }));
    server.label(pull, "agent:rerun");
    return {
      server,
      flow: () => honour("rerun", pull),
      check: () => expectOnceOrTold(server.reruns.length, server, pull),
    };
  },
  async "agent:approve"() {
    const { server, github, honour, cwd } = await stage();
    const issue = server.addIssue();
    const proposal = { playbook: "p", action: "mend", values: {}, argv: ACTION, reason: "It is down." };
    await postPlan(github, issue.number, planAction(proposal, "action"));
    server.label(issue, "agent:approve");
    const times = () => (existsSync(join(cwd, "ran")) ? readFileSync(join(cwd, "ran"), "utf8").length / 4 : 0);
    return { server, flow: () => honour("action", issue), check: () => expectOnceOrTold(times(), server, issue) };
  },
  async "publishing a fix"() {
    const { server, github, triage, honour, context } = await stage({ files: { "a.js": "1\n" } });
    const run = server.addRun(RED);
    await triage(run);
    const [issue] = server.issues;
    server.label(issue, "agent:fix");
    const { fix } = await honour("fix", issue);
    const [before, after] = ["1\n", "2\n"].map((text) => ({ mode: "100644", text }));
    const shown = { ending: "", output: "" };
    const proof = {
      recipe: "test",
      author: "fixers",
      before: shown,
      after: shown,
      basis: "",
      seen: { failedBefore: 1, passedAfter: 1, tests: [] },
    };
    const result = { kind: "proven", patch: [{ path: "a.js", before, after }], proof };
    const proveOutput = unpackProveOutput(packProveOutput(result, { key: fix.key, commit: run.head_sha, footer: "" }));
    const flow = () =>
      publishFix(context(), { github, ...fix, proveOutput, catalog: { playbooks: [playbook], problems: [] } });
    return { server, flow, check: () => expectOnceOrTold(server.pulls.length, server, issue) };
  },
  async "a patrol"() {
    const { server, github, context } = await stage();
    const deps = async () => ({
      ...dryDeps({}),
      ...(await openIncidentIssues(github, playbook, memoryOutbox([playbook], context()))),
      runId: crypto.randomUUID(),
    });
    const flow = async () => patrol(context(), await deps(), playbook);
    return { server, flow, check: () => expect(server.openIssues()).toHaveLength(1) };
  },
};

/** Each strikes one request. An outage strikes that one and all that follow. */
const FAULTS = ["reset", "hang", 429, 500, "502-stored", "cut", "html", "outage"];

it.each(Object.keys(FLOWS))("%s survives each fault at each request to GitHub", async (name) => {
  const sound = await FLOWS[name]();
  const before = sound.server.requests.length;
  await sound.flow();
  const requests = sound.server.requests.slice(before);
  expect(requests.some(({ method }) => method !== "GET")).toBe(true);

  const trials = requests.flatMap((request, index) => FAULTS.map((fault) => ({ ...request, fault, nth: index + 1 })));
  await pLimit(8).map(trials, async ({ fault, nth, method, path }) => {
    const { server, flow, check } = await FLOWS[name]();
    server.fail(fault === "outage" ? 500 : fault, { nth, times: fault === "outage" ? Number.POSITIVE_INFINITY : 1 });
    try {
      // The Action reports such an error as its reason. Any other would be a fault of ours.
      await flow().catch((error) => expect(error).toBeInstanceOf(GitHubError));
      server.heal();
      await flow();
      check();
    } catch (error) {
      expect.soft(error.message, `${fault} at request ${nth}, ${method} ${path}`).toBeUndefined();
    }
  });
});

it.each([
  ["a reset", { reset: true }],
  ["a hang", { hang: true }],
  ["429", { status: 429 }],
  ["500", { status: 500 }],
  ["a cut reply", { status: 200, body: '{"choices": [{"mess' }],
  ["a web page", { status: 200, body: "<html></html>", headers: { "content-type": "text/html" } }],
])("triage posts the evidence and the reason after %s from the model", async (_, step) => {
  const [{ server, triage }, model] = [await stage(), await startModel(step)];
  const { report } = await triage(server.addRun(RED), model.env);
  expect(report).toMatchObject({
    outcome: "evidence-only",
    reason: expect.stringMatching(/^No explanation: the model/),
  });
  expect(server.openIssues()).toMatchObject([QUOTE]);
});
