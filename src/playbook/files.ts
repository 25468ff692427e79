import { readdir, readFile, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { decode } from "../core/decode.ts";
import { messageOf, UsageError } from "../core/errors.ts";
import { MAX_BYTES } from "./document.ts";
import { BUILT_IN_FOLDER } from "./folders.ts";

/** Where playbooks are read from: a checkout, or GitHub's API. Paths start at the repository's root. */
export interface PlaybookFiles {
  /** The names of a folder's files; none if it does not exist. */
  list(folder: string): Promise<string[]>;
  read(path: string): Promise<string | undefined>;
  /** Where the playbooks' commands will run, if not in our own working directory. */
  cwd?: string;
}

export function localFiles(cwd: string): PlaybookFiles {
  return {
    cwd,
    list: (folder) => readdir(resolve(cwd, folder)).catch((error) => unlessAbsent(error, folder) ?? []),
    read: (path) => readSmallFile(resolve(cwd, path)).catch((error) => unlessAbsent(error, path)),
  };
}

export const shippedFiles = localFiles(BUILT_IN_FOLDER);

/** The paths of the YAML files in a folder, in order. */
export async function yamlFilesIn(files: PlaybookFiles, folder: string): Promise<string[]> {
  const names = (await files.list(folder)).filter((name) => isYaml(name) && !name.startsWith("."));
  return names.sort().map((name) => `${folder.replace(/\/$/, "")}/${name}`);
}

export function isYaml(path: string): boolean {
  return /\.ya?ml$/i.test(path);
}

/** As against the name of something built in. */
export function isPath(nameOrPath: string): boolean {
  return /[\\/]/.test(nameOrPath) || isYaml(nameOrPath);
}

export function nameOfFile(path: string): string {
  return basename(path).replace(/\.ya?ml$/i, "");
}

async function readSmallFile(path: string): Promise<string | undefined> {
  const info = await stat(path);
  if (info.isDirectory()) return undefined;
  if (info.size > 16 * MAX_BYTES) throw new Error("it is far over the limit of 256 KiB");
  return decode(await readFile(path)).text;
}

function unlessAbsent(error: NodeJS.ErrnoException, path: string): undefined {
  if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
  throw new UsageError(`Cannot read ${path}: ${messageOf(error)}.`);
}
