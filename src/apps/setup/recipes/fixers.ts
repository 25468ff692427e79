import { posix } from "node:path";
import { matchesPath } from "../../../core/globs.ts";
import { ACROSS_PACKAGES, scriptsCalled } from "../../../flows/fix/patch/rules.ts";
import type { Checkout } from "./checkout.ts";
import { commandsOf, piecesOf, type ScriptCommand } from "./script-commands.ts";

// A fixer is a linter of the job's own, told to mend. It has no part in the proof, so a wrong one costs only time.

type Step = Pick<ScriptCommand, "argv" | "folder">;

/** The fixers of a check's tools, be they in the command, in a package's scripts, or in a workspace's packages. */
export function fixersFor({ argv, text, folder, needsShell }: ScriptCommand, checkout: Checkout): Step[] {
  if (needsShell) {
    const commands = piecesOf(text).flatMap((piece) => commandsOf(piece, folder));
    return commands.flatMap((command) =>
      command.needsShell || /^(?:echo|printf)$/.test(command.argv[0] ?? "") ? [] : fixersFor(command, checkout),
    );
  }
  if (argv[0] === "make") return argv.slice(1).flatMap((target) => fixersOfTarget(target, folder, checkout));
  const scriptsIn = (place: string, words: string[]) =>
    scriptsCalled(checkout.text(posix.join(place, "package.json")), words);
  const isScript = /^(?:npm|pnpm|yarn|bun)$/.test(argv[0] ?? "") && !argv.includes("exec");
  const own = isScript ? scriptsIn(folder, argv) : [];
  const isAcross = isScript && [text, ...own].some((one) => ACROSS_PACKAGES.test(one));
  const packages = isAcross
    ? checkout.packages().filter((place) => place !== folder && matchesPath(place, [posix.join(folder, "**")]))
    : [];
  const scripts = [
    [folder, own] as const,
    ...packages.map((place) => [place, scriptsIn(place, [...argv, ...own])] as const),
  ];
  const commands = scripts.flatMap(([place, texts]) =>
    texts.flatMap((script) => commandsOf(script.replace(/(?<=\s)[^\s'"]*\*[^\s'"]*(?=\s|$)/g, "'$&'"), place)),
  );
  if (commands.length === 0) return [fixerOf(argv)].flatMap((fixer) => (fixer ? [{ argv: fixer, folder }] : []));
  return commands.flatMap((command) => {
    const fixer =
      command.needsShell || /^(?:npm|pnpm|yarn|bun)$/.test(command.argv[0] ?? "") ? undefined : fixerOf(command.argv);
    return fixer
      ? [{ argv: fixer[0] === "npx" ? fixer : ["npx", "--no", "--", ...fixer], folder: command.folder }]
      : [];
  });
}

function fixersOfTarget(target: string, folder: string, checkout: Checkout): Step[] {
  const rules = checkout.text(posix.join(folder, "Makefile")).split(/^(?=[^\t\r\n])/m);
  const lines = rules.find((rule) => rule.startsWith(`${target}:`))?.match(/(?<=^\t[@-]*)[^@-].*/gm) ?? [];
  const commands = lines.flatMap((line) => commandsOf(line.replaceAll("$$", "$"), folder));
  return commands.flatMap((command) => (/\bmake\b/.test(command.text) ? [] : fixersFor(command, checkout)));
}

const ONLY_REPORTS = /^--(?:check(?:-only)?|diff|list-different|no-fix|exit-non-zero-on-fix|output-format=.*)$/;

/** For each tool, its arguments for mending, from those for checking. */
const FIXERS: Record<string, (args: string[]) => string[] | undefined> = {
  ruff: (args) => (args[0] === "format" ? args : ["check", "--fix", ...args.slice(args[0] === "check" ? 1 : 0)]),
  black: (args) => args,
  isort: (args) => args.filter((word) => word !== "-c"),
  eslint: (args) => ["--fix", ...args],
  prettier: (args) => ["--write", ...args.filter((word) => !/^-[cl]$/.test(word))],
  biome: ([verb = "", ...rest]) => [verb === "ci" ? "check" : verb, "--write", ...rest],
  oxlint: (args) => ["--fix", ...args],
  stylelint: (args) => ["--fix", ...args],
  // `-s` asks for more than plain formatting.
  gofmt: (args) => [...args.filter((word) => word === "-s"), "-w", "."],
  gofumpt: () => ["-w", "."],
  goimports: () => ["-w", "."],
  "golangci-lint": (args) => [...args, "--fix"],
  cargo([verb, ...rest]) {
    if (verb === "clippy") return ["clippy", "--fix", "--allow-dirty", "--allow-staged", ...rest];
    return verb === "fmt" ? ["fmt", ...rest.filter((word) => word !== "--")] : undefined;
  },
};

/** The command that mends what this one checks, started in the same way. */
function fixerOf(argv: string[]): string[] | undefined {
  const toolOf = (word = "") => word.replace(/^.*\/|(?<=.)@.*$/g, "");
  const at = argv.findIndex(
    (word, index) => Object.hasOwn(FIXERS, toolOf(word)) && !/^--(?:with|from)$/.test(argv[index - 1] ?? ""),
  );
  const args = FIXERS[toolOf(argv[at])]?.(argv.slice(at + 1).filter((word) => !ONLY_REPORTS.test(word)));
  return at >= 0 && args ? [...argv.slice(0, at + 1), ...args] : undefined;
}
