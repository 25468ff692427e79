import type { Line } from "../../core/evidence/source.ts";
import { cutAround, onlyPassesOn } from "../fault-words.ts";
import { type Marked, mark } from "../mark.ts";
import { fromRoot } from "../message.ts";
import { ownPath } from "../places.ts";
import { endOf, type Found, startOf } from "../read-formats.ts";
import { statementIn } from "../statement.ts";
import type { FailedStep } from "../steps.ts";
import { categoryOfCommand, categoryOfStep, categoryOfWords } from "./category.ts";
import { findCause, headlineAt, linesAround } from "./cause.ts";
import { cancellation, endingOf } from "./ending.ts";
import { neededJobs } from "./needed-jobs.ts";
import { placeOfError } from "./place.ts";
import { scriptMessage } from "./script-message.ts";
import { ANNOUNCES, hasWords, wordsOf } from "./wording.ts";

const ENDING_LINES = 20;
const DIFFERS = "differs from what is expected";

/** How far from a wrapper's last word the reason may stand. */
const REASON_WITHIN = 60;
const WORDS_WITHIN = 20;

/** A step that was stopped from outside, or that passes on other jobs' results, has no cause in its own output. */
export function causeElsewhere(own: Marked[], step: FailedStep): Found | undefined {
  const found = step.isMarked ? (cancellation(own) ?? neededJobs(own, step)) : undefined;
  const printed = own.filter((line, at) => line.message !== "" && (!line.isSystem || at === own.length - 1));
  return found && { category: "unknown", ...found, block: printed.slice(-8), isGuess: true, isElsewhere: true };
}

/** If `found` says only that something else failed, the statement inside it or else above it, after the line `since`. */
export function behindWrapper(found: Found, lines: Marked[], step: FailedStep, since: number): Found {
  const namesTest = !found.tool && found.block.some((line) => (line as Marked).sign?.role === "subject");
  if (namesTest || found.precedence === "high" || (found.weak !== "wrapper" && !onlyPassesOn(found.error)))
    return found;
  const own = lines.slice(step.start, step.end + 1).filter(({ number }) => number > since);
  const numbers = new Set(found.block.map(({ number }) => number));
  const inside = found.tool ? statementIn(own.filter(({ number }) => numbers.has(number))) : undefined;
  // What follows a wrapper's last word is the clean-up. A tool that is sure of its failure may still be printing it.
  const end = endOf(found) + (found.tool && !found.weak ? REASON_WITHIN : 0);
  // Checks that passed in between do not put the reason further away.
  const above = own.filter(({ number, noise }) => number < startOf(found) && noise !== "routine").slice(-REASON_WITHIN);
  const around = [...above, ...own.filter(({ number }) => number >= startOf(found) && number <= end)];
  const line = inside ?? statementIn(around);
  if (!line || found.error.includes(wordsOf(line).replace(/^error: /, ""))) return found;
  // Words alone, which no tool has marked as an error, count only close by, and without the lines that follow them.
  const isMarked = line.sign?.role === "cause" || line.sign?.role === "error";
  if (!isMarked && above.slice(0, -WORDS_WITHIN).includes(line)) return found;
  const at = lines.indexOf(line);
  const reason = isMarked || ANNOUNCES.test(line.message) ? headlineAt(lines, at) : fromRoot(wordsOf(line));
  const stated = line.sign?.category === "infrastructure" ? undefined : line.sign?.category;
  const [wrapper] = (found.shown ?? found.block).filter(({ message }) => onlyPassesOn(message));
  const shown = new Map([...linesAround(lines, at).slice(0, 10), wrapper ?? line].map((one) => [one.number, one]));
  return {
    ...found,
    category: stated ?? categoryOfWords(reason) ?? found.category,
    error: cutAround(reason, 400),
    place: placeOfError(lines, at) ?? found.place,
    shown: [...shown.values()].sort((a, b) => a.number - b.number),
    weak: undefined,
    isGuess: false,
  };
}

/** What a few lines that someone else has chosen say is wrong, and where. */
export function statementAmong(chosen: Line[]): Pick<Found, "error" | "place"> | undefined {
  const { lines } = mark(chosen);
  const line = statementIn(lines) ?? lines.find((one) => hasWords(one) && !one.isSystem && !one.noise);
  if (!line) return undefined;
  const at = lines.indexOf(line);
  return { error: cutAround(headlineAt(lines, at), 400), place: placeOfError(lines, at) };
}

/** What the general signs of failure point at, from the index `start` on. `isStated`: the script gave it as its reason. */
export function guessCause(lines: Marked[], step: FailedStep, start = step.start) {
  const message = scriptMessage(lines.slice(step.start, step.end + 1), step.script);
  const at = findCause(lines, { ...step, start }, message);
  const line = lines[at];
  const quoted = linesAround(lines, at);
  const saysWhy = line?.sign && ["cause", "subject", "error"].includes(line.sign.role);
  const ended = saysWhy
    ? undefined
    : endingOf(lines.slice(step.start, step.end + 1), step, line?.isSystem ? undefined : line);
  const error = ended?.error ?? difference(lines, at) ?? headlineAt(lines, at);
  const ending = lines.slice(Math.max(step.start, step.end - ENDING_LINES), step.end + 1).reverse();
  const [stated, ...nearby] = [line, ...quoted, ...ending].map((one) =>
    one?.sign?.category === "infrastructure" ? undefined : one?.sign?.category,
  );
  const byCommand = categoryOfCommand(step.script?.join("\n") ?? step.name ?? "");
  // Linters borrow the compilers' way of writing a problem.
  const own = stated === "compile" && byCommand === "lint" ? "lint" : stated;
  const isTest = quoted.some(({ sign }) => sign?.role === "subject" && sign.category === "test");
  const category =
    ended?.category ??
    own ??
    (isTest ? "test" : error.includes(DIFFERS) ? "lint" : categoryOfWords(error)) ??
    nearby.find(Boolean) ??
    categoryOfStep(step);
  const isStated = line === message;
  const isLastWords = !line?.sign || line.sign.role === "echo" || line.sign.role === "wrapper";
  const guess: Found = {
    category,
    error: cutAround(error, 400),
    advice: ended?.advice,
    place: placeOfError(lines, at),
    block: quoted,
    isGuess: !isStated && isLastWords,
    weak: line?.sign?.role === "wrapper" && !ended ? "wrapper" : undefined,
  };
  return { guess, line, isStated };
}

/** A unified diff says what is wrong by its file and its first changed lines. */
function difference(lines: Marked[], at: number): string | undefined {
  if (!lines[at]?.message.startsWith("@@ -")) return undefined;
  const heading = lines.slice(0, at).findLast(({ message }) => message.startsWith("--- "));
  const changed = lines.slice(at + 1, at + 12).filter(({ message }) => /^[-+]/.test(message));
  const file = heading && ownPath(heading.message.slice(4).replace(/^a\/|\s.*/g, ""));
  return (
    file &&
    `${file} ${DIFFERS}: ${changed
      .slice(0, 2)
      .map(({ message }) => message)
      .join(" ")}`
  );
}
