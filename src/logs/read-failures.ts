// From a log's failed steps to failures: read with the formats, choose, and complete each with its place and next step.
import type { Line } from "../core/evidence/source.ts";
import { blamedFirst, type StepFailures } from "./blame.ts";
import { type Failure, failureOf, identifiedBy } from "./failure.ts";
import { categoryOfStep, categoryOfWords } from "./fallback/category.ts";
import { cutAround } from "./fault-words.ts";
import { commandIn, inFolder } from "./folder.ts";
import type { Format } from "./format.ts";
import { impliedBy, NOT_INSTALLED } from "./implied.ts";
import { asLaunched, commandsIn } from "./launch.ts";
import type { Marked } from "./mark.ts";
import { rootedPaths } from "./message.ts";
import { outputOf, prefixedStreams } from "./output.ts";
import { type Found, readWithFormats, runsIn } from "./read-formats.ts";
import { remedyFor } from "./remedy.ts";
import type { ToolRun } from "./runs/seen-to-pass.ts";
import { commandOf, mayOffer } from "./step-command.ts";
import { failuresOfStep } from "./step-failures.ts";
import type { FailedStep, FailedSteps } from "./steps.ts";

const MAX_SHOWN_LINES = 12;
const MAX_LINE_CHARS = 400;

/** The failures of the steps that count, best first. The first entry is the step to blame. */
export function readFailures(
  lines: Marked[],
  steps: FailedSteps,
  matchers: Format[],
): [StepFailures, ...StepFailures[]] {
  const originals = new Map(lines.map(({ number, text }) => [number, text]));
  // A guess gives way to any other failure, and one job's failure must not hide another's.
  const isJoined = steps.some(({ job }) => job !== steps[0].job);
  const read = steps.map((step) => {
    const printed = readStep(lines, step, matchers);
    const command = step.action ? undefined : commandOf(step.script, printed.commands);
    const failures = failuresOfStep(printed).map((one, nth): Failure => {
      const failure = { ...located(one, printed, originals), step: step.name, isWrapper: one.weak === "wrapper" };
      const isGuess = one.isGuess && (one.isElsewhere || !isJoined);
      if (one.isElsewhere) return { ...failure, isGuess };
      const advice = failure.advice ?? remedyFor(failure, { step, command, own: nth === 0 ? printed.own : [] });
      return { ...failure, isGuess, reproduce: failure.reproduce ?? command, advice };
    });
    return { step, failures };
  });
  const [first = { step: steps[0], failures: [] }, ...others] = blamedFirst(read);
  return [first, ...others];
}

/** The runs of test runners, linters and type checkers in the steps that failed. */
export function readRuns(lines: Marked[], steps: FailedSteps): ToolRun[] {
  return steps.flatMap((step) => {
    const { streams, found, script, commands } = readStep(lines, step, []);
    return runsIn(streams, found, { step: step.name, script, commands });
  });
}

function readStep(lines: Marked[], step: FailedStep, matchers: Format[]) {
  const own = lines.slice(step.start, step.end + 1);
  const script = step.script?.join("\n") ?? step.name ?? "";
  const output = outputOf(own);
  const commands = commandsIn(script, output);
  const streams = [...prefixedStreams(output), output];
  const found = readWithFormats(streams, { step: step.name, script, commands }, matchers);
  return { step, lines, own, script, commands, streams, found };
}

/** The failure with its quoted lines, and with its paths and its command as they are from the repository's root. */
function located(one: Found, read: ReturnType<typeof readStep>, originals: Map<number, string>): Failure {
  const { tool, folder, subject } = one;
  const original = ({ number }: Line) => originals.get(number) ?? "";
  const quoted = shownOf(one).map((line) => ({ number: line.number, text: cutAround(original(line), MAX_LINE_CHARS) }));
  const category = categoryOf(one, read.step);
  const offered = one.reproduce && mayOffer(one, one.reproduce) ? one.reproduce : undefined;
  // A name that did not decode would find no file.
  const isUsable = (args?: string[]): args is string[] => args !== undefined && !args.join().includes("\ufffd");
  const [mend, reproduce] = [one.mend, offered].map((args) =>
    isUsable(args) ? asLaunched(args, read.commands) : undefined,
  );
  const packageName = one.project ?? one.block[0]?.packageName;
  const failure = {
    ...failureOf({ ...one, category, mend, reproduce }, quoted, tool),
    package: [folder, packageName].filter(Boolean).join(" ") || undefined,
    scope: one.scope,
  };
  const args = mend ?? reproduce;
  if (folder && one.isScripting) {
    const rooted = [...one.block, ...(one.shown ?? [])].flatMap((line) => rootedPaths(original(line)));
    return inFolder(failure, folder, rooted, args);
  }
  const inPackage = packageName && subject ? identifiedBy(failure, `${packageName} ${subject}`) : failure;
  // A compiled language's paths are its module's, but its commands have to run where the script went.
  return folder && args ? { ...inPackage, folder, reproduce: commandIn(folder, args) } : inPackage;
}

function categoryOf({ category, error, isElsewhere }: Found, step: FailedStep): Failure["category"] {
  // A build that stops for want of a program or a library has no fault in its source, but an import may be mistyped.
  const isImport = /Cannot find module|load such file|\.h(?:pp)?\b/.test(error);
  if (category === "compile" && !isImport && impliedBy(error, NOT_INSTALLED)) return "dependency";
  return category === "unknown" && !isElsewhere ? (categoryOfWords(error) ?? categoryOfStep(step)) : category;
}

/** A blank line between two that are shown stays, so that they are quoted as one piece. */
function shownOf({ block, shown = block }: Found): Line[] {
  const first = shown.slice(0, MAX_SHOWN_LINES * 2).filter((line, at) => line.message !== "" || shown[at - 1]?.message);
  const kept = first.slice(0, MAX_SHOWN_LINES);
  return kept.slice(0, kept.findLastIndex(({ message }) => message !== "") + 1);
}
