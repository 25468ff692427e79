import pLimit from "p-limit";
import type { RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { downloadLog, type Job } from "../../../github/jobs.ts";
import type { Log } from "../../../logs/analyse.ts";
import { openLog } from "../../../logs/open.ts";
import type { Spool } from "../../../logs/spool.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { matchersOf } from "../../../playbook/select.ts";

const PARALLEL_DOWNLOADS = 6;

export type JobLogs = (job: Job, options?: { patient: boolean }) => Promise<Log>;

/** Downloads each job's log at most once. `patient` waits for that of a job that has only just ended. */
export function jobLogs(
  { redact }: RunContext,
  github: GitHub,
  spool: Spool,
  { patient: mayEverWait = true, playbooks = [] }: { patient?: boolean; playbooks?: Playbook[] } = {},
): JobLogs {
  const limit = pLimit(PARALLEL_DOWNLOADS);
  const logs = new Map<number, Promise<Log>>();
  const matchers = matchersOf(playbooks);
  let mayWait = mayEverWait;

  function download(job: Job, patient: boolean) {
    return downloadLog(github, job, { patient: patient && mayWait }).catch((error) => {
      // Once waiting has not helped, it would only spend requests on the other jobs.
      if (patient) mayWait = false;
      throw error;
    });
  }

  async function open(job: Job, patient: boolean): Promise<Log> {
    // The client retries a request, but cannot know of a body that breaks off later.
    const path = await spool(await download(job, patient)).catch(async () => spool(await download(job, patient)));
    return { ...(await openLog({ path, name: redact(job.name), url: job.url ?? undefined, redact })), matchers };
  }

  return (job, { patient } = { patient: true }) => {
    const log = logs.get(job.id) ?? limit(open, job, patient);
    logs.set(job.id, log);
    return log;
  };
}
