import type { Command, Playbook } from "./playbook.ts";
import { type Complain, type Path, suggest, under } from "./problem.ts";
import type { Slot, Target } from "./schema.ts";
import { checkPlaceholders } from "./slots.ts";
import { splitRun } from "./split-run.ts";
import { replacePlaceholders } from "./template.ts";

/** The sections that may differ from one target to the next. */
const SECTIONS = ["use", "mcp", "commands", "actions", "checks", "gather", "known", "instructions"];

/** `target.url`, or `target.url || env.PATROL_URL` for a playbook that also runs with no targets. */
const REFERENCE = /^target\.([\w-]+)(?:\s*\|\|\s*(?:(env\.\w+)|'([^']*)'))?$/;

/** It cannot start with a dash, so ssh never takes it for an option. */
export const SSH_DESTINATION = /^(ssh:\/\/)?(\w[\w.-]*@)?(\w[\w.-]*|\[[\da-f:.]+\])(:\d{1,5})?$/i;

/** The playbook as each of its targets sees it. One with no targets is its own only one. */
export function forEachTarget(playbook: Playbook): Playbook[] {
  return playbook.targets.length > 0 ? playbook.targets : [playbook];
}

/** A playbook's data with one target's values in the place of each `${{ target.NAME }}`. */
export function fillTarget(data: Record<string, unknown>, target: Target | undefined, complain: Complain) {
  function valueAt(path: Path, placeholder: string): string | undefined {
    const [, key, variable, text] = placeholder.match(REFERENCE) ?? [];
    if (key === undefined) return undefined;
    if (target && Object.hasOwn(target, key)) return String(target[key]);
    if (variable || text !== undefined) return text ?? `\${{ ${variable} }}`;
    complain(
      path,
      target
        ? `The target ${target.name} has no ${key}. ${suggest(key, Object.keys(target))}`
        : `\${{ target.${key} }} needs targets. Add targets: [{ name: …, ${key}: … }].`,
    );
    return "x";
  }

  function fill(part: unknown, path: Path): unknown {
    if (Array.isArray(part)) return part.map((item, index) => fill(item, [...path, index]));
    if (typeof part === "object" && part !== null) {
      return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, fill(inner, [...path, key])]));
    }
    if (typeof part !== "string" || !/\$\{\{\s*target\./.test(part)) return part;
    // Split first, so that a value with a space stays one argument.
    const words = path.length === 3 && path[2] === "run" ? splitRun(part, () => {}) : [];
    if (words.length > 0) return fill(words, path);
    const filled = replacePlaceholders(part, (placeholder) => valueAt(path, placeholder));
    const isLimit = path[2] === "expect" && (path[3] === "below" || path[3] === "above");
    return isLimit && filled.trim() !== "" && Number.isFinite(Number(filled)) ? Number(filled) : filled;
  }

  return Object.fromEntries(
    Object.entries(data).map(([key, part]) => [key, SECTIONS.includes(key) ? fill(part, [key]) : part]),
  );
}

/** An incident is known by its target's name. */
export function checkTargets(targets: Target[], complain: Complain): void {
  const names = new Set<string>();
  for (const [index, { name, ssh }] of targets.entries()) {
    if (names.has(name)) complain([index, "name"], `Two targets are named ${name}. Rename one.`);
    names.add(name);
    if (ssh === undefined) continue;
    checkPlaceholders(ssh, under(complain, index, "ssh"));
    if (!ssh.includes("${{") && !SSH_DESTINATION.test(ssh)) {
      complain(
        [index, "ssh"],
        "Write user@host, or user@host:port. Put options in ~/.ssh/config, or under ssh_config.",
      );
    }
  }
}

/** The one target whose name, or `ssh` host, is the value of one of an alert's labels, with or without a port. */
export function targetNamedBy({ targets }: Playbook, labels: Record<string, string> = {}): Playbook | undefined {
  const named = new Set(Object.values(labels).flatMap((value) => [value, value.replace(/:\d+$/, "")]));
  const matching = targets.filter(({ target }) => {
    const host = String(target?.ssh ?? "").replace(/^ssh:\/\/|(?<![^@/])[^@/]*@|:\d+$/g, "");
    return named.has(target?.name ?? "") || (host !== "" && named.has(host));
  });
  return matching.length === 1 ? matching[0] : undefined;
}

/** One target's playbook, whose commands and actions run on its `ssh` host if it has one. An MCP server stays here. */
export function onTarget(playbook: Playbook, target: Target): Playbook {
  if (target.ssh === undefined) return { ...playbook, target };
  const ssh = { destination: target.ssh, config: target.ssh_config };
  const moved = (command: Command) => (command.mcp ? command : { ...command, ssh, host: true });
  return { ...playbook, target, commands: mapped(playbook.commands, moved), actions: mapped(playbook.actions, moved) };
}

/** The playbook as a whole. Its commands say what those of all its targets take, and have a slot that chooses one. */
export function overTargets(first: Playbook, targets: Playbook[], complain: Complain): Playbook {
  const names = targets.map(({ target }) => target?.name ?? "");
  const only = names.length === 1 ? names[0] : undefined;
  const target: Slot = {
    type: "enum",
    values: names,
    default: only,
    description: "Where to run it",
    allow_dash: false,
  };
  const widened = (section: "commands" | "actions") =>
    mapped(first[section], (command) => {
      if (command.params.target) {
        complain(
          [section, command.name, "params", "target"],
          "With targets, this slot chooses one of them. Rename yours.",
        );
      }
      const all = targets.flatMap((each) => each[section][command.name] ?? []);
      const params = mapped(command.params, (slot, name) =>
        widest(
          slot,
          all.map((each) => each.params[name]),
        ),
      );
      const host = all.some((each) => each.host);
      return { ...command, host, params: { ...params, target } };
    });
  return { ...first, target: undefined, targets, commands: widened("commands"), actions: widened("actions") };
}

function widest(slot: Slot, all: (Slot | undefined)[]): Slot {
  const union = <T>(of: (each: Slot) => T[]) => [...new Set(all.flatMap((each) => (each ? of(each) : [])))];
  if (slot.type === "url") return { ...slot, hosts: union((each) => (each.type === "url" ? each.hosts : [])) };
  if (slot.type === "path") return { ...slot, within: union((each) => (each.type === "path" ? each.within : [])) };
  return slot.type === "enum" ? { ...slot, values: union((each) => (each.type === "enum" ? each.values : [])) } : slot;
}

function mapped<T>(entries: Record<string, T>, change: (entry: T, name: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, change(entry, name)]));
}
