import { blocks, firstMatch, joined } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";

export const poetry: Format = {
  tool: "Poetry",
  ecosystem: "Python",
  cues: ["version solving failed"],
  read: (lines) =>
    // Bundler and Dart's pub use the same solver and words, after other headings.
    blocks(lines, /^(?:Resolving dependencies\.\.\.|Installing dependencies from lock file)/)
      .filter(() => firstMatch(lines, /^(?:Updating dependencies|Installing dependencies from lock file)$/))
      .flatMap(({ body }) => blocks(body, /^Because /, /^$/).slice(-1))
      .filter(({ lines: block }) => firstMatch(block, /version solving failed/))
      .map(({ lines: block }): Reported => ({ category: "dependency", error: joined(block), block })),
};
