import { setMaxListeners } from "node:events";
import { messageOf } from "../../core/errors.ts";
import { request } from "../../core/http.ts";
import { statePaths } from "../../core/places.ts";
import type { RunContext } from "../../core/run/context.ts";
import { guard } from "../../playbook/guard/guard.ts";
import type { Command, Playbook } from "../../playbook/playbook.ts";
import { capturedOutput, captureText } from "../capture.ts";
import { type Launched, launchRead } from "../launch.ts";
import { CANCELLED, type ProcessOptions, timedOut } from "../process.ts";
import { environmentOf } from "../sandbox/needs.ts";
import { type BuiltInCall, CommandFailed, CouldNotSee, type Round } from "./built-in.ts";
import { builtInModuleOf } from "./modules.ts";

/** Of a program whose output a built-in reads. */
const MAX_PROGRAM_MB = 400;

type Ending = Pick<Launched, "status" | "exitCode" | "reason"> & { lines?: string[]; stderr?: string };

/** Ends a built-in as a program that it ran, or its time limit, ended. */
class Ended extends Error {
  readonly ending: Ending;

  constructor({ status, exitCode, reason }: Ending) {
    super(reason);
    this.ending = { status, exitCode, reason };
  }
}

/** Runs a built-in command once, and gives the result that a program would have given. It never throws. */
export async function runBuiltIn(
  context: RunContext,
  playbook: Playbook,
  command: Command,
  {
    argv,
    paths,
    labels,
    round = new Map(),
  }: { argv: string[]; paths: string[]; round?: Round } & Pick<BuiltInCall, "labels">,
): Promise<Launched> {
  const startedAt = performance.now();
  const missing = new Set<string>();
  const setAside: string[] = [];
  const {
    lines = [],
    stderr = "",
    ...ending
  } = await withinTime(context, command, async (signal) => {
    const [module, name = "", ...args] = argv;
    const { commands = {} } = (await builtInModuleOf(command)?.load()) ?? {};
    const builtIn = Object.hasOwn(commands, name) ? commands[name] : undefined;
    if (!builtIn) throw new CouldNotSee(`${module} has no command "${name}".`);
    const call: BuiltInCall = {
      command,
      labels,
      signal,
      get env() {
        return environmentOf(command, context);
      },
      statePaths: () => (command.ssh ? [] : statePaths(context)),
      request: (url, init) => request(url, { redirect: "manual", ...init, signal }),
      // What the built-in makes of the output is redacted. Redacting it first could break the JSON that it reads.
      async run(program, onOutput) {
        const unredacted = { ...context, signal, redact: (text: string) => text };
        const { stdout, isUndecoded } = await readProgram(unredacted, playbook, command, {
          argv: program,
          paths,
          onOutput,
        });
        if (isUndecoded) missing.add("Some of what was read is not UTF-8 text.");
        return stdout;
      },
      accepts: async (values) => (await guard(command, values, context)).kind === "allowed",
      sawOnlyPart: (what) => missing.add(what),
      setAside: (member) => setAside.push(context.redact(member)),
      shared: (key, look) => sharedIn(round, `${module} ${key}`, look),
      redact: context.redact,
    };
    return builtIn(call, ...args);
  });

  const unseen = missing.size > 0 ? context.redact([...missing].join(" ")) : undefined;
  const capture = (texts: string[]) =>
    captureText(texts.map((text) => `${text}\n`).join(""), context.redact, command.maxBytes);
  return {
    ...ending,
    ...capturedOutput(capture(lines), capture([stderr, ...missing].filter(Boolean))),
    ...(unseen && { unseen }),
    ...(setAside.length > 0 && { setAside }),
    durationMs: Math.round(performance.now() - startedAt),
  };
}

function sharedIn<Seen>(round: Round, key: string, look: () => Promise<Seen>): Promise<Seen> {
  const known = round.get(key);
  if (known) return known as Promise<Seen>;
  const seen = look();
  round.set(key, seen);
  seen.catch(() => round.delete(key));
  return seen;
}

/** It ends on time even if the work ignores its signal, and aborts whatever the work leaves behind. */
async function withinTime(
  { signal }: RunContext,
  { timeout }: Command,
  work: (signal: AbortSignal) => Promise<string[]>,
): Promise<Ending> {
  if (signal.aborted) return CANCELLED;
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  let stop = (_: Ending) => {};
  const stopped = new Promise<Ending>((resolve) => {
    stop = resolve;
  });
  const cancel = () => stop(CANCELLED);
  const timer = setTimeout(stop, timeout, timedOut(timeout));
  signal.addEventListener("abort", cancel);
  const done = work(controller.signal).then((lines): Ending => ({ status: "ok", exitCode: 0, lines }), endingOf);
  const ending = await Promise.race([done, stopped]);
  clearTimeout(timer);
  signal.removeEventListener("abort", cancel);
  controller.abort(OVER);
  return ending;
}

/** One for all, since an abort with no reason takes the time to build a stack trace. */
const OVER = new Error("The command has ended.");

function endingOf(error: unknown): Ending {
  if (error instanceof Ended) return error.ending;
  if (error instanceof CommandFailed) return { status: "failed", exitCode: error.exitCode, stderr: error.message };
  return { status: "failed", exitCode: null, reason: messageOf(error) };
}

async function readProgram(
  context: RunContext,
  playbook: Playbook,
  command: Command,
  { argv, paths, onOutput }: { argv: string[]; paths: string[]; onOutput?: (chunk: Buffer) => void },
): Promise<Pick<Launched, "stdout" | "isUndecoded">> {
  const maxBytes = onOutput ? undefined : MAX_PROGRAM_MB * 2 ** 20;
  const attach: ProcessOptions["attach"] =
    onOutput &&
    ((child) => {
      child.stdin?.end();
      child.stdout?.on("data", onOutput);
    });
  const result = await launchRead(context, playbook, { ...command, maxBytes }, { argv, paths }, attach);
  if (result.status === "failed" && result.exitCode) throw new CommandFailed(result.stderr.trim(), result.exitCode);
  if (result.status !== "ok") throw new Ended(result);
  if (onOutput) return { stdout: "" };
  if (result.truncated) throw new CouldNotSee(`${argv[0]} printed more than ${MAX_PROGRAM_MB} MB. Ask for less.`);
  return result;
}
