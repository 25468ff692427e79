import type { Reading } from "../../tools/checks/run.ts";

/** Words match by their beginnings, so that "disk" finds "disks" and "blocked" finds "blocking". */
const STEM_CHARS = 4;
const MIN_NAME_CHARS = 3;
const ERROR = /\b(?:error|fatal|panic|refused|denied|timed out)\b/i;

interface Failing {
  /** Of the things that fail: pods, mounts, hosts. */
  names: string[];
  /** Of their checks or alerts. */
  topics: string[];
}

/** A message has room for few quotes, so those that bear on the failure come first, each from the line that names it or its last error. */
export function byRelevance<One extends Reading>(
  gathered: One[],
  { names, topics }: Failing,
): (One & { line?: number })[] {
  const wanted = new Set(topics.flatMap(stemsOf));
  const words = names.map((name) => name.split("/").at(-1) ?? "").filter(({ length }) => length >= MIN_NAME_CHARS);
  const scored = gathered.map((reading) => {
    const lines = reading.output.split("\n");
    const named = words.map((word) => lines.findIndex((line) => line.includes(word))).find((index) => index >= 0) ?? -1;
    const error = lines.findLastIndex((line) => ERROR.test(line));
    const shared = stemsOf(reading.name).filter((stem) => wanted.has(stem)).length;
    const line = (named >= 0 ? named : error) + 1 || undefined;
    return { reading: { ...reading, line }, score: shared + Number(named >= 0) + Number(error >= 0) };
  });
  return scored.sort((a, b) => b.score - a.score).map(({ reading }) => reading);
}

function stemsOf(text: string): string[] {
  return (text.match(/\p{Lu}?\p{Ll}{3,}/gu) ?? []).map((word) => word.toLowerCase().slice(0, STEM_CHARS));
}
