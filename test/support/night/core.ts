// Plays a night to `advance`, with a map for a store and a list for a sink.
import { detailsOf } from "../../../src/flows/incidents/notices.ts";
import { pack, unpack } from "../../../src/flows/incidents/packing.ts";
import { sendersAmong } from "../../../src/flows/incidents/record.ts";
import { advance, snoozed, unopened } from "../../../src/flows/incidents/state/advance.ts";
import { parseAlerts } from "../../../src/flows/monitor/alerts/parse.ts";
import { route } from "../../../src/flows/monitor/alerts/route.ts";
import { isWatchdog, watchdogSignal } from "../../../src/flows/monitor/alerts/watchdog.ts";
import { alertNight } from "./alertmanager.ts";
import { judge } from "./judge.ts";
import { during, MINUTE, patrolNight } from "./world.ts";

const START = Date.parse("2026-03-01T22:00:00Z");
const DEFAULT_RULES = { open_after: 1, close_after: 1, stale_after: 24 * 60 * MINUTE, repeat_after: 60 * MINUTE };
const PLAYBOOK = { name: "night", on: { alert: {} }, notify: [] };
/** Small, so that a storm of thirty goes past the room for details, and for checks past all room. */
const ROOM = { alert: { detailed: 12, capacity: 40 }, patrol: { detailed: 12, capacity: 20 } };

/** Gives the messages. `distort` may change each observation on its way in, to show that the judge notices. */
function playToCore(night, distort = (observation) => observation) {
  const rules = { ...DEFAULT_RULES, ...night.rules };
  const records = new Map();
  const messages = [];
  let listeningSince = START;
  let replays = [];

  function observe(minute, { key, kind }, observationOf) {
    const now = START + minute * MINUTE;
    const before = records.get(key) ?? unopened({ key, kind, playbook: "night", title: "" }, now);
    const observation = observationOf(before);
    if (!observation) return;
    const isMuted = during(night.maintenance, minute);
    const circumstances = { now, runId: "run", rules, isMuted, listeningSince, capacity: ROOM[kind].capacity };
    const subject = kind === "patrol" ? "night" : "";
    const { record, news } = advance({ ...before, subject }, distort(observation), circumstances);
    records.set(key, record.members === before.members ? record : unpack(pack(record, ROOM[kind])));
    if (!news) return;
    const details = detailsOf(news.about, news.members);
    messages.push({ minute, event: news.event, incident: key, details, report: { title: news.about.title } });
  }

  const senders = () => sendersAmong([...records.values()]);

  function take(minute, event) {
    const at = START + event.minute * MINUTE;
    if (!event.body) return observe(minute, { key: "patrol", kind: "patrol" }, () => checksRun(at, event.failing));
    const { batch: whole } = parseAlerts(event.body, { source: "alertmanager", redact: (text) => text });
    for (const { key, batch, isAlone } of route(whole, [PLAYBOOK], () => undefined)) {
      const watchdog = batch.alerts.find(isWatchdog);
      observe(minute, { key, kind: "alert" }, ({ expected }) =>
        watchdog
          ? watchdogSignal(expected, watchdog, { source: batch.source, receivedAt: at, isAlone, rules })
          : { kind: "alerts", at, batch, senders: senders() },
      );
    }
  }

  for (let minute = 0; minute <= night.end; minute++) {
    if (during(night.stopped, minute)) continue;
    if (during(night.stopped, minute - 1)) {
      listeningSince = START + minute * MINUTE;
      for (const [key, record] of records) records.set(key, JSON.parse(JSON.stringify(record)));
    }
    for (const { to } of night.snoozes.filter(({ from }) => from === minute)) {
      const open = [...records.values()].filter(({ incident }) => incident.status !== "closed");
      for (const record of open) records.set(record.key, snoozed(record, START + to * MINUTE));
    }
    const events = night.events.filter((event) => event.minute === minute);
    // A job that is tried again comes after newer ones.
    for (const event of [
      ...events,
      ...events.filter(({ isRepeated }) => isRepeated),
      ...(events.length > 0 ? replays : []),
    ])
      take(minute, event);
    if (events.length > 0) replays = events.filter(({ isRepeated }) => isRepeated);
    for (const record of [...records.values()].filter(({ kind }) => kind === "alert"))
      observe(minute, record, () => ({ kind: "time", senders: senders() }));
  }
  return messages;
}

function checksRun(at, failing) {
  const check = { name: "pods", severity: "critical", checked: "pods" };
  if (!failing) {
    const failed = [{ name: "", state: "unknown", reason: "It could not look." }];
    return { kind: "checks", at, checks: [{ ...check, state: "unknown", failed, others: "not seen" }] };
  }
  const failed = failing.map((name) => ({ name, state: "failing", reason: "It is down." }));
  const state = failed.length > 0 ? "failing" : "healthy";
  return { kind: "checks", at, checks: [{ ...check, state, failed, others: "passed" }] };
}

const NIGHTS = {
  patrols: (seed) => patrolNight(seed, { without: ["sink"] }),
  alerts: (seed) => alertNight(seed, { start: START, without: ["sink"] }),
};

/** The broken promises of `count` nights. SEED picks other nights. */
export function faultsIn(kind, count, distort?) {
  const first = Number(process.env.SEED ?? 1) * 10_000;
  return Array.from({ length: count }, (_, index) => NIGHTS[kind](first + index)).flatMap((night) =>
    judge(night, playToCore(night, distort)),
  );
}
