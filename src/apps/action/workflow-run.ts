import * as z from "zod";
import { orWarn } from "../../core/run/context.ts";
import { threadOfBranch } from "../../flows/fix/ci/draft.ts";
import { settleRerun } from "../../flows/thread/claim-results.ts";
import { followDrafts } from "../../flows/thread/drafts.ts";
import { noteGreenRun } from "../../flows/triage/green-run.ts";
import { triageRun } from "../../flows/triage/triage.ts";
import { isOwnCode, Run } from "../../github/runs.ts";
import { select } from "../../playbook/select.ts";
import { ended, type Invocation, type Result } from "./invocation.ts";

const WORTH_A_LOOK = ["failure", "timed_out", "startup_failure", "cancelled"];

/** With `run-name:`, only `workflow` holds the workflow's name. */
const RunEvent = z.object({ workflow_run: Run, workflow: z.object({ name: z.string() }).nullish() });

export async function onWorkflowRun(invocation: Invocation): Promise<Result> {
  const { workflow_run: given, workflow } = invocation.payload(RunEvent);
  const run = { ...given, name: workflow?.name ?? given.name };
  if (!isOurs(run, invocation.context.env)) return answerRun(invocation, run);
  // A fork's label event could not write, and the end of that run can. Labels are read afresh, and none from the run.
  if (run.event === "pull_request" && !isOwnCode(invocation.github, run)) {
    return (await import("./labels.ts")).onSweep(invocation);
  }
  return ended(invocation, "skipped", "That is this workflow's own run.");
}

export async function answerRun(invocation: Invocation, run: Run): Promise<Result> {
  const { context, github, dryRun } = invocation;
  if (!run.conclusion) return ended(invocation, "skipped", "The run has not finished. Set `types: [completed]`.");

  const requestsBefore = github.requests;
  const request = { github, repository: await invocation.repository(), run, post: !dryRun };
  if (run.attempt > 1 && !dryRun) await orWarn(context, "The rerun's result", settleRerun(request));
  const fixedThread = threadOfBranch(run.branch);
  if (fixedThread && !dryRun) await followDrafts(context, github, fixedThread);
  const loadPlaybooks = () => playbooksFor(invocation, run);
  const requestsMade = () => github.requests - requestsBefore;
  if (run.conclusion === "success")
    return noteGreenRun(context, { ...request, loadPlaybooks, requestsMade: requestsMade() });
  if (!WORTH_A_LOOK.includes(run.conclusion))
    return ended(invocation, "skipped", `The run ended as ${run.conclusion}.`);

  return triageRun(context, { ...request, playbooks: await loadPlaybooks(), requestsMade: requestsMade() });
}

async function playbooksFor(invocation: Invocation, run: Run) {
  const all = await invocation.playbooks("workflow_failure");
  const named = invocation.input("playbook") ? all.filter(({ on }) => !on.workflow_failure) : [];
  return [...named, ...select({ kind: "workflow_failure", workflow: run.name }, all)];
}

function isOurs({ path, name }: Run, env: NodeJS.ProcessEnv): boolean {
  const ownPath = env.GITHUB_WORKFLOW_REF?.match(/\.github\/workflows\/[^@]+/)?.[0];
  return ownPath && path ? path.split("@")[0] === ownPath : name === env.GITHUB_WORKFLOW;
}
