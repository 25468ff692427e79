import * as z from "zod";
import type { GitHub } from "./client.ts";
import { GitHubError } from "./failures.ts";
import { Time } from "./fields.ts";
import { type Draft, type PostKind, readPost } from "./marker.ts";

/** Null for a deleted account. */
export const Account = z
  .object({ login: z.string(), type: z.string().default("User") })
  .nullish()
  .transform((account) => account ?? { login: "ghost", type: "User" });
export type Account = z.infer<typeof Account>;

/** What issues and comments have in common. Times are milliseconds since the epoch. */
export interface Post {
  id: number;
  author: Account;
  body: string;
  url: string;
  createdAt: number;
  updatedAt: number;
}

export const PostReply = z.object({
  id: z.number(),
  user: Account,
  body: z.string().nullish(),
  html_url: z.string().default(""),
  created_at: Time,
  updated_at: Time,
});

export function toPost({ id, user, body, html_url, created_at, updated_at }: z.infer<typeof PostReply>): Post {
  return { id, author: user, body: body ?? "", url: html_url, createdAt: created_at, updatedAt: updated_at };
}

export const Post = PostReply.transform(toPost);

export interface Marked<State, P extends Post> extends Draft<State> {
  post: P;
}

/** Our own posts of one kind, oldest first. A marker under any other account is a forgery. */
export async function ownPosts<State, P extends Post>(
  github: GitHub,
  kind: PostKind<State>,
  posts: P[],
): Promise<Marked<State, P>[]> {
  const marked = posts.flatMap((post) => {
    const draft = readPost(kind, post.body);
    return draft ? [{ ...draft, post }] : [];
  });
  if (marked.length === 0) return [];
  const login = (await github.login()).toLowerCase();
  return marked.filter(({ post }) => post.author.login.toLowerCase() === login).sort((a, b) => a.post.id - b.post.id);
}

/**
 * Creates a post that must exist once. GitHub has no unique key, so we look again afterwards: the oldest post with the
 * key wins, and ours is withdrawn if it is not that one. An error that leaves the write in doubt is settled the same way.
 */
export async function createOnce<State, P extends Post>(
  github: GitHub,
  steps: {
    create(): Promise<P>;
    listSame(): Promise<Marked<State, P>[]>;
    withdraw(post: P, winner: P): Promise<void>;
  },
): Promise<{ kind: "created"; post: P } | { kind: "existed"; winner: Marked<State, P> }> {
  for (let attempt = 1; ; attempt++) {
    const created = await steps.create().catch((error) => {
      if (error instanceof GitHubError && error.isUncertain) return error;
      throw error;
    });
    if (created instanceof GitHubError) {
      const [winner, ...doubles] = await steps.listSame();
      if (winner) {
        for (const double of doubles) await steps.withdraw(double.post, winner.post);
        return { kind: "existed", winner };
      }
      // After a timeout the request may still be on its way, so only a plain error is worth another try.
      if (attempt === 2 || created.kind === "timeout") throw created;
      continue;
    }
    await checkAuthor(github, created);
    const [winner] = await steps.listSame();
    if (!winner || winner.post.id >= created.id) return { kind: "created", post: created };
    await steps.withdraw(created, winner.post);
    return { kind: "existed", winner };
  }
}

async function checkAuthor(github: GitHub, { author }: Post): Promise<void> {
  const login = await github.login();
  if (author.login.toLowerCase() === login.toLowerCase()) return;
  throw new Error(
    `The token posts as ${author.login}, not as ${login}, so later runs would not recognise this post. ` +
      `Set the bot-login input (or AGENT_REACH_BOT_LOGIN) to ${author.login}.`,
  );
}
