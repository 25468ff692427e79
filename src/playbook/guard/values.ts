import { someOf } from "../../core/report/phrases.ts";
import { matchesWhole, TOO_SLOW } from "../pattern.ts";
import type { Slot } from "../schema.ts";
import { fillTemplate, type Surroundings } from "../template.ts";

/** The text that goes into the argument, with the file that it names; or words that follow the slot's name. */
export type Judged = { text: string; path?: string } | { fault: string };

type SlotOf<Type> = Extract<Slot, { type: Type }>;

export function judgeString(value: string, { max_length, pattern }: SlotOf<"string">): Judged {
  if (value.length > 2 * max_length || [...value].length > max_length) {
    return { fault: `must be at most ${max_length} characters long` };
  }
  const matches = pattern === undefined || matchesWhole(pattern, value);
  if (matches === undefined) return { fault: `has a pattern that ${TOO_SLOW}` };
  return matches ? { text: value } : { fault: `must match the pattern ${pattern} as a whole` };
}

export function judgeInteger(value: string, { min, max }: SlotOf<"integer">): Judged {
  const number = Number(value);
  if (!/^-?\d+$/.test(value) || !Number.isSafeInteger(number)) return { fault: "must be a whole number" };
  if (min !== undefined && number < min) return { fault: `must be at least ${min}` };
  if (max !== undefined && number > max) return { fault: `must be at most ${max}` };
  return { text: String(number) };
}

export function judgeEnum(value: string, slot: SlotOf<"enum">, around: Surroundings): Judged {
  const choices = choicesOf(slot.values, around);
  return choices.includes(value) ? { text: value } : { fault: `must be one of ${listOf(choices, slot.values)}` };
}

/** The program is given the address as we parsed it, so that it cannot read another host out of the same text. */
export function judgeUrl(value: string, slot: SlotOf<"url">, around: Surroundings): Judged {
  const url = value.length <= 2000 ? URL.parse(value) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return { fault: "must be an http:// or https:// address" };
  if (url.username || url.password) return { fault: "must not hold a user name or password" };
  const hosts = choicesOf(slot.hosts, around).map((host) => (host.includes("://") ? URL.parse(host)?.host : host));
  const isListed = hosts.some((host) => host && URL.parse(`${url.protocol}//${host}`)?.host === url.host);
  if (isListed) return { text: url.href };
  return { fault: `must name one of these hosts, port included: ${listOf(hosts.filter(Boolean), slot.hosts)}` };
}

/** An author's list with `${{ env.NAME }}` filled in. An entry whose variable is not set is left out. */
export function choicesOf(written: (string | number)[], around: Surroundings): string[] {
  return written.flatMap((entry) => {
    const filled = fillTemplate(String(entry), around);
    return "text" in filled ? [filled.text] : [];
  });
}

function listOf(choices: unknown[], written: unknown[]): string {
  return choices.length > 0 ? someOf(choices.map(String), 30) : `${written.join(", ")} (not set)`;
}
