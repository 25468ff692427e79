import * as z from "zod";
import { oneLine } from "../../../core/report/inert.ts";
import { isLockFile, isTestFile, manifestKindOf } from "../../../playbook/protected-files.ts";
import { addedLineNumbers, type Change, type Patch } from "./patch.ts";

/** A new line of code that holds a test's own values, as code written for that one test would. */
export const CopiedLiteral = z.object({ path: z.string(), line: z.number(), text: z.string(), test: z.string() });
export type CopiedLiteral = z.infer<typeof CopiedLiteral>;

const MAX_SHOWN = 5;
/** A test's input and its expected value lie within so many lines of each other. */
const TEST_LINES = 8;
const LITERAL = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`\n]*)`|(?<![\w.])(\d+(?:\.\d+)?)(?!\w)/g;
const PICKS_A_VALUE =
  /[!=]==?|\b(?:case|when|equals?|Equals?|in|includes|startswith|startsWith)\b|^\s*["'\d(].*(?::|=>)/;
const RETURNS_A_VALUE = /(?:\breturn|=>)\s+[-[({]*["'`\d][^a-z]{0,500}$|(?:\breturn|=>)\s+(["'`]).{0,500}\1[;,]?\s*$/;
const SAYS_NOTHING = /^\s*(?:\/\/|#|\*|import\b|from\b)/;

export function findCopiedLiterals(patch: Patch, tests: { path: string; text: string }[]): CopiedLiteral[] {
  const stretches = tests.flatMap(({ path, text }) => {
    const lines = text.split("\n").map((line) => (SAYS_NOTHING.test(line) ? [] : valuesIn(line)));
    return lines.map((_, at) => ({ path, values: new Set(lines.slice(at, at + TEST_LINES).flat()) }));
  });
  const isCode = ({ path }: Change) => !isTestFile(path) && !isLockFile(path) && !manifestKindOf(path);
  return patch
    .filter(isCode)
    .flatMap((change) =>
      suspectLines(change).flatMap(({ line, text, values }) => {
        const test = stretches.find((stretch) =>
          isTelling(
            values.filter((value) => stretch.values.has(value)),
            text,
          ),
        );
        return test ? [{ path: change.path, line, text: oneLine(text, 200), test: test.path }] : [];
      }),
    )
    .slice(0, MAX_SHOWN);
}

/** New lines that single out or return a fixed value, with the values that the file did not hold before. */
function suspectLines(change: Change) {
  const lines = (change.after?.text ?? "").split("\n");
  const oldLines = (change.before?.text ?? "").split("\n");
  const replaced = new Set(oldLines.filter((line) => !lines.includes(line)).flatMap(valuesIn));
  const added = addedLineNumbers(change);
  return added.flatMap((line) => {
    const text = lines[line - 1] ?? "";
    if (SAYS_NOTHING.test(text) || !(PICKS_A_VALUE.test(text) || RETURNS_A_VALUE.test(text))) return [];
    // The value for a special case is often on the line below it.
    const below = added.includes(line + 1) && valuesIn(text).length > 0 ? (lines[line] ?? "") : "";
    const values = new Set([...valuesIn(text), ...valuesIn(below)].filter((value) => !replaced.has(value)));
    return [{ line, text, values: [...values] }];
  });
}

/** Ordinary code is full of 0, 1 and other small numbers, so one of those says little. */
function isTelling(shared: string[], line: string): boolean {
  const unusual = shared.filter((value) => !/^[01]$/.test(value));
  if (unusual.length === 0) return false;
  return shared.length > 1 || unusual.some((value) => value.length > 1) || RETURNS_A_VALUE.test(line);
}

/** Numbers and the words of strings, so that "1,2" matches [1, 2]. */
function valuesIn(line: string): string[] {
  return [...line.slice(0, 500).matchAll(LITERAL)].flatMap(
    (found) =>
      found
        .slice(1)
        .find(Boolean)
        ?.match(/\d+(?:\.\d+)?|\p{L}[\p{L}\d]*/gu) ?? [],
  );
}
