import { circumstancesOf } from "../flows/incidents/observe.ts";
import { follow } from "../flows/incidents/outage/follow.ts";
import { type Outline, outlineOf } from "../flows/incidents/outage/outline.ts";
import { openWindow, type Snooze } from "../flows/incidents/policy.ts";
import { digestOf, type IncidentRecord, sendersAmong } from "../flows/incidents/record.ts";
import { advance } from "../flows/incidents/state/advance.ts";
import type { TimePassed } from "../flows/incidents/state/observation.ts";
import { watchersOf } from "../flows/monitor/alerts/watchdog.ts";
import { targetOf } from "../flows/monitor/patrol-identity.ts";
import { isAwaited, pingKey, pingNamed } from "../flows/monitor/pings.ts";
import { scopeOf } from "../tools/checks/scope.ts";
import { DATABASE_ROOM } from "./database/incidents.ts";
import { intakeOf } from "./settings.ts";
import { isServed, isShared, playbookNamed, poolOf, type RunnerState, siteOf } from "./state.ts";
import { closeUnwatched } from "./unwatched.ts";
import { contextOf } from "./work.ts";

/** Machines that share a database do not all reload at once. In sweeps. */
const RELOAD_SWEEPS = 15;

/** Gives a step that lets time pass for the incidents of alerts, and closes those that nothing watches any more. */
export function createReview(runner: RunnerState, sweepMs: number, listing: () => Promise<TimePassed["listed"]>) {
  const { store, intake } = runner;
  let unwatchedSince = new Map<string, number>();

  async function closeAllUnwatched(records: IncidentRecord[]): Promise<void> {
    const since = new Map<string, number>();
    for (const record of records) {
      const why = whyUnwatched(runner, record);
      if (!why) continue;
      const first = unwatchedSince.get(record.key) ?? performance.now();
      since.set(record.key, first);
      if (isShared(runner) && performance.now() - first < RELOAD_SWEEPS * sweepMs) continue;
      const served = runner.playbooks.filter((playbook) => isServed(runner, playbook));
      await closeUnwatched(store, record, why, [...runner.retired, ...served]);
    }
    unwatchedSince = since;
  }

  /** A job that never runs at all must be missed too, so its deadline starts when we first read of it. */
  async function awaitNewPings(expecting: IncidentRecord[]): Promise<void> {
    const known = new Map(expecting.map(({ key, expected }) => [key, expected]));
    for (const playbook of runner.playbooks.filter((one) => isServed(runner, one))) {
      for (const [name, settings] of Object.entries(playbook.pings)) {
        const key = pingKey(playbook, siteOf(runner, playbook), name);
        if (isAwaited(known.get(key), settings)) continue;
        const task = {
          kind: "ping",
          playbook: playbook.name,
          ping: { name, at: Date.now(), says: "awaited" },
        } as const;
        await intake.enqueue([{ pool: intakeOf(poolOf(runner, playbook)), key: `await ${key}`, task }]);
      }
    }
  }

  /** An alert is not heard of each round, so only a sweep notices that it outlives its cause. `above` spares reads. */
  async function hasOutageChanged(record: IncidentRecord, above: Map<string, Outline[]>): Promise<boolean> {
    const { partOf, incident, kind } = record;
    const playbook = playbookNamed(runner, record.playbook);
    if (!partOf?.page || incident.status !== "open" || !playbook || !isServed(runner, playbook)) return false;
    const [self, place] = [outlineOf(record), `${partOf.cause} ${partOf.page.thread}`];
    if (!above.has(place)) above.set(place, await store.outages.above(self));
    return follow(self, partOf, above.get(place) ?? [], { kind, now: Date.now() }) !== partOf;
  }

  return async function review(): Promise<void> {
    const expecting = await store.incidents.expecting();
    const records = [...expecting, ...(await store.incidents.unsettled()).filter(({ expected }) => !expected)];
    await awaitNewPings(expecting);
    const senders = sendersAmong(expecting);
    const snoozes = await store.snoozes.list();
    const all = records.some(({ kind, expected }) => kind === "alert" && !expected) ? await listing() : undefined;
    const above = new Map<string, Outline[]>();
    for (const record of records.filter(({ kind }) => kind === "alert")) {
      const listed = all && listedFor(record, all);
      const isChanged = isChangedBy({ kind: "time", senders, listed }, runner, record, snoozes);
      if (!isChanged && !(await hasOutageChanged(record, above))) continue;
      // The job makes the change, in turn with the alerts that have arrived meanwhile.
      const { key, playbook } = record;
      const pool = intakeOf(poolOf(runner, playbookNamed(runner, playbook)));
      await intake.enqueue([{ pool, key: `review ${key}`, task: { kind: "review", playbook, incident: key, listed } }]);
    }
    await closeAllUnwatched(records);
  };
}

/** The part of Alertmanager's list that concerns one incident: its alerts and their Watchdogs. */
function listedFor({ members }: IncidentRecord, all: NonNullable<TimePassed["listed"]>): TimePassed["listed"] {
  const ids = Object.entries(members).flatMap(([id, member]) => [id, (member.kind === "alert" && member.sender) || ""]);
  return Object.fromEntries(ids.flatMap((id) => (all[id] ? [[id, all[id]]] : [])));
}

function isChangedBy(time: TimePassed, runner: RunnerState, record: IncidentRecord, snoozes: Snooze[]): boolean {
  const playbook = playbookNamed(runner, record.playbook);
  if (!playbook || !isServed(runner, playbook) || whyUnwatched(runner, record)) return false;
  const observer = { runId: "", listeningSince: runner.listeningSince, incidents: DATABASE_ROOM };
  const circumstances = circumstancesOf(observer, playbook, openWindow(playbook, snoozes));
  const { record: next, news } = advance(record, time, circumstances);
  const isExplanationDropped =
    next.incident.status === "open" && circumstances.now > (next.explaining?.until ?? Infinity);
  return news !== undefined || next.members !== record.members || isExplanationDropped;
}

/** Only for what a server of our pools was watching. Cron may run other playbooks on the same database. */
function whyUnwatched(runner: RunnerState, record: IncidentRecord): string | undefined {
  const { kind, watcher, scope } = record;
  const isOurs = watcher ? runner.pools.includes(watcher.pool ?? "") : kind === "alert" && !isShared(runner);
  if (!isOurs) return undefined;
  const playbook = playbookNamed(runner, record.playbook);
  if (!playbook) return `the playbook ${record.playbook} has been renamed or removed`;
  const ping = record.expected?.ping;
  const isPingGone =
    ping && (!pingNamed(playbook, ping.name) || record.key !== pingKey(playbook, siteOf(runner, playbook), ping.name));
  if (isPingGone) return `the ping ${ping.name} has been removed or moved`;
  const watchdog = record.expected?.watchdog;
  if (watchdog && !watchersOf(watchdog.labels, runner.playbooks).includes(playbook))
    return "Watchdog goes to another playbook now";
  const target = targetOf(playbook, record);
  if (!target) return "the playbook's targets have changed";
  // Each machine of several has an environment of its own.
  if (kind === "alert" || isShared(runner)) return undefined;
  const isSame =
    scope === digestOf(scopeOf(target, contextOf(runner, ""))) && watcher?.site === siteOf(runner, playbook);
  return isSame || !scope ? undefined : "its checks look at something else now";
}
