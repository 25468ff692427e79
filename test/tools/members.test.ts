import fc from "fast-check";
import { expect, it } from "vitest";
import { createRedactor } from "../../src/core/evidence/redact.ts";
import { buildPlaybook } from "../../src/playbook/build.ts";
import { localFiles } from "../../src/playbook/files.ts";
import { promptSourceOf, quoteOf } from "../../src/tools/checks/evidence.ts";
import { judgeOutput } from "../../src/tools/checks/expect.ts";
import { runChecks } from "../../src/tools/checks/run.ts";
import { scopeOf } from "../../src/tools/checks/scope.ts";
import { createExecutor } from "../../src/tools/executor.ts";
import { runContext } from "../support/context.ts";
import { scratch } from "../support/scratch.ts";

const namesOf = (output, expectation) => judgeOutput(output, expectation).members.map(({ name }) => name);
const ANY = { not_matches: ".+" };

/** `N` stands for a number that drifts. */
it.each([
  ["/dev/sda1 NG N N 40% /\n/dev/sdb1 NG N.NG N 95% /data", { extract: "(\\d+)%", below: 90 }, ["/dev/sdb1 /data"]],
  ["tmpfs N N N 99% /run\ntmpfs N N N 95% /tmp", { extract: "(\\d+)%", below: 90 }, ["tmpfs /run", "tmpfs /tmp"]],
  ["shop/checkout: Running, N restarts\nops/report-job: Pending", ANY, ["shop/checkout", "ops/report-job"]],
  ["web-7d9f 0/1 Error N (Nm ago) NdNh\nweb-0 1/1 Running 0 Nd", { not_matches: "Error|Crash" }, ["web-7d9f"]],
  ["shop web-1 0/1 Error N Nm\nshop web-2 0/1 Pending N Nm", ANY, ["shop web-1", "shop web-2"]],
  ["10.0.0.1 down for Ns\n10.0.0.2 down for Ns\ndb up", { not_matches: "down" }, ["10.0.0.1", "10.0.0.2"]],
  ["db:5432 down\ndb:5433 down", { not_matches: "down" }, ["db:5432", "db:5433"]],
  ["worker 1 stuck for N minutes\nworker 2 stuck for N days", { not_matches: "stuck" }, ["worker 1", "worker 2"]],
  ["mail=9N\nsms=9N\npush=1", { extract: "=(\\d+)", below: 9 }, ["mail", "sms"]],
  ["mail:9N\nsms:9N", { extract: ":(\\d+)", below: 9 }, ["mail", "sms"]],
  ["mail,9N\nsms,9N", { extract: ",(\\d+)", below: 9 }, ["mail", "sms"]],
  ["9N mail\n9N 短信", { extract: "^\\d+", below: 9 }, ["mail", "短信"]],
  ["9N waiting in mail", { extract: "(?<value>\\d+) waiting in (?<name>.+)", below: 9 }, ["mail"]],
  [
    "2026-01-02T03:04:05.NZ ERROR timeout after Nms id=4fa9c0deN\n2026-01-02T03:04:06.NZ ERROR timeout after Nms id=77a9c0deN",
    { not_matches: "ERROR" },
    ["ERROR timeout after id"],
  ],
  ["mail stuck N\nsms stuck N", { not_matches: "." }, ["mail stuck", "sms stuck"]],
  ["pod: a is gone\npod: b is gone", ANY, ["pod: a is gone", "pod: b is gone"]],
  ['{"q":[{"name":"mail","n":9N},{"name":"sms","n":1}]}', { json: "q[*].n", below: 9 }, ["mail"]],
  ['[{"metadata":{"namespace":"a","name":"b"},"ok":false}]', { json: "[*].ok", equals: true }, ["a/b"]],
  ['{"db":{"up":false},"cache":{"up":true}}', { json: "*.up", equals: true }, ["db"]],
  ['[{"name":"a"},{"name":"b","n":9N}]', { json: "[*].n", below: 9 }, ["a", "b"]],
  ["[1,9N]", { json: "[*]", below: 9 }, ["#2"]],
  ["9N", { below: 9 }, [""]],
])("%j with %j has the members %j, whatever the numbers", (output, expectation, names) => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 99999 }), (number) => {
      expect(namesOf(output.replaceAll("N", String(number)), expectation)).toEqual(names);
    }),
    { numRuns: 10 },
  );
});

