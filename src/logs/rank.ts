import type { Marked } from "./mark.ts";
import { shapeOf } from "./message.ts";
import { weightOf } from "./signs.ts";
import type { FailedStep } from "./steps.ts";

export const P = {
  passed: 0.3,
  after: 0.15,
  usual: 0.2,
  routine: 0.1,
  advice: 0.4,
  warning: 0.6,
  frame: 0.6,
  shapePow: 0.5,
  signPow: 0.1,
  far: 0.6,
  farLines: 150,
  down: 0.93,
  downBlock: 0.975,
  up: 0.75,
  routineKeep: 0.7,
  end: 0.8,
  endUp: 0.96,
  lenPow: 0.15,
  later: 0.85,
  floor: 0.02,
  sum: 0.3,
  lendPow: 0.1,
  samePow: 0.05,
  echoOwn: 0.5,
  stepName: 0.7,
  exit: 0.5,
};

/** How strongly each line points at the failure by itself. */
export function strengths(lines: Marked[], steps: FailedStep[]): number[] {
  const shapes = new Map<string, number>();
  const signs = new Map<unknown, number>();
  const ends = steps.map(({ end }) => end);
  let step = 0;
  return lines.map((line, index) => {
    while (step < ends.length - 1 && index > (ends[step] ?? 0)) step++;
    if (!line.sign) return 0;
    const repeats =
      count(shapes, line.zone + shapeOf(line.message)) ** -P.shapePow *
      (line.zone === "failed" ? count(signs, line.sign) ** -P.signPow : 1);
    const nearness = P.far + (1 - P.far) / (1 + Math.abs((ends[step] ?? 0) - index) / P.farLines);
    return weightOf(line.sign) * repeats * nearness * standing(line) * (step > 0 ? P.later : 1);
  });
}

/** What each line is worth: a sign lends its strength to the lines around it, and so does the end of a failed step. */
export function rank(lines: Marked[], steps: FailedStep[]): number[] {
  const own = strengths(lines, steps);
  const ends = lines.map(() => 0);
  for (const [i, { end }] of steps.entries()) ends[end] = P.end * (i > 0 ? P.later : 1);
  const signs = new Map<unknown, number>();
  const shapes = new Map<unknown, number>();
  const lent = lines.map((line, i) =>
    line.sign ? (own[i] ?? 0) * count(signs, line.zone === "failed" ? line.sign : 0) ** -P.lendPow : 0,
  );
  const below = spread(lines, lent, 1, (line) => (continuesBlock(line) ? P.downBlock : P.down));
  const above = spread(lines, lent, -1, () => P.up);
  const beforeEnd = spread(lines, ends, -1, () => P.endUp, 1);
  const scores = lines.map((line, index) => {
    const bySign = Math.max(
      (own[index] ?? 0) * (line.sign?.role === "echo" ? 1 + P.echoOwn : 1),
      below[index] ?? 0,
      above[index] ?? 0,
    );
    const byEnd = beforeEnd[index] ?? 0;
    const pull = Math.max(bySign, byEnd) + P.sum * Math.min(bySign, byEnd) + (line.zone === "failed" ? P.floor : 0);
    const worth =
      (line.noise ? P[line.noise] : 1) * (line.sign ? 1 : line.zone === "after" ? 0.5 : 1) * (line.isUsual ? 0.5 : 1);
    return (
      pull *
      worth *
      (line.sign || pull < 0.1 ? 1 : count(shapes, shapeOf(line.message)) ** -P.samePow) *
      (60 / Math.min(300, Math.max(60, line.text.length))) ** P.lenPow
    );
  });
  for (const { start, name } of steps.slice(0, 1)) if (name) scores[start] = P.stepName;
  return scores;
}

function spread(
  lines: Marked[],
  from: number[],
  direction: 1 | -1,
  fade: (line: Marked) => number,
  routine = P.routineKeep,
): number[] {
  const reached = lines.map(() => 0);
  let carried = 0;
  for (let index = direction > 0 ? 0 : lines.length - 1; lines[index]; index += direction) {
    const line = lines[index] as Marked;
    if (line.message !== "") carried *= fade(line) * (line.noise === "routine" ? routine : 1);
    carried = Math.max(carried, from[index] ?? 0);
    reached[index] = carried;
  }
  return reached;
}

function continuesBlock({ indent, message }: Marked): boolean {
  return indent > 0 || /^(?:[-+|>│]|E |\[(?:ERROR|error)\])/.test(message);
}

function standing({ zone, isUsual }: Marked): number {
  return (zone === "failed" ? 1 : P[zone]) * (isUsual ? P.usual : 1);
}

function count<Key>(counts: Map<Key, number>, key: Key): number {
  const next = (counts.get(key) ?? 0) + 1;
  counts.set(key, next);
  return next;
}
