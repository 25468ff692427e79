import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { type GitHub, listAll, parseReply, unlessMissing } from "./client.ts";
import { OptionalText, Time } from "./fields.ts";
import type { Run } from "./runs.ts";

/** A log can be missing for a moment after its job ends. */
const LOG_WAITS_MS = [700, 2000];

interface Step {
  name: string;
  conclusion?: string;
}

/** Times are milliseconds since the epoch, or 0 for what has not happened. */
export interface Job {
  id: number;
  runId: number;
  attempt?: number;
  name: string;
  conclusion?: string;
  url?: string;
  checkRunId: number;
  startedAt: number;
  endedAt: number;
  steps: Step[];
}

const Job = z
  .object({
    id: z.number(),
    run_id: z.number().default(0),
    run_attempt: z.number().optional(),
    name: z.string(),
    conclusion: OptionalText,
    html_url: OptionalText,
    check_run_url: OptionalText,
    started_at: Time,
    completed_at: Time,
    steps: z.array(z.object({ name: z.string(), conclusion: OptionalText })).nullish(),
  })
  .transform(
    (job): Job => ({
      id: job.id,
      runId: job.run_id,
      attempt: job.run_attempt,
      name: job.name,
      conclusion: job.conclusion,
      url: job.html_url,
      checkRunId: Number(job.check_run_url?.split("/").at(-1)) || job.id,
      startedAt: job.started_at,
      endedAt: job.completed_at,
      steps: job.steps ?? [],
    }),
  );

export async function getJob(github: GitHub, id: number): Promise<Job> {
  const { data } = await github.request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}", { job_id: id });
  return parseReply(Job, data);
}

export function listJobs(github: GitHub, run: Pick<Run, "id" | "attempt">): Promise<Job[]> {
  const route = "GET /repos/{owner}/{repo}/actions/runs/{run_id}/attempts/{attempt_number}/jobs";
  return listAll(github, route, { item: Job, run_id: run.id, attempt_number: run.attempt });
}

/** In milliseconds, or 0 if it has not ended. */
export function durationOf({ startedAt, endedAt }: Job): number {
  return startedAt > 0 ? Math.max(0, endedAt - startedAt) : 0;
}

/** What the runner said about a job outside its log, such as a timeout or a lost connection. */
export async function listJobNotices(github: GitHub, job: Job): Promise<string[]> {
  const annotations = await listAll(github, "GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations", {
    item: z.object({ message: z.string().nullish(), annotation_level: z.string().nullish() }),
    check_run_id: job.checkRunId,
    maxPages: 1,
  });
  return annotations.flatMap(
    ({ message, annotation_level: level }) => ((level ?? "failure") === "failure" && message) || [],
  );
}

/** `patient` waits a little for the log of a job that has only just ended. */
export async function downloadLog(github: GitHub, job: Job, { patient = false } = {}): Promise<Readable> {
  const request = () => github.download("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", { job_id: job.id });
  for (const wait of patient ? LOG_WAITS_MS : []) {
    const log = await unlessMissing(request());
    if (log) return log;
    await sleep(wait);
  }
  return request();
}
