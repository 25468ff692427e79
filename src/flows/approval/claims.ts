import * as z from "zod";
import { Plan } from "../../core/plan.ts";
import type { GitHub } from "../../github/client.ts";
import { createComment, editComment, listOwnComments, type OwnComment } from "../../github/comments.ts";
import { type Draft, type PostKind, readPost, writePost } from "../../github/marker.ts";

/** The record that a label or a standing permission has been used up. `claimed` has no result yet. */
const ClaimState = z.union([
  z.object({ status: z.literal("refused") }),
  z.object({ status: z.enum(["claimed", "settled"]), plan: Plan, by: z.string() }),
]);
export type ClaimState = z.infer<typeof ClaimState>;
export type Claim = OwnComment<ClaimState>;

const CLAIM: PostKind<ClaimState> = { name: "claim", state: ClaimState };

export function listClaims(github: GitHub, thread: number): Promise<Claim[]> {
  return listOwnComments(github, { thread, kind: CLAIM });
}

/** Only a hint of where to look, since the author is not checked. */
export function isOpenClaim(body: string): boolean {
  return readPost(CLAIM, body)?.state.status === "claimed";
}

/** Undefined when another process got there first, or when we cannot tell whose comment it is. */
export async function takeClaim(github: GitHub, thread: number, draft: Draft<ClaimState>): Promise<Claim | undefined> {
  const result = await createComment(github, { thread, kind: CLAIM }, draft);
  return result.kind === "created" ? { ...draft, post: result.post } : undefined;
}

/** Puts the result under the claim's first paragraph, which says what was authorised and by whom. */
export async function settleClaim(github: GitHub, { key, state, text, post }: Claim, result: string): Promise<string> {
  const settled = state.status === "claimed" ? { ...state, status: "settled" as const } : state;
  const body = writePost(CLAIM, { key, state: settled, text: `${text.split("\n\n")[0]}\n\n${result}` });
  return (await editComment(github, post, body)).url;
}
