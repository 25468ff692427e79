import { decode, encodingOf } from "../core/decode.ts";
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
  /** Some bytes did not decode, so the text may not hold the words that they do. */
  isUndecoded?: boolean;
}

export const DEFAULT_MAX_BYTES = 256 * 1024;

/** Read past each cut and dropped after redaction, so that no secret survives by being cut in two. */
const MARGIN = 8192;

/** Keeps the head and tail of a stream of any length, `maxBytes` in all, and says what lay between. */
export function createCapture(maxBytes: number, redact: Redact, { isVerbatim = false } = {}): Capture {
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
      const { text: printed, isUndecoded } = isVerbatim ? { text: bytes.toString() } : decode(bytes);
      return { text: redact(printed), printed, truncated: false, isUndecoded };
    }
    const first = Buffer.concat(head);
    // An even number of bytes is passed over, so that no unit of UTF-16 is cut in two.
    const last = Buffer.concat(tail).subarray(-room + ((total - room) % 2));
    const textOf = (bytes: Buffer) => redact(decode(bytes, encodingOf(first)).text);
    const start = wholeLinesOfHead(textOf(first).slice(0, -MARGIN));
    const end = wholeLinesOfTail(textOf(last).slice(MARGIN));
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
