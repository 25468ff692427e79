import { posix } from "node:path";

/** A line of 0 is one that was not given. */
interface FileLine {
  path: string;
  line: number;
}

const MAX_MENTIONS = 200;
/** A path, and the line that a trace or a compiler puts after it. */
const MENTION = /(?<![\p{L}\d_./@-])([\p{L}\d_./@-]{1,300}\.[a-z]\w*)(?:(?::|", line |:line |\()(\d+))?/gu;

/** The files of a repository that a trace or a report names, in its order. */
export function filesNamedIn(text: string, paths: string[], cwd = "."): FileLine[] {
  return [...text.replaceAll("\\", "/").matchAll(MENTION)]
    .slice(0, MAX_MENTIONS)
    .flatMap(([, path = "", line = 0]) => resolvePlace({ path, line: Number(line) }, paths, cwd));
}

/** Tools give paths from their own folder, a package's, or another machine's root. One that fits several is no help. */
export function resolvePlace({ path: given, line }: FileLine, paths: string[], cwd: string): FileLine[] {
  const exact = [posix.join(cwd, given), posix.normalize(given)].find((path) => paths.includes(path));
  if (exact) return [{ path: exact, line }];
  const parts = given.split("/");
  const isInstalled =
    /(?:node_modules|site-packages|dist-packages|\/lib\/python[\d.]*|pkg\/mod)\//.test(given) &&
    // A Python package of one file has nothing but its name.
    !/-packages\/[^/]+$/.test(given);
  // Many a library has an index.js or a utils.py, so there a file's name alone is not enough.
  for (let start = 0; start < parts.length - (isInstalled ? 1 : 0); start++) {
    const ending = `/${parts.slice(start).join("/")}`;
    const [path, second] = paths.filter((one) => `/${one}`.endsWith(ending));
    if (path) return second ? [] : [{ path, line }];
  }
  return [];
}
