import { getEncoding } from "encoding-sniffer/sniffer";

/** For text that starts with these bytes: UTF-8, unless its byte order mark says UTF-16. */
export function decoderFor(start: Uint8Array) {
  return new TextDecoder(getEncoding(start.subarray(0, 3), { defaultEncoding: "utf-8" }));
}

/** What does not decode becomes U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return decoderFor(bytes).decode(bytes);
}
