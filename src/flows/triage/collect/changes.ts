import { oneLine } from "../../../core/report/inert.ts";
import { count, shortSha, someOf } from "../../../core/report/phrases.ts";
import type { Fact, Verdict } from "../../../core/report/report.ts";
import type { GitHub } from "../../../github/client.ts";
import { type ChangedFile, listPullFiles, type Pull } from "../../../github/pulls.ts";
import { compare } from "../../../github/repository.ts";
import { linkToRun } from "../../../github/runs.ts";
import type { LogAnalysis } from "../../../logs/analyse.ts";
import type { FailedJob } from "../failed-job.ts";
import type { History } from "./history.ts";
import { lockChanges } from "./lock-files.ts";

const MAX_COMMITS = 8;

export interface Changes {
  files: ChangedFile[];
  facts: Fact[];
  /** On a branch: the commit of the last run without the new failures, and the commits since. */
  since?: string;
  suspects?: Fact[];
  /** Whether a failure with this verdict can have come from them. One that the last run had too is older. */
  concerns(verdict: Verdict): boolean;
}

/** What the pull request changes. On a branch, the commits since its last run if a failure `hasNew`, or else since it passed. */
export async function findChanges(
  github: GitHub,
  history: History,
  { pull, hasNew, errors }: { pull?: Pull; hasNew: boolean; errors: string },
): Promise<Changes> {
  const concerns = (verdict: Verdict) => !hasNew || verdict !== "pre-existing";
  if (pull) {
    const files = await listPullFiles(github, pull);
    return { files, facts: notableFiles(files, errors), concerns };
  }
  const before = hasNew ? await history.runToCompareWith() : await lastGreenRun(history);
  if (!before) return { files: [], facts: [], concerns };
  const since = `since the last ${before.conclusion === "success" ? "green " : ""}run on ${history.base}`;
  if (before.sha === history.run.sha) {
    return { files: [], facts: [{ text: `No commit ${since}`, links: [linkToRun(before)] }], concerns };
  }
  const comparison = await compare(github, before.sha, history.run.sha);
  const { commits, files, commitCount, url } = comparison;
  const links = [linkToRun(before), ...(url ? [{ text: "compare", url: url }] : [])];
  const named = commits.slice(-MAX_COMMITS).map(({ sha, url, message }) => ({
    text: `Commit "${oneLine(message.split("\n", 1)[0] ?? "", 100)}"`,
    links: url ? [{ text: shortSha(sha), url }] : [],
  }));
  const all = { text: `${count(commitCount, "commit")} ${since}`, links };
  const suspects = commitCount > named.length ? [...named, all] : named;
  return { files, facts: [all, ...notableFiles(files, errors), ...named], since: before.sha, suspects, concerns };
}

/** Sets the failure beside the same job's last green log: what that prints too moves down, and what differs is named. */
export async function compareWithGreen(
  failure: FailedJob,
  history: History,
): Promise<{ analysis: LogAnalysis; facts: Fact[] } | undefined> {
  const run = failure.missingLog ? undefined : await lastGreenRun(history);
  const job =
    run &&
    (await history.jobsOf(run))?.find(({ name, conclusion }) => name === failure.name && conclusion === "success");
  const green = job && (await history.logOf(job));
  if (!green) return undefined;
  // Only the excerpt is taken over. A fingerprint must not depend on whether a green log was at hand.
  const excerpt = await failure.analysis.excerptBeside(green.source);
  return {
    analysis: { ...failure.analysis, excerpt },
    facts: environmentChanges(green.analysis, failure.analysis),
  };
}

async function lastGreenRun(history: History) {
  return (await history.earlierBaseRuns()).find(({ conclusion }) => conclusion === "success");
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
