import { mkdir } from "node:fs/promises";
import { messageOf } from "../../../core/errors.ts";
import { shortSha } from "../../../core/report/phrases.ts";
import type { RunContext } from "../../../core/run/context.ts";
import { countMatches, gitIn } from "../../../tools/git.ts";
import { type FileVersion, type Patch, renderDiff } from "../patch/patch.ts";
import { withTemporaryFolder } from "./temporary.ts";

/** Where a commit may be fetched from: a folder or an address, with the variables that git needs to get in. */
export interface Origin {
  url: string;
  env?: NodeJS.ProcessEnv;
}

/** One commit, kept where no sandbox sees it. Files are read from git's objects, so no link is ever followed. */
export interface Snapshot {
  commit: string;
  paths: string[];
  read(path: string): Promise<FileVersion | undefined>;
  /** Equal in two commits just when the file's content and mode are. */
  versionOf(path: string): string | undefined;
  /** How many lines hold `text`, in any letter case, in each file that has one. */
  countMatches(text: string): Promise<Map<string, number>>;
  /** Makes `folder` a new repository that holds the commit and the patch. */
  copyTo(folder: string, patch: Patch): Promise<void>;
}

/** Fetches `commit` from the first origin that has it, and keeps it while `use` runs. */
export function withSnapshot<T>(
  context: RunContext,
  { commit, origins }: { commit: string; origins: Origin[] },
  use: (snapshot: Snapshot) => Promise<T>,
): Promise<T> {
  return withTemporaryFolder(async (folder) => use(await takeSnapshot(context, folder, commit, origins)));
}

async function takeSnapshot(context: RunContext, folder: string, commit: string, origins: Origin[]): Promise<Snapshot> {
  const git = gitIn(context, folder);
  await git(["init", "--quiet", "--bare", "--template="]);
  await fetchFromAny(context, folder, commit, origins);
  const listing = (await git(["ls-tree", "-r", "-z", commit])).matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/gy);
  const entries = new Map([...listing].map(([, mode = "", id = "", path = ""]) => [path, { mode, id }]));

  return {
    commit,
    paths: [...entries.keys()],
    async read(path) {
      const entry = entries.get(path);
      if (!entry) return undefined;
      return { mode: entry.mode, text: entry.mode.startsWith("100") ? await git(["cat-file", "blob", entry.id]) : "" };
    },
    versionOf: (path) => JSON.stringify(entries.get(path)),
    countMatches: (text) => countMatches(git, text, commit),
    async copyTo(target, patch) {
      await mkdir(target);
      const copy = gitIn(context, target);
      await copy(["init", "--quiet", "--template="]);
      await copy([...FETCH, folder, commit]);
      await copy(["update-ref", "--no-deref", "HEAD", commit]);
      await copy(["read-tree", commit]);
      // Through the index, so that .gitattributes converts line ends as it would in a checkout of the fix.
      if (patch.length > 0) await copy(["apply", "--cached", "--whitespace=nowarn"], renderDiff(patch));
      await copy(["checkout-index", "--all", "--index"]);
    },
  };
}

const FETCH = ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--"];

async function fetchFromAny(context: RunContext, folder: string, commit: string, origins: Origin[]): Promise<void> {
  let failure: unknown;
  for (const { url, env } of origins) {
    try {
      await gitIn(context, folder, env)([...FETCH, url, `${commit}:refs/heads/pinned`]);
      return;
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`Commit ${shortSha(commit)} could not be fetched. ${messageOf(failure)}`);
}
