import { messageOf } from "../../core/errors.ts";
import { renderMarkdown } from "../../core/report/markdown.ts";
import type { Outcome, Report } from "../../core/report/report.ts";
import { buildReport, orWarn, type RunContext } from "../../core/run/context.ts";
import { hasWriteAccess, isBot } from "../../github/access.ts";
import type { GitHub } from "../../github/client.ts";
import { acknowledge } from "../../github/comments.ts";
import type { Issue } from "../../github/issues.ts";
import type { Post } from "../../github/posts.ts";
import { select } from "../../playbook/select.ts";
import { offerProposal } from "../approval/plan-post.ts";
import { catchUp } from "./claim-results.ts";
import { runPlaybook, triageThread } from "./commands.ts";
import { type Honoured, kindOfLabel, type RepositoryContext } from "./labels.ts";
import { linkIssues } from "./links.ts";
import { answerQuestion } from "./question.ts";
import { FIX_NEEDS_LABEL, findReply, GUIDANCE_KEPT, helpFor, RERUN_NEEDS_LABEL, reply } from "./replies.ts";
import type { AgentRequest } from "./request.ts";
import { honourWaiting, summarise } from "./waiting-labels.ts";

interface Asked {
  github: GitHub;
  issue: Issue;
  comment: Post;
  request: AgentRequest;
  /** Loaded only for someone who may ask. */
  repo(): Promise<RepositoryContext>;
  post: boolean;
}

interface Answer {
  report: Report;
  url?: string;
  fix?: Honoured["fix"];
}

/** Answers one `/agent` comment. Strangers and bots get no reply, and cost no tokens. */
export async function answerComment(context: RunContext, asked: Asked): Promise<Answer> {
  const { github, issue, comment, request, post } = asked;
  const ended = (outcome: Outcome, reason: string) => buildReport(context, { outcome, title: "/agent", reason });
  if (isBot(comment.author)) return { report: ended("skipped", "Comments by bots are not answered.") };
  if (!(await hasWriteAccess(github, comment.author.login))) {
    return { report: ended("refused", `${comment.author.login} does not have write access.`) };
  }
  if (post) await orWarn(context, "The reaction", acknowledge(github, comment));
  const earlier = await findReply(github, issue.number, comment);
  if (earlier) return { report: ended("skipped", "That comment has been answered already."), url: earlier.url };

  const repo = await asked.repo();
  if (post) await orWarn(context, "Open claims", catchUp(context, repo, issue.number));
  const labels = post ? summarise(await honourWaiting(context, repo, [issue])) : undefined;
  const hasItsLabel = issue.labels.some((label) => kindOfLabel(label) === request.kind);
  if (labels && hasItsLabel) return { ...labels, report: ended(labels.outcome, labels.reason) };
  if (labels?.outcome === "failed") context.warnings.add(`A waiting label: ${labels.reason}`);

  const said = await respond(context, asked, repo).catch((error): Said => {
    context.signal.throwIfAborted();
    return { report: ended("failed", messageOf(error)) };
  });
  const { report, text = renderMarkdown(report) } = said;
  if (!post) return { report };
  if (said.url) return { report, url: said.url, fix: labels?.fix };
  const { url } = await reply(github, issue.number, comment, await linkIssues(github, issue, text));
  if (request.kind !== "triage") await offerProposal(github, issue.number, report.proposals);
  return { report, url, fix: labels?.fix };
}

/** `text` is the reply, where that is not the report itself. */
interface Said {
  report: Report;
  text?: string;
  /** Of the reply, where one has been posted already. */
  url?: string;
}

async function respond(
  context: RunContext,
  { issue, comment, request, post }: Asked,
  repo: RepositoryContext,
): Promise<Said> {
  const reachable = select({ kind: "comment" }, repo.playbooks);
  const thread = { ...repo, issue, comment, reachable };
  const said = (outcome: Outcome, reason: string, text: string) => ({
    report: buildReport(context, { outcome, title: `/agent ${request.kind}`, reason }),
    text,
  });
  switch (request.kind) {
    case "help":
      return said("skipped", "Only help was asked for, and it was posted.", helpFor(reachable));
    case "fix":
      if (request.how) return said("skipped", "It is kept as guidance for the next agent:fix.", GUIDANCE_KEPT);
      return said("refused", "A fix needs the label agent:fix.", FIX_NEEDS_LABEL);
    case "rerun":
      return said("refused", "A rerun needs the label agent:rerun.", RERUN_NEEDS_LABEL);
    case "correct":
      return (await import("./correct.ts")).correct(context, thread, { said: request.text, post });
    case "quarantine":
    case "unquarantine":
      return (await import("./quarantine.ts"))[request.kind](context, thread, { test: request.test, post });
    case "triage":
      return triageThread(context, thread, post);
    case "run":
      return { report: await runPlaybook(context, thread, request) };
    case "question":
      return { report: await answerQuestion(context, thread, { request: request.question }) };
  }
}
