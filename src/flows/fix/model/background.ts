import { posix } from "node:path";
import { linesWithin, type PromptSource } from "../../../core/evidence/prompt-source.ts";
import type { Redact } from "../../../core/evidence/redact.ts";
import { linesOf, type Source, textSource } from "../../../core/evidence/source.ts";
import type { PlanOf } from "../../../core/plan.ts";
import { visible } from "../../../core/report/inert.ts";
import { someOf } from "../../../core/report/phrases.ts";
import type { LogAnalysis } from "../../../logs/analyse.ts";
import { isLockFile } from "../../../playbook/protected-files.ts";
import { type Patch, renderDiff } from "../patch/patch.ts";

/** What changed before the commit, such as since the check last passed. */
export interface RecentChanges {
  name: string;
  files: { path: string; diff: string }[];
}

export interface FailedLog {
  source: Source;
  analysis: LogAnalysis;
}

/** What is known of a failure besides the runs of our own. */
export interface Background {
  changes?: RecentChanges;
  guidance?: PlanOf<"fix">["guidance"];
  /** Our open draft for this commit, and the logs of the jobs that failed on it. */
  draft?: { patch: Patch; logs: FailedLog[] };
}

const DIFF_CHARS = 7000;
const LOG_CHARS = 10_000;

/** It goes in the task and not among the sources, since its authors have write access and it is there to be followed. */
export function describeGuidance({ guidance = [] }: Background): string | false {
  const lines = guidance.map(({ by, text }) => `- ${by}: ${text}`);
  return (
    lines.length > 0 && ["Maintainers ask this of the fix. Where they differ, the last counts:", ...lines].join("\n")
  );
}

export function logSources(logs: FailedLog[]): PromptSource[] {
  return logs.map(({ source, analysis }) => ({ source, maxChars: LOG_CHARS / logs.length, pick: analysis.excerpt }));
}

/** Files that `clues` name come first, and lock files last. */
export function changesSource(redact: Redact, changes: RecentChanges | undefined, clues: string) {
  if (!changes?.files.length) return undefined;
  const rank = (path: string) => (isLockFile(path) ? 2 : clues.includes(posix.basename(path)) ? 0 : 1);
  const sorted = changes.files.toSorted((a, b) => rank(a.path) - rank(b.path));
  const names = sorted.map(({ path }) => path);
  const diffs = sorted.map(({ path, diff }) => `--- ${path}\n${diff.trimEnd()}`);
  return startOf(redact, changes.name, [`Changed: ${someOf(names, 15)}`, ...diffs].join("\n"), DIFF_CHARS);
}

export function patchSource(redact: Redact, name: string, patch: Patch = []) {
  return startOf(redact, name, renderDiff(patch.filter(({ path }) => !isLockFile(path))), DIFF_CHARS);
}

/** A text that is shown from its top. Undefined when it is empty. */
export function startOf(
  redact: Redact,
  name: string,
  content: string | undefined,
  maxChars: number,
): PromptSource | undefined {
  if (!content) return undefined;
  const text = redact(visible(content));
  const lines = linesOf(text);
  const isWhole = linesWithin(lines, maxChars).length === lines.length;
  const source = textSource(isWhole ? name : `${name} (the start of ${lines.length} lines)`, text);
  return { source, maxChars, pick: (room) => linesWithin(lines, room) };
}
