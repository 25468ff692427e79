import { dirname, isAbsolute, join } from "node:path";
import { buildCommand } from "./command.ts";
import { readYaml, type YamlFile } from "./document.ts";
import { trialsOfCommand } from "./examples.ts";
import { isPath, nameOfFile, shippedFiles, yamlFilesIn } from "./files.ts";
import { TOOLSET_FOLDER } from "./folders.ts";
import { parseLeniently } from "./lenient-parse.ts";
import type { Origin } from "./origin.ts";
import type { Command } from "./playbook.ts";
import { type Complain, suggest, under } from "./problem.ts";
import { type PlaybookFile, ToolsetFile } from "./schema.ts";
import { applySettings, checkSettings, fillSettings } from "./settings.ts";

/** The commands that one entry of `use` brings. `complain` is about that entry. */
export async function useToolsets(entry: PlaybookFile["use"][number], user: Origin, complain: Complain) {
  const wanted = typeof entry === "string" ? [[entry, {}] as const] : Object.entries(entry);
  return (await Promise.all(wanted.map(([name, given]) => useToolset(name, given, user, complain)))).flat();
}

export async function builtInToolsets(): Promise<string[]> {
  return (await yamlFilesIn(shippedFiles, TOOLSET_FOLDER)).map(nameOfFile);
}

async function useToolset(
  name: string,
  given: Record<string, unknown>,
  user: Origin,
  complain: Complain,
): Promise<Command[]> {
  const found = await findToolset(name, user, complain);
  const yaml = found?.yaml;
  if (!found || !yaml) return [];

  const head = parseLeniently(ToolsetFile, { ...yaml.data, commands: {} }, yaml.complain);
  if (!head || !checkSettings(name, head.settings, given, under(complain, name))) return [];

  const filled = fillSettings(yaml.data.commands, head.settings, given, dirname(found.file));
  const body = parseLeniently(ToolsetFile, { commands: filled }, yaml.complain);
  const prefix = head.name ?? nameOfFile(found.file).replace(/\W/g, "_");
  return Object.entries(applySettings(body?.commands ?? {}, head.settings, given)).map(([key, entry]) => {
    const aboutCommand = under(yaml.complain, "commands", key);
    const command = buildCommand(`${prefix}_${key}`, entry, aboutCommand);
    // A built-in example knows nothing of this playbook's settings.
    if (!found.file.startsWith(TOOLSET_FOLDER)) user.trials.push(...trialsOfCommand(command, aboutCommand));
    return command;
  });
}

async function findToolset(
  name: string,
  user: Origin,
  complain: Complain,
): Promise<{ file: string; yaml?: YamlFile } | undefined> {
  const beside = isAbsolute(name) ? name : join(dirname(user.file), name);
  const file = isPath(name) ? beside : join(TOOLSET_FOLDER, `${name}.yml`);
  const text = user.toolsets.has(file) ? undefined : await (isPath(name) ? user.files : shippedFiles).read(file);
  if (text !== undefined) user.toolsets.set(file, readYaml(file, text, user.problems));
  if (user.toolsets.has(file)) return { file, yaml: user.toolsets.get(file) };
  complain(
    [],
    isPath(name)
      ? `There is no toolset at ${file}. Give its path from the playbook's folder.`
      : `There is no built-in toolset "${name}". ${suggest(name, await builtInToolsets())}`,
  );
  return undefined;
}
