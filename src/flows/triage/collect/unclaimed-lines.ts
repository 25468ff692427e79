import type { Line } from "../../../core/evidence/source.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { FailedJob } from "../failed-job.ts";
import { isVague } from "../judge/nature.ts";

/** A script lists what is wrong this close to its error. */
const NEAR_LINES = 15;
const MAX_LINES = 300;
const ERROR = /^(?:##\[error\]|error\b|fatal\b|fail(?:ure)? (?!\S+$))|Segmentation fault|\(core dumped\)/i;
/** What a test prints for each check that fails without ending it, as Go's `t.Error` does. */
const COMPLAINT = /^\s+\S*test\.\w+:\d+: /;
const STEP_START = "##[group]Run ";
const STEP_END = /^##\[error\](?:Process completed with exit code|The operation was canceled)/;

/**
 * Lines of the failed step that may tell of one more failure than was read: all that stands near a vague failure, and
 * errors that nothing claims, and a test's further complaints. Before a tool's last failure, those are its noise. `reach` multiplies how near.
 */
export function unclaimedLines({ analysis }: FailedJob, { reach }: { reach: number }): Line[] {
  const near = reach * NEAR_LINES;
  const failures = analysis.failures.filter(({ lines }) => lines.length > 0);
  if (failures.length === 0) return [];
  const spanOf = ({ lines }: Failure) => [lines[0]?.number ?? 0, lines.at(-1)?.number ?? 0] as const;
  const first = failures.reduce((least, one) => Math.min(least, spanOf(one)[0]), Number.POSITIVE_INFINITY);
  const last = failures.reduce((most, one) => Math.max(most, spanOf(one)[1]), 0);
  const vague = failures.filter(isVague).slice(0, MAX_LINES).map(spanOf);
  const names = failures.slice(0, MAX_LINES).flatMap(({ subject, error }) => [subject || [], error || []].flat());
  const complaints = complaintsOfTests(analysis.lines, failures);
  const isUnread = ({ number, text }: Line) =>
    complaints.has(number) ||
    vague.some(([start, end]) => number >= start - near && number <= end + near) ||
    ((vague.length > 0 || number > last) && ERROR.test(text) && !names.some((name) => text.includes(name)));

  let found: Line[] = [];
  let isInHeader = false;
  for (const { number, text } of analysis.lines) {
    const startsStep = text.startsWith(STEP_START);
    if (number > last && (startsStep || STEP_END.test(text))) return found;
    if (startsStep && number <= first) found = [];
    if (startsStep || isInHeader) isInHeader = !text.startsWith("##[endgroup]");
    else if (found.length < MAX_LINES && /\p{L}/u.test(text) && isUnread({ number, text }))
      found.push({ number, text });
  }
  return found;
}

/** The numbers of the complaints that stand in one indented block with a failed test's lines, but are not among them. */
function complaintsOfTests(lines: readonly Line[], failures: Failure[]): Set<number> {
  const claimed = new Set(failures.flatMap(({ isTest, lines }) => (isTest ? lines.map(({ number }) => number) : [])));
  const found = new Set<number>();
  let block: Line[] = [];
  for (const line of [...lines, { number: 0, text: "" }]) {
    if (/^\s/.test(line.text)) {
      block.push(line);
      continue;
    }
    if (block.some(({ number }) => claimed.has(number)))
      for (const { number, text } of block) if (!claimed.has(number) && COMPLAINT.test(text)) found.add(number);
    block = [];
  }
  return found;
}

/** Whether a step had already ended in an error when the step that printed `line` began. */
export function followsFailedStep(lines: readonly Line[], line: Line): boolean {
  const start = lines.findLastIndex(({ number, text }) => number <= line.number && text.startsWith(STEP_START));
  return lines.slice(0, Math.max(0, start)).some(({ text }) => text.startsWith("##[error]"));
}
