import type { GitHub } from "../../github/client.ts";
import type { Job } from "../../github/jobs.ts";
import type { Comparison, Repository } from "../../github/repository.ts";
import type { Run } from "../../github/runs.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Place } from "./collect/destination.ts";
import type { JobLogs } from "./collect/job-logs.ts";
import type { FailedJob } from "./failed-job.ts";
import type { Memory } from "./stored/memory.ts";

/** One failed run, as it is answered in one place. It is whole before the first step, and no step adds to it. */
export interface Case {
  github: GitHub;
  repository: Repository;
  run: Run;
  place: Place;
  playbooks: [Playbook, ...Playbook[]];
  jobs: Job[];
  failed: FailedJob[];
  memory: Memory;
  /** Each of these two asks GitHub for a thing only once. */
  logs: JobLogs;
  compare(from: string, to: string): Promise<Comparison>;
  /** Ask the model even about a failure that a post of ours has explained. */
  afresh?: boolean;
}
