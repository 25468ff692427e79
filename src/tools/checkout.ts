import type { RunContext } from "../core/run/context.ts";
import { runProcess } from "./process.ts";

type Place = Pick<RunContext, "cwd" | "env">;

const TIMEOUT_MS = 10_000;
/** What `gh` needs to find its login, in a file or in the desktop's keyring. */
const GH_VARIABLES = /^(PATH|HOME|APPDATA|USERPROFILE|GH_\w+|XDG_\w+|DBUS_SESSION_BUS_ADDRESS)$/;

export interface Remote {
  host: string;
  /** `owner/name`. */
  repository: string;
}

/** Undefined outside a checkout, and for a remote that is a path on this machine. */
export async function findRemote(place: Place, name: string): Promise<Remote | undefined> {
  return parseRemote((await git(place, "remote", "get-url", name)) ?? "");
}

/** Reads https://host/owner/name.git and git@host:owner/name. */
export function parseRemote(url: string): Remote | undefined {
  const [, webHost, sshHost, repository] =
    url.match(/^(?:[\w+]+:\/\/(?:[^/]*@)?([^/@]+)\/|(?:[^/:]*@)?([^/:@]+):)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/) ?? [];
  return repository ? { host: webHost ?? sshHost ?? "", repository } : undefined;
}

export interface Head {
  sha: string;
  /** Absent when HEAD is detached. */
  branch?: string;
  /** The remote branch that it follows, which may have another name. */
  tracked?: string;
  /** The pull request that it follows instead, as `gh pr checkout` sets up for a fork's. */
  pull?: number;
}

export async function findHead(place: Place): Promise<Head | undefined> {
  const [sha, branch] = await Promise.all([git(place, "rev-parse", "HEAD"), git(place, "branch", "--show-current")]);
  const ref = branch && (await git(place, "config", `branch.${branch}.merge`));
  const [, tracked, pull] = ref?.match(/^refs\/(?:heads\/(.+)|pull\/(\d+)\/head)$/) ?? [];
  return sha ? { sha, branch, tracked, pull: pull ? Number(pull) : undefined } : undefined;
}

/** Whether HEAD is on none of a remote's branches. False when none of them has been fetched. */
export async function isUnpushed(place: Place, remote: string): Promise<boolean> {
  const branches = (...filter: string[]) => git(place, "for-each-ref", ...filter, `refs/remotes/${remote}`);
  return Boolean(await branches()) && !(await branches("--contains=HEAD"));
}

/** The token that GitHub's own command holds for the host whose API we are about to call. */
export async function tokenOfGh({ cwd, env }: Place): Promise<string | undefined> {
  const api = env.GITHUB_API_URL && URL.canParse(env.GITHUB_API_URL) ? new URL(env.GITHUB_API_URL).host : "github.com";
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => GH_VARIABLES.test(name)));
  return outputOf(["gh", "auth", "token", "--hostname", api.replace(/^api\./, "")], { cwd, env: own });
}

function git({ cwd, env }: Place, ...args: string[]): Promise<string | undefined> {
  return outputOf(["git", ...args], { cwd, env: { PATH: env.PATH, HOME: env.HOME } });
}

async function outputOf(argv: string[], place: Place): Promise<string | undefined> {
  const { status, stdout } = await runProcess(argv, { ...place, timeoutMs: TIMEOUT_MS });
  return (status === "ok" && stdout.trim()) || undefined;
}
