import type { Category } from "../../../core/report/report.ts";
import { blank, blocks, firstMatch, joined } from "../../blocks.ts";
import { onlyPassesOn } from "../../fault-words.ts";
import type { Format, Reported } from "../../format.ts";
import { panicsIn } from "./panic.ts";

/** Other tools start a line with "error:" too, so each kind is known by Cargo's own words. */
// biome-ignore format: a table reads best with one row on each line
const KINDS: [Category, RegExp][] = [
  ["dependency", /^failed to (?:select a version|get `|load source for dependency|download `|download from)|^no matching package|lock file .* --(?:locked|frozen) was passed/],
  ["configuration", /^rustc \S+ is not supported|requires rustc \d|^failed to (?:parse|load) manifest|^could not find `Cargo\.toml`|^no such command: `|is not installed for the toolchain|^failed to publish|^crate \S+ already exists|^component '.+' .*is unavailable|^toolchain '.+' is not install/],
  ["compile", /^failed to run custom build command|^linking with `|^linker `\S+ not found/],
];

export const cargo: Format = {
  tool: "Cargo",
  ecosystem: "Rust",
  cues: ["error: "],
  read: (lines) =>
    blocks(lines, /^error: (.+)/, ({ text }) =>
      /^(?!Caused by:|note: To improve backtraces|candidate |location |required by |versions that |all possible )\S/.test(
        text,
      ),
    ).flatMap(({ groups: [text], body, lines: block }): Reported[] => {
      const category = KINDS.find(([, pattern]) => pattern.test(text))?.[0];
      if (!category) return [];
      const [panic] = panicsIn(body).filter(({ error }) => !onlyPassesOn(error.replace(/ build script failed.*/, "")));
      const innermost = blocks(body, /^Caused by:$/, blank).at(-1)?.body ?? (text.endsWith(":") ? body : []);
      const [linker] =
        firstMatch(body, /\b((?:undefined reference to|cannot find -l|error: unable to find library|LNK\d+: ).+)/) ??
        [];
      const reason = panic?.error || linker || (category === "compile" ? "" : joined(innermost, 1));
      const stated = text.replace(/ \((?:\/|[A-Z]:)[^)]*\)/, "").replace(/:$/, "");
      return [
        {
          category,
          subject: reason ? undefined : /^failed to run custom build command for `(\S+)/.exec(text)?.[1],
          error: reason ? `${stated}: ${reason}` : stated,
          place: panic?.place,
          block,
          shown: panic && [...block.slice(0, 1), ...panic.shown],
          mend: text.includes("lock file") ? ["cargo", "update", "--workspace"] : undefined,
        },
      ];
    }),
};
