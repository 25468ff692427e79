// A few simulated nights. test/real/night.test.ts plays thousands, and some through the bundle.
import { expect, it } from "vitest";
import { faultsIn } from "../../support/night/core.ts";
import { outageFaultsIn } from "../../support/night/outage-core.ts";

it.each([
  ["patrols", 150],
  ["alerts", 50],
])("keeps its promises through nights of %s", (kind, count) => {
  expect(faultsIn(kind, count)).toEqual([]);
});

const withChecks = (change) => (seen) => ({ ...seen, checks: seen.checks.map((one) => ({ ...one, ...change(one) })) });
const withBatch = (change) => (seen) => (seen.batch ? { ...seen, batch: { ...seen.batch, ...change(seen) } } : seen);
const isBlind = ({ state }) => state === "unknown";

// biome-ignore format: a table
it.each([
  ["a check that cannot look is healthy", "patrols", "not seen to recover", withChecks((one) => isBlind(one) && { state: "healthy", failed: [], others: "passed" })],
  ["members past a cap are dropped", "patrols", "never told", withChecks(({ failed }) => ({ failed: failed.slice(0, 1) }))],
  ["a dead sender's resolutions are believed", "alerts", "not seen to recover", (seen) => ({ ...seen, senders: [] })],
  ["Watchdog is ignored", "alerts", "never told: monitoring", (seen) => (seen.kind === "signal" ? { kind: "time", senders: [] } : seen)],
  ["a repeat is taken for a new alert", "alerts", "told twice", withBatch(({ batch, at }) => ({ alerts: batch.alerts.map((one) => ({ ...one, startsAt: new Date(at).toISOString() })) }))],
  ["resolutions are lost", "alerts", "never ended", withBatch(({ batch }) => ({ endedGroup: undefined, alerts: batch.alerts.filter(({ status }) => status === "firing") }))],
])("would notice if %s", (_, kind, fault, distort) => {
  expect(faultsIn(kind, kind === "patrols" ? 50 : 15, distort).join("\n")).toContain(fault);
});

it("swallows no outage that stands by itself, through nights of services that need each other", () => {
  expect(outageFaultsIn(60)).toEqual([]);
});

const withSigns = (other, signs) => ({ ...other, signs: { ...other.signs, ...signs } });
const asCritical = (fault) => ({ ...fault, severity: "critical" });

// biome-ignore format: a table
it.each([
  ["whatever fails is taken for the database", "swallowed", (other) => ({ ...other, playbook: "db" })],
  ["a cause that went to other people counts", "swallowed", (other) => withSigns(other, { audience: ["ours", "others"] })],
  ["a cause that never paged counts", "swallowed", (other) => ({ ...other, isTold: true })],
  ["a milder cause counts", "swallowed", (other) => ({ ...other, severity: "critical", faults: other.faults.map(asCritical) })],
  ["a cause is never seen to end", "swallowed", (other) => ({ ...other, closedAt: undefined, isTold: true, faults: [{ source: "up", severity: other.severity, since: other.openedAt }] })],
  ["no peer inherits a page", "resolved too soon", (other, self) => (self.closedAt ? { ...other, partOf: undefined } : other)],
  ["nothing is joined", "pages for one outage", (other) => ({ ...other, faults: [] })],
])("would notice if %s", (_, fault, distort) => {
  expect(outageFaultsIn(30, distort).join("\n")).toContain(fault);
});
