import { blocks, matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { inFile } from "../files.ts";

/** A path may hold spaces between words. A prefix such as `[build]` or `npm error` is no part of it. */
const DIAGNOSTIC =
  /^((?:[A-Z]:)?(?:[^\s:]{0,200}\p{L}(?<!\b(?:error|ERROR|warn|info|INFO|stderr)) (?![./])){0,5}[^\s:]+\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp|tcc|m|mm|cu|cuh|S)|\/usr\/include\/[^\s:]+):(\d+)(?::\d+)?: (?:fatal )?error: (.+)/u;
const DRIVER =
  /^(?:[\w.-]*(?:gcc|g\+\+|clang|clang\+\+)|cc|c\+\+|cc1|cc1plus)(?:-\d+)?: (?:fatal )?error: (?!linker command failed|no input files)(.+)/;
/** Those of clang-format and clang-tidy. */
const OTHER_TOOL = /\[-Wclang-format-violations\]$|-warnings-as-errors\]$/;

/** The source that a compiler quotes under a diagnostic, and its notes. */
export function endsDiagnostic({ indent, message }: OutputLine): boolean {
  return indent === 0 && !/^\d+ \||: note: /.test(message);
}

export const gcc: Format = {
  tool: "GCC and Clang",
  ecosystem: "C and C++",
  precedence: "low",
  cues: ["error: "],
  read: (lines) => [
    ...blocks(lines, DIAGNOSTIC, endsDiagnostic)
      .filter(({ head }) => !OTHER_TOOL.test(head.message))
      .map(
        ({ groups: [path, line, text], lines: block }): Reported => ({
          category: "compile",
          ...inFile(path, line),
          // GCC's quotes depend on the locale.
          error: text.replace(/[‘’]/g, "'"),
          block,
        }),
      ),
    ...matches(lines, DRIVER).map(
      ({ groups: [error], lines: block }): Reported => ({ category: "compile", error, block }),
    ),
  ],
};
