import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import { count } from "../../core/report/phrases.ts";
import { FIRST_RETRY_MS } from "../../core/run/lease.ts";
import { destinationsOf, kindOf, sinksFor, successorOf } from "../../notify/destinations.ts";
import type { Notice } from "../../notify/notice.ts";
import { createOutboxSender, isGivenUp, type SenderOptions } from "../../notify/outbox-sender.ts";
import { type Message, memoryQueue, messagesOf, placeOf, type QueuedMessage } from "../../notify/queue.ts";
import type { Playbook } from "../../playbook/playbook.ts";

/** With the window and the sweep that may follow, nothing critical waits more than ten seconds. */
export const CRITICAL_HOLD_MS = 4000;

/** Takes a run's notices to its playbook's sinks. */
export interface Outbox {
  post(notice: Notice): Promise<void>;
  /** Sends a held notice in its finished form. False if it has gone out already. */
  release(notice: Notice): Promise<boolean>;
  /** Waits for what was posted, unless another part of the process delivers it. Gives what went wrong. */
  flush(): Promise<string[]>;
}

/** Keeps messages from one run to the next, where there is no database. */
export interface UnsentStore {
  load(): Promise<QueuedMessage[]>;
  /** Replaces what was loaded. Gives how many messages it had no room for. */
  save(unsent: QueuedMessage[]): Promise<number>;
}

/** For a run with no database, and for every sink but issues. What fails is tried once more, and then left in `store`. */
export function memoryOutbox(playbooks: Playbook[], options: SenderOptions, store?: UnsentStore) {
  const hasSinks = playbooks.flatMap(destinationsOf).some(({ kind }) => kind !== "github");
  const messages = memoryQueue();
  // Issues are the store here, and have been written before any sink is told.
  const queue = {
    ...messages,
    add: (added: Message[]) => messages.add(added.filter(({ sink }) => kindOf(sink) !== "github")),
  };
  const sender = createOutboxSender(queue, options);
  const passes: Promise<string[]>[] = [];
  const problems: string[] = [];
  let loading: Promise<void> | undefined;

  async function deliver(early: boolean): Promise<string[]> {
    return (await Promise.all(playbooks.map((playbook) => sender.deliver(playbook, { early })))).flat();
  }

  /** What an earlier run left goes first, so that an incident's messages stay in order. */
  async function load(): Promise<void> {
    if (!store || !hasSinks) return;
    try {
      messages.restore((await store.load()).flatMap((message) => readdressed(message, playbooks)));
      passes.push(deliver(false));
    } catch (error) {
      problems.push(`Messages that an earlier run could not send were not looked for: ${messageOf(error)}`);
    }
  }

  async function post(notice: Notice): Promise<void> {
    loading ??= load();
    await loading;
    const told = new Set<string>();
    for (const playbook of playbooks) {
      const sinks = sinksFor(playbook, notice).filter((id) => !told.has(id));
      for (const id of sinks) told.add(id);
      const siblings = destinationsOf(playbook).map(({ id }) => id);
      await queue.add(messagesOf({ ...notice, playbook: playbook.name }, sinks, { siblings }));
    }
    passes.push(deliver(false));
  }

  /** Gives a sentence on what becomes of the messages that are left. */
  async function keepUnsent(): Promise<string> {
    if (!store) return "With no database, it cannot be kept to send later.";
    try {
      const dropped = await store.save(messages.all());
      return dropped > 0 ? `There was no room to keep ${count(dropped, "message")}.` : "The next run will try again.";
    } catch (error) {
      return `It could not be kept for the next run: ${messageOf(error)}`;
    }
  }

  async function flush(): Promise<string[]> {
    loading ??= load();
    await loading;
    sender.stopWaiting();
    await Promise.all(passes.splice(0));
    if (messages.all().some(({ attempts }) => attempts > 0)) await sleep(FIRST_RETRY_MS);
    const failures = await deliver(true);
    await sender.idle();
    const fate = await keepUnsent();
    return [...problems.splice(0), ...failures.map((failure) => (isGivenUp(failure) ? failure : `${failure} ${fate}`))];
  }

  const outbox: Outbox = { post, release: (notice) => post(notice).then(() => true), flush };
  return { ...outbox, obstacles: sender.obstacles };
}

/** A message whose sink has left the playbook goes to the one that took its place, or nowhere. */
function readdressed(message: QueuedMessage, playbooks: Playbook[]): QueuedMessage[] {
  const sinks = playbooks.filter(({ name }) => name === message.playbook).flatMap(destinationsOf);
  if (sinks.some(({ id }) => id === message.sink)) return [message];
  const sink = successorOf(message.sink, message.siblings, sinks)?.id;
  return sink ? [{ ...message, sink, thread: placeOf({ ...message, sink }).thread }] : [];
}
