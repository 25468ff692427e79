import { blocks, matches } from "../../blocks.ts";
import type { Format } from "../../format.ts";

export const nx: Format = {
  tool: "Nx",
  ecosystem: "JavaScript",
  cues: ["Failed tasks:"],
  read: (lines) =>
    blocks(lines, /^>? *NX +Running targets? .* failed$/).flatMap(({ lines: block, body }) =>
      matches(blocks(body, /^Failed tasks:$/, /^[^-]/)[0]?.body ?? [], /^- ([^\s:]+:\S+)$/).map(
        ({ head, groups: [task] }) => ({
          category: "unknown",
          subject: task,
          error: "",
          block,
          shown: [head],
          reproduce: ["npx", "nx", "run", task],
          weak: "wrapper",
        }),
      ),
    ),
};
