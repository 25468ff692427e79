import { groupsOf } from "../blocks.ts";
import type { OutputLine, Reported } from "../format.ts";
import { isForeign, ownPath, placeAt } from "../places.ts";
import { categoryOfCommand } from "./category.ts";

/** `a.x:3: …`, `a.x:3:1: …`, `a.x:3:1 …` and `a.x(3,1): …`, perhaps after a level. */
const DIAGNOSTIC =
  /^(?:\[?(error|warn(?:ing)?)\]?:? +)?((?:[A-Z]:)?(?:[\w./\\@~+[\]\u00c0-\uffff-]|(?<=\/)\([\w.-]+\))*(?:\.[a-z]\w{0,9}|file))(?::(\d+)(?::\d+(?:-[\d:]+)?:?|:)|\((\d+)(?:,\d+)*\) ?:)(?: +|(?<=\d:\d{1,4}:)(?=[a-z]))(?:- )?(\S.*)/i;
const LEVEL = /^\[?(?:fatal )?(error|warning|warn|note|info|hint|help|remark)\b\]?:? */i;
/** Frames of a stack, and warnings of a runtime, which have the same shape. */
const NO_DIAGNOSTIC =
  /^(?:› |in [\w<`']|\+0x|\w+(?:Error|Exception)$|\w+Warning: |recipe for target|required from|In (?:function|instantiation))/;
/** Those of Boost.Test and doctest. */
const FAILED_CHECK = /^in ".+": |^(?:CHECK|REQUIRE)\w*\(/;
/** Words of a compiler that does not call its errors so. */
const SOURCE_ERROR =
  /\b(?:undefined|not defined|undeclared|redeclared|syntax error|not in scope|cannot find|mismatched types)\b/i;
/** A diagnostic that does not call itself an error counts only this close to the end of the step. */
const NEAR_END = 40;

/** The `file:line[:column]` diagnostics of any tool. */
export function diagnosticsIn(lines: OutputLine[], command: string): Reported[] {
  const byCommand = categoryOfCommand(command);
  const found = lines.flatMap((line, at) => {
    const message = withPlaceFirst(line, lines[at + 1]);
    const groups = /\d[:)]|:\d+:\d/.test(message) ? groupsOf(message, DIAGNOSTIC) : undefined;
    if (!groups) return [];
    const [before, file, row, rowInBrackets, said] = groups;
    const level = (before || (LEVEL.exec(said)?.[1] ?? line.level ?? "")).toLowerCase();
    const path = ownPath(file);
    if (!/^(?:error|warn|$)/.test(level) || NO_DIAGNOSTIC.test(said) || (isForeign(path) && level !== "error"))
      return [];
    const [next, words] = [lines[at + 1], said.replace(LEVEL, "")];
    const reported: Reported = {
      category: /^[\w.]+(?:Error|Exception): /.test(words)
        ? "unknown"
        : FAILED_CHECK.test(words)
          ? "test"
          : byCommand === "lint" || (level !== "error" && byCommand !== "compile" && !SOURCE_ERROR.test(words))
            ? "lint"
            : "compile",
      subject: path,
      error: /^$|:$|^\[[^\]]*\]$/.test(words) && next ? `${words} ${next.message}` : words,
      place: placeAt(path, row || rowInBrackets),
      block: [line, ...sourceUnder(lines, at)],
      weak: level.startsWith("warn") ? "warning" : level === "error" ? undefined : "logged",
    };
    return [{ at, reported }];
  });
  const isLast = (found.at(-1)?.at ?? 0) >= lines.length - NEAR_END;
  return found.filter(({ reported }) => isLast || !reported.weak).map(({ reported }) => reported);
}

/** Many tools follow rustc, and point at the place on the line below. */
function withPlaceFirst({ message }: OutputLine, next: OutputLine | undefined): string {
  const place =
    /^(?:error|warning)\b/i.test(message) && /^(?:-->|┌─|╭─▸?) *\[?(\S+:\d+:\d+)/.exec(next?.message ?? "")?.[1];
  return place ? `${place}: ${message.replace(/^(\w+)\[(.+?)\]:/, "$1: $2:")}` : message;
}

function sourceUnder(lines: OutputLine[], at: number): OutputLine[] {
  const below = lines.slice(at + 1, at + 5);
  const end = below.findIndex(({ indent, message }) => indent === 0 || DIAGNOSTIC.test(message));
  return end < 0 ? below : below.slice(0, end);
}
