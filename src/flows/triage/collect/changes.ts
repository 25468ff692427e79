import { count, someOf } from "../../../core/report/phrases.ts";
import type { Fact } from "../../../core/report/report.ts";
import type { RunContext } from "../../../core/run/context.ts";
import { listJobs } from "../../../github/jobs.ts";
import type { ChangedFile } from "../../../github/pulls.ts";
import { linkToRun, type Run } from "../../../github/runs.ts";
import type { LogAnalysis } from "../../../logs/analyse.ts";
import type { Case } from "../case.ts";
import type { FailedJob } from "../failed-job.ts";
import { answerTo, type History, keyOf } from "../judge/history.ts";
import { lastGreenRun } from "../judge/relatives.ts";
import { readEarlierJob } from "./failed-jobs.ts";
import { lockChanges } from "./lock-files.ts";

export interface Changes {
  files: ChangedFile[];
  facts: Fact[];
  /** On a branch: the commit of the last run without the new failures. */
  since?: string;
}

/** What the pull request changes. `errors` are the failures' own lines, whose packages are named first. */
export function changesOfPull(files: ChangedFile[], errors: string): Changes {
  return { files, facts: notableFiles(files, errors) };
}

/** The commits from the run `before` to this one. */
export async function changesSince({ run, compare }: Case, before: Run, errors: string): Promise<Changes> {
  const since = `since the last ${before.conclusion === "success" ? "green " : ""}run on ${before.branch}`;
  if (before.sha === run.sha) return { files: [], facts: [{ text: `No commit ${since}`, links: [linkToRun(before)] }] };
  const comparison = await compare(before.sha, run.sha);
  const { files, commitCount, url } = comparison;
  const links = [linkToRun(before), ...(url ? [{ text: "compare", url: url }] : [])];
  const all = { text: `${count(commitCount, "commit")} ${since}`, links };
  return { files, facts: [all, ...notableFiles(files, errors)], since: before.sha };
}

/** Sets the failure beside the same job's last green log: what that prints too moves down, and what differs is named. */
export async function compareWithGreen(
  context: RunContext,
  of: Case,
  { failure, history }: { failure: FailedJob; history: History },
): Promise<{ excerpt: LogAnalysis["excerpt"]; facts: Fact[] } | undefined> {
  const run = failure.missingLog ? undefined : lastGreenRun(history);
  if (!run) return undefined;
  const jobs = answerTo(history, "jobs", run) ?? (await listJobs(of.github, run));
  history.answers.set(keyOf({ kind: "jobs", of: run }), jobs);
  const job = jobs.find(({ name, conclusion }) => name === failure.name && conclusion === "success");
  const green = job && (await readEarlierJob(context, job, of));
  if (!green) return undefined;
  // Only the excerpt is taken over. A fingerprint must not depend on whether a green log was at hand.
  const excerpt = await failure.analysis.excerptBeside(green.source);
  return {
    excerpt,
    facts: environmentChanges(green.analysis, failure.analysis),
  };
}

function environmentChanges({ environment: before }: LogAnalysis, { environment: now }: LogAnalysis): Fact[] {
  return Object.entries(now)
    .filter(([name, version]) => before[name] !== undefined && before[name] !== version)
    .map(([name, version]) => ({ text: `${name} went from ${before[name]} to ${version} since the last green run` }));
}

function notableFiles(files: ChangedFile[], errors: string): Fact[] {
  const workflows = files.map(({ path }) => path).filter((path) => /^\.github\/(workflows|actions)\//.test(path));
  return [
    ...lockChanges(files, errors),
    ...(workflows.length > 0 ? [{ text: `Workflow files changed: ${someOf(workflows, 5)}` }] : []),
  ];
}
