import { type Event, type Item, type Kind, statusesOf } from "./objects.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
/** What has lain broken and unused for this long was left behind, and is no outage. */
export const LEFT_BEHIND_MS = 24 * HOUR;

/** A node with nothing new to say reports only every five minutes. */
const QUIET_MS = 10 * MINUTE;

type List = <K extends Kind>(kind: K) => Item<K>[];

/** When an event was last seen. Old and new components each fill in other fields. */
export function timeOf({ lastTimestamp, eventTime, series, metadata }: Event): number {
  return Math.max(lastTimestamp, eventTime, series.lastObservedTime) || metadata.creationTimestamp;
}

/**
 * What kubectl shows may be a recording, or our clock may be wrong, so the cluster's last sign of life may have to stand
 * for the present. What has no time is taken to be old.
 */
export function clocksOf(now: number, list: List) {
  const renewedAt = latestOf(list("leases").map(({ spec }) => spec.renewTime));
  const aliveAt = lastSignOfLife(now, renewedAt, list);
  const present = aliveAt === 0 || Math.abs(now - aliveAt) < QUIET_MS ? now : aliveAt;
  // Only a lease dates a recording to the second. It cannot be looked at again, so a state is given a minute more.
  const isDated = present !== now && present - renewedAt < MINUTE;
  return {
    /** How long a state has lasted. In doubt it is longer, so that nothing is excused as just starting. */
    ageOf: (time: number) => (isDated ? present + MINUTE : now) - time,
    /** How long ago something happened. In doubt it is shorter, so that nothing is excused as long over. */
    agoOf: (time: number) => present - time,
  };
}

/** 0 if nothing shows it. */
function lastSignOfLife(now: number, renewedAt: number, list: List): number {
  const conditions = list("nodes").flatMap(({ status }) => status.conditions);
  const heartbeat = Math.max(renewedAt, latestOf(conditions.map(({ lastHeartbeatTime }) => lastHeartbeatTime)));
  if (Math.abs(now - heartbeat) < QUIET_MS) return heartbeat;

  const events = list("events");
  const starts = list("pods").flatMap((pod) => [
    pod.metadata.creationTimestamp,
    ...statusesOf(pod).map(({ state, lastState }) => state.running?.startedAt ?? lastState.terminated?.finishedAt ?? 0),
  ]);
  const latest = latestOf([heartbeat, ...events.map(timeOf), ...starts]);
  // The API server drops events within hours, so a live cluster does not show its routine of another day.
  const isRecorded = events.some(({ type }) => type === "Normal") && now - latest > 24 * HOUR;
  return heartbeat > 0 || isRecorded ? latest : 0;
}

function latestOf(times: number[]): number {
  return times.reduce((a, b) => Math.max(a, b), 0);
}
