import type { Line, Source } from "../../../core/evidence/source.ts";
import type { GitHub } from "../../../github/client.ts";
import { type Job, listJobs } from "../../../github/jobs.ts";
import { hasFailed, isBranchRun, listRuns, orderOf, type Run } from "../../../github/runs.ts";
import { analyseLog, type LogAnalysis } from "../../../logs/analyse.ts";
import type { Failure } from "../../../logs/failure.ts";
import { type FailedJob, type JobFailure, withoutMatrix } from "../failed-job.ts";
import { isInSameFile, signatureOf } from "../judge/signature.ts";
import { linesOnlyIn } from "./unread-lines.ts";

/** Logs read in one run in search of one job's failures. */
const MAX_LOGS = 2;

type Attempt = Pick<Run, "id" | "attempt">;

/** Where another run has a failure. A test report belongs to no job. */
export interface Sight {
  job?: Job;
  failures: Failure[];
  /** Failed jobs whose logs were read and do not have it. */
  lacking: Job[];
}

interface Options {
  github: GitHub;
  run: Run;
  /** The branch that a pull request targets, or else the default branch. */
  base: string;
  /** The commit of the base that the run built on. */
  builtOn?(): Promise<string | undefined>;
  /** The failures in a run's test reports. */
  testsOf?(run: Run): Promise<Failure[]>;
  logs: (job: Job) => Promise<Source>;
  /** Of this whole triage. History is what gives way when the token's allowance is tight. */
  maxRequests: number;
}

/** Other runs of one workflow. Each thing is fetched once, and reads as unknown when the requests have run out. */
export class History {
  readonly run: Run;
  readonly base: string;
  /** The run is itself one of the base's. */
  readonly isOnBase: boolean;
  /** Some question went unanswered for want of requests. */
  isCutShort = false;
  readonly #options: Options;
  readonly #fetched = new Map<string, Promise<unknown>>();

  constructor(options: Options) {
    this.#options = options;
    this.run = options.run;
    this.base = options.base;
    this.isOnBase = isBranchRun(options.github, options.run) && options.run.branch === options.base;
  }

