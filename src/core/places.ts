import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { CARRIED_OVER_FOLDER, DATABASE_FILE, stateFolder, TOKEN_FILE } from "./state-folder.ts";

export interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

/** What the runner stores, which no command may see: its folder, or just its files if we work in that folder. */
export function statePaths({ cwd, env }: Place): string[] {
  const folder = stateFolder(env);
  if (!isInside(resolve(cwd), folder)) return [folder];
  const names = [DATABASE_FILE, `${DATABASE_FILE}-wal`, `${DATABASE_FILE}-shm`, CARRIED_OVER_FOLDER, TOKEN_FILE];
  return names.map((name) => join(folder, name));
}

/** An author's path made absolute: `~` is the home, and a relative one starts at the working directory. */
export function absolutePath(path: string, { cwd, env }: Place): string {
  return /^~(\/|$)/.test(path) ? join(homeOf(env), path.slice(1)) : resolve(cwd, path);
}

/** Whether `path` is `folder` or lies below it, by their names alone. */
export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
