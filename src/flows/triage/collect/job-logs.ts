import pLimit from "p-limit";
import type { Source } from "../../../core/evidence/source.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { downloadLog, type Job } from "../../../github/jobs.ts";
import { openLog } from "../../../logs/open.ts";
import type { Spool } from "../../../logs/spool.ts";

const PARALLEL_DOWNLOADS = 6;

export type JobLogs = (job: Job, options?: { patient: boolean }) => Promise<Source>;

/** Downloads each job's log at most once. `patient` waits for that of a job that has only just ended. */
export function jobLogs(
  { redact }: RunContext,
  github: GitHub,
  spool: Spool,
  { patient: mayEverWait = true } = {},
): JobLogs {
  const limit = pLimit(PARALLEL_DOWNLOADS);
  const logs = new Map<number, Promise<Source>>();
  let mayWait = mayEverWait;

  function download(job: Job, patient: boolean) {
    return downloadLog(github, job, { patient: patient && mayWait }).catch((error) => {
      // Once waiting has not helped, it would only spend requests on the other jobs.
      if (patient) mayWait = false;
      throw error;
    });
  }

  async function open(job: Job, patient: boolean): Promise<Source> {
    // The client retries a request, but cannot know of a body that breaks off later.
    const path = await spool(await download(job, patient)).catch(async () => spool(await download(job, patient)));
    return openLog({ path, name: redact(job.name), url: job.url ?? undefined, redact });
  }

  return (job, { patient } = { patient: true }) => {
    const log = logs.get(job.id) ?? limit(open, job, patient);
    logs.set(job.id, log);
    return log;
  };
}
