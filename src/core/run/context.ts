import { setMaxListeners } from "node:events";
import { messageOf } from "../errors.ts";
import { createRedactor, type Redact } from "../evidence/redact.ts";
import type { Models } from "../model.ts";
import type { CommandCall, Proposal, Report, Usage } from "../report/report.ts";
import type { RunEvent } from "./events.ts";

export interface RunOptions {
  env: NodeJS.ProcessEnv;
  cwd: string;
  models: Models;
  /** Values to hide besides those that `env` shows to be secret. */
  secrets?: string[];
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

/** What every part of one run needs, and the tallies that end up in its report. */
export interface RunContext {
  env: NodeJS.ProcessEnv;
  cwd: string;
  redact: Redact;
  models: Models;
  signal: AbortSignal;
  emit(event: RunEvent): void;
  startedAt: number;
  usage: Usage;
  commands: CommandCall[];
  proposals: Proposal[];
  /** What could not be checked. */
  warnings: Set<string>;
  /** Makes the run a rehearsal: no command starts, and each call is answered from these, by the command's name. */
  samples?: Record<string, { with: Record<string, string>; stdout: string; stderr: string; exit_code: number }[]>;
}

export function createRunContext(options: RunOptions): RunContext {
  const { env, cwd, models, secrets, signal = new AbortController().signal, onEvent } = options;
  // Each running command listens, and Node would warn of a leak at the eleventh.
  setMaxListeners(0, signal);
  const redact = createRedactor(env, secrets);
  return {
    env,
    cwd,
    redact,
    models,
    signal,
    emit: (event) => onEvent?.(redactDeep(redact, event)),
    startedAt: uptimeMs(),
    usage: { modelCalls: 0, inputTokens: 0, outputTokens: 0 },
    commands: [],
    proposals: [],
    warnings: new Set(),
  };
}

/** For one of several reports that a run makes, so that none shows another's commands, proposals or warnings. */
export function separateContext(context: RunContext): RunContext {
  return { ...context, commands: [], proposals: [], warnings: new Set(context.warnings) };
}

export function announce(context: RunContext, text: string): void {
  context.emit({ type: "step", text });
}

/** Enters a call, run or refused, in the report and the record. */
export function noteCommand(context: RunContext, call: CommandCall): void {
  const { name, argv, status, exitCode, reason, durationMs } = redactDeep(context.redact, call);
  const noted = { name, argv, status, exitCode, reason, durationMs };
  context.commands.push(noted);
  context.emit({ type: "command", call: noted });
}

export type Conclusion = Pick<Report, "outcome" | "title"> &
  Partial<Pick<Report, "reason" | "url" | "merge" | "mergeReasons" | "findings" | "checks" | "fix">>;

/** The report so far. Redacting it whole is the last net under everything that a run says. */
export function buildReport(context: RunContext, conclusion: Conclusion): Report {
  const { models, usage, commands, proposals } = context;
  const started = commands.filter((call) => call.status !== "refused");
  const noneRan = started.length > 0 && started.every((call) => call.status !== "ok");
  return redactDeep(context.redact, {
    version: 1,
    ...conclusion,
    findings: conclusion.findings ?? [],
    checks: conclusion.checks ?? [],
    commands,
    proposals,
    warnings: [...context.warnings, ...(noneRan && !conclusion.checks ? [NO_COMMAND_WORKED] : [])],
    usage,
    model: usage.modelCalls > 0 && "main" in models ? models.main.name : undefined,
    durationMs: Math.round(uptimeMs() - context.startedAt),
  });
}

const NO_COMMAND_WORKED = "No command succeeded, so nothing here shows that all is well.";

/** A copy of plain data with every string redacted. */
export function redactDeep<T>(redact: Redact, data: T): T {
  return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? redact(value) : value)));
}

/** For evidence that a report can do without: when getting it fails, the report says so and goes out all the same. */
export async function orWarn<T>(context: RunContext, what: string, work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    context.signal.throwIfAborted();
    context.warnings.add(`${what}: ${messageOf(error)}`);
    return undefined;
  }
}

/** `performance` would load a dozen of Node's modules at start-up. */
function uptimeMs(): number {
  return process.uptime() * 1000;
}
