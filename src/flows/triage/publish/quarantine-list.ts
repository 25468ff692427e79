// The writes that start, prolong and end a quarantine.
import type { Grant } from "../../../core/grant.ts";
import type { QuarantinedTest } from "../../../core/plan.ts";
import type { GitHub } from "../../../github/client.ts";
import type { Run } from "../../../github/runs.ts";
import type { RunFailure } from "../judge/history.ts";
import { quarantineOf } from "../judge/quarantine.ts";
import { isSameKind, suiteOf } from "../judge/sameness.ts";
import { inForce, type Quarantine } from "../stored/quarantines.ts";
import { changeLedger, type Ledger } from "./flaky-list.ts";

/** With the flaky tests, this many fit the marker. */
export const MAX_QUARANTINES = 20;
/** A quiet week is measured this finely, which saves a write for most failures. */
const SEEN_WITHIN_MS = 3_600_000;

export function startQuarantine(
  github: GitHub,
  { plan, by }: Grant<"quarantine">,
  said: { url: string; thread: number },
) {
  const now = Date.now();
  const added = plan.tests.map((test) => ({ ...test, ...said, by, since: now, lastSeenAt: now }));
  return changeLedger(github, (state) => {
    const others = state.quarantines?.filter((old) => !plan.tests.some((test) => isSameQuarantine(old, test))) ?? [];
    return { ...state, quarantines: [...added, ...others] };
  });
}

/** It takes an excuse away, so it needs no grant. */
export function endQuarantine(github: GitHub, subject: string) {
  return changeLedger(github, (state) => ({
    ...state,
    quarantines: state.quarantines?.filter((one) => one.subject !== subject),
  }));
}

/** A quarantine ends after a quiet week, so each failure that it is about starts that week again. */
export async function noteQuarantined(github: GitHub, run: Run, failures: RunFailure[], known: Ledger[] = []) {
  const isDue = (one: Quarantine) =>
    one.workflow === run.name &&
    Date.now() - one.lastSeenAt > SEEN_WITHIN_MS &&
    failures.some((failure) => quarantineOf([one], failure));
  if (!known.some(({ state }) => inForce(state.quarantines).some(isDue))) return;
  await changeLedger(github, (state) => ({
    ...state,
    quarantines: state.quarantines?.map((one) => (isDue(one) ? { ...one, lastSeenAt: Date.now() } : one)),
  }));
}

export function isSameQuarantine(a: QuarantinedTest, b: QuarantinedTest): boolean {
  return a.workflow === b.workflow && suiteOf(a.job ?? "") === suiteOf(b.job ?? "") && isSameKind(a, b);
}
