import { APIConnectionError, APIError, RateLimitError } from "openai";
import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import { ConnectionError } from "../../core/http.ts";
import { ContextOverflow, ModelError, type ModelSettings } from "../../core/model.ts";
import { oneLine } from "../../core/report/inert.ts";

const MAX_ATTEMPTS = 3;
/** Providers count by the minute. */
const MAX_WAIT_MS = 60_000;
const FIRST_PAUSE_MS = 300;
/** A rate limit that names no wait is seldom over within a second. */
const FIRST_RATE_LIMIT_PAUSE_MS = 3000;

const OVERFLOW =
  /context_length_exceeded|exceed_context_size|context (length|size|window)|prompt is too long|input (length|token count)|too many tokens/i;
const NO_CREDIT = /insufficient_quota|credit.balance|insufficient balance/i;

const RetryInfo = z.object({ details: z.array(z.object({ retryDelay: z.string().optional() })) });
const UNIT_MS: Record<string, number> = { ms: 1, milli: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Providers put the telling word in any of these fields. */
export function wordsOf(error: APIError): string {
  return [error.code, error.type, error.param, error.message].join(" ");
}

/** How long to wait before another attempt, or undefined when one would not help. */
export function retryDelay(error: unknown, attempt: number): number | undefined {
  if (attempt >= MAX_ATTEMPTS) return undefined;
  const pause = (error instanceof RateLimitError ? FIRST_RATE_LIMIT_PAUSE_MS : FIRST_PAUSE_MS) * attempt ** 2;
  if (!(error instanceof APIError)) return isBrokenOff(error) ? pause : undefined;
  if (NO_CREDIT.test(wordsOf(error)) || isOverflow(error)) return undefined;
  const { status } = error;
  if (status !== undefined && status !== 408 && status !== 429 && status < 500) return undefined;
  const delay = waitInHeaders(error.headers) ?? waitInBody(error) ?? pause;
  return delay <= MAX_WAIT_MS ? Math.max(0, delay) : undefined;
}

function waitInHeaders(headers: Headers | undefined): number | undefined {
  const milliseconds = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  if (Number.isFinite(milliseconds)) return milliseconds;
  const secondsOrDate = headers?.get("retry-after");
  if (!secondsOrDate) return undefined;
  return [Number(secondsOrDate) * 1000, Date.parse(secondsOrDate) - Date.now()].find(Number.isFinite);
}

/** Gemini has a field for it, in whole seconds. Its message is more exact, and other providers have only that. */
function waitInBody({ error, message }: APIError): number | undefined {
  const fields = RetryInfo.safeParse(error).data?.details.map(({ retryDelay }) => retryDelay) ?? [];
  const sentence = message.match(/\b(?:try again|retry) (?:in|after) (?<duration>\d[\d.hms]{0,30}(?: [a-z]{1,12})?)/i);
  const waits = [...fields, sentence?.groups?.duration].map((duration) => millisecondsIn(duration ?? ""));
  return Math.max(...waits) || undefined;
}

/** Reads "20ms", "1m30.5s" and "6 seconds". */
function millisecondsIn(duration: string): number {
  const parts = [...duration.matchAll(/(?<amount>\d{1,9}(?:\.\d{1,12})?) ?(?<unit>ms|milli|[smh])/g)];
  return parts.reduce((sum, { groups }) => sum + Number(groups?.amount) * (UNIT_MS[groups?.unit ?? ""] ?? 0), 0);
}

/** The connection ended in the middle of the reply. */
function isBrokenOff(error: unknown): boolean {
  return z.object({ code: z.enum(["ECONNRESET", "ERR_STREAM_PREMATURE_CLOSE"]) }).safeParse(error).success;
}

/** A rate limit may speak of too many tokens as well. */
function isOverflow(error: APIError): boolean {
  return error.status === 413 || (error.status !== 429 && OVERFLOW.test(wordsOf(error)));
}

/** Gateways, and the Responses API, can report a failure in the body of a 200. */
export function rejectFailure(data: unknown): void {
  const error = z.object({ error: z.looseObject({ message: z.string() }) }).safeParse(data).data?.error;
  if (error) throw new APIError(200, error, undefined, undefined);
}

export function filtered(reason: string): ModelError {
  return new ModelError(`the model declined to answer (filtered by its provider: ${oneLine(reason, 60)})`);
}

export function explainFailure(error: unknown, { name, baseUrl, apiKey }: ModelSettings): ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof APIConnectionError) {
    const cause = error.cause instanceof ConnectionError ? error.cause : undefined;
    const suspects = `OPENAI_BASE_URL${cause?.isProxied ? ", and the proxy's variables" : ""}`;
    const why = cause?.isUntrusted ? cause.message : `check ${suspects}`;
    return new ModelError(`the model at ${new URL(baseUrl).host} could not be reached (${why})`);
  }
  if (!(error instanceof APIError)) {
    return new ModelError("the model's server sent a reply that is cut off or is not its API (check OPENAI_BASE_URL)");
  }
  const message = messageOf(error).replace(/<(?:!doctype|html)\b.*/is, "with a web page");
  const said = oneLine(apiKey ? message.replaceAll(apiKey, "***") : message, 200);
  if (isOverflow(error)) {
    return new ContextOverflow(`the evidence does not fit the context of ${name} (${said})`);
  }
  // Azure filters the prompt too, and then refuses the request.
  if (error.code === "content_filter") return filtered(error.code);
  if (NO_CREDIT.test(wordsOf(error)) || error.status === 402) {
    return new ModelError("the model account is out of quota (add credit, or use another key)");
  }
  // A provider's message may repeat part of the key.
  if (error.status === 401) return new ModelError("the model's provider refused the key (check OPENAI_API_KEY)");
  if (error.status === 404) {
    return new ModelError(`${name} was not found (check AGENT_REACH_MODEL and OPENAI_BASE_URL; it said: ${said})`);
  }
  if (error.status === 429) return new ModelError(`the model's rate limit was reached (${said})`);
  if (error.param === "reasoning_effort") {
    return new ModelError(`${name} takes tools only through the Responses API (set AGENT_REACH_API=responses)`);
  }
  return new ModelError(`the model's server answered with an error (${said})`);
}
