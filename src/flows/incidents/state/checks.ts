import { oneLine } from "../../../core/report/inert.ts";
import { someOf } from "../../../core/report/phrases.ts";
import { type CheckMember, ended, type Members, toldAtMost } from "../member.ts";
import { digestOf, firingIn, type IncidentRecord, isSettled } from "../record.ts";
import type { CheckSeen, ChecksRun, Circumstances, Seen } from "./observation.ts";

/** Changes between failing and passing that make it flapping. Damping hides the first few, so more are needed with it. */
const FLIPS = { plain: 4, damped: 6 };
/** The same result this many times in a row forgets the changes, and one more ends flapping. */
const STEADY_RUNS = 3;
const FLIPS_FORGOTTEN_MS = 2 * 3_600_000;
/** A check that finds no more than this has room for them, whatever storm another is having. */
const ALWAYS_NAMED = 10;

interface Round extends Circumstances {
  /** An incident opens with all that fails then, even if nothing has failed every time. */
  opens: boolean;
}

type Failure = Pick<CheckMember, "name" | "reason" | "value" | "before" | "standsFor" | "others"> & { id: string };

/** A patrol's incident after one more run of its checks. */
export function seeChecks(record: IncidentRecord, { at, checks }: ChecksRun, circumstances: Circumstances): Seen {
  const { now, rules } = circumstances;
  const { order: last, status, streak } = record.incident;
  // An order that lies in the future was set while the clock ran ahead, and would make every later run look late.
  const order = last > now ? last + 1 : at;
  if (order < last) return { record, result: { kind: "tick" } };

  const round = { ...circumstances, opens: status === "closed" && streak + 1 >= rules.open_after };
  const members = membersAfter(record, checks, round);
  const flapping = new Set(firingIn({ members }).flatMap((member) => (member.flapping ? member.source : [])));
  const steady = checks.filter(({ name, failed }) => failed.length > 0 && !flapping.has(name));
  const states = [
    ...steady.map(({ name, state }) => `${name} is ${state}`),
    ...[...flapping].map((name) => `${name} is flapping`),
  ];
  if (states.length === 0) return { record: { ...record, members }, result: { kind: "passing", order } };
  const title = `${record.subject}: ${someOf(states, 3)}`;
  return { record: { ...record, members, title }, result: { kind: "failing", order } };
}

export function memberId(check: string, { name, state }: { name: string; state: string }): string {
  return digestOf(check, name, state);
}

export function memberName(check: string, name: string): string {
  return oneLine(name ? `${check}: ${name}` : check, 160);
}

function membersAfter(record: IncidentRecord, checks: CheckSeen[], round: Round): Members {
  const stored = new Map<string, CheckMember>();
  for (const [id, member] of Object.entries(record.members)) if (member.kind === "check") stored.set(id, member);
  const byName = new Map(checks.map((check) => [check.name, check]));
  const isAllWell = checks.every(({ failed }) => failed.length === 0);
  function watcherOf({ source, checked }: CheckMember): CheckSeen | undefined {
    const check = byName.get(source);
    // With nothing wrong that it needs, a check is skipped only by `skip_if`, and may be for good.
    if (!check || (isAllWell && check.state === "skipped")) return undefined;
    return !checked || check.checked === checked ? check : undefined;
  }

  const members: Members = {};
  for (const [{ name: source, severity, checked }, failures] of failuresIn(checks, stored, round.capacity)) {
    for (const { id, ...shown } of failures) {
      const own = stored.get(id);
      const known = own && watcherOf(own) ? own : announcedWhole(stored, source, shown.name);
      const mayHideNews = (shown.standsFor ?? 0) > (known?.standsFor ?? 0) || shown.others !== known?.others;
      const told = mayHideNews ? undefined : toldAtMost(known?.told, severity);
      const before = known ?? { kind: "check", firing: false, streak: 0, since: round.now };
      const member = { ...before, ...shown, source, severity, checked, told, announcedAs: undefined };
      members[id] = afterRun(member, "failed", round);
    }
  }
  for (const [id, member] of stored) {
    const check = watcherOf(member);
    const hasHandedOver = member.announcedAs !== undefined && check?.state === "failing";
    if (Object.hasOwn(members, id) || hasHandedOver) continue;
    const next = check ? unlisted(id, member, check, round) : unwatched(member, round.now);
    if (isCounted(next) || next.flips || (next.end && !isSettled(record))) members[id] = next;
  }
  return members;
}

