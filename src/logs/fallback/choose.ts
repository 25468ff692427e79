import type { Marked } from "../mark.ts";
import { type Found, outermost } from "../read-formats.ts";
import { LACKS_REASON } from "./wording.ts";

/** A trace this close to the step's last line is what ended it. */
const NEAR_END = 25;
const LIST_GAP = 3;
const ONLY_FAILED = /\bfailed\W*$/;

/**
 * With nothing sure: what a format half knows, or else nothing, when `guess`, the line that the general signs point at,
 * is better. `end` is the number of the step's last line.
 */
export function choose(candidates: Found[], guess: Marked | undefined, end: number): Found[] {
  const ofKind = (weak: Found["weak"]) => outermost(candidates.filter((one) => one.weak === weak));
  // A traceback's block starts below its heading.
  const guessed = (guess?.number ?? 0) + Number(guess?.message.startsWith("Traceback") ?? 0);
  const holdsGuess = ({ block }: Found) => block.some(({ number }) => number === guessed);
  const { message = "", number = 0, sign } = guess ?? {};
  const role = sign?.role;
  const wrappers = ofKind("wrapper");
  const givesReason = role === "cause" || (role === "error" && !wrappers.some(holdsGuess));
  const errors = ofKind(undefined);
  if (errors.some(holdsGuess) || (errors.length > 0 && role !== "cause")) return errors;

  // A runner that throws "suite failed" only passes on what went wrong above.
  const followsReason = ({ block: [head], error }: Found) =>
    givesReason && head?.level === "error" && head.number > number && LACKS_REASON.test(error);
  const traces = ofKind("logged").filter((one) => !followsReason(one));
  const telling = traces.filter(({ error }) => !ONLY_FAILED.test(error));
  const logged = telling.length > 0 ? telling : traces;
  const last = logged.at(-1);
  const lastEnd = last?.block.at(-1)?.number ?? 0;
  const endsStep = last?.tool !== undefined && telling.length > 0 && lastEnd > number && end - lastEnd <= NEAR_END;
  const isBetter = !givesReason || (role === "error" && lastEnd > number);
  const best = endsStep ? last : (logged.find(holdsGuess) ?? (isBetter ? last : undefined));
  // Of a program's traces one ended it, but each file in a list is a failure.
  if (best?.block[0]?.level === "error" && !best.subject) return annotationsUpTo(best, logged);
  if (best) return best.subject ? logged.filter(({ tool }) => tool === best.tool) : [best];

  const warnings = ofKind("warning");
  const isAboutWarnings = /warning|violation|finding/i.test(message) || warnings.some(holdsGuess);
  if (warnings.length > 0 && (isAboutWarnings || (!givesReason && role !== "subject"))) return warnings;
  const saysNoMore = role === "wrapper" || role === "echo" || (!givesReason && ONLY_FAILED.test(message));
  return saysNoMore ? wrappers.slice(0, 1) : wrappers.filter(holdsGuess).slice(0, 1);
}

/** A check raises an annotation for each fault that it finds, one after another and in like words. */
function annotationsUpTo(last: Found, all: Found[]): Found[] {
  const startOf = (one?: Found) => one?.block[0]?.number ?? 0;
  const words = last.error.split(" ");
  const isAlike = ({ error }: Found) => error.startsWith(`${words[0]} `) || error.endsWith(` ${words.at(-1)}`);
  const own = all.filter(
    (one) => one === last || (one.tool === last.tool && startOf(one) < startOf(last) && isAlike(one)),
  );
  return own.slice(own.findLastIndex((one, at) => at === 0 || startOf(one) - startOf(own[at - 1]) > LIST_GAP));
}
