import { type ChildProcess, spawn } from "node:child_process";
import { messageOf } from "../core/errors.ts";
import type { Redact } from "../core/evidence/redact.ts";
import { catchSignals } from "../core/run/interruption.ts";
import { capturedOutput, createCapture, DEFAULT_MAX_BYTES } from "./capture.ts";

export interface ProcessOptions {
  cwd: string;
  /** The whole environment: nothing of ours is inherited. */
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Without it, stdin is closed. */
  input?: string | Uint8Array;
  /** Is given the process, with its stdin left open, to hold a conversation with it. */
  attach?: (child: ChildProcess) => void;
  /** How much of stdout, and of stderr, to keep. */
  maxBytes?: number;
  /** Applied before the output is cut. */
  redact?: Redact;
  /** stdout is the content of a file that may be written back, so a byte order mark stays in it. */
  isVerbatim?: boolean;
}

export interface ProcessResult {
  status: "ok" | "failed" | "timed_out" | "not_found";
  /** 127 for a missing program; null when the process did not exit by itself. */
  exitCode: number | null;
  /** Why there is no exit code of the program's own. */
  reason?: string;
  stdout: string;
  /** stdout before redaction, where that differs, for a check to judge. A function, so that no JSON can hold it. */
  printed?: () => string;
  stderr: string;
  truncated: boolean;
  durationMs: number;
}

export type Ending = Pick<ProcessResult, "status" | "exitCode" | "reason">;

/** How long to wait for pipes that a process outside the group still holds open. */
const DRAIN_MS = 500;

/** Runs an argument list, with no shell, and leaves none of its process group behind. It never throws. */
export async function runProcess(argv: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, input, attach, signal, maxBytes = DEFAULT_MAX_BYTES, redact = (text) => text } = options;
  const [program = "", ...args] = argv;
  const startedAt = performance.now();
  const stdout = createCapture(maxBytes, redact, options);
  const stderr = createCapture(maxBytes, redact);

  let ending: Ending;
  try {
    signal?.throwIfAborted();
    catchSignals();
    // Detached, it leads a session of its own: it has no terminal to type into, and its group can be ended whole.
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: [input === undefined && !attach ? "ignore" : "pipe"],
    });
    child.stdout?.on("data", stdout.add);
    child.stderr?.on("data", stderr.add);
    // A program may exit without reading its input.
    child.stdin?.on("error", () => {});
    if (attach) attach(child);
    else child.stdin?.end(input);
    ending = await supervise(child, options);
  } catch (error) {
    ending = signal?.aborted ? CANCELLED : failedToStart(program, error);
  }

  const output = capturedOutput(stdout.finish(), stderr.finish());
  return { ...ending, ...output, durationMs: Math.round(performance.now() - startedAt) };
}

export function notFound(program: string): Ending {
  return { status: "not_found", exitCode: 127, reason: `${program} is not installed, or is not on PATH.` };
}

export function timedOut(timeoutMs: number): Ending {
  return { status: "timed_out", exitCode: null, reason: `It was stopped after ${timeoutMs / 1000} s.` };
}

export const CANCELLED: Ending = { status: "failed", exitCode: null, reason: "The run was stopped." };

function supervise(child: ChildProcess, { timeoutMs, signal }: ProcessOptions): Promise<Ending> {
  let stopped: Ending | undefined;
  const endGroup = () => killGroup(child);
  const stop = (ending: Ending) => {
    stopped ??= ending;
    endGroup();
  };
  const cancel = () => stop(CANCELLED);
  let timer = setTimeout(stop, timeoutMs, timedOut(timeoutMs));
  signal?.addEventListener("abort", cancel);
  running.add(child);
  const forgetGroup = child.pid ? catchSignals()?.addProcessGroup(child.pid) : undefined;

  return new Promise<Ending>((resolve, reject) => {
    child.on("error", reject);
    child.on("exit", () => {
      endGroup();
      clearTimeout(timer);
      // The immediate lets output that is already waiting be read first, however busy we were.
      timer = setTimeout(() => setImmediate(closePipes, child), DRAIN_MS);
    });
    child.on("close", (exitCode, signalName) => resolve(stopped ?? endingOf(exitCode, signalName)));
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    running.delete(child);
    forgetGroup?.();
  });
}

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach(killGroup));

function killGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is gone already, or this system has no groups.
    child.kill("SIGKILL");
  }
}

function closePipes(child: ChildProcess): void {
  for (const pipe of child.stdio) pipe?.destroy();
}

function endingOf(exitCode: number | null, signalName: string | null): Ending {
  if (exitCode === null) return { status: "failed", exitCode, reason: `It was ended by ${signalName}.` };
  return { status: exitCode === 0 ? "ok" : "failed", exitCode };
}

function failedToStart(program: string, error: unknown): Ending {
  if ((error as NodeJS.ErrnoException).code === "ENOENT") return notFound(program);
  return { status: "failed", exitCode: null, reason: `It could not start: ${messageOf(error)}` };
}
