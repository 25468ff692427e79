import { LEASE_MS, LONGEST_WAIT_MS } from "../core/run/lease.ts";
import { composeMessage } from "./message.ts";
import type { Notice } from "./notice.ts";
import type { Waiting } from "./queue.ts";
import type { Sink } from "./sink.ts";

const MAX_SHARING_INCIDENTS = 50;
const MAX_SHARING_NOTICES = 500;

type Thread = [Waiting, ...Waiting[]];

/** What may be sent now, a batch for each request, most urgent first. With `early`, what failed before is due too. */
export function dueBatches({ batch }: Sink, waiting: Waiting[], { now, early }: { now: number; early: boolean }) {
  const threads = threadsOf(waiting)
    .map((thread) => duePart(thread, now, early))
    .filter((thread): thread is Thread => thread.length > 0)
    .sort(([a], [b]) => Number(b.isCritical) - Number(a.isCritical) || a.attempts - b.attempts);
  if (batch === "notice") return threads.flat().map((message) => [message]);
  if (batch === "incident") return threads.map((thread) => thread.slice(0, MAX_SHARING_NOTICES));

  // A message that has failed may be the cause itself, so it shares no digest with one that has not been tried.
  const [first] = threads[0] ?? [];
  if (!first) return [];
  const sharing = threads
    .filter(([{ attempts }]) => attempts > 0 === first.attempts > 0)
    .slice(0, MAX_SHARING_INCIDENTS);
  return [sharing.flatMap((thread) => thread.slice(0, MAX_SHARING_NOTICES / sharing.length))];
}

function threadsOf(waiting: Waiting[]): Waiting[][] {
  const threads = new Map<string, Waiting[]>();
  for (const message of waiting) {
    if (!threads.has(message.thread)) threads.set(message.thread, []);
    threads.get(message.thread)?.push(message);
  }
  return [...threads.values()];
}

/** A thread goes out in order, so this is what comes before its first message that must wait. */
function duePart(thread: Waiting[], now: number, early: boolean): Waiting[] {
  // A time far ahead was set while the clock was wrong.
  const isFree = ({ leasedUntil }: Waiting) => leasedUntil <= now || leasedUntil > now + 6 * LEASE_MS;
  const isDue = ({ dueAt, createdAt, attempts }: Waiting) =>
    dueAt <= now || dueAt > now + LONGEST_WAIT_MS || createdAt > now + LEASE_MS || (early && attempts > 0);
  // One recipient who is slow must not keep later news from the others.
  const lastDue = thread.findLastIndex(isDue);
  const mayGo = (message: Waiting, index: number) => isDue(message) || (message.settled.length > 0 && index < lastDue);
  const end = thread.findIndex((message, index) => !isFree(message) || !mayGo(message, index));
  return end < 0 ? thread : thread.slice(0, end);
}

/** How many of the notices, from the first, one message has room to name. The rest go in the next. */
export function roomFor({ fits }: Sink, notices: Notice[]): number {
  let count = notices.length;
  while (fits && count > 1 && !fits(composeMessage(notices.slice(0, count)))) count = Math.floor(count * 0.8);
  return count;
}
