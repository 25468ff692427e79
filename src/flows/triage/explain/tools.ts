import { isDeepStrictEqual } from "node:util";
import type { Tool } from "../../../agent/tool.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { Playbook } from "../../../playbook/playbook.ts";

/** The commands and actions of the playbooks. Most have none, and then the code that runs them is never loaded. */
export async function playbookTools(context: RunContext, playbooks: Playbook[], isPublic = false): Promise<Tool[]> {
  const withTools = playbooks.filter(hasTools);
  if (withTools.length === 0 || "absent" in context.models) return [];
  const { commandTools } = await import("../../../agent/command-tools.ts");
  const tools = new Map<string, Tool>();
  for (const [index, playbook] of withTools.entries()) {
    for (const tool of await commandTools(context, playbook, { isPublic })) {
      const command = playbook.commands[tool.name];
      const isSame = ({ commands }: Playbook) => command && isDeepStrictEqual(commands[tool.name], command);
      // Playbooks that use one toolset share its commands. Others that share only a name are told apart.
      if (tools.has(tool.name) && withTools.slice(0, index).some(isSame)) continue;
      const name = tools.has(tool.name) ? `${tool.name}_${index + 1}` : tool.name;
      const description = name === tool.name ? tool.description : `${tool.description} (from ${playbook.name})`;
      tools.set(name, { ...tool, name, description });
    }
  }
  return [...tools.values()];
}

export function hasTools({ commands, actions }: Playbook): boolean {
  return Object.keys({ ...commands, ...actions }).length > 0;
}
