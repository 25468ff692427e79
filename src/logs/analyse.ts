import type { Line, Source } from "../core/evidence/source.ts";
import type { Playbook } from "../playbook/playbook.ts";
import { environmentOf } from "./environment.ts";
import { compareWithGreen } from "./excerpt/green.ts";
import { rank } from "./excerpt/rank.ts";
import { bestFirst, selectLines } from "./excerpt/select.ts";
import type { Failure } from "./failure.ts";
import type { Format } from "./format.ts";
import { groupFailures } from "./group.ts";
import { type Infrastructure, infrastructureOf } from "./infrastructure.ts";
import { type Marked, mark } from "./mark.ts";
import { outputOf } from "./output.ts";
import { readFailures, readRuns } from "./read-failures.ts";
import type { ToolRun } from "./runs/seen-to-pass.ts";
import { runningTestIn } from "./runs/split.ts";
import { type Unreached, unreachedIn } from "./runs/unreached.ts";
import { sift } from "./sift.ts";
import type { FailedStep, FailedSteps } from "./steps.ts";

/** All that code can tell from one log. */
export interface LogAnalysis {
  lineCount: number;
  /** The lines that were kept, for a caller that would otherwise read and redact the log again. */
  lines: readonly Line[];
  failedStep?: string;
  /** Every failure, best first; those that passed on retry come last. Empty when the log shows no failure. */
  failures: Failure[];
  /** How far each test runner, linter and type checker got in the steps that failed. See `seenToPass`. */
  runs: ToolRun[];
  /** What a failed step had left to do when its last runner ended. */
  unreached?: Unreached;
  /** The test that had started and not ended when the last failed step stopped. */
  runningTest?: { name: string; line: Line };
  /** Says what was left out, of a log too large to read whole or by a slow matcher. It may hold more failures, so it can excuse none. */
  unread?: string;
  /** For the report: `unread`, and bytes that did not decode. */
  warnings: string[];
  /** What 0d5064e would have stored for this log, by which its issues are found. */
  version1Fingerprint(): Promise<string | undefined>;
  /** The lines that explain the failure, in order. `renderLines` of them is at most `maxChars` long. */
  excerpt(maxChars: number): Line[];
  /** The same for a model, which pays for each token: with no prefixes, and with nothing only to fill the room. */
  essentials(maxChars: number): Line[];
  /** The excerpt, where the lines that a passing log prints too count for less. */
  excerptBeside(green: Source): Promise<LogAnalysis["excerpt"]>;
  /** The fault behind the first failure, if no change to the code would mend it. */
  infrastructure?: Infrastructure;
  /** The runner's image and the versions of tools. */
  environment: Record<string, string>;
}

const ENDING_LINES = 20;
/** The excerpt shows the error of this many causes before anything else. */
const SHOWN_CAUSES = 5;

interface Known {
  /** A passing log of the same job, whose lines count for less. */
  green?: Source;
  /** The script that printed all of the log and failed, where no CI system's marks say so. */
  script?: string;
}

/** A log carries its playbooks' matchers, so that whoever compares it with another has read both in the same way. */
export type Log = Source & { matchers?: Playbook["matchers"] };

/** Reads the log once. */
export async function analyseLog(source: Log, { green, script }: Known = {}): Promise<LogAnalysis> {
  const { matchers = {} } = source;
  const { lines: marked, steps } = mark(await sift(source));
  if (script && !steps[0].isMarked) steps[0] = { ...steps[0], script: script.split("\n"), isMarked: true };
  const lines = green ? await compareWithGreen(marked, green) : marked;
  const gaps = new Set<string>();
  const hasMatchers = Object.keys(matchers).length > 0;
  const own = hasMatchers ? (await import("./user-matchers.ts")).userFormats(matchers, (gap) => gaps.add(gap)) : [];
  // A passing log is often read only for its environment.
  let found: ReturnType<typeof failuresIn> | undefined;
  const read = () => (found ??= failuresIn(lines, steps, own, green && marked));
  let runs: ToolRun[] | undefined;
  const lineCount = lines.at(-1)?.number ?? 0;
  const leftOutOf = ({ start, end }: FailedStep) =>
    (lines[end]?.number ?? 0) - (lines[start]?.number ?? 0) - (end - start);
  const leftOut = lines.length === 0 ? 0 : steps.reduce((sum, step) => sum + leftOutOf(step), 0);
  if (leftOut > 0)
    gaps.add(
      `The log is too large to read whole: ${leftOut} lines of the failed step were only searched for errors, so a failure may be missing.`,
    );
  const allRuns = () =>
    (runs ??= readRuns(marked, steps).map((run) => (leftOut > 0 ? { ...run, end: undefined } : run)));
  const unread = () => {
    if (hasMatchers) read();
    return [...gaps].join(" ") || undefined;
  };
  return {
    lineCount,
    lines: marked,
    get unread() {
      return unread();
    },
    get warnings() {
      return [unread(), undecoded(marked)].filter((warning) => warning !== undefined);
    },
    get runs() {
      return allRuns();
    },
    get unreached() {
      const runsOf = ({ name }: FailedStep) => allRuns().filter(({ step }) => step === name);
      return steps
        .map((step) => unreachedIn(step, outputOf(marked.slice(step.start, step.end + 1)), runsOf(step)))
        .find(Boolean);
    },
    get runningTest() {
      const { start, end } = steps.at(-1) ?? steps[0];
      return runningTestIn(outputOf(marked.slice(start, end + 1)));
    },
    get failedStep() {
      return read().failedStep;
    },
    get failures() {
      return read().failures;
    },
    get infrastructure() {
      return read().infrastructure;
    },
    get environment() {
      return environmentOf(lines);
    },
    version1Fingerprint: async () => (await import("./version1/fingerprint.ts")).version1Fingerprint(lines),
    excerpt: (maxChars) => read().excerpt(maxChars),
    essentials: (maxChars) => read().excerpt(maxChars, true),
    async excerptBeside(passing) {
      const beside = await compareWithGreen(marked, passing);
      const { failures } = read();
      // Only an unknown tool's error is found better with a green log.
      const shown = failures[0]?.tool
        ? failures
        : distinct(readFailures(beside, steps, own).flatMap((step) => step.failures));
      return excerptOf(beside, steps, shown);
    },
  };
}

