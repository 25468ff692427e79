import * as z from "zod";
import { followDraftOf } from "../../flows/thread/drafts.ts";
import { type Honoured, honourLabel, kindOfLabel, type RepositoryContext } from "../../flows/thread/labels.ts";
import { sweep } from "../../flows/thread/waiting-labels.ts";
import { Issue } from "../../github/issues.ts";
import { PullEnd } from "../../github/pulls.ts";
import { ended, type Invocation, type Result } from "./invocation.ts";

const LabelEvent = z.object({
  action: z.string(),
  label: z.object({ name: z.string() }).optional(),
  issue: Issue.optional(),
  pull_request: Issue.and(z.object({ head: PullEnd })).optional(),
});

export async function onLabel(invocation: Invocation): Promise<Result> {
  const { context, github, dryRun } = invocation;
  const { action, label, issue: labelled, pull_request: pull } = invocation.payload(LabelEvent);
  const issue = pull ? { ...pull, isPull: true } : labelled;
  const isFromFork = pull && pull.head.repository !== github.fullName.toLowerCase();
  if (issue && !isFromFork) await lookForResult(invocation, issue);
  const kind = action === "labeled" && label ? kindOfLabel(label.name) : undefined;
  if (!kind || !issue) return ended(invocation, "skipped", "No label of ours was added.");
  if (dryRun) return ended(invocation, "skipped", "A dry run leaves labels alone.");
  if (isFromFork) {
    return ended(
      invocation,
      "skipped",
      "A fork's event cannot write. The run that follows this one honours the label.",
    );
  }
  const event = { sha: pull?.head.sha };
  return resultOf(
    invocation,
    await honourLabel(context, kind, { ...(await repositoryContextOf(invocation)), issue, event }),
  );
}

export async function onSweep(invocation: Invocation): Promise<Result> {
  if (invocation.dryRun) return ended(invocation, "skipped", "A dry run leaves labels alone.");
  return resultOf(invocation, await sweep(invocation.context, await repositoryContextOf(invocation)));
}

/** Any event on a thread picks up what CI has shown of the thread's draft. */
export async function lookForResult({ context, github, dryRun, hasFixJobs }: Invocation, issue: Issue): Promise<void> {
  if (hasFixJobs && !dryRun) await followDraftOf(context, github, issue);
}

export async function repositoryContextOf(invocation: Invocation): Promise<RepositoryContext> {
  const { github, repository, playbooks, hasFixJobs } = invocation;
  return { github, repository: await repository(), playbooks: await playbooks(), hasFixJobs };
}

export function nextJob(fix: Honoured["fix"]): Result["outputs"] {
  return fix && { next: "prove", grant: JSON.stringify(fix) };
}

function resultOf(invocation: Invocation, { outcome, reason, url, fix }: Honoured): Result {
  return { ...ended(invocation, outcome, reason), url, outputs: nextJob(fix) };
}
