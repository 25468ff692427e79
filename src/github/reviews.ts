import * as z from "zod";
import { type GitHub, listAll } from "./client.ts";
import { Time } from "./fields.ts";
import { Account, type Post } from "./posts.ts";

type Remark = Pick<Post, "author" | "body" | "createdAt">;

const Review = z
  .object({ user: Account, body: z.string().nullish(), state: z.string().default(""), submitted_at: Time })
  .transform(({ user, body, state, submitted_at }): Remark => {
    const isWithdrawn = state === "DISMISSED" || state === "PENDING";
    return { author: user, body: isWithdrawn ? "" : (body ?? ""), createdAt: submitted_at };
  });

const LineComment = z
  .object({
    user: Account,
    body: z.string(),
    path: z.string().default(""),
    line: z.number().nullish(),
    created_at: Time,
  })
  .transform(({ user, body, path, line, created_at }): Remark => {
    return { author: user, body: `On ${path}${line ? `:${line}` : ""}:\n${body}`, createdAt: created_at };
  });

/** The texts of a pull request's reviews, and the comments on its lines. */
export async function listReviewRemarks(github: GitHub, pull: number): Promise<Remark[]> {
  const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}";
  const lists = await Promise.all([
    listAll(github, `${route}/reviews`, { item: Review, pull_number: pull, maxPages: 3 }),
    listAll(github, `${route}/comments`, { item: LineComment, pull_number: pull, maxPages: 3 }),
  ]);
  return lists.flat();
}
