import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { snooze } from "../../../src/flows/incidents/handling.ts";
import { loadPlaybook } from "../../../src/playbook/load.ts";
import { openStore } from "../../../src/runner/database/store.ts";
import { patrolOnce } from "../../../src/runner/patrol-once.ts";
import { runContext } from "../../support/context.ts";
import { startReceiver } from "../../support/receiver.ts";
import { scratch } from "../../support/scratch.ts";
import { moveClock, startSite } from "../../support/site.ts";

const HOOK = { webhook: { url: "${{ env.HOOK }}" } };
const PODS = { checks: { pods: { call: "depth", expect: { not_matches: ".+" } } }, gather: {} };
const BY_VARIABLE = {
  commands: { depth: { run: "cat ${{ file }}", params: { file: { type: "path" } } } },
  checks: { queue: { call: "depth", with: { file: "${{ env.QUEUE }}" }, expect: { below: 100 } } },
  gather: {},
};

/** With no model, and a webhook as its only sink. */
async function watch(playbook = {}) {
  const site = await startSite({
    playbook: { notify: [HOOK], ...playbook },
    env: { OPENAI_API_KEY: "", OPENAI_BASE_URL: "" },
  });
  return {
    ...site,
    texts: () => site.chat.requests.map(({ body }) => body.text),
    async at(...depths) {
      for (const depth of depths) {
        site.setDepth(depth);
        await site.patrol();
      }
    },
    async stored() {
      const store = await openStore(site.env);
      onTestFinished(() => store.close());
      return store.incidents;
    },
  };
}

describe("members", () => {
  const [job, checkout] = ["ops/report-job CrashLoopBackOff restarts=", "shop/checkout CrashLoopBackOff restarts="];

  it("names a second crashing pod, says nothing of a drifting count, and keeps each one's times", async () => {
    const site = await watch(PODS);
    await site.at(`${job}3`, `${job}4`, `${job}5\n${checkout}1`, `${checkout}2`);
    expect(site.events()).toEqual(["opened", "changed"]);
    expect(site.chat.requests[1].body.report.findings[0].summary).toContain("checkout");
    expect(site.texts()[1]).toMatch(/New: pods: shop\/checkout/);
    await site.at("");
    expect(site.texts()[2]).toMatch(/Recovered.*pods failed for \d+ s.*report-job/s);
    const incidents = await site.stored();
    const [opening] = await incidents.openings({ state: "closed" });
    const [first, second] = Object.values(opening.members).sort((a, b) => a.since - b.since);
    expect([first.since < second.since, first.end.at < second.end.at]).toEqual([true, true]);
    const types = (await incidents.timeline(opening.id)).map(({ type }) => type).filter((type) => type !== "message");
    expect(types).toEqual(["opened", "gathered", "failing", "gathered", "ended", "ended", "recovered"]);
  });

  it("announces one more when thousands fail already", async () => {
    const site = await watch(PODS);
    const storm = Array.from({ length: 2000 }, (_, index) => `p${index}: down`).join("\n");
    await site.at(storm, storm, `${storm}\ncheckout: down`, `${storm}\ncheckout: down`, "");
    expect(site.events()).toEqual(["opened", "changed", "recovered"]);
  });

  it("counts what has happened before by check, and not by incident", async () => {
    const checks = {
      server: { call: "depth", expect: { below: 100 } },
      locks: { call: "depth", expect: { above: 0 } },
    };
    const site = await watch({ checks });
    await site.at(500, 5, 0, 5, 500);
    expect([2, 4].map((index) => /has happened 2 times/.test(site.texts()[index]))).toEqual([false, true]);
    expect([2, 4].map((index) => /Failing again/.test(site.texts()[index]))).toEqual([false, true]);
  });

  it("announces a failure that follows a snoozed one's recovery, with its own evidence", async () => {
    const site = await watch();
    await site.at(500);
    const incidents = await site.stored();
    const [first] = await incidents.openings();
    await incidents.revise(first.key, (record) => snooze(record, Date.now() + 3_600_000, { by: "maintainer" }));
    await site.at(5, 777);
    expect(site.events()).toEqual(["opened", "recovered", "reopened"]);
    const [second] = await incidents.openings({ state: "open" });
    expect(second.id).not.toBe(first.id);
    for (const text of [site.texts()[2], JSON.stringify(second.report.findings)]) expect(text).toContain("777");
  });

  it("does not give an old pod's excuse to a new one", async () => {
    const site = await watch({
      ...PODS,
      gather: { all: { call: "depth" } },
      known: [{ matches: "OOMKilled", summary: "Out of memory." }],
    });
    await site.at("ops/report-job OOMKilled", `ops/report-job OOMKilled\n${checkout}1`);
    expect(site.chat.requests.map(({ body }) => body.report.findings[0].explainedBy)).toEqual(["known", "evidence"]);
  });

  it("says the value before and now, how often it has happened, and where to look", async () => {
    const queue = { call: "depth", expect: { below: 100 }, runbook: "https://wiki.example.com/queue" };
    const site = await watch({ checks: { queue } });
    await site.at(500, 7, 600);
    expect(site.texts()[2]).toMatch(
      /was 7, now 600.*Since \d{4}-.*2 times.*Runbook: https:\/\/wiki.example.com\/queue/s,
    );
    const openings = await (await site.stored()).openings();
    expect(openings.map(({ closedAt }) => typeof closedAt)).toEqual(["undefined", "number"]);
    expect(new Set(openings.map(({ id }) => id)).size).toBe(2);
  });

  it("times an outage to its first healthy run, and gives no failing value as the present one", async () => {
    const site = await watch({ incidents: { close_after: 2 } });
    await site.at(5, 500);
    moveClock(600_000);
    await site.at(5);
    vi.setSystemTime(Date.now() + 600_000);
    await site.at(5);
    expect(site.texts()[1]).toMatch(
      /failed for 10 min.*queue \(warning, for 10 min\): 500 is over the limit of 100\nFrom .* to /s,
    );
  });

  it("does not pad a message with its own value, or with the lack of a model", async () => {
    const site = await watch();
    await site.at(500);
    expect(site.texts()[0]).not.toMatch(/│|No explanation/);
  });

  it("shows once what several commands print alike", async () => {
    const site = await watch({ checks: { queue: { call: "depth", expect: { matches: "well" } } } });
    await site.at(`${"refused ".repeat(20)}\nIs it running?`);
    expect(site.texts()[0].match(/│ Is it running/g)).toHaveLength(1);
  });

  it("quotes each of ten failing checks", async () => {
    const checks = Object.fromEntries(
      [...Array(10).keys()].map((n) => [`c${n}`, { call: "depth", expect: { not_matches: "FATAL" } }]),
    );
    const site = await watch({ checks, gather: {} });
    await site.at("FATAL: no room");
    expect(site.chat.requests[0].body.report.findings[0].evidence).toHaveLength(10);
  });

  it("tells the model the time, the start and what was really checked", async () => {
    const site = await startSite({ playbook: { ...BY_VARIABLE, notify: [] }, env: { QUEUE: "depth" } });
    site.setDepth(500);
    await site.patrol();
    expect(site.model.requests[0].text).toMatch(/The time is \d{4}-.*Since \d{4}-.*file=depth/s);
  });
});

