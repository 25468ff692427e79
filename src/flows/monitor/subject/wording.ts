import { oneLine } from "../../../core/report/inert.ts";
import { sentenceOf } from "../patrol-evidence.ts";
import type { Clue } from "./clues.ts";
import { mentions } from "./subject.ts";

const MAX_QUOTED = 5;
const MAX_SENTENCES = 3;
/** How the linux and kubernetes toolsets begin such a line. */
const CHANGE = "Changed just before: ";

/** Whether a rule that matched this line of a clue would explain the alert, and not some other trouble. */
export function bearsOnAlert({ check, role, names }: Clue, line: string): boolean {
  if (role === "aside") return check === undefined;
  return names?.some((name) => mentions(line, name)) ?? true;
}

/** Rules are tried on the checks first, as in a patrol, so that both give the same cause. A diagnosis counts as a check. */
export function inPatrolOrder(clues: Clue[]): Clue[] {
  const isFirst = ({ check, output }: Clue) => Number(check !== undefined || output.startsWith("Cause: "));
  return clues.toSorted((a, b) => isFirst(b) - isFirst(a));
}

/**
 * A failing check of the alert's subject comes first, then what was gathered for it, then other failing checks.
 * There is always room for the alert's rule.
 */
export function toQuote(clues: Clue[]): Clue[] {
  const rankOf = ({ role, check, names }: Clue) => (role === "aside" ? 2 : check && names ? 0 : 1);
  const isBare = ({ output }: Clue) => /^[\d.%\s]*$/.test(output);
  const ranked = clues
    .filter((clue) => !(clue.check ? isBare(clue) : clue.role === "aside"))
    .sort((a, b) => rankOf(a) - rankOf(b));
  const rule = ranked.find(({ output }) => / fires on: /.test(output));
  return ranked.filter((clue, index) => index < MAX_QUOTED || clue === rule);
}

/** With no rule and no model: the alert's words, what its checks say, and what changed. */
export function summaryWith(words: string, clues: Clue[]): string {
  const failing = clues.filter((clue) => clue.check && clue.role === "cause" && clue.state === "failing");
  const sentences = failing.slice(0, MAX_SENTENCES).map((clue) => sentenceOf({ ...clue, checked: "" }));
  return joined([words, ...sentences, ...changeIn(clues)]);
}

/** A rule's summary, with the thing and the host that it is about, and what changed. */
export function completed(summary: string, { source, clues, title }: { source: string; clues: Clue[]; title: string }) {
  const clue = clues.find(({ name }) => name === source);
  if (!clue) return summary;
  const { reach, about } = clue;
  const placed =
    reach.kind === "unsure"
      ? `In the database on ${reach.host}, which may not be the alert's: ${summary}`
      : naming(about, summary, title);
  return joined([placed, ...changeIn(clues.filter((other) => other.about === about))]);
}

/** A page shows the title and one line, and between them they must say which thing fails. */
export function naming(subject: string | undefined, words: string, title: string): string {
  const parts = subject?.split(" on ").map((part) => part.replace(/^[^/]+\//, "")) ?? [];
  const isNamed = (part: string) => mentions(`${title} ${words}`.toLowerCase(), part.toLowerCase());
  return parts.every(isNamed) ? words : `${subject}: ${words}`;
}

function changeIn(clues: Clue[]): string[] {
  const lines = clues.filter(({ check }) => !check).flatMap(({ output }) => output.split("\n"));
  const changes = lines.map((line) => line.trim()).filter((line) => line.startsWith(CHANGE));
  const more = changes.length > 1 ? ", among other changes" : "";
  return changes[0] ? [`${oneLine(changes[0], 300).replace(/\.$/, "")}${more}.`] : [];
}

function joined(sentences: string[]): string {
  const isLast = (index: number) => index === sentences.length - 1;
  return sentences.map((text, index) => (isLast(index) || /[.!?]$/.test(text) ? text : `${text}.`)).join(" ");
}
