import type { Delivery, Notice } from "./notice.ts";

/** What is particular to one kind of sink. */
export interface Channel {
  name: string;
  /** Signs afresh on each attempt, because signatures expire. */
  request(notice: Notice, signing: { secret?: string; now: number }): ChannelRequest;
  /** What the body of a reply says. Undefined leaves it to the HTTP status. */
  read?(reply: { ok: boolean; text: string }): Delivery | undefined;
  /** Set where the service punishes a sender that goes faster, and does not just ask it to wait. */
  perMinute?: number;
}

export interface ChannelRequest {
  body: string;
  headers?: Record<string, string>;
  query?: Record<string, string>;
}
