import { UsageError } from "../errors.ts";
import { buildPlaybook } from "./build.ts";
import { BUILT_IN_FOLDER, type PlaybookFiles, REPOSITORY_FOLDER, shippedFiles, yamlFilesIn } from "./files.ts";
import type { Playbook, Trigger } from "./playbook.ts";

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
export function nameClash(playbook: Playbook, others: Playbook[]): string | undefined {
  const twin = others.find(({ name }) => name === playbook.name);
  return twin && `${playbook.file}:1:1: ${twin.file} is also named "${twin.name}". Give one of them another name.`;
}

async function loadFolder(files: PlaybookFiles, folder: string, mentioning = ""): Promise<Catalog> {
  const paths = await yamlFilesIn(files, folder);
  const results = await Promise.allSettled(
    paths.map(async (path) => {
      const text = await files.read(path);
      return text?.includes(mentioning) ? buildPlaybook(path, text, files) : undefined;
    }),
  );
  const catalog: Catalog = { playbooks: [], problems: [] };
  for (const result of results) {
    if (result.status === "rejected") {
      if (!(result.reason instanceof UsageError)) throw result.reason;
      catalog.problems.push(...result.reason.message.split("\n"));
    } else if (result.value) {
      const clash = nameClash(result.value, catalog.playbooks);
      if (clash) catalog.problems.push(clash);
      else catalog.playbooks.push(result.value);
    }
  }
  return catalog;
}
