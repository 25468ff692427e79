import { gravest } from "../../../core/report/gravest.ts";
import { count, someOf } from "../../../core/report/phrases.ts";
import type { Finding, Report } from "../../../core/report/report.ts";
import { buildReport, type Conclusion, type RunContext } from "../../../core/run/context.ts";
import { listJobs } from "../../../github/jobs.ts";
import { hasFailed, type Run } from "../../../github/runs.ts";
import { noteGreenRun } from "../green-run.ts";
import { triageRun } from "../triage.ts";
import { type FoundRuns, findRuns } from "./find-runs.ts";
import { playbookPicker } from "./repository.ts";
import type { GitHubTarget } from "./target.ts";

/** Each costs up to 70 requests. */
const MAX_RUNS = 10;
const NOT_FAILED = ["success", "skipped", "neutral"];
const UNAPPROVED = "action_required";

interface Options {
  playbook?: string;
  post: boolean;
}

/** Diagnoses a run, a job, or all that has failed on a pull request or a branch. `posts` are where reports went. */
export async function triageTarget(
  context: RunContext,
  target: GitHubTarget,
  { playbook, post }: Options,
): Promise<{ report: Report; posts: string[] }> {
  const found = await findRuns(context, target, !post);
  const { github, repository, runs, title, job } = found;
  const waiting = runs.filter(({ conclusion }) => !conclusion);
  const unapproved = runs.filter(({ conclusion }) => conclusion === UNAPPROVED);
  const finished = runs.filter((run) => hasFinished(run) && (title === undefined || hasEndedBadly(run)));
  // A post waits for the whole run, but someone who asks need not wait for its slowest job.
  const chosen = [...finished, ...(post ? [] : await withFailedJob(found, waiting))];
  const warn = (words: string, some: Run[]) =>
    some.length > 0 &&
    context.warnings.add(
      `${words}: ${someOf(
        some.map(({ name }) => name),
        5,
      )}.`,
    );
  if (title || chosen.length > 0) warn("Not finished yet", waiting);
  warn("Waiting for a maintainer's approval to run", unapproved);
  warn(`Not examined, after the first ${MAX_RUNS} failed runs`, chosen.slice(MAX_RUNS));
  if (chosen.length === 0) return { report: buildReport(context, nothingFailed(found)), posts: [] };

  const playbooksFor = await playbookPicker(context, github, playbook);
  const answers = [];
  for (const run of chosen.slice(0, MAX_RUNS)) {
    const request = { github, repository, run, post };
    answers.push(
      run.conclusion === "success"
        ? await noteGreenRun(context, { ...request, loadPlaybooks: async () => playbooksFor(run.name) })
        : await triageRun(context, { ...request, playbooks: playbooksFor(run.name) }),
    );
  }
  const reports = answers.map(({ report }) => report);
  for (const { outcome, title, reason } of reports.length > 1 ? reports : []) {
    if (outcome === "skipped") context.warnings.add(`${title}: ${reason}`);
  }
  const conclusion = job === undefined ? together(reports, title) : ofJob(together(reports), job);
  return { report: buildReport(context, conclusion), posts: [...new Set(answers.flatMap(({ url }) => url ?? []))] };
}

async function withFailedJob({ github }: FoundRuns, runs: Run[]): Promise<Run[]> {
  const jobs = await Promise.all(runs.slice(0, MAX_RUNS).map((run) => listJobs(github, run)));
  return runs.filter((_, index) => jobs[index]?.some(hasFailed));
}

function hasFinished({ conclusion }: Run): boolean {
  return Boolean(conclusion) && conclusion !== UNAPPROVED;
}

function hasEndedBadly({ conclusion }: Run): boolean {
  return !NOT_FAILED.includes(conclusion ?? "");
}

function nothingFailed({ runs, title }: FoundRuns): Conclusion {
  const [run] = runs;
  if (run && !title) return { outcome: "skipped", title: run.name, url: run.url, reason: "The run has not finished." };
  const about = { title: title ?? "" };
  if (!run)
    return { ...about, outcome: "skipped", reason: "It has no workflow run. Push it, or wait for one to start." };
  return runs.every(hasFinished)
    ? { ...about, outcome: "healthy", reason: `It has ${count(runs.length, "workflow run")}, and none failed.` }
    : { ...about, outcome: "skipped", reason: "No run has failed so far." };
}

/** What the author has to mend comes first, whichever workflow found it. */
function together(reports: Report[], title?: string): Conclusion {
  const telling = reports.filter(({ outcome }) => outcome !== "skipped");
  const lead = gravest(telling.length > 0 ? telling : reports, ({ outcome }) => outcome) as Report;
  const isExcused = ({ verdict }: Finding) => Number(verdict !== "new" && verdict !== "unknown");
  return {
    outcome: lead.outcome,
    reason: lead.reason,
    title: title ?? lead.title,
    url: reports.length === 1 ? lead.url : undefined,
    findings: reports.flatMap(({ findings }) => findings).toSorted((a, b) => isExcused(a) - isExcused(b)),
  };
}

function ofJob(conclusion: Conclusion, job: string): Conclusion {
  const findings = conclusion.findings?.filter(({ jobs }) => jobs?.includes(job)) ?? [];
  if (findings.length > 0 || !conclusion.findings?.length) return { ...conclusion, findings };
  const reason = `The job ${job} has no failure of its own. Give the run's URL to see those of its other jobs.`;
  return { ...conclusion, outcome: "skipped", reason, findings };
}
