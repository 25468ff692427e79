import type { PromptSource } from "../../core/evidence/prompt-source.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import type { Issue } from "../../github/issues.ts";
import { listJobs } from "../../github/jobs.ts";
import { getPull } from "../../github/pulls.ts";
import { getRun, hasFailed, listRuns, type Run } from "../../github/runs.ts";
import { analyseLog } from "../../logs/analyse.ts";
import type { Spool } from "../../logs/spool.ts";
import { jobLogs } from "../triage/collect/job-logs.ts";
import { findSubject } from "./label-subject.ts";

const MAX_RUNS = 3;
const MAX_LOGS = 4;
/** Of all logs together. The model can search and page through the rest. */
const EXCERPT_CHARS = 4000;

interface Thread {
  github: GitHub;
  issue: Issue;
}

/** The newest run of each workflow at a pull request's head, or the run that an issue of ours shows. */
export async function failedRunsOf({ github, issue }: Thread): Promise<Run[]> {
  if (!issue.isPull) {
    const { rerun } = await findSubject(github, issue, () => true);
    return rerun ? [await getRun(github, rerun.runId, rerun.attempt)] : [];
  }
  const runs = await listRuns(github, { sha: (await getPull(github, issue.number)).head.sha });
  const newest = new Map(runs.toReversed().map((run) => [run.workflowId, run]));
  return [...newest.values()]
    .filter(({ conclusion }) => /fail|timed_out|cancelled/.test(conclusion ?? ""))
    .slice(0, MAX_RUNS);
}

export async function failedLogsOf(context: RunContext, thread: Thread, spool: Spool): Promise<PromptSource[]> {
  const { github } = thread;
  const jobs = (await Promise.all((await failedRunsOf(thread)).map((run) => listJobs(github, run)))).flat();
  const failed = jobs.filter(hasFailed).slice(0, MAX_LOGS);
  const logs = jobLogs(context, github, spool, { patient: false });
  return Promise.all(
    failed.map(async (job) => {
      const source = await logs(job);
      return { source, maxChars: EXCERPT_CHARS / failed.length, pick: (await analyseLog(source)).excerpt };
    }),
  );
}
