import { type Alert, type AlertBatch, severityIn } from "../../../core/alert.ts";
import { oneLine } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import { bySeverity, gravestOf } from "../../../core/severity.ts";
import { nameOf, reasonIn, titleOf } from "../alert-words.ts";
import { type AlertMember, ended, isUnheard, isUntold, type Members, toldAtMost } from "../member.ts";
import type { IncidentRecord } from "../record.ts";
import type { AlertsReceived, Circumstances, Seen, TimePassed } from "./observation.ts";
import { beganAfterOutage, isDown, judgeResolution, resolutionOf, senderOf } from "./senders.ts";

/** A message that arrived later than now did so while the clock ran ahead. */
const CLOCK_SLACK_MS = 5000;
const LEFT_OUT = "left out";
const SAMPLE_SIZE = 5;
/** Changes between firing and resolved that make it flapping, and the time with none that forgets them. */
const FLIPS = 5;
const STEADY_MS = 15 * 60_000;
/** A sender that has been back this long has had time to fire again whatever still fails. */
const REFIRE_MS = 3_600_000;

/** An incident after one request's alerts. A message that is repeated, or overtaken by a later one, changes nothing. */
export function seeAlerts(record: IncidentRecord, received: AlertsReceived, circumstances: Circumstances): Seen {
  const { batch, at, senders } = received;
  const { now } = circumstances;
  const members = { ...record.members };
  const before = (id: string) => alertIn(record.members, id);
  const alerts = batch.alerts.filter((alert) => !isOvertaken(alert, before(alert.fingerprint), at, now));
  for (const alert of alerts) {
    const known = alertIn(members, alert.fingerprint);
    const next = alert.status === "firing" ? fired(known, alert, at, now) : resolved(known, alert, at, now);
    const sender = senderOf(alert, batch.source, senders);
    members[alert.fingerprint] = { ...next, sender, group: batch.wholeGroup ?? known?.group };
  }
  const firing = alerts.filter(({ status }) => status === "firing");
  const leftOut = withLeftOut(before(LEFT_OUT), received, alertIn(members, alerts[0]?.fingerprint ?? ""));
  if (leftOut) members[LEFT_OUT] = leftOut;

  const isGroupOver = batch.endedGroup !== undefined && alerts.some(({ fingerprint }) => isActive(before(fingerprint)));
  const lastEnd = alerts.reduce((last, alert) => Math.max(last, resolutionOf(alert, at).at), 0);
  // Alerts that went unheard of for so long must not keep the next spell from closing.
  const isNextSpell = record.incident.status === "stale" && firing.length > 0;
  const arrived = new Set(firing.map(({ fingerprint }) => fingerprint));
  for (const [id, member] of isGroupOver || isNextSpell ? Object.entries(members) : []) {
    if (member.kind !== "alert" || !isActive(member) || arrived.has(id) || member.lastReceivedAt >= at) continue;
    // The sender leaves silenced and inhibited alerts out of a group, and never says what became of them.
    if (isGroupOver && member.group === batch.endedGroup && member.since <= lastEnd)
      members[id] = ended(member, { how: "silenced", at: now });
    else if (isNextSpell && !member.unheard) members[id] = ended(member, { how: "unheard", at: now });
  }

  const overflowed = isGroupOver || isNextSpell ? undefined : record.overflowed;
  const reviewed = withTime(members, { senders }, circumstances);
  const seen = withResult({ ...record, members: reviewed, overflowed }, at);
  const isLive = ({ fingerprint }: Alert) => {
    const member = reviewed[fingerprint];
    return member !== undefined && (!isUnheard(member) || isUntold(member));
  };
  if (!firing.some(isLive)) return seen;

  const wereFiring = Object.keys(record.members).filter((id) => record.members[id]?.firing);
  const goesOn = (id: string) => reviewed[id]?.firing && alertIn(reviewed, id)?.joinedAt === before(id)?.joinedAt;
  return {
    record: { ...seen.record, sample: sampleOf(seen.record, firing) },
    result: { kind: "failing", order: Math.max(at, record.incident.order) },
    isNewOutage: wereFiring.length > 0 && !wereFiring.some(goesOn),
  };
}

