import fc from "fast-check";
import { expect, it } from "vitest";
import { unreachableIn } from "../../../src/flows/incidents/outage/addresses.ts";
import { foldOutages } from "../../../src/flows/incidents/outage/fold.ts";
import { follow } from "../../../src/flows/incidents/outage/follow.ts";
import { join } from "../../../src/flows/incidents/outage/join.ts";

const MINUTE = 60_000;
const NOW = 1000 * MINUTE;

// biome-ignore format: a table
it.each([
  ['psql: error: connection to server at "db1" (10.0.0.5), port 5432 failed: Connection refused', ["db1:5432"]],
  ["Error: connect ECONNREFUSED 127.0.0.1:5432", ["localhost:5432"]],
  ["dial tcp [::1]:6379: connect: connection refused", ["localhost:6379"]],
  ["curl: (7) Failed to connect to Cache.Internal port 6379 after 0 ms", ["cache.internal:6379"]],
  ["HTTPConnectionPool(host='payments', port=80): Read timed out.", ["payments:80"]],
  ["getaddrinfo ENOTFOUND db.example.com", ["db.example.com"]],
  ["GET https://user@api.example.com/v1 timed out", ["api.example.com:443"]],
  ["ok\r\npayments is unavailable.", ["payments"]],
  ["/var/lib/db is 97% full", []],
  ["connected to db1:5432, but the table is missing", []],
  ["Request timed out at db.js:12", []],
  ["cannot connect to localhost", []],
  ["db1 takes no connection on port 5432 (ECONNREFUSED)", ["db1:5432"]],
  ["The name shop.example.com does not resolve (ENOTFOUND)", ["shop.example.com"]],
  ["cannot connect to postgres at db1:5432", ["postgres", "db1:5432"]],
  ["ssh: connect to host db1 port 22: Connection timed out", ["db1:22"]],
  ['could not translate host name "db1" to address: Name or service not known', ["db1"]],
  ["failed to connect to `host=db1 user=app`: dial error", ["db1"]],
  ["connection refused (db1:5432)", ["db1:5432"]],
  ["connection refused by db1", ["db1"]],
  ["db1: connection refused", ["db1"]],
  ["connect ECONNREFUSED ::1:5432", ["localhost:5432"]],
  ["read tcp 10.0.0.9:51234->10.0.0.5:5432: read: connection reset by peer", ["10.0.0.5:5432"]],
  ['Get "http://payments:8080/up": context deadline exceeded (Client.Timeout exceeded)', ["payments:8080"]],
  ["Failed to connect to https://api.example.com/v1", ["api.example.com:443"]],
  ["The queue on mq1 is unreachable", ["mq1"]],
  ["Checkout is down. See https://wiki.example.com/checkout", ["checkout"]],
  ["High timeout rate https://grafana.example.com/d/1", []],
  ["Runbook: https://wiki.example.com/mail if it timed out", []],
  ["nginx is down on host web1.example.com", ["nginx"]],
  ["Redis on db1 is down", []],
  ["Host web1 has many timeouts", []],
  ["socket.timeout: timed out", []],
  ["worker.py:88: connection refused", []],
  ["12:30:01 connection refused", []],
])("%j cannot reach %j", (error, places) => {
  expect(unreachableIn(error)).toEqual(places);
});

it("takes nothing but short plain names from any text", () => {
  const text = fc
    .array(fc.oneof(fc.string({ unit: "binary" }), fc.constant("cannot connect to ")))
    .map((parts) => parts.join(""));
  fc.assert(fc.property(text, (error) => unreachableIn(error).every((place) => /^[\w.:[\]-]{1,110}$/.test(place))));
});

function outline(id, { minutesAgo = 0, severity = "critical", sources = ["up"], own = {}, ...signs } = {}) {
  const openedAt = NOW - minutesAgo * MINUTE;
  return {
    ...{ id, key: id, playbook: id, title: id, severity, openedAt, isTold: true, page: { key: id, thread: id } },
    faults: sources.map((source) => ({ source, severity, since: openedAt })),
    signs: { dependsOn: [], names: [id], errors: [], audience: ["ops"], ...signs },
    ...own,
  };
}
const needsDb = { dependsOn: ["db"] };
const decide = (self, ...around) => join(self, around, { hasPage: false, now: NOW });

