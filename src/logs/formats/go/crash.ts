import { blocks, firstMatch } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { firstPlace, placesIn } from "../../places.ts";

export const CRASH = /^(?:panic|fatal error): \S/;

/** A Go program that dies outside a test. */
export const goCrash: Format = {
  tool: "Go runtime",
  ecosystem: "Go",
  precedence: "low",
  cues: ["goroutine "],
  read: (lines) =>
    blocks(lines, CRASH, /^exit status \d|^FAIL\b/).flatMap(({ lines: block }): Reported[] => {
      const crash = firstMatch(block, /^goroutine \d+ /) && crashIn(block);
      const [failed] = firstMatch(lines.slice(-200), /^FAIL\s+(\S+)\s+[\d.]+s$/) ?? [];
      return crash ? [{ category: failed ? "test" : "unknown", ...crash, block, weak: "logged" }] : [];
    }),
};

export function crashIn(lines: OutputLine[]) {
  const trace = lines.slice(
    Math.max(
      0,
      lines.findIndex(({ text }) => CRASH.test(text)),
    ),
  );
  const [head] = trace;
  if (!head || !CRASH.test(head.text)) return undefined;
  const frame = trace.find(({ message }) => /\.go:\d+(?: \+0x\w+)?$/.test(message) && placesIn(message).length > 0);
  const shown = frame ? [head, frame] : [head];
  return { error: head.message.replace(/ \[recovered.*\]$/, ""), place: frame && firstPlace([frame]), shown };
}
