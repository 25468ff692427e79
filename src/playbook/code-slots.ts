import type { Command } from "./playbook.ts";
import { placeholdersIn } from "./template.ts";
import { programOf, unwrap } from "./wrappers.ts";

interface Interpreter {
  programs: RegExp;
  /** Options whose value is the code. Without one, the first operand is the code or names its file. */
  code: RegExp;
  /** Options whose value is data. */
  data?: RegExp;
  /** Options that take a value which is neither, such as a library to load. */
  other?: RegExp;
  instead: string;
}

const NONE = /^$/;

const INTERPRETERS: Interpreter[] = [
  {
    programs: /^(a|ba|da|k|mk|z|c|tc|fi)?sh$/,
    code: NONE,
    other: /^([-+][a-z]*o|--rcfile|--init-file)$/i,
    instead: `Pass it after the script, which reads it as "$1": [sh, -c, 'echo "$1"', sh, "\${{ slot }}"]`,
  },
  {
    programs: /^(node|nodejs|bun|tsx)$/,
    code: /^(-[pe]{1,2}|--eval|--print)$/,
    other: /^(-[rC]|--require|--import|--loader|--input-type)$/,
    instead: "Pass it after the script and --, and read it from process.argv",
  },
  {
    programs: /^(python|pypy)[\d.]*$/,
    code: /^-[A-Za-z]*[cm]$/,
    other: /^-[WX]$/,
    instead: "Pass it after the script, and read it from sys.argv",
  },
  {
    programs: /^(perl|ruby|php|lua|luajit|rscript|osascript)[\d.]*$/,
    code: /^-[A-Za-z]*[eEr]$/,
    other: /^-[Idl]$/,
    instead: "Pass it after the script and --, and read it as an argument",
  },
  {
    programs: /^[gmn]?awk$/,
    code: /^(-[efE]|--file|--source)$/,
    data: /^(-[vF]|--assign|--field-separator)/,
    other: /^-[il]$/,
    instead: "Pass it as a variable: -v name=${{ slot }}",
  },
  {
    programs: /^g?sed$/,
    code: /^(-[A-Za-z]*[ef]|--expression|--file)$/,
    instead: "Use grep -F -e ${{ slot }}, or an integer slot for a line number",
  },
];

/** Programs that hand their arguments to a shell or another program, so that no position is safe. */
const ALL_CODE = /^(xargs|parallel|watch|eval|su|ssh|script|pwsh|powershell|cmd)(\.exe)?$/;

/** Options of other programs whose value is code, or a setting that can name a program. */
const CODE_OPTIONS: [programs: RegExp, options: RegExp][] = [
  [/^git$/, /^(-c|--config-env|--exec-path|--upload-pack)/],
  [/^env$/, /^(-S|--split-string|(LD_\w+|NODE_OPTIONS|BASH_ENV|PATH)=)/],
  [/^(flock|runuser|npx)$/, /^(-c|--command|--call)/],
  [/^psql$/, /^(-[A-Za-z]*[cf]$|-[cf]|--command|--file)/],
  [/^(mysql|mariadb|mongosh)$/, /^(-[A-Za-z]*e$|-e|--execute|--eval)/],
  [/^deno$/, /^(eval|run)$/],
];

/** Why a value could become code in this command, and what to write instead. Whole numbers are harmless in code. */
export function codeSlotFault({ run, params }: Command): string | undefined {
  const slotIn = (argument = "") =>
    placeholdersIn(argument).find((name) => params[name] && params[name].type !== "integer");
  for (const inner of unwrap(run)) {
    const [first = ""] = inner;
    const program = programOf(inner);
    if (placeholdersIn(first).length > 0) {
      return `The program cannot be a slot or a variable, as ${first} is. Write a command for each program.`;
    }
    const interpreter = INTERPRETERS.find(({ programs }) => programs.test(program));
    const code = interpreter ? codeOf(inner, interpreter) : codeAmong(inner, program);
    const slot = code.map(slotIn).find((name) => name && !(program === "ssh" && params[name]?.type === "enum"));
    if (slot) {
      const instead = interpreter?.instead ?? "Keep this part fixed, and write a command for each case";
      return `The slot ${slot} is where ${program} would run it as code. ${instead.replace("slot }}", `${slot} }}`)}.`;
    }
  }
  return undefined;
}

function codeAmong(run: string[], program: string): string[] {
  if (ALL_CODE.test(program)) return run;
  if (program === "sqlite3") return run.filter((argument) => !argument.startsWith("-")).slice(2);
  const options = CODE_OPTIONS.find(([programs]) => programs.test(program))?.[1];
  if (!options) return [];
  const isBare = (argument = "") => options.test(argument) && !/[=$]/.test(argument);
  return run.filter((argument, index) => options.test(argument) || isBare(run[index - 1]));
}

/** The arguments that an interpreter reads as code or as its own options. */
function codeOf([program = "", ...args]: string[], { code, data = NONE, other = NONE }: Interpreter): string[] {
  const found: string[] = [];
  let hasCode = false;
  for (let argument = args.shift(); argument !== undefined; argument = args.shift()) {
    if (argument !== "" && data.test(argument)) {
      if (/^(-\w|--[\w-]+)$/.test(argument)) args.shift();
    } else if (argument === "--" && hasCode) {
      break;
    } else if (/^[-+]./.test(argument)) {
      found.push(argument);
      if (code.test(argument) || other.test(argument)) found.push(args.shift() ?? "");
      hasCode ||= code.test(argument);
      // Python gives everything after its code to that code.
      if (hasCode && /py/.test(programOf([program]))) break;
    } else {
      if (!hasCode) found.push(argument);
      hasCode = true;
      // Only sed looks for more of its options after an operand.
      if (!program.endsWith("sed")) break;
    }
  }
  const passesOn =
    code === NONE && found.some((script) => /\beval\s|(^|[;&|\n])[^\S\n]*(exec\s+)?"?\$\{?[\d@*]/.test(script));
  return passesOn ? [...found, ...args] : found;
}
