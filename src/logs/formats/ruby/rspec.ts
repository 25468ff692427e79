import { amount, type Block, blocks, joined, matches, outOf } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { firstPlace, ownPath } from "../../places.ts";
import { categoryOf } from "./ruby.ts";

const CLASS = /^[A-Z][\w:]*:$/;
const FRAME = /^# (?:\.?\/|[A-Z]:)/;

export const rspec: Format = {
  tool: "RSpec",
  ecosystem: "Ruby",
  cues: ["Failure/Error:", "Failed examples:"],
  read: (lines) => [...failedExamples(lines), ...failedLoads(lines)],
  count: (message) =>
    /^\d+ examples?, \d+ failure/.test(message)
      ? outOf(
          amount(message, /^(\d+)/g),
          amount(message, /\b(\d+) (?:failure|error)/g),
          amount(message, /\b(\d+) pending/g),
        )
      : undefined,
};

/** Pending examples are listed in the same way, under another heading. */
function failedExamples(lines: OutputLine[]): Reported[] {
  const ids = new Map(matches(lines, /^rspec '?(\S+?)'? # (.*)/).map(({ groups: [id, name] }) => [name, ownPath(id)]));
  return blocks(lines, /^Failures:$/, /^Finished in |^Top \d+ slowest/).flatMap(({ body }) =>
    blocks(body, /^\d+\) (.*)/).map((block) => {
      const name = block.groups[0].replace(/ FIXED$/, "");
      const id = ids.get(name);
      const { isException, ...reason } = reasonIn(block);
      return {
        ...reason,
        category: "test",
        subject: name,
        test: isException ? "exception" : "assertion",
        reproduce: ["bundle", "exec", "rspec", ...(id ? [id] : ["-e", name])],
      };
    }),
  );
}

function failedLoads(lines: OutputLine[]): Reported[] {
  const start = /^An error occurred (?:while loading (\S+)\.(?: |$)|in an? (`.*` hook))/;
  return blocks(lines, start, /^Finished in |^No examples found/).map((block) => {
    const { error, place } = reasonIn(block);
    const category = categoryOf(error) ?? "test";
    return { category, subject: ownPath(block.groups[0]) || block.groups[1], error, place, block: block.lines };
  });
}

/** The statement that failed comes first. If it takes several lines, a blank one follows it. */
function reasonIn({ lines: block, body }: Block) {
  const start = body.findIndex(({ message }) => /\bFailure\/Error:/.test(message));
  const isLong = body[start]?.message.endsWith("Failure/Error:");
  const rest = body.slice(isLong ? body.findIndex(({ message }, at) => at > start && message === "") : start + 1);
  const end = rest.findIndex(
    ({ message }) => FRAME.test(message) || /^\(compared using|^Diff:|^Shared Example/.test(message),
  );
  const text = rest.slice(0, end < 0 ? undefined : end).filter(({ message }) => message !== "");
  const isException = CLASS.test(text[0]?.message ?? "");
  const place = firstPlace(body.filter(({ message }) => FRAME.test(message)));
  return { error: joined(text, isException ? 2 : 4), place, block, isException };
}
