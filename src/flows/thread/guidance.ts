import type { PlanOf } from "../../core/plan.ts";
import { clip, visible } from "../../core/report/inert.ts";
import { orWarn, type RunContext } from "../../core/run/context.ts";
import { hasWriteAccess, isBot } from "../../github/access.ts";
import type { GitHub } from "../../github/client.ts";
import { listComments } from "../../github/comments.ts";
import type { Post } from "../../github/posts.ts";
import { listReviewRemarks } from "../../github/reviews.ts";
import { withoutHtmlComments } from "./post-text.ts";
import { parseRequest } from "./request.ts";

const MAX_REMARKS = 15;
const MAX_REMARK_CHARS = 1000;

/** What people with write access have asked of a fix: `/agent fix <how>` on the thread, and all that they said on its draft. */
export async function readGuidance(
  context: RunContext,
  github: GitHub,
  { thread, draft }: { thread: number; draft?: number },
): Promise<PlanOf<"fix">["guidance"]> {
  const onThread = (await listComments(github, thread)).map((post) => ({ ...post, body: howToFix(post) ?? "" }));
  const onDraft = draft ? await listComments(github, draft) : [];
  const reviews = draft ? await orWarn(context, "The draft's reviews", listReviewRemarks(github, draft)) : [];
  const remarks = [
    ...onThread,
    ...onDraft.map((post) => ({ ...post, body: howToFix(post) ?? post.body })),
    ...(reviews ?? []),
  ]
    .filter(({ author, body }) => body.trim() !== "" && !isBot(author))
    .sort((a, b) => a.createdAt - b.createdAt);

  const writers = new Set<string>();
  for (const login of new Set(remarks.map(({ author }) => author.login))) {
    if (await hasWriteAccess(github, login)) writers.add(login);
  }
  const guidance = remarks
    .filter(({ author }) => writers.has(author.login))
    .slice(-MAX_REMARKS)
    .map(({ author, body }) => ({
      by: author.login,
      text: clip(context.redact(visible(ownWords(body))).trim(), MAX_REMARK_CHARS),
    }));
  return guidance.length > 0 ? guidance : undefined;
}

/** Undefined for a comment that is no request of ours, and empty for one that asks something else. */
function howToFix({ body }: Post): string | undefined {
  const request = parseRequest(body);
  return request && (request.kind === "fix" ? (request.how ?? "") : "");
}

/** A reply may quote a stranger, whose words must not pass for a maintainer's. */
function ownWords(body: string): string {
  return withoutHtmlComments(body).replace(/^ {0,3}>.*$/gm, "");
}
