import { blocks, joined, matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { firstPlace, placeAt } from "../../places.ts";

const PANIC = /^thread '(.*?)'(?: \(\d+\))? panicked at (?:'(.*?)(?:', (\S+):(\d+):\d+)?|(\S+):(\d+):\d+:)$/;

/** A Rust program that panics outside a test. */
export const rustPanic: Format = {
  tool: "Rust runtime",
  ecosystem: "Rust",
  precedence: "low",
  cues: ["panicked at"],
  read: (lines) =>
    panicsIn(lines)
      .filter(({ thread }) => thread === "main")
      .map(({ error, place, shown }) => ({
        category: "unknown",
        error: `panicked: ${error}`,
        place,
        block: shown,
        weak: "logged",
      })),
};

/** Each panic in some output, with the name of its thread, which in a test is the test's. */
export function panicsIn(lines: OutputLine[]) {
  return blocks(lines, PANIC, /^$|^note: |^stack backtrace:|^test \S+ \.\.\. /).map(
    ({ groups, body, lines: shown }) => {
      // Before Rust 1.73 the message came first, in quotes.
      const [thread, quoted, oldPath, oldLine, path, line] = groups;
      return {
        thread,
        error: `${quoted} ${joined(body, 4)}`.trim(),
        place: placeAt(path || oldPath, line || oldLine),
        shown,
      };
    },
  );
}

/** Why a test failed, from what it printed. */
export function testFailure(output: OutputLine[]): Pick<Reported, "error" | "place" | "shown" | "test"> {
  const [panic] = panicsIn(output);
  if (panic) {
    const { error, place, shown } = panic;
    return {
      error,
      place,
      shown,
      test: /^called `|^index out of|^attempt to /.test(error) ? "exception" : "assertion",
    };
  }
  const [stated] = matches(
    output,
    /^(?:note: (test did not panic.*?)(?: at \S+)?$|(Error: .*|error(?:\[E\d+\])?: .*|.* has overflowed its stack))/,
  );
  return {
    error: stated?.groups.join("") ?? "",
    place: stated && firstPlace(stated.lines),
    shown: stated?.lines,
    test: "assertion",
  };
}
