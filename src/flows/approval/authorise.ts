import { matchesName } from "../../core/globs.ts";
import type { Grant } from "../../core/grant.ts";
import { LABELS, type LabelKind, type Plan, type PlanOf, runsOf } from "../../core/plan.ts";
import { codeSpan, inertMarkdown, markdownLink } from "../../core/report/inert.ts";
import { commandLine, shortSha } from "../../core/report/phrases.ts";
import type { Finding } from "../../core/report/report.ts";
import { findLabelling, removeLabel } from "../../github/access.ts";
import type { GitHub } from "../../github/client.ts";
import type { Post } from "../../github/posts.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { findApprover } from "./approvers.ts";
import { type Claim, listClaims, takeClaim } from "./claims.ts";
import {
  checkCommitIsCurrent,
  checkLabeller,
  checkPerson,
  checkShownBeforeComment,
  checkShownBeforeLabel,
  checkShownPlan,
  firstObjection,
} from "./objections.ts";

export interface Granted<Kind extends Plan["kind"]> extends Grant<Kind> {
  /** The comment that the result goes into, through `settleClaim`. A terminal's grant has none. */
  claim?: Claim;
}

/** `ignored` is for what is not ours to answer: nothing was said or changed. */
export type Decision<Kind extends Plan["kind"]> = Granted<Kind> | { kind: "refused" | "ignored"; reason: string };

interface InThread {
  github: GitHub;
  thread: number;
}

interface Checked {
  /** A further check of the caller's, such as that the fault is still there. It gives a sentence to refuse with. */
  check?: () => Promise<string | undefined>;
}

interface LabelRequest<Kind> extends InThread, Checked {
  via: "label";
  for: Kind & LabelKind;
  /** Who is asking. */
  executor: string;
  /** When our post came to show the commit of a rerun or a fix. */
  shownAt?: number;
  /** The commit in the label's own event. */
  eventSha?: string;
  /** A runner's unique row: false when the key is taken. */
  reserve?: (key: string) => Promise<boolean>;
}

interface CommentRequest extends InThread, Checked {
  via: "comment";
  /** From its own event, so that no edit counts. */
  comment: Post;
  /** When our post came to show the failure. */
  shownAt: number;
}

/** A person's approval. */
export type ApprovalRequest<Kind> = LabelRequest<Kind> | DirectRequest;

/** One that needs no GitHub. */
export type DirectRequest = Checked &
  (
    | { via: "terminal"; typed: string; planId?: string; by?: string }
    | { via: "approver"; playbook: Playbook; env: NodeJS.ProcessEnv; planId: string; signature: string }
  );

type Request<Kind> =
  | ApprovalRequest<Kind>
  | CommentRequest
  | (InThread & { via: "standing"; playbook: Playbook; findings: Finding[] })
  /** A later job of a fix, which takes its plan from the claim that the first job left. */
  | (InThread & { via: "claim"; for: Kind; key: string });

/** Decides whether a plan may be carried out, and uses up the permission if so. A thread is told of a refused label. */
export async function authorise<Kind extends Plan["kind"]>(
  plan: PlanOf<Kind> | undefined,
  request: Request<Kind>,
): Promise<Decision<Kind>> {
  if (request.via === "label") return byLabel(plan, request);
  if (request.via === "comment") return byComment(plan, request);
  if (request.via === "claim") return byClaim(request);
  if (request.via === "standing") return byStanding(plan, request);
  const person = request.via === "approver" ? findApprover(request.playbook, request.env, request) : typist(request);
  if ("refusal" in person) return { kind: "refused", reason: person.refusal };
  const action: Plan | undefined = plan;
  if (action?.kind !== "action")
    return { kind: "refused", reason: "No plan is waiting. It may have been run already." };
  const reason = await firstObjection(
    () => checkPlanIsCurrent(action, request.planId ?? action.id),
    () => request.check?.(),
  );
  return reason ? { kind: "refused", reason } : grant(action, person.name);
}

function typist({ typed, by = "a typed yes" }: DirectRequest & { via: "terminal" }) {
  return typed.trim().toLowerCase() === "yes" ? { name: by } : { refusal: "It was not confirmed." };
}

function checkPlanIsCurrent({ id, expiresAt }: PlanOf<"action">, approved: string): string | undefined {
  if (id !== approved) return "The plan has been replaced. Read the new one.";
  return Date.now() > expiresAt ? "The plan has expired. Propose it again." : undefined;
}

async function byLabel<Kind extends Plan["kind"]>(plan: Plan | undefined, request: LabelRequest<Kind>) {
  const { github, thread, shownAt = Number.NaN, eventSha } = request;
  const label = LABELS[request.for];
  if (plan && plan.executor !== request.executor) return ignored(`The plan is for ${plan.executor} to carry out.`);
  const labelling = await findLabelling(github, thread, label);
  if (!labelling) return ignored(`${label} is not on the thread.`);
  const key = `label-${labelling.id}`;
  const claims = await listClaims(github, thread);
  const isUsed = claims.some((claim) => claim.key === key) || (await request.reserve?.(key)) === false;
  if (isUsed) {
    await removeLabel(github, thread, label);
    return ignored(`That ${label} has been answered already.`);
  }

  const reason = await firstObjection(
    () => checkLabeller(github, thread, labelling),
    async () => {
      if (plan?.kind !== request.for) return NOTHING_TO[request.for];
      if (plan.kind === "action") return checkShownPlan(plan, { github, thread, labelling, claims });
      return (
        (await checkCommitIsCurrent(github, plan)) ??
        (eventSha === plan.sha ? undefined : checkShownBeforeLabel(shownAt, labelling))
      );
    },
    () => request.check?.(),
  );
  const by = labelling.actor.login;
  const draft =
    plan && !reason
      ? {
          key,
          state: { status: "claimed", plan, by } as const,
          text: underWay(plan, `\`${label}\` from ${codeSpan(by)}`),
        }
      : {
          key,
          state: { status: "refused" } as const,
          text: `**\`${label}\` was refused.** ${inertMarkdown(reason ?? "")}`,
        };
  const claim = await takeClaim(github, thread, draft);
  if (!claim) return ignored(`Another process is answering that ${label}.`);
  await removeLabel(github, thread, label);
  return plan && !reason ? grant<Kind>(plan, by, claim) : ({ kind: "refused", reason: reason ?? "" } as const);
}

