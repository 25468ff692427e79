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
  const failed = new Map<string, Failure>();
  const passed: string[] = [];
  let tests = 0;
  const parser = caseParser((test, suite, tool) => {
    const key = `${suite}\n${test.file}\n${test.owner}\n${test.name}`;
    // A test that stands twice was retried, and its last attempt decides.
    const earlier = failed.get(key);
    if (!earlier) tests++;
    if (test.outcome === "passed") passed.push(detach(redact(nameOf(test))));
    if (test.outcome === "passed" && earlier) earlier.passedOnRetry = true;
    if (test.outcome !== "passed" && test.outcome !== "skipped") failed.set(key, failureOfCase(test, tool, redact));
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
  return { tests, failures: [...failed.values()], passed, warnings: [] };
}

function caseParser(onCase: (test: TestCase, suite: string | undefined, tool: string) => void): SaxesParser {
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
    const test = format.read(element, parent);
    if (test) onCase(test, `${parent.attributes.name} ${parent.attributes.hostname}`, format.tool);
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
