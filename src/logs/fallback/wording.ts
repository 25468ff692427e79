// What a line's wording says about its worth as a reason, in any tool.
import type { Marked } from "../mark.ts";
import { wholeMessageIn } from "../message.ts";

/** Introduces its reason. */
export const ANNOUNCES = /[:{[]$|\bthe following\b|\b(?:listed|see|shown|details) below\b|\blast \d+ (?:log )?lines/i;

/** Says what failed, but not why. */
export const LACKS_REASON = /\b(?:failed|failure|unable to|could not|cannot)\b[^:]*$/i;

export const ADVISES =
  /^\W*(?:See|Please (?!add|update|sign|remove|rebase)|If you|Try|Run|Re-?run|Use|Visit|Learn more|Read more|For (?:more|full|help|details)|To (?:fix|see|learn)|Hint:|Tip:|Logs? (?:were|was|written)|You can)\b.*(?<!:)$/;

const SUMS_UP = [
  // Sends the reader elsewhere
  /\b(?:see|check|review|fix)\b.{0,40}\b(?:above|logs?|output|details)\b[^:]*$|\b(?:errors?|output|messages?) above\b/,
  // Gives only an exit code
  /\bexit(?:ed|ing)?(?: with)?(?: (?:error|exit|non-zero))? ?(?:code|status):? \(?\d+\)?[.!]?$|\bChild returned status \d|\bexiting (?:now$|with failure status)/,
  // Gives only a verdict
  /^(?:##\[error\]|\W)*(?:error:? )?(?:[\w-]+ ){0,2}(?:failed|failure)[.!]*$|^\W*(?:Aborting|Exiting|Done|true|false|esac|fi)\W*$|\bone or more (?:\w+ ){1,2}failed\W*$|\bhad \w+ errors\.$/,
  // Counts
  /^\W*(?:error:? |summary: |total: )?(?:found )?\d+ (?:errors?|problems?|issues?|failures?|findings?|dependencies|violations?|vulnerabilit\w+)\b.{0,60}(?<!:)$/,
  /\b(?:with|due to) \d+ (?:previous )?(?:errors?|problems?|issues?|failures?)\b[^:]*$/,
  // Advises, or tidies up
  ADVISES,
  /^(?:Stopping|Removing|Cleaning|Shutting down|Closing)\b[^:]*$|^(?:Done|Finished|Completed) in \d|^(?:real|user|sys)\s+\d/,
  /^(?:Deleting|Destroying|Terminating) (?:cluster|containers?)\b|^https?:\/\/\S+$|^Learn about\b|^==\d+== ERROR SUMMARY/,
  /^(?:Wrote|Saved|Writing|Saving) .*\bto \S+$|^(?:Total|Elapsed) (?:time|in)\b|^Waiting \d+ seconds before|^Retrying\b/,
];
const SAYS_LITTLE = new RegExp(SUMS_UP.map(({ source }) => source).join("|"), "i");

export function saysLittle({ message }: Marked): boolean {
  return SAYS_LITTLE.test(message);
}

/** A line without the marks that tools put before an error, the time and level of a logger, or the rules of a table. */
export function wordsOf({ text }: Marked): string {
  return fromJson(wholeMessageIn(text))
    .replace(/^\[?\d{4}[-/]\d\d[-/]\d\d[ T][\d:.,]+Z?\]? +|^[EF]\d{4} [\d:.]+ +\d+ \S+\] |^time="[^"]*" /, "")
    .replace(/^(?:error|ERROR) - [\d :,-]+ -- |^\S*(?:_temp\/\S+|job_stages): line \d+: +(?:\d+ )?/, "")
    .replace(
      /^(?:##\[error\]|::error.*?::|(?:✘ )?\[(?:ERROR|error)\]|E {2,}|[>→×⨯#] |=> |npm (?:ERR!|error) |cargo:warning=)\s*/,
      "",
    )
    .replace(/^[│|┃] *|(?<! ) *[│|┃]$/g, "")
    .replace(/(?<! ) +[│|┃] +/g, ", ");
}

/** Not a blank line, a rule or the border of a table. */
export function hasWords({ message }: Marked): boolean {
  return /[\p{L}\d]/u.test(message);
}

/** The items of a list start alike. */
export function firstWordOf(line: Marked | undefined): string | undefined {
  return line && /\p{L}+/u.exec(line.message)?.[0];
}

/** Of a structured log's entry, the message and the error. */
function fromJson(text: string): string {
  if (!text.startsWith('{"')) return text;
  const said = [...text.matchAll(/"(?:msg|message|err|error)": ?"((?:[^"\\]|\\.)+)"/g)].map(([, value]) => value);
  return said.length > 0 ? said.join(": ").replaceAll('\\"', '"') : text;
}
