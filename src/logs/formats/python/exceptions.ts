// What an exception of Python's says of its cause, whichever tool prints it.
import type { Category } from "../../../core/report/report.ts";
import type { OutputLine } from "../../format.ts";
import { isForeign } from "../../places.ts";

const NO_MODULE = /^(?:ModuleNotFoundError|ImportError): No module named '?(\w+)(\.)?/;
const NO_NAME =
  /^ImportError: cannot import name .*? from (?:partially initialized module )?'(\w+)[^(]*(?:\(most likely[^(]*)?\((.*)\)/;

/** `broken` is the category of an import that fails within the project's own package. */
export function categoriser(lines: OutputLine[], broken: Category): (error: string) => Category | undefined {
  let own: Set<string> | undefined;
  const isOwn = (name: string) => {
    own ??= ownFolders(lines);
    return own.has(name.toLowerCase());
  };
  return (error) => {
    const [, missing, dot] = NO_MODULE.exec(error) ?? [];
    // A package that is missing as a whole was not installed, whoever wrote it.
    if (missing) return dot && isOwn(missing) ? broken : "dependency";
    const [, source, file = ""] = NO_NAME.exec(error) ?? [];
    if (source) return isForeign(file.replaceAll("\\", "/")) && !isOwn(source) ? "dependency" : broken;
    return /^(?:Syntax|Indentation|Tab)Error/.test(error) ? "compile" : undefined;
  };
}

/** The names of the repository's folders that the output shows, the checkout's own included. */
function ownFolders(lines: OutputLine[]): Set<string> {
  const paths = lines.flatMap(({ message }) => {
    if (message.startsWith("rootdir: "))
      return `${message
        .replace(/,.*/, "")
        .split(/[\\/ ]/)
        .at(-1)}/`;
    return message.includes(".py") ? message.split(/[\s"'():]/).filter((word) => word.endsWith(".py")) : [];
  });
  const own = paths.map((path) => path.replaceAll("\\", "/")).filter((path) => !isForeign(path));
  // Tests are often filed under the name of the library that they exercise.
  const folders = own.flatMap((path) =>
    path
      .replace(/\b(?:tests?|examples?)\/.*/, "")
      .split("/")
      .slice(0, -1),
  );
  return new Set(folders.map((folder) => folder.toLowerCase().replaceAll("-", "_")));
}

/** Programs catch these as a matter of course. */
const ROUTINE = /^(?:Key|Index|Attribute|Import|ModuleNotFound|FileNotFound|Lookup)Error|^Stop(?:Async)?Iteration/;
/** Nobody raises these on purpose in place of another. */
const ACCIDENT = /^(?:[\w.]+\.)?(?:Type|Attribute|Name|UnboundLocal|Key|Index|Pickling|Recursion|Unicode\w+)Error\b/;

/** Whether the exception that was being handled is the cause, and the `later` one only a slip in handling it. */
export function isHandlingSlip(handled: string, later: string): boolean {
  return ACCIDENT.test(later) && !ROUTINE.test(handled);
}

/** The lines of a group of exceptions, less the bars that it draws beside them. */
export function ungrouped(lines: OutputLine[]): OutputLine[] {
  const start = lines.findIndex(({ message }) => message.startsWith("+ Exception Group Traceback"));
  if (start < 0) return lines;
  return lines.map((line, at) => {
    if (at <= start || !line.message.startsWith("|")) return line;
    const text = line.message.slice(2);
    const message = text.trimStart();
    return { ...line, text, message, indent: text.length - message.length };
  });
}
