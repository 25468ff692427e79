import { CRITICAL_HOLD_MS } from "../flows/incidents/outbox.ts";
import { type IncidentRecord, sendersAmong } from "../flows/incidents/record.ts";
import { MODEL_WAIT_MS, type MonitorDeps } from "../flows/monitor/deps.ts";
import { destinationsOf, kindOf, sinksFor } from "../notify/destinations.ts";
import type { Notice } from "../notify/notice.ts";
import { isGivenUp } from "../notify/outbox-sender.ts";
import { type Message, messagesOf } from "../notify/queue.ts";
import type { Playbook } from "../playbook/playbook.ts";
import { causeAwaiter } from "./await-cause.ts";
import { DATABASE_ROOM } from "./database/incidents.ts";
import type { Store } from "./database/store.ts";
import type { StoredSender } from "./delivery.ts";

/** Long enough to gather evidence and wait for the model. */
const HOLD_MS = 35_000;

export interface RunnerDeps {
  store: Store;
  sender: StoredSender;
  /** Names this store's plans. */
  executor: string;
  runUrl?: (id: string) => string;
  incidentUrl?: (id: string) => string;
  modelWaitMs?: number;
  listeningSince?: number;
  /** A storm's alerts wait up to this long, to be listed in one edit of the issue and not in one each. */
  refreshMs?: number;
  /** Given by a process that stays, and delivers in the background. Without it, a run waits for its own notices. */
  onPosted?: (playbook: Playbook) => void;
  /** Given by a server, which can look at a dependency at once. */
  startPatrol?: (name: string, dependent: Playbook) => Promise<void>;
}

export async function executorOf(store: Store): Promise<string> {
  return `runner ${(await store.identity()).slice(0, 8)}`;
}

/** Incidents and notices that outlive the process. */
export function monitorDeps(
  runner: RunnerDeps,
  playbook: Playbook,
  { runId, ...watcher }: { runId: string } & IncidentRecord["watcher"],
): MonitorDeps {
  const { store, sender, executor, onPosted, modelWaitMs = MODEL_WAIT_MS, refreshMs = 1 } = runner;
  const siblings = destinationsOf(playbook).map(({ id }) => id);
  const signed = (notice: Notice): Notice => ({
    ...notice,
    runId,
    runUrl: runner.runUrl?.(runId),
    incidentUrl: notice.details && runner.incidentUrl?.(notice.details.id),
  });
  // Whatever fails here is still in the outbox when `flush` looks.
  const dispatch = () => (onPosted ? onPosted(playbook) : void sender.deliver(playbook).catch(() => {}));

  function addressed(notice: Notice | undefined, isHeld = false): Message[] {
    if (!notice) return [];
    const now = Date.now();
    const dueAt = isHeld ? now + (notice.severity === "critical" ? CRITICAL_HOLD_MS : HOLD_MS) : 0;
    const isMinor = notice.isRefresh || notice.isBrief;
    return messagesOf(signed(notice), sinksFor(playbook, notice), { siblings, dueAt }).map((message) =>
      isMinor && kindOf(message.sink) === "github"
        ? { ...message, dueAt: Math.ceil(now / refreshMs) * refreshMs }
        : message,
    );
  }

  return {
    runId,
    site: watcher.site,
    executor,
    modelWaitMs,
    listeningSince: runner.listeningSince,
    senders: async () => sendersAmong(await store.incidents.expecting()),
    snoozes: store.snoozes.list,
    outages: {
      view: store.outages.view,
      awaitCause: causeAwaiter(store, (name) => runner.startPatrol?.(name, playbook)),
    },
    incidents: {
      capacity: DATABASE_ROOM.capacity,
      get: store.incidents.get,
      async revise(key, change) {
        const revision = await store.incidents.revise(key, (current, around) => {
          const result = change(current, around);
          const { record, notice, isHeld } = result;
          const severities = record?.severities ?? notice?.details?.severities ?? [];
          const sinks =
            severities.length > 0
              ? [...new Set(severities.flatMap((severity) => sinksFor(playbook, { severity })))]
              : record?.sinks;
          return {
            ...result,
            record: record && { ...record, watcher, sinks, url: record.id && runner.incidentUrl?.(record.id) },
            messages: addressed(notice, isHeld),
          };
        });
        if (revision.messages.length > 0 && !revision.isHeld) onPosted?.(playbook);
        return revision;
      },
    },
    outbox: {
      async release(notice) {
        const released = await store.outbox.release(signed(notice));
        dispatch();
        return released >= addressed(notice).length;
      },
      async post(notice) {
        await store.outbox.add(addressed(notice));
        onPosted?.(playbook);
      },
      async flush() {
        if (onPosted) return [];
        sender.stopWaiting();
        const problems = await sender.deliver(playbook, { early: true });
        return problems.map((problem) => (isGivenUp(problem) ? problem : `${problem} It is kept to send later.`));
      },
    },
    obstacles: () => sender.obstacles(playbook),
    patrols: store.patrols,
    tokensToday: store.tokens.today,
    github: sender.github,
  };
}
