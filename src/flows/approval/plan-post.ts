import { ACTION_EXECUTOR, LABELS, Plan, type PlanOf, planAction } from "../../core/plan.ts";
import { clip, codeBlock, codeSpan, inertMarkdown } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import { commandLine } from "../../core/report/phrases.ts";
import type { Proposal } from "../../core/report/report.ts";
import type { GitHub } from "../../github/client.ts";
import { commentOnce, listComments } from "../../github/comments.ts";
import { type PostKind, readPost } from "../../github/marker.ts";
import { ownPosts, type Post } from "../../github/posts.ts";

const PLAN_POST: PostKind<Plan> = { name: "plan", state: Plan };

/** Shows the plan in a comment that is never edited. It replaces any earlier plan of that thread. */
export function postPlan(github: GitHub, thread: number, plan: PlanOf<"action">): Promise<Post> {
  return commentOnce(github, { thread, kind: PLAN_POST }, { key: plan.id, state: plan, text: describePlan(plan) });
}

/** Shows the first proposal as a plan for the Action. A thread has one pending plan, so the rest are only reported. */
export async function offerProposal(github: GitHub, thread: number, [proposal]: Proposal[]): Promise<void> {
  if (proposal) await postPlan(github, thread, planAction(proposal, ACTION_EXECUTOR));
}

interface ShownPlan {
  plan: PlanOf<"action">;
  shownAt: number;
  /** Someone has changed the comment since we posted it. */
  isEdited: boolean;
}

/** The newest plan that our own account shows in the thread. */
export async function findShownPlan(github: GitHub, thread: number): Promise<ShownPlan | undefined> {
  const newest = (await ownPosts(github, PLAN_POST, await listComments(github, thread))).at(-1);
  if (newest?.state.kind !== "action") return undefined;
  const { post, state: plan, text } = newest;
  const isEdited = post.updatedAt !== post.createdAt || text.trim() !== describePlan(plan);
  return { plan, shownAt: post.createdAt, isEdited };
}

/** Who the thread's newest plan is for, under any account: a runner may post under another. It grants nothing. */
export async function findExecutor(github: GitHub, thread: number): Promise<string | undefined> {
  const comments = await listComments(github, thread);
  return comments.map(({ body }) => readPost(PLAN_POST, body)).findLast(Boolean)?.state.executor;
}

function describePlan({ playbook, action, argv, reason, expiresAt }: PlanOf<"action">): string {
  const expiry = `${new Date(expiresAt).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return paragraphs([
    `**Proposed, not run:** ${codeSpan(action)} of the playbook ${codeSpan(playbook)}`,
    codeBlock(commandLine(argv)),
    `**Reason:** ${inertMarkdown(clip(reason, 500))}`,
    `To run exactly this command once, add the label \`${LABELS.action}\` before ${expiry}. It takes write access.`,
  ]);
}
