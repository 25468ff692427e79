import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Place } from "../core/places.ts";
import type { Command } from "../playbook/playbook.ts";
import { builtInModuleOf } from "./toolsets/modules.ts";

/** Where a program is, or nothing if it is not installed. A name with a slash is a path from `cwd`. */
export function findProgram(program: string, { cwd, env }: Place): string | undefined {
  const candidates = program.includes("/") ? [resolve(cwd, program)] : searchPath(env).map((dir) => join(dir, program));
  return candidates.find(isExecutable);
}

/** What must be installed on this machine for a command to run. An MCP server over HTTP needs nothing. */
export function localProgramOf({ run, ssh }: Command): string | undefined {
  if (ssh) return "ssh";
  const builtIn = builtInModuleOf({ run });
  return builtIn ? builtIn.program : run[0];
}

/** The folders of PATH. Relative ones are left out, or a file in the working directory could pose as a program. */
export function searchPath(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? "/usr/local/bin:/usr/bin:/bin").split(delimiter).filter(isAbsolute);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
