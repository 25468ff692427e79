import { conclude } from "../../agent/explain.ts";
import { messageOf } from "../../core/errors.ts";
import { SHOWN_FINDINGS, shortSha } from "../../core/report/phrases.ts";
import type { Report } from "../../core/report/report.ts";
import { announce, buildReport, orWarn, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { listJobs } from "../../github/jobs.ts";
import { type Comparison, compare, type Repository } from "../../github/repository.ts";
import type { Run } from "../../github/runs.ts";
import { withSpool } from "../../logs/spool.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Case } from "./case.ts";
import { groupCauses } from "./cause.ts";
import { leaving, MAX_REQUESTS, NEEDS } from "./collect/budget.ts";
import { isOutdated, placesOf } from "./collect/destination.ts";
import { collectFailures } from "./collect/failed-jobs.ts";
import { collectHistory } from "./collect/history.ts";
import { jobLogs } from "./collect/job-logs.ts";
import { findMergeAnswer } from "./collect/merge-answer.ts";
import { isOwnPatrol } from "./collect/summary-jobs.ts";
import { readTestReports, withTests } from "./collect/test-reports.ts";
import { diagnose } from "./explain/diagnose.ts";
import { failuresOf } from "./failed-job.ts";
import { judgeRun } from "./judge/judge-run.ts";
import { reasonsOf } from "./judge/merge.ts";
import { closeWhatPassed } from "./publish/close-issues.ts";
import { publish } from "./publish/publish.ts";
import { commentEnded } from "./publish/pull-comment.ts";
import { STATUS_REQUESTS, wantsStatus, withStatus } from "./publish/status.ts";
import { listCauseIssues } from "./stored/cause-issue.ts";
import { worstOf } from "./stored/commit-answer.ts";
import { loadMemory, type Memory } from "./stored/memory.ts";
import { type Remembered, remember } from "./stored/remembered.ts";

const PATROL_WORKFLOW = "Agent-Reach patrol";
/** A repository with dozens of playbooks to read still gets its report. */
const MIN_REQUESTS = 45;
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
  /** The requests that this event has made already. */
  requestsMade?: number;
}

interface Answered {
  report: Report;
  /** Of the post that holds it. */
  url?: string;
  remembered?: Remembered[];
}

/** Diagnoses a workflow run that did not pass. */
export function triageRun(context: RunContext, request: RunTriage): Promise<Answered> {
  const { github, post, playbooks, requestsMade = 0 } = request;
  const hasStatus = post && wantsStatus(playbooks);
  const allowed = Math.max(MAX_REQUESTS - requestsMade, MIN_REQUESTS) - (hasStatus ? STATUS_REQUESTS : 0);
  const answered = github.within(allowed, () => readAndAnswer(context, request));
  return hasStatus ? withStatus(context, request, answered) : answered;
}

function readAndAnswer(context: RunContext, request: RunTriage): Promise<Answered> {
  const { github, repository, run, post, afresh } = request;
  const skip = (reason: string) => ({ report: buildReport(context, { ...aboutRun(run), outcome: "skipped", reason }) });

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
    const logs = jobLogs(context, github, spool, { playbooks });
    const due = post ? places : places.slice(0, 1);
    const read = await leaving(github, due.length * NEEDS.answer + NEEDS.testReports, () =>
      collectFailures(context, run, jobs, { github, logs }),
    );
    const failed = read.filter((job) => pull || !isOwnPatrol(job));
    if (read.length > 0 && failed.length === 0) return skip(OWN_PATROL);
    if (failed.length === 0 && (jobs.length > 0 || run.conclusion === "cancelled")) {
      // The jobs that finished before a run was cancelled count, those that passed too.
      if (post && places[0].kind === "branch" && jobs.some(({ conclusion }) => conclusion === "success"))
        await closeWhatPassed(context, await listCauseIssues(github), {
          github,
          run,
          jobs,
          loadPlaybooks: async () => playbooks,
        });
      if (post && pull) await orWarn(context, "The pull request's comment", commentEnded(github, pull, run));
      const isCancelled = run.conclusion === "cancelled";
      const { report } = skip(
        isCancelled ? "The run was cancelled, and no job had failed or timed out." : "No job of this attempt failed.",
      );
      return { report: pull ? { ...report, merge: "unsure" } : report };
    }
    const reports =
      failed.length > 0
        ? await orWarn(context, "Test reports", readTestReports(context, github, run, failed))
        : undefined;
    const shared = { github, repository, run, playbooks, jobs, logs, compare: comparer(github) };
    const tested = withTests(failed, reports?.failures ?? []);

    // Each pull request has its own base to be judged by, but takes its explanations from the first.
    const answers: Answered[] = [];
    for (const place of due) {
      const loaded = request.memory ?? (await loadMemory(context, github, place));
      const memory = { ...loaded, causes: [...(answers[0]?.remembered ?? []), ...loaded.causes] };
      const of = { ...shared, failed: tested, place, memory, afresh: afresh && answers.length === 0 };
      const others = due.length - answers.length - 1;
      answers.push(await leaving(github, others * NEEDS.answer, () => answer(context, of, { post })));
    }
    // One commit has one status, however many pull requests it is the head of.
    const merge = pull && worstOf(answers.map(({ report }) => report.merge ?? "unsure"));
    const chosen =
      answers.find(({ report }) => report.outcome === "failed") ?? answers.find(({ report }) => report.merge === merge);
    const { report, ...rest } = chosen ?? (answers[0] as Answered);
    return { ...rest, report: { ...report, merge } };
  });
}

async function answer(context: RunContext, of: Case, { post }: { post: boolean }): Promise<Answered> {
  const failures = failuresOf(of.failed, of.run.name);
  announce(context, "Comparing with earlier runs");
  const history = await leaving(of.github, NEEDS.post, () => collectHistory(context, of, failures));
  const judgements = judgeRun(history, failures);
  const causes = groupCauses(judgements);
  const merge = of.place.pull && (await findMergeAnswer(context, of, { history, judgements }));
  const judged = { history, causes, post, isPassedByStatus: merge?.kind === "clear" && wantsStatus(of.playbooks) };
  const diagnosed = await leaving(of.github, NEEDS.post, () => diagnose(context, of, judged));

  const conclusion = {
    ...aboutRun(of.run),
    ...conclude(diagnosed.diagnoses),
    merge: merge?.kind,
    mergeReasons: merge && reasonsOf(merge),
  };
  try {
    const url = post
      ? await publish(context, of, { ...diagnosed, history, report: buildReport(context, conclusion) })
      : undefined;
    const remembered = diagnosed.diagnoses
      .slice(0, SHOWN_FINDINGS)
      .map(({ finding, cause }) => remember(finding, cause));
    return { report: buildReport(context, conclusion), url, remembered };
  } catch (error) {
    const reason = `The report could not be posted. ${messageOf(error)}`;
    return { report: buildReport(context, { ...conclusion, outcome: "failed", reason }) };
  }
}

function aboutRun(run: Run) {
  return { title: `${run.name} at ${shortSha(run.sha)}`, url: run.url };
}

function comparer(github: GitHub): Case["compare"] {
  const asked = new Map<string, Promise<Comparison>>();
  return (from, to) => {
    const comparison = asked.get(from + to) ?? compare(github, from, to);
    asked.set(from + to, comparison);
    return comparison;
  };
}
