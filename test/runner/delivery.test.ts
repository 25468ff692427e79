import { describe, expect, it } from "vitest";
import { createPace } from "../../src/notify/pace.ts";
import { pagerduty } from "../../src/notify/sinks/pagerduty.ts";
import { startReceiver } from "../support/receiver.ts";
import { moveClock, soon, startSite } from "../support/site.ts";

const HOOK = { webhook: { url: "${{ env.HOOK }}" } };
const ALERTS = { on: { alert: { alertname: "*" } }, checks: {}, gather: {} };
const start = (playbook) => startSite({ playbook, env: { OPENAI_API_KEY: "", OPENAI_BASE_URL: "" } });

describe("the heartbeat", () => {
  it("waits while Slack refuses a critical message, of which the other sinks are told", async () => {
    let status = 404;
    const [slack, heart] = [await startReceiver(() => ({ status, body: "no_service" })), await startReceiver()];
    const checks = { queue: { call: "depth", expect: { below: 100 }, severity: "critical" } };
    const site = await start({ checks, heartbeat: heart.url, notify: [{ slack: { url: slack.url } }, HOOK] });
    site.setDepth(500);
    await site.patrol();
    const { warnings } = await site.patrol();
    expect([site.events(), heart.requests.length]).toEqual([["opened", "undelivered"], 0]);
    expect(site.chat.requests[1].body.text).toContain("Slack answered 404");
    expect(warnings.join()).toContain("The heartbeat was not sent");
    status = 200;
    await site.patrol();
    expect(heart.requests).toHaveLength(1);
  });

  it("is not sent by a healthy run that lacks a sink's variable, and the run says so", async () => {
    const heart = await startReceiver();
    const site = await start({ heartbeat: heart.url, notify: [{ slack: { url: "${{ env.SLACK_URL }}" } }] });
    const { outcome, warnings } = await site.patrol();
    expect([outcome, heart.requests]).toEqual(["healthy", []]);
    expect(warnings.join()).toContain("SLACK_URL is not set");
  });

  it("of a playbook that only answers alerts is sent while the server runs and can deliver", async () => {
    const [slack, heart] = [await startReceiver({ status: 404 }), await startReceiver()];
    const site = await start({ ...ALERTS, heartbeat: heart.url, notify: [{ slack: { url: slack.url } }] });
    const { send, problems } = await site.start();
    await soon(() => expect(heart.requests.length).toBeGreaterThan(1));
    await send({ title: "DiskFull", labels: { severity: "critical" } });
    await soon(() => expect(problems.join()).toContain("The heartbeat was not sent"));
    const [beats, refusals] = [heart.requests.length, problems.length];
    await soon(() => expect(problems.length).toBeGreaterThan(refusals));
    expect(heart.requests).toHaveLength(beats);
  });
});

it("tells the sinks once that nothing ran for six hours", async () => {
  const site = await start({ on: { schedule: { cron: "*/5 * * * *" } }, notify: [HOOK] });
  await site.patrol();
  moveClock(6 * 3_600_000);
  await site.patrol();
  await site.patrol();
  expect(site.chat.requests.map(({ body }) => body.text)).toEqual([
    expect.stringMatching(/nothing was checked for 6 h/),
  ]);
});

describe("a storm", () => {
  const hosts = (length) => Array.from({ length }, (_, index) => `host-${index}-of-many`);
  const stormOf = (names, description = "") => ({
    alerts: names.map((host) => ({ title: "Slow", description, labels: { host } })),
  });

  it("goes to PagerDuty at no more than 120 a minute", () => {
    const takeTurn = createPace(pagerduty.pace);
    const inFirstMinute = Array.from({ length: 300 }, () => takeTurn(0)).filter((waitMs) => waitMs < 60_000);
    expect(inFirstMinute.length).toBeGreaterThan(110);
    expect(inFirstMinute.length).toBeLessThanOrEqual(120);
  });

  it("does not keep a critical page waiting behind 300 others", async () => {
    const pager = await startReceiver();
    const site = await start({ ...ALERTS, group_by: ["host"], notify: [{ pagerduty: { key: "k", url: pager.url } }] });
    const { send, runner } = await site.start();
    // Alerts with one name would be one outage, and share a page.
    await send({ alerts: hosts(300).map((host) => ({ title: `Slow ${host}`, labels: { host } })) });
    await soon(async () => expect(await runner.history.unsent()).toBeGreaterThan(200));
    await send({ title: "Database is down", labels: { host: "db1", severity: "critical" } });
    await soon(() => expect(pager.requests.map(({ body }) => body.payload.severity)).toContain("critical"));
    expect(pager.requests.length).toBeLessThan(100);
  });

  it("goes to Slack in digests that it takes, which name every incident", async () => {
    const slack = await startReceiver({ body: "ok" });
    const site = await start({ ...ALERTS, group_by: ["host"], notify: [{ slack: { url: slack.url } }] });
    const { send, idle } = await site.start({ sweepMs: 500 });
    const names = hosts(60).map((name) => `${name}.${"zone-".repeat(20)}example.com`);
    await send(stormOf(names, "It answers <slowly> & fails. ".repeat(20)));
    await idle();
    const sent = slack.requests.map(({ raw }) => raw);
    expect(sent.length).toBeLessThan(30);
    expect(Math.max(...sent.map(({ length }) => length))).toBeLessThan(11_000);
    expect(hosts(60).filter((name) => !sent.join().includes(name))).toEqual([]);
  });
});
