// Today's build carries on from what each release wrote. Only the bundle is driven, and no wording is relied on.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, it } from "vitest";
import { CORRECTION, flakyJob, greenToolsRun, TOOL_JOBS, toolsRun } from "./fixtures/release-d15a2a9/scenes.ts";
import { runAction } from "./support/action.ts";
import { cli } from "./support/cli.ts";
import { startGitHub } from "./support/github/index.ts";
import { answer, calls, startModel } from "./support/model.ts";
import { startReceiver } from "./support/receiver.ts";
import { EXPLANATION, failedRun, fixture, PLAYBOOK, REPOSITORY, setClock, WRITTEN_AT } from "./support/release.ts";
import { scratch } from "./support/scratch.ts";

/** GitHub and the machine as the release left them, `minutes` later. `seed` adds what the release had found there. */
async function upgradeFrom(
  release,
  name,
  { seed = (_github) => {}, steps = [answer("Explained anew.")], minutes = 10 } = {},
) {
  const [github, model, chat] = [await startGitHub(REPOSITORY), await startModel(...steps), await startReceiver()];
  const cwd = scratch({ depth: "500\n", "web.yml": PLAYBOOK });
  setClock(github, WRITTEN_AT);
  seed(github);
  if (existsSync(fixture(release, `${name}.json`))) restorePosts(github, fixture(release, `${name}.json`));
  if (existsSync(fixture(release, `${name}.sql`))) {
    const database = new Database(join(cwd, "state.db"));
    database.exec(readFileSync(fixture(release, `${name}.sql`), "utf8"));
    database.close();
  }
  const env = { ...model.env, HOOK: chat.url, ...setClock(github, WRITTEN_AT + minutes * 60_000) };
  const host = { ...env, ...github.env, AGENT_REACH_STATE_DIR: cwd, AGENT_REACH_MACHINE: "web-1" };
  const deliver = (event, inputs?) => runAction({ github, ...event, inputs, env, cwd });
  return {
    ...{ github, model, deliver },
    run: (...args) => cli(args, { cwd, env: host }),
    finishRun: (run) => deliver(github.events.workflowRun(github.addRun(run))),
    setDepth: (depth) => writeFileSync(join(cwd, "depth"), `${depth}\n`),
    events: () => chat.requests.map(({ body }) => body.event),
    flushes: () => (existsSync(join(cwd, "flushes")) ? readFileSync(join(cwd, "flushes"), "utf8") : ""),
  };
}

function restorePosts(github, file) {
  const { issues, comments } = JSON.parse(readFileSync(file, "utf8"));
  for (const issue of issues) github.addIssue(issue);
  for (const { thread, body, ...fields } of comments) github.addComment(thread, body, fields);
  const lastId = Math.max(...[...issues, ...comments].map(({ id }) => id));
  while (github.nextId() < lastId);
}

const states = (github) => github.issues.map(({ state }) => state);

