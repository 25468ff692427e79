import { onlyPassesOn } from "../fault-words.ts";
import type { Marked } from "../mark.ts";
import { fromRoot } from "../message.ts";
import type { FailurePattern } from "../patterns.ts";
import { oddItemIn, statesFault } from "../statement.ts";
import { type FailedStep, isExit } from "../steps.ts";
import { ADVISES, ANNOUNCES, firstWordOf, hasWords, LACKS_REASON, saysLittle, wordsOf } from "./wording.ts";

const MAX_LINES = 12;
/** How far below a failed test's name its reason may stand. Pytest prints the test's source in between. */
const REASON_WITHIN = 150;

/** A reader wants the reason rather than the name of what failed, and either rather than a count. */
const TELLING: Record<FailurePattern["role"], number> = {
  cause: 1,
  error: 0.65,
  subject: 0.5,
  echo: 0.25,
  hint: 0.2,
  wrapper: 0,
};
/** What a step's last words are worth, when they hold no sign. */
const LAST_WORDS = 0.11;
/** What they are worth when they name a thing and its fault. */
const LAST_STATEMENT = 0.33;
/** What a line that only sums up is worth: less than the words before it. */
const SUMMING_UP = 0.1;
/** An error that a step raises as an annotation is the one that it means people to read. */
const ANNOTATED = 1.4;
/** A service logs errors and goes on. */
const LOGGED = /^E\d{4} \d\d:|\blevel=error\b|"level": ?"error"/;
const LOGGER = 0.6;
/** Above the score of any hint or count. */
const SURE = 0.3;
/** Later errors often follow from the first, so a later one must be this much better. */
const MARGIN = 1.3;
/** Errors of one kind this close together are one list. */
const LIST_GAP = 4;