/** What each check has found. Known members keep their room, and one more stands in for the things that find none. */
function failuresIn(checks: CheckSeen[], stored: Map<string, CheckMember>, capacity: number): [CheckSeen, Failure[]][] {
  let room = capacity - [...stored.values()].filter(isCounted).length;
  return checks.map((check) => {
    const before = check.failed.length === 1 ? check.before : undefined;
    const roomless: string[] = [];
    const failures = check.failed.flatMap((thing): Failure[] => {
      const id = memberId(check.name, thing);
      if (!isCounted(stored.get(id)) && room-- <= 0 && check.failed.length > ALWAYS_NAMED) {
        roomless.push(id);
        return [];
      }
      const reason = oneLine(thing.reason, 200);
      return [{ id, name: memberName(check.name, thing.name), reason, value: thing.value, before }];
    });
    const standsFor = roomless.length + (check.leftOut ?? 0);
    if (standsFor === 0) return [check, failures];
    const name = memberName(check.name, `${standsFor} more`);
    const others = digestOf(roomless.sort());
    return [check, [...failures, { id: digestOf(check.name), name, reason: "too many to list", standsFor, others }]];
  });
}

function isCounted(member: CheckMember | undefined): boolean {
  return member !== undefined && (member.firing || member.streak > 0);
}

/** A check that was announced as a whole hands that on to the things that people were shown. */
function announcedWhole(stored: Map<string, CheckMember>, check: string, name: string): CheckMember | undefined {
  const whole = stored.get(memberId(check, { name: "", state: "failing" }));
  if (!whole?.firing || whole.announcedAs === undefined) return undefined;
  const lastWord = name.split(/\/|: /).at(-1) ?? "";
  return whole.announcedAs === "" || whole.announcedAs.includes(lastWord) ? whole : undefined;
}

/** A member that its check does not list this time. A check that could not look says nothing of it. */
function unlisted(id: string, member: CheckMember, check: CheckSeen, round: Round): CheckMember {
  if (check.setAside?.some((name) => id === memberId(check.name, { name, state: "failing" })))
    return unwatched(member, round.now);
  const isWhole = ["failing", "unknown"].some((state) => id === memberId(check.name, { name: "", state }));
  if (check.others === "passed" || (isWhole && check.state === "failing")) return afterRun(member, "passed", round);
  return member.firing && member.streak > 0 ? afterRun(member, "failed", round) : member;
}

function unwatched(member: CheckMember, now: number): CheckMember {
  const uncounted = { ...member, flips: 0, streak: 0 };
  return member.firing ? ended(uncounted, { how: "unwatched", at: now }) : uncounted;
}

function afterRun(member: CheckMember, result: "failed" | "passed", { rules, now, runId, opens }: Round): CheckMember {
  const isFailing = result === "failed";
  const hasFlipped = isFailing !== member.streak > 0;
  const runs = hasFlipped ? 1 : Math.abs(member.streak) + 1;
  const steadyRuns = member.flapping ? Math.max(STEADY_RUNS + 1, isFailing ? 0 : rules.close_after) : STEADY_RUNS;
  const isRecent = now - (member.flippedAt ?? 0) < FLIPS_FORGOTTEN_MS;
  const remembered = member.flapping || isRecent ? (member.flips ?? 0) : 0;
  const flips = runs >= steadyRuns ? 0 : remembered + Number(hasFlipped);
  const isFlapping = flips >= (rules.open_after > 1 || rules.close_after > 1 ? FLIPS.damped : FLIPS.plain);
  const flippedAt = hasFlipped ? now : (member.flippedAt ?? now);
  const next: CheckMember = {
    ...member,
    streak: isFailing ? runs : -runs,
    flips,
    flippedAt,
    flapping: isFlapping ? (member.flapping ?? "untold") : undefined,
    since: isFailing && hasFlipped && !member.firing ? now : member.since,
  };
  const counts = isFailing
    ? member.firing || opens || runs >= rules.open_after
    : member.firing && runs < rules.close_after;
  if (!counts && !isFlapping) return member.firing ? ended(next, { how: "passed", at: flippedAt, runId }) : next;
  // That it has stopped flapping and fails for good is news.
  return { ...next, firing: true, end: undefined, told: member.flapping && !isFlapping ? undefined : member.told };
}
