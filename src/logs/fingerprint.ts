import { createHash } from "node:crypto";

type Mask = [pattern: RegExp, replacement: string];

/** What differs between two runs of one test, even in its name. */
const RANDOM: Mask[] = [
  [/\\+/g, "/"],
  [/(?:\/private)?(?:\/tmp|\/var\/folders|\/_?temp)\/[^\s'"`:,)\]]*/gi, "/tmp"],
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d:[\d.,]+/g, "0"],
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{6,}\b|(?<![a-z\d])[0-9a-f]{7,}(?![a-z\d])/gi, "0"],
  [/(localhost|127\.0\.0\.1):\d+/g, "$1"],
];

/** What else differs in a message: the folder of the checkout on each system, dates, durations and any number. */
const INCIDENTAL: Mask[] = [
  [/(?:\b[A-Z]:)?\/(?:home|Users|a|__w|builds|opt|github)\/(?:[^\s/:'"]+\/)+/g, ""],
  [/\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/g, "0"],
  [/\d+(?:[.,:]\d+)*(?: ?(?:[mnµ]?s|secs?|seconds?|m|mins?|minutes?|h)\b)?/g, "0"],
  [/\s+/g, " "],
];

/** The identity of an error message, blind to times, ids, ports, temporary paths and other numbers. */
export function fingerprintOfText(text: string): string {
  return hash(masked(text, [...RANDOM, ...INCIDENTAL]).trim());
}

/** The identity of a set of failed tests, in any order. Small numbers count: `test_1` is not `test_2`. */
export function fingerprintOfTests(names: string[]): string {
  return hash([...new Set(names.map((name) => masked(name, RANDOM)))].sort().join("\n"));
}

function masked(text: string, masks: Mask[]): string {
  return masks.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), text);
}

function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
