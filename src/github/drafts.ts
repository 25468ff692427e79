import * as z from "zod";
import { type GitHub, listAll, parseReply } from "./client.ts";
import { GitHubError } from "./failures.ts";
import { PostReply, toPost } from "./posts.ts";
import { PullEnd } from "./pulls.ts";

const PullPost = PostReply.extend({ number: z.number(), draft: z.boolean().default(false), head: PullEnd }).transform(
  (pull) => ({ ...toPost(pull), number: pull.number, isDraft: pull.draft, head: pull.head }),
);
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

/** An open pull request into `base`, from one of this repository's own branches whose name starts with `prefix`. */
export async function findPullInto(github: GitHub, base: string, prefix: string): Promise<PullPost | undefined> {
  const pulls = await listAll(github, "GET /repos/{owner}/{repo}/pulls", {
    item: PullPost,
    state: "open",
    base,
    maxPages: 10,
  });
  const isOwn = ({ head }: PullPost) => head.repository === github.fullName.toLowerCase();
  return pulls.find((pull) => isOwn(pull) && pull.head.branch.startsWith(prefix));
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
