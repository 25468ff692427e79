import { describe, expect, it } from "vitest";
import { planAction } from "../../../src/core/plan.ts";
import { authorise } from "../../../src/flows/approval/authorise.ts";
import { isOpenClaim, settleClaim } from "../../../src/flows/approval/claims.ts";
import { findExecutor, offerProposal, postPlan } from "../../../src/flows/approval/plan-post.ts";
import { PROPOSAL, push, thread } from "./thread.ts";

const IN_AN_HOUR = new Date(Date.now() + 3_600_000).toISOString();
const replace = ({ github, pull }) => postPlan(github, pull.number, planAction(PROPOSAL, "action"));

it.each(["rerun", "fix", "action"])("grants a maintainer's %s once, and takes the label off", async (kind) => {
  const { server, pull, label, decide } = await thread();
  label(kind);
  expect(await decide(kind)).toMatchObject({ kind: "granted", by: "maintainer" });
  expect(server.labelsOn(pull)).toEqual([]);
  expect(await decide(kind)).toMatchObject({ kind: "ignored" });
});

it.each([
  { name: "a labeller with triage access", by: "triager", says: "does not have write access" },
  { name: "a labeller with read access", by: "reader", says: "does not have write access" },
  { name: "a labeller with no access", by: "stranger", says: "does not have write access" },
  { name: "a bot", by: "helper[bot]", says: "is a bot" },
  {
    name: "a permission call that fails",
    after: ({ server }) => server.fail(403, { on: "/permission" }),
    says: "could not be checked",
  },
  {
    name: "a label from a template",
    after: ({ server, pull }) => Object.assign(server.issueEvents[0], { created_at: pull.created_at }),
    says: "came with the thread",
  },
  { name: "a push after the label", after: push, says: "superseded" },
  { name: "a push after the label for a fix", kind: "fix", after: push, says: "superseded" },
  { name: "a closed pull request", after: ({ server, pull }) => server.setState(pull, "closed"), says: "is closed" },
  {
    name: "a branch that has moved on",
    after: ({ plans }) => Object.assign(plans.rerun, { pull: undefined, branch: "main" }),
    says: "superseded",
  },
  {
    name: "a rerun of another of the commit's workflows",
    after: ({ server, pull, plans }) => {
      const other = server.addRun({ pull, workflow: "Lint" });
      server.addAttempt(other);
      plans.rerun.others = [{ workflow: "Lint", runId: other.id, attempt: 1, runUrl: other.html_url }];
    },
    says: "rerun since",
  },
  { name: "a thread with no plan", after: ({ plans }) => delete plans.rerun, says: "shows a failed run to rerun" },
  {
    name: "a plan of another kind than the label's",
    kind: "fix",
    after: ({ plans }) => Object.assign(plans, { fix: plans.rerun }),
    says: "shows a failure to fix",
  },
  { name: "a report whose time is not known", more: { shownAt: undefined }, says: "posted after the label" },
  {
    name: "a label's event for another commit, before the report",
    more: { eventSha: "c".repeat(40), shownAt: Date.now() + 3_600_000 },
    says: "posted after the label",
  },
  { name: "what the caller's own check objects to", more: { check: async () => "It is gone." }, says: "It is gone" },
  {
    name: "a plan that was shown after the label",
    kind: "action",
    after: ({ shown }) => Object.assign(shown, { created_at: IN_AN_HOUR, updated_at: IN_AN_HOUR }),
    says: "posted after the label",
  },
  {
    name: "a plan that was edited and put back",
    kind: "action",
    after: ({ shown }) => Object.assign(shown, { updated_at: IN_AN_HOUR }),
    says: "has been edited",
  },
  { name: "a rerun since the report", after: ({ server, run }) => server.addAttempt(run), says: "rerun since" },
  { name: "a report after the label", more: { shownAt: Date.now() + 3_600_000 }, says: "posted after the label" },
  {
    name: "a plan that was edited",
    kind: "action",
    after: ({ shown }) => Object.assign(shown, { body: shown.body.replace("restart web", "status web") }),
    says: "has been edited",
  },
  { name: "a plan that was replaced", kind: "action", after: replace, says: "replaced" },
  { name: "a plan that has expired", kind: "action", planned: 0, says: "expired" },
  {
    name: "a plan under a forged marker",
    kind: "action",
    after: ({ shown }) => Object.assign(shown, { user: { login: "stranger", type: "User" } }),
    says: "replaced or removed",
  },
])("refuses $name, and says why in the thread", async ({ kind = "rerun", by, after, more, planned, says }) => {
  const setting = await thread({ planned });
  setting.label(kind, by);
  await after?.(setting);
  expect(await setting.decide(kind, more)).toMatchObject({ kind: "refused" });
  expect(setting.server.commentsOn(setting.pull).at(-1).body).toMatch(new RegExp(`was refused.*${says}`));
  expect(setting.server.labelsOn(setting.pull)).toEqual([]);
});

