import * as z from "zod";
import type { Delivery } from "./notice.ts";

/** What a service's error code means, and how long to wait when waiting helps. */
export type ErrorCodes = Record<number, { meaning: string; waitMs?: number }>;

/** Feishu and DingTalk answer HTTP 200 whatever happened, and put the result in `field`, where 0 is success. */
export function readCodedReply(
  reply: { ok: boolean; text: string },
  { name, field, codes }: { name: string; field: string; codes: ErrorCodes },
): Delivery | undefined {
  const code = codeIn(reply.text, field);
  if (code === 0) return undefined;
  if (code === undefined) {
    const reason = `The reply has no "${field}", so it is not from ${name}. Check the URL and any proxy.`;
    return reply.ok ? { status: "retry", reason } : undefined;
  }
  const known = codes[code];
  if (!known && !reply.ok) return undefined;
  const reason = `${name} answered with error ${code}${known ? `: ${known.meaning}` : ""}.`;
  return known?.waitMs ? { status: "retry", reason, afterMs: known.waitMs } : { status: "rejected", reason };
}

function codeIn(text: string, field: string): number | undefined {
  try {
    return z.object({ [field]: z.int() }).parse(JSON.parse(text))[field];
  } catch {
    return undefined;
  }
}
