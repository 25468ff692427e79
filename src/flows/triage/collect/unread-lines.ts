import type { Line, Source } from "../../../core/evidence/source.ts";
import type { Failure } from "../../../logs/failure.ts";
import { fingerprintOfText } from "../../../logs/fingerprint.ts";

/** A script lists what is wrong this close to its error. */
const NEAR_LINES = 15;
const MAX_LINES = 300;
const ERROR = /^(?:##\[error\]|error\b|fatal\b|fail(?:ure)? (?!\S+$))/i;
const STEP_START = "##[group]Run ";
const STEP_END = /^##\[error\](?:Process completed with exit code|The operation was canceled)/;

/** A job's log, with the failures that were read from it. */
interface Log {
  source: Source;
  failures: Failure[];
}

/** No format gave it a test or a place, so its error may be a script's last word on any number of faults. */
export function isVague({ isTest, place, tool, category }: Failure): boolean {
  return !isTest && !place && !(tool && category === "dependency");
}

/** Lines of the failed step that may tell of one more failure than was read, and that `other` does not print. */
export async function linesOnlyIn(log: Log, other: Log): Promise<Line[]> {
  const lines = await unreadLines(log, NEAR_LINES);
  if (lines.length === 0) return [];
  // Further there, since a line that moves by a few places is not new.
  const known = [...(await unreadLines(other, 3 * NEAR_LINES)), ...other.failures.flatMap((failure) => failure.lines)];
  const printed = new Set(known.map(({ text }) => fingerprintOfText(text)));
  return lines.filter(({ text }) => !printed.has(fingerprintOfText(text)));
}

/** All that stands near a vague failure, and errors that nothing claims. Before a tool's last failure, those are its noise. */
async function unreadLines({ source, failures: all }: Log, near: number): Promise<Line[]> {
  const failures = all.filter(({ lines, isFromReport }) => lines.length > 0 && !isFromReport);
  if (failures.length === 0) return [];
  const spanOf = ({ lines }: Failure) => [lines[0]?.number ?? 0, lines.at(-1)?.number ?? 0] as const;
  const first = failures.reduce((least, one) => Math.min(least, spanOf(one)[0]), Number.POSITIVE_INFINITY);
  const last = failures.reduce((most, one) => Math.max(most, spanOf(one)[1]), 0);
  const vague = failures.filter(isVague).slice(0, MAX_LINES).map(spanOf);
  const names = failures.slice(0, MAX_LINES).flatMap(({ subject, error }) => [subject || [], error || []].flat());
  const isUnread = ({ number, text }: Line) =>
    vague.some(([start, end]) => number >= start - near && number <= end + near) ||
    ((vague.length > 0 || number > last) && ERROR.test(text) && !names.some((name) => text.includes(name)));

  let found: Line[] = [];
  let isInHeader = false;
  for await (const batch of source.read()) {
    for (const line of batch) {
      const { number, text } = line;
      const startsStep = text.startsWith(STEP_START);
      if (number > last && (startsStep || STEP_END.test(text))) return found;
      if (startsStep && number <= first) found = [];
      if (startsStep || isInHeader) isInHeader = !text.startsWith("##[endgroup]");
      else if (found.length < MAX_LINES && /\p{L}/u.test(text) && isUnread(line)) found.push(line);
    }
  }
  return found;
}
