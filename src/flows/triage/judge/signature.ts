import { createHash } from "node:crypto";
import type { Failure } from "../../../logs/failure.ts";
import { fingerprintOf } from "../../../logs/fingerprint.ts";

/** A line in which a test runner shows the assertion that failed, or the values that it compared. */
const COMPARISON = /^\s*(?:E |[-+>] |(?:expected|received|actual|got|want|left|right) *:)/i;
const FRAME_NUMBER = /^\s*> *\d+ *\|/;
/** A number or a date that is tested for equality. Epochs, times, durations and measurements are left out. */
const VALUE =
  /(?:\bassert|[=!]=|\b(?:expected|received|actual|got|want|was|left|right|be|equal):?) {0,9}["'<]?(\d{4}-\d\d-\d\d|-?\d{1,9}(?:\.\d+)?)(?![\w.:-]| \d\d:| m?s\b| [<>])/gi;

const signatures = new WeakMap<Failure, string>();

/**
 * What two failures must share before one may excuse the other. An identity is blind to long numbers and dates, and
 * to all but an error's first line. That keeps one cause in one issue, but is too little for an excuse.
 */
export function signatureOf(failure: Failure): string {
  const signature = signatures.get(failure) ?? sign(failure);
  signatures.set(failure, signature);
  return signature;
}

/** Whether two failures with one signature were raised in one file, as far as both say. */
export function isInSameFile({ place: a }: Failure, { place: b }: Failure): boolean {
  return !a || !b || a.path === b.path;
}

function sign({ identity, cause, isTest, subject = "", error, lines }: Failure): string {
  const isAssertion = isTest && cause === identity;
  const compared = lines.filter(({ text }) => isAssertion && COMPARISON.test(text));
  // Sorted, since a set or a map is printed in another order in each run.
  const shown = compared
    .map(({ text }) => text.replace(FRAME_NUMBER, ">"))
    .sort()
    .join("\n");
  const values = isAssertion ? [...(shown || error).matchAll(VALUE)].map(([, value]) => value) : [];
  const name = isTest && !/\/te?mp\//i.test(subject) ? subject.replaceAll("\\", "/") : "";
  const exact = JSON.stringify([identity, name, values, fingerprintOf({ error: shown })]);
  return createHash("sha256").update(exact).digest("hex").slice(0, 16);
}
