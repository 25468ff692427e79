import { joined } from "../../blocks.ts";
import type { Format, OutputLine, Place, Reported } from "../../format.ts";
import { firstPlace } from "../../places.ts";
import { categoriser, isHandlingSlip, ungrouped } from "./exceptions.ts";

const FRAME = /^File ".+", line \d+/;
const RAISED = /^[A-Za-z_][\w.]*(?:: |:?$)/;
const CHAINED = /^During handling of the above|^The above exception was the direct/;
const SURELY_RAISED = /^(?:[\w.]*(?:Error|Exception|Exit|Interrupt|Warning)|(?:[a-z_]\w*\.)+[A-Z]\w*)(?::|$)/;
const EDGE = /Traceback \(most recent|^During handling|^The above exception|^[-=*]{20}/;
const MAX_STRAY_LINES = 12;
const SUBPROCESS = /CalledProcessError: /;
/** A traceback that is followed by more than this was logged by a program that carried on. */
const MAX_LINES_AFTER = 25;

interface Traceback {
  error: string;
  place?: Place;
  block: OutputLine[];
  shown: OutputLine[];
  /** Indexes of its first line and of the line after it. */
  start: number;
  end: number;
}

export const python: Format = {
  tool: "Python",
  ecosystem: "Python",
  precedence: "low",
  cues: ['File "'],
  read(lines): Reported[] {
    const all = tracebacks(ungrouped(lines));
    const last = all.at(-1);
    if (!last || lines.slice(last.end).filter(({ message }) => message).length > MAX_LINES_AFTER) return [];
    // A process that another started prints its own traceback first.
    const { error, place, block, shown } =
      all.findLast((one, at) => !SUBPROCESS.test(one.error) && leadsTo(all, at)) ?? last;
    const reason = SUBPROCESS.test(error) && lines.slice(Math.max(0, last.start - 4), last.start).findLast(isComplaint);
    if (reason)
      return [
        {
          category: "unknown",
          error: reason.message,
          place,
          block: [reason, ...block],
          shown: [reason, ...shown],
          weak: "logged",
        },
      ];
    const weak = SUBPROCESS.test(error) ? "wrapper" : "logged";
    return [{ category: categoriser(lines, "compile")(error) ?? "unknown", error, place, block, shown, weak }];
  },
};

function isComplaint({ message }: OutputLine): boolean {
  return /^(?:[\w./-]+: )?(?:fatal|error):/i.test(message);
}

function leadsTo(all: Traceback[], at: number): boolean {
  return at === all.length - 1 || (at === all.length - 2 && (all[at + 1]?.start ?? 0) - (all[at]?.end ?? 0) < 3);
}

/** Of a chain of exceptions, only the last, unless that is a slip in handling the one before. */
export function tracebacks(lines: OutputLine[]): Traceback[] {
  const found: Omit<Traceback, "block">[] = [];
  let start = -1;
  let chain: (Omit<Traceback, "block"> & { isHandled: boolean }) | undefined;
  for (const [at, line] of lines.entries()) {
    const earlier = CHAINED.test(line.message) && found.pop();
    if (earlier) chain = { ...earlier, isHandled: line.message.startsWith("During") };
    if (start < 0) start = FRAME.test(line.message) ? at : -1;
    else if (line.message !== "" && line.indent < (lines[start]?.indent ?? 0) && !isStray(lines, at)) {
      const own = traceback(lines, start, at);
      const cause = chain?.isHandled && isHandlingSlip(chain.error, own.error) ? chain : own;
      if (RAISED.test(line.message)) found.push({ ...cause, start: chain?.start ?? start, end: own.end });
      start = -1;
      chain = undefined;
    }
  }
  return found.map((one) => ({ ...one, block: lines.slice(one.start, one.end) }));
}

/** A program's buffered output is written as it ends, and a log may have it in the middle of the traceback. */
function isStray(lines: OutputLine[], at: number): boolean {
  const next = lines
    .slice(at, at + MAX_STRAY_LINES)
    .findIndex(({ message }) => EDGE.test(message) || FRAME.test(message) || SURELY_RAISED.test(message));
  return next > 0 && !EDGE.test(lines[at + next]?.message ?? "");
}

function traceback(lines: OutputLine[], start: number, last: number): Omit<Traceback, "block" | "start"> {
  const frames = lines
    .slice(start, last)
    .filter(({ message }) => FRAME.test(message))
    .reverse();
  const goesOn = /[:{[(]$|validation errors? for/.test(lines[last]?.message ?? "");
  const raised = lines.slice(last, last + (goesOn ? 5 : 1));
  const rule = raised.findIndex(({ message }) => /^[-=]{5}/.test(message));
  if (rule > 0) raised.length = rule;
  const own = frames.find((frame) => firstPlace([frame]));
  return {
    error: joined(raised),
    place: firstPlace(frames),
    shown: [...(own ? [own] : []), ...raised],
    end: last + 1,
  };
}
