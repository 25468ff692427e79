import { ACTION_EXECUTOR, type PlanOf, runsOf } from "../../core/plan.ts";
import { inertMarkdown, markdownLink } from "../../core/report/inert.ts";
import type { RunContext } from "../../core/run/context.ts";
import { type GitHub, unlessMissing } from "../../github/client.ts";
import { editComment } from "../../github/comments.ts";
import type { Repository } from "../../github/repository.ts";
import { getRun, isBranchRun, linkToAttempt, type Run } from "../../github/runs.ts";
import { select } from "../../playbook/select.ts";
import { listClaims, settleClaim } from "../approval/claims.ts";
import { placesOf } from "../triage/collect/destination.ts";
import { noteGreenRun } from "../triage/green-run.ts";
import { listCauseIssues } from "../triage/stored/cause-issue.ts";
import { triageRun } from "../triage/triage.ts";
import type { RepositoryContext } from "./labels.ts";

const MINUTE_MS = 60_000;
/** How long a claim may stand with no sign of a result. A job on GitHub's runners ends after six hours. */
const PATIENCE_MS = {
  rerun: 10 * MINUTE_MS,
  quarantine: 10 * MINUTE_MS,
  action: 60 * MINUTE_MS,
  fix: 6 * 60 * MINUTE_MS,
};
const UNKNOWN = "**Outcome unknown.** The process that took this on left no result. It will not be tried again.";
const LEFT = "The rerun outlasted `rerun-wait`. When it has ended, comment `/agent triage` to have its result read.";

/** Gives the thread's open claims their results, and reports on the reruns among them, whose end no event announced. */
export async function catchUp(context: RunContext, repo: RepositoryContext, thread: number): Promise<string[]> {
  const { github, repository } = repo;
  const settled = await settleClaims(github, thread);
  for (const run of settled.flatMap(({ reruns }) => reruns)) {
    const request = { github, repository, run, post: true };
    const playbooks = select({ kind: "workflow_failure", workflow: run.name }, repo.playbooks);
    await (run.conclusion === "success"
      ? noteGreenRun(context, { ...request, loadPlaybooks: async () => playbooks })
      : triageRun(context, { ...request, playbooks }));
  }
  return settled.map(({ url }) => url);
}

async function settleClaims(github: GitHub, thread: number) {
  const settled: { url: string; reruns: Run[] }[] = [];
  for (const claim of await listClaims(github, thread)) {
    const { state } = claim;
    if (state.status !== "claimed" || state.plan.executor !== ACTION_EXECUTOR) continue;
    const reruns = state.plan.kind === "rerun" ? await nextAttempts(github, state.plan) : [];
    const isOverdue = Date.now() - claim.post.createdAt > PATIENCE_MS[state.plan.kind];
    const result = reruns.length > 0 ? endingOf(reruns) : isOverdue && UNKNOWN;
    if (result) settled.push({ url: await settleClaim(github, claim, result), reruns });
  }
  return settled;
}

interface Rerun {
  github: GitHub;
  repository: Repository;
  run: Run;
}

/** Settles the threads that reported an earlier attempt of this run. */
export async function settleRerun(rerun: Rerun): Promise<void> {
  for (const thread of await threadsOf(rerun)) await settleClaims(rerun.github, thread);
}

/** Says that nobody is waiting for the rerun any longer. Its claim stays open for whoever looks next. */
export async function leaveRerun(rerun: Rerun): Promise<void> {
  for (const thread of await threadsOf(rerun)) {
    for (const { state, post } of await listClaims(rerun.github, thread)) {
      const isWaiting = state.status === "claimed" && state.plan.kind === "rerun" && !post.body.endsWith(LEFT);
      if (isWaiting) await editComment(rerun.github, post, `${post.body.split("\n\n")[0]}\n\n${LEFT}`);
    }
  }
}

async function threadsOf({ github, repository, run }: Rerun): Promise<number[]> {
  const pulls = (await placesOf(github, repository, run)).flatMap(({ pull }) => pull?.number ?? []);
  const issues = isBranchRun(github, run) ? await listCauseIssues(github) : [];
  return [...pulls, ...issues.filter(({ state }) => state.run.runId === run.id).map(({ post }) => post.number)];
}

/** Undefined until all have ended. */
function endingOf(reruns: Run[]): string | undefined {
  if (reruns.some(({ conclusion }) => !conclusion)) return undefined;
  const sentences = reruns.map((rerun) => {
    const { text, url } = linkToAttempt(rerun);
    const ending =
      { success: "passed", failure: "failed again" }[rerun.conclusion ?? ""] ?? `ended as ${rerun.conclusion}`;
    const which = reruns.length > 1 ? ` of ${rerun.name}` : "";
    return `${inertMarkdown(`The rerun${which} ${ending}`)} (${markdownLink(text, url)}).`;
  });
  return sentences.join(" ");
}

async function nextAttempts(github: GitHub, plan: PlanOf<"rerun">): Promise<Run[]> {
  const next = runsOf(plan).map(({ runId, attempt }) => unlessMissing(getRun(github, runId, attempt + 1)));
  return (await Promise.all(next)).flatMap((run) => run ?? []);
}
