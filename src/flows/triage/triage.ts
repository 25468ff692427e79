import { conclude } from "../../agent/explain.ts";
import { messageOf } from "../../core/errors.ts";
import { SHOWN_FINDINGS, shortSha } from "../../core/report/phrases.ts";
import type { Report } from "../../core/report/report.ts";
import { announce, buildReport, orWarn, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { type Job, listJobs } from "../../github/jobs.ts";
import type { Repository } from "../../github/repository.ts";
import { hasFailed, isOwnCode, type Run } from "../../github/runs.ts";
import { withSpool } from "../../logs/spool.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { offerProposal } from "../approval/plan-post.ts";
import { isInMaintenance } from "../incidents/policy.ts";
import { builtOn } from "./collect/built-on.ts";
import { isOutdated, placesOf } from "./collect/destination.ts";
import { collectFailures } from "./collect/failed-jobs.ts";
import { History } from "./collect/history.ts";
import { jobLogs } from "./collect/job-logs.ts";
import { isOwnPatrol } from "./collect/summary-jobs.ts";
import { readTestReports, withTests } from "./collect/test-reports.ts";
import { type Case, type Diagnosed, diagnose } from "./diagnose.ts";
import { describeStartupFailure } from "./explain/finding.ts";
import type { FailedJob } from "./failed-job.ts";
import { closeWhatPassed } from "./green-run.ts";
import { recordFlakes } from "./publish/flaky-list.ts";
import { noteFlakes } from "./publish/green-flakes.ts";
import { publish } from "./publish/publish.ts";
import { rerunIfStanding } from "./rerun.ts";
import { loadMemory, type Memory } from "./stored/memory.ts";
import { type Remembered, remember } from "./stored/remembered.ts";

const PATROL_WORKFLOW = "Agent-Reach patrol";
const OWN_PATROL = "That is a patrol of ours, which reports for itself.";

interface RunTriage {
  github: GitHub;
  repository: Repository;
  run: Run;
  /** Those that match the run. */
  playbooks: Playbook[];
  /** Publish the report, and follow it up. */
  post: boolean;
  /** Ask the model even about a failure that a post of ours has explained. */
  afresh?: boolean;
  /** In place of what our posts on GitHub say. */
  memory?: Memory;
}

interface Answered {
  report: Report;
  /** Of the post that holds it. */
  url?: string;
  remembered?: Remembered[];
}

/** Diagnoses a workflow run that did not pass. */
export function triageRun(context: RunContext, request: RunTriage): Promise<Answered> {
  const { github, repository, run, post, afresh } = request;
  const skip = (reason: string) => ({ report: buildReport(context, { ...aboutRun(run), outcome: "skipped", reason }) });
  const requestsBefore = github.requests;

  return withSpool(async (spool) => {
    const [playbook, ...others] = request.playbooks;
    if (!playbook) return skip(`No playbook's workflow_failure matches ${run.name}.`);
    if (run.name === PATROL_WORKFLOW) return skip(OWN_PATROL);
    announce(context, `Reading the jobs of ${run.name}`);
    const playbooks: Case["playbooks"] = [playbook, ...others];
    const branches = playbooks.flatMap(({ on }) => on.workflow_failure?.branches ?? []);
    const [places, jobs] = await Promise.all([placesOf(github, repository, run, branches), listJobs(github, run)]);
    const [{ pull }] = places;
    if (post && pull && isOutdated(places[0], run)) {
      return skip(`The pull request has moved on from ${shortSha(run.sha)} to ${shortSha(pull.head.sha)}.`);
    }
    const logs = jobLogs(context, github, spool);
    const read = await collectFailures(context, run, jobs, { github, logs });
    const failed = read.filter((job) => pull || !isOwnPatrol(job));
    if (read.length > 0 && failed.length === 0) return skip(OWN_PATROL);
    if (failed.length === 0 && run.conclusion === "cancelled")
      return skip("The run was cancelled, and no job timed out.");
    if (failed.length === 0 && jobs.length > 0) return skip("No job of this attempt failed.");
    const testsOf = (of: Run) => readTestReports(context, github, of, failed);
    const tested = withTests(
      failed,
      (failed.length > 0 && (await orWarn(context, "Test reports", testsOf(run)))) || [],
    );

    // Each pull request has its own base to be judged by, but takes its explanations from the first.
    const answers: Answered[] = [];
    for (const place of post ? places : places.slice(0, 1)) {
      const base = place.pull?.base.branch ?? ((place.kind === "branch" && run.branch) || repository.defaultBranch);
      const history = new History({
        github,
        run,
        base,
        logs,
        testsOf,
        builtOn: async () => place.pull && builtOn(github, run, place.pull, failed[0]?.source),
        maxRequests: (answers.length > 0 ? github.requests : requestsBefore) + requestsFor(jobs),
      });
      const loaded = request.memory ?? (await loadMemory(context, github, place));
      const memory = { ...loaded, causes: [...(answers[0]?.remembered ?? []), ...loaded.causes] };
      const given = {
        github,
        repository,
        run,
        place,
        playbooks,
        history,
        memory,
        afresh: afresh && answers.length === 0,
      };
      answers.push(await answerIn(context, tested, { ...given, jobs, post }));
    }
    return answers.find(({ report }) => report.outcome === "failed") ?? (answers[0] as Answered);
  });
}

async function answerIn(
  context: RunContext,
  failed: FailedJob[],
  given: Case & { jobs: Job[]; post: boolean },
): Promise<Answered> {
  const { run, place, playbooks, post } = given;
  const isMuted = post && place.kind === "branch" && playbooks.some((one) => isInMaintenance(one));
  const models = isMuted ? { absent: "a maintenance window is open" } : context.models;
  const diagnosed: Diagnosed =
    failed.length > 0
      ? await diagnose({ ...context, models }, failed, given)
      : { diagnoses: [{ finding: describeStartupFailure(run), lack: "there is no log to read" }] };

  const { diagnoses } = diagnosed;
  const conclusion = { ...aboutRun(run), ...conclude(diagnoses) };
  try {
    const url = post
      ? await followUp(context, buildReport(context, conclusion), diagnosed, { ...given, failed })
      : undefined;
    const remembered = diagnoses.slice(0, SHOWN_FINDINGS).map(({ finding, cause }) => remember(finding, cause));
    return { report: buildReport(context, conclusion), url, remembered };
  } catch (error) {
    const reason = `The report could not be posted. ${messageOf(error)}`;
    return { report: buildReport(context, { ...conclusion, outcome: "failed", reason }) };
  }
}

function aboutRun(run: Run) {
  return { title: `${run.name} at ${shortSha(run.sha)}`, url: run.url };
}

/** With the writes that follow, one failed job stays within 20 requests and forty within 70. */
function requestsFor(jobs: Job[]): number {
  const failed = jobs.filter(hasFailed).length || 1;
  return Math.min(11 + 3 * failed, 20 + failed);
}

async function followUp(
  context: RunContext,
  report: Report,
  diagnosed: Diagnosed,
  given: Case & { jobs: Job[]; failed: FailedJob[] },
) {
  const { github, run, place, memory, jobs, failed } = given;
  const { diagnoses } = diagnosed;
  const posted = await publish(context, report, diagnosed, given);
  if (place.kind === "branch") {
    const failing = diagnoses.filter(({ cause }) => !cause?.failures[0].passedOnRetry);
    const present = new Set(failing.map(({ issueKey }) => issueKey));
    const fingerprints = new Set(failing.map(({ finding }) => finding.fingerprint));
    const others =
      memory.issues?.filter(({ key, state }) => !present.has(key) && !fingerprints.has(state.cause.fingerprint)) ?? [];
    // With no job, nothing ran that could have passed.
    if (jobs.length > 0)
      await closeWhatPassed(context, others, { github, run, jobs, failed, loadPlaybooks: async () => given.playbooks });
  }
  // A fork's logs can say anything, and the ledger excuses other people's failures.
  if (place.kind !== "elsewhere" && isOwnCode(github, run)) {
    const flaky = diagnoses.flatMap(({ cause }) => (cause?.judgement.verdict === "flaky" ? cause : []));
    const sightings = flaky.flatMap(({ failures, judgement }) =>
      failures.map((failure) => ({ failure, isProven: Boolean(judgement.isProven) })),
    );
    await orWarn(context, "The list of flaky tests", recordFlakes(github, run, sightings, memory.ledgers));
    // A rerun can clear one job while another still fails.
    if (run.attempt > 1 && jobs.some(({ conclusion }) => conclusion === "success"))
      await orWarn(context, "The list of flaky tests", noteFlakes(context, github, run, jobs));
  }
  if (!posted) return undefined;
  await offerProposal(github, posted.thread, report.proposals);
  await orWarn(context, "The standing rerun", rerunIfStanding(context, posted.thread, report.findings, given));
  return posted.url;
}
