import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../core/errors.ts";
import { type PlanOf, runsOf } from "../../core/plan.ts";
import { shortSha } from "../../core/report/phrases.ts";
import { hasWriteAccess, isBot, type LabelEvent } from "../../github/access.ts";
import type { GitHub } from "../../github/client.ts";
import { getIssue } from "../../github/issues.ts";
import type { Account, Post } from "../../github/posts.ts";
import { getPull } from "../../github/pulls.ts";
import { getBranchHead } from "../../github/repository.ts";
import { getRun } from "../../github/runs.ts";
import type { Claim } from "./claims.ts";
import { findShownPlan } from "./plan-post.ts";

// Each check gives the sentence that a refusal shows, or undefined when it has nothing against the request.
type Objection = Promise<string | undefined>;

/** The first objection. A check that fails is one too. */
export async function firstObjection(...checks: (() => Objection | string | undefined)[]): Objection {
  try {
    for (const check of checks) {
      const objection = await check();
      if (objection) return objection;
    }
    return undefined;
  } catch (error) {
    return `It could not be checked: ${messageOf(error)}`;
  }
}

export async function checkPerson(github: GitHub, person: Account): Objection {
  if (isBot(person)) return `${person.login} is a bot, and only a person can authorise this.`;
  return (await hasWriteAccess(github, person.login)) ? undefined : `${person.login} does not have write access.`;
}

export async function checkLabeller(github: GitHub, thread: number, { actor, createdAt }: LabelEvent): Objection {
  const objection = await checkPerson(github, actor);
  if (objection) return objection;
  const issue = await getIssue(github, thread);
  const cameWithThread = issue.author.login === actor.login && issue.createdAt === createdAt;
  return cameWithThread ? "The label came with the thread, as one from a template does. Add it again." : undefined;
}

export function checkShownBeforeLabel(shownAt: number, { createdAt }: LabelEvent): string | undefined {
  return isShownBefore(shownAt, createdAt)
    ? undefined
    : "What it would authorise was posted after the label. Read it, then add it again.";
}

export function checkShownBeforeComment(shownAt: number, { createdAt }: Post): string | undefined {
  return isShownBefore(shownAt, createdAt)
    ? undefined
    : "The report has changed since that comment. Read it, then ask again.";
}

/** GitHub's times are whole seconds. */
function isShownBefore(shownAt: number, askedAt: number): boolean {
  return Math.floor(shownAt / 1000) <= askedAt / 1000;
}

export async function checkCommitIsCurrent(github: GitHub, plan: PlanOf<"rerun" | "fix">): Objection {
  const pull = plan.pull === undefined ? undefined : await getPull(github, plan.pull);
  if (pull && !pull.isOpen) return "The pull request is closed.";
  const head = pull?.head.sha ?? (await getBranchHead(github, plan.branch));
  if (head !== plan.sha) return `Commit ${shortSha(plan.sha)} has been superseded by ${shortSha(head)}.`;
  if (plan.kind === "fix") return undefined;
  for (const { runId, attempt } of runsOf(plan)) {
    const latest = await getRun(github, runId);
    if (latest.attempt !== attempt) return `The run has been rerun since attempt ${attempt} was reported.`;
  }
  return undefined;
}

export async function checkShownPlan(
  plan: PlanOf<"action">,
  { github, thread, labelling, claims }: { github: GitHub; thread: number; labelling: LabelEvent; claims: Claim[] },
): Objection {
  const shown = await findShownPlan(github, thread);
  if (shown?.isEdited) return "The comment that shows the plan has been edited. Ask for a new plan.";
  if (!shown || !isDeepStrictEqual(shown.plan, plan)) return "The plan has been replaced or removed.";
  if (Date.now() > plan.expiresAt) return "The plan has expired. Ask for a new one.";
  const isUsed = claims.some(({ state }) => "plan" in state && isDeepStrictEqual(state.plan, plan));
  return isUsed ? "The plan has been run already. Ask for a new one." : checkShownBeforeLabel(shown.shownAt, labelling);
}
