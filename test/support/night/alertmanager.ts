// Prometheus and Alertmanager, as far as a webhook's receiver can tell, written from their documented behaviour.
import { during, MINUTE, makeWorld } from "./world.ts";

const WATCHDOG = { group: "Watchdog", thing: "watchdog", severity: "none" };
/** Prometheus repeats a firing alert this often, and gives it this long to live. */
const RESEND_EVERY = 2;
const LIFETIME = 4;

/** A night of alerts. Each event has the body of one webhook. `start` is the time of minute 0. */
export function alertNight(seed, { start, repeatEvery, ...options }) {
  const world = makeWorld(seed, { groups: ["DiskFull", "HostDown"], ...options });
  const { dice } = world;
  const groupInterval = dice.oneOf([1, 5, 5]);
  const repeatInterval = repeatEvery ?? dice.oneOf([5, 60, 240]);
  /** What Alertmanager holds, by thing. */
  const held = new Map();
  const groups = new Map();
  const events = [];
  const timeOf = (minute) => new Date(start + minute * MINUTE).toISOString();

  /** Prometheus forgets its alerts when it dies, so they start anew when it is back. */
  let active = new Map();
  function evaluate(minute) {
    if (during(world.blind, minute)) return active.clear();
    const failing = new Map([WATCHDOG, ...world.failingAt(minute)].map((outage) => [outage.thing, outage]));
    for (const [thing, alert] of active) if (!failing.has(thing)) held.set(thing, { ...alert, endsAt: minute });
    active = new Map([...failing].map(([thing, outage]) => [thing, active.get(thing) ?? { outage, startsAt: minute }]));
    for (const [thing, alert] of active) {
      if ((minute - alert.startsAt) % RESEND_EVERY === 0) held.set(thing, { ...alert, endsAt: minute + LIFETIME });
    }
  }

  function flush(name, group, minute) {
    const own = [...held.values()].filter(({ outage }) => outage.group === name);
    const isSilenced = (thing) =>
      during(
        world.silences.filter((one) => one.thing === thing),
        minute,
      );
    const listed = own.filter(({ outage }) => !isSilenced(outage.thing));
    const firing = listed.filter(({ endsAt }) => endsAt > minute);
    const hasNews =
      firing.some(({ outage }) => !group.told.has(outage.thing)) ||
      (firing.length < listed.length && group.told.size > 0);
    if (hasNews || (firing.length > 0 && minute - group.toldAt >= repeatInterval)) {
      // A request that fails is made again at the next flush.
      if (during(world.stopped, minute)) return;
      for (const { outage } of firing) outage.shownAt ??= minute;
      events.push({ minute, body: bodyOf(name, listed, minute), isRepeated: dice.chance(0.1) });
      Object.assign(group, { told: new Set(firing.map(({ outage }) => outage.thing)), toldAt: minute });
    }
    for (const { outage, endsAt } of own) if (endsAt <= minute) held.delete(outage.thing);
    if (own.every(({ endsAt }) => endsAt <= minute)) group.since = undefined;
  }

  function bodyOf(alertname, listed, minute) {
    const alerts = listed.map(({ outage: { thing, severity }, startsAt, endsAt }) => ({
      status: endsAt > minute ? "firing" : "resolved",
      labels: { alertname, severity, ...(alertname !== "Watchdog" && { instance: thing }) },
      annotations: {},
      startsAt: timeOf(startsAt),
      endsAt: endsAt > minute ? "0001-01-01T00:00:00Z" : timeOf(endsAt),
      generatorURL: "http://prometheus.example.com/graph",
      fingerprint: thing,
    }));
    const status = alerts.some((alert) => alert.status === "firing") ? "firing" : "resolved";
    const group = { groupKey: `{}:{alertname="${alertname}"}`, groupLabels: { alertname } };
    return {
      version: "4",
      receiver: "reach",
      externalURL: "http://alertmanager.example.com",
      status,
      ...group,
      alerts,
    };
  }

  for (let minute = 0; minute <= world.end; minute++) {
    evaluate(minute);
    const names = [...new Set([...held.values()].map(({ outage }) => outage.group))];
    // Groups that flush in one minute arrive in any order.
    for (const name of dice.chance(0.5) ? names : names.reverse()) {
      const group = groups.get(name) ?? { told: new Set(), toldAt: -Infinity };
      groups.set(name, group);
      group.since ??= minute;
      if ((minute - group.since) % groupInterval === 0) flush(name, group, minute);
    }
  }
  return { ...world, seed, rules: {}, events, hasWatchdog: true };
}
