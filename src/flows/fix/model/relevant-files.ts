import { posix } from "node:path";
import { linesWithin, type PromptSource } from "../../../core/evidence/prompt-source.ts";
import { type Line, linesOf, textSource } from "../../../core/evidence/source.ts";
import { filesNamedIn, resolvePlace } from "../../../core/named-files.ts";
import type { Failure } from "../../../logs/failure.ts";
import { isLockFile, isTestFile } from "../../../playbook/protected-files.ts";
import { isOpenManifest, refusePath } from "../patch/policy.ts";
import type { PatchRules } from "../patch/rules.ts";
import type { RecentChanges } from "./background.ts";
import type { WorkingTree } from "./working-tree.ts";

interface Clues {
  failures: Failure[];
  /** The output around them. */
  trace: Line[];
  issue: string;
  changes?: RecentChanges;
  /** Where the tools ran. */
  cwd: string;
  isSetupBroken?: boolean;
}

const MAX_FILES = 5;
const MAX_FAILURES = 20;
const FILE_CHARS = 3500;

const DEFINITION = /\b(?:def|function|func(?: \([^)]*\))?|fn|class|const) (\w+)/;

/** The code that the failures or the issue point to, then the code that has just changed or that such a test is named after. */
export async function relevantFiles(
  tree: WorkingTree,
  rules: PatchRules,
  { failures, trace, issue, changes, cwd, isSetupBroken }: Clues,
): Promise<PromptSource[]> {
  const paths = tree.paths();
  const clues = `${issue}\n${cluesIn(failures)}`;
  const errors = trace.map(({ text }) => text).filter((text) => !/warning\b/i.test(text));
  const places = [
    ...failures.slice(0, MAX_FAILURES).flatMap(({ place }) => (place ? resolvePlace(place, paths, cwd) : [])),
    ...filesNamedIn(clues, paths, cwd),
    // Without a line, a path in the rest of the output is as likely a test that passed.
    ...filesNamedIn(errors.join("\n"), paths, cwd).filter(({ line }) => line),
  ];

  const files = new Map<string, number[]>();
  const add = (path: string, line = 0) => files.set(path, [...(files.get(path) ?? []), ...(line ? [line] : [])]);
  if (isSetupBroken) for (const path of paths.filter((one) => isOpenManifest(one, rules))) add(path);
  for (const { path, line } of places) if (!isLockFile(path)) add(path, line);
  const subjects = [...files.keys()]
    .filter(isTestFile)
    .map((path) => posix.basename(path).replace(/^test_|[._](?:test|spec)(?=\.)/, ""));
  const tested = paths.filter(
    (path) => subjects.includes(posix.basename(path)) && !isTestFile(path) && !files.has(path),
  );

  const changed = new Map(
    (issue ? [] : (changes?.files ?? []))
      .filter(({ path }) => paths.includes(path) && !isTestFile(path) && !refusePath(path, rules))
      .map(({ path, diff }) => [path, middlesOf(diff)]),
  );
  // In a large change, that a file is part of it says little.
  const suspects = [...new Set([...(changed.size <= MAX_FILES ? changed.keys() : []), ...tested])].filter(
    (path) => !files.has(path),
  );

  const words = new Set(clues.match(/\w+/g));
  const chosen = [...[...files.keys()].slice(0, MAX_FILES - Math.min(2, suspects.length)), ...suspects].slice(
    0,
    MAX_FILES,
  );
  const sources = chosen.map(async (path) => {
    const lines = [...new Set(files.get(path))].slice(0, 2).concat(changed.get(path) ?? []);
    return fileSource(path, rules.redact((await tree.read(path))?.text ?? ""), lines, words);
  });
  return (await Promise.all(sources)).filter((source) => source !== undefined);
}

export function cluesIn(failures: Failure[]): string {
  const parts = failures
    .slice(0, MAX_FAILURES)
    .flatMap(({ subject = "", lines }) => [subject, ...lines.map(({ text }) => text)]);
  return parts.join("\n");
}

/** The line in the middle of each hunk. */
function middlesOf(diff: string): number[] {
  return [...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].map(
    ([, start, length = 1]) => Number(start) + (Number(length) >> 1),
  );
}

/** The whole file if it fits. Otherwise the lines nearest to the places, or to the definitions that the clues name. */
function fileSource(path: string, text: string, places: number[], words: Set<string>): PromptSource | undefined {
  if (text === "" || text.includes("\0")) return undefined;
  const lines = linesOf(text);
  // A definition's body follows it.
  const named = lines
    .filter((line) => words.has(DEFINITION.exec(line.text)?.[1] ?? ""))
    .map(({ number }) => number + 10);
  const centres = [...new Set([places, named, [1]].find((some) => some.length > 0))].slice(0, 3);
  const distance = ({ number }: Line) => Math.min(...centres.map((centre) => Math.abs(number - centre)));
  const nearestFirst = lines.toSorted((a, b) => distance(a) - distance(b));
  const pick = (room: number) => linesWithin(nearestFirst, room).sort((a, b) => a.number - b.number);
  const name = pick(FILE_CHARS).length < lines.length ? `${path} (part of ${lines.length} lines)` : path;
  return { source: textSource(name, text), maxChars: FILE_CHARS, pick };
}
