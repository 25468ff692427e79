import { blocks, groupsOf, joined, matches, outOf, testEnding } from "../../blocks.ts";
import type { Format } from "../../format.ts";
import { placeAt } from "../../places.ts";

/** VSTest, then Microsoft.Testing.Platform. */
const FAILED = /^Failed (\S.*?) \[[^[\]]*\d ?m?[sm]\]$|^failed (\S.*?) \((?:\d+[hms]+ ?)+\)$/;
const NEXT =
  /^(?:Passed|Skipped|passed|skipped) \S|^(?:Failed|Passed)! |^Test [Rr]un |^Results File:|^\[xUnit\.net |^Total tests:/;
const TOTALS = /^(?:Passed|Failed)! +- Failed: +(\d+), Passed: +\d+, Skipped: +(\d+), Total: +(\d+)/;

export const dotnetTest: Format = {
  tool: "dotnet test",
  ecosystem: ".NET",
  cues: ["Error Message:", "Test run summary: Failed"],
  read: (lines) =>
    blocks(lines, FAILED, NEXT).map(({ head, groups, body, lines: block }) => {
      const subject = groups.join("");
      const end = body.findIndex(({ message }) => /^Stack Trace:|^at \S+\(|^Standard Output/.test(message));
      const stated = body
        .slice(0, end < 0 ? undefined : end)
        .filter(({ message }) => !/^Error Message:|^from \S+\.dll/.test(message));
      const error = joined(stated).replace(/^Test method \S+ threw exception: /, "");
      const [frame] = matches(body, /^at .* in (?!\/_\/)(.+):(?:line )?(\d+)$/);
      return {
        category: "test",
        subject,
        test: testEnding(error),
        error,
        place: frame && placeAt(frame.groups[0], frame.groups[1]),
        block,
        shown: [head, ...stated.slice(0, 8), ...(frame?.lines ?? [])],
        reproduce: /^[\w.+]+(?:\(|$)/.test(subject)
          ? ["dotnet", "test", "--filter", `FullyQualifiedName~${subject.replace(/\(.*/, "")}`]
          : undefined,
      };
    }),
  count(message) {
    const [failed, skipped, total] = groupsOf(message, TOTALS) ?? [];
    return total ? outOf(Number(total), Number(failed), Number(skipped)) : undefined;
  },
  passed: /^Passed \S.* \[[^[\]]*\d ?m?s\]$/,
};
