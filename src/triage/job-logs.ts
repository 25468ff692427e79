import pLimit from "p-limit";
import type { Source } from "../evidence/source.ts";
import type { GitHub } from "../github/client.ts";
import { downloadLog, type Job } from "../github/runs.ts";
import { openLog } from "../logs/open.ts";
import type { Spool } from "../logs/spool.ts";
import type { RunContext } from "../run/context.ts";

const PARALLEL_DOWNLOADS = 6;

export type JobLogs = (job: Job) => Promise<Source>;

/** Downloads each job's log at most once. */
export function jobLogs({ redact }: RunContext, github: GitHub, spool: Spool): JobLogs {
  const limit = pLimit(PARALLEL_DOWNLOADS);
  const logs = new Map<number, Promise<Source>>();
  let mayWait = true;

  async function open(job: Job): Promise<Source> {
    const stream = await downloadLog(github, job, { patient: mayWait }).catch((error) => {
      // Once waiting has not helped, it would only spend requests on the other jobs.
      mayWait = false;
      throw error;
    });
    return openLog({ path: await spool(stream), name: redact(job.name), url: job.html_url ?? undefined, redact });
  }

  return (job) => {
    const log = logs.get(job.id) ?? limit(open, job);
    logs.set(job.id, log);
    return log;
  };
}
