import { blocks, firstMatch, groupsOf, matches } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { explained } from "../actions/known-errors.ts";
import { lastThatEnded } from "./ending.ts";

const MAX_TRACE_LINES = 60;
const REJECTED = /^! \[(?:remote )?rejected\] .*-> (\S+) \((.+)\)$/;

export const git: Format = {
  tool: "Git",
  ecosystem: "Scripts",
  precedence: "low",
  cues: ["fatal: ", "rejected]", "nothing to commit", "CONFLICT ("],
  read(lines) {
    const remote = matches(
      lines,
      /^remote: (?:error: )?(GH\d+: .+|Permission to .+|Write access .+|Repository not found.*|Invalid username .+)/,
    ).at(-1);
    const ends = blocks(
      lines,
      /^! \[(?:remote )?rejected\] |^fatal: (?!\[)|^CONFLICT \(/,
      ({ message }) =>
        !/^(?:hint:|error: (?:failed to push|could not apply)|Could not apply|Auto-merging|Automatic merge|Recorded preimage)/.test(
          message,
        ),
    );
    const idle = matches(lines, /^nothing to commit/).filter(
      ({ at }) => !lines.slice(at + 1, at + 9).some(({ message }) => message),
    );
    // A script that wraps Git may go on to a trace of its own, but not to more work.
    const conflicts = ends.filter(
      ({ head }) =>
        head.message.startsWith("CONFLICT (") && (lines.at(-1)?.number ?? 0) - head.number < MAX_TRACE_LINES,
    );
    return (conflicts.length > 0 ? conflicts.slice(0, 1) : lastThatEnded([...ends, ...idle], lines)).map(
      ({ head }): Reported => {
        const [branch, why] = groupsOf(head.message, REJECTED) ?? [];
        const error = remote?.groups[0] ?? (branch ? `push to ${branch} was rejected (${why})` : head.message);
        return {
          category: "configuration",
          error,
          ...explained(error),
          block: [...(remote?.lines ?? []), head],
          weak:
            branch || (conflicts.length > 0 && firstMatch(lines, /could not apply|Automatic merge failed/i))
              ? undefined
              : "logged",
        };
      },
    );
  },
};
