import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { alertmanagerBody } from "../../support/alerts.ts";
import { failingJob, startRepository } from "../../support/ci.ts";
import { answer, calls } from "../../support/model.ts";
import { startReceiver } from "../../support/receiver.ts";
import { scratch } from "../../support/scratch.ts";
import { QUEUE_PLAYBOOK } from "../../support/site.ts";

async function watched(changes = {}, steps = [answer("The worker is stuck.")], reply?) {
  const chat = await startReceiver(reply);
  const playbook = { ...QUEUE_PLAYBOOK, notify: [{ webhook: { url: "${{ env.HOOK }}" } }], ...changes };
  const site = await startRepository({ steps, files: { ".github/agent-reach/web.yml": stringify(playbook) } });
  const cwd = scratch({ depth: "5\n" });
  const deliver = (event, inputs?) => site.deliver(event, { cwd, inputs, env: { HOOK: chat.url } });
  return {
    ...{ ...site, deliver, cwd },
    events: () => chat.requests.map(({ body }) => body.event),
    texts: () => chat.requests.map(({ body }) => body.text),
    patrol(depth) {
      writeFileSync(join(cwd, "depth"), `${depth}\n`);
      return deliver(site.github.events.schedule(), { playbook: "web" });
    },
    alert: (body) => deliver(site.github.events.repositoryDispatch("alert", body)),
  };
}

describe("a scheduled patrol", () => {
  it("is silent while healthy, investigates a failure once, and closes its issue on recovery", async () => {
    const { github, model, patrol, events } = await watched();
    const seen = [];
    for (const depth of [5, 500, 600, 5, 6]) {
      const writes = github.writes().length;
      const { exitCode } = await patrol(depth);
      seen.push([exitCode, github.openIssues().length, github.writes().length > writes]);
    }
    // biome-ignore format: one run on each line would hide the sequence
    expect(seen).toEqual([[0, 0, false], [1, 1, true], [1, 1, false], [0, 0, true], [0, 0, false]]);
    expect(model.requests).toHaveLength(1);
    expect(github.issues).toMatchObject([{ body: expect.stringContaining("The worker is stuck.") }]);
    expect(events()).toEqual(["opened", "recovered"]);
  });

  it("names a second crashing pod, and recovers only with the last", async () => {
    const { github, patrol, events, texts } = await watched({
      checks: { pods: { call: "depth", expect: { not_matches: ".+" } } },
    });
    for (const pods of ["ops/report: 3", "ops/report: 4\nshop/checkout: 1", "shop/checkout: 2", ""]) await patrol(pods);
    expect(events()).toEqual(["opened", "changed", "recovered"]);
    expect(texts()[1]).toContain("New: pods: shop/checkout");
    expect(github.issues).toMatchObject([{ state: "closed" }]);
  });

  it("announces one more when more fail than its issue can name", async () => {
    const { patrol, events } = await watched({ checks: { pods: { call: "depth", expect: { not_matches: ".+" } } } });
    const storm = Array.from({ length: 1200 }, (_, index) => `p${index}: down`).join("\n");
    for (const pods of [storm, storm, `${storm}\ncheckout: down`]) await patrol(pods);
    expect(events()).toEqual(["opened", "changed"]);
  });

  it("sends in the next run what a sink would not take throughout one", async () => {
    let status = 503;
    const { patrol, events } = await watched({}, undefined, () => ({ status }));
    await patrol(500);
    const refused = events().length;
    status = 200;
    for (const depth of [500, 500]) await patrol(depth);
    expect(events().slice(refused)).toEqual(["opened"]);
  });

  it("gives each target its own issue", async () => {
    const commands = { depth: { run: ["cat", "${{ target.name }}"] } };
    const { github, patrol, cwd } = await watched({ commands, targets: [{ name: "depth" }, { name: "other" }] });
    writeFileSync(join(cwd, "other"), "900");
    for (const depth of [500, 5]) await patrol(depth);
    const issues = github.issues.map(({ title, state }) => `${title.match(/for (\w+)/)[1]} ${state}`);
    expect(issues.sort()).toEqual(["depth closed", "other open"]);
  });

  it("puts right an issue that GitHub would not open or close", async () => {
    const { github, patrol } = await watched();
    for (const [depth, on, open] of [
      [500, "POST /issues", 1],
      [5, "PATCH /issues", 0],
    ]) {
      github.fail(500, { on, times: 9 });
      expect((await patrol(depth)).exitCode).toBe(1);
      github.heal();
      await patrol(depth);
      expect(github.openIssues()).toHaveLength(open);
    }
  });

  it("counts runs in a closed issue, for open_after and close_after", async () => {
    const { github, patrol, events } = await watched({ incidents: { open_after: 2, close_after: 2 } });
    const open = [];
    for (const depth of [500, 500, 5, 5]) {
      await patrol(depth);
      open.push(github.openIssues().length);
    }
    expect([open, github.issues.length, events()]).toEqual([[0, 1, 1, 0], 1, ["opened", "recovered"]]);
  });

  it("keeps what sees the host out of a public repository's issue, summary, log and record", async () => {
    const commands = { depth: { run: "cat depth", host: true } };
    const { github, patrol } = await watched({ commands });
    const { summary, stdout, outputs } = await patrol(987654321);
    const shown = [github.openIssues()[0].body, summary, stdout, outputs.report, readFileSync(outputs.record, "utf8")];
    expect(shown.filter((text) => text.includes("987654321"))).toEqual([]);
    expect(summary).toContain("public_output");
  });

  it("shows a proposed action, which the label runs", async () => {
    const { github, patrol, deliver, cwd, events } = await watched({}, [calls(["propose_flush"]), answer("Flush it.")]);
    await patrol(500);
    await deliver(github.events.labeled(github.openIssues()[0], "agent:approve"));
    expect([events(), github.openIssues()]).toEqual([["opened", "acted", "recovered"], []]);
    expect(readFileSync(join(cwd, "flushes"), "utf8")).toBe("ran\n");
  });
});

