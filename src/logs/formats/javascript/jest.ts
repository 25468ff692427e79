import { type Block, blocks, joined, outcomes, outdented } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { failedFile, failedTest, namePattern, THROWN, thrownAt, wholePath } from "./errors.ts";

/** A project's display name may stand before the file. The reporter for Actions has a heading of its own. */
const FILE = /^(?:(?:FAIL|PASS) +(\S.{0,80}? )??|(?:##\[group\])?Errors thrown in )(\S+\.\w+)(?: \([^)]*\))?$/;
const TITLE = /^● (?!Console$|process\.exit|Cannot log after|(?:Validation|Deprecation) Warning)(\S.*)/;

export const jest: Format = {
  tool: "Jest",
  ecosystem: "JavaScript",
  cues: ["● ", " LOGGING RETRY ERRORS "],
  read(lines) {
    const failed = blocks(lines, FILE, /^Test Suites: /).flatMap(({ groups: [label, file], body }) =>
      blocks(withoutStrays(body), TITLE, outdented).map((block) => failureIn(wholePath(label, file, body), block)),
    );
    return [...failed, ...retried(lines, failed), ...failedRun(lines)];
  },
  count: (message) => (/^Tests: +\d+ (?:passed|failed|skipped|todo)/.test(message) ? outcomes(message) : undefined),
};

/** Jest reports on standard error. A line of standard output may land in the middle of a failure, with no indent. */
function withoutStrays(lines: OutputLine[]): OutputLine[] {
  const isStray = ({ message, indent }: OutputLine, at: number) =>
    message !== "" &&
    indent === 0 &&
    !TITLE.test(message) &&
    lines.slice(at + 1, at + 3).some((next) => next.indent === 4);
  return lines.filter((line, at) => !isStray(line, at));
}

function failureIn(file: string, { head, body, groups: [title] }: Block): Reported {
  // Jest takes a plain path as a pattern.
  const run = ["npx", "jest", ...(/[()[\]{}+*?^$|]/.test(file) ? ["--runTestsByPath"] : []), file];
  if (title !== "Test suite failed to run") {
    const reproduce = [...run, "-t", namePattern(title.replaceAll(" › ", " "))];
    return { ...failedTest(head, body, file), subject: `${file} › ${title}`, reproduce };
  }
  // A page of general advice stands above a syntax error.
  const isAdvice = body.some(({ message }) => message === "Jest encountered an unexpected token");
  const start = isAdvice ? body.findIndex(({ message }) => THROWN.test(message)) : 0;
  return {
    ...failedFile(head, body.slice(Math.max(0, start))),
    subject: file,
    block: [head, ...body],
    reproduce: run,
  };
}

/** With `logErrorsBeforeRetry`, each attempt that failed is logged under the test's own name, with no file. */
function retried(lines: OutputLine[], failed: Reported[]): Reported[] {
  const names = new Set(failed.map(({ subject = "" }) => subject.split(" › ").slice(1).join(" ")));
  if (!lines.some(({ message }) => message.startsWith("Test Suites: "))) return [];
  return blocks(lines, /^LOGGING RETRY ERRORS +(.+)/, /^(?:FAIL|PASS) /)
    .filter(({ groups: [name] }) => !names.has(name))
    .map(({ head, body, groups: [name] }) => ({
      ...failedTest(head, body.slice(1)),
      subject: name,
      passedOnRetry: true,
    }));
}

function failedRun(lines: OutputLine[]): Reported[] {
  return [
    ...blocks(lines, /^● +(process\.exit called with "[1-9]\d*"|Cannot log after tests are done)/, outdented).map(
      ({ lines: block, groups: [error] }): Reported => ({
        category: "test",
        error,
        place: thrownAt(block),
        block,
        weak: "logged",
      }),
    ),
    ...blocks(lines, /^● Validation Error:$/, /^Configuration Documentation/).map(
      ({ lines: block, body }): Reported => ({
        category: "configuration",
        subject: "Jest's configuration",
        error: joined(body, 2),
        block,
      }),
    ),
  ];
}
