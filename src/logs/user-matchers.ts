import { compile, inTime, TOO_SLOW } from "../playbook/pattern.ts";
import type { Playbook } from "../playbook/playbook.ts";
import type { Format } from "./format.ts";
import { readMatches } from "./matcher.ts";

/** For all of one log's matchers together. Each search has a limit of its own too. */
const TOTAL_MS = 3000;

/** A playbook's `matchers` as formats for one log. One that is too slow is dropped, and `onGiveUp` is told why. */
export function userFormats(matchers: Playbook["matchers"], onGiveUp: (warning: string) => void): Format[] {
  let spentMs = 0;
  return Object.entries(matchers).map(([tool, { matches, category, next_step: advice }]): Format => {
    const test = category === "test" ? ("assertion" as const) : undefined;
    const matcher = { matches: compile(matches), category, test, advice };
    let hasGivenUp = false;
    return {
      tool,
      ecosystem: "Playbook",
      precedence: "high",
      cues: [""],
      read(lines) {
        if (hasGivenUp) return [];
        const [start, isLate] = [Date.now(), spentMs > TOTAL_MS];
        const found = isLate ? undefined : inTime(() => readMatches(matcher, lines));
        spentMs += Date.now() - start;
        hasGivenUp = !found;
        const why = isLate ? `was left out after the matchers had taken ${TOTAL_MS / 1000} s` : TOO_SLOW;
        if (hasGivenUp) onGiveUp(`A failure may be missing, because the matcher ${tool} ${why}.`);
        return found ?? [];
      },
    };
  });
}