describe("an approval", () => {
  const restart = {
    run: ["sh", "-c", 'echo "$0" >> restarts', "${{ pod }}"],
    params: { pod: { type: "string", value: "${{ alert.labels.pod }}" } },
  };
  const alerting = { on: { alert: { alertname: "DiskFull" } }, checks: {}, group_by: ["pod"], actions: { restart } };
  const proposing = [calls(["propose_restart"]), answer("Restart it.")];
  const pods = (status, ...names) => ({
    body: alertmanagerBody({ status, alerts: names.map((pod) => ({ labels: { pod } })) }),
  });

  it("runs its own incident's action, with the alert's label, when one dispatch holds two groups", async () => {
    const { github, alert, deliver, cwd } = await watched(alerting, [...proposing, ...proposing]);
    await alert(pods("firing", "cart", "search"));
    const issue = github.openIssues().find(({ title }) => title.includes("search"));
    expect([issue, ...github.commentsOn(issue)].map(({ body }) => body).join()).not.toContain("cart");
    expect((await deliver(github.events.labeled(issue, "agent:approve"))).outputs.outcome).toBe("acted");
    expect(readFileSync(join(cwd, "restarts"), "utf8")).toBe("search\n");
  });

  it("is refused once the alert has resolved", async () => {
    const { github, alert, deliver, cwd } = await watched(alerting, proposing);
    await alert(pods("firing", "cart"));
    const event = github.events.labeled(github.openIssues()[0], "agent:approve");
    await alert(pods("resolved", "cart"));
    expect((await deliver(event)).outputs).toMatchObject({
      outcome: "refused",
      reason: expect.stringContaining("no longer"),
    });
    expect(existsSync(join(cwd, "restarts"))).toBe(false);
  });

  it("is refused when the checks pass again, before any patrol has seen it", async () => {
    const { github, patrol, deliver, cwd } = await watched({}, [calls(["propose_flush"]), answer("Flush it.")]);
    await patrol(500);
    writeFileSync(join(cwd, "depth"), "5\n");
    expect((await deliver(github.events.labeled(github.openIssues()[0], "agent:approve"))).outputs.outcome).toBe(
      "refused",
    );
    expect(existsSync(join(cwd, "flushes"))).toBe(false);
  });
});

