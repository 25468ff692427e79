import { blocks, firstMatch, matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { gravest } from "./advisories.ts";

/** These say only that a script failed. */
const PASSED_ON = /^ERR_PNPM_RECURSIVE_(?:RUN_FIRST_FAIL|FAIL)$/;
const CHANGE = /^(?:- |\* \d+ dependenc(?:ies were|y was) )(.*)/;
const MENDS: [codes: RegExp, command: string[]][] = [
  [
    /OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH|LOCKFILE_MISSING|NO_LOCKFILE/,
    ["pnpm", "install", "--no-frozen-lockfile"],
  ],
  [/IGNORED_BUILDS/, ["pnpm", "approve-builds"]],
];

export const pnpm: Format = {
  tool: "pnpm",
  ecosystem: "JavaScript",
  cues: ["ERR_PNPM_", "│ Vulnerable versions"],
  read: (lines) => [...coded(lines), ...audit(lines)],
};

function coded(lines: OutputLine[]): Reported[] {
  const isEnd = (line: OutputLine, head: OutputLine) => line.number > head.number + 12;
  return blocks(lines, /^(?:\[|Error: )?(ERR_PNPM_\w+)\]?(?:\s+(.*)|$)/, isEnd).flatMap(
    ({ lines: block, body, groups: [code, said] }) => {
      // Version 12 draws a chain of causes below the code.
      const text = said || (matches(body, /^(?:×|╰─▶) (.*)/).at(-1)?.groups[0] ?? "");
      if (PASSED_ON.test(code) || /Command failed with|failed in /.test(text)) return [];
      const [detail] = /OUTDATED/.test(code) ? (firstMatch(block, CHANGE) ?? []) : [];
      return {
        category: /NO_SCRIPT|RECURSIVE|NO_PKG_MANIFEST|NO_IMPORTER|BAD_PM/.test(code) ? "configuration" : "dependency",
        error: `${code}: ${detail ? `${text.replace(/\.$/, "")}: ${detail}` : text}`,
        block,
        mend: MENDS.find(([codes]) => codes.test(code))?.[1],
      };
    },
  );
}

function audit(lines: OutputLine[]): Reported[] {
  const advisories = blocks(lines, /^│ (critical|high|moderate|low) +│ (.*)│$/, /^└/).map(
    ({ lines: block, groups: [level, start] }) => {
      const wrapped = blocks(block, /^│ \w/, /^├/)[0]?.body.map(({ message }) => message.replaceAll("│", "")) ?? [];
      const [name = ""] = firstMatch(block, /^│ Package +│ (\S+)/) ?? [];
      return { name, level, title: [start, ...wrapped].join(" "), block };
    },
  );
  return gravest(advisories, ["pnpm", "audit"]);
}
