import { blocks, firstMatch, matches, outcomes } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { ownPath } from "../../places.ts";
import { failedFile, failedTest, namePattern, wholePath } from "./errors.ts";

/** A project's name may stand before the file. */
const TITLE = /^FAIL +(\S.{0,80}? )??(\S+\.\w+)(?::\d+)?(?: > (.+)| \[ .+ \])$/;
const RULE = /^⎯{2,}/;
/** These go to standard output and failures to standard error, so a log may have them in the middle of a failure. */
const PROGRESS = /^(?:Test Files|Tests|Errors|Start at|Duration|Snapshots|Type Errors) {2}|^[✓↓] /;
const UNHANDLED = /^⎯+ (?:Unhandled Rejection|Uncaught Exception|Unhandled Error|Startup Error) ⎯+$/;
const RETRIED = /^✓ (?:\|\S+\| | \S+ {2})?(.+?)(?: \d+ms)? \(retry x\d+\)/;

export const vitest: Format = {
  tool: "Vitest",
  ecosystem: "JavaScript",
  cues: ["⎯⎯", "(retry x"],
  read: (lines) => [
    ...failedTests(lines),
    ...blocks(withoutProgress(lines), UNHANDLED, RULE).map(({ head, body }) => {
      const [file] = firstMatch(body, /^This error originated in "(.+?)" test file/) ?? [];
      return { ...failedFile(head, body), reproduce: file ? ["npx", "vitest", "run", file] : undefined };
    }),
    ...matches(lines, RETRIED).map(
      ({ head, groups: [subject] }): Reported => ({ ...failedTest(head, []), subject, passedOnRetry: true }),
    ),
  ],
  folder: /^RUN +v\d\S* (\S+)$/,
  count: (message) => (/^Tests +\d+ (?:passed|failed|skipped|todo)/.test(message) ? outcomes(message) : undefined),
};

function withoutProgress(lines: OutputLine[]): OutputLine[] {
  return lines.filter(({ message }) => !PROGRESS.test(message));
}

/** Tests with one error are listed together above it. */
function failedTests(lines: OutputLine[]): Reported[] {
  const found: Reported[] = [];
  let error: OutputLine[] = [];
  for (const { head, body, groups } of blocks(withoutProgress(lines), TITLE, RULE).reverse()) {
    const [label, path, name] = groups;
    if (body.length > 0) error = body;
    const file = wholePath(label, path, error);
    const project = file === ownPath(path) ? label.replaceAll("|", "").trim() || undefined : undefined;
    const run = ["npx", "vitest", "run", file];
    const title = namePattern(name.split(" > ").at(-1) ?? name);
    found.push(
      name
        ? { ...failedTest(head, error, file), project, subject: `${file} > ${name}`, reproduce: [...run, "-t", title] }
        : { ...failedFile(head, error), project, subject: file, reproduce: run },
    );
  }
  return found.reverse();
}
