// How an error looks in JavaScript, whichever runner or runtime prints it.
import type { Category } from "../../../core/report/report.ts";
import { blocks, joined, matches, testEnding } from "../../blocks.ts";
import type { OutputLine, Place, Reported } from "../../format.ts";
import { firstPlace, ownPath } from "../../places.ts";

export const THROWN = /^(?:Uncaught )?[\w.]*(?:Error|Exception)(?: \[[\w.-]+\])?(?::|$)/;
const FRAME = /^(?:at|❯) .*(?::\d+|<anonymous>|\(native\))/;
const SOURCE = /^(?:> *)?\d+ ?\|(?: |$)/;
const LEGEND = /^[-+] (?:expected|received|actual|snapshot)(?: +[-+] +\w+)?$|^(?:Expected|Received):$/i;
const VALUE =
  /^(?:Expected|Received|Rejected to|Locator|Error: element)[\w ()]*(?::|$)|^\S.* !== |^New snapshot was not written/;
const DIFFERENCE = /^[-+](?! *$)/;
/** A first line that leaves the values to the lines below. */
const INCOMPLETE = /^(?:[Ee]rror: )?(?:Timed out \d+ms waiting for )?expect\(|…|Snapshot .* mismatched|[:{[(]$/;

/** An error's message as one line, with what was expected and what came. */
export function errorIn(lines: OutputLine[]): string {
  const [head, ...rest] = messageLines(lines).filter(({ message }) => !LEGEND.test(message));
  const first = head?.message.replace(/ \/\/ [\w. ]+$/, "") ?? "";
  if (!INCOMPLETE.test(first)) return first;
  if (/[{[(]$/.test(first)) return `${first} ${joined(rest, 12)}`;
  const kinds = [VALUE, DIFFERENCE].map((kind) => rest.filter(({ message }) => kind.test(message)));
  const details = joined(kinds.find((some) => some.length > 0) ?? rest, 4);
  return details ? `${first.replace(/:$/, "")}: ${details.replace(/,$/, "")}` : first;
}

function messageLines(lines: OutputLine[]): OutputLine[] {
  const end = lines.findIndex(({ message }) => FRAME.test(message) || SOURCE.test(message) || message === "Call log:");
  return lines.slice(0, end < 0 ? undefined : end).filter(({ message }) => message !== "");
}

/** The innermost frame in the repository's own code. */
export function thrownAt(lines: OutputLine[]): Place | undefined {
  return firstPlace(lines.filter(({ message }) => FRAME.test(message) && !/\bnode:|\bext:/.test(message)));
}

/** What a failed test's own lines say. */
export function failedTest(head: OutputLine, body: OutputLine[], file?: string): Reported {
  const error = withCause(errorIn(body), body);
  const place = thrownAt(body);
  const frame = body.find((line) => thrownAt([line]));
  return {
    category: "test",
    test: testEnding(error),
    error,
    // A frame does not show where a path with spaces starts.
    place: place && file?.endsWith(` ${place.path}`) ? { ...place, path: file } : place,
    block: [head, ...body],
    shown: [
      head,
      ...messageLines(body)
        .slice(0, 10)
        .filter(({ number }) => number !== head.number),
      ...(frame ? [frame] : []),
    ],
  };
}

/** What stands before a test's file is its project's name, unless a frame shows it to be the start of a path with spaces. */
export function wholePath(label: string, path: string, body: OutputLine[]): string {
  return ownPath(label && body.some(({ message }) => message.includes(`${label}${path}:`)) ? label + path : path);
}

/** `fetch failed` and its like leave the reason to the error that they wrap. */
function withCause(error: string, body: OutputLine[]): string {
  const [cause] = matches(body, /^(?:Caused by|\[cause\]): (.*?)(?: \{)?$/).at(-1)?.groups ?? [];
  // Jest gives it below a heading.
  const below = blocks(body, /^(?:Cause|Errors contained in AggregateError):$/).at(-1);
  const reason = (cause ?? (below && joined(below.body, 1)))?.replace(/^Error: /, "");
  return reason && !error.includes(reason) && (below || testEnding(error) === "exception")
    ? `${error.replace(/[.:]$/, "")}: ${reason}`
    : error;
}

/** A test file that could not be loaded, so that none of its tests ran. */
export function failedFile(head: OutputLine, body: OutputLine[]): Reported {
  const failure = failedTest(head, body);
  return { ...failure, test: undefined, category: categoryOf(failure.error) ?? "test" };
}

export function categoryOf(error: string): Category | undefined {
  if (/(?:Cannot find (?:module|package)|resolve(?: import)?|load url):? ['"]?(?:\.|@\/|~\/)/.test(error))
    return "compile";
  // An ES module is named by its whole path.
  if (/ERR_MODULE_NOT_FOUND\]: Cannot find module '/.test(error))
    return /module '[^']*node_modules/.test(error) ? "dependency" : "compile";
  if (/(?:Cannot find (?:module|package)|to resolve import) ['"][\w@][^.'"]*['"]/.test(error)) return "dependency";
  return /SyntaxError|error TS\d|Transform failed|PARSE_ERROR/.test(error) ? "compile" : undefined;
}

/** Runners take a test's name as a pattern. */
export function namePattern(name: string): string {
  return name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
