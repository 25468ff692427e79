import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** Latin letters in UTF-16 with no byte order mark are valid UTF-8, with a zero byte between each two. */
const NOT_TEXT = /\0[^\0]\0/;

/** UTF-8, unless a byte order mark names another encoding. */
export function encodingOf(start: Uint8Array): string {
  return getBOMEncoding(start) ?? "utf-8";
}

/** The text, and whether some bytes did not decode, so that it may lack words which they hold. */
export function decode(bytes: Uint8Array, encoding = encodingOf(bytes)): { text: string; isUndecoded: boolean } {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return { text, isUndecoded: NOT_TEXT.test(text) };
  } catch {
    return { text: new TextDecoder(encoding).decode(bytes), isUndecoded: true };
  }
}
