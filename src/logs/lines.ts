import { type Redact, startOfOpenSecret } from "../core/evidence/redact.ts";
import type { Line } from "../core/evidence/source.ts";
import { clean, lastDrawn } from "./clean.ts";
import { detach } from "./detach.ts";
import { stampRemover } from "./stamps.ts";

/** An unfinished line keeps this much of each end while it arrives, so one endless line cannot fill memory. */
const RAW_END_CHARS = 32 * 1024;
const MAX_LINE_CHARS = 4000;
/** A log's start shows whether all its lines have a time stamp. */
const SAMPLE_CHARS = 8000;
const STAMPED_SHARE = 0.9;

/** Whole lines as the log stores them, so not yet safe to show. */
export interface Chunk {
  /** The number of the first. */
  first: number;
  count: number;
  text: string;
}

/** A log for a reader that keeps little of it. Any run of a chunk's lines may be given to `linesIn`. */
export interface RawLog {
  chunks(): AsyncIterable<Chunk>;
  linesIn(chunk: Chunk): Line[];
}

/** `read` gives the log's text from the top, in pieces of any size. */
export function logSource(name: string, read: () => AsyncIterable<string> | Iterable<string>, redact: Redact) {
  let withoutStamp: ReturnType<typeof stampRemover>;
  const raw: RawLog = {
    async *chunks() {
      for await (const chunk of chunksOf(read(), redact)) {
        if (chunk.first === 1)
          withoutStamp = stampRemover(clean(chunk.text.slice(0, SAMPLE_CHARS)).split(/\r?\n/), STAMPED_SHARE);
        yield chunk;
      }
    },
    // A chunk at a time is several times faster than a line at a time.
    linesIn: ({ first, text }) =>
      redact(clean(text))
        .split("\n")
        .map(lastDrawn)
        .map((line, at) => ({ number: first + at, text: shorten(withoutStamp?.(line) ?? line) })),
  };
  return {
    name,
    raw,
    async *read() {
      for await (const chunk of raw.chunks()) yield raw.linesIn(chunk);
    },
  };
}

async function* chunksOf(chunks: AsyncIterable<string> | Iterable<string>, redact: Redact): AsyncIterable<Chunk> {
  let next = 1;
  function toChunk(text: string): Chunk {
    const first = next++;
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) next++;
    // The lines of a key are recognised only below its heading, so they are hidden before anyone can part them.
    return { first, count: next - first, text: text.includes("VATE KEY") ? redact(clean(text)) : text };
  }

  let pending = "";
  let endsWithCr: boolean | undefined;
  for await (const chunk of chunks) {
    // Where no line ends with a line feed, a carriage return is not a progress bar's.
    endsWithCr ??= chunk.includes("\r") && !chunk.trimEnd().includes("\n") && !chunk.endsWith("\r\n");
    pending += endsWithCr ? chunk.replace(/\r\n?/g, "\n") : chunk;
    const end = pending.lastIndexOf("\n", startOfOpenSecret(pending));
    if (end >= 0) {
      yield toChunk(pending.slice(0, end));
      // A slice of text with one wide character stays two bytes wide, and would widen and slow every later chunk.
      pending = detach(pending.slice(end + 1));
    } else if (pending.length > 3 * RAW_END_CHARS) {
      pending = dropMiddle(pending);
    }
  }
  if (pending !== "") yield toChunk(pending.replace(/\n$/, ""));
}

/** Cuts between words, because half a secret is no longer recognised. */
function dropMiddle(raw: string): string {
  const headEnd = raw.lastIndexOf(" ", RAW_END_CHARS);
  const tailStart = raw.indexOf(" ", raw.length - RAW_END_CHARS);
  const head = raw.slice(0, headEnd > MAX_LINE_CHARS ? headEnd : RAW_END_CHARS);
  return `${head} … ${raw.slice(tailStart >= 0 ? tailStart : -RAW_END_CHARS)}`;
}

function shorten(line: string): string {
  if (line.length <= MAX_LINE_CHARS) return line;
  return `${line.slice(0, MAX_LINE_CHARS * 0.75)} … ${line.slice(-MAX_LINE_CHARS * 0.24)}`;
}
