import type { Line } from "../evidence/source.ts";
import { messageIn, shapeOf } from "./message.ts";
import { type Noise, noiseOf } from "./noise.ts";
import { type Sign, signOf } from "./signs.ts";
import { type FailedStep, isExit, preambles } from "./steps.ts";

/** A line and what the tables say of it. */
export interface Marked extends Line {
  message: string;
  shape: string;
  sign?: Sign;
  noise?: Noise;
  /** Where it stands: in a step that failed, in one that passed, or in the clean-up after the last failure. */
  zone: "failed" | "passed" | "after";
  /** A passing run prints it too. */
  isUsual: boolean;
}

export function mark(lines: Line[], steps: FailedStep[]): Marked[] {
  const preamble = preambles(lines);
  const lastEnd = steps.at(-1)?.end ?? 0;
  const zones = lines.map((_, index): Marked["zone"] => (index > lastEnd ? "after" : "passed"));
  for (const { start, end } of steps) zones.fill("failed", start, end + 1);
  return lines.map(({ number, text }, index) => {
    const message = messageIn(text);
    const noise = preamble.has(index) ? "routine" : noiseOf(message);
    const sign = noise || isExit(text) ? undefined : signIn(message);
    return {
      number,
      text,
      message,
      shape: shapeOf(message),
      sign,
      noise,
      zone: zones[index] ?? "after",
      isUsual: false,
    };
  });
}

/** A problem matcher puts its own mark before a tool's line, and the tool's words say more. */
function signIn(message: string): Sign | undefined {
  const inner = message.startsWith("##[error]") ? signOf(message.slice("##[error]".length).trimStart()) : undefined;
  return inner && inner.role !== "hint" ? inner : signOf(message);
}
