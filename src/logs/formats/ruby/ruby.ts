import type { Category } from "../../../core/report/report.ts";
import { blocks } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { firstPlace } from "../../places.ts";

export const ruby: Format = {
  tool: "Ruby",
  ecosystem: "Ruby",
  precedence: "low",
  cues: [":in `", ":in '"],
  read: (lines) =>
    blocks(lines, /^\S+:\d+:in [`'][^']*': (.*) \(([A-Z][\w:]*)\)$/, (line) => line.message !== "" && line.indent === 0)
      .slice(0, 1)
      .map(({ lines: block, groups: [text, kind] }) => ({
        category: categoryOf(`${kind}: ${text}`) ?? "unknown",
        error: `${kind}: ${text}`,
        place: firstPlace(block),
        block,
        weak: "logged",
      })),
};

export function categoryOf(error: string): Category | undefined {
  // `require_relative` gives a whole path.
  if (/^SyntaxError|^LoadError: .* -- (?:\.|(?:lib|app|spec|test|config)\/)/.test(error)) return "compile";
  return /^[\w:]*(?:LoadError|GemNotFound)/.test(error) ? "dependency" : undefined;
}
