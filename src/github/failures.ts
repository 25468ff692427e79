import * as z from "zod";
import { messageOf } from "../core/errors.ts";
import { oneLine } from "../core/report/inert.ts";

const MAX_ATTEMPTS = 3;
/** GitHub asks for a minute when it names no time. A longer wait is better left to the next run. */
const MAX_WAIT_MS = 60_000;

export class GitHubError extends Error {
  readonly status: number;
  /** `budget` is our own refusal to send more requests for one event. */
  readonly kind?: "rate-limit" | "timeout" | "budget";

  constructor(message: string, status: number, kind?: GitHubError["kind"]) {
    super(message);
    this.status = status;
    this.kind = kind;
  }

  /** The token may not do this. */
  get isRefusal(): boolean {
    return (this.status === 403 || this.status === 404) && this.kind !== "rate-limit";
  }

  /** A write that ended so may have been stored all the same. */
  get isUncertain(): boolean {
    return this.status >= 500;
  }
}

/** Octokit gives a reset or a timeout the status 500 and no response. */
const Failure = z
  .object({
    status: z.number(),
    response: z.object({ headers: z.record(z.string(), z.coerce.string()) }).optional(),
  })
  .catch({ status: 500 });

/** The `permissions:` key for a route, when GitHub's reply does not name it. The first match counts. */
const SCOPES: [RegExp, string][] = [
  [/\/actions\//, "actions"],
  [/\/check-runs\//, "checks"],
  [/\/pulls/, "pull-requests"],
  [/\/(issues|labels)/, "issues"],
  [/./, "contents"],
];

/** How long to wait before sending the request again, or undefined when it must not be. */
export function retryDelay(error: unknown, sent: { attempt: number; isRepeatable: boolean }): number | undefined {
  if (sent.attempt >= MAX_ATTEMPTS) return undefined;
  const wait = rateLimitWait(error);
  // A request that hit a rate limit was not carried out, so even a write may go again.
  if (wait !== undefined) return wait <= MAX_WAIT_MS ? wait : undefined;
  return sent.isRepeatable && Failure.parse(error).status >= 500 ? 250 * sent.attempt ** 2 : undefined;
}

function rateLimitWait(error: unknown): number | undefined {
  const { status, response } = Failure.parse(error);
  const headers = response?.headers ?? {};
  if (status !== 403 && status !== 429) return undefined;
  if (headers["retry-after"]) return Number(headers["retry-after"]) * 1000;
  if (headers["x-ratelimit-remaining"] === "0") {
    return Math.max(0, Number(headers["x-ratelimit-reset"]) * 1000 - Date.now());
  }
  return status === 429 || /rate limit/i.test(messageOf(error)) ? MAX_WAIT_MS : undefined;
}

export function explainFailure(error: unknown, request: { method: string; url: string }): GitHubError {
  const { status, response } = Failure.parse(error);
  const path = new URL(request.url).pathname;
  const call = `${request.method} ${path}`;
  const said = oneLine(messageOf(error).replace(/ - https:\/\/docs\.github\.com\S*/, ""), 200);
  const wait = rateLimitWait(error);
  if (wait !== undefined) {
    const minutes = Math.ceil(wait / 60_000) || 1;
    return new GitHubError(`GitHub's rate limit stopped ${call}. Try again in ${minutes} min.`, status, "rate-limit");
  }
  if (status === 401) {
    return new GitHubError("GitHub refused the token. Check GITHUB_TOKEN, or the github-token input.", status);
  }
  if (status === 403 && /not accessible by/i.test(said)) {
    const lines = permissionLines(request.method, path, response?.headers["x-accepted-github-permissions"]);
    return new GitHubError(`The token may not ${call}. Add ${lines} under \`permissions:\` in the workflow.`, status);
  }
  if (!response) {
    const kind = /timeout|took too long/i.test(said) ? "timeout" : undefined;
    return new GitHubError(`GitHub did not answer ${call}: ${said}.`, status, kind);
  }
  return new GitHubError(`GitHub answered ${status} to ${call}${said.startsWith("<") ? "" : `: ${said}`}.`, status);
}

function permissionLines(method: string, path: string, accepted = ""): string {
  const route = path.replace(/^.*?\/repos\/[^/]+\/[^/]+/, "");
  const named = [...accepted.matchAll(/\b(\w+)=(read|write)/g)].map(([, key, level]) => `${key}: ${level}`);
  const scope = SCOPES.find(([pattern]) => pattern.test(route))?.[1] ?? "contents";
  // Comments and labels of issues and pull requests share routes, and each kind needs its own permission.
  const scopes = /^\/issues\/./.test(route) ? [scope, "pull-requests"] : [scope];
  const lines = named.length > 0 ? named : scopes.map((key) => `${key}: ${method === "GET" ? "read" : "write"}`);
  return lines.map((line) => `\`${line.replaceAll("_", "-")}\``).join(" and ");
}
