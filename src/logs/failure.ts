import { join } from "shlex";
import type { Line } from "../core/evidence/source.ts";
import { oneLine } from "../core/report/inert.ts";
import type { Category } from "../core/report/report.ts";
import { fingerprintOf } from "./fingerprint.ts";
import type { Place, Reported } from "./format.ts";

/** One failing thing: a test, a compiler's error, a file that is not formatted. */
export interface Failure {
  /** Absent when no format knows the tool. */
  tool?: string;
  category: Category;
  /** A test's full name, a file, a package. */
  subject?: string;
  /** Its Go package, its package in a workspace, or its runner's project, where the log tells. */
  package?: string;
  /** That of the run in which it failed. With it, a later log can show that the same command passed it. */
  scope?: string;
  isTest: boolean;
  /** One line. Empty when a tool names what failed and gives no reason. */
  error: string;
  place?: Place;
  /** The few lines that show it, as they stand in its source. */
  lines: Line[];
  passedOnRetry: boolean;
  /** A command for a POSIX shell that repeats or mends it. It is shown, never run. */
  reproduce?: string;
  /** The arguments of `reproduce`, when that command mends the failure. */
  mend?: string[];
  /** The package's folder in which the tool ran, and in which `mend` has to. */
  folder?: string;
  /** The next step as a sentence, where no command would help. */
  advice?: string;
  /** A fingerprint of the subject and the error together: the same in each run in which this thing fails this way. */
  identity: string;
  /** A fingerprint that failures with one cause share. */
  cause: string;
  /** The error is only the step's last words, which may differ each time and say nothing of the cause. */
  isGuess?: boolean;
  /** It says only that something that it ran has failed. */
  isWrapper?: boolean;
  /** The name of the step in which it was found. */
  step?: string;
  /** It comes from a test report, so its `lines` are not the log's. */
  isFromReport?: boolean;
}

const MAX_SUBJECT_CHARS = 300;
const MAX_ERROR_CHARS = 400;

export function failureOf(reported: Omit<Reported, "block">, lines: Line[], tool?: string): Failure {
  const { category, test, place, mend, passedOnRetry = false } = reported;
  const subject = reported.subject ? oneLine(reported.subject, MAX_SUBJECT_CHARS) : undefined;
  const error = keepEnds(oneLine(reported.error), MAX_ERROR_CHARS);
  const identity = fingerprintOf({ subject, error });
  const isOwnCause = test === "assertion" || error === "";
  const command = mend ?? reported.reproduce;
  return {
    tool,
    category,
    subject,
    isTest: test !== undefined,
    error,
    place,
    lines,
    passedOnRetry,
    reproduce: command && join(command),
    mend,
    advice: reported.advice,
    identity,
    cause: isOwnCause ? identity : fingerprintOf({ error }),
  };
}

/** The failure of one package of several, whose files and tests may have the same names. `subject` tells which. */
export function identifiedBy(failure: Failure, subject: string): Failure {
  const identity = fingerprintOf({ subject, error: failure.error });
  return {
    ...failure,
    identity,
    cause: failure.cause === failure.identity && failure.subject ? identity : failure.cause,
  };
}

/** Cuts the middle out of a long line, since a linker or a compiler often makes its point at the end. */
export function keepEnds(text: string, maxChars: number, headChars = Math.floor(maxChars * 0.55)): string {
  if (text.length <= maxChars) return text;
  const head = text.slice(0, headChars).replace(/[\ud800-\udbff]$/, "");
  return `${head}…${text.slice(head.length + 1 - maxChars).replace(/^[\udc00-\udfff]/, "")}`;
}
