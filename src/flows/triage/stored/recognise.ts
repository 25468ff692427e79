// A fingerprint changes when a log's reader is improved. What a post kept as text does not, so that finds it again.
import type * as z from "zod";
import { fingerprintOf } from "../../../logs/fingerprint.ts";
import type { Cause } from "../cause.ts";
import type { JobFailure } from "../failed-job.ts";
import { isSameKind, isSameName, storedOf, suiteOf } from "../judge/sameness.ts";
import { Remembered } from "./remembered.ts";

const EXCERPT_CHARS = 20_000;
/** Of a cause with more failures, only these are looked at. */
const MAX_FAILURES = 50;
/** A headline is clipped, and so is an error. */
const PREFIX_CHARS = 60;

/** The part of a post by which its cause is known again. */
export const Trace = Remembered.pick({ evidence: true, failures: true, failedTests: true });
type Trace = z.infer<typeof Trace>;
type Member = NonNullable<Trace["failures"]>[number];

/** The same thing fails with the same kind of error, or its job's log still prints the lines that the post quoted. */
export function isTraceOf({ failures: [old] = [], evidence, failedTests }: Trace, cause: Cause): boolean {
  if (!old) return false;
  return cause.failures.slice(0, MAX_FAILURES).some((failure) => {
    const now = { ...storedOf(failure), job: failure.jobs[0].name, path: failure.place?.path };
    if (!mayBeSameThing(old, now)) return false;
    if (isSameError(old, now, { isTest: failure.isTest && failedTests.length > 0 })) return true;
    return suiteOf(old.job ?? now.job) === suiteOf(now.job) && isStillPrinted(evidence, failure, old);
  });
}

/** For two posts, of which one may be older than a change of fingerprints. */
export function isSameCause(a: Remembered, b: Remembered): boolean {
  const [one, other] = [a.failures?.[0], b.failures?.[0]];
  if (a.fingerprint === b.fingerprint) return true;
  return (
    !!one && !!other && mayBeSameThing(one, other) && isSameError(one, other, { isTest: a.failedTests.length > 0 })
  );
}

/** A correction of d15a2a9 kept only the headline, which names what failed and starts its error. */
export function isHeadlineOf(headline: string, { failures: [{ subject = "", error }] }: Cause): boolean {
  const name = subject.split(/::| [>›] |\//).at(-1) ?? "";
  return error !== "" && headline.includes(error.slice(0, PREFIX_CHARS)) && headline.includes(`${name}:`);
}

type Compared = Omit<Member, "fingerprint">;

/** A better reader may find a name, a package or a file where the old one had none, but not another one. */
function mayBeSameThing(old: Compared, now: Compared): boolean {
  return (["subject", "package", "path"] as const).every(
    (key) => !old[key] || !now[key] || isSameName(old[key], now[key]),
  );
}

/** A test's issue stays one, whatever values it compared. Any other error is masked as today's reader masks it. */
function isSameError(old: Compared, now: Compared, { isTest }: { isTest: boolean }): boolean {
  if (isTest) return isSameKind(old, now);
  const isSameSource = old.subject ? now.subject !== undefined : suiteOf(old.job ?? "") === suiteOf(now.job ?? "");
  return isSameSource && masked(old.error.slice(0, 190)) === masked(now.error.slice(0, 190));
}

function isStillPrinted(evidence: string, { lines, jobs: [job] }: JobFailure, old: Member): boolean {
  const quoted = evidence.split("\n").filter((line) => /\p{L}/u.test(line) && !line.endsWith("…"));
  // With a name to go by, the failure's own lines must show it. Without, the old reader may have chosen any line.
  const printed = old.subject ? lines : [...lines, ...job.analysis.excerpt(EXCERPT_CHARS)];
  const known = new Set(printed.map(({ text }) => masked(text)));
  const showsError = old.error !== "" && lines.some(({ text }) => text.includes(old.error.slice(0, 190)));
  return (
    (showsError && old.subject !== undefined) || (quoted.length > 0 && quoted.every((line) => known.has(masked(line))))
  );
}

function masked(text: string): string {
  return fingerprintOf({ error: text });
}
