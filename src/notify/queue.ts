import { takes } from "./destinations.ts";
import { type Notice, pageKeyOf } from "./notice.ts";

/** One notice for one sink. `sink` is the id of an entry of the playbook's, so that no address is stored. */
export interface Message {
  /** Whose sink it is. */
  playbook: string;
  sink: string;
  /** The ids of all the sinks that it had. */
  siblings: string[];
  notice: Notice;
  dueAt: number;
}

/** Messages of one `thread` go out in order. */
export interface Waiting {
  id: string;
  thread: string;
  attempts: number;
  dueAt: number;
  leasedUntil: number;
  createdAt: number;
  /** It is critical, or comes before one of its thread that is. */
  isCritical: boolean;
  /** The other sinks have been told that it failed. */
  isReported: boolean;
  /** The recipients who need no further attempt. */
  settled: string[];
}

/** What a failed attempt leaves to remember. `settled` adds to what a message has. */
type Progress = Partial<Pick<Waiting, "isReported" | "settled">>;

/** Messages that have not been delivered yet: rows of the database, or a list where there is none. */
export interface MessageQueue {
  add(messages: Message[]): Promise<void>;
  /** Puts the finished notice in the place of one that was held. Gives how many messages were still there to change. */
  release(notice: Notice): Promise<number>;
  /** Critical ones first, and then the oldest. */
  waiting(playbook: string, sink: string): Promise<Waiting[]>;
  /** Leases all of them and gives their notices, or none if another process has one or has sent it. */
  take(messages: Waiting[], until: number): Promise<Notice[]>;
  /** With an `until` of 0, gives them back untried. */
  renew(ids: string[], until: number): Promise<void>;
  postpone(ids: string[], dueAt: number, progress?: Progress): Promise<void>;
  remove(ids: string[]): Promise<void>;
}

export function messagesOf(notice: Notice, sinks: string[], to: Partial<Omit<Message, "sink" | "notice">> = {}) {
  return sinks
    .filter((sink) => takes(sink, notice))
    .map((sink): Message => ({ playbook: notice.playbook, siblings: sinks, dueAt: 0, ...to, sink, notice }));
}

export function placeOf({ sink, notice }: Message): Pick<Waiting, "id" | "thread"> {
  return { id: `${sink}/${notice.id}`, thread: `${sink}/${pageKeyOf(notice)}` };
}

export type QueuedMessage = Message & Waiting;

interface MemoryQueue extends MessageQueue {
  all(): QueuedMessage[];
  /** Takes on what another process still held when it ended. */
  restore(earlier: QueuedMessage[]): void;
}

/** For one process, so it needs no leases. */
export function memoryQueue(): MemoryQueue {
  const messages = new Map<string, QueuedMessage>();
  const all = () => [...messages.values()];
  const among = (ids: string[]) => ids.flatMap((id) => messages.get(id) ?? []);
  return {
    all,
    restore(earlier) {
      for (const message of earlier) messages.set(message.id, message);
    },
    async add(added) {
      for (const message of added) {
        const place = placeOf(message);
        if (messages.has(place.id)) continue;
        const untried = { attempts: 0, leasedUntil: 0, isCritical: false, isReported: false, settled: [] };
        messages.set(place.id, { ...message, ...place, ...untried, createdAt: Date.now() });
        if (message.notice.severity !== "critical") continue;
        for (const one of all()) one.isCritical ||= one.thread === place.thread;
      }
    },
    async release(notice) {
      const held = all().filter((message) => message.notice.id === notice.id);
      return held.map((message) => Object.assign(message, { notice, dueAt: 0 })).length;
    },
    waiting: async (playbook, sink) =>
      all()
        .filter((one) => one.playbook === playbook && one.sink === sink)
        .sort((a, b) => Number(b.isCritical) - Number(a.isCritical)),
    take: async (taken) => among(taken.map(({ id }) => id)).map(({ notice }) => notice),
    renew: async () => {},
    async postpone(ids, dueAt, { isReported = false, settled = [] } = {}) {
      for (const message of among(ids)) {
        message.dueAt = dueAt;
        message.attempts += 1;
        message.isReported ||= isReported;
        message.settled = [...message.settled, ...settled];
      }
    },
    async remove(ids) {
      for (const id of ids) messages.delete(id);
    },
  };
}