  /** This repository's own finished runs on the base, newest first. */
  async baseRuns(): Promise<Run[]> {
    const { github, run, base } = this.#options;
    const isOnBase = (other: Run) => isBranchRun(github, other) && other.branch === base && isDecided(other);
    const list = async () => (await listRuns(github, { workflowId: run.workflowId, branch: base })).filter(isOnBase);
    return (await this.#once("base", list)) ?? [];
  }

  /** Those that came before this run. */
  async earlierBaseRuns(): Promise<Run[]> {
    return (await this.baseRuns()).filter(({ id }) => id < this.run.id);
  }

  /** The base's run of the commit that this one built on, or else its last before this one. */
  runToCompareWith(): Promise<Run | undefined> {
    return this.remember("compared", async () => {
      const runs = await this.baseRuns();
      const sha = runs.length > 0 ? await this.#builtOn() : undefined;
      const built = runs.filter((run) => run.sha === sha);
      const earlier = (some: Run[]) => some.find(({ id }) => id < this.run.id);
      return earlier(built) ?? built.at(-1) ?? earlier(runs);
    });
  }

  /** The commit that this run built on, if another commit's run has to stand in for its own. */
  async unbuiltBase(): Promise<string | undefined> {
    const [sha, compared] = [await this.#builtOn(), await this.runToCompareWith()];
    return sha === compared?.sha ? undefined : sha;
  }

  /** This very failure in another run. With no error to compare, there is none. */
  async sightOf(failure: JobFailure, run: Run): Promise<Sight | undefined> {
    if (failure.isGuess || failure.error === "") return undefined;
    const found = (await this.failuresLike(failure, run)).lists.map(({ job, bySignature }) => ({
      job,
      failures: bySignature.get(signatureOf(failure))?.filter((other) => isInSameFile(failure, other)) ?? [],
    }));
    const first = found.find(({ failures }) => failures.length > 0);
    const lacking = found.flatMap(({ job, failures }) => (job && first?.job && failures.length === 0 ? job : []));
    return first && { ...first, lacking };
  }

  /** What failed in another run, in the jobs that are most like those of `failure`. */
  failuresLike(failure: JobFailure, run: Run) {
    const names = failure.jobs.map(({ name }) => name);
    return this.remember(`failures ${orderOf(run)} ${failure.isFromReport} ${names}`, async () => {
      const jobs = (await this.jobsOf(run)) ?? [];
      // Another job may build another package from the same relative paths, so it counts only if ours is a new name.
      const kin = jobs.filter((job) => isKin(failure, job));
      const isOwn = ({ name }: Job) => Number(names.includes(name));
      const failed = (kin.length > 0 ? kin : jobs).filter(hasFailed).sort((a, b) => isOwn(b) - isOwn(a));
      const lists: { job?: Job; failures: Failure[] }[] = [];
      for (const job of failed.slice(0, MAX_LOGS)) {
        const log = await this.logOf(job);
        if (log) lists.push({ job, failures: log.analysis.failures });
      }
      const { testsOf } = this.#options;
      // Artifacts belong to a run and not to an attempt, so they speak only for a run whose last attempt failed.
      if (failure.isFromReport && testsOf && run.id !== this.run.id && hasFailed(run))
        lists.push({ failures: (await this.#once(`tests ${run.id}`, () => testsOf(run))) ?? [] });
      const all = lists.flatMap(({ failures }) => failures).filter((one) => !one.passedOnRetry && !one.isGuess);
      const nameOf = ({ folder, subject }: Failure) => `${folder} ${subject}`;
      const tests = new Map(all.filter(({ isTest }) => isTest).map((one) => [nameOf(one), one]));
      return {
        isRead: lists.length > 0,
        all,
        identities: new Set(all.map(({ identity }) => identity)),
        lists: lists.map(({ job, failures }) => ({ job, bySignature: sameIn(failures) })),
        testOf: (test: Failure) => tests.get(nameOf(test)),
      };
    });
  }

  /** What a job printed about its failures that another run's job did not. */
  async linesOnlyIn({ source, analysis }: FailedJob, other: Job): Promise<Line[]> {
    const log = await this.logOf(other);
    if (!log) return [];
    return linesOnlyIn(
      { source, failures: analysis.failures },
      { source: log.source, failures: log.analysis.failures },
    );
  }

  /** Works a thing out once, however many failures ask for it. */
  remember<T>(key: string, work: () => Promise<T>): Promise<T> {
    if (!this.#fetched.has(key)) this.#fetched.set(key, work());
    return this.#fetched.get(key) as Promise<T>;
  }

  /** Whether the base has passed since this run, which makes this one old news. */
  async hasPassedSince(): Promise<boolean> {
    return (await this.baseRuns()).some(
      (other) => orderOf(other) > orderOf(this.run) && other.conclusion === "success",
    );
  }

  /** The latest attempts of recent runs on any branch. A fork can make its runs say anything, so it speaks only for itself. */
  async recentRuns(): Promise<Run[]> {
    const { github, run } = this.#options;
    const isOwn = ({ headRepository }: Run) => headRepository === github.fullName.toLowerCase();
    const counts = (other: Run) => isDecided(other) && (isOwn(other) || other.sha === run.sha);
    const list = async () => (await listRuns(github, { workflowId: run.workflowId })).filter(counts);
    return (await this.#once("recent", list)) ?? [];
  }

  async jobsOf(attempt: Attempt): Promise<Job[] | undefined> {
    return this.#once(`jobs ${orderOf(attempt)}`, () => listJobs(this.#options.github, attempt));
  }

  /** Undefined for a log that has expired, too. */
  logOf(job: Job): Promise<{ source: Source; analysis: LogAnalysis } | undefined> {
    const read = async () => {
      const source = await this.#options.logs(job);
      return { source, analysis: await analyseLog(source) };
    };
    return this.#once(`log ${job.id}`, () => read().catch(() => undefined));
  }

  #builtOn(): Promise<string | undefined> {
    return this.remember("built on", async () => this.#options.builtOn?.());
  }

  async #once<T>(key: string, fetch: () => Promise<T>): Promise<T | undefined> {
    if (this.#fetched.has(key) || this.#options.github.requests < this.#options.maxRequests)
      return this.remember(key, fetch);
    this.isCutShort = true;
    return undefined;
  }
}

function isDecided({ conclusion }: Run): boolean {
  return conclusion === "success" || conclusion === "failure" || conclusion === "timed_out";
}

function sameIn(failures: Failure[]): Map<string, Failure[]> {
  const same = new Map<string, Failure[]>();
  for (const one of failures) if (!same.get(signatureOf(one))?.push(one)) same.set(signatureOf(one), [one]);
  return same;
}

export function allPassed({ jobs: failed }: JobFailure, jobs: Job[] = []): boolean {
  return failed.every(({ name }) => jobs.some((job) => job.name === name && job.conclusion === "success"));
}

/** Whether `job` is one that the failure happened in, or another leg of its matrix. */
export function isKin({ jobs }: JobFailure, job: Job): boolean {
  return jobs.some(({ name }) => withoutMatrix(name) === withoutMatrix(job.name));
}
