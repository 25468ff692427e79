import { blocks, firstMatch, joined, matches, outdented } from "../../blocks.ts";
import type { Format, OutputLine } from "../../format.ts";
import { firstPlace } from "../../places.ts";

const FIELD = /^(expected|actual|message|error|found|wanted) *: +(?!failed$)(.*)/;

/** tape and node-tap give their reasons in YAML, and Bats in comments. node:test has a format of its own. */
export const tap: Format = {
  tool: "TAP",
  ecosystem: "JavaScript",
  precedence: "low",
  cues: ["not ok "],
  read(lines) {
    const headings = headingsOf(lines);
    return blocks(lines, /^not ok \d+(?: (?:- )?(.*))?$/, /^ok \d|^\.\.\.$|^\d+\.\.\d+$|^# Subtest/)
      .filter(({ groups: [name], body }) => !/# *(?:TODO|SKIP)/i.test(name) && !firstMatch(body, /^failureType: '/))
      .map(({ at, lines: block, body, groups: [name] }) => {
        // tape has a line for each assertion, often with a stock name, below a comment that names the test.
        const test = firstMatch(body.slice(0, 2), /^operator: /) ? headings[at] : undefined;
        return {
          category: "test",
          subject: [test, name.replace(/ (?:# time=|in )[\d.]+m?s$/, "")].filter(Boolean).join(" > "),
          test: "assertion",
          error: reasonIn(body),
          place: firstPlace(body.map((line) => ({ ...line, message: line.message.replace(", line ", ":") }))),
          block: block.slice(0, 40),
        };
      });
  },
};

/** For each line, the last comment at or above it. */
function headingsOf(lines: OutputLine[]): (string | undefined)[] {
  let heading: string | undefined;
  return lines.map(({ text }) => {
    if (text.startsWith("# ")) heading = text.slice(2);
    return heading;
  });
}

function reasonIn(body: OutputLine[]): string {
  const fields = blocks(body, FIELD, outdented).map(
    ({ body: below, groups: [key, value] }) => `${key}: ${/^[|>]/.test(value) ? joined(below, 3) : value}`,
  );
  const comments = matches(body, /^# +(`.*' failed.*)/).map(({ groups: [text] }) => text);
  return [...fields, ...comments].slice(0, 3).join(" ");
}
