import { blocks, matches } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { placeAt } from "../../places.ts";
import { reasonsIn } from "./test-output.ts";

const RESULT = /^\d+\/\d+ (.*?\S) +(OK|SKIP|EXPECTEDFAIL|FAIL|TIMEOUT|ERROR|UNEXPECTEDPASS) +[\d.]+s(?: +(\S.*))?$/;

export const meson: Format = {
  tool: "Meson",
  ecosystem: "C and C++",
  cues: ["meson.build:", "Summary of Failures:", "meson-logs"],
  read(lines) {
    const errors = matches(lines, /^(\S*meson\.build):(\d+):\d+: ERROR: (.+)/).map(
      ({ groups: [path, line, error], lines: block }): Reported => ({
        category: error.includes("not found") ? "dependency" : "configuration",
        error,
        place: placeAt(path, line),
        block,
      }),
    );
    const tests = new Map<string, Reported[]>();
    for (const { head, groups, body, lines: block } of blocks(lines, RESULT, /^Summary of Failures:|^Ok: /)) {
      const [name, status, ending] = groups;
      if (tests.has(name) || /^(?:OK|SKIP|EXPECTED)/.test(status)) continue;
      const failures = reasonsIn(body.filter(({ message }) => !message.startsWith(">>> "))).map(
        ({ subject, error, shown = [], ...reason }): Reported => ({
          category: status === "TIMEOUT" ? "timeout" : "test",
          subject: subject ?? name,
          error: error || ending || status,
          ...reason,
          block,
          shown: [head, ...shown],
          reproduce: ["meson", "test", "--print-errorlogs", name.replace(/^.* \/ /, "")],
        }),
      );
      tests.set(name, failures);
    }
    return [...errors, ...[...tests.values()].flat()];
  },
};