const NOTHING_TO = {
  rerun: "No report in this thread shows a failed run to rerun.",
  fix: "No report in this thread shows a failure to fix.",
  action: "No plan of ours is waiting in this thread.",
};

/** A comment can authorise a quarantine, and nothing else. The caller replies to a refusal. */
async function byComment<Kind extends Plan["kind"]>(plan: Plan | undefined, request: CommentRequest) {
  const { github, thread, comment, shownAt } = request;
  if (plan?.kind !== "quarantine")
    return { kind: "refused", reason: "That takes a label, and not a comment." } as const;
  const key = `comment-${comment.id}`;
  if ((await listClaims(github, thread)).some((claim) => claim.key === key))
    return ignored("That comment has been answered already.");
  const reason = await firstObjection(
    () => checkPerson(github, comment.author),
    () => checkShownBeforeComment(shownAt, comment),
    () => request.check?.(),
  );
  if (reason) return { kind: "refused", reason } as const;
  const by = comment.author.login;
  const draft = { key, state: { status: "claimed", plan, by } as const, text: underWay(plan, codeSpan(by)) };
  const claim = await takeClaim(github, thread, draft);
  return claim ? grant<Kind>(plan, by, claim) : ignored("Another process is answering that comment.");
}

async function byStanding<Kind extends Plan["kind"]>(
  plan: Plan | undefined,
  request: Request<Kind> & { via: "standing" },
) {
  const { github, thread, playbook, findings } = request;
  if (plan?.kind !== "rerun" || !matchesName(plan.workflow, playbook.standing.rerun)) {
    return ignored("The playbook gives no standing permission for this workflow.");
  }
  const isChance = findings.every(({ verdict }) => verdict === "flaky" || verdict === "infrastructure");
  if (findings.length === 0 || !isChance)
    return ignored("Standing permission covers flaky and infrastructure failures.");
  // A rerun raises the attempt, so this can never loop.
  if (plan.attempt !== 1) return ignored("Standing permission covers only a run's first attempt.");
  const reason = await firstObjection(() => checkCommitIsCurrent(github, plan));
  if (reason) return { kind: "refused", reason } as const;

  const key = `standing-${plan.runId}`;
  const by = `standing permission in ${playbook.name}`;
  const draft = { key, state: { status: "claimed", plan, by } as const, text: underWay(plan, inertMarkdown(by)) };
  const isUsed = (await listClaims(github, thread)).some((claim) => claim.key === key);
  const claim = isUsed ? undefined : await takeClaim(github, thread, draft);
  return claim ? grant<Kind>(plan, by, claim) : ignored("This run has had its standing rerun.");
}

async function byClaim<Kind extends Plan["kind"]>({
  github,
  thread,
  key,
  ...request
}: Request<Kind> & { via: "claim" }) {
  const claim = (await listClaims(github, thread)).find((found) => found.key === key);
  if (claim?.state.status !== "claimed" || claim.state.plan.kind !== "fix" || request.for !== "fix") {
    return { kind: "refused", reason: "No open claim of ours allows this." } as const;
  }
  const { plan, by } = claim.state;
  const reason = await firstObjection(
    () => (claim.post.updatedAt === claim.post.createdAt ? undefined : "The claim's comment has been edited."),
    () => checkCommitIsCurrent(github, plan),
  );
  return reason ? ({ kind: "refused", reason } as const) : grant<Kind>(plan, by, claim);
}

function grant<Kind extends Plan["kind"]>(plan: Plan, by: string, claim?: Claim): Granted<Kind> {
  return { kind: "granted", plan, by, claim } as Granted<Kind>;
}

function ignored(reason: string) {
  return { kind: "ignored", reason } as const;
}

function underWay(plan: Plan, authority: string): string {
  return `**${describePlan(plan)}**, authorised by ${authority}.\n\nUnder way. The result will appear here.`;
}

function describePlan(plan: Plan): string {
  switch (plan.kind) {
    case "action":
      return `Run ${codeSpan(commandLine(plan.argv))}`;
    case "fix":
      return `Fix commit ${shortSha(plan.sha)}`;
    case "quarantine":
      return `Quarantine ${plan.tests.map(({ subject, error }) => `${codeSpan(subject)} with ${codeSpan(error)}`).join(" and ")}`;
    case "rerun": {
      const runs = runsOf(plan).map((run) => markdownLink(run.workflow, run.runUrl));
      return `Rerun the failed jobs of ${runs.join(" and ")} at ${shortSha(plan.sha)}`;
    }
  }
}
