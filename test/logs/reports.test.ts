import { Readable } from "node:stream";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { expect, it } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import { textSource } from "../../src/core/evidence/source.ts";
import { analyseLog } from "../../src/logs/analyse.ts";
import { mergeFailures } from "../../src/logs/reports/merge.ts";
import { readTestReport } from "../../src/logs/reports/read.ts";
import { readZippedReports } from "../../src/logs/reports/zipped.ts";

const same = (text) => text;
const XML = `<?xml version="1.0"?>
<testsuites><testsuite failures="9"><testsuite>
  <testcase classname="shop.CartTest" name="adds"><failure message="3 &lt; 4"><![CDATA[AssertionError
    at shop.CartTest.adds(CartTest.java:12)]]></failure></testcase>
  <testcase classname="shop.CartTest" name="税"><error type="NullPointerException"/></testcase>
  <testcase name="retried"><flakyFailure message="once"/></testcase>
  <testcase name="skipped"><skipped/></testcase>
</testsuite></testsuite></testsuites>`;

const read = (xml) => readTestReport(Readable.from([Buffer.from(xml)]), same);
const artifact = (files) => readZippedReports(Readable.from([Buffer.from(zipSync(files))]), same);
const suite = (cases) => `<testsuite name="cart">${cases}</testsuite>`;
const failing = (message, name = "adds") => `<testcase name="${name}"><failure message="${message}"/></testcase>`;
const declared = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>${suite(failing("café"))}`;

it.each([XML, `\ufeff\r\n${XML.replaceAll("\n", "\r\n")}`])("counts test cases, not a suite's totals", async (xml) => {
  expect(await read(xml)).toMatchObject({
    tests: 4,
    failures: [
      { subject: "shop.CartTest.adds", error: "3 < 4", place: { path: "shop/CartTest.java", line: 12 } },
      { subject: "shop.CartTest.税", error: "NullPointerException" },
      { subject: "retried", error: "once", passedOnRetry: true },
    ],
  });
});

it.each([
  ["a NUL", suite(failing("caf&#0;é"))],
  ["raw colours", suite(failing("\x1b[31mcafé\x1b[0m"))],
  ["escaped colours", suite(failing("&#27;[31mcafé&#x1B;[0m"))],
  ["ISO-8859-1", Buffer.from(declared("ISO-8859-1"), "latin1")],
  ["UTF-16", Buffer.from(`\ufeff${declared("UTF-16")}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${declared("UTF-16")}`, "utf16le").swap16()],
  ["an error of the suite itself", suite('<error message="café"/>')],
])("reads a report with %s", async (_, xml) => {
  expect((await read(xml)).failures).toMatchObject([{ error: "café" }]);
});

const TRACE = "at Shop.CartTests.Adds() in /home/runner/work/app/app/CartTests.cs:line 9";
const FAILURE = `<failure><message>Expected: 3\nActual: 4</message><stack-trace>${TRACE}</stack-trace></failure>`;
it.each([
  `<TestRun><Results><UnitTestResult testName="Shop.Adds" outcome="Failed"><Output><ErrorInfo><Message>Expected: 3\nActual: 4</Message>
    <StackTrace>${TRACE}</StackTrace></ErrorInfo></Output></UnitTestResult><UnitTestResult testName="b" outcome="Passed"/></Results></TestRun>`,
  `<test-run><test-suite><failure/><test-case name="Adds" fullname="Shop.Adds" result="Failed">${FAILURE}</test-case><test-case name="b" result="Passed"/></test-suite></test-run>`,
  `<test-results><test-case name="Shop.Adds" result="Failure" success="False">${FAILURE}</test-case><test-case name="b" result="Inconclusive" success="False"/></test-results>`,
  `<assemblies><assembly><errors/><test name="Shop.Adds" result="Fail">${FAILURE}</test><test name="b" result="Skip"/></assembly></assemblies>`,
])("reads .NET report %#", async (xml) => {
  expect(await read(xml)).toMatchObject({
    tests: 2,
    failures: [{ subject: "Shop.Adds", error: "Expected: 3 Actual: 4", place: { path: "CartTests.cs", line: 9 } }],
  });
});

it("takes a test that fails and then passes for a retry, and not the reverse", async () => {
  const cases = `${failing("slow", "a")}<testcase name="a"/><testcase name="b"/>${failing("4", "b").repeat(2)}`;
  expect((await read(suite(cases))).failures).toMatchObject([
    { subject: "a", passedOnRetry: true },
    { subject: "b", passedOnRetry: false },
  ]);
});

it("counts a failure that both the log and a report hold once", async () => {
  const { failures } = await analyseLog(
    textSource("log", "FAILED tests/test_a.py::TestCart::test_sum - assert 4 ==" + "..."),
  );
  const cases = ["a", "b"].map(
    (file) =>
      `<testcase classname="tests.test_${file}.TestCart" name="test_sum"><failure message="assert 4 == 3"/></testcase>`,
  );
  expect(mergeFailures(failures, (await read(suite(cases.join("")))).failures)).toMatchObject([
    { tool: "pytest", error: "assert 4 == 3", identity: failures[0].identity },
    { subject: "tests.test_b.TestCart.test_sum" },
  ]);
});

it.each([
  ["<html></html>", /root is <html>/],
  ["", /not a valid XML test report/],
  [`<testsuite>${"<a>".repeat(200)}`, /deeper than 100/],
  ['<!DOCTYPE t [<!ENTITY x SYSTEM "other.xml">]><testsuite>&x;</testsuite>', /undefined entity/],
])("refuses case %#", async (xml, words) => {
  await expect(read(xml)).rejects.toThrow(words);
});

it("gives a damaged report a clear error or a result, never a crash", async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(XML.length), fc.nat(20), fc.string(), (at, length, text) =>
      read(XML.slice(0, at) + text + XML.slice(at + length)).then(
        ({ tests }) => tests <= 4,
        (error) => error instanceof UsageError,
      ),
    ),
  );
});

it("adds up the reports of an artifact, and stops at one that unpacks past the limit", async () => {
  const files = { "a.xml": strToU8(XML), "../b.XML": strToU8(XML), "pom.xml": strToU8("<project/>") };
  expect(await artifact(files)).toMatchObject({ tests: 8 });
  await expect(artifact({ "a.xml": [new Uint8Array(51 * 2 ** 20), { level: 1 }] })).rejects.toThrow(/more than 50 MB/);
});

it("lets a report's test stand for a log that has only a wrapper", async () => {
  const log = await analyseLog(textSource("log", "make: *** [Makefile:2: test] Error 1"));
  expect(mergeFailures(log.failures, (await read(suite(failing("no cart")))).failures)).toMatchObject([
    { subject: "adds" },
  ]);
});

it.each([
  ["namesakes", suite(`${failing("no rate", "[1] EUR")}<testcase name="[1] EUR"/>`), ["no rate"]],
  [
    "a test and then its teardown",
    suite(`${failing("assert 1")}<testcase name="adds"><error message='failed on teardown with "locked"'/></testcase>`),
    ["assert 1", "locked"],
  ],
  [
    "a case with several errors",
    suite('<testcase name="a"><error message="two"/><failure message="one"/><error message="three"/></testcase>'),
    ["one", "two", "three"],
  ],
  [
    "a message that repeats the title",
    suite('<testcase name="adds up"><failure message="adds up">TypeError: no cart</failure></testcase>'),
    ["TypeError: no cart"],
  ],
  [
    "a test host that crashed",
    '<TestRun><ResultSummary><RunInfos><RunInfo outcome="Warning"><Text>slow</Text></RunInfo><RunInfo outcome="Error"><Text>Test host process crashed</Text></RunInfo></RunInfos></ResultSummary></TestRun>',
    ["Test host process crashed"],
  ],
  [
    "a test that cannot run",
    '<test-results><test-case name="A" result="NotRunnable"><reason><message>No arguments</message></reason></test-case></test-results>',
    ["No arguments"],
  ],
  [
    "a suite's own teardown",
    '<test-run><test-suite name="A" site="Child"><failure><message>One or more child tests had errors</message></failure><test-suite name="B" site="TearDown"><failure><message>TearDown : locked</message></failure></test-suite></test-suite></test-run>',
    ["TearDown : locked"],
  ],
])("blames every failure of %s", async (_, xml, errors) => {
  expect((await read(xml)).failures).toMatchObject(errors.map((error) => ({ error, passedOnRetry: false })));
});

it.each([
  ["ModuleNotFoundError: No module named 'lxml'", expect.stringContaining("provides `lxml`")],
  ["RuntimeError: DATABASE_URL is not set", "Set `DATABASE_URL` for this step."],
  ["expected 'DATABASE_URL is not set' to be empty", undefined],
])("gives a reported test a remedy only if the job lacks something: %s", async (message, advice) => {
  const { failures } = await read(suite(failing(message)));
  const cut = { ...failures[0], error: "", advice: undefined };
  expect([failures[0].advice, mergeFailures([cut], failures)[0].advice]).toEqual([advice, advice]);
});
