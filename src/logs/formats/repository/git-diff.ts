import { blocks, firstMatch, matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { inFile } from "../files.ts";

const CHECK = /\bgit (?:--no-pager )?(?:diff|status)\b/;
const IN_DIFF = /^(?:[-+ \\]|$|@@ |index |(?:new|deleted|old) (?:file )?mode |new mode |Binary files )/;
const TOLD = /^(?![-+]).*?\b(?:[Rr]e-?run|[Rr]un|running):? ['"`]([\w./][\w./:=@ -]*)['"`]/;
/** A diff that is followed by more than this was shown in passing. */
const MAX_LINES_AFTER = 8;

/** A job that runs a generator or a formatter and then fails if a file has changed. */
export const gitDiff: Format = {
  tool: "git diff",
  ecosystem: "Hooks and scripts",
  precedence: "low",
  cues: ["diff --git ", "modified:   ", " changed, ", " M ", "?? "],
  read(lines, command) {
    const diffs = blocks(
      lines,
      /^diff --git (?:"[^"]+" ("\w\/.+")|\w\/.+? \w\/(.+))/,
      ({ text }) => !IN_DIFF.test(text),
    );
    const listed = [
      ...matches(lines, /^modified: {3}(\S.*?)(?: \(.*\))?$/),
      ...(CHECK.test(command) || firstMatch(lines.slice(-100), /\bgit status\b|\b(?:dirty|uncommitted|untracked)\b/)
        ? matches(lines, /^(?:[MAD] +|\?\? |(?=\S+ +\| +\d+ [-+]+$))("[^"]+"|\S+)(?: +\|.*)?$/)
        : []),
    ];
    const changed = diffs.length > 0 ? diffs : listed;
    const end = changed.at(-1)?.lines.at(-1)?.number ?? 0;
    if (lines.filter(({ number, message }) => number > end && message).length > MAX_LINES_AFTER) return [];
    // The script's own message often says which command writes the files.
    const [told] = firstMatch(lines.slice(-400), TOLD) ?? [];
    const generator = told?.split(/ +/) ?? generatorIn(command);
    return changed.map(({ lines: block, groups: [first, second] }) => {
      const isQuotedDiff = diffs.length > 0 && first !== "";
      return outOfDate(isQuotedDiff ? first.replace(/^"\w\//, '"') : first || second, block, generator);
    });
  },
};

function outOfDate(path: string, block: OutputLine[], generator?: string[]): Reported {
  return {
    category: "lint",
    ...inFile(path, firstMatch(block, /^@@ -(\d+)/)?.[0]),
    error: "out of date: the job changed it, so regenerate it and commit the result",
    block,
    reproduce: generator,
    weak: "logged",
  };
}

/** The script's one command before the check, if it is plain words. */
function generatorIn(command: string): string[] | undefined {
  const steps = command.split(/\n|&&|;/).map((step) => step.trim());
  const before = steps.slice(
    0,
    Math.max(
      0,
      steps.findIndex((step) => CHECK.test(step)),
    ),
  );
  const [only = "", ...others] = before.filter((step) => !/^(?:$|#|set |echo |git add )/.test(step));
  return others.length === 0 && /^[\w./:=@ -]+$/.test(only) ? only.split(/ +/) : undefined;
}
