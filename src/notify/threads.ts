import type { Notice } from "./notice.ts";

/** A message in a chat. */
export interface Posted {
  channel: string;
  ts: string;
}

/** An outage as it stands now. */
export interface Standing {
  /** As if its likely cause were announced, or its end, at this moment. */
  notice: Notice;
  /** A sentence each for who has acknowledged it, and for a snooze. */
  handling: string[];
  isAcknowledged: boolean;
  isOver: boolean;
}

/** What a chat's bot needs in order to keep one message current. Only a database can give it. */
export interface Threads {
  /** `news` are being sent, and may hold evidence that is not stored yet. */
  standing(thread: string, news: Notice[]): Promise<Standing | undefined>;
  /** Of several processes that ask at once, only one posts. */
  findOrPost(id: string, post: () => Promise<Posted>): Promise<Posted>;
  forget(id: string): Promise<void>;
}
