import { openSlots } from "../playbook/guard/guard.ts";
import { describeRoots } from "../playbook/guard/paths.ts";
import { choicesOf } from "../playbook/guard/values.ts";
import type { Command } from "../playbook/playbook.ts";
import type { Slot } from "../playbook/schema.ts";
import { placeholdersIn } from "../playbook/template.ts";

/** The JSON Schema of a command's slots, as the model sees it. `env` fills the variables in its lists of choices. */
export function parametersOf(command: Command, env: NodeJS.ProcessEnv = {}): Record<string, unknown> {
  const slots = openSlots(command);
  const required = slots.filter(([, slot]) => slot.default === undefined).map(([name]) => name);
  return {
    type: "object",
    properties: {
      ...command.parameters?.properties,
      ...Object.fromEntries(slots.map(([name, slot]) => [name, schemaOf(slot, env)])),
    },
    required: [...(command.parameters?.required ?? []), ...required],
    additionalProperties: false,
  };
}

/** Patterns and lengths go in words: local servers turn a schema into a grammar, and fail on ones they cannot read. */
function schemaOf(slot: Slot, env: NodeJS.ProcessEnv): object {
  const described = (rule?: string) => ({
    description: [slot.description?.replace(/\.$/, ""), rule].filter(Boolean).join(". ") || undefined,
    default: placeholdersIn(String(slot.default)).length > 0 ? undefined : slot.default,
  });
  switch (slot.type) {
    case "string":
      return { type: "string", ...described(slot.pattern && !slot.description ? `Matches ${slot.pattern}` : "") };
    case "integer":
      return { type: "integer", minimum: slot.min, maximum: slot.max, ...described() };
    case "enum": {
      const choices = choicesOf(slot.values, { env });
      return { type: "string", enum: choices.length > 0 ? choices : undefined, ...described() };
    }
    case "path":
      return { type: "string", ...described(`A path within ${describeRoots(slot.within)}`) };
    case "url": {
      const hosts = choicesOf(slot.hosts, { env }).map((host) => host.match(/\/\/(?:[^/]*@)?([^/?#]*)/)?.[1] ?? host);
      return { type: "string", ...described(`An http(s) address on ${hosts.join(" or ") || "a listed host"}`) };
    }
  }
}
