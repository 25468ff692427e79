import { groupsOf, matches } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { placeAt } from "../../places.ts";
import { lastThatEnded } from "./ending.ts";

const ERROR =
  /^(\S*(?:sh|\.bash)): (?:line )?(\d+): (.*(?:: (?:command )?not found|parameter null or not set|Argument list too long|cannot execute.*|unbound variable|parameter not set|Permission denied|No such file or directory|[Ss]yntax error.*|unexpected EOF.*|[Bb]ad substitution|ambiguous redirect|can't cd to .*))$/;
const FILE_COMMAND =
  /^((?:cp|mv|rm|ls|cat|chmod|mkdir|ln|sed|tar|unzip|stat)(?: \(child\))?: .*(?:No such file or directory|Permission denied|File exists|cannot find or open .*))$/;

export const shell: Format = {
  tool: "Shell",
  ecosystem: "Scripts",
  precedence: "low",
  cues: ["sh: ", "No such file or directory", "Permission denied", "File exists", "cannot find or open"],
  read: (lines) => [
    ...lastThatEnded(matches(lines, ERROR), lines).map(({ groups: [script, line, error], lines: block }): Reported => {
      const [program] = groupsOf(error, /^(\.\/\S+): Permission denied$/) ?? [];
      // The runner's copy of a step's script is not in the repository.
      const isOwn = script.includes(".") && !/_temp|^\/tmp|\/bin\//.test(script);
      const mend = program ? ["git", "update-index", "--chmod=+x", program] : undefined;
      return {
        category: "configuration",
        error,
        place: isOwn ? placeAt(script, line) : undefined,
        block,
        mend,
        advice: error.endsWith(": not found")
          ? "Install that program in an earlier step, or add its folder to `PATH`."
          : undefined,
        weak: "logged",
      };
    }),
    ...lastThatEnded(matches(lines, FILE_COMMAND), lines).map(
      ({ groups: [error], lines: block }): Reported => ({ category: "configuration", error, block, weak: "logged" }),
    ),
  ],
};
