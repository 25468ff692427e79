import { blocks, matches, outdented } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { firstPlace } from "../../places.ts";

const GNU = /: (undefined reference to .+|multiple definition of [^;]+|cannot find -l\S+?(?=:|$))/;
const LLVM = /^(?:\S*(?:ld|lld|mold|lld-link)[\w.]*: )(?:error: (.+)|(library (?:not found for \S+|'.+' not found)))/;
const MICROSOFT = /^\S.*? : (?:fatal )?error (LNK(?!1120|1169)\d+: .+?)(?: \[\S+proj\])?$/;

export const linker: Format = {
  tool: "Linkers",
  ecosystem: "C and C++",
  precedence: "low",
  cues: [
    "undefined reference",
    "multiple definition",
    "cannot find -l",
    "ld: ",
    "lld-link: ",
    "Undefined symbols",
    " LNK",
  ],
  read: (lines) =>
    [
      ...[GNU, LLVM, MICROSOFT]
        .flatMap((pattern) => matches(lines, pattern))
        .map(({ groups, lines: block }) => ({ error: groups.join(""), block })),
      ...blocks(lines, /^Undefined symbols for architecture/, outdented)
        .flatMap(({ body }) => blocks(body, /^"(.+)", referenced from:$/))
        .map(({ groups: [symbol], lines: block }) => ({ error: `undefined symbol: ${symbol}`, block })),
    ]
      .filter(({ error }) => !error.startsWith("ld returned"))
      .map(({ error, block }) => ({ category: "compile", error, place: firstPlace(block), block })),
};
