import { unescape as percentDecoded } from "node:querystring";
import { ConnectionError, type HttpResponse, request } from "../core/http.ts";
import { LONGEST_WAIT_MS } from "../core/run/lease.ts";
import { timeLimit } from "../core/run/time-limit.ts";
import type { Attempt, Delivery } from "./sink.ts";

const MAX_REPLY_BYTES = 65_536;

interface Post {
  /** The service's, for the reason of a failure. */
  name: string;
  url: string;
  /** What the request is signed with, to hide in whatever is quoted from the reply. */
  secret?: string;
  body: string;
  headers?: Record<string, string>;
  query?: Record<string, string>;
  /** What the body of a reply says. Undefined leaves it to the HTTP status. */
  read?(reply: Reply): Delivery | undefined;
}

export interface Reply {
  ok: boolean;
  /** The HTTP status asks for another try. */
  isTransient: boolean;
  text: string;
  /** Parts of the sink's settings, to hide in whatever is quoted from `text`. */
  secrets: string[];
}

/** Posts JSON to a sink, and says what came of it without repeating the address. */
export async function post(sent: Post, { timeoutMs, signal }: Attempt): Promise<Delivery> {
  const { name, secret, read } = sent;
  const url = new URL(sent.url);
  try {
    const response = await postJson(sent, timeLimit(timeoutMs, signal));
    const text = await beginningOf(response);
    const reply = { ok: response.ok, isTransient: isTransient(response.status), text, secrets: secretsOf(url, secret) };
    return read?.(reply) ?? judgeStatus(name, response, wordIn(text, url));
  } catch (error) {
    return { status: "retry", reason: `${name} did not answer (${failureCode(error)}).` };
  }
}

/** A proxy's login page, or the front page of a wrong address, comes with status 200 too. */
export function refuseWebPage(name: string, { ok, text }: Reply): Delivery | undefined {
  if (!ok || !text.trimStart().startsWith("<")) return undefined;
  return {
    status: "retry",
    reason: `The reply is a web page, so it is not from ${name}. Check the URL and any proxy.`,
  };
}

/** What a service's own words must not repeat. */
function secretsOf(url: URL, secret = ""): string[] {
  return [secret, url.password, url.pathname.split("/").at(-1) ?? "", ...url.searchParams.values()].filter(
    (part) => part.length >= 8,
  );
}

function postJson({ url: address, body, headers, query = {} }: Post, signal: AbortSignal): Promise<HttpResponse> {
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  // fetch refuses a URL with a password in it.
  const login = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
  const authorization = url.username ? { authorization: `Basic ${login}` } : undefined;
  url.username = url.password = "";
  return request(url, {
    method: "POST",
    headers: { "content-type": "application/json", "user-agent": "agent-reach", ...authorization, ...headers },
    body,
    // A report goes only where the playbook says.
    redirect: "manual",
    signal,
  });
}

async function beginningOf(response: HttpResponse): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of response.body ?? []) {
    bytes = Buffer.concat([bytes, Buffer.from(chunk)]);
    if (bytes.length >= MAX_REPLY_BYTES) break;
  }
  return bytes.toString();
}

function judgeStatus(name: string, { ok, status, headers }: HttpResponse, word: string | undefined): Delivery {
  if (ok) return { status: "delivered" };
  const answer = `${name} answered ${status}${word ? ` (${word})` : ""}.`;
  if (isTransient(status)) {
    return { status: "retry", reason: answer, afterMs: waitFor(headers.get("retry-after")) };
  }
  const advice = status < 400 ? "Redirects are not followed: give the final URL." : "Check the sink's url and secret.";
  return { status: "rejected", reason: `${answer} ${advice}` };
}

function isTransient(status: number): boolean {
  return status >= 500 || status === 408 || status === 429;
}

/** `Retry-After` is a number of seconds or a date. */
function waitFor(retryAfter: string | null): number | undefined {
  if (!retryAfter) return undefined;
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return ms > 0 ? Math.min(ms, LONGEST_WAIT_MS) : undefined;
}

/** An error such as Slack's `channel_not_found`. Anything longer is left out, because error pages repeat the URL. */
function wordIn(text: string, url: URL): string | undefined {
  return /^[a-z_]{1,40}$/.test(text) && !url.href.includes(text) ? text : undefined;
}

/** Only a code, because messages name the address. */
export function failureCode(error: unknown): string {
  if (error instanceof Error && /^(Timeout|Abort)Error$/.test(error.name)) return "timed out";
  return error instanceof ConnectionError ? error.message : "no connection";
}
