import { patternFault } from "./pattern.ts";
import type { Command } from "./playbook.ts";
import { type Complain, suggest, under } from "./problem.ts";
import type { Slot } from "./schema.ts";
import { labelOf, placeholdersIn, replacePlaceholders, variableOf } from "./template.ts";

/** Checks a command's slots, and each place where its arguments use one. */
export function checkSlots(command: Command, complain: Complain): void {
  for (const argument of command.run) {
    const fault = faultOfArgument(argument, command);
    if (fault) complain(["run"], fault);
  }
  for (const [name, slot] of Object.entries(command.params)) checkSlot(slot, under(complain, "params", name));
  checkMessage(command.message, command, under(complain, "message"));
  for (const key of ["set_env", "reads", "sockets"] as const) {
    for (const [step, text] of Object.entries(command[key])) checkPlaceholders(text, under(complain, key, step));
  }
}

/** Outside `run`, a text may take variables, and where `labels` is set an alert's labels. */
export function checkPlaceholders(text: unknown, complain: Complain, { labels = false } = {}): void {
  const stray = placeholdersIn(String(text)).find((name) => !variableOf(name) && !(labels && labelOf(name)));
  if (stray === undefined) return;
  const allowed = labels ? "${{ env.NAME }} or ${{ alert.labels.NAME }}" : "${{ env.NAME }}";
  complain([], `\${{ ${stray} }} means nothing here. Write ${allowed}.`);
}

/** A message may use the facts of a fault, the slots of its command, and variables. */
export function checkMessage(message: string | undefined, command: Command | undefined, complain: Complain): void {
  // Only its server knows a tool's slots.
  if (message === undefined || !command || command.mcp) return;
  const known = ["value", "limit", "member", "found", ...Object.keys(command.params)];
  const stray = placeholdersIn(message).find((name) => !known.includes(name) && !variableOf(name));
  if (stray !== undefined) complain([], `\${{ ${stray} }} means nothing here. ${suggest(stray, known)}`);
}

export function checkPattern(pattern: string | undefined, complain: Complain): void {
  const fault = pattern === undefined ? undefined : patternFault(pattern);
  if (fault) complain([], `${fault}. Put \\ before a symbol that means itself.`);
}

function faultOfArgument(argument: string, { params }: Command): string | undefined {
  if (replacePlaceholders(argument, () => "").includes("${{")) return "A ${{ is never closed. Write ${{ name }}.";
  for (const name of placeholdersIn(argument).filter((placeholder) => !variableOf(placeholder))) {
    const slot = Object.hasOwn(params, name) ? params[name] : undefined;
    if (labelOf(name)) {
      return `A label is untrusted, so it must pass through a slot. Declare one with value: "\${{ ${name} }}".`;
    }
    if (!slot) {
      const declared = Object.keys(params);
      const hint = declared.length > 0 ? suggest(name, declared) : `Write params: { ${name}: { type: string } }.`;
      return `The slot "${name}" is not declared under params. ${hint}`;
    }
    const outline = replacePlaceholders(argument, (other) => (other === name ? "\0" : "\x01"));
    if (slot.type === "string" && !slot.allow_dash && /^--?\0/.test(outline)) {
      return `After a bare dash, the slot ${name} would choose a flag. Make it an enum.`;
    }
    // Text joined to a path or an address would make it another one than the guard has judged.
    if ((slot.type === "path" || slot.type === "url") && !/^(-\w|.*[=:@])?\0(\/[\w./-]*)?$/s.test(outline)) {
      return `The ${slot.type} slot ${name} must be a whole argument, or follow an =. ${slot.type === "path" ? "Name its folder with within." : "Name its host with hosts."}`;
    }
  }
  return undefined;
}

function checkSlot(slot: Slot, complain: Complain): void {
  if (slot.type === "string") checkPattern(slot.pattern, under(complain, "pattern"));
  if (slot.type === "integer" && (slot.min ?? -Infinity) > (slot.max ?? Infinity)) {
    complain(["min"], "min is above max, so no value fits. Swap them.");
  }
  if (slot.type === "path" && slot.within.some((folder) => folder.includes("${{"))) {
    complain(["within"], "within takes no ${{ }}. Write the folder's path; ~ is the home.");
  }
  if (slot.value !== undefined && slot.default !== undefined) {
    complain(["default"], "A slot with a value is pinned, so its default is never used. Remove one.");
  }
  for (const key of ["value", "default"] as const) checkPlaceholders(slot[key], under(complain, key), { labels: true });
}
