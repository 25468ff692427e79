import { shortSha } from "../../core/report/phrases.ts";
import type { Merge } from "../../core/report/report.ts";
import { buildReport, orWarn, type RunContext } from "../../core/run/context.ts";
import { listJobs } from "../../github/jobs.ts";
import type { Repository } from "../../github/repository.ts";
import { isBranchRun, isOwnCode, isPullRun, testsItsCommit } from "../../github/runs.ts";
import { leaving, MAX_REQUESTS, NEEDS } from "./collect/budget.ts";
import { isOutdated, placesOf } from "./collect/destination.ts";
import { closeWhatPassed, type Passed } from "./publish/close-issues.ts";
import { noteFlakes } from "./publish/green-flakes.ts";
import { commentGreen } from "./publish/pull-comment.ts";
import { STATUS_REQUESTS, wantsStatus, withStatus } from "./publish/status.ts";
import { listCauseIssues } from "./stored/cause-issue.ts";

interface GreenRun extends Omit<Passed, "jobs" | "failed"> {
  repository: Repository;
  post: boolean;
  /** The requests that this event has made already. */
  requestsMade?: number;
}

/** Tells the threads that reported a failure that it is over, and the ledger of what was flaky. It asks no model. */
export async function noteGreenRun(context: RunContext, green: GreenRun) {
  const { github, post, loadPlaybooks, requestsMade = 0 } = green;
  const before = github.requests;
  const playbooks = post && loadPlaybooks ? await orWarn(context, "The playbooks", loadPlaybooks()) : undefined;
  const loaded = { ...green, loadPlaybooks: async () => playbooks ?? [] };
  const hasStatus = wantsStatus(playbooks);
  const spent = requestsMade + github.requests - before + (hasStatus ? STATUS_REQUESTS : 0);
  const answering = answer(context, { ...loaded, requestsMade: spent });
  return hasStatus ? withStatus(context, green, answering) : answering;
}

async function answer(context: RunContext, green: GreenRun) {
  const { github, run, post, requestsMade = 0 } = green;
  const tell = () => tellThreads(context, green);
  const told = post && testsItsCommit(run) ? await github.within(MAX_REQUESTS - requestsMade, tell) : undefined;
  const url = told?.urls[0];
  const merge: Merge = told?.isStillFailing ? "unsure" : "clear";
  const about = {
    title: `${run.name} passed at ${shortSha(run.sha)}`,
    url: run.url,
    merge: isPullRun(run) || run.event === "merge_group" ? merge : undefined,
  };
  const reason = "The run passed, and no thread was waiting for that.";
  return {
    report: buildReport(context, url ? { ...about, outcome: "healthy" } : { ...about, outcome: "skipped", reason }),
    url,
  };
}

async function tellThreads(context: RunContext, green: GreenRun) {
  const { github, repository, run } = green;
  const places = await placesOf(github, repository, run);
  // A fork's logs can say anything, and the ledger excuses other people's failures.
  const mayHoldFlakes = places[0].kind === "branch" || (run.attempt > 1 && isOwnCode(github, run));
  const jobs = mayHoldFlakes ? await listJobs(github, run) : undefined;
  // Any branch may have issues, if a playbook names it.
  const hasIssues = isBranchRun(github, run) && run.event !== "merge_group";
  const urls: (string | undefined)[] = hasIssues
    ? await leaving(github, NEEDS.post, async () =>
        closeWhatPassed(context, await listCauseIssues(github), { ...green, jobs }),
      )
    : [];
  let listed = jobs;
  const loadJobs = async () => (listed ??= await listJobs(github, run));
  let isStillFailing = false;
  for (const place of places) {
    if (!place.pull || isOutdated(place, run)) continue;
    const comment = await commentGreen(github, { pull: place.pull, run, loadJobs });
    urls.push(comment.url);
    isStillFailing ||= comment.isStillFailing;
  }
  const load = jobs && run.attempt > 1 ? green.loadPlaybooks : undefined;
  const playbooks = load && (await orWarn(context, "The playbooks", load()));
  if (jobs) urls.push(await orWarn(context, "Flaky tests", noteFlakes(context, { github, run, jobs, playbooks })));
  return { urls: urls.flatMap((url) => url ?? []), isStillFailing };
}
