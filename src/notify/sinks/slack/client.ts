import {
  type FetchFunction,
  type Logger,
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  type WebClientOptions,
} from "@slack/web-api";
import { request } from "../../../core/http.ts";
import { LONGEST_WAIT_MS } from "../../../core/run/lease.ts";
import { timeLimit } from "../../../core/run/time-limit.ts";
import { failureCode } from "../../post.ts";
import type { Attempt, Failure } from "../../sink.ts";

const MAX_REPLY_BYTES = 2 ** 20;
const TRANSIENT = [
  "ratelimited",
  "rate_limited",
  "internal_error",
  "fatal_error",
  "service_unavailable",
  "request_timeout",
];
const ADVICE: Record<string, string> = {
  not_in_channel: "Invite the app to the channel.",
  channel_not_found: "Check the sink's channel. If it is private, invite the app to it.",
  is_archived: "Choose a channel that is not archived.",
  missing_scope: "A bot token needs chat:write, and an app-level token connections:write.",
};

const ignore = () => {};
/** Slack's packages would print addresses and replies. What goes wrong is reported through `failureOf`. */
export const SILENT: Logger = {
  ...{ debug: ignore, info: ignore, warn: ignore, error: ignore, setLevel: ignore, setName: ignore },
  getLevel: () => LogLevel.ERROR,
};

/** One attempt for each call, through our own HTTP client, which follows the proxy variables. */
export function clientOptions(
  url: string | undefined,
  { timeoutMs, signal }: Pick<Attempt, "timeoutMs" | "signal">,
): WebClientOptions {
  const send: FetchFunction = (address, { method, headers, body } = {}) =>
    request(address, {
      method,
      headers,
      body: String(body ?? ""),
      redirect: "manual",
      size: MAX_REPLY_BYTES,
      signal: timeLimit(timeoutMs, signal),
    });
  return { slackApiUrl: url, fetch: send, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true };
}

/** Slack's word for why it refused a call. */
export function refusalIn(error: unknown): string | undefined {
  return error instanceof WebAPIPlatformError ? error.data.error?.match(/^[a-z_]{1,60}$/)?.[0] : undefined;
}

export function failureOf(error: unknown): Failure {
  const refusal = refusalIn(error);
  if (refusal && TRANSIENT.includes(refusal)) return { status: "retry", reason: `Slack answered ${refusal}.` };
  if (refusal) {
    const advice = Object.hasOwn(ADVICE, refusal) ? ADVICE[refusal] : "Check the sink's tokens and channel.";
    return { status: "rejected", reason: `Slack answered ${refusal}. ${advice}` };
  }
  if (error instanceof WebAPIRateLimitedError) {
    const afterMs = Math.min(error.retryAfter * 1000, LONGEST_WAIT_MS);
    return { status: "retry", reason: "Slack answered 429.", afterMs };
  }
  if (error instanceof WebAPIHTTPError) return { status: "retry", reason: `Slack answered ${error.statusCode}.` };
  if (error instanceof WebAPIRequestError)
    return { status: "retry", reason: `Slack did not answer (${failureCode(error.original)}).` };
  return { status: "retry", reason: "The reply is not one of Slack's. Check the sink's url and any proxy." };
}
