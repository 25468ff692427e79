import * as z from "zod";
import { FixPlan } from "../../../core/plan.ts";
import type { GitHub } from "../../../github/client.ts";
import { listOpenPulls, type PullPost } from "../../../github/drafts.ts";
import { type PostKind, readPost } from "../../../github/marker.ts";
import { type Marked, ownPosts } from "../../../github/posts.ts";

const DraftState = z.object({
  /** The commit that failed. */
  commit: z.string(),
  /** The failed jobs whose result on the draft is awaited. Empty for an issue, and absent in drafts of 0d5064e. */
  watched: z.array(FixPlan.shape.failure.unwrap()).optional(),
  changesTests: z.boolean().optional(),
  /** The runs whose result the draft shows. */
  shown: z.string().optional(),
});
type DraftState = z.infer<typeof DraftState>;

/** A draft's first paragraph says how it stands in CI, and is rewritten as that changes. */
export const FIX_POST: PostKind<DraftState> = { name: "fix", state: DraftState };

export type OwnDraft = Marked<DraftState, PullPost> & { thread: number };

export function branchPrefixOf(thread: number): string {
  return `agent-reach/fix-${thread}-`;
}

/** The thread that a branch of ours was made for. */
export function threadOfBranch(branch = ""): number | undefined {
  return Number(/^agent-reach\/fix-(\d+)-/.exec(branch)?.[1]) || undefined;
}

/** Only a hint of where to look, since the author is not checked. */
export function looksLikeDraft(body: string): boolean {
  return readPost(FIX_POST, body) !== undefined;
}

/** The open pull requests that fixes have made, whether or not they are still drafts. */
export async function listOwnDrafts(github: GitHub): Promise<OwnDraft[]> {
  const drafts = await ownPosts(github, FIX_POST, await listOpenPulls(github));
  return drafts.flatMap((draft) => {
    const thread = threadOfBranch(draft.post.head.branch);
    return thread ? [{ ...draft, thread }] : [];
  });
}

/** The one that was made for the thread, or that is the thread. */
export async function findOwnDraft(github: GitHub, number: number): Promise<OwnDraft | undefined> {
  return (await listOwnDrafts(github)).find(({ thread, post }) => thread === number || post.number === number);
}
