import { linesWithin } from "../../../core/evidence/prompt-source.ts";
import { type Line, linesOf, type Source } from "../../../core/evidence/source.ts";
import { clip } from "../../../core/report/inert.ts";
import { commandLine, resultOf } from "../../../core/report/phrases.ts";
import { analyseLog, type LogAnalysis } from "../../../logs/analyse.ts";
import { clean, lastDrawn } from "../../../logs/clean.ts";
import { countTests, passingLines } from "../../../logs/counts.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { Counts } from "../../../logs/format.ts";
import type { ToolRun } from "../../../logs/runs/seen-to-pass.ts";
import type { Copy, RunOptions, StepResult } from "../workspace/copy.ts";

/** One run of a recipe's check. */
export interface CheckRun {
  /** `broken`: setup failed or a program is missing, so the check itself said nothing. */
  state: "passed" | "failed" | "broken";
  /** The commands and how they ended, such as "`npm test` failed with exit code 1". */
  ending: string;
  lines: Line[];
  source: Source;
  analysis: LogAnalysis;
  counts?: Counts;
  /** The steps that ran, in order. */
  steps: CheckStep[];
  /** Those of all its steps. */
  failures: Failure[];
}

interface CheckStep extends Pick<StepResult, "stage" | "argv" | "status" | "exitCode"> {
  /** Empty for a step that passed, whatever it printed. */
  failures: Failure[];
  /** How far its runners got, if it failed. */
  runs: ToolRun[];
}

const MAX_LINE_CHARS = 2000;

export async function runCheck(copy: Copy, options?: RunOptions): Promise<CheckRun> {
  const failedSetup = (await copy.setUp()).filter(hasFailed);
  return readSteps(failedSetup.length > 0 ? failedSetup : await copy.run("verify", options), copy.matchers);
}

export async function readSteps(results: StepResult[], matchers?: Copy["matchers"]): Promise<CheckRun> {
  const failed = results.filter(hasFailed);
  const name = !failed[0] || failed[0].stage === "verify" ? "output of the check" : `output of ${failed[0].stage}`;
  const steps: CheckStep[] = [];
  let lines: Line[] = [];
  let whole: LogAnalysis | undefined;
  for (const result of results) {
    const { stage, argv, status, exitCode } = result;
    const own = linesFrom(result, lines.length);
    lines = lines.concat(own);
    const analysis = hasFailed(result)
      ? await analyseLog({ name, read: () => [own], matchers }, { script: scriptOf(argv) })
      : undefined;
    if (results.length === 1) whole = analysis;
    const failures = analysis?.failures.filter(({ passedOnRetry }) => !passedOnRetry) ?? [];
    steps.push({ stage, argv, status, exitCode, failures, runs: analysis?.runs ?? [] });
  }
  const source = { name, read: () => [lines], matchers };
  const commands = new Intl.ListFormat("en-GB").format(results.map(quoted));
  return {
    state: stateOf(failed),
    ending: failed.length > 0 ? failed.map(endingOf).join(", and ") : `${commands} passed`,
    lines,
    source,
    analysis: whole ?? (await analyseLog(source)),
    counts: countTests(lines.map(({ text }) => text)),
    steps,
    failures: steps.flatMap(({ failures }) => failures),
  };
}

/** All but the tests that pass, if that fits, since an excerpt leaves out lines that repeat. */
export function linesToShow({ lines, analysis }: CheckRun, maxChars: number): Line[] {
  const passing = new Set(passingLines(lines.map(({ text }) => text)));
  // Go announces each test, which matters only above that test's messages.
  const isBare = ({ number, text }: Line) =>
    text.startsWith("=== ") && /^\s*(?:===|---) /.test(lines[number]?.text ?? "");
  const isWanted = (line: Line) => !passing.has(line.text) && !isBare(line);
  const wanted = lines.filter(isWanted);
  return linesWithin(wanted, maxChars).length === wanted.length ? wanted : analysis.excerpt(maxChars).filter(isWanted);
}

export function hasFailed({ status }: Pick<StepResult, "status">): boolean {
  return status !== "ok";
}

function linesFrom({ stdout, stderr }: StepResult, linesBefore: number): Line[] {
  const output = [stdout.trimEnd(), stderr.trimEnd()].filter(Boolean).join("\n");
  return linesOf(clean(output)).map(({ number, text }) => ({
    number: linesBefore + number,
    text: clip(lastDrawn(text), MAX_LINE_CHARS),
  }));
}

function stateOf(failed: StepResult[]): CheckRun["state"] {
  if (failed.length === 0) return "passed";
  return failed.some(({ stage, status }) => stage !== "verify" || status === "not_found") ? "broken" : "failed";
}

/** As a workflow would have it. Some tools' output, such as `gofmt -l`'s, means nothing without it. */
function scriptOf(argv: string[]): string {
  const [program = "", option = "", script] = argv;
  return script && argv.length === 3 && /^(?:ba)?sh$/.test(program) && /^-e?c$/.test(option)
    ? script
    : commandLine(argv);
}

/** A script of several lines goes by its first. */
export function quoted({ argv }: Pick<StepResult, "argv">): string {
  const [first, second] = scriptOf(argv)
    .split("\n")
    .filter((line) => !line.startsWith("set "));
  return `\`${second ? `${first} …` : commandLine(argv)}\``;
}

export function endingOf(step: StepResult): string {
  const ending = resultOf({ ...step, name: step.stage }).replace(/\.$/, "");
  return `${quoted(step)} ${step.status === "not_found" ? `was ${ending}` : ending}`;
}
