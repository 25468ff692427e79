import { folderOfScript, foldersOf } from "./folder.ts";
import type { Format, OutputLine, Reported } from "./format.ts";
import { FORMATS } from "./formats/all.ts";
import { loggedByTests } from "./formats/javascript/console.ts";
import { SCRIPTING } from "./formats/scripting.ts";
import { RUNNERS } from "./runs/runners.ts";
import type { ToolRun } from "./runs/seen-to-pass.ts";
import { type Invocation, runsOf } from "./runs/split.ts";

export type Found = Reported & { tool?: string; folder?: string; scope?: string };

/** `streams` ends with the step's whole output. What a prefixed stream has shown is not read again from the whole. */
export function readWithFormats(streams: OutputLine[][], invocation: Invocation): Found[] {
  const textOf = (lines: OutputLine[] = []) => lines.map(({ text }) => text).join("\n");
  const holds = searcher(textOf(streams.at(-1)));
  const formats = FORMATS.filter(({ cues }) => cues.some(holds));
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

function readWith(format: Format, lines: OutputLine[], command: string): Found[] {
  const { tool, read, folder: stated } = format;
  const found = read(lines, command);
  // The tools of compiled languages name a file by its module or package, and a wrapper speaks from the root.
  if (found.length === 0 || !SCRIPTING.includes(format)) return found.map((one) => ({ ...one, tool }));
  const entered = folderOfScript(command);
  // A wrapper's last word needs neither, and each is another pass over the step.
  const isWrapper = found.every(({ weak }) => weak === "wrapper");
  const folders = isWrapper ? undefined : foldersOf(lines, stated);
  const logged = isWrapper ? undefined : loggedByTests(lines);
  return found.map((one) => {
    const folder = one.weak === "wrapper" ? entered : (folders?.get(startOf(one)) ?? entered);
    return { ...one, tool, folder, weak: one.weak ?? (logged?.has(startOf(one)) ? "logged" : undefined) };
  });
}

/** In the log's order, less those that start inside a block of another tool. Of two equal blocks, the first format's. */
export function outermost(found: Found[]): Found[] {
  const owners = new Map<number, Found>();
  return found
    .toSorted((a, b) => b.block.length - a.block.length)
    .filter((one) => {
      if ((owners.get(startOf(one)) ?? one).tool !== one.tool) return false;
      for (const { number } of one.block) owners.set(number, one);
      return true;
    })
    .sort((a, b) => startOf(a) - startOf(b));
}

function startOf({ block }: Found): number {
  return block[0]?.number ?? 0;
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
