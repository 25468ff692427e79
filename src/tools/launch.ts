import { constants } from "node:os";
import { resolve } from "node:path";
import type { RunContext } from "../core/run/context.ts";
import type { Command, Playbook } from "../playbook/playbook.ts";
import { notFound, type ProcessOptions, type ProcessResult, runProcess } from "./process.ts";
import { findProgram } from "./programs.ts";
import { blindSpotsOf } from "./sandbox/blind-spots.ts";
import { environmentOf, readsOf } from "./sandbox/needs.ts";
import { sandboxed, sandboxStatus } from "./sandbox/sandbox.ts";

export type Launched = Omit<ProcessResult, "status"> & {
  status: ProcessResult["status"] | "refused";
  /** What the output leaves out of its subject. Such output can fail a check, and cannot pass one. */
  unseen?: string;
  /** Things that the output leaves out on purpose, though they are not well. */
  setAside?: string[];
  /** Some bytes of stdout did not decode. */
  isUndecoded?: boolean;
};

export const NOTHING_RAN = { stdout: "", stderr: "", truncated: false, durationMs: 0 };

/** Runs a read once: in the sandbox, or where there is none, as the playbook says. */
export async function launchRead(
  context: RunContext,
  playbook: Playbook,
  command: Command,
  { argv, paths }: { argv: string[]; paths: string[] },
  attach?: ProcessOptions["attach"],
): Promise<Launched> {
  if (command.ssh) {
    if (playbook.sandbox !== "required") return launch(context, command, argv);
    const reason = "The playbook requires the sandbox, and there is none on the far side of ssh.";
    return { ...NOTHING_RAN, status: "refused", exitCode: null, reason };
  }
  const [program = ""] = argv;
  if (!findProgram(program, context)) return { ...NOTHING_RAN, ...notFound(program) };

  const sandbox = await sandboxStatus(context.env);
  if (!sandbox.available) {
    if (playbook.sandbox === "required") {
      const reason = `The playbook requires the sandbox, but ${sandbox.reason}. See docs/security.md to enable it.`;
      return { ...NOTHING_RAN, status: "refused", exitCode: null, reason };
    }
    context.warnings.add(`Commands ran without a sandbox, because ${sandbox.reason}.`);
    return launch(context, command, argv, attach);
  }
  const { network, host } = command;
  const reads = readsOf(command, paths, context);
  const view = { cwd: resolve(context.cwd), env: context.env, reads, host };
  const result = seenThroughSandbox(await launch(context, command, sandboxed(argv, { ...view, network }), attach));
  const unseen = attach ? "" : context.redact(blindSpotsOf(command, view, result).join(" "));
  return unseen ? { ...result, unseen, stderr: [result.stderr.trimEnd(), unseen].filter(Boolean).join("\n") } : result;
}

/** Runs an argument list with the command's environment and time limit, and judges its exit code by `ok`. */
export async function launch(
  context: RunContext,
  command: Command,
  argv: string[],
  attach?: ProcessOptions["attach"],
): Promise<ProcessResult> {
  const { cwd, signal, redact } = context;
  const env = environmentOf(command, context);
  const result = command.ssh
    ? await (await import("./ssh/remote.ts")).runRemotely(context, command.ssh, command, argv)
    : await runProcess(argv, {
        cwd,
        env,
        signal,
        redact,
        attach,
        timeoutMs: command.timeout,
        maxBytes: command.maxBytes,
      });
  if (result.exitCode === null || result.status === "not_found") return result;
  return { ...result, status: command.ok.includes(result.exitCode) ? "ok" : "failed" };
}

const FATAL_SIGNALS = ["SIGABRT", "SIGBUS", "SIGFPE", "SIGINT", "SIGKILL", "SIGSEGV", "SIGTERM"] as const;

/** Bubblewrap exits with 1 when it fails itself, and with 128 + n for a signal. Neither is the program's answer. */
function seenThroughSandbox(result: ProcessResult): ProcessResult {
  const { status, exitCode, stdout, stderr } = result;
  if (exitCode === 1 && stdout === "" && stderr.startsWith("bwrap: ")) {
    return {
      ...result,
      status: "failed",
      exitCode: null,
      reason: `It could not start in the sandbox: ${stderr.trim()}`,
    };
  }
  const signal = FATAL_SIGNALS.find((name) => exitCode === 128 + constants.signals[name]);
  return signal && status === "failed" ? { ...result, exitCode: null, reason: `It was ended by ${signal}.` } : result;
}
