import { UsageError } from "../core/errors.ts";
import { buildPlaybook } from "./build.ts";
import { loadCatalog, loadEach } from "./catalog.ts";
import { isPath, localFiles, nameOfFile, yamlFilesIn } from "./files.ts";
import { BUILT_IN_FOLDER, REPOSITORY_FOLDER } from "./folders.ts";
import type { Playbook } from "./playbook.ts";
import { suggest } from "./problem.ts";
import { builtInToolsets } from "./toolset.ts";

/** A playbook by its path, or by name: the repository's, a built-in one, or a built-in toolset by itself. */
export async function loadPlaybook(
  nameOrPath: string,
  { cwd, loadedWith }: { cwd: string; loadedWith?: string[] },
): Promise<Playbook> {
  const files = localFiles(cwd);
  const isFile = isPath(nameOrPath);
  const own = isFile ? [] : await yamlFilesIn(files, REPOSITORY_FOLDER);
  // With no playbook of the repository's to replace it, a built-in one can be read without reading the rest.
  const candidates = own.length > 0 || isFile ? own : await yamlFilesIn(files, BUILT_IN_FOLDER);
  const file = isFile ? nameOrPath : candidates.find((path) => nameOfFile(path) === nameOrPath);
  if (file === undefined) return loadByName(nameOrPath, cwd);

  const text = await files.read(file);
  if (text === undefined) throw new UsageError(`There is no playbook at ${file}. Give the path of a YAML file.`);
  return buildPlaybook(file, text, files, loadedWith);
}

/** Playbooks by path, name or folder. It throws the problems of all of them at once. */
export async function loadPlaybooks(pathsOrFolders: string[], { cwd }: { cwd: string }): Promise<Playbook[]> {
  const paths = await expandFolders(pathsOrFolders, cwd);
  const { playbooks, problems } = await loadEach(paths, (path) => loadPlaybook(path, { cwd, loadedWith: paths }));
  if (problems.length > 0) throw new UsageError(problems.join("\n"));
  return playbooks;
}

/** Replaces each folder with the YAML files directly inside it. */
export async function expandFolders(pathsOrFolders: string[], cwd: string): Promise<string[]> {
  const inside = await Promise.all(pathsOrFolders.map((path) => yamlFilesIn(localFiles(cwd), path)));
  return [...new Set(pathsOrFolders.flatMap((path, index) => (inside[index]?.length ? inside[index] : [path])))];
}

async function loadByName(name: string, cwd: string): Promise<Playbook> {
  const files = localFiles(cwd);
  const { playbooks, problems } = await loadCatalog(files);
  const playbook = playbooks.find((candidate) => candidate.name === name);
  if (playbook) return playbook;

  const toolsets = await builtInToolsets();
  if (toolsets.includes(name)) return buildPlaybook(name, `use: [${name}]`, files);
  const names = new Set([...playbooks.map((candidate) => candidate.name), ...toolsets]);
  throw new UsageError([`There is no playbook named "${name}". ${suggest(name, [...names])}`, ...problems].join("\n"));
}
