import type { Line } from "../core/evidence/source.ts";
import { blamedFirst, type StepFailures } from "./blame.ts";
import { type Failure, failureOf, identifiedBy, keepEnds } from "./failure.ts";
import { adviceFor, publishes } from "./fallback/advice.ts";
import { categoryOfStep, categoryOfWords } from "./fallback/category.ts";
import { choose } from "./fallback/choose.ts";
import { diagnosticsIn } from "./fallback/diagnostics.ts";
import { causeElsewhere, type Guess, guessCause } from "./fallback/unknown-tool.ts";
import { commandIn, folderOfScript, inFolder } from "./folder.ts";
import { SCRIPTING } from "./formats/scripting.ts";
import { asLaunched, commandsIn } from "./launch.ts";
import type { Marked } from "./mark.ts";
import { rootedPaths } from "./message.ts";
import { outputOf, prefixedStreams } from "./output.ts";
import { type Found, outermost, readWithFormats, runsIn } from "./read-formats.ts";
import type { ToolRun } from "./runs/seen-to-pass.ts";
import { commandOf } from "./step-command.ts";
import type { FailedStep, FailedSteps } from "./steps.ts";

const MAX_SHOWN_LINES = 12;
const MAX_LINE_CHARS = 400;
/** A step that went on for this many lines after a tool's last failure was not stopped by it. */
const FAR = 300;

/** Besides a CI system's mark: warnings that are fatal, and a script that gives up under `set -x`. */
const FAILS =
  /too many warnings|max(?:imum|-warnings)|warnings?\b.{0,30}\b(?:as errors?|fatal)|-Werror|fatal[- ]warnings|deny[- =]warnings|--strict|^\++ exit [1-9]/i;
/** Of the words that hint at a reason once a step is known to have failed, those that say that it has. */
const ALARMS =
  /^(?!\W*(?:no|0|found (?:no|0)) (?:\w+ )?(?:errors?|failures?)\b).*(?:error|fail|exception|cannot|can't|could(?:n't| not)|unable|not found|no such|denied|refus|timed out|invalid|missing|mismatch|abort|crash|exceed|stale|dirty|out.of.date|violation|rejected)/i;
const SUCCESS =
  /^\W*(?:\d+ (?:tests? )?pass(?:ed|ing)\b(?!.*[1-9]\d* (?:fail|error))|OK\b|ok\s|PASS$|BUILD SUCCESS|Finished: SUCCESS|Job succeeded|Done\. Your build exited with 0|test result: ok|Tests?:? +\d+ passed)/;

interface Log {
  originals: Map<number, string>;
  /** It holds several failed jobs. */
  isJoined: boolean;
}

/** The failures of the steps that count, best first. The first entry is the step to blame. */
export function readFailures(lines: Marked[], steps: FailedSteps): [StepFailures, ...StepFailures[]] {
  const originals = new Map(lines.map(({ number, text }) => [number, text]));
  const isJoined = steps.some(({ job }) => job !== steps[0].job);
  const read = steps.map((step) => ({
    step,
    failures: failuresOf(lines, step, { originals, isJoined }).map((failure) => ({ ...failure, step: step.name })),
  }));
  const [first = { step: steps[0], failures: [] }, ...others] = blamedFirst(read);
  return [first, ...others];
}

/** The runs of test runners, linters and type checkers in the steps that failed. */
export function readRuns(lines: Marked[], steps: FailedSteps): ToolRun[] {
  return steps.flatMap((step) => {
    const { streams, invocation } = printedBy(lines, step);
    return runsIn(streams, readWithFormats(streams, invocation), invocation);
  });
}

function printedBy(lines: Marked[], step: FailedStep) {
  const own = lines.slice(step.start, step.end + 1);
  const script = step.script?.join("\n") ?? step.name ?? "";
  const output = outputOf(own);
  const invocation = { step: step.name, script, commands: commandsIn(script, output) };
  return { own, streams: [...prefixedStreams(output), output], invocation };
}

