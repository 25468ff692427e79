import * as z from "zod";
import { type GitHub, listAll, parseReply } from "./client.ts";
import { GitHubError } from "./failures.ts";
import { PostReply, toPost } from "./posts.ts";
import { PullEnd } from "./pulls.ts";

const PullPost = PostReply.extend({
  number: z.number(),
  draft: z.boolean().default(false),
  head: PullEnd,
  base: PullEnd,
}).transform((pull) => ({
  ...toPost(pull),
  number: pull.number,
  isDraft: pull.draft,
  head: pull.head,
  base: pull.base,
}));
export type PullPost = z.infer<typeof PullPost>;

interface DraftPull {
  head: string;
  base: string;
  title: string;
  body: string;
}

/** The open pull request from one of this repository's own branches. */
async function findPullFrom(github: GitHub, branch: string): Promise<PullPost | undefined> {
  const query = { item: PullPost, state: "open", head: `${github.fullName.split("/")[0]}:${branch}`, maxPages: 1 };
  return (await listAll(github, "GET /repos/{owner}/{repo}/pulls", query)).find(({ head }) => head.branch === branch);
}

/** Those from this repository's own branches, among the newest 1,000. */
export async function listOpenPulls(github: GitHub): Promise<PullPost[]> {
  const pulls = await listAll(github, "GET /repos/{owner}/{repo}/pulls", {
    item: PullPost,
    state: "open",
    maxPages: 10,
  });
  return pulls.filter(({ head }) => head.repository === github.fullName.toLowerCase());
}

/** Opens a draft. GitHub allows one open pull request for a branch, which settles a write that is in doubt. */
export async function openDraft(github: GitHub, pull: DraftPull): Promise<PullPost> {
  try {
    return parseReply(
      PullPost,
      (await github.request("POST /repos/{owner}/{repo}/pulls", { ...pull, draft: true })).data,
    );
  } catch (error) {
    const mayExist = error instanceof GitHubError && (error.isUncertain || error.status === 422);
    const existing = mayExist && (await findPullFrom(github, pull.head));
    if (existing) return existing;
    throw error;
  }
}

/** The title stays, since a maintainer may have changed it. */
export async function editPull(github: GitHub, { number }: PullPost, body: string): Promise<void> {
  await github.request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", { pull_number: number, body });
}
