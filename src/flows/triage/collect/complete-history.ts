import { type History, keyOf, type Read, type RunFailure } from "../judge/history.ts";
import { judge } from "../judge/judge.ts";

/** Failures of one job mostly need the same runs, so only its first few ask. All are judged by what those bring. */
const MAX_ASKING_PER_JOB = 8;
/** Reads for flakes that no post lists, and for a test's longer record. They keep the usual event near 25 requests. */
const MAX_SEARCHES = 8;

export interface Reader {
  /** Undefined for what is not to be had. */
  read(read: Read): Promise<unknown>;
  hasRequestsLeft(): boolean;
}

/**
 * Judges, reads the first thing that the rules missed, and judges again, until they miss nothing. Gives false if the
 * requests ran out before that.
 */
export async function completeHistory(history: History, reader: Reader): Promise<boolean> {
  const asking = firstOfEachJob(history.failures);
  let searchesLeft = MAX_SEARCHES;
  for (let turn = 0; ; turn++) {
    const inquiries = asking.map((failure) => judge(history, failure));
    // Failures take turns, so that one long search does not leave the others with nothing.
    const needs = inquiries.flatMap(({ missing }) => missing.slice(0, 1));
    const need = needs[turn % needs.length];
    const next = need ?? (searchesLeft-- > 0 ? inquiries.flatMap(({ searches }) => searches)[0] : undefined);
    if (!next) return true;
    if (!reader.hasRequestsLeft()) return !need;
    history.answers.set(keyOf(next), await reader.read(next));
  }
}

function firstOfEachJob(failures: RunFailure[]): RunFailure[] {
  const counts = new Map<string, number>();
  return failures.filter(({ jobs: [{ name }] }) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count <= MAX_ASKING_PER_JOB;
  });
}
