import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/core";
import * as z from "zod";
import { messageOf, UsageError } from "../core/errors.ts";
import { oneLine } from "../core/report/inert.ts";
import { timeLimit } from "../core/run/time-limit.ts";
import { connectGitHub, type GitHub, type GitHubOptions, parseReply } from "./client.ts";
import { GitHubError, retryDelay } from "./failures.ts";
import { fetchWhole } from "./transport.ts";

const TIMEOUT_MS = 20_000;

interface SignInOptions extends Pick<GitHubOptions, "login" | "readOnly" | "signal"> {
  /** Who we are when the environment holds both. Posts are found by their author, so a caller must never change this. */
  prefer?: "app" | "token";
}

export function hasCredentials(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.AGENT_REACH_APP_ID || env.GITHUB_TOKEN?.trim());
}

/** The one way to GitHub: as the App that the environment names, or with its token. */
export async function signIn(
  env: NodeJS.ProcessEnv,
  repository: string,
  { prefer = "app", login, ...options }: SignInOptions = {},
): Promise<GitHub> {
  if (!hasCredentials(env)) {
    throw new UsageError(
      `Nothing gives access to ${repository}. Set GITHUB_TOKEN, for example to $(gh auth token), or AGENT_REACH_APP_ID.`,
    );
  }
  const baseUrl = env.GITHUB_API_URL?.replace(/(?<!\/)\/+$/, "") || undefined;
  const token = env.GITHUB_TOKEN?.trim();
  const identity =
    env.AGENT_REACH_APP_ID && (prefer === "app" || !token)
      ? await asApp(env, repository, { baseUrl, signal: options.signal })
      : { token, login: login || env.AGENT_REACH_BOT_LOGIN || undefined };
  return connectGitHub({ repository, baseUrl, ...identity, ...options });
}

type Access = Pick<GitHubOptions, "baseUrl" | "signal">;

async function asApp(env: NodeJS.ProcessEnv, repository: string, access: Access) {
  const { AGENT_REACH_APP_ID: appId = "", AGENT_REACH_APP_KEY_FILE: keyFile } = env;
  if (!keyFile) throw new UsageError("Set AGENT_REACH_APP_KEY_FILE to the path of the GitHub App's private key.");
  const { createAppAuth } = await import("@octokit/auth-app");
  const request = requestAsApp(access);

  function refuse(error: unknown): never {
    access.signal?.throwIfAborted();
    const status = z.object({ status: z.number() }).safeParse(error).data?.status ?? 401;
    const advice =
      status >= 500
        ? "GitHub is not answering. Try again later."
        : "Check that it is installed there, and that AGENT_REACH_APP_KEY_FILE holds its key.";
    // Never GitHub's own 404, which callers would take to mean that what they asked for is missing.
    throw new GitHubError(
      `GitHub App ${appId} could not sign in to ${repository} (${oneLine(messageOf(error), 200)}). ${advice}`,
      status >= 500 ? status : 401,
    );
  }

  try {
    const auth = createAppAuth({ appId, privateKey: await readFile(keyFile, "utf8"), request });
    const [owner = "", repo = ""] = repository.split("/");
    const headers = { authorization: `bearer ${(await auth({ type: "app" })).token}` };
    const { data } = await request("GET /repos/{owner}/{repo}/installation", { owner, repo, headers });
    const { id, app_slug } = parseReply(z.object({ id: z.number(), app_slug: z.string() }), data);
    // The library keeps a token until shortly before it expires.
    const token = () => auth({ type: "installation", installationId: id }).catch(refuse);
    return { token, login: `${app_slug}[bot]` };
  } catch (error) {
    return refuse(error);
  }
}

/** Every request of signing in may be sent again, since a token that was made twice does no harm. */
function requestAsApp({ baseUrl, signal }: Access) {
  const ignore = () => {};
  const octokit = new Octokit({
    baseUrl,
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    request: {
      fetch: (url: string, init: object) => fetchWhole(url, { ...init, signal: timeLimit(TIMEOUT_MS, signal) }),
    },
  });
  octokit.hook.wrap("request", async (send, request) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await send(request);
      } catch (error) {
        const delay = retryDelay(error, { attempt, isRepeatable: true });
        if (delay === undefined) throw error;
        await sleep(delay, undefined, { signal });
      }
    }
  });
  return octokit.request;
}
