import { existsSync, readFileSync } from "node:fs";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { openStore } from "../../src/runner/database/store.ts";
import { alertmanagerBody, grafanaTestBody } from "../support/alerts.ts";
import { answer, calls } from "../support/model.ts";
import { soon, startSite } from "../support/site.ts";

const on = { alert: { alertname: ["Disk*", "TestAlert"] } };
const body = (status, ...hosts) => alertmanagerBody({ status, alerts: hosts.map((host) => ({ labels: { host } })) });
const PROPOSING = [calls(["propose_flush"]), answer("The worker is stuck.")];

async function start({ playbook, runner, ...options } = {}) {
  const site = await startSite({ playbook: { on, ...playbook }, ...options });
  return { ...site, ...(await site.start(runner)) };
}

describe("alerts", () => {
  it("makes one issue and one investigation of an alert that arrives twice while GitHub is slow", async () => {
    const { github, model, send, idle, events, problems } = await start();
    github.fail("slow", { on: "POST /issues", ms: 200 });
    await Promise.all([send(body("firing", "a")), send(body("firing", "a"))]);
    await idle();
    expect([github.issues.length, model.requests.length, events(), problems]).toEqual([1, 1, ["opened"], []]);
  });

  it("takes a storm as one incident, which only the last resolution closes", async () => {
    const { github, model, runner, send, idle, events } = await start({ playbook: { limits: { gathered_alerts: 2 } } });
    const hosts = Array.from({ length: 30 }, (_, index) => `host-${index}`);
    const { runIds } = await send(body("firing", ...hosts.slice(0, 10)));
    await soon(() => expect(model.requests).toHaveLength(1));
    await Promise.all(hosts.slice(10).map((host) => send(body("firing", host))));
    await send({ ...body("resolved", ...hosts.slice(2)), status: "firing" });
    await idle();
    // The check runs once, and `gather` for each of two alerts.
    expect((await runner.history.run(runIds[0])).report.commands).toHaveLength(3);
    expect(github.openIssues()).toMatchObject([{ body: expect.stringContaining("2 alerts firing") }]);

    await send({ ...body("resolved", "host-0", "host-1"), truncatedAlerts: 3 });
    await idle();
    const joined = ["opened", ...Array(20).fill("changed")];
    expect(events()).toEqual(joined);
    await send(body("resolved", "host-0"));
    await idle();
    expect([github.openIssues(), model.requests.length, events()]).toEqual([[], 1, [...joined, "recovered"]]);
  });

  it("splits a request by group_by, and records an alert that no playbook takes", async () => {
    const { github, runner, send, idle } = await start({ playbook: { group_by: ["host"] } });
    await send(body("firing", "a", "b"));
    const { runIds } = await send(alertmanagerBody({ name: "Other" }));
    await idle();
    expect(github.issues.map(({ title }) => title).sort()).toEqual(["DiskFull (host=a)", "DiskFull (host=b)"]);
    const alerts = [{ labels: { alertname: "Other" } }];
    expect(await runner.history.run(runIds[0])).toMatchObject({ outcome: "skipped", alerts });
  });

  it("ignores late news of an earlier spell", async () => {
    const { send, idle, events } = await start();
    await send(alertmanagerBody({ status: "resolved", alerts: [{ startsAt: "2026-03-02T10:00:00Z" }] }));
    await idle();
    await send(alertmanagerBody());
    await idle();
    expect(events()).toEqual([]);
  });

  it("sends Grafana's test alert on without its link", async () => {
    const { chat, send, idle } = await start();
    await send(grafanaTestBody());
    await idle();
    expect(chat.requests).toHaveLength(1);
    expect(chat.requests[0].raw).not.toContain("orgId");
  });

  it("marks an alert that never resolves as stale, and leaves its issue open", async () => {
    const { github, send, events } = await start({ playbook: { incidents: { stale_after: "300ms" } } });
    await send(body("firing", "a"));
    await soon(() => expect(github.comments.at(-1)?.body).toContain("never resolved"));
    await soon(() => expect(events()).toContain("stale"));
    expect(github.openIssues()).toHaveLength(1);
  });

  it("investigates what a maintenance window held back once it has closed", async () => {
    const incidents = { maintenance: [{ cron: "* * * * *", duration: "2m" }] };
    const { runner, playbook, chat, send, idle } = await start({ playbook: { incidents } });
    await send(body("firing", "a"));
    await idle();
    expect(chat.requests).toEqual([]);
    await runner.reload([{ ...playbook, incidents: { ...playbook.incidents, maintenance: [] } }]);
    await soon(() => expect(chat.requests).toMatchObject([{ body: { report: { outcome: "diagnosed" } } }]));
  });

  it("keeps a secret in output or in an annotation out of every request and record", async () => {
    const secret = "correct-horse-battery-staple";
    const { github, model, chat, env, send, idle, setDepth } = await start({ env: { DB_PASSWORD: secret } });
    setDepth(`login ${secret}`);
    await send(alertmanagerBody({ alerts: [{ annotations: { summary: `login ${secret} ${chat.url}` } }] }));
    await idle();
    const stored = ["", "-wal"].map((end) => readFileSync(`${env.AGENT_REACH_STATE_DIR}/state.db${end}`, "latin1"));
    const everything = JSON.stringify([github.writes(), model.requests, chat.requests, stored]);
    expect(everything).toContain("login");
    expect([secret, chat.url].filter((text) => everything.includes(text))).toEqual([]);
  });

  it("turns alerts away when the queue is full, and finishes a stopped run after a restart", async () => {
    const site = await startSite({ playbook: { on }, steps: [{ hang: true }, answer("The worker is stuck.")] });
    const first = await site.start({ maxQueued: 1 });
    const { runIds } = await first.send(body("firing", "a"));
    await soon(() => expect(site.model.requests).toHaveLength(1));
    expect(await first.send(body("firing", "b"))).toMatchObject({ kind: "unavailable" });
    await first.runner.drain(0);
    const second = await site.start();
    await second.idle();
    expect(await second.runner.history.run(runIds[0])).toMatchObject({ outcome: "diagnosed" });
    expect([site.events(), site.github.issues.length]).toEqual([["opened"], 1]);
  });
});

