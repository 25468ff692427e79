import picomatch from "picomatch";

/**
 * Whether the name of a workflow, a job, a branch or a label's value is chosen by `globs`, in any letter case.
 * Names are not paths: `*` crosses slashes, and the brackets of "build (20)" or "[docs] build" mean themselves.
 */
export function matchesName(name: string, globs: string[]): boolean {
  return isChosen(globs, (glob) => fitsName(name, glob));
}

/** A matrix job's name ends in its values, as in "test (20)", and a glob may leave them out. */
export function matchesJob(name: string, globs: string[]): boolean {
  return isChosen(globs, (glob) => fitsName(name, glob) || fitsName(name.replace(/ \(.{0,500}\)$/, ""), glob));
}

/** A glob that ends in a slash takes the whole folder. A path must be asked for, so exclusions alone choose none. */
export function matchesPath(path: string, globs: string[]): boolean {
  const fits = (glob: string) => glob !== "" && picomatch.isMatch(path, glob.replace(/\/$/, "/**"), { dot: true });
  return !globs.every(isExclusion) && isChosen(globs, fits);
}

/** One glob must fit, and none of those that start with `!`. With only those, everything else is chosen. */
function isChosen(globs: string[], fits: (glob: string) => boolean): boolean {
  const wanted = globs.filter((glob) => !isExclusion(glob));
  const unwanted = globs.filter(isExclusion).map((glob) => glob.slice(1));
  return (wanted.length > 0 ? wanted.some(fits) : unwanted.length > 0) && !unwanted.some(fits);
}

function isExclusion(glob: string): boolean {
  return glob.startsWith("!");
}

/** `@(a|b)`, a class that joins a word as in `shard-[12]`, or else one character that a name may hold. */
const SPECIAL = /(@\([^()]*\)|(?<=\S)\[[\w-]+\])|[()[\]|+]/g;

function fitsName(name: string, glob: string): boolean {
  if (glob === name || /^\*+$/.test(glob)) return true;
  const flat = (text: string) => text.replaceAll("/", "∕");
  const pattern = flat(glob).replace(SPECIAL, (character, kept) => kept ?? `\\${character}`);
  return glob !== "" && picomatch.isMatch(flat(name), pattern, { dot: true, nocase: true });
}
