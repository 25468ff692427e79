import { UsageError } from "../../../core/errors.ts";
import { inertJson, inertTerminal, oneLine } from "../../../core/report/inert.ts";
import { commandLine, resultOf } from "../../../core/report/phrases.ts";
import { createRunContext, type RunContext, redactDeep } from "../../../core/run/context.ts";
import { interruption } from "../../../core/run/interruption.ts";
import { openSlots } from "../../../playbook/guard/guard.ts";
import { loadPlaybook } from "../../../playbook/load.ts";
import type { Playbook, Values } from "../../../playbook/playbook.ts";
import { type CommandResult, createExecutor } from "../../../tools/executor.ts";
import { rule } from "../../../tools/rule.ts";
import { EXIT } from "../exit.ts";
import { tell } from "../terminal.ts";

interface CallRequest {
  playbook: string;
  name?: string;
  pairs: string[];
  json?: boolean;
  dryRun?: boolean;
}

export async function printCall({ name, pairs, json, dryRun, ...request }: CallRequest): Promise<void> {
  const cwd = process.cwd();
  const values = valuesOf(pairs);
  const playbook = await loadPlaybook(request.playbook, { cwd });
  const context = createRunContext({
    env: process.env,
    cwd,
    models: { absent: "call asks none" },
    signal: interruption(),
  });
  if (name === undefined) return printCommands(context, playbook, json);
  if (dryRun && Object.hasOwn(playbook.commands, name)) return printRuling(context, playbook, { name, values }, json);

  const result = await createExecutor(context, playbook).call(name, values);
  context.signal.throwIfAborted();
  if (json) process.stdout.write(`${inertJson({ version: 1, ...result, warnings: [...context.warnings] }, 2)}\n`);
  else printResult(result, context.warnings);
  process.exitCode = result.status === "ok" ? EXIT.done : result.status === "refused" ? EXIT.refused : EXIT.bad;
}

function valuesOf(pairs: string[]): Values {
  const values = new Map<string, string>();
  for (const pair of pairs) {
    const [, slot, value = ""] = pair.match(/^([^=]+)=(.*)$/s) ?? [];
    if (!slot)
      throw new UsageError(`"${oneLine(pair, 80)}" names no slot. Write slot=value, and quote a value with spaces.`);
    if (values.has(slot)) throw new UsageError(`${oneLine(slot, 80)} is given twice. A slot takes one value.`);
    values.set(slot, value);
  }
  return Object.fromEntries(values);
}

async function printCommands(context: RunContext, playbook: Playbook, json?: boolean): Promise<void> {
  const all = Object.values(playbook.commands);
  // Only its server knows what a tool takes.
  const tools = all.some(({ mcp }) => mcp) ? await createExecutor(context, playbook).available() : [];
  for (const warning of context.warnings) tell(`Warning: ${warning}`);
  const listed = [...all.filter(({ mcp }) => !mcp), ...tools.filter(({ mcp }) => mcp)].map((command) => ({
    name: command.name,
    slots: [
      ...openSlots(command).map(([name, slot]) =>
        slot.default === undefined ? `${name}=…` : `[${name}=${slot.default}]`,
      ),
      ...Object.keys(command.parameters?.properties ?? {}).map((name) =>
        command.parameters?.required.includes(name) ? `${name}=…` : `[${name}=…]`,
      ),
    ],
    description: command.description ?? commandLine(command.run),
  }));
  const lines = listed.map(({ name, slots, description }) => `${[name, ...slots].join(" ")}\n    ${description}`);
  const text = json ? inertJson({ version: 1, commands: listed }, 2) : inertTerminal(lines.join("\n"));
  process.stdout.write(`${text || "This playbook has no commands."}\n`);
}

async function printRuling(
  context: RunContext,
  playbook: Playbook,
  call: { name: string; values: Values },
  json?: boolean,
): Promise<void> {
  const full = await rule(context, playbook, { section: "commands", ...call });
  const ruling = redactDeep(
    context.redact,
    full.kind === "refused" ? full : { kind: full.kind, argv: full.shown, paths: full.paths },
  );
  const { kind: status, ...details } = ruling;
  if (json) process.stdout.write(`${inertJson({ version: 1, status, ...details }, 2)}\n`);
  else if (ruling.kind === "allowed") process.stdout.write(`${commandLine(ruling.argv)}\n`);
  else tell(`${call.name} refused: ${ruling.reason}`);
  process.exitCode = status === "allowed" ? EXIT.done : EXIT.refused;
}

function printResult(result: CommandResult, warnings: Set<string>): void {
  process.stdout.write(inertTerminal(result.stdout));
  process.stderr.write(inertTerminal(result.stderr).replace(/(?<=[^\n])$/, "\n"));
  for (const warning of warnings) tell(`Warning: ${warning}`);
  if (result.status !== "ok") tell(`${result.name} ${resultOf(result)}`);
}
