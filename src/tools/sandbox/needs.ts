import { statSync } from "node:fs";
import { delimiter } from "node:path";
import { absolutePath, homeOf, isInside, type Place, statePaths } from "../../core/places.ts";
import { choicesOf } from "../../playbook/guard/values.ts";
import type { Command } from "../../playbook/playbook.ts";
import { fillTemplate } from "../../playbook/template.ts";
import { searchPath } from "../programs.ts";
import { repositoryPaths } from "./repository.ts";

/** A command's whole environment: PATH, HOME, the locale, TZ, and what it names. */
export function environmentOf(command: Command, { env }: Place): NodeJS.ProcessEnv {
  const passed = Object.keys(env)
    .filter((name) => /^(LANG|LANGUAGE|LC_[A-Z]+|TZ)$/.test(name) || command.env.includes(name))
    .map((name) => [name, env[name]]);
  return {
    ...Object.fromEntries(passed),
    PATH: searchPath(env).join(delimiter),
    HOME: homeOf(env),
    ...fixedVariablesOf(command, { env }),
  };
}

/** `set_env`, without those that take a variable which is not set. */
export function fixedVariablesOf({ set_env }: Command, { env }: Pick<Place, "env">): Record<string, string> {
  const fixed = Object.entries(set_env).flatMap(([name, value]) => {
    const filled = fillTemplate(String(value), { env });
    return "text" in filled ? [[name, filled.text]] : [];
  });
  return Object.fromEntries(fixed);
}

/** What the sandbox shows a command besides the working directory. `named` are the paths that the guard allowed. */
export function readsOf(command: Command, named: string[], place: Place): string[] {
  const roots = Object.values(command.params).flatMap((slot) => (slot.type === "path" ? slot.within : []));
  // A variable may hold a list of paths, as KUBECONFIG does, or a socket's address, as DOCKER_HOST does.
  const declared = choicesOf([...command.reads, ...command.sockets], place).flatMap((entry) =>
    entry.replace(/^unix:\/\//, "").split(delimiter),
  );
  const absolute = (path: string) => absolutePath(path, place);
  const implied = [...named, ...pathsWrittenIn(command, place).map(absolute)].filter(isFileOrFolder);
  const repository = ["git", "gh"].includes(command.run[0] ?? "") ? repositoryPaths(absolute(".")) : [];
  const state = statePaths(place);
  return [...[...roots, ...declared].filter(Boolean).map(absolute), ...implied, ...repository].filter(
    (path) => !state.some((ours) => isInside(path, ours)),
  );
}

/** An author who writes `cat /run/app/depth` or `--config=/etc/app.conf` has named what the command needs. */
function pathsWrittenIn({ run }: Command, place: Place): string[] {
  return choicesOf(run.slice(1), place).flatMap(
    (argument) => argument.match(/^(?:-[\w-]+=)?((?:\.\.)?\/(?!\/).*)$/)?.[1] ?? [],
  );
}

function isFileOrFolder(path: string): boolean {
  try {
    const info = statSync(path);
    return info.isFile() || info.isDirectory();
  } catch {
    return false;
  }
}