describe("requests", () => {
  it("does not leave a run queued when the queue refused its job", async () => {
    const { runner, env } = await start();
    const store = await openStore(env);
    await sql`create trigger full before insert on jobs begin select raise(abort, 'full'); end`.execute(
      store.connection.db,
    );
    await store.close();
    expect(await runner.submit({ request: "How deep?" })).toMatchObject({ kind: "unavailable" });
    expect(await runner.history.runs({})).toMatchObject([{ status: "done", outcome: "failed" }]);
  });

  it("streams a question's steps, and posts its answer", async () => {
    const { runner, events, idle } = await start({ steps: [calls(["depth"]), answer("Five.", { citing: "5" })] });
    const { runIds } = await runner.submit({ request: "How deep?", playbook: "web" });
    const seen = [];
    for await (const event of runner.watch(runIds[0])) seen.push(event);
    expect(seen.map(({ type }) => type)).toContain("command");
    expect(seen.at(-1).report.findings).toMatchObject([{ summary: "Five." }]);
    await idle();
    expect(events()).toEqual(["report"]);
  });

  it("cancels a run that is under way and one that waits", async () => {
    const { runner, model, idle } = await start({ steps: [{ hang: true }], runner: { concurrency: 1 } });
    const ids = [];
    for (const request of ["One?", "Two?"]) ids.unshift(...(await runner.submit({ request })).runIds);
    await soon(() => expect(model.requests).toHaveLength(1));
    for (const id of ids) expect(await runner.cancel(id)).toBe(true);
    await idle();
    expect((await runner.history.runs()).map(({ reason }) => reason)).toEqual([
      "It was cancelled.",
      "It was cancelled.",
    ]);
    expect(model.requests).toHaveLength(1);
    await expect(runner.submit({ playbook: "wbe" })).rejects.toThrow(/no playbook named/);
  });
});

describe("approval", () => {
  async function planned(options) {
    const site = await start({ steps: PROPOSING, ...options });
    site.setDepth(500);
    await site.runner.submit({ playbook: "web" });
    await site.idle();
    const { number } = site.github.issues[0];
    const comments = () =>
      site.github
        .commentsOn(number)
        .map((comment) => comment.body)
        .join("\n");
    return { ...site, comments, approve: (by) => site.github.label(number, "agent:approve", { by }) };
  }

  it("watches with conditional requests, acts once, checks again and closes", async () => {
    const { github, cwd, approve, comments, idle, events } = await planned();
    await soon(() => expect(github.requests.map(({ status }) => status)).toContain(304));
    approve("maintainer");
    await soon(() => expect(github.openIssues()).toEqual([]));
    await idle();
    expect(readFileSync(`${cwd}/flushes`, "utf8")).toBe("ran\n");
    expect(comments()).toContain("Every check is healthy now");
    expect(events()).toEqual(["opened", "acted", "recovered"]);
  });

  it.each([
    ["triager", 500, "does not have write access"],
    ["maintainer", 5, "no longer there"],
  ])("refuses a label from %s at depth %i", async (by, depth, reason) => {
    const { cwd, setDepth, approve, comments, idle } = await planned();
    setDepth(depth);
    approve(by);
    await soon(() => expect(comments()).toContain(reason));
    await idle();
    expect(existsSync(`${cwd}/flushes`)).toBe(false);
  });

  it("refuses a label on an incident that has recovered", async () => {
    const { github, cwd, runner, setDepth, approve, comments, idle } = await planned();
    setDepth(5);
    await runner.submit({ playbook: "web" });
    await idle();
    approve("maintainer");
    await soon(() => expect(comments()).toContain("refused"));
    await idle();
    expect([existsSync(`${cwd}/flushes`), github.issues[0].labels]).toEqual([false, []]);
  });

  it("never repeats an action whose result could not be posted", async () => {
    const { github, cwd, approve, comments } = await planned();
    github.fail(422, { on: "PATCH /comments" });
    approve("maintainer");
    await soon(() => expect(comments()).toContain("Outcome unknown"));
    expect(readFileSync(`${cwd}/flushes`, "utf8")).toBe("ran\n");
  });
});
