// When two failures, or two jobs, count as the same.
import { createHash } from "node:crypto";
import type { Failure } from "../../../logs/failure.ts";
import { fingerprintOf } from "../../../logs/fingerprint.ts";

/** A line in which a test runner shows the assertion that failed, or the values that it compared. */
const COMPARISON = /^\s*(?:E |[-+>] |(?:expected|received|actual|got|want|left|right) *:)/i;
const FRAME_NUMBER = /^\s*> *\d+ *\|/;
/** A number or a date that is tested for equality. Epochs, times, durations and measurements are left out. */
const VALUE =
  /(?:\bassert|[=!]=|\b(?:expected|received|actual|got|want|was|left|right|be|equal):?) {0,9}["'<]?(\d{4}-\d\d-\d\d|-?\d{1,9}(?:\.\d+)?)(?![\w.:-]| \d\d:| m?s\b| [<>])/gi;

/** The line of a test's source that its runner marks as the one that failed. */
const FAILED_LINE = /^\s*>(?: *\d+ *\|)? +(\S.*)/;
const COMPARES = /assert|\bexpect|\bwant|\bequal|[=!]=/i;
const LITERAL = /'[^']{0,400}(?:'|$)|"[^"]{0,400}(?:"|$)|\[[^[\]]{0,400}\]|\{[^{}]{0,400}\}/g;
const NUMBER = /-?\d+(?:\.\d+)?/g;
const NUMBER_BUT_STATUS = /-?\b(?![45]\d\d\b)\d+(?:\.\d+)?/g;
/** A clipped error may end in the middle of a value. */
const CLIPPED_CHARS = 20;

/** A value of a matrix that says where a job runs, and not what it tests. */
const PLATFORM =
  /^(?:v|py|pypy|python|node|go|java|jdk|ruby|php|net|shard)?[ -]?\d|^(?:ubuntu|linux|win(?:dows|32|64)?|mac(?:os)?|darwin|alpine|debian|x64|x86|arm|amd64|aarch64|stable|oldstable|beta|nightly|latest|lts|chrom(?:e|ium)|firefox|webkit|true|false)(?![a-z])/i;
/** A test moves between such jobs whenever another is added. */
const SHARD = /shard|split|chunk|partition|\b\d+ ?(?:\/|of) ?\d+\b/i;

/** What a post keeps of a failure. It is text as it was printed, so it outlasts a change of fingerprints. */
export interface StoredFailure {
  subject?: string;
  package?: string;
  error: string;
  /** See `assertionOf`. */
  assertion?: string;
}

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

/** The same test with one kind of error, whatever values it compared. */
export function isSameKind(stored: StoredFailure, failure: StoredFailure): boolean {
  const agree = (a?: string, b?: string) => !a || !b || a === b;
  return (
    agree(stored.package, failure.package) &&
    agree(stored.assertion, failure.assertion) &&
    isSameName(stored.subject ?? "", failure.subject ?? "") &&
    isSameWording(stored.error, failure.error)
  );
}

export function storedOf(failure: Failure): StoredFailure {
  const { subject, error } = failure;
  return { subject, package: failure.package ?? failure.folder, error, assertion: assertionOf(failure) };
}

/** A better reader may put a package or a folder before a name. */
export function isSameName(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (short.endsWith("…")) return long.startsWith(short.slice(0, -1));
  return a === b || (short !== "" && long.endsWith(short) && /[./:] ?$/.test(long.slice(0, -short.length)));
}

/** The legs of a matrix that differ only in platform, version or shard run the same tests, and share this name. */
export function suiteOf(jobName: string): string {
  return jobName
    .replace(/ \(([^()]*)\)/g, (_, values: string) => {
      const kept = values.split(", ").filter((value) => !PLATFORM.test(value) && !SHARD.test(value));
      return kept.length > 0 ? ` (${kept.join(", ")})` : "";
    })
    .replace(/\b(shard|split|chunk|partition)[ -]?\d+|\b\d+ ?(?:\/|of) ?\d+\b/gi, "$1");
}

/** Tells apart two assertions of one test whose errors read alike. */
function assertionOf({ isTest, lines }: Failure): string | undefined {
  const source = isTest ? lines.map(({ text }) => FAILED_LINE.exec(text)?.[1]).find(Boolean) : undefined;
  return source?.replace(NUMBER, "0").slice(0, 80);
}

function isSameWording(stored: string, error: string): boolean {
  const [a, b] = [withoutValues(stored.replace(/…$/, "")), withoutValues(error)];
  if (stored.endsWith("…")) return b.startsWith(a.slice(0, Math.max(CLIPPED_CHARS, a.length - CLIPPED_CHARS)));
  return (
    a === b ||
    fingerprintOf({ error: a }) === fingerprintOf({ error: b }) ||
    a.endsWith(`: ${b}`) ||
    b.endsWith(`: ${a}`)
  );
}

/** An exception keeps the names and the HTTP status that it gives, since those tell one fault from another. */
function withoutValues(error: string): string {
  const plain = error.replace(/\b0x[\da-f]+|\b[\da-f-]{8,}\b/gi, "0");
  return COMPARES.test(plain)
    ? plain.replace(LITERAL, "0").replace(NUMBER, "0")
    : plain.replace(NUMBER_BUT_STATUS, "0");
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
