// What Alertmanager's messages do and do not prove.
import { describe, expect, it } from "vitest";
import { alertmanagerBody } from "../support/alerts.ts";
import { startReceiver } from "../support/receiver.ts";
import { moveClock, soon, startSite } from "../support/site.ts";

const MINUTE = 60_000;
const RESOLVED = { status: "resolved" };
const host = (instance, fields = {}) => ({
  fingerprint: instance,
  labels: { instance, severity: "critical" },
  ...fields,
});
const disks = (alerts, fields = {}) => alertmanagerBody({ alerts, externalURL: "http://am.example.com", ...fields });
const watchdog = (fields = {}) => alertmanagerBody({ name: "Watchdog", ...fields });

async function start({ env, ...playbook } = {}) {
  const pager = await startReceiver();
  const notify = [{ webhook: { url: "${{ env.HOOK }}" } }, { pagerduty: { key: "routing-key", url: pager.url } }];
  const site = await startSite({
    playbook: { on: { alert: { alertname: "Disk*" } }, checks: {}, gather: {}, notify, ...playbook },
    env: { OPENAI_API_KEY: "", OPENAI_BASE_URL: "", ...env },
  });
  const running = await site.start();
  return {
    ...site,
    ...running,
    pages: (action) => pager.requests.flatMap(({ body }) => (body.event_action === action ? body.dedup_key : [])),
    told: () => site.chat.requests.map(({ body }) => `${body.event} ${body.report.title.replace(/, after .*/, "")}`),
    async tell(...bodies) {
      for (const body of bodies) {
        await running.send(body);
        await running.idle();
      }
    },
  };
}

describe("Watchdog", () => {
  it.each([
    ["first", [watchdog(RESOLVED), disks([host("db1")], RESOLVED)]],
    ["last", [disks([host("db1")], RESOLVED), watchdog(RESOLVED)]],
  ])("says that monitoring is down and resolves nothing, when it expires %s", async (_, expiries) => {
    const site = await start();
    await site.tell(watchdog());
    expect(site.told()).toEqual([]);
    await site.tell(disks([host("db1")]), ...expiries);
    moveClock(10 * MINUTE);
    await soon(() => expect(site.told()).toEqual(["opened DiskFull", "opened Monitoring is down", "stale DiskFull"]));
    await site.tell(watchdog(), disks([host("db1")]));
    expect(site.told().slice(3)).toEqual(["recovered Monitoring", "reopened DiskFull"]);
    expect(site.pages("resolve")).toEqual([site.pages("trigger")[1]]);
    await site.tell(disks([host("db1")], RESOLVED), watchdog());
    await soon(() => expect(site.told().slice(5)).toEqual(["recovered DiskFull"]));
  });

  it.each([
    ["it comes again", (site) => site.tell(watchdog())],
    ["it has had time to expire, and has not", () => moveClock(MINUTE)],
  ])("lets an alert recover once %s", async (_, prove) => {
    const site = await start();
    await site.tell(watchdog(), disks([host("db1")]), disks([host("db1")], RESOLVED));
    expect(site.events()).toEqual(["opened"]);
    await prove(site);
    await soon(() => expect(site.events()).toEqual(["opened", "recovered"]));
  });

  it("is missed at its own pace, which messages sent for other alerts' sake do not set", async () => {
    const site = await start();
    const mixed = watchdog({ alerts: [{}, { labels: { alertname: "DiskFull" } }] });
    await site.tell(mixed, mixed, mixed, mixed);
    moveClock(5 * MINUTE);
    await site.tell(disks([host("db1")]));
    for (let repeat = 0; repeat < 3; repeat++) {
      await site.tell(watchdog());
      moveClock(5 * MINUTE);
    }
    expect(site.told().join()).not.toContain("Monitoring");
    moveClock(10 * MINUTE);
    await soon(() => expect(site.told()).toContain("opened Monitoring is down"));
  });
});

describe("a silence", () => {
  it("ends the incident with its group, not as a recovery, and the next outage is paged", async () => {
    const site = await start();
    await site.tell(disks([host("db1"), host("db2")]), disks([host("db1")], RESOLVED), disks([host("db3")]));
    expect(site.events()).toEqual(["opened", "closed", "reopened"]);
    expect([site.pages("trigger").length, site.pages("resolve").length]).toEqual([2, 1]);
  });

  it("is learnt of from Alertmanager's API, and stops the reminders while it lasts", async () => {
    let state = "suppressed";
    const listing = () => [{ fingerprint: "db1", updatedAt: new Date().toISOString(), status: { state } }];
    const api = await startReceiver(() => ({ body: JSON.stringify(listing()) }));
    const site = await start({ env: { AGENT_REACH_ALERTMANAGER_URL: api.url } });
    await site.tell(disks([host("db1")]));
    await soon(async () => expect(JSON.stringify(await site.runner.history.incidents())).toContain('"silenced":true'));
    moveClock(120 * MINUTE);
    const asked = api.requests.length;
    await soon(() => expect(api.requests.length).toBeGreaterThan(asked + 2));
    expect(site.events()).toEqual(["opened"]);
    state = "active";
    await soon(() => expect(site.events()).toEqual(["opened", "reminder"]));
  });
});

it("pages again for another critical host, since the first page may have been acknowledged in PagerDuty", async () => {
  const site = await start();
  await site.tell(disks([host("db1")]), disks([host("db1"), host("db2")]));
  expect(new Set(site.pages("trigger")).size).toBe(1);
  moveClock(60 * MINUTE);
  const all = [host("db1"), host("db2"), host("db3")];
  await site.tell(disks(all), disks(all, RESOLVED));
  expect(site.pages("resolve")).toHaveLength(2);
  expect(new Set(site.pages("trigger"))).toEqual(new Set(site.pages("resolve")));
});

it("damps an alert that fires and resolves seven times, and says when it has settled", async () => {
  const site = await start();
  for (let spell = 0; spell < 7; spell++) {
    const alerts = [host("db1", { startsAt: `2026-03-01T10:0${spell}:00Z` })];
    await site.tell(disks(alerts), disks(alerts, RESOLVED));
  }
  expect(site.events()).toEqual(["opened", "recovered", "reopened", "recovered", "flapping"]);
  moveClock(20 * MINUTE);
  await soon(() => expect(site.events().slice(5)).toEqual(["recovered"]));
});

it("announces one more alert when thousands fire already, and recovers only with the last", async () => {
  const site = await start();
  const storm = Array.from({ length: 2500 }, (_, index) => host(`web${index}`));
  await site.tell(disks(storm), disks(storm), disks([...storm, host("db1")]));
  await site.tell(disks([...storm.map((alert) => ({ ...alert, ...RESOLVED })), host("db1")]));
  expect(site.events()).toEqual(["opened", "changed"]);
  expect(site.chat.requests[1].body.text).toContain("db1");
  await site.tell(disks([host("db1")], RESOLVED));
  expect(site.events().slice(2)).toEqual(["recovered"]);
});

it("hears the end of an alert whose first message gave a start in the future", async () => {
  const site = await start();
  const startingIn = (ms) => [host("db1", { startsAt: new Date(Date.now() + ms).toISOString() })];
  await site.tell(disks(startingIn(10 * MINUTE)), disks(startingIn(0), RESOLVED));
  expect(site.events()).toEqual(["opened", "recovered"]);
});
