import { expect, it } from "vitest";
import { advance, unopened } from "../../../src/flows/incidents/state/advance.ts";
import { pingSignal } from "../../../src/flows/monitor/pings.ts";

const MIDNIGHT = Date.parse("2026-03-02T00:00:00Z");
const HOUR = 3_600_000;
const DAILY = { every: 24 * HOUR, grace: HOUR };
const AT_THREE = { cron: "0 3 * * *", timezone: "Europe/Berlin", grace: HOUR };
const rules = { stale_after: 24 * HOUR, repeat_after: HOUR };

/** What people hear in two days, looked at each half hour. `pings` are by the hour. */
function heard(settings, pings, listeningSince = 0) {
  let record = unopened({ key: "backup", kind: "alert", playbook: "jobs", title: "" }, MIDNIGHT);
  const events = [];
  for (let hour = 0; hour <= 48; hour += 0.5) {
    const now = MIDNIGHT + hour * HOUR;
    if (hour > 0 && now < listeningSince) continue;
    const received = { name: "backup", at: now, says: pings[hour] ?? "awaited" };
    const signal = pingSignal(record.expected, { ...settings, severity: "warning" }, received);
    const next = advance(record, signal ?? { kind: "time", senders: [] }, { now, rules, listeningSince });
    record = next.record;
    if (next.news) events.push(`${next.news.event} at ${hour}`);
  }
  return events;
}

it.each([
  ["on time", DAILY, { 1: "succeeded", 25.5: "succeeded" }, []],
  ["that stops, and does not go stale", { every: HOUR, grace: HOUR }, { 1: "succeeded" }, ["opened at 3.5"]],
  ["that never runs", DAILY, {}, ["opened at 25.5"]],
  ["that misses its time of day", AT_THREE, { 2: "succeeded", 30: "succeeded" }, ["opened at 27.5", "recovered at 30"]],
  ["that starts and hangs", DAILY, { 1: "succeeded", 5: "started" }, ["opened at 6.5"]],
  ["that keeps starting", DAILY, { 5: "started", 5.5: "started", 6: "started" }, ["opened at 6.5"]],
  ["that fails, and then only starts", DAILY, { 1: "failed", 5: "started" }, ["opened at 1"]],
])("a job %s", (_, settings, pings, events) => {
  expect(heard(settings, pings)).toEqual(events);
});

it("gives a job a moment to try again when it was the server that was away", () => {
  expect(heard(DAILY, { 0: "succeeded" }, MIDNIGHT + 30 * HOUR)).toEqual(["opened at 30.5"]);
});
