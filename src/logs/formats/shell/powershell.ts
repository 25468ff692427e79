import { blocks, groupsOf, joined } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { placeAt } from "../../places.ts";

export const powerShell: Format = {
  tool: "PowerShell",
  ecosystem: "Scripts",
  precedence: "low",
  cues: ["Line |"],
  read: (lines) =>
    blocks(lines, /^(\S+): (.+\.psm?1):(\d+)$/, ({ message }) => !/^(?:Line|\d+)? *\|/.test(message))
      .slice(-1)
      .flatMap(({ groups: [command, path, line], body, lines: block }): Reported[] => {
        // The message stands under the source and the row that underlines it.
        const said = body.flatMap((row) => {
          const [message] = groupsOf(row.message, /^\| +(?![ ~]+$)(.+)/) ?? [];
          return message ? [{ ...row, message }] : [];
        });
        if (said.length === 0) return [];
        const error = `${command}: ${joined(said, 3)}`;
        return [
          {
            category: /is not recognized as/.test(error) ? "configuration" : "unknown",
            error,
            place: path.includes("_temp") ? undefined : placeAt(path, line),
            block,
            weak: /ended with non-zero exit code/.test(error) ? "wrapper" : "logged",
          },
        ];
      }),
};
