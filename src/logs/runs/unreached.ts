// A runner's summary shows that the runner finished. The step that ran it may still have had more to do.
import type { OutputLine } from "../format.ts";
import type { FailedStep } from "../steps.ts";
import { RUNNERS } from "./runners.ts";
import type { ToolRun } from "./seen-to-pass.ts";

/** `skipped`: an earlier command's failure kept it from starting. `opaque`: it may have had work left when it failed. */
export interface Unreached {
  kind: "skipped" | "opaque";
  command: string;
}

/** The commands that run each test runner, and go on after a failure. A checker's program is in RUNNERS. */
const COMMANDS: Record<string, RegExp> = {
  pytest: /\bpy\.?test\b/,
  unittest: /\bunittest\b|\bmanage\.py test\b/,
  Jest: /\bjest\b|\b(?:react-scripts|craco) test\b/,
  Vitest: /\bvitest\b/,
  Mocha: /\b_?mocha\b/,
  "node:test": /\b(?:node|tsx) .{0,200}--test\b/,
  Playwright: /\bplaywright test\b/,
  Jasmine: /\bjasmine\b/,
  Bun: /\bbun test\b/,
  Deno: /\bdeno test\b/,
  "go test": /\bgo test\b|\bgotestsum\b/,
  "cargo test": /\bcargo .{0,200}--(?:no-fail-fast|lib|doc)\b/,
  "cargo-nextest": /\bnextest\b/,
  Surefire: /\bmvnw? (?!.{0,200}\b(?:verify|install|package|deploy)\b).{0,200}\btest\b|\bmvnw? test$/,
  Gradle: /\bgradlew?\b.{0,200}--continue\b/,
  "dotnet test": /\bdotnet test\b/,
  CTest: /\bctest\b/,
  RSpec: /\brspec\b/,
  Minitest: /\b(?:rails|rake) test$/,
  PHPUnit: /\b(?:phpunit|pest|artisan test)\b/,
  ExUnit: /\bmix test\b/,
};
/** Lines of a script that check nothing. */
const IDLE = /^(?:$|#|\w+=\S*$|(?:set|cd|pushd|popd|export|echo|printf|exit|cat|ls|fi|true)(?: |$))/;
const PACKAGE_SCRIPT = /^(?:\w+=\S* )*(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run)? ([\w:-]+)/;
/** These give up on the remaining packages at the first one that fails. */
const STOPS_AT_A_PACKAGE = /\b(?:pnpm|yarn)\b(?!.*--no-bail).*\s(?:-r|--recursive|--filter|-F|workspaces)\b/;
const ECHO = /^[$>] (?! )(.+)/;
const SCRIPT_HEADING = /^@?[^\s@]+@\S* (\S+)/;
const SKIPPED_MODULE = /^\[INFO\] (.{1,100}?) \.{2,} ?SKIPPED$/;

/** Undefined when the step's last command is one of `runs`, so that nothing was left to come after them. */
export function unreachedIn(step: FailedStep, output: OutputLine[], runs: ToolRun[]): Unreached | undefined {
  const module = output.map(({ text }) => SKIPPED_MODULE.exec(text)?.[1]).find(Boolean);
  if (module) return { kind: "skipped", command: module };
  if (!step.script) return step.action ? { kind: "opaque", command: step.action } : undefined;

  const echoed = output.flatMap(({ text }) => ECHO.exec(text)?.[1] ?? []);
  const timesRun = (command: string) => {
    const own = runs.filter(({ tool }) => runsTool(command, tool));
    // Go and Cargo print a summary for each package, so theirs do not count commands.
    return /\b(?:go|gotestsum|cargo|dotnet)\b/.test(command) ? Math.min(own.length, 1) : own.length;
  };

  function unreachedOf(script: string, laterEchoes: string[]): Unreached | undefined {
    const commands = commandsOf(script);
    const last = commands.at(-1);
    if (!last) return undefined;
    const alike = commands.filter((one) => runs.some(({ tool }) => runsTool(one, tool) && runsTool(last, tool)));
    if (alike.length > 0) return timesRun(last) >= alike.length ? undefined : { kind: "skipped", command: last };

    const name = STOPS_AT_A_PACKAGE.test(last) ? undefined : PACKAGE_SCRIPT.exec(last)?.[1];
    const hasRunnerBefore = commands.some((one) => runs.some(({ tool }) => runsTool(one, tool)));
    if (!name || hasRunnerBefore) return { kind: hasRunnerBefore ? "skipped" : "opaque", command: last };
    // npm and pnpm print a script's name and then its text. Yarn prints only the text, and `--silent` neither.
    const headings = laterEchoes.map((line) => SCRIPT_HEADING.exec(line)?.[1]);
    const at = headings.lastIndexOf(name);
    if (at >= 0) return unreachedOf(laterEchoes[at + 1] ?? "", laterEchoes.slice(at + 2));
    const earlier = commands.slice(0, -1).map((one) => PACKAGE_SCRIPT.exec(one)?.[1]);
    const isLastInDoubt = headings.some(Boolean) || earlier.some((one) => one && one !== "ci" && one !== "install");
    if (isLastInDoubt) return { kind: "skipped", command: last };
    return last.includes("yarn") ? unreachedOf(laterEchoes[0] ?? "", laterEchoes.slice(1)) : undefined;
  }
  return unreachedOf(step.script.join("\n"), echoed);
}

function commandsOf(script: string): string[] {
  return script
    .replaceAll("\\\n", " ")
    .split(/\n|&&|;/)
    .map((piece) => (piece.split("|")[0] ?? "").replace(/^[\s(]+|[\s)]+$/g, "").replace(/^then /, ""))
    .filter((command) => !IDLE.test(command) && !/^if \[/.test(command));
}

function runsTool(command: string, tool: string): boolean {
  if (/\b(?:pip3?|npm|gem|go|cargo|uv) (?:install|add|i)\b/.test(command)) return false;
  const checker = RUNNERS[tool]?.checker;
  return checker ? command.split(/[ /]/).includes(checker) : (COMMANDS[tool]?.test(command) ?? false);
}
