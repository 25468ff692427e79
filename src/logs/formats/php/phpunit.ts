import { amount, blocks, joined, outOf, testEnding } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { firstPlace } from "../../places.ts";

const SECTION = /^There (?:was|were) \d+ (.+?)s?:$/;
const FRAME = /^\S+\.php:\d+$/;

export const phpunit: Format = {
  tool: "PHPUnit",
  ecosystem: "PHP",
  cues: ["There was 1 ", "There were ", " ✘ "],
  read: (lines) => {
    const listed = listedIn(lines);
    return listed.length > 0 ? listed : inTestDox(lines);
  },
  count: (message) =>
    /^Tests: \d+, Assertions|^OK \(\d+ test/.test(message)
      ? outOf(
          amount(message, /^(?:Tests: |OK \()(\d+)/g),
          amount(message, /(?:Failures|Errors): (\d+)/g),
          amount(message, /(?:Skipped|Incomplete): (\d+)/g),
        )
      : undefined,
};

function listedIn(lines: OutputLine[]): Reported[] {
  return blocks(lines, SECTION, /^--$|^(?:FAILURES|ERRORS|WARNINGS)!$|^OK\b/).flatMap(
    ({ body: section, groups: [kind] }) =>
      blocks(section, /^\d+\) (([\w\\]+::\w+).*|Error|Warning)$/).flatMap(
        ({ lines: block, body, groups: [title, method] }) => {
          if (/skipped|incomplete/.test(kind)) return [];
          return {
            category: "test",
            subject: method ? title.replace(/( with data set (?:#\d+|".*?")) \(.*/, "$1") : undefined,
            test: kind === "error" ? "exception" : "assertion",
            ...reasonIn(body, method ? 1 : 2),
            block,
            reproduce: method ? ["vendor/bin/phpunit", "--filter", method.replace(/^.*\\/, "")] : undefined,
            // Risky tests and warnings fail a run only if it is set up that way.
            weak: kind === "error" || kind === "failure" ? undefined : "warning",
          };
        },
      ),
  );
}

/** `--testdox` turns a test's name into a sentence, and draws a bar beside its error. */
function inTestDox(lines: OutputLine[]): Reported[] {
  return blocks(lines, /^✘ (.*?)(?: \[?[\d.]+ ms\]?)?$/, /^(?![│┐├┴╵])/).flatMap(
    ({ lines: block, body, groups: [name] }) => {
      const { error, place } = reasonIn(
        body.map((line) => ({ ...line, message: line.message.slice(1).trim() })),
        1,
      );
      if (!place) return [];
      return { category: "test", subject: name, test: testEnding(error), error, place, block };
    },
  );
}

function reasonIn(body: OutputLine[], most: number): Pick<Reported, "error" | "place"> {
  const text = body.filter(({ message }) => !FRAME.test(message) && !/^(?:---|\+\+\+|@@) /.test(message));
  const differences = text.filter(({ message }) => /^[-+]/.test(message));
  return {
    error: `${joined(text, most)} ${joined(differences, 4)}`.trim(),
    place: firstPlace(body.filter(({ message }) => FRAME.test(message))),
  };
}
