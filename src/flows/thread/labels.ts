import { ACTION_EXECUTOR, LABELS, type LabelKind } from "../../core/plan.ts";
import type { Outcome } from "../../core/report/report.ts";
import { orWarn, type RunContext, redactDeep } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { getIssue, type Issue } from "../../github/issues.ts";
import type { Repository } from "../../github/repository.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { authorise, type Decision } from "../approval/authorise.ts";
import { findExecutor, findShownPlan } from "../approval/plan-post.ts";
import { holdsOnlyMergedCode } from "../triage/explain/code.ts";
import { rerun } from "../triage/rerun.ts";
import { draftOf } from "./drafts.ts";
import { readGuidance } from "./guidance.ts";
import { findSubject, subjectOfLastRequest, subjectOfRequest } from "./label-subject.ts";

export interface RepositoryContext {
  github: GitHub;
  repository: Repository;
  /** All of them, from the default branch. */
  playbooks: Playbook[];
  /** False where no job would take up the claim of a fix. */
  hasFixJobs?: boolean;
}

interface Labelled extends RepositoryContext {
  issue: Issue;
  /** Given when this is the label's own event: a pull request's head in it, and the fact that `issue` is from it. */
  event?: { sha?: string };
}

/** What became of one label. `fix` tells the jobs that follow which claim to take up. */
export interface Honoured {
  outcome: Outcome;
  reason: string;
  url?: string;
  fix?: { thread: number; key: string };
}

export function kindOfLabel(label: string): LabelKind | undefined {
  return (Object.keys(LABELS) as LabelKind[]).find((kind) => LABELS[kind] === label.toLowerCase());
}

export function honourLabel(context: RunContext, kind: LabelKind, labelled: Labelled): Promise<Honoured> {
  return { rerun: honourRerun, fix: honourFix, action: honourApproval }[kind](context, labelled);
}

async function honourRerun(_context: RunContext, labelled: Labelled): Promise<Honoured> {
  const { github, issue } = labelled;
  const { rerun: plan, shownAt } = await findSubject(github, issue, () => true);
  const decision = await authorise(plan, { ...requestOf(labelled), for: "rerun", shownAt });
  if (decision.kind !== "granted") return declined(decision);
  await rerun(github, decision);
  return { outcome: "acted", reason: `Started a rerun for ${decision.by}.`, url: decision.claim?.post.url };
}

async function honourFix(context: RunContext, labelled: Labelled): Promise<Honoured> {
  const { github, repository, playbooks, issue, event } = labelled;
  const recipes = playbooks.flatMap(({ fix }) => Object.values(fix));
  const { covers } = await import("../fix/recipe.ts");
  const draft = await draftOf(github, issue);
  // A label on our own draft asks for another round of the fix that it holds.
  const origin = draft?.post.number === issue.number ? draft.thread : undefined;
  const thread = origin ? await getIssue(github, origin) : issue;
  const shown = await findSubject(github, thread, (failure) => recipes.some((recipe) => covers(recipe, failure)));
  const reported = !shown.fix && origin ? await subjectOfLastRequest(github, origin) : shown;
  const isRequest = !reported.fix && !issue.isPull && event;
  const { fix: found, shownAt } = isRequest
    ? await subjectOfRequest(github, issue, repository.defaultBranch)
    : reported;
  const guidance = found && (await readGuidance(context, github, { thread: thread.number, draft: draft?.post.number }));
  const plan = found && redactDeep(context.redact, { ...found, guidance, origin });
  const check = async () =>
    labelled.hasFixJobs === false
      ? "This workflow makes no fixes. To add them, run `agent-reach init --fix`."
      : undefined;
  const decision = await authorise(plan, { ...requestOf(labelled), for: "fix", shownAt, check });
  if (decision.kind !== "granted") return declined(decision);
  const { claim, by } = decision;
  const fix = claim && { thread: issue.number, key: claim.key };
  return {
    outcome: "acted",
    reason: `${by} authorised a fix, which the prove job now looks for.`,
    url: claim?.post.url,
    fix,
  };
}

async function honourApproval(context: RunContext, labelled: Labelled): Promise<Honoured> {
  const { github, repository, playbooks, issue } = labelled;
  const plan = (await findShownPlan(github, issue.number))?.plan;
  const executor = plan ? ACTION_EXECUTOR : await findExecutor(github, issue.number);
  if (executor && executor !== ACTION_EXECUTOR)
    return { outcome: "skipped", reason: "The plan is for a runner to carry out." };
  const check = async () =>
    (await holdsOnlyMergedCode(context, repository.defaultBranch))
      ? undefined
      : "The workflow has checked out code that is not the default branch's. Give the checkout step that `ref:`.";
  const { runApprovedAction } = await import("../approval/run-action.ts");
  const { findFault, followAction } = await import("./fault.ts");
  const { decision, report, readings, url } = await runApprovedAction(context, {
    title: issue.title,
    plan,
    playbooks,
    approval: { ...requestOf(labelled), for: "action", check },
    fault: await findFault(context, labelled),
    isPublic: !repository.isPrivate,
  });
  if (decision === "granted")
    await orWarn(context, "The incident", followAction(context, labelled, { report, readings }));
  return { outcome: report.outcome, reason: report.reason ?? "", url };
}

function requestOf({ github, issue, event }: Labelled) {
  return { via: "label", github, thread: issue.number, executor: ACTION_EXECUTOR, eventSha: event?.sha } as const;
}

function declined({ kind, reason }: Exclude<Decision<LabelKind>, { kind: "granted" }>): Honoured {
  return { outcome: kind === "refused" ? "refused" : "skipped", reason };
}
