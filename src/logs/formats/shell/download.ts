import { firstMatch, matches } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { lastThatEnded } from "./ending.ts";

const CURL = /(curl: \(\d+\) .+)/;
const WGET = /^(?:[\d-]+ [\d:]+ (ERROR \d{3}: .+)|wget: (.+)|(Connecting to \S+ .*failed: .+))/;

export const download: Format = {
  tool: "curl and Wget",
  ecosystem: "Scripts",
  precedence: "low",
  cues: ["curl: (", " ERROR ", "wget: ", "Connecting to "],
  read: (lines) =>
    lastThatEnded([...matches(lines, CURL), ...matches(lines, WGET)], lines).map(({ groups, at, lines: block }) => {
      const text = groups.join("");
      const [url] = firstMatch(lines.slice(Math.max(0, at - 8), at).reverse(), /^--[\d-]+ [\d:]+-- +([^\s?]+)/) ?? [];
      return {
        category: "unknown",
        subject: url,
        error: text.startsWith("curl") ? text : `wget: ${text}`,
        block,
        weak: "logged",
      };
    }),
};
