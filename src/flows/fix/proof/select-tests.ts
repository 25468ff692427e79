import { posix } from "node:path";
import { ownNameOf } from "./compare-runs.ts";

/** Some of a check's tests. `file` starts at the recipe's folder. */
export interface Selection {
  file?: string;
  tests?: string[];
}

interface Runner {
  /** Fits the command, or the package script that it calls. */
  sign: RegExp;
  /** The name reaches the runner inside one argument that starts with an option, so it can never be one itself. */
  select(selection: { file?: string; tests: string[] }): string[];
}

/** As a pattern in which nothing is special: each sign stands for any character. */
const pattern = (test: string) => test.replace(/[^\p{L}\d_ /-]/gu, ".");
const anyOf = (tests: string[]) => tests.map(pattern).join("|");
const wordsOf = (tests: string[]) => [...new Set(tests.flatMap((test) => /\w+/.exec(test)?.[0] ?? []))];
const option = (name: string, value: string) => (value ? [`${name}=${value}`] : []);
const operand = (path: string | undefined) => (path ? [`./${path}`] : []);
const byName =
  (name: string): Runner["select"] =>
  ({ file, tests }) => [...option(name, anyOf(tests)), ...operand(file)];

const RUNNERS: Runner[] = [
  { sign: /\bpytest\b/, select: ({ file, tests }) => [...option("-k", wordsOf(tests).join(" or ")), ...operand(file)] },
  { sign: /\b(?:vitest|jest)\b/, select: byName("--testNamePattern") },
  { sign: /\b(?:node|tsx)\b.{0,500} --test\b/, select: byName("--test-name-pattern") },
  { sign: /\bmocha\b/, select: byName("--grep") },
  { sign: /\brspec\b/, select: byName("--example-matches") },
  {
    sign: /\bgo test\b/,
    select: ({ file, tests }) => [...operand(file && posix.dirname(file)), ...option("-run", anyOf(tests))],
  },
  { sign: /\bcargo test\b/, select: ({ tests }) => (tests.length === 1 ? wordsOf(tests) : []) },
  {
    sign: /\bmvnw?\b.{0,500}\b(?:test|verify)\b/,
    select: ({ file, tests }) => [
      `-Dtest=${/\w+/.exec(posix.basename(file ?? ""))?.[0] ?? "*"}#${wordsOf(tests).join("+") || "*"}`,
    ],
  },
];

interface Project {
  /** The package scripts that a command calls. */
  scriptsOf(argv: string[]): string[];
  /** Whether a word names a file or a folder of the repository. */
  isPath(word: string): boolean;
}

/** The steps that run only the selected tests, or undefined when no step is a runner that we can ask for that. */
export function selectTests(
  steps: string[][],
  { file, tests = [] }: Selection,
  project: Project,
): string[][] | undefined {
  const selection = { file, tests: tests.map(ownNameOf) };
  for (const [index, argv] of [...steps.entries()].reverse()) {
    // What follows a shell's script would be that script's arguments, not the runner's.
    if (/^(?:ba|da|z)?sh$/.test(posix.basename(argv[0] ?? ""))) continue;
    const scripts = project.scriptsOf(argv);
    const runner = RUNNERS.find(({ sign }) => [argv.join(" "), ...scripts].some((text) => sign.test(text)));
    const added = runner?.select(selection) ?? [];
    if (added.length === 0) continue;
    const isOperand = (word: string, at: number) =>
      at > 0 &&
      project.isPath(word.replace(/\/?\.\.\.$/, "")) &&
      !TAKES_PATH.test(argv[at - 1] ?? "") &&
      word !== "test";
    const kept = file && scripts.length === 0 ? argv.filter((word, at) => !isOperand(word, at)) : argv;
    const separator = argv[0] === "npm" && !argv.includes("--") ? ["--"] : [];
    // Earlier steps may build the code or fill a database.
    return [...steps.slice(0, index), [...kept, ...separator, ...added]];
  }
  return undefined;
}

const TAKES_PATH =
  /^(?:-[cCmpr]|--(?:config|cov|rootdir|ignore|import|require|dir|directory|project)|node|python[\d.]*)$/;
