import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import type { Run } from "../../../github/runs.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { absentJobs } from "../collect/absent-jobs.ts";
import { NEEDS } from "../collect/budget.ts";
import type { FailedJob } from "../failed-job.ts";
import type { CauseIssue } from "../stored/cause-issue.ts";
import { recordPasses, waitingOn } from "./cause-passed.ts";
import { openCauses } from "./cause-store.ts";
import { commentRepairs } from "./pull-comment.ts";

export interface Passed {
  github: GitHub;
  run: Run;
  jobs?: Job[];
  /** Those of its jobs that failed for other causes. */
  failed?: FailedJob[];
  /** Those that match the run. */
  loadPlaybooks?(): Promise<Playbook[]>;
}

/** Closes the issues whose tests were seen to pass. Gives the addresses of those that it changed. */
export async function closeWhatPassed(context: RunContext, issues: CauseIssue[], passed: Passed) {
  const { github, run, failed = [] } = passed;
  const waiting = waitingOn(issues, run);
  if (waiting.length === 0) return [];
  const [jobs, playbooks] = await Promise.all([
    passed.jobs ?? listJobs(github, run),
    passed.loadPlaybooks && orWarn(context, "The playbooks", passed.loadPlaybooks()),
  ]);
  const causes = openCauses(context, { github, playbooks: playbooks ?? [], known: waiting });
  const withAbsentJobs = absentJobs(github, run, jobs);
  const urls: string[] = [];
  const repairs = [];
  for (const { key, state } of waiting) {
    if (github.requestsLeft < NEEDS.furtherIssue + NEEDS.followUp) {
      context.warnings.add(
        "Some issues wait for the next run to close them, to stay within the token's hourly requests.",
      );
      break;
    }
    const awaited = state.watched.filter((job) => job.workflowId === run.workflowId && !job.passed);
    const all = await orWarn(context, "What became of a job that is no longer listed", withAbsentJobs(awaited));
    if (!all) continue;
    const changed = await recordPasses(context, causes, { key, run, jobs: all, failed });
    if (changed) urls.push(changed.url);
    if (!changed || changed.isOpen) continue;
    const issue = { number: changed.number, url: changed.url };
    repairs.push({ cause: state.cause, branch: state.run.branch, openedAt: state.incident.openedAt, issue });
  }
  await causes.close();
  if (repairs.length > 0) await orWarn(context, "The pull requests that were blocked", commentRepairs(github, repairs));
  return urls;
}
