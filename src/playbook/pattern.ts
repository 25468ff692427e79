import { type Context, createContext, Script } from "node:vm";
import { messageOf } from "../core/errors.ts";

const TIME_LIMIT_MS = 1000;

/** For messages about a search that gave up. */
export const TOO_SLOW = `took over ${TIME_LIMIT_MS / 1000} s to match. Simplify it: nested repeats like (a+)+ are the usual cause`;

/** Why a playbook's pattern is not valid, if it is not. */
export function patternFault(pattern: string): string | undefined {
  try {
    compile(pattern);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Whether all of `text` matches. Like every search here, it gives `undefined` when it takes too long. */
export function matchesWhole(pattern: string, text: string): boolean | undefined {
  if (patternFault(pattern)) return false;
  const { source, flags } = compile(pattern);
  return inTime(() => new RegExp(`^(?:${source})$`, flags).test(text));
}

/** Every match in `text`, where `^` and `$` mean the ends of a line. */
export function findMatches(pattern: string, text: string): RegExpExecArray[] | undefined {
  return inTime(() => [...text.matchAll(compile(pattern, "gm"))]);
}

/** The names of a valid pattern's groups. */
export function groupsOf(pattern: string): string[] {
  const { source, flags } = compile(pattern);
  return Object.keys(new RegExp(`|${source}`, flags).exec("")?.groups ?? {});
}

/** The index of the first text that holds a match, or -1. */
export function findFirst(pattern: string, texts: string[]): number | undefined {
  const expression = compile(pattern);
  return inTime(() => texts.findIndex((text) => expression.test(text)));
}

/** JavaScript's syntax, with the leading `(?i)` that people know from Go and Python. */
export function compile(pattern: string, flags = ""): RegExp {
  const source = pattern.replace(/^\(\?i\)/, "");
  // Unicode mode rejects harmless escapes such as \-, so it is on only where it is needed.
  return new RegExp(source, flags + (source === pattern ? "" : "i") + (/\\[pPu]\{/.test(source) ? "u" : ""));
}

let context: Context | undefined;
const callSearch = new Script("search()");

/** Only a script's time limit can interrupt a regular expression that is backtracking. */
export function inTime<T>(search: () => T): T | undefined {
  context ??= createContext();
  context.search = search;
  try {
    return callSearch.runInContext(context, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}
