import * as z from "zod";
import { answerComment } from "../../flows/thread/comment.ts";
import { parseRequest } from "../../flows/thread/request.ts";
import { Issue } from "../../github/issues.ts";
import { Post } from "../../github/posts.ts";
import { ended, type Invocation, type Result } from "./invocation.ts";
import { lookForResult, nextJob, repositoryContextOf } from "./labels.ts";

const CommentEvent = z.object({ action: z.string(), issue: Issue, comment: Post });

export async function onComment(invocation: Invocation): Promise<Result> {
  const { context, github, dryRun } = invocation;
  const { action, issue, comment } = invocation.payload(CommentEvent);
  await lookForResult(invocation, issue);
  // From the event and never from the API, so that an edit changes nothing.
  const request = action === "created" ? parseRequest(comment.body) : undefined;
  if (!request) return ended(invocation, "skipped", "That is not a new comment that starts with /agent.");
  const repo = () => repositoryContextOf(invocation);
  const { fix, ...result } = await answerComment(context, {
    github,
    issue,
    comment,
    request,
    repo,
    post: !dryRun,
  });
  return { ...result, outputs: nextJob(fix) };
}
