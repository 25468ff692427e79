import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import { LEASE_MS, retryTime, whileLeased } from "../core/run/lease.ts";
import { endsWithin } from "../core/run/within.ts";
import { dueBatches, roomFor } from "./batches.ts";
import { type Audience, type Destination, destinationsOf, sinkOf } from "./destinations.ts";
import type { Notice, OutageDetails } from "./notice.ts";
import { withOutages } from "./outage-lines.ts";
import { createPace } from "./pace.ts";
import type { MessageQueue, Waiting } from "./queue.ts";
import { problemWithSettings, send } from "./send.ts";
import type { Delivery, Failure, Notices } from "./sink.ts";
import type { Threads } from "./threads.ts";
import { isHopeless, isNewsForOthers, messagesForOthers } from "./undelivered.ts";

/** What follows a message to people within this time shares the next one. */
const WINDOW_MS = 4000;
const ISSUE_WAIT_MS = 1000;
/** While a long queue is sent, it is read again this often, so that critical news can go ahead. */
const RELIST_MS = 400;
/** After this many failures in a row the sink is down, and the rest of its queue waits for the next pass. */
const MAX_FAILURES = 3;
/** Long enough for a window and a request that times out. */
const FIRST_ATTEMPT_MS = 15_000;
const GIVEN_UP = "It is given up.";

export interface SenderOptions<Playbook extends Audience = Audience> {
  env: NodeJS.ProcessEnv;
  redact(text: string): string;
  windowMs?: number;
  /** Where issues are a sink like any other, and not the store. */
  issues?: {
    show(playbook: Playbook, sink: Destination, notices: Notice[]): Promise<void>;
    urlOf(key: string): Promise<string | undefined>;
    /** Why no issue can be written, as far as can be seen without trying. */
    problemWith(sink: Destination): Promise<string | undefined>;
  };
  /** Where incidents are stored: the ones around an opening, as they stand now. */
  outageOf?(id: string): Promise<OutageDetails | undefined>;
  threads?: Threads;
  onAttempt?(attempt: AttemptMade): Promise<void>;
}

interface AttemptMade {
  playbook: string;
  sink: string;
  /** Tells it from another sink of the same kind. */
  sinkId: string;
  notices: Notice[];
  status: Delivery["status"];
  reason?: string;
  isFirst: boolean;
}

/** One playbook's messages to one sink. Passes over them run one after another. */
interface Line {
  lastPass: Promise<string[]>;
  /** The last pass has not begun, so it will see whatever is added now. */
  isQueued: boolean;
  sentAt: number;
  /** Until when the sink has asked us to wait. */
  pausedUntil: number;
  /** What was given up since the last flush, which cannot find that in the queue. */
  lost: Set<string>;
}

