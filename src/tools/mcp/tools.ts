import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { oneLine } from "../../core/report/inert.ts";
import { type RunContext, redactDeep } from "../../core/run/context.ts";
import type { Command, Playbook } from "../../playbook/playbook.ts";
import { suggest } from "../../playbook/problem.ts";
import { type Capture, createCapture, DEFAULT_MAX_BYTES } from "../capture.ts";
import { type Launched, NOTHING_RAN } from "../launch.ts";
import { argumentsFor, parametersIn } from "./arguments.ts";
import { withServer } from "./session.ts";

/** Calls a listed tool, unless the server itself says that it writes. */
export async function callTool(context: RunContext, playbook: Playbook, command: Command, values: object) {
  const startedAt = performance.now();
  const ending = await withServer(context, playbook, command, async (client, options): Promise<Launched> => {
    const tool = usableTool(command, (await client.listTools(undefined, options)).tools);
    const typed = typeof tool === "string" ? tool : argumentsFor(tool.inputSchema, { ...values });
    if (typeof typed === "string") return { ...NOTHING_RAN, status: "refused", exitCode: null, reason: typed };
    const result = await client.callTool({ name: command.mcp?.tool ?? "", arguments: typed }, options);
    return launchedOf(result, createCapture(command.maxBytes ?? DEFAULT_MAX_BYTES, context.redact));
  });
  const result = "value" in ending ? ending.value : ending.failure;
  return { ...result, durationMs: Math.round(performance.now() - startedAt) };
}

/** One server's commands, with its descriptions and slots. One that cannot be used is left out, with a warning. */
export async function describeTools(context: RunContext, playbook: Playbook, commands: Command[]): Promise<Command[]> {
  const [first] = commands;
  if (!first) return [];
  const ending = await withServer(context, playbook, first, (client, options) => client.listTools(undefined, options));
  if ("failure" in ending) {
    context.warnings.add(`The MCP server ${first.mcp?.server} cannot be used: ${ending.failure.reason}`);
    return [];
  }
  return commands.flatMap((command) => {
    const tool = usableTool(command, ending.value.tools);
    if (typeof tool === "string") {
      context.warnings.add(`${command.name} was not offered: ${tool}`);
      return [];
    }
    const { description, inputSchema } = redactDeep(context.redact, tool);
    const words =
      description && `${command.description}, which says of it: ${JSON.stringify(oneLine(description, 600))}`;
    return [{ ...command, description: words || command.description, parameters: parametersIn(inputSchema) }];
  });
}

function usableTool({ mcp }: Command, tools: Tool[]): Tool | string {
  const tool = tools.find(({ name }) => name === mcp?.tool);
  const names = tools.slice(0, 200).map(({ name }) => oneLine(name, 64));
  if (!tool) return `The server has no tool ${mcp?.tool}. ${suggest(mcp?.tool ?? "", names)}`;
  const { destructiveHint, readOnlyHint } = tool.annotations ?? {};
  // By the protocol, `destructiveHint` says nothing of a read-only tool. Some libraries set it on every tool.
  if (readOnlyHint ?? !destructiveHint) return tool;
  return `The server marks ${tool.name} as ${destructiveHint ? "destructive" : "one that writes"}, and commands only read.`;
}

function launchedOf({ content, structuredContent, isError }: CallToolResult, capture: Capture): Launched {
  const texts = content.map((part) => {
    if (part.type === "text") return part.text;
    return part.type === "resource" && "text" in part.resource ? part.resource.text : `[${part.type} left out]`;
  });
  const whole = texts.length > 0 || !structuredContent ? texts.join("\n") : JSON.stringify(structuredContent);
  capture.add(Buffer.from(whole.replace(/(?<=[^\n])$/, "\n")));
  const { text, printed = text, truncated } = capture.finish();
  const ending = isError ? ({ status: "failed", exitCode: 1 } as const) : ({ status: "ok", exitCode: 0 } as const);
  return { ...NOTHING_RAN, ...ending, stdout: text, printed: () => printed, truncated };
}
