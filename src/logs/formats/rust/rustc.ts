import { blank, blocks, firstMatch, matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { inFile } from "../files.ts";

const ARROW = /^--> (.+?):(\d+):\d+$/;
const SHORT = /^(\S+\.rs):(\d+):\d+: error(?:\[(E\d+)\])?: (.+)/;

/** Clippy and rustdoc write through the compiler. */
export const rustc: Format = {
  tool: "rustc",
  ecosystem: "Rust",
  precedence: "low",
  cues: [".rs:"],
  read(lines, command) {
    const long = blocks(lines, /^(?:test \S+ \.\.\. )?error(?:\[(E\d+)\])?: (.+)/, blank).flatMap(
      ({ groups: [code, text], body, lines: block }) => {
        const [path, line = ""] = firstMatch(body.slice(0, 4), ARROW) ?? [];
        if (!path?.endsWith(".rs")) return [];
        // "mismatched types" says little without the label under the source.
        const [label] = firstMatch(body, /^\|[ |_-]*\^+ (expected .+)/) ?? [];
        return [diagnostic({ path, line, code, text: label ? `${text}: ${label}` : text }, block, command)];
      },
    );
    const short = matches(lines, SHORT).map(({ groups: [path, line, code, text], lines: block }) =>
      diagnostic({ path, line, code, text }, block, command),
    );
    return [...long, ...short];
  },
};

function diagnostic(
  { path, line, code, text }: Record<"path" | "line" | "code" | "text", string>,
  block: OutputLine[],
  command: string,
): Reported {
  const [clippy] = firstMatch(block, /rust-clippy\/\S+#(\w+)/) ?? [];
  const isDoc = firstMatch(block, /rustdoc::/) !== undefined;
  const isDenied =
    !code &&
    (firstMatch(block, /implied by `-D|#!?\[(?:deny|forbid)\(/) !== undefined || /clippy|\bdoc\b/.test(command));
  const isLint = Boolean(clippy) || isDoc || isDenied;
  const lint = clippy ? ["cargo", "clippy", "--all-targets", "--", "-D", "warnings"] : undefined;
  return {
    category: text.startsWith("Undefined Behavior") ? "test" : isLint ? "lint" : "compile",
    ...inFile(path, line),
    error: `${code ? `${code}: ` : ""}${text}${clippy ? ` (clippy::${clippy})` : ""}`,
    block,
    // The step's own command has the flags that make other warnings fatal, and the features that it builds.
    reproduce: /\bcargo\b/.test(command) ? undefined : isLint ? lint : ["cargo", "check", "--all-targets"],
  };
}
