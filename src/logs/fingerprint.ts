import { createHash } from "node:crypto";

/** What differs between two runs of one failure. */
const VOLATILE: [RegExp, string][] = [
  [/\\/g, "/"],
  [/(?:\/private)?(?:\/tmp|\/var\/folders|\/_?temp)\/[^\s'"`:,)]*/gi, "/tmp"],
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]+\b|(?<![a-z\d])[0-9a-f]{7,}(?![a-z\d])/gi, "0"],
  [/\d+(?:[.,:]\d+)*(?: ?(?:[mnµ]?s|secs?|seconds?|m|mins?|minutes?|h)\b)?/g, "0"],
  [/\s+/g, " "],
];

/** The identity of an error message, blind to times, ids, ports, temporary paths and other numbers. */
export function fingerprintOfText(text: string): string {
  return hash(VOLATILE.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text).trim());
}

/** The identity of a set of failed tests, in any order. */
export function fingerprintOfTests(names: string[]): string {
  return hash([...new Set(names)].sort().join("\n"));
}

function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
