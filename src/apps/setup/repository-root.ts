import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The nearest folder at or above `cwd` that is a git checkout, or else `cwd`. */
export function repositoryRoot(cwd: string, folder = cwd): string {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? cwd : repositoryRoot(cwd, dirname(folder));
}
