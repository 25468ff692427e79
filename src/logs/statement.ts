// The cause is the statement that names a thing and what is wrong with it. Any line that is found first is provisional.

import { firstWordOf, saysLittle } from "./fallback/wording.ts";
import { onlyPassesOn, statesFaultIn } from "./fault-words.ts";
import type { Marked } from "./mark.ts";

/** A name in quotes, a path, an identifier, a number, or what stands before a colon. */
const NAMES_A_THING = /["'`‘“/_\d]|\w[.-]\w|\w: |[a-z][A-Z]|\b[A-Z]{3}/;
/** A frame, quoted source, a compiler's note, an echoed command, or the report of a probe. */
const NO_STATEMENT =
  /^(?:at |from |File "|\d* *[|│]|[-+$>]{1,3} |= (?!note: )|note: |help: |Call Stack|Traceback |raise |throw |cargo:(?!warning=)|Running `)|: note: |\bWARN|^Deprecat|\b\d+ (?:violation|error|problem|issue|warning)s?\b|\b(?:upload|save|restore) (?:the )?(?:artifact|cache|coverage)|, not \w+ing$| {2}0$/;

/** The step itself says that what went wrong above does not stop it. */
const SHRUGS_OFF =
  /^-- (?:Configuring done|Generating done|Build files have been|.{1,200} - (?:found|not found|Success|Failed|done|yes|no)$)|^checking .{1,200}\.\.\. \S|\b(?:continuing|carrying on|proceeding|falling back|fall(?:s|ing)? ?back to|non-?fatal|not fatal)\b|[,;] (?:skipping|ignoring|using)\b|\(ignored\)$/i;
const SUCCEEDS =
  /^\W*(?:Successfully|(?:Build|Install\w*) (?:succe|complete)|built in|Built target)|\b(?:succeeded|successfully|(?:is|are) (?:ready|up|healthy))[.!]?$|[.:] (?:ok|done)\.?$/i;

/** A script tells what it is doing or has done. Waiting, trying again and tidying up are no progress. */
const WORKS =
  /^(?!Un|Miss|Warn|Wait|Retr|Clean|Stop|Exit|Abort|Remov|Clos|Shutt|Expect|Receiv|Fail|Caus|Try|Kill|Terminat|Dump|Collect|Print|Sav|Upload)(?:[A-Z][a-z]{2,15}(?:ing|ed)|Ran|Built) | (?:finished|compiled|completed)$/;

const CLEANS_UP = /^\W{0,6}(?:Clean(?:ing)? ?up|Tear(?:ing)? ?down|Rolling back|Shutting down)\b/i;

const WEIGHTS = { cause: 1, error: 0.7, other: 0.55 };
/** A statement this many lines above another counts half as much. */
const HALF_AFTER = 12;
const LAST_LINES = 12;
const LIST_GAP = 10;
const MIN_ITEMS = 5;

export function statesFault({ message }: Marked): boolean {
  return statesFaultIn(message) && NAMES_A_THING.test(message);
}

/** The statement that best explains why some lines end in failure. A later one is better: the program got that far. */
export function statementIn(lines: Marked[]): Marked | undefined {
  const said = lines.filter(({ message, isSystem }) => message && !isSystem && !NO_STATEMENT.test(message));
  let best: { at: number; score: number } | undefined;
  for (const [at, line] of said.entries()) {
    const score = weightOf(line, said[at + 1]) / (1 + (said.length - at) / HALF_AFTER);
    if (score > (best?.score ?? 0)) best = { at, score };
  }
  if (!best) return undefined;
  // A compiler's later errors often follow from its first.
  const { sign } = said[best.at] as Marked;
  let first = best.at;
  for (let at = first - 1; sign?.category === "compile" && at >= Math.max(0, first - LIST_GAP); at--) {
    if (said[at]?.sign === sign) first = at;
  }
  return said[first];
}

function weightOf(line: Marked, next?: Marked): number {
  const { message, noise, sign, isUsual } = line;
  const whole = message.endsWith(":") ? `${message} ${next?.message ?? ""}` : message;
  if (noise || isUsual || saysLittle(line) || onlyPassesOn(whole)) return 0;
  if (sign?.role === "cause" || sign?.role === "error") return /\w\W+\w+\W+\w/.test(whole) ? WEIGHTS[sign.role] : 0;
  return sign?.role !== "wrapper" && statesFault(line) ? WEIGHTS.other : 0;
}

/**
 * The last line which shows that a step carried on, if the step then ends with a statement of its own. Once a test or a
 * command has been reported as failed, what follows may be only the other tests or the clean-up.
 */
export function lastProgress(step: Marked[]): Marked | undefined {
  const printed = step.filter(({ message, isSystem }) => message && !isSystem);
  const ending = printed
    .slice(-LAST_LINES)
    .findLast((line, at, last) => !NO_STATEMENT.test(line.message) && weightOf(line, last[at + 1]) > 0);
  if (!ending) return undefined;
  const before = printed.slice(0, printed.indexOf(ending));
  const isProgress = ({ message, noise, sign, indent }: Marked) =>
    noise === "routine" || (!sign && (SUCCEEDS.test(message) || (indent === 0 && WORKS.test(message))));
  const at = before.findLastIndex((line) => shrugsOff(line) || isProgress(line));
  if (at < 0) return undefined;
  const shrugged = before.findLastIndex(shrugsOff);
  const hasGivenUp = ({ sign, message }: Marked, nth: number) =>
    sign?.role === "subject" ||
    (sign?.role === "echo" && sign.category === "test") ||
    (nth > shrugged && (sign?.role === "wrapper" || (sign?.role === "cause" && onlyPassesOn(message))));
  return before.some(hasGivenUp) ? undefined : before[at];
}

/** The line at which a step that has just stated a fault starts to tidy up. What goes wrong after it is no cause. */
export function cleanUpIn(step: Marked[]): Marked | undefined {
  const at = step.findLastIndex(({ message }) => CLEANS_UP.test(message));
  if (at < 0 || !statementIn(step.slice(Math.max(0, at - 4), at))) return undefined;
  const isSurer = ({ sign, message, isSystem }: Marked) =>
    sign?.role === "cause" || sign?.role === "subject" || (!isSystem && message.startsWith("##[error]"));
  return step.slice(at + 1).some(isSurer) ? undefined : step[at];
}

/** A check that lists all that it looked at ends on an item like any other. The cause is the one item with a fault. */
export function oddItemIn(lines: Marked[], last: Marked): Marked | undefined {
  const items = lines.filter((line) => line.number <= last.number && firstWordOf(line) === firstWordOf(last));
  const list = lines.filter(({ number }) => number >= (items[0]?.number ?? 0) && number <= last.number);
  const isList = items.length >= MIN_ITEMS && items.length >= 0.8 * list.length;
  return isList && !statesFault(last) ? statementIn(list) : undefined;
}

export function shrugsOff({ message }: Marked): boolean {
  return SHRUGS_OFF.test(message);
}
