import { blocks, firstMatch, joined, matches } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { ownPath } from "../../places.ts";
import { buildError } from "./build-error.ts";

const STATED =
  /^ERROR: (No matching distribution found for .*|Package '.*' requires a different Python.*|Could not open requirements file.*|Invalid requirement: .*|Could not install packages due to .*|THESE PACKAGES DO NOT MATCH THE HASHES[^.]*|.* does not appear to be a Python project.*|Directory .* is not installable.*)/;
const PACKAGE = /^(?:Collecting|Processing|Obtaining|Building (?:wheel|editable) for) (\S+)/;

export const pip: Format = {
  tool: "pip",
  ecosystem: "Python",
  cues: ["ERROR: ", "subprocess-exited-with-error"],
  read(lines) {
    const conflicts = blocks(lines, /^The conflict is caused by:$/, /^$|^To fix this/).map(
      ({ lines: block, body }): Reported => ({
        category: "dependency",
        error: `conflicting requirements: ${body
          .map(({ message }) => message)
          .slice(0, 4)
          .join("; ")}`,
        block,
      }),
    );
    const stated = matches(lines, STATED).map(
      ({ head, groups: [error] }): Reported => ({
        category: /^Could not open|^Directory|Python project/.test(error) ? "configuration" : "dependency",
        error,
        block: [head],
      }),
    );
    const found = unreachable(lines, stated) ?? [...conflicts, ...stated];
    return found.length > 0 ? found : failedBuilds(lines);
  },
};

/** When the index does not answer, pip goes on to say that the package has no versions. */
function unreachable(lines: OutputLine[], stated: Reported[]): Reported[] | undefined {
  const [last] = matches(
    lines,
    /^WARNING: Retrying \(Retry\(total=0,[^)]*\)\) after connection broken by '(\w+)\((?:.*?>[:,] ([^'"]*))?/,
  ).slice(-1);
  if (!last || !stated[0] || !firstMatch(lines, /\(from versions: none\)$/)) return undefined;
  const [kind, reason] = last.groups;
  return [
    {
      category: "dependency",
      error: `the package index did not answer: ${kind} ${reason}`,
      block: [last.head, ...stated[0].block],
    },
  ];
}

function failedBuilds(lines: OutputLine[]): Reported[] {
  const packages = blocks(lines, PACKAGE).filter(({ body }) => firstMatch(body, /^╰─> \[\d+ lines of output\]/));
  return packages.flatMap(({ body, groups: [name] }) =>
    blocks(body, /^╰─> \[\d+ lines of output\]/, /^\[end of output\]/)
      .slice(-1)
      .map(({ lines: block, body: output }) => {
        const reason = buildError(output);
        return {
          category: "dependency",
          subject: `building ${ownPath(name)}`,
          error: joined(reason),
          block,
          shown: reason,
        };
      }),
  );
}