it("does not grant a refused label that could not be taken off, once the objection has gone", async () => {
  const { server, label, decide } = await thread();
  label("rerun");
  server.fail(403, { on: "DELETE /labels" });
  await expect(decide("rerun", { check: async () => "It is gone." })).rejects.toThrow();
  expect(await decide("rerun")).toMatchObject({ kind: "ignored", reason: expect.stringContaining("answered already") });
});

it("grants one of several processes that see one label at once", async () => {
  const { server, pull, label, decide } = await thread();
  label("rerun");
  server.fail("slow", { on: "POST /comments", times: 3, ms: 100 });
  const decisions = await Promise.all([1, 2, 3].map(() => decide("rerun")));
  expect(decisions.map(({ kind }) => kind).sort()).toEqual(["granted", "ignored", "ignored"]);
  expect(server.commentsOn(pull)).toHaveLength(2);
});

it("leaves the label of another executor's plan alone", async () => {
  const { server, pull, label, decide } = await thread();
  label("action");
  expect(await decide("action", { executor: "runner 1" })).toMatchObject({ kind: "ignored" });
  expect(server.labelsOn(pull)).toEqual(["agent:approve"]);
});

it.each([
  { name: "in the second of the label", secondsLater: 0.9, kind: "granted" },
  { name: "in the second after it", secondsLater: 1, kind: "refused" },
])("a report that was shown $name is $kind", async ({ secondsLater, kind }) => {
  const { label, decide } = await thread();
  const shownAt = Date.parse(label("rerun").created_at) + secondsLater * 1000;
  expect(await decide("rerun", { shownAt })).toMatchObject({ kind });
});

it("grants a label that was added to this very commit before its report", async () => {
  const { run, label, decide } = await thread();
  label("rerun");
  const more = { eventSha: run.head_sha, shownAt: Date.now() + 3_600_000 };
  expect(await decide("rerun", more)).toMatchObject({ kind: "granted" });
});

it("grants another person's label in the second that the thread was opened", async () => {
  const { pull, label, decide } = await thread();
  Object.assign(label("rerun", "colleague"), { created_at: pull.created_at });
  expect(await decide("rerun", { shownAt: 0 })).toMatchObject({ kind: "granted", by: "colleague" });
});

it("ignores a label that has been answered, even if it could not be taken off", async () => {
  const { server, pull, label, decide } = await thread();
  label("fix");
  await decide("fix");
  label("rerun");
  server.fail(404, { on: "DELETE /labels" });
  expect(await decide("rerun")).toMatchObject({ kind: "granted" });
  const comments = server.commentsOn(pull).length;
  expect(await decide("rerun")).toEqual({ kind: "ignored", reason: "That agent:rerun has been answered already." });
  expect([server.commentsOn(pull).length, server.labelsOn(pull)]).toEqual([comments, []]);
});

it.each([
  [true, "granted"],
  [false, "ignored"],
])("a label whose reservation gives %s is %s", async (isFree, kind) => {
  const { label, decide } = await thread();
  label("rerun");
  expect(await decide("rerun", { reserve: async () => isFree })).toMatchObject({ kind });
});

it("runs a plan once, however often it is labelled, and then a new plan", async () => {
  const setting = await thread();
  const approve = () => {
    setting.label("action");
    return setting.decide("action");
  };
  setting.label("rerun", "stranger");
  await setting.decide("rerun");
  const first = await approve();
  expect(await approve()).toMatchObject({ kind: "refused", reason: expect.stringContaining("run already") });
  await settleClaim(setting.github, first.claim, "Done.");
  expect(await approve()).toMatchObject({ kind: "refused", reason: expect.stringContaining("run already") });
  setting.plans.action = planAction(PROPOSAL, "action");
  await postPlan(setting.github, setting.pull.number, setting.plans.action);
  expect(await approve()).toMatchObject({ kind: "granted" });
});

it.each([
  ["rerun", /\*\*Rerun the failed jobs of \[CI\]\(.*\) at \w{7}\*\*, authorised by `agent:rerun` from `maintainer`/],
  ["fix", /\*\*Fix commit \w{7}\*\*, authorised by `agent:fix` from `maintainer`/],
  ["action", /\*\*Run `restart web`\*\*, authorised by `agent:approve` from `maintainer`/],
])("says what a %s's claim authorises, and keeps that above its result", async (kind, says) => {
  const { github, label, decide, lastComment } = await thread();
  label(kind);
  const { claim } = await decide(kind);
  expect([lastComment(), isOpenClaim(lastComment())]).toEqual([expect.stringMatching(says), true]);
  await settleClaim(github, claim, "It worked.");
  expect([lastComment(), isOpenClaim(lastComment())]).toEqual([expect.stringMatching(says), false]);
  expect(lastComment()).toMatch(/\.\n\nIt worked\.\s*$/);
  expect(isOpenClaim("A person's comment.")).toBe(false);
});

