import { blocks, joined, matches } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { placeAt } from "../../places.ts";

const FAILURE = /^(?:(.+?):(\d+)|unknown file): Failure$|^(.+?)\((\d+)\): error: (.*)/;

export const googleTest: Format = {
  tool: "GoogleTest",
  ecosystem: "C and C++",
  cues: ["[  FAILED  ] "],
  read(lines) {
    const failed = new Set(
      matches(lines, /^\[ {2}FAILED {2}\] ([^\s,]+)(?:[\s,].*)? \(\d+ ms\)$/).map(({ groups: [name] }) => name),
    );
    return blocks(lines, /^\[ RUN {6}\] (\S+)/, /^\[ +(?:OK|FAILED|SKIPPED) +\]/).flatMap(
      ({ head, groups: [name], body, lines: block }): Reported[] => {
        const [failure] = blocks(body, FAILURE, /^$|^Google Test trace:|^Stack trace:/);
        if (!failure || !failed.has(name)) return [];
        const [path, line, windowsPath, windowsLine, text] = failure.groups;
        const error = `${text} ${joined(failure.body)}`.trim();
        return [
          {
            category: "test",
            subject: name,
            test: /^(?:Unknown )?C\+\+ exception/.test(error) ? "exception" : "assertion",
            error,
            place: placeAt(path || windowsPath, line || windowsLine),
            block,
            shown: [head, ...failure.lines],
            advice: `Run the test program with \`--gtest_filter=${name}\`.`,
          },
        ];
      },
    );
  },
  passed: /^\[ {7}OK \] /,
};
