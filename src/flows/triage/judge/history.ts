// What the rules judge by: plain data, which collect/ fills in as far as they ask.
import type { Line } from "../../../core/evidence/source.ts";
import type { Fact } from "../../../core/report/report.ts";
import type { Job } from "../../../github/jobs.ts";
import type { ChangedFile } from "../../../github/pulls.ts";
import { orderOf, type Run } from "../../../github/runs.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { Infrastructure } from "../../../logs/infrastructure.ts";
import type { ToolRun } from "../../../logs/runs/seen-to-pass.ts";
import type { StoredFailure } from "./sameness.ts";

/** A failure of the run that is being judged, with the legs of the one job that it happened in. */
export interface RunFailure extends Failure {
  jobs: [{ name: string }, ...{ name: string }[]];
}

/** What one job's log shows. */
export interface JobLog {
  failures: Failure[];
  /** How far each of its test runners and linters got. */
  runs: ToolRun[];
  infrastructure?: Infrastructure;
  /** A step before the one with that fault printed an error too. */
  isFaultLate?: boolean;
  /** It was too large to read whole. */
  isPartial?: boolean;
  /** The event's requests ran out before it was asked for. */
  isUnread?: boolean;
  /** The commit of the base that its checkout merged the pull request into. */
  builtOn?: string;
  /** The commit that this merge made. */
  mergeSha?: string;
  /** GitHub withheld the repository's secrets from it. */
  lacksSecrets?: boolean;
  /** The lines around its failures that no format read. Present only where two logs share a failure. */
  unclaimed?: Line[];
}

/** A test that our posts remember to have failed and passed on one commit. */
export interface KnownFlake extends StoredFailure {
  /** One leg of its job. Absent in what d15a2a9 stored. */
  job?: string;
  proof: Fact;
  /** The attempts that it was seen in, by `orderOf`. */
  attempts: number[];
}

/** A test's kind of error that a maintainer has said is known. */
export interface Quarantined extends StoredFailure {
  job?: string;
  proof: Fact;
}

/** What each kind of read is about, and what it gives. */
export interface Reads {
  /** An attempt, by `orderOf`. */
  attempt: { of: number; gives: Run };
  jobs: { of: Run; gives: Job[] };
  log: { of: Job; gives: JobLog };
  reports: { of: Run; gives: { failures: Failure[]; passed: string[] } };
  /** A commit and its first parents, nearest first. */
  ancestors: { of: string; gives: string[] };
  files: { of: { from: string; to: string; pull?: number }; gives: ChangedFile[] };
}

export type Read = { [Kind in keyof Reads]: { kind: Kind; of: Reads[Kind]["of"] } }[keyof Reads];

export interface History {
  run: Run;
  failures: RunFailure[];
  /** The branch that the run is of, if it gets issues; or else the branch that the change is meant for. */
  base: string;
  defaultBranch: string;
  /** The run is itself one of the base's. */
  isOnBase: boolean;
  /** The commit of the base that the change was tested on. */
  builtOn?: string;
  /** The open pull request's files. */
  changed?: ChangedFile[];
  /** It has more files than were listed. */
  hasUnlistedFiles?: boolean;
  /** The issues that it says it fixes, with the tests that each is about. */
  claimed?: { issue: number; tests: string[] }[];
  /** The latest attempts of the workflow's runs, newest first. Of forks, only this run's own branch is here. */
  runs: Run[];
  flakes: KnownFlake[];
  quarantines?: Quarantined[];
  /** By `keyOf`. An entry of undefined was asked for, and is not to be had. */
  answers: Map<string, unknown>;
}

/** The judging of one failure. It notes what it looked for and the history does not hold yet. */
export interface Inquiry {
  history: History;
  failure: RunFailure;
  missing: Read[];
  /** Where reads go that only search for more than a verdict needs. They give way first when requests are short. */
  searches: Read[];
}

export function keyOf({ kind, of }: Read): string {
  if (kind === "jobs" || kind === "reports") return `${kind} ${orderOf(of)}`;
  if (kind === "files") return `files ${of.from} ${of.to}`;
  return kind === "log" ? `log ${of.id}` : `${kind} ${of}`;
}

export function answerTo<Kind extends keyof Reads>(history: History, kind: Kind, of: Reads[Kind]["of"]) {
  return history.answers.get(keyOf({ kind, of } as Read)) as Reads[Kind]["gives"] | undefined;
}

/** The answer if the history has it. If nobody has asked yet, that is noted as missing. */
export function lookUp<Kind extends keyof Reads>({ history, missing }: Inquiry, kind: Kind, of: Reads[Kind]["of"]) {
  const read = { kind, of } as Read;
  if (!history.answers.has(keyOf(read))) missing.push(read);
  return answerTo(history, kind, of);
}

export function asSearch(inquiry: Inquiry): Inquiry {
  return { ...inquiry, missing: inquiry.searches };
}

/** The job of this run that has that name, and its log. */
export function ownJob(history: History, name: string): { job?: Job; log?: JobLog } {
  const job = answerTo(history, "jobs", history.run)?.find((one) => one.name === name);
  return { job, log: job && answerTo(history, "log", job) };
}