/** An incident of alerts when only time has passed. */
export function seeTime(record: IncidentRecord, passed: TimePassed, circumstances: Circumstances): Seen {
  const { listed } = passed;
  const members = changeEach(record.members, (member, id) => {
    // Alertmanager does not report the end of an alert that is silenced.
    const isGone = member.silenced && listed && !Object.hasOwn(listed, id) && !member.resolution && !member.unheard;
    if (isGone) return ended(member, { how: "silenced", at: circumstances.now });
    const silenced = listed?.[id]?.isSilenced || undefined;
    return silenced === member.silenced ? member : { ...member, silenced };
  });
  return withResult({ ...record, members: withTime(members, passed, circumstances) }, 0);
}

function withResult(record: IncidentRecord, at: number): Seen {
  const title = titleOf(record);
  if (title) return { record: record.subject === undefined ? record : { ...record, title }, result: { kind: "tick" } };
  // Each alert has been put in order by itself, so the group's state is always the newest.
  const order = Math.max(at, record.incident.order);
  return { record, result: record.overflowed ? { kind: "tick" } : { kind: "passing", order } };
}

function alertIn(members: Members, id: string): AlertMember | undefined {
  const member = members[id];
  return member?.kind === "alert" ? member : undefined;
}

/** Its sender's last word was that it fires. */
function isActive(member: AlertMember | undefined): boolean {
  return member?.firing === true && !member.resolution;
}

function fired(known: AlertMember | undefined, alert: Alert, at: number, now: number): AlertMember {
  const member = described(alert, at, now);
  // An alert that expired with its sender has not flapped.
  const flips = known?.unheard ? { flips: 0 } : isActive(known) ? {} : flipped(known, now);
  // People have not heard of an end that was held back, so for them it goes on.
  const goesOn = known?.firing && (!isOtherSpell(alert, known) || known.resolution || known.unheard || known.flapping);
  if (!goesOn) return { ...member, firing: true, joinedAt: now, ...flips };
  const { name, reason, severity, startsAt = known.startsAt } = member;
  const told = toldAtMost(known.told, severity);
  const current = { name, reason, severity, startsAt, told, lastReceivedAt: at };
  return { ...known, ...current, ...flips, resolution: undefined, unheard: undefined };
}

/** A resolution may be handled before its firing, so it is remembered even where nothing fired. */
function resolved(known: AlertMember | undefined, alert: Alert, at: number, now: number): AlertMember {
  const member = { ...(known ?? described(alert, at, now)), lastReceivedAt: at, startsAt: alert.startsAt };
  if (!member.firing || (member.resolution && !alert.endsAt)) return member;
  return {
    ...member,
    ...(isActive(known) && flipped(known, now)),
    resolution: resolutionOf(alert, at, member.joinedAt),
  };
}

function described(alert: Alert, at: number, now: number): AlertMember {
  return {
    kind: "alert",
    name: nameOf(alert),
    source: oneLine(alert.labels.alertname ?? "", 120),
    severity: severityIn(alert),
    reason: reasonIn(alert),
    firing: false,
    since: Math.min(now, Date.parse(alert.startsAt ?? "") || Math.floor(at)),
    startsAt: alert.startsAt,
    lastReceivedAt: at,
  };
}

function flipped(known: AlertMember | undefined, now: number): Pick<AlertMember, "flips" | "flippedAt" | "flapping"> {
  const flips = (now - (known?.flippedAt ?? 0) < STEADY_MS ? (known?.flips ?? 0) : 0) + 1;
  return { flips, flippedAt: now, flapping: known?.flapping ?? (flips >= FLIPS ? "untold" : undefined) };
}

/** Alerts that the sender cut from a group have no names, so one member stands for them. More of them is news. */
function withLeftOut(known: AlertMember | undefined, { batch, at }: AlertsReceived, first: AlertMember | undefined) {
  if (!first || at < (known?.lastReceivedAt ?? 0)) return known;
  if (batch.truncated === 0)
    return known && isActive(known) ? { ...known, resolution: first.resolution ?? resolutionOf({}, at) } : known;
  const same = known?.firing ? known : undefined;
  const severity = gravestOf(firingSeverities(batch));
  const isNews = severity !== undefined && batch.truncated > (same?.standsFor ?? 0);
  if (!isNews && !same && !first.firing) return known;
  return {
    kind: "alert",
    name: `${count(batch.truncated, "alert")} that the sender left out`,
    source: first.source,
    severity: severity ?? same?.severity ?? first.severity,
    reason: "look them up there, or raise its max_alerts",
    firing: true,
    since: same?.since ?? Math.floor(at),
    told: isNews ? undefined : (same ?? first).told,
    standsFor: batch.truncated,
    lastReceivedAt: at,
    sender: first.sender,
  } satisfies AlertMember;
}

