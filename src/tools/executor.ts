import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { messageOf } from "../core/errors.ts";
import type { Grant } from "../core/grant.ts";
import type { CommandCall } from "../core/report/report.ts";
import { noteCommand, type RunContext } from "../core/run/context.ts";
import type { Command, Playbook } from "../playbook/playbook.ts";
import { recall, remember } from "./cache.ts";
import { type Launched, launch, launchRead, NOTHING_RAN } from "./launch.ts";
import { findProgram, localProgramOf } from "./programs.ts";
import { needsThisMachine, rule } from "./rule.ts";
import { sampleResult } from "./samples.ts";
import { environmentOf } from "./sandbox/needs.ts";
import type { Round } from "./toolsets/built-in.ts";
import { builtInModuleOf } from "./toolsets/modules.ts";

export type CommandResult = CommandCall &
  Pick<Launched, "stdout" | "printed" | "stderr" | "truncated" | "unseen" | "setAside" | "isUndecoded">;

/** Neither `call` nor `perform` throws: whatever happens is a result, redacted and entered in the report. */
export interface Executor extends Pick<RunContext, "redact"> {
  playbook: Playbook;
  /** Runs one of the playbook's `commands`. */
  call(name: string, values: unknown, options?: CallOptions): Promise<CommandResult>;
  /** The commands whose programs are installed. It asks each MCP server what its tools take. */
  available(): Promise<Command[]>;
  /** The only way that one of the playbook's `actions` runs: once, outside the sandbox. */
  perform(grant: Grant<"action">): Promise<CommandResult>;
}

interface CallOptions extends Pick<Command, "maxBytes"> {
  /** Passes over the cache. */
  fresh?: boolean;
  /** Built-in commands that are given the same one may share what they have seen. */
  round?: Round;
}

type Attempt = Launched & { argv?: string[] };

const FIRST_RETRY_MS = 250;

/** `labels` are those of the alert that is being looked into; pinned slots may take them. */
export function createExecutor(
  context: RunContext,
  playbook: Playbook,
  { labels }: { labels?: Record<string, string> } = {},
): Executor {
  const limit = pLimit(playbook.limits.parallel_commands);

  async function read(name: string, values: unknown, { fresh, maxBytes, round }: CallOptions = {}): Promise<Attempt> {
    const ruling = await rule(context, playbook, { section: "commands", name, values, labels });
    if (ruling.kind === "refused") return refused(ruling.reason);

    const argv = ruling.shown;
    const command = { ...ruling.command, maxBytes };
    if (context.samples) return { ...sampleResult(context, command, ruling.values), argv };
    if (command.mcp) {
      const { callTool } = await import("./mcp/tools.ts");
      const result = await limit(callTool, context, playbook, command, ruling.values);
      return { ...result, argv: result.status === "refused" ? undefined : argv };
    }
    const key =
      command.cache && JSON.stringify([argv, context.cwd, environmentOf(command, context), command, playbook.sandbox]);
    const cached = key && !fresh && recall(key);
    if (cached) return { ...cached, argv, durationMs: 0 };
    const start = builtInModuleOf(command) ? (await import("./toolsets/run-built-in.ts")).runBuiltIn : launchRead;
    const once = () => limit(start, context, playbook, command, { ...ruling, labels, round });
    const result = await withRetries(once, command.retries, context.signal);
    if (key && command.cache && result.status === "ok") remember(key, result, command.cache);
    return { ...result, argv };
  }

  async function write({ plan }: Grant<"action">): Promise<Attempt> {
    if (plan.playbook !== playbook.name) return refused(`${playbook.name} has no action ${plan.action} any more.`);
    const ruling = await rule(context, playbook, {
      section: "actions",
      name: plan.action,
      values: plan.values,
      labels,
    });
    if (ruling.kind === "refused") return refused(ruling.reason);
    // A plan is shown and stored redacted, so that is the form in which it was approved.
    const isAsApproved = [ruling.shown, ruling.shown.map((argument) => context.redact(argument))].some((argv) =>
      isDeepStrictEqual(argv, plan.argv),
    );
    if (!isAsApproved) return refused("The playbook now gives a different command from the one that was approved.");
    return { ...(await launch(context, ruling.command, ruling.argv)), argv: ruling.shown };
  }

  async function available(): Promise<Command[]> {
    const usable = Object.values(playbook.commands).filter((command) => {
      const program = localProgramOf(command);
      return !(command.ssh && needsThisMachine(command)) && (!program || findProgram(program, context));
    });
    const servers = [...new Set(usable.flatMap(({ mcp }) => mcp?.server ?? []))];
    const tools = servers.map(async (server) => {
      const { describeTools } = await import("./mcp/tools.ts");
      return describeTools(
        context,
        playbook,
        usable.filter(({ mcp }) => mcp?.server === server),
      );
    });
    return [...usable.filter(({ mcp }) => !mcp), ...(await Promise.all(tools)).flat()];
  }

  return {
    playbook,
    redact: context.redact,
    call: (name, values, options) => settle(context, name, read(name, values, options)),
    perform: (grant) => settle(context, grant.plan.action, write(grant)),
    available,
  };
}

/** Both streams as one text. */
export function outputOf({ stdout, stderr }: Pick<CommandResult, "stdout" | "stderr">): string {
  return [stdout.trimEnd(), stderr.trimEnd()].filter(Boolean).join("\n");
}

async function withRetries(once: () => Promise<Launched>, retries: number, signal: AbortSignal): Promise<Launched> {
  let result = await once();
  for (let retry = 0; retry < retries && ["failed", "timed_out"].includes(result.status); retry++) {
    const isStopped = await sleep(FIRST_RETRY_MS * 2 ** retry, false, { signal }).catch(() => true);
    if (isStopped) break;
    result = await once();
  }
  return result;
}

async function settle(context: RunContext, name: string, attempt: Promise<Attempt>): Promise<CommandResult> {
  const { argv, reason, ...rest } = await attempt.catch(
    (error): Attempt => ({ ...NOTHING_RAN, status: "failed", exitCode: null, reason: messageOf(error) }),
  );
  const { redact } = context;
  const result = { name, ...rest, argv: argv?.map((argument) => redact(argument)), reason: reason && redact(reason) };
  noteCommand(context, result);
  return result;
}

function refused(reason: string): Attempt {
  return { ...NOTHING_RAN, status: "refused", exitCode: null, reason };
}
