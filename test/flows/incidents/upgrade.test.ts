import { expect, it } from "vitest";
import { advance } from "../../../src/flows/incidents/state/advance.ts";
import { upgraded } from "../../../src/flows/incidents/upgrade.ts";

const told = { status: "open", cause: "firing" };
const incident = { ...told, told, occurrences: [], count: 1, order: 5, streak: 0, openedAt: 5, lastFailedAt: 5 };

it.each([
  ["Watchdog", "closed"],
  ["DiskFull", undefined],
])("an incident that d15a2a9 opened for %s gives the news %s", (source, event) => {
  const members = { one: { firing: true, name: source, source, severity: "info", told: "info", order: 5 } };
  const record = upgraded({ version: 2, id: "a1", playbook: "ops", kind: "alert", title: source, incident, members });
  const { news } = advance(record, { kind: "time", senders: [] }, { now: 10, rules: { stale_after: 1000 } });
  expect(news?.event).toBe(event);
});
