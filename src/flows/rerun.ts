import { messageOf } from "../errors.ts";
import { authorise, type Grant } from "../gate/authorise.ts";
import { settleClaim } from "../gate/claims.ts";
import type { GitHub } from "../github/client.ts";
import { GitHubError } from "../github/failures.ts";
import { rerunFailedJobs } from "../github/runs.ts";
import { planRerun, showRun } from "../incidents/remembered.ts";
import { inertMarkdown } from "../report/inert.ts";
import type { Finding } from "../report/report.ts";
import { announce, type RunContext } from "../run/context.ts";
import type { Case } from "../triage/diagnose.ts";

/** Asks GitHub once. The claim stays open until the new attempt ends, unless GitHub plainly said no. */
export async function rerun(github: GitHub, { plan, claim }: Grant<"rerun">): Promise<void> {
  try {
    await rerunFailedJobs(github, plan.runId);
  } catch (error) {
    const isRefused = error instanceof GitHubError && !error.isUncertain;
    if (claim && isRefused)
      await settleClaim(github, claim, `The rerun did not start. ${inertMarkdown(messageOf(error))}`);
    throw error;
  }
}

export async function rerunIfStanding(context: RunContext, thread: number, findings: Finding[], given: Case) {
  const { github, run, place, playbooks } = given;
  const plan = planRerun(showRun(run, place.pull));
  for (const playbook of playbooks) {
    const decision = await authorise(plan, { via: "standing", github, thread, playbook, findings });
    if (decision.kind === "refused") context.warnings.add(`No standing rerun. ${decision.reason}`);
    if (decision.kind !== "granted") continue;
    announce(context, `Rerunning the failed jobs, by ${decision.by}`);
    return rerun(github, decision);
  }
}
