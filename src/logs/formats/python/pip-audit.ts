import { blocks, matches } from "../../blocks.ts";
import type { Format } from "../../format.ts";

/** The table comes in columns or as Markdown. */
const ROW = /^([^\s|]+)[ |]+(\d[^\s|]*)[ |]+((?:PYSEC|GHSA|CVE)-[\w-]+)[ |]*(\d[\w.]*)?/;

export const pipAudit: Format = {
  tool: "pip-audit",
  ecosystem: "Python",
  cues: [" Fix Versions"],
  read: (lines) =>
    blocks(lines, /^Name[ |]+Version[ |]+ID[ |]+Fix Versions/, /^$/).flatMap(({ head: heading, body }) =>
      matches(body, ROW).map(({ head, groups: [name, version, id, fixed] }) => ({
        category: "dependency",
        subject: `${name} ${version}`,
        error: `known vulnerability ${id}`,
        block: [head],
        shown: [heading, head],
        advice: fixed
          ? `Upgrade ${name} to ${fixed} or later.`
          : `No release of ${name} mends it. If it does not affect you, pass \`--ignore-vuln ${id}\`.`,
      })),
    ),
};
