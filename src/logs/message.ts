/** Signs are looked for in this much of a line, which also bounds the cost of each pattern. */
const READ_CHARS = 400;

/** What wrappers put before another tool's line: BuildKit, Compose, Turborepo, Ant, a clock, a problem matcher. */
const WRAPPER =
  /^(?:#\d+ \d+\.\d+ |[\w.-]+[-_]\d+ +\| |[\w@/.-]+:(?:build|test|lint|typecheck)[\w:-]*: |\[(?:junit|javac|java|exec|testng|test)\] |\[?\d\d:\d\d:\d\d(?:\.\d+)?\]?:? )/;

/** A line as the tool itself wrote it, less its indent. */
export function messageIn(text: string): string {
  return text.trimStart().slice(0, READ_CHARS).replace(WRAPPER, "").trimStart();
}

/** Equal for lines that differ only in numbers and ids. */
export function shapeOf(message: string): string {
  return message.replace(/\d[\da-f]*/g, "0");
}
