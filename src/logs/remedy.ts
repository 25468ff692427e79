// The next step is the remedy that the log states, or else the one that the error implies, or else where to look.
import { oneLine } from "../core/report/inert.ts";
import type { Failure } from "./failure.ts";
import { wordsOf } from "./fallback/wording.ts";
import { explained } from "./formats/actions/known-errors.ts";
import { COMPARES, EXACT, impliedBy, NOT_INSTALLED, ROUGH, remedyForTest } from "./implied.ts";
import { faultIn } from "./infrastructure.ts";
import type { Marked } from "./mark.ts";
import { changesOutside } from "./step-command.ts";
import type { FailedStep } from "./steps.ts";

/** The start of a sentence that tells the reader to change something. */
const STATED =
  /(?<=^\W{0,4}|[.;!] |\((?=you )|\b(?:hint|help|fix|tip|solution): )(?:(?:Please|You (?:need to|must|should|may need to)|Try(?: to)?|Consider|To (?:fix|resolve|update)\b[^,:]{0,40}[,:]) (?:re-?)?(?:run|upgrad|updat|install|add|set|us[ei]|remov|renam|commit|rebas|regenerat|enabl|specify|provid|pass|bump|mak|ensur|chang|sign|split|format|configur|creat|defin)|(?:Run|Use) [`'"]|Run (?:make|npm|pnpm|yarn|go|cargo|\.\/)|(?:Upgrade|Update|Install|Add|Set|Remove|Rename|Regenerate|Bump|Use) (?:the|it|a|an|to|your|them)\b|(?:Specify|Rebase|Make sure|Ensure|Did you (?:mean(?! this)|forget)) )/i;
/** What a tool says after any failure, and what nobody should paste because a log says so. */
const NO_REMEDY =
  /--(?:stacktrace|verbose|debug|info|scan|help|trace|force|no-verify)|BACKTRACE|\b(?:logs?|report|issue|again|details|more info\w*|curl|wget|eval|rm|latest version of)\b|https?:|npm (?:fund|audit)|\| *\w*sh\b/i;
const WITHIN_LINES = 6;
const MAX_SENTENCE_CHARS = 250;
/** A step that runs a script of the repository's. */
const RUNS_OWN_SCRIPT = /(?:^| )\.\/|\.(?:sh|py|[cm]?[jt]s|rb|ps1)\b|\b(?:make|just|task) /m;

interface Setting {
  step: FailedStep;
  /** The step's own, if it may be offered. */
  command?: string;
  /** The lines in which to look for a remedy. */
  own: Marked[];
}

/** For a failure whose tool gave no advice. Undefined when a command, a test's name or the verdict says enough. */
export function remedyFor(failure: Failure, setting: Setting): string | undefined {
  const { error, category, isTest, place, mend, reproduce } = failure;
  if (mend || faultIn({ number: 0, text: error })) return undefined;
  if (isTest || (category === "test" && COMPARES.test(error))) return remedyForTest(error);
  const isInCode = category === "test" || (place && (category === "compile" || category === "lint"));
  const exact =
    statedRemedy(failure, setting.own, Boolean(reproduce || isInCode)) ??
    (isInCode ? impliedBy(error, NOT_INSTALLED) : (explained(error)?.advice ?? impliedBy(error, EXACT)));
  if (exact || reproduce || (setting.command && place && isInCode)) return exact;
  return impliedBy(error, ROUGH) ?? (setting.command || place ? undefined : whereToLook(failure, setting));
}

/** Where the tool gives a command or a line of code, its hints are as often about something else, so only a command counts. */
function statedRemedy({ lines }: Failure, own: Marked[], onlyCommands: boolean): string | undefined {
  const [first, last] = [lines[0]?.number ?? 0, lines.at(-1)?.number ?? 0];
  // A script gives its remedy last, after however long a list.
  const ending = own.at(-WITHIN_LINES)?.number ?? 0;
  const isNear = ({ number }: Marked) => number >= first && (number <= last + WITHIN_LINES || number >= ending);
  const said = own
    .flatMap(
      (line, at) => (isNear(line) && !line.isSystem && !line.noise && instructionIn(own.slice(at, at + 4))) || [],
    )
    .filter((text) => !NO_REMEDY.test(text) && !changesOutside(text) && !/[:,]$/.test(text))
    .find((text) => !onlyCommands || /\brun\b/i.test(text));
  return said && `The log says: ${oneLine(said).replace(/(?<![.!?])$/, ".")}`;
}

/** The whole sentence that starts on the first of these lines, which a tool may have wrapped. */
function instructionIn(lines: Marked[]): string | undefined {
  const [text = "", ...below] = lines
    .filter(({ isSystem }) => !isSystem)
    .map((line) => wordsOf(line).trim().slice(0, 600));
  const start = text.search(STATED);
  if (start < 0) return undefined;
  let said = text.slice(start);
  for (const next of below) {
    const isWrapped = text.length > 60 && /[a-z,]$/.test(said) && /^[a-z]+ /.test(next);
    if (!isWrapped && !/(?::|\b(?:with|or|and|to|for|set|the|run))$/.test(said)) break;
    said += ` ${next}`;
  }
  const [sentence = ""] = said.split(text[start - 1] === "(" ? ")" : /(?<=\w\.) +(?=[A-Z])/);
  return sentence.length <= MAX_SENTENCE_CHARS ? sentence : undefined;
}

/** For an error that implies no remedy, with no command and no place. */
function whereToLook({ error, category, tool }: Failure, { step, own }: Setting): string | undefined {
  const { action, script = [] } = step;
  if (category === "timeout")
    return "See what the step was waiting for. If that was only slow, rerun it or allow more time.";
  if (action) {
    const input = inputNamedIn(error, own);
    if (input) return `Check the input \`${input}\` of \`${action}\`: the error names it or its value.`;
    if (category === "lint" || category === "test") return `Mend what \`${action}\` reports below, and push again.`;
    if (/^docker\/(?:build-push|bake)-action/.test(action))
      return "Build the image with `docker build`, which stops at the same instruction.";
    return `Check what the workflow gives \`${action}\`, and look this error up in that action's documentation.`;
  }
  if (script.some(changesOutside))
    return "Mend what the error names, and rerun the job. This step publishes, deploys or changes a service, so do not repeat it by hand.";
  // The longest run of plain words is the part of a message that its script does not fill in.
  const [words] = (error.match(/(?<!\S)[A-Za-z][a-z]{0,20}(?: [a-z]{1,20}){2,7}(?![\w./-])/g) ?? []).sort(
    (a, b) => b.length - a.length,
  );
  // A script's own check says what is wrong. A crash, or a tool that the script runs, says that something failed.
  if (tool || !words || /`|\bfailed\b|\bError in\b/.test(error) || !RUNS_OWN_SCRIPT.test(script.join("\n")))
    return undefined;
  return `Find the check that prints this with \`git grep -n '${words}'\`, and see what it asks for.`;
}

/** The runner lists an action's inputs under `with:`. */
function inputNamedIn(error: string, own: Marked[]): string | undefined {
  const words = new Set(error.split(/[\s"'`,()]+/).map((word) => word.replace(/[.:]$/, "")));
  const inputs = own.slice(own.findIndex(({ message }) => message === "with:") + 1);
  const end = inputs.findIndex(({ isSystem, indent }) => !isSystem || indent === 0);
  // A plain word may be in the error by chance.
  const isNamed = (text = "") => /[a-z][-_./]\w/i.test(text) && words.has(text);
  return inputs
    .slice(0, Math.max(0, end))
    .map(({ message }) => message.split(": "))
    .find(([name = "", value]) => /^[\w-]+$/.test(name) && (isNamed(name) || isNamed(value)))?.[0];
}
