import fc from "fast-check";
import { expect, it } from "vitest";
import { gapSince, gapWarning } from "../../src/flows/monitor/missed-runs.ts";
import { judgeOutput } from "../../src/tools/checks/expect.ts";

const DF =
  "Filesystem 1024-blocks Used Available Capacity Mounted on\n/dev/sda1 100 40 60 40% /\n/dev/sdb1 100 95 5 95% /data\n";

it.each([
  ["42\n", { below: 100 }, "healthy"],
  ["\uFEFF 42%\r\n\r\n", { below: 100 }, "healthy"],
  ["100", { below: 100 }, "failing", "100 is at the limit of 100"],
  ["-3.5", { above: 0 }, "failing", "-3.5 is under the limit of 0"],
  ["1e3", { below: 100 }, "failing"],
  ["7", { above: 5, below: 6 }, "failing"],
  ["", { below: 100 }, "unknown", "no number"],
  ["NaN", { below: 100 }, "unknown", "no number"],
  ["1,200", { below: 100 }, "unknown", "2 numbers"],
  ["no such device sda1", { below: 100 }, "unknown", "no number"],
  [DF, { below: 90 }, "unknown", "extract"],
  ["notAfter=Mar  1 10:00:00 2027 GMT", { above: 14 }, "unknown", "extract"],
  [DF, { extract: "(\\d+)%", below: 90 }, "failing", "95 is over the limit of 90"],
  [DF, { extract: "(\\d+)% /$", below: 90 }, "healthy"],
  [DF, { extract: "(\\d+) inodes", below: 90 }, "unknown", "matches nothing"],
  ['{"a":[{"n":1},{"n":9}]}', { json: "a[0].n", below: 5 }, "healthy"],
  ['{"a":[{"n":1},{"n":9}]}', { json: "$.a[*].n", below: 5 }, "failing"],
  ['{"a":[{"n":1},{}]}', { json: ".a[].n", below: 5 }, "unknown", "no value"],
  ['{"a":[]}', { json: "a.length", equals: 0 }, "healthy"],
  ['{"a.b":true}', { json: '["a.b"]', equals: true }, "healthy"],
  ['{"a":null}', { json: "a", below: 5 }, "unknown"],
  ["{}", { json: "constructor", not_matches: "x" }, "unknown"],
  ["<html>", { json: "a", equals: 1 }, "unknown", "not JSON"],
  ["active\r\n", { equals: "active" }, "healthy"],
  ["inactive\n", { equals: "active" }, "failing"],
  ["", { equals: 0 }, "failing"],
  ["one\r\nok\r\n", { matches: "^ok$" }, "healthy"],
  ["", { matches: "ok" }, "failing"],
  ["a\nfatal: b", { not_matches: "(?i)FATAL" }, "failing", "fatal"],
  ["", { not_matches: "FATAL" }, "healthy"],
])("%j with %j is %s", (output, expectation, state, reason = "") => {
  const judgement = judgeOutput(output, expectation);
  expect(judgement.state).toBe(state);
  expect(judgement.reason ?? "").toContain(reason);
});

it("compares any number as a number, and never passes text without one", () => {
  const number = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(
      number,
      number,
      (value, below) => (judgeOutput(`${value}\n`, { below }).state === "healthy") === value < below,
    ),
  );
  fc.assert(fc.property(fc.string(), (text) => judgeOutput(text.replace(/\d/g, ""), { below: 1 }).state === "unknown"));
});

it.each([
  ["*/5 * * * *", "10:05:20", undefined],
  ["*/5 * * * *", "11:00:00", "This run is 55 minutes late, so nothing was checked for 60 minutes."],
  ["0 * * * *", "11:00:00", undefined],
])("after a run at 10:00 on %s, one at %s says %s", (cron, time, sentence) => {
  const at = (clock) => Date.parse(`2026-03-01T${clock}Z`);
  const gap = gapSince({ ranAt: at("10:00:01") }, { cron, timezone: "UTC" }, at(time));
  expect(gap && gapWarning(gap)).toBe(sentence);
});

it.each([
  ["71%", { below: 90 }, "71 (limit 90)"],
  ["200", { above: 199, below: 400 }, "200"],
  [DF, { extract: "(\\d+)%", below: 99 }, "2 values, the worst 95 (limit 99)"],
  [DF, { not_matches: "FATAL" }, "3 lines"],
  ["", { not_matches: "FATAL" }, "no output"],
  ["91%", { below: 90 }, undefined],
])("%j with %j has seen %s", (output, expectation, seen) => {
  expect(judgeOutput(output, expectation).seen).toBe(seen);
});
