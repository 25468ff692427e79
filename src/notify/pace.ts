import type { Sink } from "./sink.ts";

/** Hands out turns to send to one sink. They are spread evenly, so that urgent news never waits out a whole minute. */
export function createPace({ perMinute, burst }: NonNullable<Sink["pace"]>) {
  const intervalMs = 60_000 / (perMinute - burst);
  let usedUntil = -Infinity;
  /** Takes the next turn, and gives how long it is until then. */
  return function takeTurn(now: number): number {
    usedUntil = Math.max(usedUntil, now) + intervalMs;
    return Math.max(0, usedUntil - burst * intervalMs - now);
  };
}
