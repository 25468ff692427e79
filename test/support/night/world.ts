// The truth of one night, made from a seed. It knows nothing of how the product decides. Time is in whole minutes.

export const MINUTE = 60_000;
const PATROL_EVERY = 5;

/** From `from` up to, but not including, `to`. */
export const during = (spans, minute) => spans.some(({ from, to }) => from <= minute && minute < to);

/** A message that has failed is tried again within a quarter of an hour. */
export const undeliverable = ({ sinkDown }) => sinkDown.map(({ from, to }) => ({ from, to: to + 16 }));

export function diceOf(seed) {
  let state = seed * 0x9e3779b1;
  function fraction() {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    const more = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61));
    return ((more ^ (more >>> 14)) >>> 0) / 2 ** 32;
  }
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  return { between, chance: (odds) => fraction() < odds, oneOf: (list) => list[between(0, list.length - 1)] };
}

/**
 * Things fail until `dark` minutes have passed. Everything is then mended, and left in peace until `end`.
 * `without` names troubles that a way of running cannot act out.
 */
export function makeWorld(seed, { groups, dark = 180, peace = 100, storm = 30, without = [] }) {
  const dice = diceOf(seed);
  const span = (shortest, longest) => {
    const from = dice.between(10, dark - shortest);
    return { from, to: Math.min(dark, from + dice.between(shortest, longest)) };
  };
  const trouble = (name, odds, shortest, longest) =>
    dice.chance(odds) && !without.includes(name) ? [span(shortest, longest)] : [];

  const outages = [];
  for (const group of groups) {
    for (const letter of "abc") {
      const about = { group, thing: `${group}-${letter}`.toLowerCase(), severity: dice.oneOf(["warning", "critical"]) };
      const [isFlapping, start] = [dice.chance(0.15), dice.between(10, dark - 20)];
      const longest = isFlapping ? 7 : 70;
      for (let from = start; from < dark; ) {
        const to = Math.min(dark, from + dice.between(2, longest));
        outages.push({ ...about, from, to });
        from = to + dice.between(2, longest);
      }
    }
  }
  for (const when of trouble("storm", 0.2, 20, 90)) {
    const things = Array.from({ length: storm }, (_, index) => `storm-${String(index).padStart(5, "0")}`);
    outages.push(...things.map((thing) => ({ group: groups[0], thing, severity: "warning", ...when })));
  }
  return {
    dice,
    outages,
    dark,
    end: dark + peace,
    /** Prometheus is dead, or the check cannot look. */
    blind: trouble("blind", 0.5, 15, 60),
    /** Our own process is not running. */
    stopped: trouble("stopped", 0.3, 1, 25),
    sinkDown: trouble("sink", 0.3, 5, 30),
    snoozes: trouble("snooze", 0.3, 10, 60),
    maintenance: trouble("maintenance", 0.2, 10, 40),
    silences: trouble("silence", 0.4, 15, 90).map((when) => ({ ...when, thing: dice.oneOf(outages).thing })),
    failingAt: (minute) => outages.filter((outage) => outage.from <= minute && minute < outage.to),
  };
}

/** A night of patrols. Each event has what the check would print, or nothing while it cannot look. */
export function patrolNight(seed, options = {}) {
  const world = makeWorld(seed, { groups: ["pods"], ...options });
  const rules = { open_after: world.dice.oneOf([1, 1, 2]), close_after: world.dice.oneOf([1, 1, 2]) };
  const sightings = new Map();
  const events = [];
  for (let minute = 0; minute <= world.end; minute += PATROL_EVERY) {
    if (during(world.stopped, minute)) continue;
    const failing = during(world.blind, minute) ? undefined : world.failingAt(minute);
    for (const outage of failing ?? []) {
      sightings.set(outage, (sightings.get(outage) ?? 0) + 1);
      if (sightings.get(outage) === rules.open_after) outage.shownAt = minute;
    }
    events.push({ minute, failing: failing?.map(({ thing }) => thing), isRepeated: world.dice.chance(0.1) });
  }
  return { ...world, seed, silences: [], rules, events };
}
