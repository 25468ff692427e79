import { REDACTED } from "../../core/evidence/redact.ts";
import { oneLine } from "../../core/report/inert.ts";
import { count } from "../../core/report/phrases.ts";
import { findMatches, TOO_SLOW } from "../../playbook/pattern.ts";
import type { Expect } from "../../playbook/schema.ts";
import { partsOf, type Subject, subjectsOf } from "./subjects.ts";

/** Digits at the end of a word, as in sda1, are part of a name. */
const NUMBER = /(?<![\w.])-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?/gi;
/** A number that a program has shortened for people: 1.2k, 3G, 1.5GiB. In 512MB the unit is taken to be fixed. */
const SHORTENED = /\d([kKMGT])\b|\d (k)\b|\.\d+([kKMGT])i?B?\b/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: A colour code starts with an escape character.
const COLOUR = /\x1b\[[\d;:]{0,40}[mK]/g;
/** A pattern that looks for a colour code itself, such as red. */
const COLOUR_IN_PATTERN = /\\(?:x1b|u001b|033)|\[\d{1,2}m/i;
const MAX_MEMBERS = 2000;
const MAX_VALUE_CHARS = 80;

/** One thing that a check finds wrong: a pod, a mount, a host. */
export interface Member {
  /** The same while a number or an age drifts. Empty for the check as a whole. */
  name: string;
  state: "failing" | "unknown";
  reason: string;
  value?: string;
  /** Where the output shows it. */
  line?: number;
  column?: number;
}

/** Nothing is healthy without the observation that shows it: "71 (limit 90)". */
export type Health = { state: "healthy"; seen: string } | { state: "failing" | "unknown"; seen?: never };

export type Judgement = Health & Particulars;

export interface Particulars {
  reason?: string;
  /** What was compared, when that is one short thing. */
  value?: string;
  /** Of several numbers, the one that is nearest its limit or furthest past it. */
  worstValue?: string;
  /** At least one, unless it is healthy. */
  members: Member[];
  /** Everything was judged, so a thing that is not among `members` is well. */
  isComplete: boolean;
  /** How many more things are wrong than `members` has room for. */
  leftOut?: number;
  /** Things that the command no longer lists, though they are not well. */
  setAside?: string[];
}

/** Puts a fault into the reader's terms, or gives nothing if it lacks a fact that it needs. */
export type Describe = (fault: { member: string; value?: string; limit?: string; found: string }) => string | undefined;

type Fault = Pick<Member, "state" | "reason"> & { subject: Subject; limit?: number };

/**
 * Whether a command's output is what a check expects. What cannot be judged is never healthy.
 * It judges `printed`, and takes every word of its answer from `shown`, the same text redacted.
 */
export function judgeOutput(
  printed: string,
  written: Expect,
  { shown = printed, describe }: { shown?: string; describe?: Describe } = {},
): Judgement {
  const expect = withAccentsComposed(written);
  const keepsColour = COLOUR_IN_PATTERN.test([expect.extract, expect.matches, expect.not_matches].join());
  const plain = (text: string) => asRead(keepsColour ? text : text.replace(COLOUR, ""));
  const subjects = subjectsOf({ printed, shown }, expect, plain);
  if (typeof subjects === "string") return asWhole("unknown", subjects);
  const faults = faultsOf(subjects, expect);
  if (!faults) return asWhole("unknown", `the pattern ${TOO_SLOW}`);

  const members = membersOf(faults.slice(0, 5 * MAX_MEMBERS), expect, describe);
  const worst = members.filter(({ state }) => state === "failing");
  const [first] = worst.length > 0 ? worst : members;
  const isComplete =
    members.length <= MAX_MEMBERS &&
    faults.length <= 5 * MAX_MEMBERS &&
    !members.some(({ name, state }) => name === "" && state === "unknown");
  const value = subjects.length === 1 && subjects[0] ? valueIn(subjects[0], expect) : undefined;
  const worstValue = subjects.length > 1 ? worstOf(subjects, expect) : undefined;
  if (!first) {
    const seen = whatWasSeen(subjects, expect, worstValue ?? value);
    return { state: "healthy", seen, value, worstValue, members, isComplete };
  }

  const isNamed = subjects.length > 1 && first.name !== "" && !first.reason.includes(first.name);
  const more = worst.length > 1 ? `, and ${worst.length - 1} more` : "";
  const reason = `${isNamed ? `${first.name}: ` : ""}${first.reason}${more}`;
  return {
    state: first.state,
    reason,
    value: value ?? first.value,
    worstValue,
    members: members.slice(0, MAX_MEMBERS),
    isComplete,
    ...(members.length > MAX_MEMBERS && {
      leftOut: members.length - MAX_MEMBERS + faults.slice(5 * MAX_MEMBERS).length,
    }),
  };
}

/** A check that is wrong as a whole, and says nothing of the things in it. */
export function asWhole(state: Member["state"], reason: string): Judgement {
  return { state, reason, members: [{ name: "", state, reason }], isComplete: false };
}

function whatWasSeen(subjects: Subject[], { below, above }: Expect, value: string | undefined): string {
  const limit = (below === undefined) === (above === undefined) ? "" : ` (limit ${below ?? above})`;
  const [only] = subjects;
  if (subjects.length !== 1 || !only)
    return count(subjects.length, "value") + (value ? `, the worst ${value}${limit}` : "");
  if (value !== undefined) return value + limit;
  const text = only.shown.trim();
  return text === "" ? "no output" : count(text.split("\n").length, "line");
}

/** Texts that read alike are alike, whatever their line ends and however their accents are stored. */
function asRead(text: string): string {
  const lines = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  return lines.normalize();
}

function withAccentsComposed(expect: Expect): Expect {
  const entries = Object.entries(expect).map(([key, part]) => [
    key,
    typeof part === "string" ? part.normalize() : part,
  ]);
  return Object.fromEntries(entries);
}

/** Nothing, if a pattern is too slow. */
function faultsOf(subjects: Subject[], expect: Expect): Fault[] | undefined {
  const { matches, not_matches, json } = expect;
  const faults: Fault[][] = [];
  for (const subject of subjects) {
    const found = matches === undefined ? null : findMatches(matches, subject.printed);
    const unwanted = not_matches === undefined ? [] : findMatches(not_matches, subject.printed);
    if (found === undefined || !unwanted) return undefined;
    if (subject.isAbsent) faults.push([{ state: "unknown", reason: `it has no value at ${json}`, subject }]);
    else if (found?.length === 0) faults.push([failing(subject, `${quoted(subject)} does not match ${matches}`)]);
    else if (unwanted.length > 0) {
      const parts = partsOf(subject, unwanted, ([text]) => text);
      faults.push(asLines(parts, subject).map((part) => failing(part, `the output holds ${quoted(part, 200)}`)));
    } else faults.push(compare(subject, expect));
  }
  return faults.flat();
}

/** A pattern such as `.` finds each character, and means its line. */
function asLines(parts: Subject[], whole: Subject): Subject[] {
  const lines = whole.shown.split("\n");
  return parts.flatMap((part, index) => {
    if (part.printed.length > 1 || !part.line) return part;
    return parts[index - 1]?.line === part.line ? [] : { ...part, shown: lines[part.line - 1] ?? "" };
  });
}

function compare(subject: Subject, expect: Expect): Fault[] {
  const { below, above, equals } = expect;
  const unknown = (reason: string): Fault[] => [{ state: "unknown", reason, subject }];
  if (equals !== undefined && !isEqual(subject.printed.trim(), equals)) {
    return [failing(subject, `${quoted(subject)} is not ${equals}`)];
  }
  if (below === undefined && above === undefined) return [];

  const numbers = subject.printed.match(NUMBER) ?? [];
  if (numbers.length === 0) return unknown(`there is no number in ${quoted(subject)}`);
  if (numbers.length > 1) {
    return unknown(`the output holds ${count(numbers.length, "number")}, not one. Pick one with extract or json`);
  }
  const unit = unitOf(subject);
  const bare = Number(numbers[0]);
  const scaled = bare * 1000 ** (unit ? "KMGT".indexOf(unit.toUpperCase()) + 1 : 0);
  const value = valueIn(subject, expect) ?? REDACTED;
  const broken = brokenLimit(scaled, expect);
  if (unit && unit !== "k" && broken !== brokenLimit(bare, expect)) {
    return unknown(`${value} may not be in the unit of the limit. Print a plain number, or pick it with extract`);
  }
  if (broken === undefined) return [];
  const side = scaled === broken ? "at" : scaled > broken ? "over" : "under";
  return [{ ...failing(subject, `${value} is ${side} the limit of ${broken}`), limit: broken }];
}

function brokenLimit(value: number, { below, above }: Expect): number | undefined {
  if (below !== undefined && !(value < below)) return below;
  return above !== undefined && !(value > above) ? above : undefined;
}

function unitOf({ printed }: Subject): string | undefined {
  return printed.match(SHORTENED)?.slice(1).find(Boolean);
}

function valueIn(subject: Subject, { below, above }: Expect): string | undefined {
  const [number, another] = (below ?? above) === undefined ? [] : (subject.printed.match(NUMBER) ?? []);
  if (number && !another) return subject.shown.includes(number) ? Number(number) + (unitOf(subject) ?? "") : undefined;
  const text = subject.shown.trim();
  return text !== "" && text.length <= MAX_VALUE_CHARS && !text.includes("\n") && !subject.isAbsent ? text : undefined;
}

function worstOf(subjects: Subject[], expect: Expect): string | undefined {
  if ((expect.below === undefined) === (expect.above === undefined)) return undefined;
  const numbers = subjects.map((subject) => Number(valueIn(subject, expect))).filter(Number.isFinite);
  const pick = expect.below === undefined ? Math.min : Math.max;
  return numbers.length > 0 ? String(numbers.reduce((one, other) => pick(one, other))) : undefined;
}

/** One member for each name. Faults that read alike but for what drifts, such as a log's repeated line, are one. */
function membersOf(faults: Fault[], expect: Expect, describe?: Describe): Member[] {
  const named = faults.map((fault) => ({ ...fault, ...(fault.subject.naming?.() ?? { short: "", long: "" }) }));
  const longOf = new Map(named.map(({ short, long }) => [short, long]));
  const shared = new Set(named.filter(({ short, long }) => longOf.get(short) !== long).map(({ short }) => short));
  const members = new Map<string, Member>();
  for (const { short, long, state, reason, subject, limit } of named) {
    const name = shared.has(short) ? long : short;
    if (members.get(name)?.state === "failing") continue;
    const { line, column } = subject;
    const value = valueIn(subject, expect);
    const facts = { member: name, value, limit: limit?.toString(), found: subject.shown };
    const said = state === "failing" ? describe?.(facts) : undefined;
    members.set(name, { name, state, reason: said ?? reason, value, line, column });
  }
  return [...members.values()];
}

function failing(subject: Subject, reason: string): Fault {
  return { state: "failing", reason, subject };
}

function isEqual(text: string, wanted: string | number | boolean): boolean {
  return typeof wanted === "number" ? text !== "" && Number(text) === wanted : text === String(wanted);
}

function quoted({ shown }: Subject, maxChars = MAX_VALUE_CHARS): string {
  return shown.trim() === "" ? "the empty output" : `"${oneLine(shown, maxChars)}"`;
}
