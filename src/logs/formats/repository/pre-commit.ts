import { type Block, blocks, firstMatch, joined, matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { firstPlace, ownPath } from "../../places.ts";

const RESULT = /^(?:\S.*?)\.{3}(?:\([^)]*\))?(Passed|Failed|Skipped)$/;
const END = /^pre-commit hook\(s\) made changes|^All changes made by hooks|^Hooks made changes|^hint: Some hooks made/;
const FIELD = /^- (?:hook id|exit code|duration|files were modified)/;
const MAX_NAMED_FILES = 3;

/** A hook that runs one of `tools` is left to that tool's format. prek prints the same. */
export function preCommit(tools: Format[]): Format {
  return {
    tool: "pre-commit",
    ecosystem: "Hooks and scripts",
    precedence: "lowest",
    cues: ["- hook id: "],
    read(lines, command) {
      const changed = matches(lines, /^diff --git a\/(\S+) /).map(({ groups: [path] }) => path);
      const failed = blocks(lines, RESULT, END).filter(({ groups: [result] }) => result === "Failed");
      const rewriting = failed.filter(({ body }) => firstMatch(body, /^- files were modified/));
      const stage = /--hook-stage[ =][\w-]+/.exec(command)?.[0].split(" ") ?? [];
      const program = /\bprek\b/.test(command) ? "prek" : "pre-commit";
      const run = (...id: string[]) => [program, "run", ...id, ...stage, "--all-files"];
      return failed.flatMap((hook) => {
        const [id] = firstMatch(hook.body, /^- hook id: (\S+)/) ?? [];
        if (!id) return [];
        const output = hook.body.filter(({ message }) => !FIELD.test(message));
        const common = { category: "lint", subject: `hook ${id}`, reproduce: run(id) } as const;
        // The diff does not say which hook made which change.
        if (rewriting.includes(hook))
          return { ...common, ...rewrote(hook, output, changed), reproduce: rewriting.length > 1 ? run() : run(id) };
        const inner = readWith(tools, output, id);
        if (inner.some(({ weak }) => !weak)) return [];
        return { ...common, error: inner[0]?.error ?? joined(output, 3), place: firstPlace(output), block: hook.lines };
      });
    },
  };
}

function readWith(tools: Format[], output: OutputLine[], id: string): Reported[] {
  const text = output.map((line) => line.text).join("\n");
  return tools.filter(({ cues }) => cues.some((cue) => text.includes(cue))).flatMap(({ read }) => read(output, id));
}

/** Its block is its heading alone, since the hook may go on to list what it could not mend. */
function rewrote(hook: Block, output: OutputLine[], changed: string[]): Pick<Reported, "error" | "block" | "shown"> {
  const named = matches(output, /^(?:Fixing|reformatted|Rewriting) (\S+)$/).map(({ groups: [path] }) => ownPath(path));
  const files = named.length > 0 ? named : changed;
  const more = files.length > MAX_NAMED_FILES ? ` and ${files.length - MAX_NAMED_FILES} more` : "";
  const error = `modified ${files.slice(0, MAX_NAMED_FILES).join(", ") || "files"}${more}; run it and commit the result`;
  return { error, block: [hook.head], shown: hook.lines };
}
