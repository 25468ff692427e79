import type { History } from "../judge/history.ts";
import type { Memory } from "./memory.ts";

/** GitHub's own closing keywords, before a number or an issue's address. */
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s{1,9}(?:\S{0,200}?\/issues\/|[\w./-]{0,140}#|GH-)(\d+)/gi;

/** The issues that a pull request says it fixes, with the tests that each is about. */
export function claimedFixes(description: string, { issues = [], ledgers = [] }: Memory): History["claimed"] {
  const numbers = new Set([...description.matchAll(CLOSES)].map(([, number]) => Number(number)));
  return [...numbers].map((issue) => {
    const ofCause = issues.filter(({ post }) => post.number === issue).flatMap(({ state }) => state.cause.failedTests);
    const listed = ledgers.flatMap(({ post, state: { tests, quarantines = [] } }) =>
      post.number === issue
        ? [...tests.map(({ test }) => test), ...quarantines.map(({ subject }) => subject)]
        : quarantines.filter(({ thread }) => thread === issue).map(({ subject }) => subject),
    );
    return { issue, tests: [...ofCause, ...listed] };
  });
}
