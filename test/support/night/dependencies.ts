// A night of services that need each other, and its judge. Neither knows how the product decides.
import { diceOf, during } from "./world.ts";

const ROUND = 5;
/** Two rounds after its cause has ended, and the one in which that was seen. */
const GRACE = 3 * ROUND;
/** Only the error of `mailer` shows what it needs. The sites need nothing, and sometimes fail together. */
const NEEDS = { db: [], cache: [], disk: [], api: ["db"], shop: ["api", "cache"], search: ["db"], mailer: ["db"] };
const ALIKE = "It answers 503.";
export const SITES = ["site-a", "site-b", "site-c", "site-d"];

const ancestorsOf = (name) => (NEEDS[name] ?? []).flatMap((need) => [need, ...ancestorsOf(need)]);

/** In a calm night everything is critical, goes to one team and is never muted, and only the database breaks. */
export function dependencyNight(seed, { dark = 150, isCalm = false, canMute = true } = {}) {
  const dice = diceOf(seed);
  const span = (shortest, longest) => {
    const from = dice.between(1, dark - shortest);
    return { from, to: Math.min(dark, from + dice.between(shortest, longest)) };
  };
  const spans = (odds, shortest, longest) => [1, 2].flatMap(() => (dice.chance(odds) ? span(shortest, longest) : []));
  const together = isCalm ? [] : spans(0.3, 10, 50);
  const things = [...Object.keys(NEEDS), ...SITES].map((name) => {
    const isSite = SITES.includes(name);
    const isOdd = !isCalm && !isSite;
    return {
      name,
      dependsOn: name === "mailer" ? [] : (NEEDS[name] ?? []),
      severity: isOdd && dice.chance(0.25) ? "warning" : "critical",
      team: isOdd && dice.chance(0.15) ? "others" : "ours",
      maintenance: isOdd && canMute ? spans(name === "db" ? 0.3 : 0.08, 10, 60) : [],
      /** When it is broken in itself. */
      broken: name === "db" ? [span(15, 70)] : isCalm ? [] : spans(0.3, 3, 60),
      shared: isSite
        ? together.map(({ from, to }) => ({ from, to: dice.chance(0.7) ? to : Math.min(dark, to + 30) }))
        : [],
      /** How long it takes to recover after what it needs has. */
      lag: dice.between(0, 4),
    };
  });
  const named = new Map(things.map((thing) => [thing.name, thing]));

  function errorOf(name, minute) {
    const { broken, shared, lag } = named.get(name);
    if (during(shared, minute)) return ALIKE;
    const isHit = (need) =>
      ancestorsOf(name).includes(need) && [minute, minute - lag].some((at) => during(named.get(need).broken, at));
    if (things.some((need) => isHit(need.name)))
      return name === "mailer" ? "cannot connect to db" : "A request failed.";
    return during(broken, minute) ? `It has a fault of its own, of the kind "${name.at(-1)}".` : undefined;
  }

  const rounds = [];
  for (let minute = 0; minute <= dark + 6 * ROUND; minute += ROUND) {
    const order = things.map((thing) => [dice.between(0, 999), thing]).sort(([a], [b]) => a - b);
    rounds.push({ minute, seen: order.map(([, thing]) => ({ ...thing, error: errorOf(thing.name, minute) })) });
  }
  return { seed, things, rounds, isCalm };
}

/**
 * `log.pages` are what each team's pager holds, as `{ team, subject, from, to }`: a page whose subject changes is two.
 * `log.woken` has the minute of each new page, and `log.named` each `{ name, team, minute }` of a message about a failure.
 */
