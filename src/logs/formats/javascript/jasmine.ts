import { amount, blocks, outOf } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { failedTest, namePattern } from "./errors.ts";

const TOTALS = /^\d+ specs?, \d+ failure/;

export const jasmine: Format = {
  tool: "Jasmine",
  ecosystem: "JavaScript",
  cues: ["  Message:\n"],
  read: (lines) =>
    blocks(lines, /^Failures:$/, /^Pending:$|^\d+ specs?, /).flatMap((section) =>
      blocks(section.body, /^\d+\) (.*)/)
        .filter(({ body }) => body[0]?.message === "Message:")
        .map(({ head, body, groups: [name] }) => ({
          ...failedTest(head, body.slice(1)),
          subject: name,
          reproduce: ["npx", "jasmine", `--filter=${namePattern(name)}`],
        })),
    ),
  count: (message) =>
    TOTALS.test(message)
      ? outOf(amount(message, /^(\d+)/g), amount(message, /\b(\d+) failure/g), amount(message, /\b(\d+) pending/g))
      : undefined,
};
