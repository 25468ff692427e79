import { firstMatch, joined } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { explained } from "./known-errors.ts";

/** It says only that something failed, or a problem matcher has marked another tool's line. */
const NO_REASON =
  /\b(?:exit(?:ed with)? (?:code|status)|failed with (?:exit )?code)\b|^(?:Error: )?Command failed|^buildx (?:bake )?failed|^issues found|^Dependabot encountered|^Docker (?:build|pull) failed|[Ss]ee (?:above|the logs?|output)|^(?:Found )?\d+ (?:errors?|problems?|issues?)|\b(?:checks?|tests?|jobs?|build|action|validation|lint(?:ing)?) (?:has |have )?failed[.!]?$|\bfailed with \d+ (?:error|problem|issue)|exited with error code|^Failed tests? were found|^One or more containers failed|\b(?:check|review) the (?:logs?|output|errors)\b[^:]*$/i;
/** A step that runs an action, or the job's set-up, which has no name. */
const ACTION = /^(?:[^\s@]+@\S+|\.\/\.github\/\S+|)$/;
const RUNNER =
  /^The (?:action|job|runner|hosted runner|self-hosted runner|template)\b|^An error occurred trying|^Unable to process file/;
const REQUEST = /^url: 'https:\/\/api\.github\.com(\/[^'?]+)/;
const MATCHED = /^-{3} .* -{3}$|^\S+\.\w+[:(]\d|^\d+:\d+ |^at \S/;

/** Errors that the runner, an action or a script's `::error::` shows as annotations. */
export const actions: Format = {
  tool: "GitHub Actions",
  ecosystem: "GitHub",
  precedence: "lowest",
  // An annotation's mark is taken off before the cues are looked for.
  cues: [""],
  read: (lines, command) =>
    lines.flatMap((line, at): Reported[] => {
      if (line.level !== "error" || MATCHED.test(line.message)) return [];
      const below = lines.slice(at + 1, at + 7);
      const end = below.findIndex(({ level, message }) => level !== undefined || message.startsWith("##["));
      const block = [
        line,
        ...(/[:{]$|^$|^#+ |reviewdog 🐶$/.test(line.message) ? below.slice(0, end < 0 ? undefined : end) : []),
      ];
      const said = reasonIn(joined(block));
      if (said === "") return [];
      // GitHub's client says what went wrong with a request, and prints which it was apart from that.
      const [path] =
        (said.startsWith("HttpError") && firstMatch(lines.slice(Math.max(0, at - 60), at + 60), REQUEST)) || [];
      const error = path && !said.includes("https://") ? `${said} (${path})` : said;
      const known = explained(error);
      // A test reporter's annotation may quote the same words.
      const isSure = ACTION.test(command) || RUNNER.test(error);
      if (known) return [{ ...known, error, block, weak: isSure ? undefined : "logged" }];
      return [{ category: "unknown", error, block, weak: NO_REASON.test(error) ? "wrapper" : "logged" }];
    }),
};

/** CodeQL puts its whole command line before the reason. */
function reasonIn(text: string): string {
  return text
    .replace(/^Encountered a fatal error while running ".*?"\. Exit code was \d+ and (?:last log line|error) was: /, "")
    .replace(/reported by reviewdog 🐶 | Raw Output:.*/g, "")
    .replace(/^(?:Unhandled error: |Error: )+/, "")
    .replace(/ (?:For more information|See the logs for more details|Learn more:).*/, "");
}