describe.each(["0d5064e", "d15a2a9"])("from %s", (release) => {
  describe("a database", () => {
    it("has its unsent message sent once, and its incident recovers once", async () => {
      const { github, model, run, setDepth, events } = await upgradeFrom(release, "incident");
      const comments = github.comments.length;
      for (const _ of [1, 2]) {
        expect((await run("patrol", "web.yml")).exitCode).toBe(1);
        expect([events(), states(github), github.comments.length]).toEqual([["opened"], ["open"], comments]);
      }
      setDepth(5);
      for (const _ of [1, 2]) {
        expect((await run("patrol", "web.yml")).exitCode).toBe(0);
        expect([events(), states(github)]).toEqual([["opened", "recovered"], ["closed"]]);
      }
      expect(model.requests).toEqual([]);
    });

    it("has its run listed and shown", async () => {
      const { run } = await upgradeFrom(release, "incident");
      const runs = JSON.parse((await run("runs", "--json")).stdout);
      expect(runs).toHaveLength(1);
      expect(await run("runs", runs[0].id)).toMatchObject({
        exitCode: 0,
        stdout: expect.stringContaining(EXPLANATION),
      });
    });
  });

  it("a record is replayed with the output that it holds", async () => {
    const steps = [calls(["depth"]), answer("It is deep.", { citing: "500" })];
    const { run, setDepth } = await upgradeFrom(release, "record", { steps });
    setDepth(7);
    const { exitCode, stdout } = await run(
      "ask",
      "--replay",
      fixture(release, "record.jsonl"),
      "--playbook",
      "web.yml",
      "--json",
    );
    expect(exitCode).toBe(0);
    expect(JSON.parse(stdout).findings).toMatchObject([{ evidence: [{ text: "500" }] }]);
  });

  it("a pull request's comment is updated, and not doubled", async () => {
    const seed = (github) => github.addRun(failedRun("a", github.addPull({ sha: "a".repeat(40) })));
    const { github, finishRun } = await upgradeFrom(release, "pull", { seed });
    const [pull] = github.pulls;
    const [{ id }] = github.comments;
    for (const run of [failedRun("b", pull), { pull, sha: "c".repeat(40), conclusion: "success" }]) {
      const before = github.comments[0].body;
      pull.head = { ...pull.head, sha: run.sha };
      expect((await finishRun(run)).exitCode).toBe(0);
      expect(github.comments).toMatchObject([{ id }]);
      expect(github.comments[0].body).not.toBe(before);
    }
    expect(github.openIssues()).toEqual([]);
  });

  it("a cause's issue counts another occurrence but not the old one again, and closes on a pass", async () => {
    const seed = (github) => github.addRun(failedRun("a"));
    const { github, model, deliver, finishRun } = await upgradeFrom(release, "cause", { seed });
    const occurrences = () => Number(github.issues[0].body.match(/(\d+) occurrence/)[1]);
    await deliver(github.events.workflowRun(github.runs[0]));
    expect([states(github), occurrences()]).toEqual([["open"], 1]);
    await finishRun(failedRun("b"));
    expect([states(github), occurrences(), github.comments]).toEqual([["open"], 2, []]);
    await finishRun({ sha: "c".repeat(40), conclusion: "success" });
    expect([states(github), model.requests]).toEqual([["closed"], []]);
  });

  it("a patrol's issue carries on unannounced, and closes on recovery", async () => {
    const { github, model, deliver, setDepth, events } = await upgradeFrom(release, "patrol");
    const patrol = () => deliver(github.events.schedule(), { playbook: "web" });
    expect((await patrol()).exitCode).toBe(1);
    expect([states(github), events(), github.comments]).toEqual([["open"], [], []]);
    setDepth(5);
    for (const _ of [1, 2]) {
      expect((await patrol()).exitCode).toBe(0);
      expect([states(github), events()]).toEqual([["closed"], ["recovered"]]);
    }
    expect(model.requests).toEqual([]);
  });

  describe.each([
    ["action-plan", ({ deliver }, event) => deliver(event)],
    ["host-plan", ({ run }) => run("patrol", "web.yml")],
  ])("a pending plan (%s)", (name, notice) => {
    const approve = (site) => notice(site, site.github.events.labeled(1, "agent:approve"));

    it("is run by the label, once", async () => {
      const site = await upgradeFrom(release, name);
      for (const _ of [1, 2]) {
        await approve(site);
        expect(site.flushes()).toBe("ran\n");
      }
      expect(site.github.issues).toHaveLength(1);
      expect(site.events()).not.toContain("opened");
    });

    it("still expires", async () => {
      const site = await upgradeFrom(release, name, { minutes: 70 });
      await approve(site);
      expect(site.flushes()).toBe("");
    });
  });
});

describe("from d15a2a9", () => {
  const release = "d15a2a9";

  it("the issues for causes from several tools count another occurrence each, and close on a pass", async () => {
    const seed = (github) => [greenToolsRun("9"), toolsRun("a")].map((run) => github.addRun(run));
    const { github, finishRun } = await upgradeFrom(release, "tools", { seed });
    await finishRun(toolsRun("b"));
    expect(github.issues.map(({ state, body }) => [state, body.match(/(\d+) occurrence/)[1]])).toEqual(
      TOOL_JOBS.map(() => ["open", "2"]),
    );
    expect(github.comments).toEqual([]);
    await finishRun(greenToolsRun("c"));
    expect(states(github)).toEqual(TOOL_JOBS.map(() => "closed"));
  });

  it("the flaky list excuses its test on another pull request, and keeps one entry for it", async () => {
    const seed = (github) => {
      github.addRun({ sha: github.headOf("main"), conclusion: "success" });
      const run = github.addRun({ pull: github.addPull({ sha: "a".repeat(40) }), jobs: [flakyJob()] });
      github.addAttempt(run, { conclusion: "success" });
    };
    const { github, deliver, finishRun } = await upgradeFrom(release, "flaky", { seed });
    const pull = github.addPull({ branch: "other", sha: "b".repeat(40) });
    const { report } = await finishRun({ pull, jobs: [flakyJob()] });
    expect(report.findings).toMatchObject([{ verdict: "flaky" }]);
    await deliver(github.events.workflowRun(github.addAttempt(github.runs.at(-1), { conclusion: "success" })));
    expect(github.openIssues()).toHaveLength(1);
    const visible = github.openIssues()[0].body.replace(/<!--.*?-->/s, "");
    expect(visible.match(/test_clock/g)).toHaveLength(1);
  });

  it("a correction is shown the next time that its cause is reported", async () => {
    const seed = (github) => github.addRun(failedRun("a"));
    const { github, finishRun } = await upgradeFrom(release, "correction", { seed });
    const pull = github.addPull({ sha: "b".repeat(40) });
    await finishRun(failedRun("b", pull));
    expect(github.commentsOn(pull)).toMatchObject([{ body: expect.stringContaining(CORRECTION) }]);
    expect(github.issues).toHaveLength(3);
  });
});
