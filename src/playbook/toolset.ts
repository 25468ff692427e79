import { dirname, isAbsolute, join } from "node:path";
import { buildCommand } from "./command.ts";
import { readYaml } from "./document.ts";
import { trialsOfCommand } from "./examples.ts";
import { isPath, nameOfFile, shippedFiles, yamlFilesIn } from "./files.ts";
import { TOOLSET_FOLDER } from "./folders.ts";
import { parseLeniently } from "./lenient-parse.ts";
import type { Origin, Toolset } from "./origin.ts";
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
  const toolset = await findToolset(name, user, complain);
  if (!toolset || !checkSettings(name, toolset.settings, given, under(complain, name))) return [];
  if (!toolset.file.startsWith(TOOLSET_FOLDER)) return buildCommands(toolset, given, user);

  // Hundreds of targets may differ only in their address, which plays no part in how a built-in command is built.
  const isOfUrl = ([setting]: [string, unknown]) => toolset.settings[setting]?.narrows === "url";
  const hosts = Object.entries(given).filter(isOfUrl);
  const others = Object.fromEntries(Object.entries(given).filter((entry) => !isOfUrl(entry)));
  const key = JSON.stringify([toolset.file, others]);
  const commands = user.commands.get(key) ?? buildCommands(toolset, others, user);
  user.commands.set(key, commands);
  const byName = Object.fromEntries(commands.map((command) => [command.name, command]));
  return Object.values(applySettings(byName, toolset.settings, Object.fromEntries(hosts)));
}

function buildCommands({ file, yaml, name, settings }: Toolset, given: Record<string, unknown>, user: Origin) {
  const filled = fillSettings(yaml.data.commands, settings, given, dirname(file));
  const body = parseLeniently(ToolsetFile, { commands: filled }, yaml.complain);
  const prefix = name ?? nameOfFile(file).replace(/\W/g, "_");
  return Object.entries(applySettings(body?.commands ?? {}, settings, given)).map(([key, entry]) => {
    const aboutCommand = under(yaml.complain, "commands", key);
    const command = buildCommand(`${prefix}_${key}`, entry, aboutCommand);
    // A built-in example knows nothing of this playbook's settings.
    if (!file.startsWith(TOOLSET_FOLDER)) user.trials.push(...trialsOfCommand(command, aboutCommand));
    return command;
  });
}

async function findToolset(name: string, user: Origin, complain: Complain): Promise<Toolset | undefined> {
  const beside = isAbsolute(name) ? name : join(dirname(user.file), name);
  const file = isPath(name) ? beside : join(TOOLSET_FOLDER, `${name}.yml`);
  const text = user.toolsets.has(file) ? undefined : await (isPath(name) ? user.files : shippedFiles).read(file);
  if (text !== undefined) {
    const yaml = readYaml(file, text, user.problems);
    const head = yaml && parseLeniently(ToolsetFile, { ...yaml.data, commands: {} }, yaml.complain);
    user.toolsets.set(file, head && { ...head, file, yaml });
  }
  if (user.toolsets.has(file)) return user.toolsets.get(file);
  complain(
    [],
    isPath(name)
      ? `There is no toolset at ${file}. Give its path from the playbook's folder.`
      : `There is no built-in toolset "${name}". ${suggest(name, await builtInToolsets())}`,
  );
  return undefined;
}
