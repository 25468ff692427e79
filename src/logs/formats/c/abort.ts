import { blocks, firstMatch } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";

const TERMINATE =
  /^terminate called after throwing an instance of '(.+)'|^libc\+\+abi(?:\.dylib)?: terminating (?:with|due to) uncaught exception of type (.+)/;

/** What the C and C++ libraries print before they abort a program. */
export const abort: Format = {
  tool: "C and C++ runtime",
  ecosystem: "C and C++",
  precedence: "low",
  cues: ["terminate called after", "uncaught exception of type"],
  read: (lines) =>
    blocks(lines, TERMINATE, ({ message }) => !message.startsWith("what():")).map(
      ({ groups, body, lines: block }): Reported => ({
        category: "unknown",
        error: [`uncaught ${groups.join("")}`, ...(firstMatch(body, /^what\(\): +(.+)/)?.slice(0, 1) ?? [])].join(": "),
        block,
        weak: "logged",
      }),
    ),
};
