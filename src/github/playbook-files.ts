import type { PlaybookFiles } from "../playbook/files.ts";
import type { GitHub } from "./client.ts";
import { getContent } from "./repository.ts";

/** Always from the default branch, so that a pull request cannot bring its own playbook. */
export function defaultBranchFiles(github: GitHub): PlaybookFiles {
  return filesOfCommit(github, undefined);
}

export function filesOfCommit(github: GitHub, commit: string | undefined): PlaybookFiles {
  return {
    async list(folder) {
      const content = await getContent(github, folder, commit);
      return content?.kind === "folder"
        ? content.entries.filter(({ type }) => type !== "dir").map(({ name }) => name)
        : [];
    },
    async read(path) {
      const content = await getContent(github, path, commit);
      return content?.kind === "file" ? content.text : undefined;
    },
  };
}