it("gives each member its own reason, value and line, and names the first in the check's reason", () => {
  expect(judgeOutput("/ 40%\n/data 95%\n/logs 99%", { extract: "(\\d+)%", below: 90 })).toMatchObject({
    reason: "/data: 95 is over the limit of 90, and 1 more",
    isComplete: true,
    members: [
      { name: "/data", reason: "95 is over the limit of 90", value: "95", line: 2 },
      { name: "/logs", reason: "99 is over the limit of 90", value: "99", line: 3 },
    ],
  });
});

it("says when it has not seen every member", () => {
  const many = Array.from({ length: 2001 }, (_, index) => `pod-${index}: gone`).join("\n");
  expect(judgeOutput(many, ANY)).toMatchObject({
    isComplete: false,
    members: { length: 2000 },
    leftOut: many.split("\n").length - 2000,
  });
  expect(judgeOutput("<html>", { json: "*.up", equals: true }).isComplete).toBe(false);
});

it.each([
  ["1.2k", { below: 500 }, "failing"],
  ["1.2 k", { below: 500 }, "failing"],
  ["120 kB", { below: 500 }, "healthy"],
  ["1.2k", { above: 500 }, "healthy"],
  ["1.2G", { below: 500 }, "unknown"],
  ["1.5GiB", { below: 500 }, "unknown"],
  ["12G", { above: 10 }, "healthy"],
  ["512MB", { below: 900 }, "healthy"],
  ["250ms", { below: 500 }, "healthy"],
])("%s with %j is %s", (output, expectation, state) => {
  expect(judgeOutput(output, expectation).state).toBe(state);
});

it.each([
  ["a PlumOrchard7\nb fine", { not_matches: "Plum\\w+" }],
  ["a PlumOrchard7", { extract: "(?<name>Plum\\w+)(?<value>7)", below: 1 }],
  ["a PlumOrchard7", { extract: "a (\\w+)", equals: "ok" }],
  ['{"PlumOrchard7":{"up":"PlumOrchard7"}}', { json: "*.up", equals: "ok" }],
  ['[{"name":"PlumOrchard7","up":false}]', { json: "[*].up", equals: true }],
])("judges %j as printed, and repeats no secret", (printed, expectation) => {
  const judgement = judgeOutput(printed, expectation, { shown: createRedactor({}, ["PlumOrchard7"])(printed) });
  expect(judgement.state).toBe("failing");
  expect(JSON.stringify(judgement)).not.toContain("Plum");
});

async function readingOf(output, check, env = {}) {
  const cwd = scratch({ out: output });
  const commands = { show: { run: "cat -- ${{ file }}", params: { file: { type: "path", default: "out" } } } };
  const text = JSON.stringify({ commands, checks: { it: { call: "show", ...check } } });
  const playbook = await buildPlaybook("p.yml", text, localFiles(cwd));
  const context = runContext({ env: { PATH: process.env.PATH, ...env }, cwd });
  const [reading] = await runChecks(createExecutor(context, playbook), playbook.checks, context);
  return { ...reading, scope: scopeOf(playbook, context) };
}

it("sees what redaction hides", async () => {
  const reading = await readingOf("token=EXPIRED-2026-11-30", { expect: { not_matches: "EXPIRED" } });
  expect(reading).toMatchObject({ state: "failing", output: "token=[redacted]" });
});

it("carries the value, the real arguments, the severity and the links", async () => {
  const check = { with: { file: "${{ env.FILE }}" }, severity: "critical", runbook: "https://wiki.example.com/a" };
  expect(await readingOf("7\n", { ...check, expect: { below: 9 } }, { FILE: "./out" })).toMatchObject({
    state: "healthy",
    value: "7",
    checked: "file=./out",
    scope: "FILE=./out",
    severity: "critical",
    runbook: "https://wiki.example.com/a",
  });
});

const chatter = (length) => "all is well, and has been for a while\n".repeat(length);

it.each([
  [`${chatter(99)}FATAL one\n${chatter(100)}`, ["FATAL one"]],
  [`${chatter(99)}FATAL one\n${chatter(300)}FATAL two\n${chatter(300)}`, ["FATAL one", "FATAL two"]],
  [`${"word ".repeat(950)}FATAL one ${"word ".repeat(10)}`, ["FATAL one"]],
  [`first\n${"word ".repeat(950)}FATAL one ${"word ".repeat(900)}\nlast`, ["FATAL one"]],
])("cuts output %# around what failed, and says so", async (output, parts) => {
  const reading = await readingOf(output, { expect: { not_matches: "FATAL" } });
  for (const shown of [quoteOf(reading), promptSourceOf(reading).pick(3000)].map((each) => JSON.stringify(each))) {
    for (const part of parts) expect(shown).toContain(part);
  }
  expect(JSON.stringify(quoteOf(reading))).toMatch(/cut from \d+ lines|…/);
});
