import type { Tool } from "../../agent/tool.ts";
import { type PromptSource, textPromptSource } from "../../core/evidence/prompt-source.ts";
import { clip, visible } from "../../core/report/inert.ts";
import { orWarn, type RunContext } from "../../core/run/context.ts";
import { isBot } from "../../github/access.ts";
import type { GitHub } from "../../github/client.ts";
import { listComments } from "../../github/comments.ts";
import type { Issue } from "../../github/issues.ts";
import type { Post } from "../../github/posts.ts";
import { getPull, listPullFiles } from "../../github/pulls.ts";
import type { Repository } from "../../github/repository.ts";
import type { Spool } from "../../logs/spool.ts";
import { diffSources, readFileTool } from "../triage/explain/code.ts";
import { failedLogsOf } from "./failed-runs.ts";
import { searchTools } from "./search-tool.ts";

const THREAD_CHARS = 8000;
const POST_CHARS = 4000;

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
  spool: Spool,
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
  const text = [`# ${issue.title}`, ...[issue, ...earlier].map((post) => transcribe(context, post))].join("\n");
  const ref = pull?.head.sha ?? repository.defaultBranch;
  const options = { url: issue.url, maxChars: THREAD_CHARS };
  return {
    sources: [
      textPromptSource("thread", context.redact(visible(text)), options),
      ...diffSources(context, changed),
      ...logs,
    ],
    tools: [readFileTool(context, github, ref), ...searchTools(context, github, ref)],
  };
}

/** Without HTML comments, which hold our markers, and text that the asker could not see. */
function transcribe({ redact }: RunContext, { author, body }: Post): string {
  const shown = body.split("<!--").map((part, index) => (index === 0 ? part : part.split("-->").slice(1).join("-->")));
  const text = isBot(author) ? unfolded(shown.join("")) : shown.join("");
  const tight = redact(visible(text)).replace(/\n{2,}/g, "\n");
  return `## ${author.login} wrote\n${clip(tight.trim(), POST_CHARS)}`;
}

/** A report's folds repeat its logs, and with its addresses they would leave no room for what people wrote. */
function unfolded(report: string): string {
  let depth = 0;
  const open = report.split(/(<\/?details>)/).filter((part) => {
    if (part === "<details>") depth++;
    const isShown = depth === 0;
    if (part === "</details>" && depth > 0) depth--;
    return isShown;
  });
  return open.join("").replace(/\]\(https?:[^\s)]{1,2000}\)/g, "]");
}
