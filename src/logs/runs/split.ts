// Splits what a process printed into the runs of one tool, and says how far each of them got.
import type { Line } from "../../core/evidence/source.ts";
import { fingerprintOf } from "../fingerprint.ts";
import type { OutputLine, Reported } from "../format.ts";
import { ownPath } from "../places.ts";
import { RUNNERS, type Runner } from "./runners.ts";
import type { ToolRun } from "./seen-to-pass.ts";

/** A runner of scripts starts a task: npm or pnpm, Nx, Turborepo, tox, Maven. Tasks may come in any order. */
const TASK =
  /^> (@?[^\s@]+)@\S* (\S+)|^(?:##\[group\].{0,4})?> nx run (\S+)|^(?:##\[group\])?([\w@/.-]+:[a-z][\w:-]*)$|^([\w.-]+): commands\[\d+\]>|^\[INFO\] -+< (\S+) >-/;
/** A process that dies prints no summary, so the next one's must not be taken for it. */
const CRASH = /Segmentation fault|Fatal Python error|\(core dumped\)|JavaScript heap out of memory|\bKilled(?:$| {2})/;

/** What a failed step was told to do. */
export interface Invocation {
  step?: string;
  script: string;
  /** Each command of the script, and those that were echoed. */
  commands: string[];
}

interface Span {
  lines: OutputLine[];
  task?: string;
  unit?: string;
  summary?: OutputLine;
  failures: Reported[];
}

/** Each run of `tool`, with those of its `failures` that it printed. */
export function runsOf(tool: string, lines: OutputLine[], failures: Reported[], invocation: Invocation) {
  const runner = RUNNERS[tool];
  if (!runner) return [];
  // Every runner is asked about every log, and most never ran.
  const showsRun = ({ message }: OutputLine) => runner.summary?.test(message) || runner.passed?.test(message);
  if (failures.length === 0 && !lines.some(showsRun)) return [];
  const spans = split(runner, lines);
  const spanAt = new Map(spans.flatMap((span, at) => span.lines.map(({ number }) => [number, at])));
  for (const failure of failures) {
    const at = spanAt.get(failure.block[0]?.number ?? 0) ?? 0;
    const isBelowSummary = runner.reportsAfterSummary && at > 0 && !failure.block[0]?.message.startsWith("not ok");
    spans[isBelowSummary ? at - 1 : at]?.failures.push(failure);
  }
  const times = new Map<string, number>();
  return spans
    .filter((span) => span.summary || span.failures.length > 0 || namesIn(span.lines, runner.passed).length > 0)
    .map((span) => {
      const where = [tool, invocation.script, lines[0]?.prefix, span.task, span.unit].join("\n");
      const nth = (times.get(where) ?? 0) + 1;
      times.set(where, nth);
      const scope = fingerprintOf({ subject: `${where}\n${nth}`, error: "" });
      const run: ToolRun = {
        tool,
        scope,
        step: invocation.step,
        ...endOf(runner, span, invocation),
        ...resultsOf(runner, span),
      };
      return { run, failures: span.failures };
    });
}

/** The test that had started, and had no result, when the output ends. */
export function runningTestIn(lines: OutputLine[]): { name: string; line: Line } | undefined {
  const running = new Map<string, Line>();
  const runners = Object.values(RUNNERS).filter(({ started }) => started);
  for (const { number, message } of lines) {
    const name = runners.map(({ started }) => started && nameIn(message, started)).find(Boolean);
    if (name) running.set(name, { number, text: message });
    if (running.size === 0 || !RESULT.test(message)) continue;
    if (name) running.delete(name);
    for (const word of [message.replace(/ [A-Z]+$/, ""), ...message.split(/[\s()]+/)]) running.delete(word);
    if (runners.some(({ summary }) => summary?.test(message))) running.clear();
  }
  const [name, line] = [...running].at(-1) ?? [];
  return name && line ? { name, line } : undefined;
}

const RESULT =
  /\b(?:PASS|FAIL|SKIP|XFAIL|XPASS|PAUSE|ERROR|RERUN)|\b(?:ok|OK|Passed|Failed|passed|failed|skipped|ignored|Tests run)\b|\*\*\*/;

function split({ start, summary }: Runner, lines: OutputLine[]): Span[] {
  let span: Span = { lines: [], failures: [] };
  const spans = [span];
  let task: string | undefined;
  let isOpenedByStart = false;
  const open = (unit?: string) => {
    span = { lines: [], failures: [], task, unit };
    spans.push(span);
  };
  for (const line of lines) {
    const heading = TASK.exec(line.message);
    if (heading) task = heading.slice(1).filter(Boolean).join(" ");
    if (start?.test(line.message)) {
      open(nameIn(line.message, start));
      isOpenedByStart = true;
    }
    if (!isOpenedByStart) span.task = task;
    span.lines.push(line);
    if (!summary?.test(line.message)) continue;
    span.summary = line;
    span.unit ??= nameIn(line.message, summary);
    if (!isOpenedByStart) open();
  }
  return spans;
}

function endOf(runner: Runner, { lines, summary, failures }: Span, { script, commands }: Invocation) {
  const { stop, stopOption, wentOn, exitedEarly, checker } = runner;
  const isStop = typeof stop === "function" ? stop : (message: string) => stop?.test(message);
  const failed = failures.filter(({ passedOnRetry }) => !passedOnRetry);
  const lastFailure = failed.at(-1)?.block[0];
  const said = lines.find(({ message }) => isStop(message) || CRASH.test(message));
  const isToldToStop = [script, ...commands].some((command) => stopOption?.test(command));
  const stoppedAt = said ?? (isToldToStop ? lastFailure : undefined) ?? (exitedEarly?.(lines) ? summary : undefined);
  if (stoppedAt) return { stop: quoted(stoppedAt) };
  // A checker that was silent the first time leaves no way to tell which of its commands this is.
  const isAmbiguous = checker && commands.filter((command) => command.split(/[ /]/).includes(checker)).length > 1;
  const mayHaveStopped = failed.length === 1 && wentOn && !wentOn(lines);
  const end = runner.summary ? summary : lastFailure;
  return end && !isAmbiguous && !mayHaveStopped ? { end: quoted(end) } : {};
}

function resultsOf({ passed, skipped, file, checker }: Runner, { lines, failures }: Span) {
  const failed = failures
    .filter(({ passedOnRetry }) => !passedOnRetry)
    .flatMap(({ subject, error }) => (subject ? { name: subject, error: checker && fingerprintOf({ error }) } : []));
  return {
    passed: namesIn(lines, passed),
    notPassed: [...failed, ...namesIn(lines, skipped).map(({ name }) => ({ name }))],
    files: [...new Set(namesIn(lines, file).map(({ name }) => name))],
  };
}

function namesIn(lines: OutputLine[], pattern?: RegExp): { name: string; line: Line }[] {
  if (!pattern) return [];
  return lines.flatMap((line) => {
    const name = nameIn(line.message, pattern);
    return name ? { name: name.replace(/^[^\s:]+/, ownPath), line: quoted(line) } : [];
  });
}

/** The first named group that took part in the match. */
function nameIn(message: string, pattern: RegExp): string | undefined {
  return Object.values(pattern.exec(message)?.groups ?? {}).find(Boolean);
}

function quoted({ number, text }: OutputLine): Line {
  return { number, text };
}
