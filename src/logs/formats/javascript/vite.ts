import { blocks, joined } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { firstPlace } from "../../places.ts";
import { categoryOf } from "./errors.ts";

/** Lines that only announce the errors below them. */
const ANNOUNCES = /(?:Build|Transform) failed with \d+ errors?:$/;

export const vite: Format = {
  tool: "Vite",
  ecosystem: "JavaScript",
  precedence: "low",
  cues: ["error during build:"],
  read: (lines) =>
    blocks(lines, /^error during build:$/, /^at /).map(({ lines: block, body }) => {
      const text = body.filter(({ message }) => !ANNOUNCES.test(message));
      const error = joined(text, 1).replace(/^(?:\w*Error: )?\S+(?: \(\d+:\d+\)|:\d+:\d+): (?:ERROR: )?/, "");
      return {
        category: categoryOf(error) ?? "compile",
        error,
        place: firstPlace(text),
        block: block.slice(0, 30),
      };
    }),
};
