import { GAP, renderLine } from "../../core/evidence/render-lines.ts";
import type { Line } from "../../core/evidence/source.ts";
import { clip } from "../../core/report/inert.ts";
import { cutAround, statesFaultIn } from "../fault-words.ts";
import type { Marked } from "../mark.ts";
import { withoutPrefix } from "../message.ts";

const LINE_CHARS = 260;
/** A line that makes its point further on gets this much more, around that. */
const STATEMENT_CHARS = 80;
/** A line that states the cause may use this share of the budget, since its end often matters. */
const CAUSE_SHARE = 0.08;
/** Below this score a line is not worth its tokens, even when there is room. */
const MIN_SCORE = 0.004;
/** A model can ask for more, so it gets less. */
const FOR_MODEL = { routine: 0.5, other: 0.05 };
/** A copy that scores less than this share of the best is in another context. */
const COPY_SHARE = 0.5;
/** Blank and repeated lines this short are kept between their neighbours, so that a block reads whole. */
const BRIDGE = { lines: 2, chars: 8 };

/** Fills `maxChars` with the best lines, each text once, and gives them in the log's order. */
export function selectLines(lines: Marked[], order: number[], maxChars: number, isForModel = false): Line[] {
  const chosen = new Map<number, Line>();
  const texts = new Set<string>();
  let left = maxChars + 1 + GAP.length + 1;

  function take(index: number): boolean {
    const line = shown(lines[index] as Marked, maxChars, isForModel);
    const neighbours = Number(chosen.has(line.number - 1)) + Number(chosen.has(line.number + 1));
    const cost = renderLine(line).length + 1 + (1 - neighbours) * (GAP.length + 1);
    if (cost > left) return false;
    left -= cost;
    chosen.set(line.number, line);
    return true;
  }

  function bridge(from: number, direction: 1 | -1): void {
    const between: number[] = [];
    for (let at = from + direction; lines[at] && between.length <= BRIDGE.lines; at += direction) {
      const { number, message } = lines[at] as Marked;
      if (chosen.has(number)) for (const index of between) take(index);
      if (chosen.has(number) || message.length > BRIDGE.chars) return;
      between.push(at);
    }
  }

  for (const index of order) {
    const { number, message } = lines[index] as Marked;
    if (message === "" || chosen.has(number) || texts.has(message) || !take(index)) continue;
    texts.add(message);
    bridge(index, -1);
    bridge(index, 1);
  }
  return [...chosen.values()].sort((a, b) => a.number - b.number);
}

/** Where a block is printed twice, the first copy is kept whole, rather than some lines of each. */
function favourFirstCopies(lines: Marked[], scores: number[]): number[] {
  const best = new Map<string, number>();
  for (const [index, { message }] of lines.entries()) {
    best.set(message, Math.max(best.get(message) ?? 0, scores[index] ?? 0));
  }
  return lines.map(({ message }, index) => {
    const [own, top] = [scores[index] ?? 0, best.get(message) ?? 0];
    return own >= top * COPY_SHARE ? top : own;
  });
}

/** The indexes of the lines that are worth showing. */
export function bestFirst(lines: Marked[], ranked: number[], isForModel = false): number[] {
  const scores = favourFirstCopies(lines, ranked);
  const score = (index: number) => scores[index] ?? 0;
  const isWorth = (index: number) =>
    isForModel
      ? score(index) >= (lines[index]?.noise === "routine" ? FOR_MODEL.routine : FOR_MODEL.other)
      : score(index) >= MIN_SCORE;
  return [...scores.keys()].filter(isWorth).sort((a, b) => score(b) - score(a));
}

function shown({ number, text: whole, sign }: Marked, maxChars: number, isForModel: boolean): Line {
  const text = isForModel ? withoutPrefix(whole) : whole;
  const most = Math.floor(maxChars * 0.8);
  const limit = sign?.role === "cause" ? Math.max(LINE_CHARS, maxChars * CAUSE_SHARE) : LINE_CHARS;
  const start = Math.floor(Math.min(limit, most));
  const isPointCut = text.length > start && sign && !statesFaultIn(text.slice(0, start)) && statesFaultIn(text);
  if (!isPointCut) return { number, text: clip(text, start) };
  const room = Math.min(start + STATEMENT_CHARS, most);
  return { number, text: cutAround(text, room, Math.max(room - STATEMENT_CHARS, room >> 2)) };
}