function undecoded(lines: Marked[]): string | undefined {
  const line = lines.find(({ text, zone }) => zone === "failed" && text.includes("\ufffd"));
  return (
    line &&
    `Line ${line.number} of the log has bytes that are not UTF-8, so names may be wrong. The log may be in an encoding such as Latin-1 or GBK: have it written as UTF-8.`
  );
}

/** `plain` are the same lines before they were compared with a green log. */
function failuresIn(lines: Marked[], steps: FailedSteps, matchers: Format[], plain?: Marked[]) {
  const read = readFailures(lines, steps, matchers);
  if (plain) keepIdentity(read[0].failures, () => readFailures(plain, steps, matchers)[0].failures);
  const { name, start, end } = read[0].step;
  const [first, ...others] = distinct(read.flatMap(({ failures }) => failures));
  const infrastructure = first && infrastructureOf(first, endingOf(lines.slice(start, end + 1)));
  const failures = first ? [infrastructure ? asInfrastructure(first) : first, ...others] : [];
  return { failedStep: name, failures, infrastructure, excerpt: excerptOf(lines, steps, failures) };
}

/** A step's last lines. A long stack trace would otherwise push out the error above it. */
function endingOf(step: Marked[]): Marked[] {
  const isFrame = ({ message }: Marked) => /^(?:at |from )|:\d+:in [`']/.test(message);
  return step
    .slice(-10 * ENDING_LINES)
    .filter((line) => !isFrame(line))
    .slice(-ENDING_LINES - 1);
}

function excerptOf(lines: Marked[], steps: FailedSteps, failures: Failure[]) {
  // Many a log is read only for its failures.
  let scores: number[] | undefined;
  const made = new Map<string, Line[]>();
  return (maxChars: number, isForModel = false) => {
    scores ??= rank(lines, steps, failures);
    const key = `${maxChars} ${isForModel}`;
    const order = () => [...errorLines(lines, failures), ...bestFirst(lines, scores ?? [], isForModel)];
    if (!made.has(key)) made.set(key, selectLines(lines, order(), maxChars, isForModel));
    return [...(made.get(key) ?? [])];
  };
}

/** A green log helps to find an unknown tool's error, but is not always at hand, so identity must not depend on it. */
function keepIdentity([first]: Failure[], withoutGreen: () => Failure[]): void {
  const [plain] = first && !first.tool ? withoutGreen() : [];
  if (first && plain) Object.assign(first, { identity: plain.identity, cause: plain.cause });
}

/** Tools and their wrappers print a failure more than once. */
function distinct(failures: Failure[]): Failure[] {
  const seen = new Set<string>();
  return failures
    .filter(
      ({ identity, subject, place, isTest }) =>
        seen.size < seen.add(`${identity} ${isTest ? subject : place?.line}`).size,
    )
    .sort((a, b) => Number(a.passedOnRetry) - Number(b.passedOnRetry));
}

function asInfrastructure(failure: Failure): Failure {
  return { ...failure, category: "infrastructure", place: undefined };
}

/** For each of the first causes, the index of the line that holds its error. */
function errorLines(lines: Marked[], failures: Failure[]): number[] {
  const causes = groupFailures(failures.filter(({ isGuess, passedOnRetry }) => !isGuess && !passedOnRetry));
  return causes.slice(0, SHOWN_CAUSES).flatMap(({ failures: [{ error, lines: shown }] }) => {
    const { number } = shown.find(({ text }) => text.includes(error.slice(0, 20))) ?? shown[0] ?? {};
    const at = lines.findIndex((line) => line.number === number);
    return at < 0 ? [] : [at];
  });
}