it("names every pod that fails, and never recovers while one does or the check cannot look", async () => {
  const commands = { depth: { run: ["awk", "/denied/ { exit 1 } { print }", "depth"] } };
  const site = await watch({ ...PODS, commands });
  const run = fc.oneof({ weight: 4, arbitrary: fc.subarray(["cart", "mail", "shop"]) }, fc.constant(["denied"]));
  const property = fc.asyncProperty(fc.array(run, { minLength: 6, maxLength: 12 }), async (runs) => {
    site.env.AGENT_REACH_STATE_DIR = scratch();
    const announced = new Set();
    for (const [index, pods] of runs.entries()) {
      await site.at(pods.map((pod) => `${pod}: ${index} restarts`).join("\n"));
      for (const { body } of site.chat.requests.splice(0)) {
        if (body.event === "recovered") {
          expect(pods).toEqual([]);
          announced.clear();
        }
        for (const { name, isNew } of body.details.members) if (isNew) announced.add(name);
      }
      const expected = pods.map((pod) => (pod === "denied" ? "pods" : `pods: ${pod}`));
      expect([...announced]).toEqual(expect.arrayContaining(expected));
    }
  });
  await fc.assert(property, { numRuns: 8 });
});

describe("identity", () => {
  it("keeps one variable's incident open when another passes", async () => {
    const site = await watch(BY_VARIABLE);
    writeFileSync(join(site.cwd, "other"), "5");
    for (const QUEUE of ["depth", "other"]) {
      site.env.QUEUE = QUEUE;
      await site.at(500);
    }
    expect(site.events()).toEqual(["opened"]);
    expect(await (await site.stored()).openings({ state: "open" })).toHaveLength(1);
  });

  it("gives each target its own incident", async () => {
    const queue = { ...BY_VARIABLE.checks.queue, with: { file: "${{ target.name }}" } };
    const site = await watch({ ...BY_VARIABLE, checks: { queue }, targets: [{ name: "depth" }, { name: "other" }] });
    writeFileSync(join(site.cwd, "other"), "900");
    await site.at(500, 5);
    const told = site.chat.requests.map(({ body }) => `${body.event} ${body.report.title.split(":")[0]}`);
    expect(told.sort()).toEqual([
      "opened web for depth",
      "opened web for other",
      expect.stringMatching(/^recovered web queue for depth, after \d+ s$/),
    ]);
    expect((await site.patrol()).checks).toMatchObject([
      { name: "depth: queue", state: "healthy" },
      { name: "other: queue", state: "failing" },
    ]);
  });

  it("takes a trial that lacks a variable for no outage", async () => {
    const site = await watch(BY_VARIABLE);
    expect((await site.patrol()).checks).toMatchObject([{ state: "unknown" }]);
    moveClock(86_400_000);
    site.env.QUEUE = "depth";
    await site.at(500);
    expect(site.events()).toEqual(["opened"]);
    expect(Date.now() - site.chat.requests[0].body.details.since).toBeLessThan(60_000);
  });

  it("ends a renamed playbook's incident as no longer watched", async () => {
    const site = await watch();
    await site.at(500);
    renameSync(join(site.cwd, "web.yml"), join(site.cwd, "shop.yml"));
    await patrolOnce(runContext(site), await loadPlaybook("./shop.yml", site));
    expect(site.events()).toEqual(["opened", "closed", "opened"]);
    expect(site.texts()[1]).toContain("no longer watched");
  });

  it("does not call it a recovery when the failing check is taken out", async () => {
    const site = await watch();
    await site.at(500);
    site.playbook.checks = { other: { ...site.playbook.checks.queue, expect: undefined } };
    await site.patrol();
    expect(site.events()).toEqual(["opened", "closed"]);
  });
});

