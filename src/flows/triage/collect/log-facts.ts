import type { Source } from "../../../core/evidence/source.ts";
import { type FailedJob, failuresIn } from "../failed-job.ts";
import type { JobLog } from "../judge/history.ts";
import { unclaimedLines } from "./unclaimed-lines.ts";

/** The runner's set-up and the checkout come early in a job. */
const MAX_LINES = 2000;

/** A log as the history holds it. With `sha`, only a checkout of that commit says what the run built on. */
export async function logOf(job: FailedJob, run: { name: string; sha?: string }): Promise<JobLog> {
  const { analysis, source } = job;
  const head = await readLogHead(source, run.sha);
  if (job.job?.conclusion === "success") return { ...head, failures: [], runs: [] };
  return {
    ...head,
    failures: failuresIn(job, run.name),
    // Most logs are never asked how far their tools got.
    get runs() {
      return analysis.runs;
    },
    infrastructure: analysis.infrastructure,
    isPartial: analysis.unread !== undefined,
  };
}

/** Where a log of this run shares a failure with an earlier one, notes what else each of them printed. */
export async function noteUnclaimed([ours, ourLog]: [FailedJob, JobLog], [earlier, log]: [FailedJob, JobLog]) {
  const identities = new Set(log.failures.map(({ identity }) => identity));
  if (!ourLog.failures.some(({ identity }) => identities.has(identity))) return;
  // Further there, since a line that moves by a few places is not new.
  log.unclaimed ??= await unclaimedLines(earlier, { reach: 3 });
  ourLog.unclaimed ??= await unclaimedLines(ours, { reach: 1 });
}

/** The checkout prints the subject of the merge commit that GitHub made for the run. */
async function readLogHead(log: Source, sha?: string): Promise<Pick<JobLog, "builtOn" | "mergeSha" | "lacksSecrets">> {
  let secrets: string | undefined;
  const lacksSecrets = () => secrets === "None" || secrets === "Dependabot";
  for await (const lines of log.read()) {
    for (const { number, text } of lines) {
      // Only the first counts, since the job's own steps could print another.
      secrets ??= text.match(/^Secret source: (\w+)$/)?.[1];
      const [, mergeSha, head, builtOn] = text.match(/^HEAD is now at (\w+) Merge (\w{40}) into (\w{40})$/) ?? [];
      if (head && head === (sha ?? head)) return { builtOn, mergeSha, lacksSecrets: lacksSecrets() };
      if (number > MAX_LINES) return { lacksSecrets: lacksSecrets() };
    }
  }
  return { lacksSecrets: lacksSecrets() };
}
