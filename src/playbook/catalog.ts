import { buildPlaybook } from "./build.ts";
import { type PlaybookFiles, shippedFiles, yamlFilesIn } from "./files.ts";
import { BUILT_IN_FOLDER, REPOSITORY_FOLDER } from "./folders.ts";
import type { Playbook, Trigger } from "./playbook.ts";
import { describeProblem, type Problem, problemsOf } from "./problem.ts";

export { localFiles, type PlaybookFiles } from "./files.ts";

export interface Catalog {
  playbooks: Playbook[];
  /** One line for each problem of the files that were left out. */
  problems: string[];
}

/**
 * A repository's playbooks, then the built-in ones that none of them replaces.
 * With a `trigger`, built-in playbooks that never mention it are not even parsed.
 */
export async function loadCatalog(
  files: PlaybookFiles,
  { trigger }: { trigger?: Trigger["kind"] } = {},
): Promise<Catalog> {
  const [own, builtIn] = await Promise.all([
    loadFolder(files, REPOSITORY_FOLDER),
    loadFolder(shippedFiles, BUILT_IN_FOLDER, trigger && `${trigger}:`),
  ]);
  const names = new Set(own.playbooks.map(({ name }) => name));
  return {
    playbooks: [...own.playbooks, ...builtIn.playbooks.filter(({ name }) => !names.has(name))],
    problems: [...own.problems, ...builtIn.problems],
  };
}

/** Why `playbook` cannot join `others`, if it cannot. Incidents and `/agent run` know a playbook by its name. */
export function nameClash({ name, file }: Playbook, others: Playbook[]): Problem | undefined {
  const twin = others.find((other) => other.name === name);
  return twin && { file, message: `${twin.file} is also named "${name}". Give one of them another name.` };
}

/** Loads files side by side, and keeps those that are valid and have a name of their own. */
export async function loadEach(
  paths: string[],
  load: (path: string) => Promise<Playbook | undefined>,
): Promise<Catalog> {
  const results = await Promise.all(paths.map((path) => load(path).catch((error) => problemsOf(error, path))));
  const playbooks: Playbook[] = [];
  const problems: Problem[] = [];
  for (const result of results.filter((loaded) => loaded !== undefined)) {
    const clash = Array.isArray(result) ? undefined : nameClash(result, playbooks);
    if (Array.isArray(result)) problems.push(...result);
    else if (clash) problems.push(clash);
    else playbooks.push(result);
  }
  return { playbooks, problems: problems.map(describeProblem) };
}

async function loadFolder(files: PlaybookFiles, folder: string, mentioning = ""): Promise<Catalog> {
  return loadEach(await yamlFilesIn(files, folder), async (path) => {
    const text = await files.read(path);
    return text?.includes(mentioning) ? buildPlaybook(path, text, files) : undefined;
  });
}
