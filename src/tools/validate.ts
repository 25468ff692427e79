import { someOf } from "../core/report/phrases.ts";
import { nameClash } from "../playbook/catalog.ts";
import { localFiles, yamlFilesIn } from "../playbook/files.ts";
import { BUILT_IN_FOLDER, REPOSITORY_FOLDER } from "../playbook/folders.ts";
import { expandFolders, loadPlaybook } from "../playbook/load.ts";
import type { Playbook } from "../playbook/playbook.ts";
import { type Problem, problemsOf } from "../playbook/problem.ts";
import { forEachTarget } from "../playbook/targets.ts";
import { blindSpotsOf } from "./sandbox/blind-spots.ts";
import { readsOf } from "./sandbox/needs.ts";

export interface Validation {
  /** As it was named. */
  file: string;
  playbook?: Playbook;
  problems: Problem[];
  /** It is valid, but will not do what its author meant. */
  warnings: string[];
}

/** Loads playbooks as any run would, and gives each one's problems apart. */
export async function validate(pathsOrFolders: string[], cwd: string): Promise<Validation[]> {
  const files = await expandFolders(pathsOrFolders.length > 0 ? pathsOrFolders : [await defaultFolder(cwd)], cwd);
  const results: Validation[] = [];
  for (const file of files) {
    try {
      const playbook = await loadPlaybook(file, { cwd, loadedWith: files });
      const clash = nameClash(
        playbook,
        results.flatMap((result) => result.playbook ?? []),
      );
      const warnings = [...unapprovable(playbook), ...blindCommands(playbook, cwd)];
      results.push({ file, playbook, problems: clash ? [clash] : [], warnings });
    } catch (error) {
      results.push({ file, problems: problemsOf(error, file), warnings: [] });
    }
  }
  return results;
}

/** The Action always has a thread for a label, and a playbook with no trigger is asked in a terminal. */
function unapprovable({ actions, approvers, notify, on, file, checks, pings }: Playbook): string[] {
  const names = Object.keys(actions);
  const hasIncidents = on.schedule || on.alert || Object.keys({ ...checks, ...pings }).length > 0;
  if (names.length === 0 || !hasIncidents || approvers.length > 0 || notify.some((sink) => "github" in sink)) return [];
  const where = file.replaceAll("\\", "/").includes(REPOSITORY_FOLDER) ? "Outside the Action, nobody" : "Nobody";
  return [
    `${where} could approve ${someOf(names, 5)} when it is proposed. Name approvers, or add github under notify.`,
  ];
}

/** Commands that would run in the sandbox without a file or the network that they name. */
function blindCommands(playbook: Playbook, cwd: string): string[] {
  const place = { cwd, env: process.env };
  const commands = forEachTarget(playbook).flatMap((each) => Object.values(each.commands));
  const warnings = commands
    .filter(({ ssh, mcp }) => !ssh && !mcp)
    .flatMap((command) => {
      const view = { ...place, reads: readsOf(command, [], place), host: command.host };
      return blindSpotsOf(command, view).map((spot) => `${command.name}: ${spot}`);
    });
  return [...new Set(warnings)];
}

async function defaultFolder(cwd: string): Promise<string> {
  const own = await yamlFilesIn(localFiles(cwd), REPOSITORY_FOLDER);
  return own.length > 0 ? REPOSITORY_FOLDER : BUILT_IN_FOLDER;
}
