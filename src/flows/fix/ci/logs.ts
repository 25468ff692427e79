import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { getRun, hasFailed, listRuns, type Run } from "../../../github/runs.ts";
import { analyseLog } from "../../../logs/analyse.ts";
import type { Spool } from "../../../logs/spool.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { jobLogs } from "../../triage/collect/job-logs.ts";
import type { FailedLog } from "../model/background.ts";
import type { Reported } from "../proof/reported.ts";

export type ReadLog = (job: Job) => Promise<FailedLog | undefined>;

/** A log that cannot be read is a warning. `playbooks` are those whose matchers read the reported failure. */
export function logReader(context: RunContext, github: GitHub, spool: Spool, playbooks: Playbook[]): ReadLog {
  const open = jobLogs(context, github, spool, { playbooks });
  const read = async (job: Job) => {
    const source = await open(job);
    return { source, analysis: await analyseLog(source) };
  };
  return (job) => orWarn(context, `The log of ${job.name}`, read(job));
}

/** The jobs that failed in a reported run. */
export async function failedJobsOf(github: GitHub, { runUrl }: Reported): Promise<Job[]> {
  const [, id, attempt] = /\/runs\/(\d+)(?:\/attempts\/(\d+))?/.exec(runUrl) ?? [];
  if (!id) return [];
  return (await listJobs(github, await getRun(github, Number(id), Number(attempt) || undefined))).filter(hasFailed);
}

/** The newest run of each workflow that has tested a draft's commit and ended. One that is held for approval has not. */
export async function endedRunsAt(github: GitHub, sha: string): Promise<{ ended: Run[]; waiting: Run[] }> {
  const runs = (await listRuns(github, { sha })).filter(
    ({ event, conclusion, name }) =>
      ["pull_request", "push", "workflow_dispatch"].includes(event) &&
      conclusion !== "skipped" &&
      !name.startsWith("Agent-Reach"),
  );
  const hasEnded = ({ conclusion }: Run) => conclusion !== undefined && conclusion !== "action_required";
  const ended = new Map(
    runs
      .filter(hasEnded)
      .toReversed()
      .map((run) => [run.workflowId, run]),
  );
  return { ended: [...ended.values()], waiting: runs.filter(({ workflowId }) => !ended.has(workflowId)) };
}