/** Delivers a queue of messages. Each sink has its own line, so one that hangs or fails holds up no other. */
export function createOutboxSender<Playbook extends Audience>(queue: MessageQueue, options: SenderOptions<Playbook>) {
  const { env, redact, issues, threads, windowMs = WINDOW_MS } = options;
  const lines = new Map<string, Line>();
  /** By sink, since playbooks that name the same one share its limit. */
  const paces = new Map<string, ReturnType<typeof createPace>>();
  const ending = new AbortController();

  function lineOf(playbook: Playbook, sink: Destination): Line {
    const name = `${playbook.name} ${sink.id}`;
    const unused = { lastPass: Promise.resolve([]), isQueued: false, sentAt: -Infinity, pausedUntil: 0 };
    if (!lines.has(name)) lines.set(name, { ...unused, lost: new Set() });
    return lines.get(name) as Line;
  }

  /** Sends what is due, and gives what went wrong. With `early`, what failed before is tried again now. */
  async function deliver(playbook: Playbook, { early = false } = {}): Promise<string[]> {
    const passes = destinationsOf(playbook).map((sink) => {
      const line = lineOf(playbook, sink);
      if (line.isQueued && !early) return line.lastPass;
      line.isQueued = true;
      line.lastPass = line.lastPass
        .catch(() => {})
        .then(() => {
          line.isQueued = false;
          return pass(playbook, sink, early);
        });
      return line.lastPass;
    });
    return (await Promise.all(passes)).flat();
  }

  async function pass(playbook: Playbook, sink: Destination, early: boolean): Promise<string[]> {
    const line = lineOf(playbook, sink);
    const problems = new Set<string>();
    const skipped = new Set<string>();
    let batches: Waiting[][] = [];
    let listedAt = 0;
    async function list() {
      const isPaused = !early && performance.now() < line.pausedUntil;
      const waiting = await queue.waiting(playbook.name, sink.id);
      const ready = waiting.filter(({ thread, isCritical }) => !skipped.has(thread) && (isCritical || !isPaused));
      batches = dueBatches(sinkOf(sink), ready, { now: Date.now(), early });
      listedAt = performance.now();
    }

    for (let failures = 0; failures < MAX_FAILURES; ) {
      if (batches.length === 0) await list();
      if (batches.length === 0) break;
      const turn = await waitForTurn(sink, line, early);
      if (turn === "stopped") break;
      if (turn === "waited" || performance.now() - listedAt > RELIST_MS) await list();
      const batch = batches.shift() ?? [];
      const notices = batch.length > 0 ? await queue.take(batch, Date.now() + LEASE_MS) : [];
      const problem = notices.length > 0 ? await attempt(playbook, sink, batch, notices as Notices) : undefined;
      failures = problem ? failures + 1 : 0;
      if (problem) problems.add(problem);
      // With no notices, another process has them.
      if (problem || notices.length === 0) {
        for (const { thread } of batch) skipped.add(thread);
        batches = [];
      }
    }
    if (!early) return [...problems];
    const lost = [...line.lost];
    line.lost.clear();
    return [...new Set([...lost, ...problems])];
  }

  /** A flush waits out the sink's pace. A server that is stopping does not, and leaves the rest to the next one. */
  async function waitForTurn(sink: Destination, line: Line, isFlush: boolean): Promise<"now" | "waited" | "stopped"> {
    const { batch, pace } = sinkOf(sink);
    const quietMs = batch === "digest" ? line.sentAt + windowMs - performance.now() : 0;
    if (quietMs > 0) await sleep(quietMs, undefined, ending).catch(() => {});
    if (pace && !paces.has(sink.id)) paces.set(sink.id, createPace(pace));
    const paceMs = paces.get(sink.id)?.(performance.now()) ?? 0;
    if (paceMs === 0) return quietMs > 0 ? "waited" : "now";
    return sleep(paceMs, "waited" as const, isFlush ? {} : ending).catch(() => "stopped" as const);
  }

  /** Sends as many of the taken messages as have room in one request, and gives what went wrong. */
  async function attempt(playbook: Playbook, sink: Destination, taken: Waiting[], all: Notices) {
    const room = roomFor(sinkOf(sink), all);
    const batch = taken.slice(0, room);
    const notices = all.slice(0, room) as Notices;
    if (room < taken.length) await queue.renew(idsOf(taken.slice(room)), 0);

    lineOf(playbook, sink).sentAt = performance.now();
    const isFirst = batch.some(({ attempts }) => attempts === 0);
    const renew = () => queue.renew(idsOf(batch), Date.now() + LEASE_MS);
    const delivery = await whileLeased(renew, LEASE_MS, () => sendTo(playbook, sink, batch, notices)).catch(
      (error): Delivery => ({ status: "retry", reason: messageOf(error) }),
    );
    const failure = delivery.status === "delivered" ? undefined : { ...delivery, reason: redact(delivery.reason) };
    const problem = failure && (await afterFailure(playbook, sink, { batch, notices, failure }));
    if (!failure) await queue.remove(idsOf(batch));
    const { status } = delivery;
    const made = {
      playbook: playbook.name,
      sink: sink.kind,
      sinkId: sink.id,
      notices,
      status,
      reason: failure?.reason,
      isFirst,
    };
    await options.onAttempt?.(made);
    return problem;
  }

  async function sendTo(playbook: Playbook, sink: Destination, batch: Waiting[], notices: Notices): Promise<Delivery> {
    if (issues && sink.kind === "github") {
      await issues.show(playbook, sink, notices);
      return { status: "delivered" };
    }
    const [first, ...later] = (await withOutages(notices, options.outageOf)) as Notices;
    const settled = batch.map((message) => message.settled);
    if (!issues || !first.incident) return send(sink, [first, ...later], { env, settled, threads });
    // A message is better with the issue's link, but not worth holding up for it.
    const github = destinationsOf(playbook).find(({ kind }) => kind === "github");
    if (github && first.event === "opened") {
      const waitMs = first.severity === "critical" ? ISSUE_WAIT_MS : 2 * ISSUE_WAIT_MS;
      await endsWithin(lineOf(playbook, github).lastPass, waitMs);
    }
    const issueUrl = await issues.urlOf(first.incident);
    return send(sink, [{ ...first, issueUrl }, ...later], { env, settled, threads });
  }

  /** Tells the other sinks if it is news, and keeps what is worth another attempt. */
  async function afterFailure(
    playbook: Playbook,
    sink: Destination,
    failed: { batch: Waiting[]; notices: Notices; failure: Failure },
  ): Promise<string> {
    const { batch, failure } = failed;
    const { afterMs, settled } = failure;
    const line = lineOf(playbook, sink);
    const now = Date.now();
    const attempt = { ...failed, waiting: await queue.waiting(playbook.name, sink.id) };
    const isReported = isNewsForOthers(attempt, now);
    if (isReported) await queue.add(messagesForOthers(playbook, sink, attempt));

    const kept = batch.filter((message) => !isHopeless(message, failure, now));
    const failures = Math.min(...batch.map(({ attempts }) => attempts)) + 1;
    await queue.remove(idsOf(batch.filter((message) => !kept.includes(message))));
    await queue.postpone(idsOf(kept), afterMs ? now + afterMs : retryTime(failures), { isReported, settled });
    if (afterMs) line.pausedUntil = performance.now() + afterMs;
    // What goes wrong in that pass is met again by the next.
    if (isReported) deliver(playbook).catch(() => {});

    const problem = `Not sent to ${sink.kind}: ${failure.reason}`;
    if (kept.length > 0 && failure.isLostForSome) line.lost.add(problem);
    if (kept.length > 0) return problem;
    line.lost.add(`${problem} ${GIVEN_UP}`);
    return `${problem} ${GIVEN_UP}`;
  }

  /** Why critical news would not reach everyone now. */
  async function obstacles(playbook: Playbook): Promise<string[]> {
    const found = destinationsOf(playbook).map(async (sink) => {
      const problem = sink.kind === "github" ? await issues?.problemWith(sink) : problemWithSettings(sink, env);
      if (problem) return [problem];
      const critical = async () => (await queue.waiting(playbook.name, sink.id)).filter(({ isCritical }) => isCritical);
      // A server sends in the background, and its heartbeat must not go out ahead of the sink's answer.
      if (playbook.heartbeat && (await critical()).some(({ attempts }) => attempts === 0)) {
        await endsWithin(lineOf(playbook, sink).lastPass, FIRST_ATTEMPT_MS);
      }
      const isStuck = (await critical()).some(({ attempts }) => attempts > 0);
      return isStuck ? [`A critical message has not been delivered to ${sink.kind}.`] : [];
    });
    return (await Promise.all(found)).flat();
  }

  return {
    deliver,
    obstacles,
    /** The process is about to end, so nothing more can come to share a message. */
    stopWaiting: () => ending.abort(),
    idle: () => Promise.allSettled([...lines.values()].map(({ lastPass }) => lastPass)),
  };
}

/** Whether a problem that `deliver` gave is about messages that will not be tried again. */
export function isGivenUp(problem: string): boolean {
  return problem.endsWith(GIVEN_UP);
}

function idsOf(messages: Waiting[]): string[] {
  return messages.map(({ id }) => id);
}
