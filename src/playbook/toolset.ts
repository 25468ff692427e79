import { dirname, isAbsolute, join } from "node:path";
import { buildCommand } from "./command.ts";
import { readYaml } from "./document.ts";
import { isYaml, nameOfFile, type PlaybookFiles, shippedFiles, TOOLSET_FOLDER, yamlFilesIn } from "./files.ts";
import type { Command } from "./playbook.ts";
import { type Complain, type Problem, suggest, under } from "./problem.ts";
import { type PlaybookFile, ToolsetFile } from "./schema.ts";
import { applySettings, checkSettings, fillSettings } from "./settings.ts";
import { parseLeniently } from "./shape.ts";

/** The playbook that uses a toolset. */
interface User {
  file: string;
  files: PlaybookFiles;
  problems: Problem[];
  /** About its entry under `use`. */
  complain: Complain;
}

/** The commands that one entry of `use` brings, or nothing if they cannot be known. */
export async function useToolsets(entry: PlaybookFile["use"][number], user: User): Promise<Command[] | undefined> {
  const wanted = typeof entry === "string" ? [[entry, {}] as const] : Object.entries(entry);
  const toolsets = await Promise.all(wanted.map(([name, given]) => useToolset(name, given, user)));
  return toolsets.every((commands) => commands !== undefined) ? toolsets.flat() : undefined;
}

export async function builtInToolsets(): Promise<string[]> {
  return (await yamlFilesIn(shippedFiles, TOOLSET_FOLDER)).map(nameOfFile);
}

async function useToolset(name: string, given: Record<string, unknown>, user: User): Promise<Command[] | undefined> {
  const found = await findToolset(name, user);
  const yaml = found && readYaml(found.file, found.text, user.problems);
  if (!found || !yaml) return undefined;

  const head = parseLeniently(ToolsetFile, { ...yaml.data, commands: {} }, yaml.complain);
  if (!head || !checkSettings(name, head.settings, given, under(user.complain, name))) return undefined;

  const filled = fillSettings(yaml.data.commands, head.settings, given, dirname(found.file));
  const body = parseLeniently(ToolsetFile, { commands: filled }, yaml.complain);
  const prefix = head.name ?? nameOfFile(found.file).replace(/\W/g, "_");
  const entries = Object.entries(applySettings(body?.commands ?? {}, head.settings, given));
  return entries.map(([key, entry]) => buildCommand(`${prefix}_${key}`, entry, under(yaml.complain, "commands", key)));
}

async function findToolset(name: string, user: User): Promise<{ file: string; text: string } | undefined> {
  const isPath = name.includes("/") || isYaml(name);
  const beside = isAbsolute(name) ? name : join(dirname(user.file), name);
  const file = isPath ? beside : join(TOOLSET_FOLDER, `${name}.yml`);
  const text = await (isPath ? user.files : shippedFiles).read(file);
  if (text !== undefined) return { file, text };
  user.complain(
    [],
    isPath
      ? `There is no toolset at ${file}. Give its path from the playbook's folder.`
      : `There is no built-in toolset "${name}". ${suggest(name, await builtInToolsets())}`,
  );
  return undefined;
}
