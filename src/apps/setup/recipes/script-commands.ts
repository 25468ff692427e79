import { posix } from "node:path";
import { splitRun } from "../../../playbook/split-run.ts";

/** One command of a script, and where it runs. One that needs a shell has that shell in `argv`, and `text` inside it. */
export interface ScriptCommand {
  argv: string[];
  text: string;
  folder: string;
  needsShell?: boolean;
}

/** From such a line on, the lines of a script depend on one another and cannot be taken apart. */
const ONE_PIECE = /^\s*(?:if|for|while|case|export|function)\b|^\s*\w+=\S*(?:\$\(|\s*$)|<<|[{|(]\s*$|&&\s*$/m;
const FOLDER_OPTION = /^(?:--prefix|--dir|--cwd|--directory|-C)$/;
const TAKES_FOLDER = /^(?:npm|pnpm|yarn|go|make|uv|poetry)$/;

export function commandsOf(script: string, start: string): ScriptCommand[] {
  const lines = script
    .replace(/\\\r?\n\s*/g, " ")
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line) => /^[^#]/.test(line));
  const compound = lines.findIndex((line) => ONE_PIECE.test(line));
  const plain = compound < 0 ? lines : lines.slice(0, compound);
  const commands: ScriptCommand[] = [];
  let folder = start;
  for (const line of plain) {
    const parts = line
      .replace(/(?<!\s)\s+#[^'"]{0,500}$/, "")
      .split(/(?:(?<!\s)\s+)?&&\s*/)
      .map((text) => ({ text, argv: wordsOf(text) }));
    if (parts.some(({ argv }) => argv.length === 0)) {
      commands.push(inShell(line, folder));
      continue;
    }
    for (const { text, argv } of parts) {
      if (argv[0] === "cd") folder = posix.join(folder, argv[1] ?? "", ".");
      else commands.push(inOwnFolder({ argv, text, folder }));
    }
  }
  if (compound < 0) return commands;
  const settings = plain.filter((line) => /^(?:set|source|\.) /.test(line));
  return [...commands, inShell([...settings, ...lines.slice(compound)].join("\n"), folder)];
}

/** The commands that a script mentions, roughly: enough to tell which tools it runs. */
export function piecesOf(script: string): string[] {
  return script
    .split(/\$\(|[\n;|&`)]/)
    .map((piece) => piece.replace(/^\s*(?:(?:if|then|else|do|!) +)+|\s\d?>.*/g, "").trim())
    .filter((piece) => /\w/.test(piece));
}

/** None when only a shell could make sense of it. */
export function wordsOf(text: string): string[] {
  if (/[*?()]|(?:^|\s)~|^! /.test(text.replace(/'[^']*'|"[^"]*"/g, "")) || /"[^"$`]*[$`][^"]*"/.test(text)) return [];
  return splitRun(text, () => {});
}

function inShell(text: string, folder: string): ScriptCommand {
  return { argv: ["bash", "-ec", text], text, folder, needsShell: true };
}

/** `npm --prefix web test` is `npm test` in web. */
function inOwnFolder(command: ScriptCommand): ScriptCommand {
  const { argv, folder } = command;
  const at = argv.findIndex((word) => FOLDER_OPTION.test(word));
  if (at < 0 || !TAKES_FOLDER.test(argv[0] ?? "") || argv.slice(0, at).includes("--")) return command;
  const rest = argv.toSpliced(at, 2);
  return { argv: rest, text: rest.join(" "), folder: posix.join(folder, argv[at + 1] ?? "", ".") };
}