describe("a dispatched alert", () => {
  const on = { alert: { alertname: "DiskFull" } };
  const body = (status, pod) => ({ body: alertmanagerBody({ status, alerts: [{ labels: { pod } }] }) });

  it("joins one issue, which only the last resolution closes", async () => {
    const { github, model, alert } = await watched({ on });
    for (const pod of ["a", "b"]) await alert(body("firing", pod));
    await alert(body("resolved", "a"));
    expect(github.openIssues()).toMatchObject([{ body: expect.stringContaining("1 alert firing") }]);
    await alert(body("resolved", "b"));
    expect(github.issues).toMatchObject([{ state: "closed" }]);
    expect(model.requests).toHaveLength(1);
  });

  it("is kept when another arrives at the same moment", async () => {
    const { alert, events, github } = await watched({ on: { alert: { alertname: "*" } } });
    const send = (host, status = "firing") => alert({ title: "DiskFull", status, labels: { host } });
    await send("a");
    await Promise.all([send("b"), send("c")]);
    expect(github.openIssues()).toMatchObject([{ body: expect.stringContaining("3 alerts firing") }]);
    await Promise.all([send("a", "resolved"), send("b", "resolved")]);
    expect(events()).not.toContain("recovered");
    await send("c", "resolved");
    expect([events().at(-1), github.openIssues()]).toEqual(["recovered", []]);
  });

  it("names a critical one that joins a warning, and says once that some were left out", async () => {
    const { alert, events, texts } = await watched({ on });
    const critical = alertmanagerBody({ alerts: [{ labels: { pod: "db1", severity: "critical" } }] });
    const cut = { body: { ...critical, truncatedAlerts: 2 } };
    for (const sent of [body("firing", "a"), { body: critical }, cut, cut]) await alert(sent);
    expect(events()).toEqual(["opened", "changed", "changed"]);
    expect(texts()[1]).toContain("New: DiskFull pod=db1 (critical)");
  });

  it("is marked stale by a scheduled run", async () => {
    const { alert, patrol, events } = await watched({ on, checks: {}, incidents: { stale_after: "1ms" } });
    await alert(body("firing", "a"));
    await patrol(5);
    expect(events()).toEqual(["opened", "stale"]);
  });

  it.each([
    [{ body: alertmanagerBody({ name: "InfoInhibitor" }) }, "skipped", /No playbook takes/],
    [{ alerts: 3 }, "failed", /client_payload.*Correct/],
  ])("says why it was not taken", async (payload, outcome, reason) => {
    const { outputs } = await (await watched({ on })).alert(payload);
    expect(outputs).toMatchObject({ outcome, reason: expect.stringMatching(reason) });
  });
});

describe("a cause on the default branch", () => {
  async function told(incidents = {}) {
    const chat = await startReceiver();
    const playbook = { on: { workflow_failure: {} }, notify: [{ webhook: { url: "${{ env.HOOK }}" } }], incidents };
    const site = await startRepository({
      steps: [answer("It is wrong.")],
      files: { ".github/agent-reach/ci-failure.yml": stringify(playbook) },
    });
    return { ...site, chat, finish: (run) => site.finishRun(run, { env: { HOOK: chat.url } }) };
  }

  it("tells its sinks of recovery", async () => {
    const { finish, chat, github } = await told();
    await finish({ jobs: [failingJob()] });
    await finish({ conclusion: "success", sha: "c".repeat(40) });
    const [opened, recovered] = chat.requests.map(({ body }) => body);
    expect([opened.event, recovered.event, recovered.incident]).toEqual(["opened", "recovered", opened.incident]);
    expect(github.openIssues()).toEqual([]);
  });

  it("reaches nobody and no model in a maintenance window", async () => {
    const { finish, chat, github, model } = await told({ maintenance: [{ cron: "* * * * *", duration: "2m" }] });
    expect((await finish({ jobs: [failingJob()] })).summary).toContain("maintenance window");
    expect([chat.requests, github.issues, model.requests]).toEqual([[], [], []]);
  });
});
