import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/core";
import { composePaginateRest } from "@octokit/plugin-paginate-rest";
import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { timeLimit } from "../core/run/time-limit.ts";
import { type AppToken, newTokenDelay } from "./app-token.ts";
import { explainFailure, GitHubError, retryDelay } from "./failures.ts";
import { fetchDownload, fetchWhole } from "./transport.ts";

const TIMEOUT_MS = 20_000;
const DOWNLOAD_TIMEOUT_MS = 300_000;
const BUDGET_SPENT = "It was left out, to stay within the token's hourly requests.";
export const ACTIONS_LOGIN = "github-actions[bot]";

type Parameters = Record<string, unknown>;

export interface GitHubOptions {
  /** `owner/name`. */
  repository: string;
  /** A function renews a GitHub App's token. Public repositories can be read in part with none. */
  token?: string | (() => Promise<AppToken>);
  baseUrl?: string;
  /** Our own account, for a token that may not ask GitHub. */
  login?: string;
  /** Refuses every write. */
  readOnly?: boolean;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** One repository. Reads are retried and rate limits obeyed; a write that may have been stored is never sent again. */
export interface GitHub {
  fullName: string;
  /** Requests sent so far. */
  readonly requests: number;
  /** How many more the innermost `within` allows. */
  readonly requestsLeft: number;
  /** Refuses every request past the next `max`, retries too, until `work` ends. Calls may nest, but not overlap. */
  within<Result>(max: number, work: () => Promise<Result>): Promise<Result>;
  /** Attempts that were rerun through this connection. With an Action's own token, no event tells of their end. */
  readonly reruns: { runId: number; attempt: number }[];
  /** The account whose markers we trust. */
  login(): Promise<string>;
  /** A route as GitHub's manual writes it. `{owner}` and `{repo}` are filled in. For the files of this folder alone. */
  request(route: string, parameters?: Parameters): Promise<{ data: unknown; headers: { etag?: string } }>;
  /** The items of a list, 100 at a time. */
  pages(route: string, parameters?: Parameters): AsyncIterable<unknown>;
  download(route: string, parameters: Parameters): Promise<Readable>;
}

export function connectGitHub(options: GitHubOptions): GitHub {
  const { repository, token, baseUrl, signal } = options;
  const [, owner, repo] = repository.match(/^(\w[\w.-]*)\/(?!\.+$)([\w.-]+)$/) ?? [];
  if (!owner || !repo) throw new UsageError(`"${repository}" is not a repository. Write it as owner/name.`);

  let requests = 0;
  let ceiling = Number.POSITIVE_INFINITY;
  const ignore = () => {};
  const octokit = new Octokit({
    baseUrl: baseUrl?.replace(/(?<!\/)\/+$/, "") || undefined,
    userAgent: "agent-reach",
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  });
  octokit.hook.wrap("request", async (send, request) => {
    const isRead = request.method === "GET";
    if (options.readOnly && !isRead) throw new GitHubError("This is a dry run, which writes nothing to GitHub.", 400);
    const credential = typeof token === "function" ? await token() : { token, createdAt: undefined };
    if (credential.token) request.headers.authorization = `token ${credential.token}`;
    const isDownload = request.request?.parseSuccessResponseBody === false;
    const timeoutMs = options.timeoutMs ?? (isDownload ? DOWNLOAD_TIMEOUT_MS : TIMEOUT_MS);
    for (let attempt = 1; ; attempt++) {
      if (requests >= ceiling) throw new GitHubError(BUDGET_SPENT, 429, "budget");
      const limit = timeLimit(timeoutMs, signal);
      request.request = { ...request.request, signal: limit, fetch: isDownload ? fetchDownload : fetchWhole };
      try {
        requests++;
        return await send(request);
      } catch (error) {
        signal?.throwIfAborted();
        const delay =
          newTokenDelay(error, credential.createdAt) ??
          retryDelay(error, { attempt, isRepeatable: request.method !== "POST" });
        if (delay === undefined) throw explainFailure(error, octokit.request.endpoint(request));
        await sleep(delay, undefined, { signal });
      }
    }
  });

  let login: Promise<string> | undefined;
  return {
    request: (route, parameters) => octokit.request(route, { owner, repo, ...parameters }),
    async *pages(route, parameters) {
      const pages = composePaginateRest.iterator(octokit, route, { owner, repo, per_page: 100, ...parameters });
      for await (const { data } of pages) yield data;
    },
    async download(route, parameters) {
      const request = { parseSuccessResponseBody: false };
      return (await octokit.request(route, { owner, repo, ...parameters, request })).data;
    },
    fullName: repository,
    reruns: [],
    get requests() {
      return requests;
    },
    get requestsLeft() {
      return ceiling - requests;
    },
    async within(max, work) {
      const outer = ceiling;
      ceiling = Math.min(outer, requests + Math.max(0, max));
      try {
        return await work();
      } finally {
        ceiling = outer;
      }
    },
    login() {
      login ??= askLogin(octokit, options.login).catch((error) => {
        login = undefined;
        throw error;
      });
      return login;
    },
  };
}

async function askLogin(octokit: Octokit, given: string | undefined): Promise<string> {
  if (given) return given;
  try {
    return z.object({ login: z.string() }).parse((await octokit.request("GET /user")).data).login;
  } catch (error) {
    // Installation tokens, the Action's among them, may not ask.
    if (error instanceof GitHubError && error.isRefusal) return ACTIONS_LOGIN;
    throw error;
  }
}

/** Parses a reply, so that a surprise in it reads as GitHub's fault and not as ours. */
export function parseReply<T>(schema: z.ZodType<T>, data: unknown): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new GitHubError(`GitHub's reply has an unexpected form (${issue?.path.join(".")}: ${issue?.message}).`, 502);
}

/** Every item of a list, or those on its first `maxPages` pages of 100. */
export async function listAll<T>(
  github: GitHub,
  route: string,
  {
    item,
    maxPages = Number.POSITIVE_INFINITY,
    ...query
  }: { item: z.ZodType<T>; maxPages?: number; [name: string]: unknown },
): Promise<T[]> {
  const items: T[] = [];
  let pages = 0;
  for await (const data of github.pages(route, query)) {
    items.push(...parseReply(z.array(item), data));
    if (++pages >= maxPages) break;
  }
  return items;
}

/** Undefined for what GitHub does not have. */
export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof GitHubError && error.status === 404) return undefined;
    throw error;
  }
}