/** The index of the line that says most about why `step` failed. `stated` is its script's own message. */
export function findCause(lines: Marked[], step: FailedStep, stated?: Marked): number {
  const own = withoutAdvice(lines.slice(step.start, step.end + 1)).filter(
    (line) => line.noise !== "routine" && line.message !== "",
  );
  const hasSubject = own.some(({ sign }) => sign?.role === "subject" && sign.category === "test");
  const last = lastWords(own);
  let best = { line: last, score: last ? LAST_WORDS : 0 };
  let subject = Number.NEGATIVE_INFINITY;
  for (const [at, line] of own.entries()) {
    if (!line.sign) continue;
    const { role, category } = line.sign;
    if (role === "subject") subject = at;
    // Passing tests log errors too; one that follows a failed test's name is that test's.
    const isReason = at - subject <= REASON_WITHIN;
    // The longer a step went on after an error, the less likely it is that the error stopped it.
    const fade = 1 / (1 + (own.length - at) / (role === "hint" ? 20 : 100));
    const kept = role === "hint" ? 0 : hasSubject ? (isReason ? 0.85 : 0.4) : category ? 0.6 : 0.4;
    const isHeading = /^Traceback|^(?:##\[error\])?\W*\w+\W*$/.test(line.message) && role !== "cause";
    const isLastStatement = role === "hint" && at >= own.length - 3 && statesFault(line);
    const worth = isLastStatement ? LAST_STATEMENT : TELLING[role];
    const passesOn = role === "cause" && /\bexit/i.test(line.message) && onlyPassesOn(line.message);
    const telling = (saysLittle(line) || passesOn) && !category ? Math.min(worth, SUMMING_UP) : worth;
    const score =
      telling *
      (kept + (1 - kept) * fade) *
      (isHeading ? 0.6 : 1) *
      (line.message.startsWith("##[error]") && !(step.script && LACKS_REASON.test(line.message)) ? ANNOTATED : 1) *
      (role === "error" && LOGGED.test(line.message) ? LOGGER : 1) *
      (line.isUsual ? 0.2 : 1);
    if (score > best.score * MARGIN) best = { line, score };
  }
  // An error just above it is the reason that the script passes on.
  const above = (stated?.number ?? 0) - (best.line?.number ?? 0);
  const isReason = best.score > SURE && (best.line?.sign?.role !== "error" || (above > 0 && above <= LIST_GAP));
  if (stated && !isReason) return lines.indexOf(stated);
  if (last && best.line === last && !last.sign) return lines.indexOf(oddItemIn(own, last) ?? last);
  return best.line ? firstOfList(lines, lines.indexOf(best.line)) : step.end;
}

/** Less the further lines of a sentence of advice, which do not look like advice by themselves. */
function withoutAdvice(lines: Marked[]): Marked[] {
  let goesOn = false;
  return lines.filter((line) => {
    const isRest = goesOn && /^[a-z`(]/.test(line.message) && (!line.sign || line.sign.role === "hint");
    goesOn = (isRest || ADVISES.test(line.message)) && /[a-z,]$/.test(line.message);
    return !isRest;
  });
}

/** In a compiler's long list of errors the last ones score best, for being near the end. */
function firstOfList(lines: Marked[], index: number): number {
  const { sign } = lines[index] as Marked;
  if (sign?.role !== "cause" || sign.category === "test") return index;
  let first = index;
  for (let at = index - 1; at >= first - LIST_GAP && lines[at]?.zone === "failed"; at--) {
    if (lines[at]?.sign === sign && !lines[at]?.isUsual) first = at;
  }
  return first;
}

/** The cause with what it belongs to above it, and its details below. */
export function linesAround(lines: Marked[], index: number): Marked[] {
  const above = lead(lines, index);
  const below = details(lines, index, MAX_LINES - above.length - 1);
  return [...new Set([...above, ...lines.slice(index, index + 1), ...below, ...announced(lines, index)])];
}

/** The cause in one line, without the marks that tools put before it. */
export function headlineAt(lines: Marked[], index: number): string {
  const [first = ""] = lines.slice(index, index + 1).map(wordsOf);
  const values = details(lines, index, 8)
    .map(wordsOf)
    .filter((text) =>
      /^(?:expected|received|actual|got|want|left|right|specified|expression|evaluated) ?: +\S/i.test(text),
    );
  const more = values.length > 0 ? values : announced(lines, index).map(wordsOf);
  return fromRoot([first, ...more, ...namedAbove(lines, index, first)].join(" ")).replace(/\s+/g, " ");
}

/** What failed, for an error that only points upwards, gives a count, or gives a line of no file. */
function namedAbove(lines: Marked[], index: number, error: string): string[] {
  if (/\b(?:listed|shown|printed|files?) above\b/.test(error)) return lead(lines, index).slice(-2).map(wordsOf);
  if (/\w\.[a-z]|\//.test(error)) return [];
  const above = lines.slice(Math.max(0, index - REASON_WITHIN), index).filter(({ zone }) => zone === "failed");
  const failed = above.filter(({ sign }) => sign?.role === "subject").map(wordsOf);
  if (failed.length > 0 && error.includes(`: ${failed.length} `)) return [`(${failed.slice(0, 3).join(", ")})`];
  const { message = "" } = above.at(-1) ?? {};
  return /\bline \d/.test(error) && /^[A-Z][a-z]+ing \S+\.[a-z]\S*$/.test(message) ? [`(after: ${message})`] : [];
}

/** The lines that give the reason, when this one only announces it, or may not be the one that holds the point. */
function announced(lines: Marked[], index: number): Marked[] {
  const line = lines[index];
  if (!line || line.isSystem) return [];
  const below = lines
    .slice(index + 1, index + 14)
    .filter(({ zone, isSystem, message }) => zone === "failed" && !isSystem && !/^\++ echo /.test(message));
  const upTo = (most: number, isEnd: (next: Marked) => boolean) => {
    const end = below.findIndex((next) => isEnd(next) || endsReason(next));
    return below
      .slice(0, end < 0 ? undefined : end)
      .filter(hasWords)
      .slice(0, most);
  };
  const isOutdented = ({ message, indent }: Marked) =>
    message !== "" && indent <= line.indent && !/^(?:Caused by|Reason|Details?)\b/i.test(message);
  if (ANNOUNCES.test(line.message)) return upTo(4, () => false);
  if (!line.sign || line.sign.role === "hint") {
    const isItem = statesFault(line) && firstWordOf(lines[index - 1]) === firstWordOf(below[0]);
    const paragraph = line.message.length < 160 && !isItem ? upTo(3, ({ message }) => message === "") : [];
    if (paragraph.length > 0) return paragraph;
  }
  return LACKS_REASON.test(line.message) ? upTo(4, isOutdented) : [];
}

function endsReason(line: Marked): boolean {
  const { noise, sign, message } = line;
  return (
    noise === "advice" ||
    sign?.role === "wrapper" ||
    saysLittle(line) ||
    /^(?:at |Traceback |File "|##\[group|\++ [a-z]|Usage: )/.test(message)
  );
}

/** The start of the last paragraph, if it is short, since a message opens with its point. */
function lastWords(lines: Marked[]): Marked | undefined {
  // Under `set -x` a script shows where it gave up. What follows is its trap cleaning up.
  const exit = lines.findLastIndex(({ message }) => /^\++ exit [1-9]/.test(message));
  const said = lines
    .slice(0, exit > 0 ? exit : undefined)
    .slice(-40)
    .filter((line) => !line.noise && !line.isSystem && line.sign?.role !== "wrapper" && !saysLittle(line))
    .filter(({ message }) => /\p{L}{2}/u.test(message) && !/^(?:##\[|\$ |\++ |> \S+@|> [a-z])/.test(message));
  // A list, however long, belongs to the line that introduces it.
  const isItem = ({ message }: Marked) => /^(?:[-*•|│]|[MAD?]{1,2} )|^\S+$/.test(message);
  const heading = said.findLast((line) => !isItem(line));
  if (heading && heading !== said.at(-1) && ANNOUNCES.test(heading.message)) {
    // A heading may have headings under it.
    const above = said[said.indexOf(heading) - 1];
    return above && ANNOUNCES.test(above.message) ? above : heading;
  }
  const start = said.findLastIndex((line, at) => said[at - 1]?.number !== line.number - 1);
  const isAfterList = said.slice(start, -1).some(isItem);
  return said.length - start <= 4 && !isAfterList ? said[start] : said.at(-1);
}

function lead(lines: Marked[], index: number): Marked[] {
  const before = lines.slice(Math.max(0, index - REASON_WITHIN), index).filter((line) => line.zone === "failed");
  const { sign, message = "" } = lines[index] ?? {};
  if (!sign || sign.role === "hint") return before.slice(-4).filter((line) => !line.noise && line.message !== "");
  if (sign.role === "subject") return [];
  // A Python trace ends with its error, pytest points at the statement, and ESLint names the file above its problems.
  const frame = before.slice(-4).findLastIndex((line) => /^(?:E +)?File ".*", line \d|^> {2,}\S/.test(line.message));
  const near = frame >= 0 ? before.slice(-4).slice(frame) : fileAbove(before, message);
  const subject = before.findLastIndex((line) => line.sign?.role === "subject");
  if (subject < 0) return near;
  return before.length - subject <= 4 ? before.slice(subject) : [...before.slice(subject, subject + 1), ...near];
}

/** The line that names the file, for a problem that gives only a row and a column. */
function fileAbove(before: Marked[], message: string): Marked[] {
  if (!/^(?:##\[error\] *)?\d+:\d+ /.test(message)) return [];
  return before.filter((line) => /^\S+\.\w+$/.test(line.message)).slice(-1);
}

function details(lines: Marked[], index: number, count: number): Marked[] {
  const { number = 0, indent = 0 } = lines[index] ?? {};
  const after = lines.slice(index + 1, index + 1 + count);
  const end = after.findIndex((line, at) => {
    if (line.zone !== "failed" || line.number !== number + at + 1 || line.noise || isExit(line.message)) return true;
    if (line.sign?.role === "subject") return true;
    if (line.sign?.role === "wrapper" || /^[-=_⎯─*]{8}/.test(line.message)) return true;
    // After a blank line, only what is indented at least as far, or shows a place or a difference, is still the block.
    const next = after[at + 1];
    return line.message === "" && next && next.indent < Math.max(1, indent) && !/^[-+] |^\S+:\d+: /.test(next.message);
  });
  const block = end < 0 ? after : after.slice(0, end);
  return block.slice(0, block.findLastIndex(({ message }) => message !== "") + 1);
}
