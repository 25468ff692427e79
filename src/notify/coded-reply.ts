import * as z from "zod";
import { oneLine } from "../core/report/inert.ts";
import type { Reply } from "./post.ts";
import type { Delivery } from "./sink.ts";

/** What a service's error code means, and how long to wait when waiting helps. */
export type ErrorCodes = Record<number, { meaning: string; waitMs?: number }>;

/** A service may use one code for many faults, and tell a rate limit only in words. */
const RATE_LIMIT = {
  words: /too many request|too fast|frequency limit/i,
  meaning: "too many messages",
  waitMs: 60_000,
};

/** Feishu and DingTalk answer HTTP 200 whatever happened, and put the result in `field`, where 0 is success. */
export function readCodedReply(
  reply: Reply,
  { name, field, codes }: { name: string; field: string; codes: ErrorCodes },
): Delivery | undefined {
  const { code, words = "" } = resultIn(reply.text, field) ?? {};
  if (code === 0) return undefined;
  if (code === undefined) {
    const reason = `The reply has no "${field}", so it is not from ${name}. Check the URL and any proxy.`;
    return reply.ok ? { status: "retry", reason } : undefined;
  }
  const known = !codes[code]?.waitMs && RATE_LIMIT.words.test(words) ? RATE_LIMIT : codes[code];
  if (!known && reply.isTransient) return undefined;
  const hidden = reply.secrets.reduce((text, secret) => text.replaceAll(secret, "***"), words);
  const said = hidden ? ` It said: ${oneLine(hidden, 200)}` : "";
  const reason = `${name} answered with error ${code}${known ? `: ${known.meaning}` : ""}.${said}`;
  return known?.waitMs ? { status: "retry", reason, afterMs: known.waitMs } : { status: "rejected", reason };
}

const Words = z.object({ msg: z.string().optional(), errmsg: z.string().optional() }).catch({});

function resultIn(text: string, field: string): { code?: number; words?: string } | undefined {
  try {
    const body = JSON.parse(text);
    const { msg, errmsg } = Words.parse(body);
    return { code: z.object({ [field]: z.int() }).parse(body)[field], words: msg ?? errmsg };
  } catch {
    return undefined;
  }
}