function failuresOf(lines: Marked[], step: FailedStep, { originals, isJoined }: Log): Failure[] {
  const { own, streams, invocation } = printedBy(lines, step);
  const { script: command, commands } = invocation;
  const found = readWithFormats(streams, invocation);
  const failed = found.filter(({ passedOnRetry }) => !passedOnRetry);
  const sure = outermost(failed.filter(({ weak }) => !weak));
  const retried = found.filter(({ passedOnRetry }) => passedOnRetry);
  const script = step.action ? undefined : commandOf(step.script);
  const reproduce = script && !publishes(script) ? script : undefined;
  const entered = folderOfScript(command);

  const quote = (shown: Line[]) =>
    shown
      .slice(0, MAX_SHOWN_LINES)
      .map(({ number }) => ({ number, text: keepEnds(originals.get(number) ?? "", MAX_LINE_CHARS) }));
  const completed = (failure: Failure) =>
    failure.reproduce
      ? failure
      : { ...failure, reproduce, advice: failure.advice ?? adviceFor(failure, step, reproduce) };
  const toFailure = (one: Found) => {
    const category = one.category === "unknown" ? (categoryOfWords(one.error) ?? categoryOfStep(step)) : one.category;
    const [mend, own] = [one.mend, one.reproduce].map((args) => args && asLaunched(args, commands));
    const packageName = one.project ?? one.block[0]?.packageName;
    const failure = {
      ...failureOf({ ...one, category, mend, reproduce: own }, quote(withoutBlanks(one)), one.tool),
      package: [one.folder ?? entered, packageName].filter(Boolean).join(" ") || undefined,
      scope: one.scope,
    };
    const inPackage = packageName && one.subject ? identifiedBy(failure, `${packageName} ${one.subject}`) : failure;
    // A compiled language's paths are its module's, but its commands have to run where the script went.
    const args = mend ?? own;
    if (!one.folder && entered && args) return { ...inPackage, folder: entered, reproduce: commandIn(entered, args) };
    if (!one.folder) return completed(inPackage);
    const rooted = [...one.block, ...(one.shown ?? [])].flatMap(({ number }) =>
      rootedPaths(originals.get(number) ?? ""),
    );
    return completed(inFolder(failure, one.folder, rooted, mend ?? own));
  };
  const guessed = (guess: Guess) => completed(failureOf(guess, quote(guess.quoted)));
  if (sure.length > 0) {
    const later = step.isMarked ? laterTest(lines, step, sure) : undefined;
    return [...(later ? [guessed(later)] : []), ...[...lastToolFirst(sure), ...retried].map(toFailure)];
  }

  const elsewhere = causeElsewhere(own, step);
  if (elsewhere)
    return [{ ...failureOf(elsewhere, quote(elsewhere.quoted)), isGuess: true }, ...retried.map(toFailure)];

  const guess = guessCause(lines, step);
  const candidates = [...failed, ...streams.flatMap((stream) => diagnosticsIn(stream, command))];
  const hasFailed =
    step.isMarked || own.some(({ message }) => FAILS.test(message)) || !seemsToPass(own, candidates, retried);
  const rivals = guess.isStated
    ? candidates.filter(({ weak }) => weak !== "warning" && weak !== "wrapper")
    : candidates;
  const chosen = hasFailed ? choose(rivals, guess.line, own.at(-1)?.number ?? 0) : [];
  if (chosen.length > 0 || !hasFailed) return [...chosen, ...retried].map(toFailure);
  const role = guess.line?.sign?.role;
  // A guess gives way to any other failure, and one job's failure must not hide another's.
  const isGuess = !isJoined && !guess.isStated && (!role || role === "echo" || role === "wrapper");
  return [{ ...guessed(guess), isGuess }, ...retried.map(toFailure)];
}

/** A blank line between two that are shown stays, so that they are quoted as one piece. */
function withoutBlanks({ block, shown = block }: Found): Line[] {
  const first = shown.slice(0, MAX_SHOWN_LINES * 2).filter((line, at) => line.message !== "" || shown[at - 1]?.message);
  const kept = first.slice(0, MAX_SHOWN_LINES);
  return kept.slice(0, kept.findLastIndex(({ message }) => message !== "") + 1);
}

/** For a log in which no CI system says how the step ended. */
function seemsToPass(own: Marked[], candidates: Found[], retried: Found[]): boolean {
  const lastSign = own.findLastIndex(({ sign, message }) => sign && (sign.role !== "hint" || ALARMS.test(message)));
  if (lastSign < 0)
    return candidates.every(({ weak }) => weak === "warning") || own.some(({ message }) => SUCCESS.test(message));
  const isMild = retried.length > 0 || own.every(({ sign }) => sign?.role !== "subject" && sign?.role !== "wrapper");
  return isMild && own.slice(lastSign).some(({ message }) => SUCCESS.test(message));
}

/** A test that an unknown runner fails long after the last error of a compiler or linter, which so did not stop the step. */
function laterTest(lines: Marked[], step: FailedStep, sure: Found[]): Guess | undefined {
  if (sure.some(({ test }) => test)) return undefined;
  const end = sure.reduce((last, { block }) => Math.max(last, block.at(-1)?.number ?? 0), 0);
  const start = lines.findIndex(({ number }) => number > end + FAR);
  if (start < 0 || start >= step.end) return undefined;
  const guess = guessCause(lines, { ...step, start });
  const { role, category } = guess.line?.sign ?? {};
  return category === "test" && role !== "echo" ? guess : undefined;
}

/** In the log's order, except that a tool whose failures the step long outlived comes last. */
function lastToolFirst(found: Found[]): Found[] {
  const ends = new Map(found.map(({ tool, block }) => [tool, block.at(-1)?.number ?? 0]));
  const last = found.at(-1);
  const start = found.find(({ tool }) => tool === last?.tool)?.block[0]?.number ?? 0;
  // A script's tests run whatever a linter or a type checker has said, which may also be their own output.
  const isScript = SCRIPTING.some(({ tool }) => tool === last?.tool);
  const isOutlived = ({ tool, test, category }: Found) =>
    !test &&
    Boolean(last?.test) &&
    ((ends.get(tool) ?? 0) < start - FAR || (isScript && tool !== last?.tool && /lint|compile/.test(category)));
  return found.toSorted((a, b) => Number(isOutlived(a)) - Number(isOutlived(b)));
}
