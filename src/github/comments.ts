import * as z from "zod";
import { type GitHub, listAll, parseReply, unlessMissing } from "./client.ts";
import { type Draft, type PostKind, writePost } from "./marker.ts";
import { createOnce, type Marked, ownPosts, Post, PostReply } from "./posts.ts";

export type OwnComment<State> = Marked<State, Post>;

/** Where a kind of comment goes: an issue or a pull request. */
interface Place<State> {
  thread: number;
  kind: PostKind<State>;
}

export function listComments(github: GitHub, thread: number): Promise<Post[]> {
  return listAll(github, "GET /repos/{owner}/{repo}/issues/{issue_number}/comments", {
    item: Post,
    issue_number: thread,
  });
}

/** The newest 300 of all threads. */
export function listRecentComments(github: GitHub, since: Date): Promise<{ body: string; thread: number }[]> {
  const item = PostReply.extend({ issue_url: z.string() }).transform(({ body, issue_url }) => ({
    body: body ?? "",
    thread: Number(issue_url.split("/").at(-1)),
  }));
  const query = { since: since.toISOString(), sort: "updated", direction: "desc", maxPages: 3 };
  return listAll(github, "GET /repos/{owner}/{repo}/issues/comments", { item, ...query });
}

export async function acknowledge(github: GitHub, { id }: Post): Promise<void> {
  await github.request("POST /repos/{owner}/{repo}/issues/comments/{comment_id}/reactions", {
    comment_id: id,
    content: "eyes",
  });
}

export async function listOwnComments<State>(github: GitHub, { thread, kind }: Place<State>, key?: string) {
  const own = await ownPosts(github, kind, await listComments(github, thread));
  return own.filter((comment) => key === undefined || comment.key === key);
}

/** Posts a comment unless one with its key is there already, or gets there first. */
export async function commentOnce<State>(github: GitHub, place: Place<State>, draft: Draft<State>): Promise<Post> {
  const [existing] = await listOwnComments(github, place, draft.key);
  if (existing) return existing.post;
  const result = await createComment(github, place, draft);
  return result.kind === "created" ? result.post : result.winner.post;
}

/** Keeps one comment up to date. `revise` gets what is there now, and gives undefined to leave it so. */
export async function upsertComment<State>(
  github: GitHub,
  place: Place<State> & { key: string },
  revise: (current: OwnComment<State> | undefined) => Omit<Draft<State>, "key"> | undefined,
): Promise<Post | undefined> {
  const { kind, key } = place;
  let [current, ...doubles] = await listOwnComments(github, place, key);
  // Left by a run that died between creating its comment and looking again.
  for (const double of doubles) await deleteComment(github, double.post);
  if (!current) {
    const draft = revise(undefined);
    if (!draft) return undefined;
    const result = await createComment(github, place, { key, ...draft });
    if (result.kind === "created") return result.post;
    current = result.winner;
  }
  const draft = revise(current);
  return draft ? editComment(github, current.post, writePost(kind, { key, ...draft })) : current.post;
}

export function createComment<State>(github: GitHub, place: Place<State>, draft: Draft<State>) {
  const request = { issue_number: place.thread, body: writePost(place.kind, draft) };
  return createOnce(github, {
    create: async () =>
      parseReply(
        Post,
        (await github.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", request)).data,
      ),
    listSame: () => listOwnComments(github, place, draft.key),
    withdraw: (post) => deleteComment(github, post),
  });
}

export async function editComment(github: GitHub, comment: Post, body: string): Promise<Post> {
  if (body !== comment.body)
    await github.request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", { comment_id: comment.id, body });
  return { ...comment, body };
}

export async function deleteComment(github: GitHub, { id }: Post): Promise<void> {
  await unlessMissing(github.request("DELETE /repos/{owner}/{repo}/issues/comments/{comment_id}", { comment_id: id }));
}
