import { blocks, firstMatch, joined, matches, outdented } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { firstPlace } from "../../places.ts";
import { categoryOf, errorIn, THROWN, thrownAt } from "./errors.ts";

const MAX_REPORT_LINES = 200;

/** An uncaught error is the source line with a caret, the error, and then Node's version. */
export const node: Format = {
  tool: "Node.js",
  ecosystem: "JavaScript",
  precedence: "low",
  cues: ["Node.js v", "[cause]: "],
  read(lines) {
    const crashes = matches(lines, /^(?:# )?Node\.js v\d+\.\d+\.\d+$/).flatMap(({ at }) =>
      uncaught(lines.slice(Math.max(0, at - MAX_REPORT_LINES), at).map(withoutComment)),
    );
    return crashes.length > 0 ? crashes : printedWithCause(lines);
  },
};

/** A program that catches an error and prints it whole, as Docusaurus does. Its own words seldom give the reason. */
function printedWithCause(lines: OutputLine[]): Reported[] {
  return blocks(lines, /^(?:\[ERROR\] )?(\w*Error: .*)/, outdented).flatMap(
    ({ head, lines: block, body, groups: [thrown] }) => {
      const cause = matches(body, /^\[cause\]: (.*?)(?: \{)?$/).at(-1);
      if (!cause) return [];
      const error = `${thrown.replace(/\.$/, "")}: ${cause.groups[0]}`;
      return { category: categoryOf(error) ?? "unknown", error, block, shown: [head, cause.head], weak: "logged" };
    },
  );
}

function uncaught(above: OutputLine[]): Reported[] {
  const caret = above.findLastIndex(({ message }) => /^\^+$/.test(message));
  const start = above.findIndex(({ message }, at) => at > caret && THROWN.test(message.replace(/^\[/, "")));
  if (caret < 0) return [];
  // What was thrown need not be an Error.
  const value = above.slice(caret + 1).filter(({ message }) => message !== "");
  if (start < 0)
    return value.length > 0
      ? [{ category: "unknown", error: `uncaught ${joined(value)}`, block: value, weak: "logged" }]
      : [];
  const block = above.slice(start);
  const causes = block.flatMap(({ message }) => /^\[cause\]: (.*?)(?: \{)?$/.exec(message)?.[1] ?? []);
  const thrown = errorIn(block).replace(/^\[(.*)\] \{.*/, "$1");
  // A command's own error follows the words that it failed.
  const isCommand = thrown.startsWith("Error: Command failed");
  const reason = isCommand ? firstMatch(block.slice(1, 2), /^(?!at )(\S.*)/)?.[0] : causes.at(-1);
  const error = reason ? `${thrown}: ${reason}` : thrown;
  return [
    {
      category: categoryOf(error) ?? "unknown",
      error,
      place: firstPlace(above.slice(Math.max(0, caret - 2), caret - 1)) ?? thrownAt(block),
      block: above.slice(Math.max(0, caret - 3)),
      shown: block,
      // A test may start a process that is meant to crash.
      weak: isCommand && !reason ? "wrapper" : "logged",
    },
  ];
}

/** node:test passes on a crashed file's output as TAP comments. */
function withoutComment(line: OutputLine): OutputLine {
  return { ...line, message: line.message.replace(/^#(?: +|$)/, "") };
}
