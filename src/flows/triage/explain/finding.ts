import { quotesOf } from "../../../core/evidence/quotes.ts";
import { linesOf, type Source } from "../../../core/evidence/source.ts";
import { clip } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import type { Fact, Finding, Location } from "../../../core/report/report.ts";
import type { Run } from "../../../github/runs.ts";
import { fingerprintOfText } from "../../../logs/fingerprint.ts";
import { type Cause, testsOf } from "../cause.ts";
import type { FailedJob, JobFailure } from "../failed-job.ts";
import type { Judgement } from "../judge/judgement.ts";
import { testFileOf } from "../judge/nature.ts";
import { type Checkout, locate } from "./locate.ts";

const MAX_LOCATIONS = 10;

export const ADVICE = {
  "pre-existing": "It was failing before this commit. Fix it on the base branch, then update this one.",
  repaired: "The base branch has passed since. Update this branch to get the fix.",
  queued: "Add the pull request to the merge queue again.",
  keptInQueue: "This does not fail the agent-reach status, so a merge queue that requires only that goes on.",
  flaky: "Rerun the failed jobs, and then make the test or step reliable.",
  infrastructure: "Rerun the failed jobs. If it fails again, look at the runner or the service that it names.",
  repeated: "A second attempt failed in the same way. Look at the runner or the service that it names.",
  passed: "It has passed since. Make the test or step reliable.",
};

/** Whether code wrote this step for one verdict or one line, so that it must not outlive them. */
export function isComputedStep(step: string): boolean {
  return Object.values(ADVICE).includes(step) || /^Run `.*`\.$|(?:, and s|^S)tart at \S+:\d+\.$/.test(step);
}

interface Setting {
  workflow?: string;
  facts?: Fact[];
  checkout?: Checkout;
  /** It failed on the branch that it is reported for, so there is no other branch to mend it on. */
  isOnBase?: boolean;
  /** It failed in a merge queue, to which a rerun would not bring it back. */
  isQueued?: boolean;
  /** The run is clear, and its commit status will say so. */
  isPassedByStatus?: boolean;
  /** The value of a matrix that only its failing legs have. */
  onlyOn?: string;
}

/** All that code can say of a cause. It is the whole finding when there is no model. */
export function describeCause(cause: Cause, setting: Setting = {}): Finding {
  const { workflow, facts = [], checkout, onlyOn } = setting;
  const { fingerprint, headline, reproduce, failures, jobs, judgement } = cause;
  const [first] = failures;
  const [job] = jobs;
  const { source, notice, missingLog } = job;
  const said = notice && !missingLog ? quotesOf({ source: notice.source, lines: linesOf(notice.text) }) : [];
  const located = first.place && locate(first.place, checkout);
  const place = located && { path: located.path, line: located.line, url: located.url, isChanged: located.isChanged };
  const { verdict, basis, isRepeated } = judgement;
  const byVerdict = first.passedOnRetry ? ADVICE.passed : adviceOn(judgement, setting);
  return {
    subject:
      subjectOf(workflow, job.job ? job : { ...job, step: first.step ?? job.step }, jobs.length - 1) +
      (onlyOn ? `, only on ${clip(onlyOn, 40)}` : ""),
    url: source.url,
    headline,
    summary: headline,
    explainedBy: "evidence",
    category: first.category,
    verdict,
    basis,
    fingerprint,
    count: failures.length,
    reproduce,
    place,
    nextSteps: [
      judgement.advice ??
        (byVerdict && !(first.advice && verdict === "infrastructure") ? byVerdict : adviceFor(cause, place)),
    ],
    evidence: [...said, ...quotesOf({ source: sourceOf(first), lines: first.lines })],
    facts: [
      ...(isRepeated ? [{ text: "The attempt before this one failed in the same way" }] : []),
      ...testFile(first, place, checkout),
      ...facts,
    ],
    jobs: job.job && jobs.map(({ name }) => name),
    failedTests: testsOf(cause),
    locations: locationsOf(cause, checkout),
  };
}

/** A run that failed with no job at all. */
export function describeStartupFailure({ name, path, url }: Run): Finding {
  return {
    subject: `${name} failed before any job started`,
    url,
    summary: "The run has no jobs and no log, which means that the workflow file is invalid or could not be started.",
    explainedBy: "evidence",
    category: "configuration",
    verdict: "unknown",
    fingerprint: fingerprintOfText(`${path || name} did not start`),
    count: 1,
    nextSteps: [`Read the error on the run's page, or check ${path || "the workflow file"} with actionlint.`],
    evidence: [],
  };
}

/** A test report numbers the lines of each failure from 1, so each is a source of its own. */
export function sourceOf({ isFromReport, lines, tool, jobs: [job] }: JobFailure): Source {
  return isFromReport ? { name: `${tool} report`, read: () => [lines] } : job.source;
}

function subjectOf(workflow: string | undefined, { name, step, notice }: FailedJob, others: number): string {
  const what = [workflow, name].filter(Boolean).join(" / ") + (others > 0 ? ` and ${count(others, "more job")}` : "");
  return `${what} ${notice?.isTimeout ? "timed out" : "failed"}${step ? ` at step "${clip(step, 80)}"` : ""}`;
}

function adviceOn({ verdict, isRepeated, isRepaired }: Judgement, setting: Setting): string | undefined {
  const { isOnBase, isQueued, isPassedByStatus } = setting;
  if (isQueued && isPassedByStatus) return ADVICE.keptInQueue;
  if (isRepaired && !isOnBase) return ADVICE.repaired;
  if (verdict === "infrastructure" && isRepeated) return ADVICE.repeated;
  if (verdict === "new" || verdict === "unknown" || (verdict === "pre-existing" && isOnBase)) return undefined;
  return isQueued && verdict !== "pre-existing" ? ADVICE.queued : ADVICE[verdict];
}

function adviceFor({ reproduce, failures: [first] }: Cause, place: Finding["place"]): string {
  if (first.advice) return first.advice;
  const at = place && `${place.path}:${place.line}`;
  // A code span could not show such a command as it is, so the renderers give it a block.
  const command = reproduce && (/`|\s\s|\n/.test(reproduce) ? "the command below" : `\`${reproduce}\``);
  const what = command ?? (first.isTest && first.subject && `${clip(first.subject, 150)} on its own`);
  if (what) return `Run ${what}${at && !first.mend ? `, and start at ${at}` : ""}.`;
  return at ? `Start at ${at}.` : "Mend what the lines below name, and then rerun the job.";
}

/** A test can die far from its own file. */
function testFile(failure: JobFailure, place: Finding["place"], checkout?: Checkout): Fact[] {
  const path = testFileOf(failure);
  const file = path ? locate({ path, line: 1 }, checkout) : undefined;
  if (file?.isChanged === undefined || file.path === place?.path) return [];
  return [
    { text: `This pull request ${file.isChanged ? "changes" : "does not change"} the test's file, ${file.path}` },
  ];
}

/** In a run, only those in changed files. */
function locationsOf({ failures }: Cause, checkout?: Checkout): Location[] {
  const locations = new Map<string, Location>();
  for (const { place, error, subject } of failures.slice(0, 100)) {
    const { path, line, isInDiff } = place ? locate(place, checkout) : { path: "", line: 0, isInDiff: false };
    const key = `${path}:${line}`;
    if (place && (!checkout || isInDiff) && !locations.has(key))
      locations.set(key, { path, line, message: error || `${subject} failed` });
  }
  return [...locations.values()].slice(0, MAX_LOCATIONS);
}
