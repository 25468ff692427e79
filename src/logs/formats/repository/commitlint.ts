import { blocks, matches } from "../../blocks.ts";
import type { Format } from "../../format.ts";

export const commitlint: Format = {
  tool: "commitlint",
  ecosystem: "Hooks and scripts",
  cues: ["⧗"],
  read: (lines) =>
    blocks(lines, /^⧗ +(?:input: |--- input ---)(.*)/, /^ⓘ/).flatMap(({ lines: block, body, groups: [title] }) => {
      const broken = matches(body, /^✖ +(\S.* \[[a-z-]+\])$/).map(({ groups: [text] }) => text);
      const subject = `commit message "${title || body[0]?.message}"`;
      return broken.length > 0 ? { category: "lint", subject, error: broken.join("; "), block } : [];
    }),
};
