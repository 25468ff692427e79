import type { Line, Source } from "../core/evidence/source.ts";
import { clean, lastDrawn } from "./clean.ts";
import { detach } from "./detach.ts";
import type { Chunk, RawLog } from "./lines.ts";
import { messageIn, shapeOf } from "./message.ts";
import { noiseOf } from "./noise.ts";
import { signOf, weightOf } from "./patterns.ts";

/** A log up to this size is kept whole on the first reading. A line counts as its length and its overhead. */
const WHOLE_CHARS = 6_000_000;
/** Up to this size it is read again, whole. Holding so much from the start would cost a larger log memory for nothing. */
const REREAD_CHARS = 32_000_000;
const LINE_OVERHEAD = 50;
const TAIL_CHARS = 400_000;
const HEAD_LINES = 200;
const MAX_SCENES = 200;
const MAX_SHAPES = 20_000;
const SCENE = { before: 8, after: 30 };
/** Enough of a line to judge it by. */
const READ_CHARS = 600;

/** Far cheaper than the table of signs, and true of nearly all its strong rows and of the edges of steps. */
const CUE =
  /rror|ERR|FAIL|ail(?:ed|ure)|xception|panic|atal|FATAL|not ok|not found|No space|denied|No such|fault \(|Killed|● .{2}|p\]Run |and "/g;
const BOUNDARY = /^(?:##\[(?:group\]Run |error\]Process )|The command ")/;
/** A line that by itself names a failed test. Many are kept, so that a huge log's count is right. */
const NAMING = /^(?:FAILED \S|ERROR \S+::|--- FAIL: |not ok \d|test \S+ \.\.\. FAILED)/;
const MAX_NAMING = 100_000;

interface Scene {
  weight: number;
  chunk: Chunk;
}

/**
 * The lines worth reading, in bounded memory: all of them, or a huge log's two ends and its strongest failures.
 * Cleaning and redacting take most of the time, so only what is kept goes through them.
 */
export async function sift(source: Source & { raw?: RawLog }, wholeChars = WHOLE_CHARS): Promise<Line[]> {
  const { chunks, linesIn } = source.raw ?? asRaw(source);
  const sizeOf = ({ text, count }: Chunk) => text.length + count * LINE_OVERHEAD;
  const recent: Chunk[] = [];
  const scenes = collectScenes();
  let size = 0;
  let total = 0;
  let limit = wholeChars;
  for await (const chunk of chunks()) {
    recent.push(chunk);
    size += sizeOf(chunk);
    total += sizeOf(chunk);
    while (size > limit && recent.length > 2) {
      limit = TAIL_CHARS;
      const oldest = recent.shift() ?? chunk;
      size -= sizeOf(oldest);
      scenes.search(oldest, recent[0] ?? chunk);
    }
  }
  if (size < total && total <= REREAD_CHARS) return sift(source, Number.POSITIVE_INFINITY);
  const kept = [...scenes.chunks(), ...recent].flatMap(linesIn).sort((a, b) => a.number - b.number);
  return kept.filter((line, index) => line.number !== kept[index - 1]?.number);
}

function asRaw(source: Source): RawLog {
  return {
    async *chunks() {
      for await (const lines of source.read()) {
        if (lines[0])
          yield { first: lines[0].number, count: lines.length, text: lines.map(({ text }) => text).join("\n") };
      }
    },
    linesIn: ({ first, text }) => text.split("\n").map((line, at) => ({ number: first + at, text: line })),
  };
}

function collectScenes() {
  const shapes = new Set<string>();
  const scenes: Scene[] = [];
  const boundaries: Chunk[] = [];
  const naming: Chunk[] = [];
  let head: Chunk | undefined;
  let previous: Chunk | undefined;
  let weakest = 0;

  function weightIfNew(message: string): number {
    const shape = shapeOf(message);
    if (shapes.has(shape)) return 0;
    if (shapes.size >= MAX_SHAPES) shapes.clear();
    shapes.add(detach(shape));
    return noiseOf(message) ? 0 : weightOf(signOf(message));
  }

  /** When full, the weakest goes; among equals one from the middle, since both the first and the last matter. */
  function add(scene: Scene): void {
    if (scenes.push(scene) <= MAX_SCENES) return;
    weakest = Math.min(...scenes.map(({ weight }) => weight));
    const equals = scenes.filter(({ weight }) => weight === weakest);
    scenes.splice(scenes.indexOf(equals[equals.length >> 1] as Scene), 1);
  }

  return {
    search(chunk: Chunk, next: Chunk): void {
      head ??= cut(chunk.text, 0, chunk.first, { before: 0, after: HEAD_LINES });
      const before = previous ? `${previous.text}\n` : "";
      const around = `${before}${chunk.text}\n${next.text}`;
      let covered = -1;
      const numberAt = numbering(chunk);
      for (const { start, text } of cuedLines(chunk.text)) {
        const message = messageIn(lastDrawn(clean(text)));
        const scene = () => cut(around, before.length + start, numberAt(start), SCENE);
        if (BOUNDARY.test(message) && boundaries.push(scene()) > MAX_SCENES) boundaries.shift();
        if (naming.length < MAX_NAMING && text.length < READ_CHARS && NAMING.test(message))
          naming.push({ first: numberAt(start), count: 1, text: detach(text) });
        const weight = weightIfNew(message);
        if (weight === 0 || weight < weakest || (numberAt(start) < covered && weight <= (scenes.at(-1)?.weight ?? 0)))
          continue;
        covered = numberAt(start) + SCENE.after;
        add({ weight, chunk: scene() });
      }
      previous = chunk;
    },
    chunks: () => [...(head ? [head] : []), ...boundaries, ...naming, ...scenes.map(({ chunk }) => chunk)],
  };
}

function* cuedLines(text: string) {
  CUE.lastIndex = 0;
  while (CUE.test(text)) {
    const [start, end] = [text.lastIndexOf("\n", CUE.lastIndex - 1) + 1, endOfLine(text, CUE.lastIndex)];
    yield { start, text: text.slice(start, Math.min(end, start + READ_CHARS)) };
    CUE.lastIndex = end;
  }
}

/** Gives the numbers of the lines that start at rising offsets. Few are wanted, so lines are counted only on demand. */
function numbering({ first, text }: Chunk): (start: number) => number {
  let [at, number] = [0, first];
  return (start) => {
    for (; at < start; number++) at = endOfLine(text, at) + 1;
    return number;
  };
}

/** A copy of the lines around the one that starts at `start`, whose number is `number`. */
function cut(text: string, start: number, number: number, { before, after }: typeof SCENE): Chunk {
  let [from, to, first, last] = [start, endOfLine(text, start), number, number];
  for (; first > number - before && from > 1; first--) from = text.lastIndexOf("\n", from - 2) + 1;
  for (; last < number + after && to < text.length; last++) to = endOfLine(text, to + 1);
  return { first, count: last - first + 1, text: detach(text.slice(from, to)) };
}

function endOfLine(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end < 0 ? text.length : end;
}
