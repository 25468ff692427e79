import type { PromptSource } from "../../core/evidence/prompt-source.ts";
import type { Report } from "../../core/report/report.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { Issue } from "../../github/issues.ts";
import type { Post } from "../../github/posts.ts";
import { withSpool } from "../../logs/spool.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { ask } from "../ask/ask.ts";
import { holdsOnlyMergedCode } from "../triage/explain/code.ts";
import { NOT_MERGED } from "../triage/explain/diagnose.ts";
import type { RepositoryContext } from "./labels.ts";
import type { IssueSearch } from "./like-issues.ts";
import { withPermalinks } from "./links.ts";
import { surroundingsOf } from "./transcript.ts";

export interface Thread extends RepositoryContext {
  issue: Issue;
  comment: Post;
  /** The playbooks that `/agent` may use. */
  reachable: Playbook[];
}

interface Question {
  request: string;
  chosen?: Playbook;
  /** Besides the thread and what surrounds it. */
  sources?: PromptSource[];
  search?: IssueSearch;
}

/** With the repository's own playbooks if it has any for comments: the built-in ones know nothing of it. */
export async function answerQuestion(
  context: RunContext,
  thread: Thread,
  { request, chosen, sources = [], search }: Question,
): Promise<Report> {
  const { repository, reachable } = thread;
  const own = reachable.filter(({ file }) => file.startsWith(".github/"));
  const candidates = chosen ? [chosen] : own.length > 0 ? own : reachable;
  const isSafe = await holdsOnlyMergedCode(context, repository.defaultBranch);
  if (!isSafe) context.warnings.add(NOT_MERGED);
  const usable = (playbook: Playbook) => (isSafe ? playbook : { ...playbook, commands: {}, actions: {} });
  const playbook = chosen ?? (own.length > 0 ? undefined : candidates.find(({ name }) => name === "ci-failure"));
  return withSpool(async (spool) => {
    const surroundings = await surroundingsOf(context, thread, { spool, search });
    const report = await ask(context, {
      request,
      playbook: playbook && usable(playbook),
      playbooks: candidates.map(usable),
      experts: thread.playbooks.map(usable),
      isPublic: !repository.isPrivate,
      sources: [...surroundings.sources, ...sources],
      tools: surroundings.tools,
    });
    return withPermalinks(report);
  });
}
