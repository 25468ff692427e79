import type { Tool } from "../../agent/tool.ts";
import { type PromptSource, textPromptSource } from "../../core/evidence/prompt-source.ts";
import { visible } from "../../core/report/inert.ts";
import { orWarn, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { listComments } from "../../github/comments.ts";
import type { Issue } from "../../github/issues.ts";
import type { Post } from "../../github/posts.ts";
import { getPull, listPullFiles } from "../../github/pulls.ts";
import { getBranchHead, type Repository } from "../../github/repository.ts";
import type { Spool } from "../../logs/spool.ts";
import { diffSources, readFileTool } from "../triage/explain/code.ts";
import { failedLogsOf } from "./failed-runs.ts";
import { homeOf, issueTools } from "./issue-tools.ts";
import { type IssueSearch, issueSearch } from "./like-issues.ts";
import { transcribe } from "./post-text.ts";
import { searchTools } from "./search-tool.ts";

const THREAD_CHARS = 8000;

interface Thread {
  github: GitHub;
  repository: Repository;
  /** From the request's own event, so that it is as the asker saw it. */
  issue: Issue;
  comment: Post;
}

/** What the asker was looking at: the thread up to their request, its failed logs, and the code that it is about. */
export async function surroundingsOf(
  context: RunContext,
  thread: Thread,
  { spool, search = issueSearch(context, thread.github) }: { spool: Spool; search?: IssueSearch },
): Promise<{ sources: PromptSource[]; tools: Tool[] }> {
  const { github, repository, issue, comment: request } = thread;
  const pull = issue.isPull ? await getPull(github, issue.number) : undefined;
  const [comments, changed = [], logs = []] = await Promise.all([
    listComments(github, issue.number),
    pull && orWarn(context, "What changed", listPullFiles(github, pull)),
    orWarn(context, "The failed jobs' logs", failedLogsOf(context, thread, spool)),
  ]);
  // Anyone could otherwise add to a maintainer's request, by posting or editing in the seconds before we read it.
  const earlier = comments.filter(({ id, updatedAt }) => id < request.id && updatedAt <= request.createdAt);
  const text = [
    `# ${issue.title} (#${issue.number})`,
    ...[issue, ...earlier].map((post) => transcribe(context, post)),
  ].join("\n");
  const sha = pull?.head.sha ?? (await getBranchHead(github, repository.defaultBranch));
  const blobUrl = `${homeOf(issue)}/blob/${sha}`;
  const options = { url: issue.url, maxChars: THREAD_CHARS };
  return {
    sources: [
      textPromptSource("thread", context.redact(visible(text)), options),
      ...diffSources(context, changed),
      ...logs,
    ],
    tools: [
      readFileTool(context, github, sha, blobUrl),
      ...searchTools(context, github, sha, blobUrl),
      ...issueTools(context, { ...thread, sha, search }),
    ],
  };
}
