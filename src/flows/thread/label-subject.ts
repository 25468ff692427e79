import { ACTION_EXECUTOR, type PlanOf } from "../../core/plan.ts";
import { clip, visible } from "../../core/report/inert.ts";
import type { GitHub } from "../../github/client.ts";
import type { Issue } from "../../github/issues.ts";
import { ownPosts } from "../../github/posts.ts";
import { getBranchHead } from "../../github/repository.ts";
import { listClaims } from "../approval/claims.ts";
import { type FailedRun, planFix } from "../fix/plan.ts";
import type { Reported } from "../fix/proof/reported.ts";
import { readPullComment } from "../triage/publish/pull-comment.ts";
import { CAUSE_ISSUE } from "../triage/stored/cause-issue.ts";
import { failingIn } from "../triage/stored/pull-state.ts";
import { planRerun } from "../triage/stored/remembered.ts";

const MAX_REQUEST_CHARS = 6000;

/** What a label on a thread would authorise, and since when the thread has shown it. */
export interface Subject {
  rerun?: PlanOf<"rerun">;
  fix?: PlanOf<"fix">;
  shownAt?: number;
}

/** Every failed run that our report in the thread shows. `suits` tells the failures that a fix has a recipe for. */
export async function findSubject(
  github: GitHub,
  issue: Issue,
  suits: (failure: Reported) => boolean,
): Promise<Subject> {
  const reports = await reportsIn(github, issue);
  const [newest, ...others] = reports;
  if (!newest) return {};
  const rerun = planRerun(
    newest.run,
    others.map(({ run }) => run),
  );
  return { rerun, fix: planFix(reports, suits), shownAt: newest.shownAt };
}

/** An issue that someone wrote. Its text must come from the label's own event, since its author can edit it later. */
export async function subjectOfRequest(github: GitHub, { title, body }: Issue, branch: string): Promise<Subject> {
  const sha = await getBranchHead(github, branch);
  const request = clip(visible(body), MAX_REQUEST_CHARS);
  return {
    fix: { kind: "fix", executor: ACTION_EXECUTOR, sha, branch, fork: false, summary: title, request },
    shownAt: 0,
  };
}

/** The same, for a label on the issue's draft: its text as it was when the issue itself was last labelled. */
export async function subjectOfLastRequest(github: GitHub, thread: number): Promise<Subject> {
  const plans = (await listClaims(github, thread)).flatMap(({ state }) => ("plan" in state ? [state.plan] : []));
  const fix = plans.filter((plan) => plan.kind === "fix").findLast(({ failure }) => !failure);
  return fix ? { fix: { ...fix, sha: await getBranchHead(github, fix.branch) }, shownAt: 0 } : {};
}

export async function reportsIn(
  github: GitHub,
  issue: Issue,
  { withQueue = false } = {},
): Promise<(FailedRun & { shownAt: number })[]> {
  if (!issue.isPull) {
    const own = await ownPosts(github, CAUSE_ISSUE, [issue]);
    return own.map(({ state: { run, cause, shownAt, origin, flake } }) => ({
      run,
      causes: [cause],
      shownAt,
      since: origin?.since,
      culprit: flake ? undefined : origin?.culprit,
    }));
  }
  const { state, posts } = await readPullComment(github, issue.number);
  const shownAt = Math.max(...posts.map(({ updatedAt }) => updatedAt));
  // A merge queue's commit is gone by the time that anyone reads of it.
  const sections = state ? failingIn(state).filter(({ run }) => withQueue || run.event !== "merge_group") : [];
  return sections.map((section) => ({ ...section, shownAt }));
}