function firingSeverities({ alerts }: AlertBatch) {
  return alerts.filter(({ status }) => status === "firing").map(severityIn);
}

/** Ends the members whose resolutions have come to count, and marks those whose sender is down. */
function withTime(members: Members, { senders, listed }: Omit<TimePassed, "kind">, circumstances: Circumstances) {
  const { now, runId, listeningSince } = circumstances;
  return changeEach(members, (member) => {
    const { resolution, flapping, flippedAt = 0 } = member;
    const sender = member.sender ? senders.find(({ watchdog }) => watchdog?.id === member.sender) : undefined;
    const unheard = () => (member.unheard ? member : { ...member, unheard: true });
    const isSteady = now - flippedAt >= STEADY_MS;
    if (!resolution) {
      if (sender && isDown(sender) && !beganAfterOutage(member, sender)) return unheard();
      // That it has stopped flapping and fires for good is news.
      return flapping && isSteady && !member.unheard ? { ...member, flapping: undefined, told: undefined } : member;
    }
    const repeatedAt = listed?.[member.sender ?? ""]?.updatedAt;
    const unwitnessed = member.unheard ? "down" : "alive";
    const verdict = sender
      ? judgeResolution(member, resolution, { sender, repeatedAt, now, listeningSince })
      : unwitnessed;
    if (verdict === "down") {
      const backAt = sender ? (sender.backAt ?? now) : resolution.at;
      return now - backAt >= REFIRE_MS ? ended(member, { how: "unheard", at: now }) : unheard();
    }
    if (verdict === "too early to tell" || (flapping && !isSteady)) return member;
    return ended(member, { how: "resolved", at: Math.max(member.since, Math.floor(resolution.at)), runId });
  });
}

/** Changes the firing alerts. If none changes it gives `members` itself, which tells a sweep that it has nothing to store. */
function changeEach(members: Members, change: (member: AlertMember, id: string) => AlertMember): Members {
  let changed = members;
  for (const id of Object.keys(members)) {
    const member = alertIn(members, id);
    const next = member?.firing ? change(member, id) : member;
    if (!next || next === member) continue;
    if (changed === members) changed = { ...members };
    changed[id] = next;
  }
  return changed;
}

/** The alerts to look into: those that are news, and then the gravest. */
function sampleOf({ members, sample = [] }: IncidentRecord, arrived: Alert[]): Alert[] {
  const isNew = ({ fingerprint }: Alert) => !arrived.some((alert) => alert.fingerprint === fingerprint);
  const ranked = [...arrived, ...sample.filter(isNew)].flatMap((alert) => {
    const member = members[alert.fingerprint];
    return member?.firing ? [{ alert, severity: member.severity, isNews: Number(isUntold(member)) }] : [];
  });
  ranked.sort((a, b) => b.isNews - a.isNews || bySeverity(a, b));
  return ranked.slice(0, SAMPLE_SIZE).map(({ alert }) => alert);
}

function isOtherSpell({ startsAt }: Alert, known: AlertMember): boolean {
  return startsAt !== undefined && known.startsAt !== undefined && startsAt !== known.startsAt;
}

/** Within a spell, only arrival can order the news. */
function isOvertaken(alert: Alert, known: AlertMember | undefined, at: number, now: number): boolean {
  if (!known) return false;
  // Alertmanager takes an alert's end for its start if it was given none, and such a start must not outrank real ones.
  const startsInFuture = Date.parse(known.startsAt ?? "") > now + CLOCK_SLACK_MS;
  if (isOtherSpell(alert, known) && !startsInFuture) return (alert.startsAt ?? "") < (known.startsAt ?? "");
  return at < known.lastReceivedAt && known.lastReceivedAt < now + CLOCK_SLACK_MS;
}
