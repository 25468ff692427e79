// Which of the things that a step printed are its failures, as a list of rules.
import { choose } from "./fallback/choose.ts";
import { diagnosticsIn } from "./fallback/diagnostics.ts";
import { behindWrapper, causeElsewhere, guessCause } from "./fallback/unknown-tool.ts";
import type { OutputLine } from "./format.ts";
import type { Marked } from "./mark.ts";
import { endOf, type Found, outermost, startOf } from "./read-formats.ts";
import { cleanUpIn, lastProgress, shrugsOff } from "./statement.ts";
import type { FailedStep } from "./steps.ts";

/** A step that went on for this many lines after a tool's last failure was not stopped by it. */
const FAR = 300;

/** Besides a CI system's mark: warnings that are fatal, and a script that gives up under `set -x`. */
const FAILS =
  /too many warnings|max(?:imum|-warnings)|warnings?\b.{0,30}\b(?:as errors?|fatal)|-Werror|fatal[- ]warnings|deny[- =]warnings|--strict|^\++ exit [1-9]/i;
/** Of the words that hint at a reason once a step is known to have failed, those that say that it has. */
const ALARMS =
  /^(?!\W*(?:no|0|found (?:no|0)) (?:\w+ )?(?:errors?|failures?)\b).*(?:error|fail|exception|cannot|can't|could(?:n't| not)|unable|not found|no such|denied|refus|timed out|invalid|missing|mismatch|abort|crash|exceed|stale|dirty|out.of.date|violation|rejected|undefined \w+ ["'`]|not supported)/i;
const SUCCESS =
  /^\W*(?:\d+ (?:tests? )?pass(?:ed|ing)\b(?!.*[1-9]\d* (?:fail|error))|OK\b|ok\s|PASS$|BUILD SUCCESS|Finished: SUCCESS|Job succeeded|Done\. Your build exited with 0|test result: ok|Tests?:? +\d+ passed)/;

/** One failed step, with what the formats found in it. */
export interface ReadStep {
  step: FailedStep;
  /** Those of the whole log, and of the step. */
  lines: Marked[];
  own: Marked[];
  streams: OutputLine[][];
  script: string;
  found: Found[];
}

/** Best first. Empty if the step seems to have passed, which only a log with no CI system's marks can. */
export function failuresOfStep(read: ReadStep): Found[] {
  const { step, lines, own, found } = read;
  const retried = found.filter(({ passedOnRetry }) => passedOnRetry);
  const sure = outermost(found.filter(({ weak, passedOnRetry }) => !weak && !passedOnRetry));
  if (sure.some(({ test }) => test)) return [...testsBeforeOutlived(sure), ...retried];

  const elsewhere = sure.length === 0 && causeElsewhere(own, step);
  if (elsewhere) return [elsewhere, ...retried];
  if (sure.length === 0 && seemsToPass(read, retried)) return retried;

  const since = lastProgress(own)?.number ?? 0;
  const shrugged = (since > 0 && own.findLast(shrugsOff)?.number) || 0;
  const endingTools = new Set(sure.filter((one) => endOf(one) >= since).map(({ tool }) => tool));
  const stands = (one: Found) => endOf(one) >= since || (endingTools.has(one.tool) && countsAnyway(one, shrugged));
  const standing = sure.filter(stands);
  const earlier = sure.filter((one) => !stands(one) && countsAnyway(one, shrugged));
  const [first, ...others] =
    standing.length > 0 ? [...laterTest(read, standing), ...standing] : bestGuess(read, since, shrugged);
  if (!first) return [];
  const cause = others.length === 0 ? behindWrapper(first, lines, step, since) : first;
  return [cause, ...others, ...earlier.filter((one) => startOf(one) !== startOf(cause)), ...retried];
}

/** A fault in a file is one though the step went on, unless the step said later, at the line `shrugged`, that it does not matter. */
function countsAnyway(one: Found, shrugged: number): boolean {
  const isOfFile = one.category === "lint" || one.category === "compile" || one.precedence === "high";
  return one.block[0]?.prefix !== undefined || (isOfFile && endOf(one) > shrugged);
}

/** With nothing sure: what a format half knows, or else the line that the general signs point at. */
function bestGuess(read: ReadStep, since: number, shrugged: number): Found[] {
  const { step, lines, own } = read;
  const start = step.start + own.findIndex(({ number }) => number > since);
  const cleanUp = cleanUpIn(own.slice(start - step.start));
  const end = cleanUp ? lines.indexOf(cleanUp) - 1 : step.end;
  const { guess, line, isStated } = guessCause(lines, { ...step, end }, start);
  const rivals = candidatesIn(read).filter(
    (one) =>
      (endOf(one) >= since || (!one.weak && countsAnyway(one, shrugged))) &&
      !(cleanUp && startOf(one) > cleanUp.number) &&
      !(isStated && (one.weak === "warning" || one.weak === "wrapper")),
  );
  const chosen = choose(rivals, line, own.at(-1)?.number ?? 0);
  return chosen.length > 0 ? chosen : [guess];
}

function candidatesIn({ found, streams, script }: ReadStep): Found[] {
  const weak = found.filter((one) => one.weak && !one.passedOnRetry);
  return [...weak, ...streams.flatMap((stream) => diagnosticsIn(stream, script))];
}

function seemsToPass(read: ReadStep, retried: Found[]): boolean {
  const { step, own } = read;
  if (step.isMarked || own.some(({ message }) => FAILS.test(message))) return false;
  const succeeds = ({ message }: Marked) => SUCCESS.test(message);
  const lastSign = own.findLastIndex(({ sign, message }) => sign && (sign.role !== "hint" || ALARMS.test(message)));
  if (lastSign < 0) return own.some(succeeds) || candidatesIn(read).every(({ weak }) => weak === "warning");
  const isMild = retried.length > 0 || own.every(({ sign }) => sign?.role !== "subject" && sign?.role !== "wrapper");
  return isMild && own.slice(lastSign).some(succeeds);
}

/** A test that an unknown runner fails long after the last error of a compiler or linter, which so did not stop the step. */
function laterTest({ step, lines }: ReadStep, sure: Found[]): Found[] {
  const end = sure.reduce((last, one) => Math.max(last, endOf(one)), 0);
  const start = lines.findIndex(({ number }) => number > end + FAR);
  if (!step.isMarked || start < 0 || start >= step.end) return [];
  const { guess, line } = guessCause(lines, step, start);
  return line?.sign?.category === "test" && line.sign.role !== "echo" ? [guess] : [];
}

/** In the log's order, except that a tool whose failures the tests outlived comes last. */
function testsBeforeOutlived(found: Found[]): Found[] {
  const last = found.at(-1);
  if (!last?.test) return found;
  const ends = new Map(found.map((one) => [one.tool, endOf(one)]));
  const start = startOf(found.find(({ tool }) => tool === last.tool) ?? last);
  // A script's tests run whatever a linter or a type checker has said, which may also be their own output.
  const isOutlived = ({ tool, test, category }: Found) =>
    !test &&
    ((ends.get(tool) ?? 0) < start - FAR ||
      (last.isScripting === true && tool !== last.tool && /lint|compile/.test(category)));
  return found.toSorted((a, b) => Number(isOutlived(a)) - Number(isOutlived(b)));
}
