import { messageOf } from "../../core/errors.ts";
import { runsOf } from "../../core/plan.ts";
import { inertMarkdown } from "../../core/report/inert.ts";
import type { Finding } from "../../core/report/report.ts";
import { announce, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { GitHubError } from "../../github/failures.ts";
import { rerunFailedJobs } from "../../github/runs.ts";
import { authorise, type Granted } from "../approval/authorise.ts";
import { settleClaim } from "../approval/claims.ts";
import type { Case } from "./case.ts";
import { planRerun, showRun } from "./stored/remembered.ts";

/** Asks GitHub once. The claim stays open until the new attempt ends, unless GitHub plainly said no. */
export async function rerun(github: GitHub, { plan, claim }: Granted<"rerun">): Promise<void> {
  try {
    for (const run of runsOf(plan)) await rerunFailedJobs(github, run);
  } catch (error) {
    const isRefused = error instanceof GitHubError && !error.isUncertain;
    if (claim && isRefused)
      await settleClaim(github, claim, `The rerun did not start. ${inertMarkdown(messageOf(error))}`);
    throw error;
  }
}

export async function rerunIfStanding(context: RunContext, thread: number, findings: Finding[], of: Case) {
  const { github, run, place, playbooks, failed } = of;
  // A queue has dropped the pull request by now, and a rerun would not put it back.
  if (run.event === "merge_group") return;
  // Someone or a newer push stopped this run, and a rerun could cancel the newer one.
  if (run.conclusion === "cancelled" && !failed.some(({ notice }) => notice?.isTimeout)) return;
  const plan = planRerun(showRun(run, place.pull));
  for (const playbook of playbooks) {
    const decision = await authorise(plan, { via: "standing", github, thread, playbook, findings });
    if (decision.kind === "refused") context.warnings.add(`No standing rerun. ${decision.reason}`);
    if (decision.kind !== "granted") continue;
    announce(context, `Rerunning the failed jobs, by ${decision.by}`);
    return rerun(github, decision);
  }
}
