// What formats share for reading a tool's output. Each function is linear in the lines that it returns or passes over.
import type { Counts, OutputLine } from "./format.ts";

/** The groups of a match. One that took no part is empty, so a format needs no defaults. */
type Groups = [string, string, string, string, string, string, string, string];

export interface Block {
  head: OutputLine;
  /** The groups of the pattern that opened it. */
  groups: Groups;
  /** The lines below the head, less blank ones at the end. */
  body: OutputLine[];
  /** The head and the body. */
  lines: OutputLine[];
  /** The head's index. */
  at: number;
}

/** A pattern for a line's message, or a test of the line and the block's head. */
export type End = RegExp | ((line: OutputLine, head: OutputLine) => boolean);

/** Each line whose message matches `start`, with those below it up to the next such line or the first that is an `end`. */
export function blocks(lines: OutputLine[], start: RegExp, end?: End): Block[] {
  const isEnd = end instanceof RegExp ? ({ message }: OutputLine) => end.test(message) : end;
  const found: Block[] = [];
  let open: Block | undefined;
  // Formats call this many times on every line, mostly before V8 has optimised an iterator away.
  lines.forEach((line, at) => {
    const groups = start.test(line.message) && groupsOf(line.message, start);
    if (groups) {
      open = { head: line, groups, body: [], lines: [], at };
      found.push(open);
    } else if (open && isEnd?.(line, open.head)) open = undefined;
    else open?.body.push(line);
  });
  for (const block of found) {
    while (block.body.at(-1)?.message === "") block.body.pop();
    block.lines = [block.head, ...block.body];
  }
  return found;
}

/** Each matching line, as a block with no body. */
export function matches(lines: OutputLine[], pattern: RegExp): Block[] {
  return blocks(lines, pattern, () => true);
}

/** Ends a block at the first line with text that is indented no further than its head. */
export function outdented(line: OutputLine, head: OutputLine): boolean {
  return line.message !== "" && line.indent <= head.indent;
}

/** Ends a block at a blank line. */
export function blank(line: OutputLine): boolean {
  return line.message === "";
}

/** The groups of the first line that matches. */
export function firstMatch(lines: OutputLine[], pattern: RegExp): Groups | undefined {
  const line = lines.find(({ message }) => pattern.test(message));
  return line && groupsOf(line.message, pattern);
}

export function groupsOf(text: string, pattern: RegExp): Groups | undefined {
  const match = pattern.exec(text);
  return match ? (Array.from({ length: 8 }, (_, at) => match[at + 1] ?? "") as Groups) : undefined;
}

/** The messages of the first `most` lines that have text, as one line. */
export function joined(lines: OutputLine[], most = 6): string {
  return lines
    .map(({ message }) => message)
    .filter(Boolean)
    .slice(0, most)
    .join(" ");
}

const ASSERTION =
  /^(?:assert|expect|Failed:|Failed asserting)|Assertion|ComparisonFailure|ExpectationNotMet|ExpectationFailed|\bAssert\.|\bexpect\(|\b[Ee]xpected\b.{0,400}\b(?:but|got|to|actual|received)\b/;
const EXCEPTION =
  /(?:Error|Exception|Exit|Refused|Timeout|NotFound|DoesNotExist)\b|^panic|^[\w.:\\]{1,200}[a-z][A-Z]\w{1,80}: /;

/** Whether a test died of an exception. When in doubt it is an assertion, so that failures are not merged wrongly. */
export function testEnding(error: string): "assertion" | "exception" {
  return EXCEPTION.test(error) && !ASSERTION.test(error) ? "exception" : "assertion";
}

/** Reads "3 passed, 1 failed, 2 skipped" and its like. */
export function outcomes(message: string): Counts {
  const failed = amount(message, /\b(\d+) (?:fail|error|cancelled)/gi);
  const skipped = amount(message, /\b(\d+) (?:skip|todo|pending|ignored|xfailed|deselected)/gi);
  return { ran: amount(message, /\b(\d+) pass/gi) + failed, failed, skipped };
}

/** For a runner whose total includes the tests that it skipped. */
export function outOf(total: number, failed: number, skipped: number): Counts {
  return { ran: total - skipped, failed, skipped };
}

/** The sum of the first group of each match of a global pattern. */
export function amount(message: string, pattern: RegExp): number {
  return [...message.matchAll(pattern)].reduce((total, match) => total + Number(match[1]), 0);
}
