import { matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { unformatted } from "../files.ts";

const MEND = ["npx", "prettier", "--write"];
const LISTS = /\bprettier\b[^&;|]{0,300} (?:-l|--list-different)\b[^&;|]{0,1000}$/;

export const prettier: Format = {
  tool: "Prettier",
  ecosystem: "JavaScript",
  cues: ["Code style issues", "Checking formatting...", ".js", ".ts", ".md", ".yml", ".yaml", ".css"],
  read: (lines, command) => [
    ...listed(lines, command),
    // Its other warnings are sentences.
    ...matches(lines, /^\[warn\] (?!Code style|Ignored |\S+ is deprecated)(\S.*\.\w+|\S+)$/).map(
      ({ head, groups: [path] }) => unformatted("Prettier", path, [head], MEND),
    ),
  ],
};

/** With `--list-different` it prints bare names, so only the command tells whose they are. A script's runner echoes it. */
function listed(lines: OutputLine[], command: string): Reported[] {
  const echo = lines.findLastIndex(({ message }) => /^[$>] /.test(message));
  if (!LISTS.test(lines[echo]?.message ?? command)) return [];
  return matches(lines.slice(echo + 1), /^[^\s:]+\.\w+$/).map(({ head }) =>
    unformatted("Prettier", head.message, [head], MEND),
  );
}
