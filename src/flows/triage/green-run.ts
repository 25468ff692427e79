import { shortSha } from "../../core/report/phrases.ts";
import { buildReport, orWarn, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { type Job, listJobs } from "../../github/jobs.ts";
import type { Repository } from "../../github/repository.ts";
import { isBranchRun, isOwnCode, type Run } from "../../github/runs.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { isOutdated, placesOf } from "./collect/destination.ts";
import type { FailedJob } from "./failed-job.ts";
import { type CauseIssue, listCauseIssues, openCauses, recordPasses, waitingOn } from "./publish/cause-issue.ts";
import { noteFlakes } from "./publish/green-flakes.ts";
import { commentGreen, commentRepairs } from "./publish/pull-comment.ts";

interface Passed {
  github: GitHub;
  run: Run;
  jobs?: Job[];
  /** Those of its jobs that failed for other causes. */
  failed?: FailedJob[];
  /** Those that match the run. Most green runs close nothing, and never need them. */
  loadPlaybooks?(): Promise<Playbook[]>;
}

interface GreenRun extends Passed {
  repository: Repository;
  post: boolean;
}

/** Tells the threads that reported a failure that it is over, and the ledger of what was flaky. It asks no model. */
export async function noteGreenRun(context: RunContext, green: GreenRun) {
  const { run, post } = green;
  const [url] = post && run.event !== "dynamic" ? await tellThreads(context, green) : [];
  const about = { title: `${run.name} passed at ${shortSha(run.sha)}`, url: run.url };
  const reason = "The run passed, and no thread was waiting for that.";
  return {
    report: buildReport(context, url ? { ...about, outcome: "healthy" } : { ...about, outcome: "skipped", reason }),
    url,
  };
}

async function tellThreads(context: RunContext, green: GreenRun): Promise<string[]> {
  const { github, repository, run } = green;
  const places = await placesOf(github, repository, run);
  // A fork's logs can say anything, and the ledger excuses other people's failures.
  const mayHoldFlakes = places[0].kind === "branch" || (run.attempt > 1 && isOwnCode(github, run));
  const jobs = mayHoldFlakes ? await listJobs(github, run) : undefined;
  // Any branch may have issues, if a playbook names it.
  const hasIssues = isBranchRun(github, run) && run.event !== "merge_group";
  const urls: (string | undefined)[] = hasIssues
    ? await closeWhatPassed(context, await listCauseIssues(github), { ...green, jobs })
    : [];
  let listed = jobs;
  const loadJobs = async () => (listed ??= await listJobs(github, run));
  for (const place of places)
    if (place.pull && !isOutdated(place, run))
      urls.push(await commentGreen(github, { pull: place.pull, run, loadJobs }));
  if (jobs) urls.push(await orWarn(context, "Flaky tests", noteFlakes(context, github, run, jobs)));
  return urls.flatMap((url) => url ?? []);
}

/** Closes the issues whose causes are gone. Gives the addresses of those that it changed. */
export async function closeWhatPassed(context: RunContext, issues: CauseIssue[], passed: Passed) {
  const { github, run, failed = [] } = passed;
  const waiting = waitingOn(issues, run);
  if (waiting.length === 0) return [];
  const [jobs, playbooks] = await Promise.all([
    passed.jobs ?? listJobs(github, run),
    passed.loadPlaybooks && orWarn(context, "The playbooks", passed.loadPlaybooks()),
  ]);
  const causes = openCauses(context, { github, playbooks: playbooks ?? [], known: waiting });
  const urls: string[] = [];
  const repairs = [];
  for (const { key, state } of waiting) {
    const changed = await recordPasses(context, causes, { key, run, jobs, failed });
    if (changed) urls.push(changed.url);
    if (!changed || changed.isOpen) continue;
    const issue = { number: changed.number, url: changed.url };
    repairs.push({
      fingerprint: state.cause.fingerprint,
      branch: state.run.branch,
      openedAt: state.incident.openedAt,
      issue,
    });
  }
  await causes.close();
  if (repairs.length > 0) await orWarn(context, "The pull requests that were blocked", commentRepairs(github, repairs));
  return urls;
}
