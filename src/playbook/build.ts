import { dirname, isAbsolute, join } from "node:path";
import * as z from "zod";
import { buildAction, buildCommand } from "./command.ts";
import { readYaml, type YamlFile } from "./document.ts";
import { runTrial, trialsOfCalls, trialsOfCommand } from "./examples.ts";
import { expertFault } from "./experts.ts";
import { readNamed, withParents } from "./extends.ts";
import { isYaml, nameOfFile, type PlaybookFiles, yamlFilesIn } from "./files.ts";
import { parseLeniently } from "./lenient-parse.ts";
import { commandsOfServer } from "./mcp.ts";
import type { Origin } from "./origin.ts";
import type { Command, Playbook } from "./playbook.ts";
import { type Complain, InvalidPlaybook, under } from "./problem.ts";
import { buildRecipe, checkPaths } from "./recipe.ts";
import { checkReferences, checkSinksAndSchedules, checkTests } from "./references.ts";
import { readRunbooks } from "./runbooks.ts";
import { PlaybookFile, Targets } from "./schema.ts";
import { checkTargets, fillTarget, forEachTarget, onTarget, overTargets } from "./targets.ts";
import { useToolsets } from "./toolset.ts";

/**
 * Turns a file's text into a checked playbook, or throws every problem that it and its toolsets have. Every way of
 * loading comes through here, `validate` too. `loadedWith` are the playbooks among which its experts may be: unless
 * given, those in its folder.
 */
export async function buildPlaybook(file: string, text: string, files: PlaybookFiles, loadedWith?: string[]) {
  const { playbook, problems, complain } = await buildAlone(file, text, files);
  const load = async (path: string) => {
    const other = await files.read(path);
    return other === undefined ? undefined : buildAlone(path, other, files);
  };
  for (const [index, name] of playbook?.experts.entries() ?? []) {
    const fault = await expertFault(name, {
      files,
      load,
      near: loadedWith ?? (await yamlFilesIn(files, dirname(file))),
    });
    if (fault) complain?.(["experts", index], `The expert ${name} cannot be used. ${fault}`);
  }
  if (playbook && problems.length === 0) return playbook;
  throw new InvalidPlaybook(problems);
}

/** It does not look at experts, since two playbooks may name each other. */
async function buildAlone(file: string, text: string, files: PlaybookFiles, { isConsulted = false } = {}) {
  const origin: Origin = { file, files, problems: [], trials: [], toolsets: new Map(), commands: new Map() };
  const own = readYaml(file, text, origin.problems);
  const yaml = own && (await withParents(own, origin));
  const playbook = yaml && (await assembleTargets(yaml, origin));
  if (playbook) {
    await checkSinksAndSchedules(playbook, yaml.complain);
    await examine(playbook, origin, yaml.complain);
    await readRunbooks(playbook, origin, yaml.complain);
    if (!isConsulted) await addConsulted(playbook, origin, under(yaml.complain, "consult"));
    // A name may be missing only because of a problem that has been reported.
    if (!isConsulted && origin.problems.length === 0) checkTests(playbook, under(yaml.complain, "tests"));
  }
  return { playbook, problems: origin.problems, complain: yaml?.complain };
}

/** A playbook that is consulted consults no others. */
async function addConsulted(playbook: Playbook, origin: Origin, complain: Complain): Promise<void> {
  for (const [index, name] of playbook.consult.entries()) {
    const found = await readNamed(name, origin.file, origin.files);
    if (typeof found === "string") {
      complain([index], found);
      continue;
    }
    const built = await buildAlone(found.file, found.text, origin.files, { isConsulted: true });
    origin.problems.push(...built.problems);
    if (built.playbook) playbook.consulted.push(built.playbook);
  }
}

async function assembleTargets({ data: { targets, ...data }, complain }: YamlFile, origin: Origin) {
  const listed = parseLeniently(z.object({ targets: Targets }), { targets: targets ?? [] }, complain)?.targets ?? [];
  checkTargets(listed, under(complain, "targets"));
  if (listed.length === 0) {
    // Targets that could not be read have been reported, and what refers to them is not at fault.
    const isUnread = Object.keys(targets ?? []).length > 0;
    return isUnread ? undefined : assemble({ data: fillTarget(data, undefined, complain), complain }, origin);
  }
  const each: Playbook[] = [];
  for (const target of listed) {
    const playbook = await assemble({ data: fillTarget(data, target, complain), complain }, origin);
    if (playbook) each.push(onTarget(playbook, target));
  }
  return each[0] && overTargets(each[0], each, complain);
}

async function assemble({ data, complain }: YamlFile, origin: Origin): Promise<Playbook | undefined> {
  const written = parseLeniently(PlaybookFile, withBareKeys(data), complain);
  if (!written) return undefined;

  const { use, mcp, extends: _, ...rest } = written;
  const { file } = origin;
  const playbook: Playbook = {
    ...rest,
    file,
    targets: [],
    consulted: [],
    runbooks: [],
    limitsSet: Object.keys(data.limits ?? {}),
    name: written.name ?? nameOfFile(file),
    experts: written.experts.map((name) => (isYaml(name) && !isAbsolute(name) ? join(dirname(file), name) : name)),
    commands: buildEach(written.commands, buildCommand, under(complain, "commands")),
    actions: buildEach(written.actions, buildAction, under(complain, "actions")),
    fix: buildEach(written.fix, buildRecipe, under(complain, "fix")),
  };
  for (const section of ["commands", "actions"] as const) {
    for (const command of Object.values(playbook[section])) {
      origin.trials.push(...trialsOfCommand(command, under(complain, section, command.name)));
    }
  }

  const before = origin.problems.length;
  for (const [index, entry] of use.entries()) {
    const aboutEntry = under(complain, "use", index);
    addCommands(playbook, await useToolsets(entry, origin, aboutEntry), aboutEntry);
  }
  for (const [name, server] of Object.entries(mcp)) {
    const aboutServer = under(complain, "mcp", name);
    addCommands(playbook, commandsOfServer(name, server, aboutServer), aboutServer);
  }
  const lacksServer = Object.keys(data.mcp ?? {}).length > Object.keys(mcp).length;
  const lacksToolset = origin.problems.length > before || lacksServer || (Boolean(data.use) && use.length === 0);
  checkReferences(playbook, complain, (section, name) => {
    if (Object.hasOwn(playbook[section], name)) return false;
    return Object.hasOwn(data[section] ?? {}, name) || (section === "commands" && lacksToolset);
  });
  return playbook;
}

async function examine(playbook: Playbook, { trials, files }: Origin, complain: Complain): Promise<void> {
  const calls = forEachTarget(playbook).flatMap((each) => trialsOfCalls(each, complain));
  for (const trial of [...trials, ...calls]) await runTrial(trial, files.cwd ?? process.cwd());
  for (const recipe of Object.values(playbook.fix)) checkPaths(recipe, under(complain, "fix", recipe.name));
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

function addCommands({ commands }: Playbook, added: Command[], complain: Complain): void {
  const taken = added.find(({ name }) => Object.hasOwn(commands, name));
  if (taken) complain([], `Two commands are named ${taken.name}. Rename one, or use this toolset only once.`);
  for (const command of added) commands[command.name] ??= command;
}
