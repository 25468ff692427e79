import { REDACTED } from "../../../core/evidence/redact.ts";

type Edit = { kind: "edited"; text: string } | { kind: "refused"; reason: string };

/** Replaces the one place where `text` holds `old`, and keeps the file's line ends. */
export function replaceOnce(text: string, old: string, replacement: string): Edit {
  // A file may mix both kinds of line end.
  const wanted = old.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\r?\n/g, "\\r?\\n");
  const [head = "", ...rest] = text.split(new RegExp(wanted));
  if (rest.length === 1) {
    const nearby = old.includes("\n") ? text.slice(head.length, text.length - rest.join("").length) : text;
    return { kind: "edited", text: head + withLineEndsOf(nearby, replacement) + rest[0] };
  }
  const reason =
    rest.length > 1
      ? `old_text is there ${rest.length} times. Include a line next to it, so that it is there once.`
      : old.includes(REDACTED)
        ? `${REDACTED} stands for text that is hidden from you. Edit around it.`
        : "old_text is not in the file. Copy it exactly, without the line numbers.";
  return { kind: "refused", reason };
}

/** A model sees no carriage returns, and writes none. */
export function withLineEndsOf(original: string, text: string): string {
  const usesCrlf = original.split("\r\n").length > original.split(/(?<!\r)\n/).length;
  return usesCrlf ? text.replace(/\r?\n/g, "\r\n") : text;
}
