import type { PlanOf } from "../../../core/plan.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { filesAt, isOwnCommit } from "../../../github/git-data.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { type ChangedFile, getPull, listPullFiles } from "../../../github/pulls.ts";
import { compare } from "../../../github/repository.ts";
import { hasFailed } from "../../../github/runs.ts";
import type { Background, FailedLog, RecentChanges } from "../model/background.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { findOwnDraft } from "./draft.ts";
import { endedRunsAt, failedJobsOf, type ReadLog } from "./logs.ts";
import { wantedRuns } from "./tasks.ts";

const MAX_LOGS = 3;

interface Reading {
  github: GitHub;
  plan: PlanOf<"fix">;
  /** The one that reported the failure. */
  thread: number;
  snapshot: Snapshot;
  readLog: ReadLog;
}

/** What GitHub knows that could help the model. A part that cannot be read is a warning. */
export async function readBackground(context: RunContext, reading: Reading): Promise<Background> {
  return {
    guidance: reading.plan.guidance,
    changes: await orWarn(context, "The diff could not be read", recentChanges(reading)),
    draft: await orWarn(context, "The earlier draft could not be read", earlierDraft(context, reading)),
  };
}

export async function readFailedLogs(context: RunContext, { github, plan, readLog }: Reading): Promise<FailedLog[]> {
  const listing = wantedRuns(plan).map(async (run) =>
    (await failedJobsOf(github, run)).filter(({ name }) => run.jobs.includes(name)),
  );
  return logsOf(await orWarn(context, "The failed jobs could not be read", Promise.all(listing)), readLog);
}

async function recentChanges({ github, plan: { failure, pull, sha } }: Reading): Promise<RecentChanges | undefined> {
  const named = (name: string, files: ChangedFile[]) => ({
    name,
    files: files.map(({ path, status, patch }) => ({ path, diff: patch ?? `(${status})` })),
  });
  if (failure?.since) return named("diff since the last pass", (await compare(github, failure.since, sha)).files);
  return pull ? named("diff of the pull request", await listPullFiles(github, await getPull(github, pull))) : undefined;
}

async function earlierDraft(
  context: RunContext,
  { github, plan, thread, snapshot, readLog }: Reading,
): Promise<Background["draft"]> {
  const draft = await findOwnDraft(github, thread);
  const head = draft?.post.head.sha;
  if (!head || draft.state.commit !== plan.sha || !(await isOwnCommit(github, head))) return undefined;
  const read = await filesAt(github, head);
  const patch = [];
  for (const { path } of (await compare(github, plan.sha, head)).files) {
    patch.push({ path, before: await snapshot.read(path), after: await read(path) });
  }
  const listFailed = async () => {
    const runs = (await endedRunsAt(github, head)).ended.filter(hasFailed);
    return Promise.all(runs.map(async (run) => (await listJobs(github, run)).filter(hasFailed)));
  };
  const logs = await logsOf(await orWarn(context, "The draft's runs could not be read", listFailed()), readLog);
  return {
    patch,
    logs: logs.map((log) => ({ ...log, source: { ...log.source, name: `${log.source.name}, on the earlier patch` } })),
  };
}

/** The first job of each run comes first, since a run's jobs often fail alike. */
async function logsOf(jobsByRun: Job[][] = [], readLog: ReadLog): Promise<FailedLog[]> {
  const jobs = [...jobsByRun.flatMap((list) => list.slice(0, 1)), ...jobsByRun.flatMap((list) => list.slice(1))];
  return (await Promise.all(jobs.slice(0, MAX_LOGS).map(readLog))).filter((log) => log !== undefined);
}
