import type { Complain } from "./problem.ts";

/** Space, a placeholder, a quoted part, an escaped character, a shell's operator, or one plain character. */
const TOKEN =
  /(?<space>\s+|\\\n)|\$\{\{[^{}]*\}\}|'(?<single>[^']*)'|"(?<double>(?:[^"\\]|\\.)*)"|\\(?<escaped>.)|(?<operator>\|\||&&|\$\(|\$\{?[A-Za-z_]\w*\}?|[|<>;&`'"])|./gsu;

/** The shell's own words, and the variables that it sets for a program. */
const BEFORE_PROGRAM = /^[\s({!]*(?:(?:if|then|elif|else|do|while|until|exec|\w+=\S*)\s+)*/;

const SEQUENCE = "Make each program a command of its own";
const ALTERNATIVES: [RegExp, string][] = [
  [/^\|$/, "Drop the pipe: the model can search the output, and a check can pick from it with expect.extract"],
  [/^>/, "Drop the redirection: stdout and stderr are both captured"],
  [/^</, "Give the file as an argument"],
  [/^(\$\(|`)/, `${SEQUENCE}, and pass the value through a slot`],
  [/^\$/, "Write ${{ env.NAME }} for a variable"],
];

/** The arguments of a `run`. A string is split as a shell would split it, but nothing in it is expanded. */
export function splitRun(run: string | (string | number)[], complain: Complain): string[] {
  if (Array.isArray(run)) return run.map(String);

  const words: string[] = [];
  let word: string | undefined;
  for (const token of run.matchAll(TOKEN)) {
    const { space, single, double, escaped, operator } = token.groups ?? {};
    if (operator) {
      complain([], adviceOn(operator));
      return [];
    }
    if (space && word !== undefined) words.push(word);
    word = space ? undefined : (word ?? "") + (single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? token[0]);
  }
  if (word !== undefined) words.push(word);
  if (words.length === 0) complain([], "run is blank. Give a program and its arguments.");
  return words;
}

/** The argument list of each program that a shell script starts, as far as its words show. */
export function commandsIn(script: string): string[][] {
  const commands = [""];
  const inner: string[][] = [];
  for (const token of script.replace(/^[ \t]*#.*/gm, "").matchAll(TOKEN)) {
    const { space, double, operator } = token.groups ?? {};
    const isVariable = operator !== undefined && /^\$[^(]/.test(operator);
    const isEnd = operator ? !isVariable : token[0] === ")" || (space !== "\\\n" && space?.includes("\n"));
    // What `$(…)` starts inside double quotes is run too.
    if (double?.includes("$(")) inner.push(...commandsIn(double.slice(double.indexOf("$("))));
    if (isEnd) commands.push("");
    else commands[commands.length - 1] += isVariable ? "variable" : token[0];
  }
  return [...commands.map((command) => splitRun(command.replace(BEFORE_PROGRAM, ""), () => {})), ...inner];
}

function adviceOn(operator: string): string {
  if (/['"]/.test(operator)) return `A ${operator} in run is never closed. Close it, or write run as a list.`;
  const alternative = ALTERNATIVES.find(([pattern]) => pattern.test(operator))?.[1] ?? SEQUENCE;
  return `run has no shell, so ${operator} would not work. ${alternative}. If it is plain text, put it in single quotes.`;
}
