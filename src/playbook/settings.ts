import * as z from "zod";
import { type Complain, suggest } from "./problem.ts";
import type { CommandEntry, Setting, Slot } from "./schema.ts";
import { placeholdersIn, replacePlaceholders } from "./template.ts";

type Settings = Record<string, Setting>;
type Given = Record<string, unknown>;

const Value = z.union([z.string().min(1), z.number()]);
const SettingValue = z.union([Value, z.array(Value).min(1)]);

/** Whether a playbook gives a toolset the settings that it takes. */
export function checkSettings(toolset: string, settings: Settings, given: Given, complain: Complain): boolean {
  const faults = new Map<string, string>();
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(settings, name)) {
      faults.set(name, `${toolset} has no setting "${name}". ${suggest(name, Object.keys(settings))}`);
    } else if (value !== settings[name]?.default && !SettingValue.safeParse(value).success) {
      faults.set(name, `${name} must be a value, or a list of at least one.`);
    }
  }
  for (const [name, { required, description }] of Object.entries(settings)) {
    if (!required || name in given) continue;
    faults.set(name, `${toolset} needs the setting ${name}. ${description ?? ""} Write: - ${toolset}: { ${name}: … }`);
  }
  for (const [name, message] of faults) complain([name], message);
  return faults.size === 0;
}

/** Fills `${{ settings.NAME }}` and `${{ toolset.… }}` throughout. In a list, a setting may be several items. */
export function fillSettings(commands: unknown, settings: Settings, given: Given, folder: string): unknown {
  const values = new Map<string, unknown>([
    ["toolset.dir", folder],
    ["toolset.node", process.execPath],
  ]);
  for (const [name, setting] of Object.entries(settings)) {
    values.set(`settings.${name}`, given[name] ?? setting.default ?? []);
  }
  const fillText = (text: string) => replacePlaceholders(text, (name) => values.get(name)?.toString());
  const fillItem = (item: unknown) => {
    const isWhole = typeof item === "string" && /^\$\{\{[^{}]*\}\}$/.test(item);
    return (isWhole ? values.get(placeholdersIn(item)[0] ?? "") : undefined) ?? fill(item);
  };
  const fill = (part: unknown): unknown => {
    if (typeof part === "string") return fillText(part);
    if (Array.isArray(part)) return part.flatMap(fillItem);
    if (typeof part !== "object" || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, fill(inner)]));
  };
  return fill(commands);
}

/** Narrows slots to the values that the playbook lists, and leaves out the commands that would see past them. */
export function applySettings<Entry extends Pick<CommandEntry, "params" | "example">>(
  commands: Record<string, Entry>,
  settings: Settings,
  given: Given,
): Record<string, Entry> {
  const result = new Map(Object.entries(commands));
  for (const [name, { narrows = "", removes }] of Object.entries(settings)) {
    if (!Object.hasOwn(given, name)) continue;
    for (const command of removes) result.delete(command);
    for (const [key, command] of result) {
      const slot = command.params[narrows];
      if (!slot) continue;
      const params = { ...command.params, [narrows]: narrowed(slot, [given[name]].flat().map(String)) };
      // The example was written for the wider slot.
      result.set(key, { ...command, params, example: undefined });
    }
  }
  return Object.fromEntries(result);
}

function narrowed(slot: Slot, values: string[]): Slot {
  const { description, allow_dash } = slot;
  const first = slot.default === undefined ? undefined : values[0];
  if (slot.type === "path") return { ...slot, within: values, default: first };
  if (slot.type === "url") return { ...slot, hosts: values, default: undefined };
  return { type: "enum", values, description, allow_dash, default: values.length === 1 ? values[0] : first };
}
