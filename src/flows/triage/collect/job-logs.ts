import pLimit from "p-limit";
import type { Source } from "../../../core/evidence/source.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { downloadLog, type Job } from "../../../github/jobs.ts";
import { openLog } from "../../../logs/open.ts";
import type { Spool } from "../../../logs/spool.ts";

const PARALLEL_DOWNLOADS = 6;

export type JobLogs = (job: Job) => Promise<Source>;

/** Downloads each job's log at most once. */
export function jobLogs({ redact }: RunContext, github: GitHub, spool: Spool, { patient = true } = {}): JobLogs {
  const limit = pLimit(PARALLEL_DOWNLOADS);
  const logs = new Map<number, Promise<Source>>();
  let mayWait = patient;

  function download(job: Job) {
    return downloadLog(github, job, { patient: mayWait }).catch((error) => {
      // Once waiting has not helped, it would only spend requests on the other jobs.
      mayWait = false;
      throw error;
    });
  }

  async function open(job: Job): Promise<Source> {
    // The client retries a request, but cannot know of a body that breaks off later.
    const path = await spool(await download(job)).catch(async () => spool(await download(job)));
    return openLog({ path, name: redact(job.name), url: job.url ?? undefined, redact });
  }

  return (job) => {
    const log = logs.get(job.id) ?? limit(open, job);
    logs.set(job.id, log);
    return log;
  };
}
