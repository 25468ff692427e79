// A format that is only a pattern is data. Ours and those in a playbook's `matchers` are read in the same way.
import { blocks, type End, joined } from "./blocks.ts";
import type { Format, OutputLine, Reported } from "./format.ts";
import { ownPath, placeAt } from "./places.ts";

/**
 * Its patterns are for a line less its indent, and may have the groups `error`, `subject`, `path` and `line`. Its texts
 * may use any group as `{name}`, and the lines below the match as `{below}`.
 */
export interface Matcher extends Pick<Reported, "category" | "test" | "weak" | "advice"> {
  matches: RegExp;
  /** A heading that must stand above it, such as a file's name. */
  under?: RegExp;
  /** Ends the lines that belong to it. Without this it is one line. */
  until?: End;
  /** One of those lines must match this. */
  detail?: RegExp;
  /** Some line of the output must match this. */
  when?: RegExp;
  /** No line of the output may match this. */
  unless?: RegExp;
  only?: "first" | "last";
  /** By default, the group `subject`, or else `path`. */
  subject?: string;
  error?: string;
  reproduce?: string;
  mend?: string;
}

type Values = Record<string, string | undefined>;

/** Tools of one ecosystem, a row for each shape of failure. A tool may have several rows, and a `read` elsewhere too. */
export function formatsOf(
  ecosystem: Format["ecosystem"],
  rows: (Matcher & Pick<Format, "tool" | "cues" | "precedence">)[],
): Format[] {
  return rows.map((row) => ({ ...row, ecosystem, read: (lines) => readMatches(row, lines) }));
}

export function readMatches(matcher: Matcher, lines: OutputLine[]): Reported[] {
  const { matches, under, until = () => true, detail, when, unless, only } = matcher;
  const has = (pattern: RegExp) => lines.some(({ message }) => pattern.test(message));
  if ((when && !has(when)) || (unless && has(unless))) return [];
  const sections = under ? blocks(lines, under) : [{ head: undefined, body: lines }];
  const found = sections.flatMap(({ head: heading, body: section }) =>
    blocks(section, matches, until).flatMap(({ head, body, lines: block }) => {
      const detailed = detail && body.find(({ message }) => detail.test(message));
      if (detail && !detailed) return [];
      const values = { ...valuesIn(heading, under), ...valuesIn(head, matches), ...valuesIn(detailed, detail) };
      return { ...filled(matcher, { below: joined(body), ...values }), block, shown: heading && [heading, ...block] };
    }),
  );
  if (!only) return found;
  return only === "first" ? found.slice(0, 1) : found.slice(-1);
}

function valuesIn(line?: OutputLine, pattern?: RegExp): Values {
  return (line && pattern?.exec(line.message)?.groups) ?? {};
}

function filled(matcher: Matcher, groups: Values): Omit<Reported, "block"> {
  const { category, test, weak, advice, subject, error = "{error}", reproduce, mend } = matcher;
  const path = groups.path && ownPath(groups.path);
  const values: Values = { ...groups, path };
  const fill = (text: string) => text.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? "");
  return {
    category,
    test,
    weak,
    subject: subject === undefined ? groups.subject || path : fill(subject),
    error: fill(error),
    place: path ? placeAt(path, groups.line ?? 0) : undefined,
    advice: advice && fill(advice),
    // A command is split first, so that a value stays one argument.
    reproduce: reproduce?.split(" ").map(fill),
    mend: mend?.split(" ").map(fill),
  };
}
