import { readlink } from "node:fs/promises";
import { basename, isAbsolute, join, relative, resolve, sep } from "node:path";
import { absolutePath, isInside, type Place, statePaths } from "../../core/places.ts";
import type { Slot } from "../schema.ts";
import { isSecret } from "./secret-files.ts";
import type { Judged } from "./values.ts";

const SECRET_PLACE = /^\/(proc\/\d+(\/|$)|proc\/kcore|etc\/g?shadow|(var\/)?run\/(secrets|credentials)(\/|$))/;
const MAX_LINKS = 40;

export interface PathPlace extends Place {
  /** Resolves paths on another host, where a relative one starts at the account's home. */
  realPaths?(paths: string[]): Promise<(string | undefined)[]>;
}

/** Confines a path to the slot's `within`, as the system would resolve it. The file need not exist. */
export async function judgePath(value: string, slot: Slot & { type: "path" }, place: PathPlace): Promise<Judged> {
  if (value === "" || value.length > 4096) return { fault: "must be a path of 1 to 4,096 characters" };
  const [cwd = place.cwd, real, ...roots] = await (place.realPaths
    ? place.realPaths([".", value, ...slot.within.map((folder) => folder.replace(/^~(?=\/|$)/, "."))])
    : localRealPaths(value, slot.within, place));
  if (real === undefined) return { fault: "leads through too many links, or cannot be resolved" };
  const root = roots.find((folder) => folder !== undefined && isInside(real, folder));
  if (root === undefined) return { fault: `must lie within ${describeRoots(slot.within)}, after resolving links` };

  const state = await Promise.all(statePaths(place).map(realPath));
  const isOurs = state.some((path) => path !== undefined && isInside(real, path));
  const holdsSecrets = SECRET_PLACE.test(real) || [relative(root, real), basename(value)].some(isSecret);
  if (isOurs || (holdsSecrets && !slot.allow_secrets)) return { fault: "may hold secrets, so it cannot be read" };

  const isDirect = resolve(cwd, value) === real && !value.split(sep).includes("..");
  return { text: isDirect ? asPlainPath(value) : real, path: real };
}

async function localRealPaths(value: string, within: string[], place: Place): Promise<(string | undefined)[]> {
  const cwd = (await realPath(resolve(place.cwd))) ?? place.cwd;
  const paths = [
    isAbsolute(value) ? value : `${cwd}${sep}${value}`,
    ...within.map((folder) => absolutePath(folder, place)),
  ];
  return [cwd, ...(await Promise.all(paths.map(realPath)))];
}

export function describeRoots(within: string[]): string {
  return within.map((folder) => (folder === "." ? "the working directory" : folder)).join(" or ");
}

/** Some programs take `@x` for a list of arguments, `host:x` for an address, `+x` or `a=b` for an instruction. */
function asPlainPath(value: string): string {
  return /^([@+!(|<>~]|[^/]*[:=])/.test(value) && !value.startsWith("-") ? `./${value}` : value;
}

/** Unlike `realpath`, this also follows a link whose target is missing, and goes on below it. */
async function realPath(path: string): Promise<string | undefined> {
  const steps = path.split(sep);
  let real: string = sep;
  let links = 0;
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    const next = join(real, step);
    const target = next === real ? undefined : await readlink(next).catch(() => undefined);
    if (target === undefined) {
      real = next;
      continue;
    }
    if (++links > MAX_LINKS) return undefined;
    if (isAbsolute(target)) real = sep;
    steps.unshift(...target.split(sep));
  }
  return real;
}
