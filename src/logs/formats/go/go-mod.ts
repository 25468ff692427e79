import { blocks, groupsOf, joined } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";

const PROGRESS =
  /^go: (?:downloading|finding|found|extracting|added|upgraded|downgraded|removed|warning|creating|to add|module \S+ is deprecated)\b|switching to go/;
const UNTIDY = /updates to go\.mod needed|missing go\.sum entry/;
const TIDY = ["go", "mod", "tidy"];

export const goMod: Format = {
  tool: "go mod",
  ecosystem: "Go",
  cues: ["go: ", "checksum mismatch"],
  read: (lines) =>
    blocks(lines, /^go: (.+)|^(verifying \S+ checksum mismatch)/, (line, head) => line.indent <= head.indent)
      .filter(({ head }) => !PROGRESS.test(head.message))
      .map(({ groups: [text, mismatch], body, lines: block }): Reported => {
        const error = mismatch || `${text} ${joined(body.slice(-2))}`.replace(/; to (?:add|update) it.*/, "");
        const [needed] = groupsOf(error, /requires go >= ([\d.]*\d)/) ?? [];
        return {
          category: needed ? "configuration" : "dependency",
          error,
          block,
          mend: UNTIDY.test(error) ? TIDY : undefined,
          reproduce: needed ? undefined : ["go", "mod", "download"],
          advice:
            needed && `Build with Go ${needed} or later, for example with \`go-version-file: go.mod\` in setup-go.`,
          weak: "logged",
        };
      }),
};
