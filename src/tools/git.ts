import { oneLine } from "../core/report/inert.ts";
import type { RunContext } from "../core/run/context.ts";
import { type ProcessResult, runProcess } from "./process.ts";

/** Runs git in one repository and gives its output. Throws when git fails. */
export type Git = (args: string[], input?: string) => Promise<string>;

export const GIT_LIMITS = { timeoutMs: 600_000, maxBytes: 32 * 1024 * 1024 };

/** A person's own settings could convert line ends or run hooks, and the copy must be the commit and no more. */
const NO_SETTINGS = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };

/** A repository can name a program for git to run whenever it reads the index. */
const NO_MONITOR = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.fsmonitor", GIT_CONFIG_VALUE_0: "false" };

/** Git outside the sandbox. Never for a folder that the repository's code has had the chance to write to. */
export function gitIn({ env, signal }: RunContext, cwd: string, more: NodeJS.ProcessEnv = {}): Git {
  const options = { cwd, env: { PATH: env.PATH, ...NO_SETTINGS, ...more }, signal, ...GIT_LIMITS };
  return async (args, input) =>
    outputOf(args, await runProcess(["git", ...args], { ...options, input, isVerbatim: true }));
}

/** Git in a person's own checkout, for reading. Their settings say which folders git trusts and which files it ignores. */
export function ownGit(context: RunContext, cwd: string): Git {
  const { HOME, XDG_CONFIG_HOME } = context.env;
  const settings = { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL: undefined, GIT_CONFIG_NOSYSTEM: undefined };
  return gitIn(context, cwd, { ...settings, GIT_OPTIONAL_LOCKS: "0", ...NO_MONITOR });
}

export function outputOf(args: string[], { status, stdout, stderr, reason, truncated }: ProcessResult): string {
  if (status === "ok" && !truncated) return stdout;
  throw new Error(`git ${args[0]} failed: ${oneLine(reason ?? (stderr || "its output is too long"), 300)}`);
}

/** The number of lines with `text` in each file of a commit, or else of the working tree. */
export async function countMatches(git: Git, text: string, commit?: string): Promise<Map<string, number>> {
  // Git fails when nothing matches.
  const found = await git(["grep", "-IicFz", "--no-color", "-e", text, ...(commit ? [commit] : [])]).catch(() => "");
  const prefix = commit ? commit.length + 1 : 0;
  return new Map(
    [...found.matchAll(/([^\0]+)\0(\d+)\n/gy)].map(([, name = "", lines]) => [name.slice(prefix), Number(lines)]),
  );
}
