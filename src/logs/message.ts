/** Signs are looked for in this much of a line, which also bounds the cost of each pattern. */
export const READ_CHARS = 400;

/** What wrappers put before another tool's line: BuildKit, Compose, Turborepo, Ant, a clock, a problem matcher. */
const WRAPPER =
  /^(?:#\d+ \d+\.\d+ |[\w.-]+[-_]\d+ +\| |[\w@/.-]+:(?:build|test|lint|typecheck)[\w:-]*: |\[(?:junit|javac|java|exec|testng|test)\] |\[?\d\d:\d\d:\d\d(?:\.\d+)?\]?:? )/;

/** `gh run view --log` joins several jobs' logs, so each line starts with its job and step. */
const JOB_AND_STEP = /^[^\t]{1,200}\t[^\t]{1,200}\t /;

/** Where GitHub Actions, Travis CI, GitLab and Jenkins check a repository out. */
const WORKSPACE =
  /(?<![\w./-])(?:(?:(?:\/(?:home|Users)\/\w+\/(?:work|build|actions-runner\/_work)|\/__w|\/builds|[A-Z]:[\\/]a)(?![\\/]_(?:actions|temp)\b)(?:[\\/][\w.-]+){2}|\/github\/workspace|\/var\/lib\/jenkins\/workspace\/[\w.-]+)[\\/])/g;

/** The text with its paths given from the repository's root. */
export function fromRoot(text: string): string {
  return text.includes("/") || text.includes("\\") ? text.replace(WORKSPACE, "") : text;
}

/** The paths that `fromRoot` shortens in a text, as it gives them. */
export function rootedPaths(text: string): string[] {
  const rest = text.replaceAll("file://", "").split(WORKSPACE).slice(1);
  return rest
    .map((after) => /^(?:[\p{L}\w./\\@+$[\]-]|\([\w.-]+\)(?=\/))*/u.exec(after)?.[0].replaceAll("\\", "/") ?? "")
    .filter(Boolean);
}

/** A line as the step printed it. */
export function bodyOf(text: string): string {
  // A log that is copied from a web page has spaces that do not break.
  const spaced = text.replaceAll("\u00a0", " ");
  return spaced.includes("\t") ? spaced.replace(JOB_AND_STEP, "") : spaced;
}

/** A line without its job and step, and without BuildKit's number and time. Other prefixes tell processes apart. */
export function withoutPrefix(text: string): string {
  return bodyOf(text).replace(/^#\d+ \d+\.\d+ /, "");
}

/** A line as the tool itself wrote it, less its indent. */
export function messageIn(text: string): string {
  return wholeMessageIn(text).slice(0, READ_CHARS);
}

export function wholeMessageIn(text: string): string {
  return bodyOf(text).trimStart().replace(WRAPPER, "").trimStart();
}

/** Equal for lines that differ only in numbers and ids. */
export function shapeOf(message: string): string {
  return message.replace(/\d[\da-f]*/g, "0");
}
