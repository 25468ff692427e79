import { isUtf8 } from "node:buffer";
import type { Redact } from "../core/evidence/redact.ts";
import { count } from "../core/report/phrases.ts";

export interface Capture {
  add(chunk: Buffer): void;
  finish(): Captured;
}

interface Captured {
  text: string;
  /** The text before redaction, unless it was cut. */
  printed?: string;
  truncated: boolean;
  /** The bytes were not UTF-8, so the text may not hold the words that they do. */
  isUndecoded?: boolean;
}

export const DEFAULT_MAX_BYTES = 256 * 1024;

/** Read past each cut and dropped after redaction, so that no secret survives by being cut in two. */
const MARGIN = 8192;

/** Latin letters in UTF-16 are valid UTF-8, with a zero byte between each two. */
const UTF_16 = /\0[^\0]\0/;

/** Keeps the head and tail of a stream of any length, `maxBytes` in all, and says what lay between. */
export function createCapture(maxBytes: number, redact: Redact): Capture {
  const room = Math.ceil(maxBytes / 2) + MARGIN;
  const head: Buffer[] = [];
  const tail: Buffer[] = [];
  let headBytes = 0;
  let tailBytes = 0;
  let total = 0;

  function add(chunk: Buffer): void {
    total += chunk.length;
    const first = chunk.subarray(0, room - headBytes);
    const rest = chunk.subarray(first.length);
    if (first.length > 0) head.push(first);
    if (rest.length > 0) tail.push(rest);
    headBytes += first.length;
    tailBytes += rest.length;
    while (tail[0] && tailBytes - tail[0].length >= room) tailBytes -= tail.shift()?.length ?? 0;
  }

  function finish(): Captured {
    if (total <= 2 * room) {
      const bytes = Buffer.concat([...head, ...tail]);
      const printed = bytes.toString();
      const isUndecoded = !isUtf8(bytes) || UTF_16.test(printed);
      return { text: redact(printed), printed, truncated: false, isUndecoded };
    }
    const start = wholeLinesOfHead(redact(Buffer.concat(head).toString()).slice(0, -MARGIN));
    const end = wholeLinesOfTail(redact(Buffer.concat(tail).subarray(-room).toString()).slice(MARGIN));
    const cut = total - Buffer.byteLength(start + end);
    return { text: `${start}\n[… ${count(cut, "byte")} of output cut here …]\n${end}`, truncated: true };
  }

  return { add, finish };
}

export function captureText(text: string, redact: Redact, maxBytes = DEFAULT_MAX_BYTES): Captured {
  const capture = createCapture(maxBytes, redact);
  capture.add(Buffer.from(text));
  return capture.finish();
}

/** A command's two streams, as its result holds them. */
export function capturedOutput(stdout: Captured, stderr: Captured) {
  const { text, printed = text, isUndecoded } = stdout;
  return {
    stdout: text,
    stderr: stderr.text,
    truncated: stdout.truncated || stderr.truncated,
    ...(printed !== text && { printed: () => printed }),
    ...(isUndecoded && { isUndecoded }),
  };
}

function wholeLinesOfHead(text: string): string {
  const end = text.lastIndexOf("\n");
  return end > text.length / 2 ? text.slice(0, end) : text;
}

function wholeLinesOfTail(text: string): string {
  const start = text.indexOf("\n") + 1;
  return start < text.length / 2 ? text.slice(start) : text;
}
