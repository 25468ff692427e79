// Quarantines, as the list of flaky tests keeps them.
import * as z from "zod";
import { QuarantinedTest } from "../../../core/plan.ts";
import type { Quarantined } from "../judge/history.ts";

const DAY_MS = 86_400_000;
export const QUIET_DAYS = 7;
export const MAX_DAYS = 30;

export const Quarantine = QuarantinedTest.extend({
  by: z.string(),
  /** The comment that asked for it, and its thread. */
  url: z.string(),
  thread: z.number(),
  since: z.number(),
  lastSeenAt: z.number(),
});
export type Quarantine = z.infer<typeof Quarantine>;

export function endOfQuarantine({ since, lastSeenAt }: Quarantine): number {
  return Math.min(since + MAX_DAYS * DAY_MS, lastSeenAt + QUIET_DAYS * DAY_MS);
}

export function inForce(quarantines: Quarantine[] = []): Quarantine[] {
  return quarantines.filter((one) => Date.now() < endOfQuarantine(one));
}

export function withProof(quarantine: Quarantine): Quarantine & Quarantined {
  const proof = { text: `It was quarantined by ${quarantine.by}`, links: [{ text: "comment", url: quarantine.url }] };
  return { ...quarantine, proof };
}
