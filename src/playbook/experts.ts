import { isPath, nameOfFile, type PlaybookFiles, shippedFiles, yamlFilesIn } from "./files.ts";
import { BUILT_IN_FOLDER, REPOSITORY_FOLDER } from "./folders.ts";
import type { Playbook } from "./playbook.ts";
import { type Problem, suggest } from "./problem.ts";
import { builtInToolsets } from "./toolset.ts";

interface Search {
  files: PlaybookFiles;
  /** Paths to try before the repository's playbooks and the built-in ones. */
  near: string[];
  /** Gives nothing if there is no such file. */
  load(path: string): Promise<{ playbook?: Playbook; problems: Problem[] } | undefined>;
}

const INVALID = "It is not a valid playbook. Validate it.";

/** Why a playbook cannot hand questions to the expert of this name or path, if it cannot. */
export async function expertFault(name: string, { files, near, load }: Search): Promise<string | undefined> {
  if (isPath(name)) {
    const loaded = await load(name);
    if (!loaded) return `There is no playbook at ${name}. Give the path of a YAML file.`;
    return loaded.problems.length > 0 ? INVALID : undefined;
  }
  const names = [...(await yamlFilesIn(shippedFiles, BUILT_IN_FOLDER)).map(nameOfFile), ...(await builtInToolsets())];
  if (names.includes(name)) return undefined;

  const paths = [...new Set([...near, ...(await yamlFilesIn(files, REPOSITORY_FOLDER))])];
  // Most playbooks are named after their file, and each read may be a request to GitHub.
  const isLikely = (path: string) => Number(nameOfFile(path) === name);
  for (const path of paths.sort((a, b) => isLikely(b) - isLikely(a))) {
    const loaded = await load(path);
    if (!loaded) continue;
    const itsName = loaded.playbook?.name ?? nameOfFile(path);
    if (itsName === name) return loaded.problems.length > 0 ? INVALID : undefined;
    names.push(itsName);
  }
  return `There is no playbook named "${name}". ${suggest(name, names)}`;
}
