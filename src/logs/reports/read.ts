import { pipeline, type Readable } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { SaxesParser } from "saxes";
import { messageOf, UsageError } from "../../core/errors.ts";
import type { Redact } from "../../core/evidence/redact.ts";
import { oneLine } from "../../core/report/inert.ts";
import { detach } from "../detach.ts";
import type { Failure } from "../failure.ts";
import { failureOfCase, nameOf } from "./failed-case.ts";
import { REPORT_FORMATS } from "./formats.ts";
import type { Element, ReportFormat, TestCase } from "./report-format.ts";

const MAX_DEPTH = 100;
const MAX_CHILDREN = 1000;
const MAX_ERRORS = 20;

/** Such a name belongs to one test, so a second case with it is a retry. Two tests can share a title such as `[1] EUR`. */
const IDENTIFIER = /^[\p{L}_][^\s([]*(?:$|[([])/u;

/** Runners copy colour codes and other controls into their reports, which XML forbids, and some open with a blank line. */
const HARMLESS = /disallowed character\.|malformed character entity|XML declaration must be at the start/;

export interface TestReport {
  tests: number;
  failures: Failure[];
  /** The names of the tests that passed. See `isPassedInReport`. */
  passed: string[];
  /** Each says which file of several could not be read, and why. */
  warnings: string[];
}

/** XML of another kind, such as a build file that lies beside the reports. */
export class NotATestReport extends UsageError {}

/** Streams a JUnit, TRX, NUnit or xUnit report. It counts test cases rather than trusting a suite's totals. */
export async function readTestReport(bytes: Readable, redact: Redact): Promise<TestReport> {
  const failed = new Map<string, Failure[]>();
  const passed: string[] = [];
  let tests = 0;
  const parser = caseParser((results, suite, tool) => {
    const [test] = results;
    if (!test) return;
    const key = `${suite}\n${test.file}\n${test.owner}\n${test.name}`;
    const earlier = failed.get(key) ?? [];
    const isRetry = earlier.length > 0 && IDENTIFIER.test(test.name);
    if (!isRetry) tests++;
    if (test.outcome === "skipped") return;
    if (test.outcome === "passed") {
      passed.push(detach(redact(nameOf(test))));
      for (const failure of isRetry ? earlier : []) failure.passedOnRetry = true;
      return;
    }
    const failures = results.map((result) => failureOfCase(result, tool, redact));
    // An attempt that fails again takes the place of the one before. A teardown that fails after its test does not.
    const isAgain = ({ error, place }: Failure) =>
      failures.some((one) => one.error === error || (isRetry && one.place?.line === place?.line && !isTeardown(test)));
    failed.set(
      key,
      [...earlier.filter((one) => !isAgain(one)).map((one) => ({ ...one, passedOnRetry: false })), ...failures].slice(
        0,
        MAX_ERRORS,
      ),
    );
  });
  try {
    // An error reaches the reader through the last stream, so the callback has nothing to do.
    for await (const text of pipeline(bytes, new DecodeStream({ defaultEncoding: "utf-8" }), () => {}))
      parser.write(text);
    parser.close();
  } catch (error) {
    if (error instanceof UsageError || (error as NodeJS.ErrnoException).code) throw error;
    throw new UsageError(`This is not a valid XML test report: ${oneLine(messageOf(error), 120)}`);
  }
  return { tests, failures: [...failed.values()].flat(), passed, warnings: [] };
}

function isTeardown({ message = "" }: TestCase): boolean {
  return /tear ?down|after ?(?:each|all)|clean ?up/i.test(message);
}

function caseParser(onCase: (results: TestCase[], suite: string | undefined, tool: string) => void): SaxesParser {
  const open: Element[] = [];
  let format: ReportFormat | undefined;
  /** How many elements are open around the case that is being read. */
  let caseDepth = Number.POSITIVE_INFINITY;
  const parser = new SaxesParser();
  const addText = (text: string) => {
    const element = open.at(-1);
    if (element && open.length > caseDepth && !/^(?:system-|StdOut|output)/.test(element.name)) element.text += text;
  };
  parser.on("error", (error) => {
    if (!HARMLESS.test(error.message)) throw error;
  });
  parser.on("opentag", ({ name, attributes }) => {
    format ??= formatOf(name);
    const element = { name, attributes, children: [], text: "" };
    const siblings = open.length > caseDepth ? open.at(-1)?.children : undefined;
    if (siblings && siblings.length < MAX_CHILDREN) siblings.push(element);
    if (!siblings && format.cases.includes(name)) caseDepth = open.length;
    if (open.push(element) > MAX_DEPTH) throw new Error(`it nests deeper than ${MAX_DEPTH} elements`);
  });
  parser.on("closetag", () => {
    const [element, parent] = [open.pop(), open.at(-1)];
    if (open.length !== caseDepth || !format || !element || !parent) return;
    caseDepth = Number.POSITIVE_INFINITY;
    onCase(format.read(element, parent), `${parent.attributes.name} ${parent.attributes.hostname}`, format.tool);
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  return parser;
}

function formatOf(root: string): ReportFormat {
  const format = REPORT_FORMATS.find(({ roots }) => roots.includes(root));
  if (!format)
    throw new NotATestReport(`This is not a JUnit, TRX, NUnit or xUnit report: its root is <${oneLine(root, 60)}>`);
  return format;
}
