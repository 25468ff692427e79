import { oneLine } from "../../../core/report/inert.ts";
import type { Named } from "./objects.ts";

/** Why something is unwell. */
export interface Cause {
  /** Completes a sentence that begins with the culprit's name: "cannot pull the image shop:9". */
  why: string;
  /** What to do. Absent when the symptom is all that we know. */
  next?: string;
  /** The object at fault, where that is not the one that suffers. */
  culprit?: Named;
  /** What it is waiting for or failing to reach. If one of these is unwell too, the chain goes on from there. */
  needs?: Named[];
  /** The cluster's or the program's own words, each with where it was seen. */
  evidence?: string[];
  /** It is old and troubles nobody now, so it is told only to someone who asks about it. It has not recovered. */
  isLeftBehind?: boolean;
}

/** What may be wrong with a Service. Unless it is certain, it counts only if a caller complains. */
export type Suspicion = Cause & {
  isCertain: boolean;
  /** A complaint about one of these ports is about something else. */
  soundPorts?: number[];
};

export interface Victim {
  object: Named;
  state: string;
}

export interface Fault extends Cause {
  culprit: Named;
  /** Every unwell object that it accounts for. */
  victims: Victim[];
}

const MAX_QUOTED_CHARS = 160;
const MAX_EVIDENCE_CHARS = 600;

/** Someone else's words inside our sentence. A chain of wrapped errors makes its point at the end. */
export function quoted(text: string): string {
  const line = oneLine(text);
  return line.length > MAX_QUOTED_CHARS ? `…${line.slice(1 - MAX_QUOTED_CHARS)}` : line;
}

export function seen(source: string, text: string | undefined): string[] {
  return text ? [`${source}: ${oneLine(text, MAX_EVIDENCE_CHARS)}`] : [];
}

/** Words to look for, what they mean, and what to do. `$1` in either stands for the pattern's first group. */
export type Meaning = [pattern: RegExp, why: string, next: string];

export function meaningOf(text: string, meanings: Meaning[]): { why: string; next: string } | undefined {
  for (const [pattern, why, next] of meanings) {
    const match = text.match(pattern);
    const fill = (words: string) => words.replace(/\$(\d)/g, (_, group) => match?.[Number(group)] ?? "");
    if (match) return { why: fill(why), next: fill(next) };
  }
  return undefined;
}
