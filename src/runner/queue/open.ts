import type { Connection } from "../database/connect.ts";
import { bullJobs } from "./bullmq.ts";
import type { Jobs, JobsOptions } from "./jobs.ts";
import { sqlJobs } from "./sql.ts";

/**
 * Where alerts wait to be taken in. On either database it is a table, since one plain insert is the quickest thing to make
 * a sender wait for. They are taken in order, since a resolution that overtook a firing would look like a recovery.
 */
export function openIntake<Task>({ db }: Connection, options: JobsOptions): Jobs<Task> {
  return sqlJobs(db, { ...options, inOrder: true });
}

/** The queue lives where the state lives. */
export async function openJobs<Task>({ db, postgres }: Connection, options: JobsOptions): Promise<Jobs<Task>> {
  return postgres ? bullJobs(postgres, options) : sqlJobs(db, options);
}
