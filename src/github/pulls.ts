import * as z from "zod";
import { type GitHub, listAll, parseReply } from "./client.ts";
import { RepositoryName } from "./fields.ts";
import { isPullRun, type Run } from "./runs.ts";

/** One end of a pull request. */
export const PullEnd = z
  .object({ ref: z.string().default(""), sha: z.string(), repo: RepositoryName })
  .transform(({ ref, sha, repo }) => ({ branch: ref, sha, repository: repo }));

const Pull = z
  .object({ number: z.number(), state: z.string(), head: PullEnd, base: PullEnd })
  .transform(({ number, state, head, base }) => ({ number, isOpen: state === "open", head, base }));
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

export function listPullFiles(github: GitHub, pull: Pick<Pull, "number">): Promise<ChangedFile[]> {
  const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}/files";
  return listAll(github, route, { item: ChangedFile, pull_number: pull.number, maxPages: 3 });
}
