import { REDACTED } from "../../core/evidence/redact.ts";
import { findMatches, TOO_SLOW } from "../../playbook/pattern.ts";
import type { Expect } from "../../playbook/schema.ts";
import { childOf, keyOf, parsed, stepsOf, textOf } from "./json-path.ts";
import { type Naming, nameOfLine, nameOfRecord } from "./member-names.ts";

/** A command's output. Redaction keeps the lines, so a line has the same number in both. */
export interface Output {
  printed: string;
  shown: string;
}

/** A part of the output that a check judges. Only `printed` may hold a secret. */
export interface Subject extends Output {
  /** Absent for the whole output, whose lines are named once they fail. */
  naming?: () => Naming;
  line?: number;
  column?: number;
  /** A JSON record lacks the field. */
  isAbsent?: boolean;
}

/** The subjects, or why there are none. `plain` takes from a text what a reader does not see in it. */
export function subjectsOf(
  raw: Output,
  { json, extract }: Expect,
  plain: (text: string) => string,
): Subject[] | string {
  const asPlain = (text: Subject): Subject => ({ ...text, printed: plain(text.printed), shown: plain(text.shown) });
  const found = json === undefined ? [] : valuesAt(json, asPlain(raw));
  if (typeof found === "string") return found;
  // JSON's escapes hide the same things again.
  const picked = (json === undefined ? [raw] : found).map(asPlain);
  if (extract === undefined) return picked;
  const subjects: Subject[][] = [];
  for (const subject of picked) {
    const matches = subject.isAbsent ? [] : findMatches(extract, subject.printed);
    if (!matches) return `the extract pattern ${TOO_SLOW}`;
    subjects.push(subject.isAbsent ? [subject] : partsOf(subject, matches, groupOf));
  }
  const all = subjects.flat();
  return all.length > 0 ? all : `the extract pattern ${extract} matches nothing in the output`;
}

/** What each match, in order, picks from a subject, with its line and the name of the thing on that line. */
export function partsOf(whole: Subject, matches: RegExpExecArray[], pick: (match: RegExpExecArray) => string) {
  const shownLines = whole.shown.split("\n");
  const hasNoSecret = whole.shown === whole.printed;
  let index = 0;
  let start = 0;
  let end = whole.printed.indexOf("\n");
  return matches.map((match): Subject => {
    const printed = pick(match);
    const offset = match.index + Math.max(0, match[0].lastIndexOf(printed));
    for (; end >= 0 && end < offset; end = whole.printed.indexOf("\n", start)) [index, start] = [index + 1, end + 1];
    const line = shownLines[index] ?? "";
    const isPlain = hasNoSecret || whole.printed.slice(start, end < 0 ? undefined : end) === line;
    const at = isPlain ? offset - start : line.indexOf(printed);
    const isOpen = at >= 0 && (!printed.includes("\n") || whole.shown.includes(printed));
    const shown = isOpen ? printed : line;
    if (whole.naming) return { ...whole, printed, shown };

    const column = isOpen ? at : 0;
    const naming = () => {
      const given = match.groups?.name;
      if (given && given !== printed && whole.shown.includes(given)) return { short: given, long: given };
      // Of a very long line, only what is near the match can be about it.
      const after = line.slice(column + shown.length, column + shown.length + 500);
      return nameOfLine(line.slice(Math.max(0, column - 500), column), shown, after);
    };
    return { printed, shown, naming, line: index + 1, column };
  });
}

function groupOf(match: RegExpExecArray): string {
  const { name, value } = match.groups ?? {};
  if (name !== undefined && value !== undefined) return value;
  return match.slice(1).find((captured) => captured !== undefined) ?? match[0];
}

/** A value as printed and as shown, with the names of the records that lead to it. */
interface Place {
  printed: unknown;
  shown: unknown;
  names: string[];
}

function valuesAt(path: string, output: Output): Subject[] | string {
  const printed = parsed(output.printed);
  if (printed === undefined) return "the output is not JSON";
  const steps = stepsOf(path);
  const shown = output.shown === output.printed ? printed : parsed(output.shown);
  let places: Place[] = [{ printed, shown, names: [] }];
  for (const [index, step] of steps.entries()) {
    places = places.flatMap((place) => (step === "*" ? elementsOf(place, steps[index + 1]) : [fieldOf(place, step)]));
  }
  if (places.every((place) => place.printed === undefined)) return `the output has no value at ${path}`;
  return places.map(({ printed, shown, names }) => ({
    printed: textOf(printed ?? null),
    shown: shown === undefined ? REDACTED : textOf(shown),
    naming: () => ({ short: names.join("/"), long: names.join("/") }),
    isAbsent: printed === undefined,
  }));
}

function fieldOf({ printed, shown, names }: Place, step: string): Place {
  const key = keyOf(step);
  return { printed: childOf(printed, key), shown: childOf(shown, key), names };
}

function elementsOf(place: Place, judged: string | undefined): Place[] {
  if (typeof place.printed !== "object" || place.printed === null) return [{ ...place, printed: undefined }];
  return Object.entries(place.printed).map(([key, printed]) => {
    const shown = childOf(place.shown, key);
    const position = `#${Number(key) + 1}`;
    const inList = () =>
      (typeof shown === "string" ? nameOfLine("", shown, "").short : nameOfRecord(shown, judged)) || position;
    const name = Array.isArray(place.printed) ? inList() : shown === undefined ? REDACTED : key;
    return { printed, shown, names: [...place.names, name] };
  });
}
