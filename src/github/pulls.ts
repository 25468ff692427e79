import * as z from "zod";
import { type GitHub, listAll, parseReply } from "./client.ts";
import { OptionalText, RepositoryName } from "./fields.ts";
import { isPullRun, type Run } from "./runs.ts";

/** One end of a pull request. */
export const PullEnd = z
  .object({ ref: z.string().default(""), sha: z.string(), repo: RepositoryName })
  .transform(({ ref, sha, repo }) => ({ branch: ref, sha, repository: repo }));

const Pull = z
  .object({
    number: z.number(),
    state: z.string(),
    title: OptionalText,
    body: OptionalText,
    head: PullEnd,
    base: PullEnd,
  })
  .transform(({ number, state, title = "", body = "", head, base }) => ({
    number,
    isOpen: state === "open",
    description: `${title}\n${body}`,
    head,
    base,
  }));
export type Pull = z.infer<typeof Pull>;

export interface ChangedFile {
  path: string;
  status: string;
  /** Absent for a binary or very large file. */
  patch?: string;
}

export const ChangedFile = z
  .object({ filename: z.string(), status: z.string().default("modified"), patch: z.string().optional() })
  .transform(({ filename, status, patch }): ChangedFile => ({ path: filename, status, patch }));

export async function getPull(github: GitHub, number: number): Promise<Pull> {
  return parseReply(
    Pull,
    (await github.request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { pull_number: number })).data,
  );
}

/** The open pull requests from the run's branch. The run's own list is empty for forks, so we ask by owner and branch. */
export async function findPulls(github: GitHub, run: Run): Promise<Pull[]> {
  const from = run.headRepository;
  const owner = from?.split("/")[0];
  const head = owner && run.branch ? `${owner}:${run.branch}` : undefined;
  const pulls = await listAll(github, "GET /repos/{owner}/{repo}/pulls", {
    item: Pull,
    state: "open",
    head,
    maxPages: 3,
  });
  const fromBranch = pulls.filter(({ head }) =>
    from ? head.repository === from && head.branch === run.branch : head.sha === run.sha,
  );
  const atCommit = fromBranch.filter(({ head }) => head.sha === run.sha);
  const listed = atCommit.filter(({ number }) => run.pulls.includes(number));
  const isForOne = isPullRun(run) && listed.length > 0;
  return isForOne ? listed : atCommit.length > 0 ? atCommit : fromBranch.slice(0, 1);
}

export interface MergedPull {
  number: number;
  url: string;
  headSha: string;
}

/** The pull request that brought a commit to its branch. */
export async function findMergedPull(github: GitHub, sha: string): Promise<MergedPull | undefined> {
  const item = z.object({
    number: z.number(),
    state: z.string(),
    html_url: z.string().default(""),
    merged_at: z.string().nullish(),
    head: PullEnd,
  });
  const pulls = await listAll(github, "GET /repos/{owner}/{repo}/commits/{commit_sha}/pulls", {
    item,
    commit_sha: sha,
    maxPages: 1,
  });
  // For a branch other than the default one, GitHub also lists open pull requests that merely hold the commit.
  const pull =
    pulls.find(({ merged_at }) => merged_at) ?? pulls.find(({ state, head }) => state !== "open" && head.sha === sha);
  return pull && { number: pull.number, url: pull.html_url, headSha: pull.head.sha };
}

export const MAX_LISTED_FILES = 300;

export function listPullFiles(github: GitHub, pull: Pick<Pull, "number">): Promise<ChangedFile[]> {
  const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}/files";
  return listAll(github, route, { item: ChangedFile, pull_number: pull.number, maxPages: MAX_LISTED_FILES / 100 });
}
