import { firstMatch, matches } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { ownPath, placeAt } from "../../places.ts";

const DIAGNOSTIC = /^(e:|w:|\[ERROR\]) (?:\[ksp\] )?(\S.*?\.kts?)(?::(\d+)(?::\d+)?:?|: \((\d+), \d+\):?) (.+)/;

export const kotlinc: Format = {
  tool: "kotlinc",
  ecosystem: "Java and Kotlin",
  precedence: "low",
  cues: [".kt:", ".kts:"],
  read(lines) {
    const areWarningsFatal = firstMatch(lines, /^e: warnings found and -Werror/) !== undefined;
    return matches(lines, DIAGNOSTIC)
      .filter(({ groups: [level] }) => areWarningsFatal || level !== "w:")
      .map(({ groups: [, path, line, olderLine, error], lines: block }) => ({
        category: path.endsWith(".gradle.kts") ? "configuration" : "compile",
        subject: ownPath(path),
        error,
        place: placeAt(path, line || olderLine),
        block,
      }));
  },
};