it("shows the first proposal's exact command, and knows whose the newest plan is", async () => {
  const { server, github, pull, lastComment } = await thread();
  await postPlan(github, pull.number, planAction(PROPOSAL, "runner 1"));
  server.addComment(pull, "Looking.");
  await offerProposal(github, pull.number, []);
  expect(await findExecutor(github, pull.number)).toBe("runner 1");
  await offerProposal(github, pull.number, [{ ...PROPOSAL, argv: ["restart", "my db"] }, PROPOSAL]);
  expect(await findExecutor(github, pull.number)).toBe("action");
  expect(lastComment()).toMatch(
    /`restart` of the playbook `web`.*restart "my db".*It hangs.*`agent:approve` before \d{4}-\d\d-\d\d \d\d:\d\d UTC/s,
  );
  expect(await findExecutor(github, server.addIssue().number)).toBeUndefined();
});

describe("a later job of a fix", () => {
  async function claimed({ kind = "fix", by = "maintainer" } = {}) {
    const setting = await thread();
    const key = `label-${setting.label(kind, by).id}`;
    const { claim } = await setting.decide(kind);
    const request = { ...setting.request, via: "claim", for: "fix", key };
    return { ...setting, claim, carryOn: (more?) => authorise(undefined, { ...request, ...more }) };
  }

  it("gets the plan and the person from the first job's claim", async () => {
    const { plans, carryOn } = await claimed();
    expect(await carryOn()).toMatchObject({ kind: "granted", by: "maintainer", plan: plans.fix });
  });

  it.each([
    { name: "another key", more: { key: "label-0" }, says: "No open claim" },
    { name: "another kind of work", more: { for: "rerun" }, says: "No open claim" },
    { name: "a rerun's claim", kind: "rerun", says: "No open claim" },
    { name: "a refused label", by: "stranger", says: "No open claim" },
    {
      name: "a settled claim",
      after: ({ github, claim }) => settleClaim(github, claim, "Done."),
      says: "No open claim",
    },
    {
      name: "an edited claim",
      after: ({ server }) => Object.assign(server.comments.at(-1), { updated_at: IN_AN_HOUR }),
      says: "has been edited",
    },
    {
      name: "a claim that someone else posted",
      after: ({ server }) => Object.assign(server.comments.at(-1), { user: { login: "stranger", type: "User" } }),
      says: "No open claim",
    },
    { name: "a push since the claim", after: push, says: "superseded" },
  ])("is refused for $name", async ({ kind, by, more, after, says }) => {
    const setting = await claimed({ kind, by });
    await after?.(setting);
    expect(await setting.carryOn(more)).toMatchObject({ kind: "refused", reason: expect.stringContaining(says) });
  });
});

describe("a standing rerun", () => {
  function ask({ plans, request }, { plan = {}, verdicts = ["flaky"], rerun = ["CI"] } = {}) {
    const findings = verdicts.map((verdict) => ({ verdict }));
    const playbook = { name: "ci", standing: { rerun } };
    return authorise(plan && { ...plans.rerun, ...plan }, { ...request, via: "standing", playbook, findings });
  }

  it("is granted once for each run", async () => {
    const setting = await thread();
    const granted = { kind: "granted", by: "standing permission in ci" };
    const other = setting.server.addRun({ pull: setting.pull });
    expect(await ask(setting, { plan: { runId: other.id } })).toMatchObject(granted);
    expect(await ask(setting, { verdicts: ["flaky", "infrastructure"] })).toMatchObject(granted);
    expect(await ask(setting)).toEqual({ kind: "ignored", reason: "This run has had its standing rerun." });
    // The plan and the two claims. A third claim, even one that is withdrawn, would notify the thread.
    expect(setting.server.sent("POST /comments")).toHaveLength(3);
  });

  it("is granted to one of several processes", async () => {
    const setting = await thread();
    setting.server.fail("slow", { on: "POST /comments", times: 2, ms: 100 });
    const decisions = await Promise.all([ask(setting), ask(setting)]);
    expect(decisions.map(({ kind }) => kind).sort()).toEqual(["granted", "ignored"]);
  });

  it.each([
    { name: "a new failure beside a flaky one", verdicts: ["flaky", "new"] },
    { name: "an unknown failure beside an outage", verdicts: ["unknown", "infrastructure"] },
    { name: "a failure that main has too", verdicts: ["pre-existing"] },
    { name: "no finding", verdicts: [] },
    { name: "another workflow", rerun: ["E2E"] },
    { name: "a playbook that names no workflow", rerun: [] },
    { name: "a second attempt", plan: { attempt: 2 } },
    { name: "a fix", plan: { kind: "fix" } },
    { name: "no plan", plan: null },
  ])("does not cover $name, and says nothing", async (options) => {
    const setting = await thread();
    expect(await ask(setting, options)).toMatchObject({ kind: "ignored" });
    expect(setting.server.commentsOn(setting.pull)).toHaveLength(1);
  });

  it("is refused after a push", async () => {
    const setting = await thread();
    push(setting);
    expect(await ask(setting)).toMatchObject({ kind: "refused", reason: expect.stringContaining("superseded") });
  });
});
