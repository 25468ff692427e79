import { blocks, outdented } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";

export const composer: Format = {
  tool: "Composer",
  ecosystem: "PHP",
  cues: ["  Problem 1"],
  read: (lines) =>
    // The steps of a problem lead from what was asked for to what stands in its way.
    blocks(lines, /^Problem \d+$/, outdented).flatMap(({ lines: block, body }): Reported[] => {
      const reason = body.findLast(({ message }) => message.startsWith("- "));
      return reason ? [{ category: "dependency", error: reason.message.slice(2), block }] : [];
    }),
};
