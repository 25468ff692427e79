import { blocks, firstMatch, joined } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { ownPath } from "../../places.ts";
import { inFile } from "../files.ts";

const DIAGNOSTIC = /^(?:vet: )?(\S+\.go):(\d+):\d+: (.+)/;
const MISSING = /no required module provides|missing go\.sum entry|cannot find (?:module|package)/;
/** A module that could not be fetched is reported at its import. */
const DOWNLOAD = /^[^\s@]+@v\S+: /;

/** The compiler and `go vet` write alike. */
export const goBuild: Format = {
  tool: "go build",
  ecosystem: "Go",
  precedence: "low",
  cues: [".go:"],
  read(lines, command) {
    const isVet = /\bvet\b/.test(command) || firstMatch(lines, /^# \[\S+\]$/) !== undefined;
    return blocks(lines, DIAGNOSTIC, (line, head) => line.indent <= head.indent)
      .filter(({ groups }) => groups[2] !== "too many errors")
      .map(({ head, groups: [path, line, text], body, lines: block }): Reported => {
        const isLint = isVet && !head.message.startsWith("vet: ");
        const isMissing = MISSING.test(text);
        const folder = /^[\w.-]+\//.test(ownPath(path)) ? `./${ownPath(path).replace(/\/[^/]+$/, "")}` : "./...";
        return {
          category: isMissing || DOWNLOAD.test(text) ? "dependency" : isLint ? "lint" : "compile",
          ...inFile(path, line),
          error: isMissing ? text.replace(/; to add.*/, "") : `${text} ${joined(body, 2)}`,
          block,
          // `go build` leaves out test files.
          reproduce: ["go", isVet || path.endsWith("_test.go") ? "vet" : "build", folder],
          mend: isMissing ? ["go", "mod", "tidy"] : undefined,
        };
      });
  },
};
