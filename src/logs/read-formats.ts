import { folderOfTool, foldersOf } from "./folder.ts";
import { type Format, type OutputLine, type Reported, SCRIPTING } from "./format.ts";
import { FORMATS } from "./formats/all.ts";
import { loggedByTests } from "./formats/javascript/console.ts";
import { RUNNERS } from "./runs/runners.ts";
import type { ToolRun } from "./runs/seen-to-pass.ts";
import { type Invocation, runsOf } from "./runs/split.ts";

/** What a format reported, or what the general rules guess. */
export interface Found extends Reported, Partial<Pick<Format, "tool" | "ecosystem" | "precedence">> {
  /** Where its tool ran, if that is known and is not the root. */
  folder?: string;
  /** Its paths start from that folder. */
  isScripting?: boolean;
  scope?: string;
  /** It is only the step's last words. */
  isGuess?: boolean;
  /** The cause is not in this step's output at all. */
  isElsewhere?: boolean;
}

const RANKS = { high: 0, usual: 1, low: 2, lowest: 3 };

/** `streams` ends with the step's whole output. What a prefixed stream has shown is not read again from the whole. */
export function readWithFormats(streams: OutputLine[][], invocation: Invocation, matchers: Format[]): Found[] {
  const textOf = (lines: OutputLine[] = []) => lines.map(({ text }) => text).join("\n");
  const holds = searcher(textOf(streams.at(-1)));
  const formats = [...matchers, ...FORMATS].filter(({ cues }) => cues.some(holds));
  const cuedBy = (text: string) => formats.filter(({ cues }) => cues.some((cue) => text.includes(cue)));
  const taken = new Set<number>();
  return streams.flatMap((lines, at) => {
    const found = (at === streams.length - 1 ? formats : cuedBy(textOf(lines)))
      .flatMap((format) => withScopes(readWith(format, lines, invocation.script), lines, invocation))
      .filter((one) => !taken.has(startOf(one)));
    for (const { block, weak } of found) for (const { number } of weak ? [] : block) taken.add(number);
    return found;
  });
}

function withScopes(found: Found[], lines: OutputLine[], invocation: Invocation): Found[] {
  const runs = found[0]?.tool ? runsOf(found[0].tool, lines, found, invocation) : [];
  const scopes = new Map(runs.flatMap(({ run, failures }) => failures.map((one) => [one, run.scope])));
  return found.map((one) => ({ ...one, scope: scopes.get(one) }));
}

/** Every run of a known runner, whether or not anything failed in it. */
export function runsIn(streams: OutputLine[][], found: Found[], invocation: Invocation): ToolRun[] {
  return streams.flatMap((lines) => {
    const numbers = new Set(lines.map(({ number }) => number));
    const own = found.filter((one) => one.block[0]?.prefix === lines[0]?.prefix && numbers.has(startOf(one)));
    return Object.keys(RUNNERS).flatMap((tool) => {
      const failures = own.filter((one) => one.tool === tool);
      return runsOf(tool, lines, failures, invocation).map(({ run }) => run);
    });
  });
}

function readWith(format: Format, lines: OutputLine[], script: string): Found[] {
  const { tool, ecosystem, precedence, read, folder: stated } = format;
  const found = read(lines, script);
  if (found.length === 0) return [];
  const isScripting = SCRIPTING.some((name) => name === ecosystem);
  const entered = folderOfTool(tool, script, lines);
  // A wrapper speaks from where the script ran it, and each of these is another pass over the step.
  const isInner = ({ weak }: Reported) => isScripting && weak !== "wrapper";
  const folders = found.some(isInner) ? foldersOf(lines, stated) : undefined;
  const logged = found.some(isInner) ? loggedByTests(lines) : undefined;
  return found.map((one) => ({
    ...one,
    tool,
    ecosystem,
    precedence,
    isScripting,
    folder: (isInner(one) ? folders?.get(startOf(one)) : undefined) ?? entered,
    weak: one.weak ?? (logged?.has(startOf(one)) ? "logged" : undefined),
  }));
}

/** In the log's order, less those that start inside a block of another tool. `precedence` decides between equal blocks. */
export function outermost(found: Found[]): Found[] {
  const rank = ({ precedence }: Found) => RANKS[precedence ?? "usual"];
  const owners = new Map<number, Found>();
  return found
    .toSorted((a, b) => b.block.length - a.block.length || rank(a) - rank(b))
    .filter((one) => {
      const owner = owners.get(startOf(one)) ?? one;
      if (owner.tool !== one.tool && !isInterleaved(one, owner)) return false;
      for (const { number } of one.block) owners.set(number, one);
      return true;
    })
    .sort((a, b) => startOf(a) - startOf(b));
}

/** Two languages' runners that write at once are in each other's blocks. CTest and the like pass a runner's output on. */
function isInterleaved(one: Found, owner: Found): boolean {
  const isRunner = ({ test, tool, ecosystem }: Found) => test && ecosystem !== "C and C++" && tool !== "Bazel";
  return Boolean(isRunner(one) && isRunner(owner)) && one.ecosystem !== owner.ecosystem;
}

export function startOf({ block }: Reported): number {
  return block[0]?.number ?? 0;
}

export function endOf({ block }: Reported): number {
  return block.at(-1)?.number ?? 0;
}

/** One pass notes which runs of four characters the text has. That rules out most of some hundred cues with no search. */
function searcher(text: string): (cue: string) => boolean {
  const seen = new Uint8Array(1 << 20);
  const roll = (hash: number, code: number) => ((hash << 5) ^ code) & 0xfffff;
  for (let at = 0, hash = 0; at < text.length; at++) {
    hash = roll(hash, text.charCodeAt(at));
    seen[hash] = 1;
  }
  return (cue) => {
    for (let at = 0, hash = 0; at < cue.length; at++) {
      hash = roll(hash, cue.charCodeAt(at));
      if (at >= 3 && !seen[hash]) return false;
    }
    return text.includes(cue);
  };
}
