import type { Command } from "../playbook.ts";
import type { Slot } from "../schema.ts";
import { fillTemplate, placeholdersIn, replacePlaceholders, type Surroundings } from "../template.ts";
import { judgePath, type PathPlace } from "./paths.ts";
import { type Judged, judgeEnum, judgeInteger, judgeString, judgeUrl } from "./values.ts";

export type Ruling =
  /** `paths` are the files that its path slots name, with links resolved. */
  { kind: "allowed"; argv: string[]; paths: string[] } | { kind: "refused"; reason: string };

type Setting = PathPlace & Surroundings;

/** Puts untrusted values into a command's slots. The result has the program, flags and length that the author wrote. */
export async function guard(command: Command, values: unknown, setting: Setting): Promise<Ruling> {
  if (typeof values !== "object" || Array.isArray(values)) return refuse("The values must be an object of slots.");
  // Some models write null for a slot that they mean to leave out.
  const given = new Map(Object.entries(values ?? {}).filter(([, value]) => value !== null && value !== undefined));
  const open = openSlots(command).map(([name]) => name);
  const stray = [...given.keys()].find((name) => !open.includes(name));
  if (stray !== undefined) {
    const takes = open.length > 0 ? open.join(", ") : "no values";
    return refuse(`${JSON.stringify(stray.slice(0, 50))} cannot be set. ${command.name} takes ${takes}.`);
  }

  const texts = new Map<string, string>();
  const paths: string[] = [];
  const faults: string[] = [];
  for (const [name, slot] of Object.entries(command.params)) {
    const judged = await judge(given.get(name), slot, setting);
    if ("fault" in judged) {
      faults.push(`${name} ${judged.fault}.`);
      continue;
    }
    texts.set(name, judged.text);
    if (judged.path) paths.push(judged.path);
  }
  if (faults.length > 0) return refuse(faults.join(" "));

  const argv: string[] = [];
  for (const template of command.run) {
    const filled = fillTemplate(template, setting, texts);
    if ("missing" in filled) return refuse(filled.missing);
    const fault = faultOfArgument(template, texts, command);
    if (fault) return refuse(fault);
    argv.push(filled.text);
  }
  return { kind: "allowed", argv, paths };
}

/** The slots that a caller may fill: all but the pinned ones. */
export function openSlots({ params }: Command): [string, Slot][] {
  return Object.entries(params).filter(([, slot]) => slot.value === undefined);
}

async function judge(given: unknown, slot: Slot, setting: Setting): Promise<Judged> {
  const written = slot.value ?? slot.default;
  if (given === undefined && written === undefined) return { fault: "is required" };
  if (typeof given === "object") return { fault: "must be one value, not a list or an object" };

  const filled = given === undefined ? fillTemplate(String(written), setting) : { text: String(given) };
  if ("missing" in filled) return { fault: `has no value. ${filled.missing.slice(0, -1)}` };
  if (/[\0\p{Surrogate}]/u.test(filled.text)) return { fault: "holds a character that no argument can carry" };

  switch (slot.type) {
    case "string":
      return judgeString(filled.text, slot);
    case "integer":
      return judgeInteger(filled.text, slot);
    case "enum":
      return judgeEnum(filled.text, slot, setting);
    case "url":
      return judgeUrl(filled.text, slot, setting);
    case "path":
      return judgePath(filled.text, slot, setting);
  }
}

/** What values that are fine by themselves may still do to the argument that they are part of. */
function faultOfArgument(template: string, texts: Map<string, string>, { params }: Command): string | undefined {
  const names = placeholdersIn(template).filter((name) => texts.has(name));
  const argument = replacePlaceholders(template, (name) => texts.get(name));
  const fixed = replacePlaceholders(template, () => "x");

  const leader = names.find((name) => texts.get(name) !== "") ?? names[0];
  if (leader && argument.startsWith("-") && !fixed.startsWith("-") && !params[leader]?.allow_dash) {
    return `${leader} must not start with "-", which would make it a flag.`;
  }
  const free = names.find((name) => params[name]?.type === "string");
  const climbs = (text: string) => text.split("/").filter((step) => /^(\.|%2e){2}$/i.test(step)).length;
  if (free && fixed.includes("/") && climbs(argument) > climbs(fixed)) {
    return `${free} is part of a path, so it must not hold "..".`;
  }
  return undefined;
}

function refuse(reason: string): Ruling {
  return { kind: "refused", reason };
}