// biome-ignore format: a table
it.each([
  ["a declared dependency", needsDb, {}, "declared, shared"],
  ["a dependency on its target", { dependsOn: ["db/eu"] }, { own: { target: "eu" } }, "declared, shared"],
  ["a dependency on another target", { dependsOn: ["db/eu"] }, { own: { target: "us" } }, "alone"],
  ["the time alone", {}, {}, "alone"],
  ["a shared host", { names: ["db1"] }, { names: ["db1"] }, "alone"],
  ["an error that names its own host", { names: ["db1"], errors: [["db1"]] }, { names: ["db1"] }, "alone"],
  ["an error that names the host", { errors: [["db1:5432"]] }, { names: ["db1"] }, "named, shared"],
  ["an error that names another port", { errors: [["db1:6379"]] }, { names: ["db1:5432"] }, "alone"],
  ["one error of two", { errors: [["db"], []] }, {}, "alone"],
  ["one address in both errors", { errors: [["db1:5432"]] }, { errors: [["db1:5432"]] }, "same place, shared"],
  ["one word in both errors", { errors: [["backend"]] }, { errors: [["backend"]] }, "alone"],
  ["localhost on two machines", { errors: [["localhost:5432"]], machine: "a" }, { names: ["localhost:5432"], machine: "b" }, "alone"],
  ["two that fail alike", { likeness: "503" }, { likeness: "503" }, "alone"],
  ["three that fail alike", { likeness: "503", alikeInRound: 3 }, { likeness: "503" }, "alike, shared"],
  ["three that fail alike, but not at once", { likeness: "503", alikeInRound: 3 }, { likeness: "503", minutesAgo: 11 }, "alone"],
  ["a cause that is hours old", needsDb, { minutesAgo: 120 }, "alone"],
  ["a cause that is not known to fail", needsDb, { sources: [] }, "alone"],
  ["a milder cause", needsDb, { severity: "warning" }, "declared, own page"],
  ["a cause that never paged", needsDb, { own: { isTold: false } }, "declared, own page"],
  ["a cause that only some heard of", { ...needsDb, audience: ["ops", "shop"] }, {}, "declared, own page"],
  ["a snoozed cause", needsDb, { own: { snoozedUntil: NOW + 1 } }, "declared, own page"],
])("%s", (_, self, other, expected) => {
  const { partOf } = decide(outline("shop", self), outline("db", other));
  expect(partOf ? `${partOf.evidence.kind}, ${partOf.page ? "shared" : "own page"}` : "alone").toBe(expected);
});

it.each([
  ["just paged", {}, true],
  ["paged long ago", { minutesAgo: 30 }, false],
  ["is milder", { severity: "warning" }, false],
  ["went to other people", { audience: ["shop"] }, false],
  ["is acknowledged", { own: { acknowledgedBy: "on-call" } }, false],
])("a cause takes the page of a symptom that %s", (_, symptom, isTaken) => {
  expect(decide(outline("db"), outline("shop", { ...needsDb, ...symptom })).takesPageOf !== undefined).toBe(isTaken);
});

// biome-ignore format: a table
it.each([
  ["nothing changes", {}, {}, {}, "stays"],
  ["another of its checks fails", { sources: ["up", "disk"] }, {}, { hasNews: true }, "another fault"],
  ["another fails, and names the cause", { sources: ["up", "login"], errors: [["db"], ["db"]] }, {}, { hasNews: true }, "stays"],
  ["it becomes graver", {}, { severity: "warning" }, { hasNews: true }, "graver than its cause"],
  ["the cause goes on with only another fault", {}, { sources: ["lag"] }, {}, "outlived its cause"],
])("after two rounds in which %s", (_, self, cause, seen, expected) => {
  let { partOf } = decide(outline("shop", needsDb), outline("db"));
  for (let round = 0; round < 2 && typeof partOf !== "string"; round++) {
    const part = outline("shop", { ...needsDb, ...self, own: { partOf, page: partOf.page } });
    partOf = follow(part, partOf, [outline("db", cause)], { kind: "patrol", now: NOW, failedAt: NOW, ...seen });
  }
  expect(typeof partOf === "string" ? partOf : "stays").toBe(expected);
});

it("folds every incident into exactly one outage, whatever they point at", () => {
  const causes = fc.array(fc.option(fc.nat(8), { nil: undefined }), { maxLength: 8 });
  fc.assert(
    fc.property(causes, (all) => {
      const incidents = all.map((cause, id) => ({
        id,
        conditions: [],
        partOf: cause === undefined ? undefined : { id: cause },
      }));
      const shown = foldOutages(incidents).flatMap(({ lead, parts }) => [lead, ...parts].map(({ id }) => id));
      expect(shown.sort()).toEqual(incidents.map(({ id }) => id));
    }),
  );
});
