import { dirname, isAbsolute, join } from "node:path";
import { buildAction, buildCommand } from "./command.ts";
import { readYaml, type YamlFile } from "./document.ts";
import { isYaml, nameOfFile, type PlaybookFiles } from "./files.ts";
import type { Command, Playbook, Recipe } from "./playbook.ts";
import { type Complain, InvalidPlaybook, type Problem, under } from "./problem.ts";
import { PlaybookFile, type RecipeEntry } from "./schema.ts";
import { parseLeniently } from "./shape.ts";
import { useToolsets } from "./toolset.ts";
import { splitRun } from "./words.ts";

/** Turns a file's text into a checked playbook, or throws every problem that it and its toolsets have. */
export async function buildPlaybook(file: string, text: string, files: PlaybookFiles): Promise<Playbook> {
  const problems: Problem[] = [];
  const yaml = readYaml(file, text, problems);
  const playbook = yaml && (await assemble(yaml, { file, files, problems }));
  if (playbook && problems.length === 0) return playbook;
  throw new InvalidPlaybook(problems.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line));
}

interface Origin {
  file: string;
  files: PlaybookFiles;
  problems: Problem[];
}

async function assemble({ data, complain }: YamlFile, origin: Origin): Promise<Playbook | undefined> {
  const written = parseLeniently(PlaybookFile, withBareKeys(data), complain);
  if (!written) return undefined;

  const { use, ...rest } = written;
  const { file } = origin;
  const playbook: Playbook = {
    ...rest,
    file,
    name: written.name ?? nameOfFile(file),
    experts: written.experts.map((name) => (isYaml(name) && !isAbsolute(name) ? join(dirname(file), name) : name)),
    commands: buildEach(written.commands, buildCommand, under(complain, "commands")),
    actions: buildEach(written.actions, buildAction, under(complain, "actions")),
    fix: buildEach(written.fix, buildRecipe, under(complain, "fix")),
  };
  for (const [index, entry] of use.entries()) {
    const aboutEntry = under(complain, "use", index);
    addCommands(playbook, (await useToolsets(entry, { ...origin, complain: aboutEntry })) ?? [], aboutEntry);
  }
  return playbook;
}

/** As in a workflow, a section may be left empty, and a bare trigger means "any". */
function withBareKeys(data: Record<string, unknown>): Record<string, unknown> {
  const sections = Object.fromEntries(Object.entries(data).filter(([key, value]) => value !== null || !isSection(key)));
  const on = sections.on as Record<string, unknown> | undefined;
  for (const trigger of ["workflow_failure", "alert"]) if (on?.[trigger] === null) on[trigger] = {};
  return sections;
}

function isSection(key: string): boolean {
  return key !== "sandbox" && Object.hasOwn(PlaybookFile.shape, key);
}

function buildEach<Entry, Built>(
  entries: Record<string, Entry>,
  build: (name: string, entry: Entry, complain: Complain) => Built,
  complain: Complain,
): Record<string, Built> {
  return Object.fromEntries(
    Object.entries(entries).map(([name, entry]) => [name, build(name, entry, under(complain, name))]),
  );
}

function buildRecipe(name: string, entry: RecipeEntry, complain: Complain): Recipe {
  const steps = (key: "setup" | "fixers" | "verify") =>
    entry[key].map(({ run }, index) => splitRun(run, under(complain, key, index, "run")));
  return { ...entry, name, setup: steps("setup"), fixers: steps("fixers"), verify: steps("verify") };
}

function addCommands({ commands }: Playbook, added: Command[], complain: Complain): void {
  const taken = added.find(({ name }) => Object.hasOwn(commands, name));
  if (taken) complain([], `Two commands are named ${taken.name}. Rename one, or use this toolset only once.`);
  for (const command of added) commands[command.name] ??= command;
}
