// What the way in which a step ended says, when its output gives no reason.
import { oneLine } from "../../core/report/inert.ts";
import type { Reported } from "../format.ts";
import type { Marked } from "../mark.ts";
import { outputOf } from "../output.ts";
import { runningTestIn } from "../runs/split.ts";
import type { FailedStep } from "../steps.ts";
import { hasWords, wordsOf } from "./wording.ts";

type Ending = Pick<Reported, "error" | "advice"> & Partial<Pick<Reported, "category">>;

const MEMORY = "Use less memory, with fewer parallel jobs for instance, or take a larger runner.";

/** Exit codes that the shell or the system gives, and not the program. */
const CODES: Record<string, Ending> = {
  124: { category: "timeout", error: "timed out: `timeout` stopped it" },
  127: { category: "configuration", error: "needs a command that was not found" },
  132: { error: "crashed on an illegal instruction (SIGILL)" },
  134: { error: "aborted (SIGABRT)" },
  137: { error: "was killed (SIGKILL), most often for running out of memory", advice: MEMORY },
  139: { error: "crashed with a segmentation fault (SIGSEGV)" },
  141: { error: "wrote to a pipe that was closed (SIGPIPE)" },
  143: { error: "was terminated from outside (SIGTERM)" },
  "-1073741819": { error: "crashed with an access violation" },
  "-1073741515": { error: "needs a DLL that was not found" },
};

/** Commands that answer by their exit code alone. */
const SILENT =
  /^(?:! )?(?:test |'?\[\[?'? |(?:grep|cmp|diff|jq|git diff[\w-]*) (?:.* )?(?:-[a-zA-Z]*[qse][a-zA-Z]*|--quiet|--exit-status)(?: |$))/;
const TRACED = /^\++ (?!echo |printf |set |trap )(.+)/;
const ONLY_EXITS = /^(?:#.*|echo\b.*|exit \d+|false|)$/;

/** GitHub says the same for a job that ran out of time, one that a person or a newer run cancelled, and a matrix's. */
export function cancellation(own: Marked[]): Ending | undefined {
  if (own.at(-1)?.message !== "##[error]The operation was canceled.") return undefined;
  if (own.some(({ message, sign }) => message.startsWith("##[error]The ") && sign?.category)) return undefined;
  const last = own.findLast((line) => !line.isSystem && hasWords(line) && !line.message.startsWith("##["));
  const running = runningTestIn(outputOf(own));
  const after = last ? `after this line: ${oneLine(wordsOf(last), 200)}` : "before it printed anything";
  return {
    category: "unknown",
    error: `The operation was canceled ${running ? `while ${running.name} was running` : after}`,
    advice:
      "See on the run's page whether the job reached `timeout-minutes`, or a newer run or another job's failure cancelled it.",
  };
}

/** `said` is the step's best line, if it has one. It is no sign of failure, so a surer ending goes before it. */
export function endingOf(own: Marked[], { script = [] }: FailedStep, said: Marked | undefined): Ending | undefined {
  const isAction = own.findLast(({ isSystem }) => isSystem)?.message.startsWith("##[error]The process ");
  const code = /(?:exit code|exited with(?: code)?) (-?\d+)/.exec(
    own.findLast(({ isSystem }) => isSystem)?.message ?? "",
  )?.[1];
  if (!code) return undefined;
  const commands = script.map((line) => line.trim()).filter((line) => !ONLY_EXITS.test(line));
  const traced = TRACED.exec(own.findLast(({ isSystem, message }) => !isSystem && message)?.message ?? "")?.[1];
  const last = traced ?? commands.at(-1) ?? "";
  const running = CODES[code] && runningTestIn(outputOf(own));
  const after = running ? `, while ${running.name} was running` : said ? `, after: ${wordsOf(said)}` : "";
  const quoted = (command: string) => `\`${oneLine(command, 200)}\``;

  const known = CODES[code];
  if (known) {
    const what = traced || commands.length === 1 ? quoted(last) : "The step";
    return { ...known, error: `${what} ${known.error}, exit code ${code}${after}` };
  }
  // With other commands before it, any of them may have been the one.
  const isAnswer = SILENT.test(last) && (traced || commands.length === 1 || !said?.sign) && !/\|\||\bthen\b/.test(last);
  if (isAnswer && /^git diff/.test(last))
    return { category: "lint", error: `${quoted(last)} found uncommitted changes: a generated file is out of date` };
  if (isAnswer && said) return { error: `${quoted(last)} was false${after}` };
  // An action echoes each program that it runs.
  const ran = isAction && own.findLast(({ message }) => message.startsWith("[command]"));
  if (ran && (said?.number ?? 0) < ran.number)
    return {
      error: `${quoted(ran.message.replace(/^\[command\]\S*\//, ""))} ended with exit code ${code} and printed no reason`,
    };
  if (said || script.length === 0) return undefined;
  if (commands.length === 0)
    return {
      error: `The step only runs ${quoted(script.join(" "))}: its condition held, as when another job or step has failed`,
      advice: "Read this step's `if:` in the workflow, and then the log of the job or step that it names.",
    };
  return { error: `${quoted(traced ?? script.join(" "))} ended with exit code ${code} and printed no reason` };
}
