import type { Line } from "../evidence/source.ts";
import { clip } from "../report/inert.ts";
import type { Marked } from "./mark.ts";
import { strengths } from "./rank.ts";
import type { Sign } from "./signs.ts";
import { type FailedStep, type FailedSteps, isExit } from "./steps.ts";

const MAX_LINES = 12;
const MAX_LINE_CHARS = 400;
/** How far below a failed test's name its reason may stand. Pytest prints the test's source in between. */
const REASON_WITHIN = 120;

/** A reader wants the reason rather than the name of what failed, and either rather than a count. */
const TELLING: Record<Sign["role"], number> = { cause: 1, error: 0.9, subject: 0.6, echo: 0.5, hint: 0.8 };

/** The index of the line that says most: the best sign, or else the last thing that the failed step printed. */
export function findCause(lines: Marked[], steps: FailedSteps): number {
  const own = strengths(lines, steps);
  let best = { index: lastWords(lines, steps[0]), score: 0 };
  let sinceSubject = Number.POSITIVE_INFINITY;
  const hasSubject = lines.some(({ sign, zone }) => sign?.role === "subject" && zone === "failed");
  for (const [index, { sign, zone, noise, message }] of lines.entries()) {
    if (!noise) sinceSubject = sign?.role === "subject" ? 0 : sinceSubject + 1;
    if (!sign || zone !== "failed") continue;
    // Passing tests log errors too; one that follows a failed test's name is that test's.
    const belongs = !hasSubject || sinceSubject <= REASON_WITHIN ? 1 : 0.6;
    const says = /^Traceback|^Error Trace|^\W*\w+:?$/.test(message) ? 0.7 : 1;
    const score = (own[index] ?? 0) * TELLING[sign.role] * belongs * says;
    // Later errors often follow from the first, so a later one must be clearly better.
    if (score > best.score * 1.3) best = { index, score };
  }
  return best.index;
}

/** The cause with what it belongs to above it, and its details below. */
export function linesAround(lines: Marked[], index: number): Line[] {
  const above = lead(lines, index);
  const below = details(lines, index, MAX_LINES - above.length - 1);
  return [...above, ...lines.slice(index, index + 1), ...below].map(({ number, text }) => ({
    number,
    text: clip(text, MAX_LINE_CHARS),
  }));
}

/** The cause in one line. One that ends in a colon goes on in the next. */
export function headlineAt(lines: Marked[], index: number): string {
  const [first = "", next = ""] = [lines[index], ...details(lines, index, 3)]
    .map((line) => line?.message)
    .filter(Boolean);
  const whole = first.endsWith(":") ? `${first} ${next}` : first;
  return whole
    .replace(/^(?:##\[error\]|\[(?:ERROR|error)\]|E {2,}|│ |npm (?:ERR!|error) )\s*/, "")
    .replace(/\s+/g, " ")
    .trim();
}

function lastWords(lines: Marked[], { start, end }: FailedStep): number {
  const index = lines.findLastIndex(
    ({ text, message, noise }, at) => at > start && at <= end && !noise && /\p{L}{2}/u.test(message) && !isExit(text),
  );
  return index >= 0 ? index : end;
}

function lead(lines: Marked[], index: number): Marked[] {
  const before = lines.slice(Math.max(0, index - REASON_WITHIN), index);
  const sign = lines[index]?.sign;
  if (!sign || sign.role === "hint") return before.slice(-5).filter((line) => line.zone === "failed" && !line.noise);
  if (sign.role === "subject") return [];
  const subject = before.findLast((line) => line.sign?.role === "subject" && line.zone === "failed");
  // A Python trace ends with its error, pytest points at the statement, and ESLint names the file above its problems.
  const frame = before.slice(-4).findLastIndex(({ message }) => /^File ".*", line \d|^> {2,}\S/.test(message));
  const file =
    /^(##\[error\] *)?\d+:\d+ /.test(lines[index]?.message ?? "") &&
    before.findLast(({ message }) => /^\S+\.\w+$/.test(message));
  const near = frame >= 0 ? before.slice(-4).slice(frame) : file ? [file] : [];
  if (!subject) return near;
  const between = before.slice(before.indexOf(subject));
  return between.length <= 4 ? between : [subject, ...near];
}

function details(lines: Marked[], index: number, count: number): Marked[] {
  const after = lines.slice(index + 1, index + 1 + count);
  const indent = indentOf(lines[index]);
  const end = after.findIndex((line, at) => {
    if (line.zone !== "failed" || isExit(line.text) || line.number !== (lines[index]?.number ?? 0) + at + 1)
      return true;
    if (line.noise || line.sign?.role === "subject" || /^[-=_⎯─*]{8}/.test(line.message)) return true;
    // After a blank line, only what is indented at least as far, or shows a place or a difference, is still the block.
    const next = after[at + 1];
    if (line.message !== "" || !next) return false;
    return indentOf(next) < Math.max(1, indent) && !/^[-+] |^\S+:\d+: /.test(next.message);
  });
  const block = end < 0 ? after : after.slice(0, end);
  return block.slice(0, block.findLastIndex(({ message }) => message !== "") + 1);
}

function indentOf(line: Marked | undefined): number {
  return line?.text.search(/\S/) ?? 0;
}
