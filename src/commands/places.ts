import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";

export interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

/** Where the runner keeps its database. No command may see it. */
export function stateFolder({ cwd, env }: Place): string {
  const standard = join(env.XDG_STATE_HOME || join(homeOf(env), ".local/state"), "agent-reach");
  return resolve(cwd, env.AGENT_REACH_STATE_DIR || standard);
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
