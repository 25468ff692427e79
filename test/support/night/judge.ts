// Holds what a sink received against the truth of the night. A message is a webhook's body, with its `minute`.
import { during, undeliverable } from "./world.ts";

const FAILURES = ["opened", "reopened", "changed", "flapping"];
const ENDS = ["recovered", "closed"];
/** Minutes in which news must go out, once nothing stands in its way: two patrols, and one more minute. */
const PATIENCE = 11;
/** An outage that follows another of the same thing this closely may be taken for the same. */
const SAME_OUTAGE = 45;

/** Gives a sentence for each promise that was broken. */
export function judge(night, messages) {
  const about = (message) => `${message.event} at minute ${message.minute}`;
  return [
    ...untold(night, messages).map(({ thing, from }) => `never told: ${thing}, failing from minute ${from}`),
    ...untoldBlindness(night, messages).map(({ from }) => `never told: monitoring, down from minute ${from}`),
    ...falseRecoveries(night, messages).map((message) => `not seen to recover: ${about(message)}`),
    ...repeats(night, messages).map((message) => `told twice: ${about(message)}`),
    ...leftOpen(night, messages).map((message) => `never ended: ${about(message)}`),
  ].map((fault) => `night ${night.seed}: ${fault}`);
}

const isFailure = ({ event }) => FAILURES.includes(event);
const isAbout = (message, { group }) =>
  JSON.stringify([message.report.title, message.details?.members]).includes(group);
const newIn = (message) => (isFailure(message) ? message.details.members.filter(({ isNew }) => isNew) : []);

/** By its name, or as one of a storm that is given by its number. */
function announces(message, outage) {
  if (!isFailure(message) || !isAbout(message, outage)) return false;
  const { members, failing } = message.details;
  const isStorm = failing > members.length || newIn(message).some(({ name }) => /\d+ more$|one of many/.test(name));
  return isStorm || members.some(({ name }) => name.endsWith(outage.thing));
}

/** The minute by which people must know of something that we were shown at `from` and that lasts until `to`. */
function deadlineOf(night, { from, to }, obstacles) {
  let clear = 0;
  for (let minute = from; minute <= night.end; minute++) {
    clear = during(obstacles, minute) ? 0 : clear + 1;
    if (clear > PATIENCE) return minute < to || minute === from + PATIENCE ? minute : undefined;
  }
}

const quietTimes = (night) => [...night.stopped, ...undeliverable(night), ...night.snoozes, ...night.maintenance];

const silencesOf = (night, { thing }) => night.silences.filter((silence) => silence.thing === thing);

function untold(night, messages) {
  return night.outages.filter((outage) => {
    if (outage.shownAt === undefined) return false;
    const obstacles = [
      ...quietTimes(night),
      ...silencesOf(night, outage),
      ...night.blind.map(({ from, to }) => ({ from, to: to + PATIENCE })),
    ];
    const deadline = deadlineOf(night, { from: outage.shownAt, to: outage.to }, obstacles);
    if (deadline === undefined) return false;
    const sent = messages.filter(({ minute }) => minute <= deadline);
    const last = sent.findLast((message) => announces(message, outage));
    if (!last || last.minute >= outage.from) return !last;
    // It is enough that people still believe the last one, if we could not have known that it had ended.
    const since = sent.slice(sent.indexOf(last));
    const hasEnded = since.some(
      ({ event, incident, minute }) => ENDS.includes(event) && incident === last.incident && minute < outage.to,
    );
    return hasEnded || wasSeenWellBefore(night, outage);
  });
}

function wasSeenWellBefore(night, { thing, from }) {
  const earlier = night.outages.filter((other) => other.thing === thing && other.from < from);
  const hidden = [...quietTimes(night), ...night.blind, ...silencesOf(night, { thing })];
  const lastEnd = Math.max(...earlier.map(({ to }) => to));
  return lastEnd < from - SAME_OUTAGE && !hidden.some((span) => span.to >= lastEnd - SAME_OUTAGE && span.from <= from);
}

function untoldBlindness(night, messages) {
  return night.blind.filter(({ from, to }) => {
    const deadline = deadlineOf(night, { from, to }, quietTimes(night));
    if (deadline === undefined || deadline >= to) return false;
    const saysSo = (message) =>
      isFailure(message) && message.details.members.some(({ name }) => /^(Monitoring is down|pods$)/.test(name));
    return !messages.some((message) => message.minute >= from && message.minute <= deadline && saysSo(message));
  });
}

/** A message that waited for its sink was true when it was written, or it is false. */
function falseRecoveries(night, messages) {
  return messages.filter((message) => {
    if (message.event !== "recovered") return false;
    const waited = undeliverable(night).find(({ from, to }) => from <= message.minute && message.minute <= to + 5);
    const writtenAfter = waited?.from ?? message.minute;
    const goesOn = (outage) => outage.shownAt < writtenAfter && outage.to > message.minute;
    // People were told that a silenced alert was not seen to end. A later incident says nothing of it.
    const wasSetAside = (outage) =>
      messages.some(
        ({ event, incident, minute }) =>
          event === "closed" &&
          incident === message.incident &&
          minute <= message.minute &&
          silencesOf(night, outage).some(({ from }) => outage.shownAt <= minute && from <= minute),
      );
    return night.outages.some((outage) => goesOn(outage) && isAbout(message, outage) && !wasSetAside(outage));
  });
}

/** An end of what was not open, an opening of what was, or one outage given as new again. */
function repeats(night, messages) {
  const open = new Set();
  const announced = new Map();
  return messages.filter((message) => {
    const { event, incident, minute } = message;
    const wasOpen = open.has(incident);
    if (isFailure(message)) open.add(incident);
    if (ENDS.includes(event)) open.delete(incident);
    if (ENDS.includes(event) && !wasOpen) return true;
    if (event === "opened" && wasOpen) return true;
    // After these, that it still fails is news.
    if (["stale", "closed", "flapping"].includes(event)) announced.delete(incident);
    if (!announced.has(incident)) announced.set(incident, new Map());
    const named = announced.get(incident);
    const again = newIn(message).filter(({ name, reason = "" }) => {
      const earlier = named.get(name);
      // That a thing has stopped flapping is news too.
      if (event === "flapping" || reason.includes("failing and passing")) return void named.delete(name);
      named.set(name, minute);
      const isSameOutage = ({ thing, from, to, shownAt }) =>
        name.endsWith(thing) && from <= earlier && to > minute && shownAt <= earlier;
      const wasInterrupted = [...night.blind, ...night.silences, ...undeliverable(night)].some(
        ({ from, to }) => from <= minute && to + PATIENCE >= earlier,
      );
      return !wasInterrupted && night.outages.some(isSameOutage);
    });
    return again.length > 0;
  });
}

/** By morning all is well. Only the end of a silenced alert is never reported to us. */
function leftOpen(night, messages) {
  const last = new Map(
    messages.filter((one) => isFailure(one) || ENDS.includes(one.event)).map((one) => [one.incident, one]),
  );
  const silenced = night.outages.filter(({ thing }) => night.silences.some((silence) => silence.thing === thing));
  return [...last.values()].filter((message) => isFailure(message) && !silenced.some((one) => isAbout(message, one)));
}