it("does not call it a recovery when the failing check is skipped", async () => {
  const commands = { depth: { run: ["awk", "{ print } /Forbidden/ { exit 1 }", "depth"] } };
  const site = await watch({
    commands,
    checks: { queue: { call: "depth", expect: { below: 100 }, skip_if: "Forbidden" } },
  });
  await site.at(500, "Forbidden");
  expect(site.events()).toEqual(["opened", "closed"]);
});

describe("noise", () => {
  it("gives checks that are unknown for one cause one sentence", async () => {
    const check = { call: "depth", expect: { below: 100 } };
    const site = await watch({ checks: { mail: check, sms: check } });
    await site.at("no number");
    expect(site.chat.requests[0].body.report.findings[0].summary).toMatch(/^mail.* sms are unknown: [^:]*$/);
  });

  it.each([
    [1, ["opened", "recovered", "reopened", "flapping"]],
    [2, ["flapping"]],
  ])("gives a flapping check one notice, with open_after %i", async (open_after, events) => {
    const site = await watch({ incidents: { open_after } });
    await site.at(...Array(6).fill([500, 5]).flat());
    expect(site.events()).toEqual(events);
    await site.at(5, 5, 5);
    expect(site.events()).toEqual([...events, "recovered"]);
  });

  it("says when flapping has turned into failing", async () => {
    const site = await watch();
    await site.at(500, 5, 500, 5, 500, 500, 500, 500);
    expect(site.events().slice(3)).toEqual(["flapping", "changed"]);
  });

  it.each([
    ["critical", ["opened", "reminder"]],
    ["warning", ["opened"]],
  ])("repeats what is %s after an hour: %j", async (severity, events) => {
    const site = await watch({ checks: { queue: { call: "depth", expect: { below: 100 }, severity } } });
    await site.at(500, 500);
    moveClock(3_600_000);
    await site.at(500, 500);
    expect(site.events()).toEqual(events);
  });
});

describe("faults", () => {
  it("goes on after the clock has jumped forward and back", async () => {
    const site = await watch();
    moveClock(30 * 86_400_000);
    await site.at(500);
    vi.useRealTimers();
    await site.at(5, 500);
    expect(site.events()).toEqual(["opened", "recovered", "reopened"]);
  });

  it.each([
    ["reordered", (down, up) => [up, down]],
    ["mended and reordered", (down, up) => [up, { slack: { url: `${down.slack.url}2` } }]],
  ])("gives each sink a message once when one was down and notify is %s", async (_, change) => {
    const reply = { status: 503 };
    const [down, up] = [await startReceiver(reply), await startReceiver()];
    const notify = [down, up].map(({ url }) => ({ slack: { url } }));
    const site = await watch({ notify });
    await site.at(500);
    down.requests.length = 0;
    reply.status = 200;
    site.playbook.notify = change(...notify);
    await site.at(500, 500);
    expect([down.requests.length, up.requests.length]).toEqual([1, 1]);
  });

  it("tells the sinks once, and directly, when there is no state", async () => {
    const site = await watch();
    site.env.AGENT_REACH_STATE_DIR = join(scratch({ file: "" }), "file", "state");
    await site.at(500, 600);
    expect(site.texts()).toEqual([expect.stringMatching(/500 is over the limit of 100.*Nothing can be stored/s)]);
  });
});