export function judgeOutages({ seed, things, rounds, isCalm }, log) {
  const failsAt = (name, minute) => rounds[minute / ROUND]?.seen.some((one) => one.name === name && one.error);
  const lately = (minute) => Array.from({ length: GRACE / ROUND + 1 }, (_, back) => minute - back * ROUND);
  const hasPage = ({ name, team }, minute) =>
    during(
      log.pages.filter((page) => page.subject === name && page.team === team),
      minute,
    );

  const sitePages = log.pages.filter(({ subject }) => SITES.includes(subject));
  const errorAt = (name, minute) => rounds[minute / ROUND]?.seen.find((one) => one.name === name).error;
  /** A page for the sites' common fault stands for each that began to fail with it, even once its subject is well. */
  const isForAll = ({ subject, from }, began) =>
    errorAt(subject, from) === ALIKE && Math.abs(from - began) <= 2 * ROUND;

  /** Sites that all begin to fail alike in one round keep that round's page until the last of them is well. */
  const dropped = rounds.flatMap(({ minute: began }) => {
    // One that has failed before may be flapping, or have a page already.
    const isFresh = (name) => !rounds.some(({ minute }) => minute < began && failsAt(name, minute));
    if (!SITES.every((name) => errorAt(name, began) === ALIKE && isFresh(name))) return [];
    const lastsUntil = (name) => rounds.find(({ minute }) => minute > began && !failsAt(name, minute)).minute;
    const end = Math.max(...SITES.map(lastsUntil));
    const isKept = sitePages.some(({ key, from }) => {
      const spells = sitePages.filter((page) => page.key === key);
      return from === began && rounds.every(({ minute }) => minute < began || minute >= end || during(spells, minute));
    });
    return isKept ? [] : [`resolved too soon: the sites' page of minute ${began}`];
  });

  /** Another's page stands for it only if that one could have caused it, is no less grave and woke the same people. */
  function isExcused(thing, minute) {
    let began = minute;
    while (failsAt(thing.name, began - ROUND)) began -= ROUND;
    const kin = thing.shared.some(({ from, to }) => from <= minute && to > began) ? SITES : [];
    if (kin.length > 0 && sitePages.some((page) => during([page], minute) && isForAll(page, began))) return true;
    return things
      .filter(({ name }) => [...ancestorsOf(thing.name), ...kin].includes(name))
      .filter(({ team, severity }) => team === thing.team && (severity === "critical" || thing.severity === "warning"))
      .some((other) =>
        lately(minute).some((at) => failsAt(other.name, at) && (hasPage(other, at) || hasPage(other, at + ROUND))),
      );
  }

  const faults = things.flatMap((thing) => {
    const { name, team, maintenance } = thing;
    const failing = rounds
      .map(({ minute }) => minute)
      .filter((minute) => failsAt(name, minute) && !during(maintenance, minute));
    const swallowed = failing.find((minute) => !hasPage(thing, minute) && !isExcused(thing, minute));
    const unnamed = failing.find(
      (minute) => !log.named.some((one) => one.name === name && one.team === team && one.minute <= minute),
    );
    return [
      ...(swallowed === undefined ? [] : [`swallowed: ${name} at minute ${swallowed}`]),
      ...(unnamed === undefined ? [] : [`never named: ${name} at minute ${unnamed}`]),
    ];
  });
  const leftOpen = log.pages.filter(({ to }) => to === Infinity).map(({ subject }) => `never ended: ${subject}`);
  // Nothing can tie together the symptoms that are seen before anything that they have in common.
  const first = rounds.find(({ seen }) => seen.some(({ error }) => error)).seen.filter(({ error }) => error);
  const placeOf = (wanted) => first.findIndex(({ name }) => name === wanted);
  const most = Math.max(1, placeOf("db")) + Number(placeOf("shop") < placeOf("api"));
  const noisy = isCalm && log.woken.length > most ? [`${log.woken.length} pages for one outage`] : [];
  return [...faults, ...leftOpen, ...dropped, ...noisy].map((fault) => `night ${seed}: ${fault}`);
}

/** Keeps the log that the judge reads, from events as PagerDuty takes them. */
export function pagerLog() {
  const log = { pages: [], woken: [], named: [] };
  function take({ team, key, action, subject }, minute) {
    const open = log.pages.find((page) => page.team === team && page.key === key && page.to === Infinity);
    if (open && action !== "acknowledge") open.to = minute;
    if (action !== "trigger") return;
    if (!open) log.woken.push(minute);
    log.pages.push({ team, key, subject, from: minute, to: Infinity });
  }
  return { log, take };
}
