import { blocks, joined, outcomes } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { commandsIn } from "../../launch.ts";
import { errorIn, failedFile, failedTest, namePattern } from "./errors.ts";

export const mocha: Format = {
  tool: "Mocha",
  ecosystem: "JavaScript",
  precedence: "low",
  cues: [" failing", "Exception during run: "],
  read: (lines, command) => [
    ...blocks(lines, /^Exception during run: (.*)/, /^$/).map(({ head, body, groups: [message] }) =>
      failedFile(head, [{ ...head, message }, ...body]),
    ),
    ...withCommands(mochaFailures(lines), commandsIn(command, lines)),
  ],
  count: (message) => (/^\d+ (?:passing|failing|pending)(?: \(\w+\))?$/.test(message) ? outcomes(message) : undefined),
};

/** Mocha names no file, and is often told on its command line which to load, and how. */
function withCommands(failures: Reported[], commands: string[]): Reported[] {
  const [only, ...others] = commands.flatMap(
    (command) => /(?:^| )mocha((?: [\w./*{},=@:'"-]+)*)$/.exec(command)?.[1] ?? [],
  );
  const given = others.length > 0 ? [] : (only?.replace(/['"]/g, "").split(" ").slice(1) ?? []);
  return failures.map((failure) => {
    const title = failure.subject?.replace(/ ?"(?:before|after) (?:all|each)" hook.*/, "");
    return { ...failure, reproduce: title ? ["npx", "mocha", ...given, "--grep", namePattern(title)] : undefined };
  });
}

/** A title has a line for each suite, and ends with a colon. */
export function mochaFailures(lines: OutputLine[]): Reported[] {
  return blocks(lines, /^\d+ failing$/, /^\d+ passing\b|^\(Results\)$/).flatMap((section) =>
    blocks(section.body, /^\d+\)(?: |$)/, endsTest).flatMap(({ head, lines: block }) => {
      const end = block.slice(0, 12).findIndex(({ message }) => message.endsWith(":")) + 1;
      if (end === 0) return [];
      const subject = joined(block.slice(0, end), end).replace(/^\d+\) ?|:$/g, "");
      const failure = failedTest(head, block.slice(end));
      // Mocha adds its own diff below one that the message may hold already.
      const diff = block.findIndex(({ message }) => message === "+ expected - actual");
      return { ...failure, subject, block, error: diff < 0 ? failure.error : errorIn(block.slice(end, diff)) };
    }),
  );
}

/** A message of several lines is indented on its first alone, so only what follows the stack ends a failure. */
function endsTest({ message, indent }: OutputLine): boolean {
  return indent === 0 && /^(?:npm |-{5}|={5}|error Command|ELIFECYCLE|make)/.test(message);
}
