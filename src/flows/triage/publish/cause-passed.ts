// What a pass does to a cause's issue.
import { markdownLink } from "../../../core/report/inert.ts";
import { shortSha } from "../../../core/report/phrases.ts";
import { buildReport, type RunContext } from "../../../core/run/context.ts";
import type { Job } from "../../../github/jobs.ts";
import { linkToAttempt, linkToRun, orderOf, type Run } from "../../../github/runs.ts";
import { lengthOf } from "../../../notify/facts.ts";
import { advanceStatus } from "../../incidents/state/status.ts";
import type { Revision } from "../../incidents/store.ts";
import type { FailedJob } from "../failed-job.ts";
import { wasSeenToPass } from "../judge/gone.ts";
import type { CauseIssue, CauseState } from "../stored/cause-issue.ts";
import { asFlaky, renderRemembered } from "../stored/remembered.ts";
import { type Cause, type Causes, noticeOf } from "./cause-store.ts";
import { draftOf, FLAKE_QUIET_DAYS, reportIn, version1Title } from "./cause-text.ts";

/** The issues that a run of this workflow could bring nearer to closing, or whose recovery a window has held back. */
export function waitingOn(issues: CauseIssue[], run: Run): CauseIssue[] {
  return issues.filter(
    ({ state: { incident, watched, run: shown } }) =>
      shown.branch === run.branch &&
      (incident.status === "open" || incident.told?.status === "open") &&
      watched.some((job) => job.workflowId === run.workflowId && job.order < orderOf(run)),
  );
}

interface Passed {
  key: string;
  run: Run;
  jobs: Job[];
  /** Those that failed for other causes. */
  failed: FailedJob[];
}

/** Notes the jobs that passed in this run, and closes the issue once all of its jobs have. Gives it if it changed. */
export async function recordPasses(
  context: RunContext,
  { incidents, written, muted }: Causes,
  { key, run, jobs, failed }: Passed,
) {
  const { record } = await incidents.revise(key, (current): Revision<Cause> => {
    if (!current) return {};
    const before = current.state;
    const watched = before.watched.map((job) =>
      job.workflowId === run.workflowId && job.order < orderOf(run) && hasPassed(before, job, { run, jobs, failed })
        ? { ...job, passed: true }
        : job,
    );
    const isNews = watched.some((job, index) => job.passed !== before.watched[index]?.passed);
    const isAllPassed = watched.every(({ passed }) => passed);
    // A commit that fails for days and then passes was mended from outside.
    const isChance =
      before.cause.jobs.length > 0 &&
      (run.id === before.run.runId || (before.incident.count === 1 && run.event !== "schedule"));
    const isTwin = isNews && isAllPassed && isChance && run.sha === before.run.sha && !before.isInfrastructure;
    const links = [
      { text: "failed", url: `${before.run.runUrl}/attempts/${before.run.attempt}` },
      { ...linkToAttempt(run), text: "passed" },
    ];
    const flake = isTwin ? { text: `It has both failed and passed on ${shortSha(run.sha)}`, links } : before.flake;

    const passing = { kind: "passing", order: Math.max(orderOf(run), before.incident.order) } as const;
    const policy = { muted, holdOpenMs: flake ? FLAKE_QUIET_DAYS * 86_400_000 : 0 };
    const { state: incident = before.incident, effect } = isAllPassed
      ? advanceStatus(before.incident, passing, Date.now(), policy)
      : {};
    if (!isNews && !effect) return {};
    const cause = isTwin && flake ? asFlaky(before.cause, before.run, flake) : before.cause;
    const state = { ...before, incident, watched, flake, cause, title: before.title ?? version1Title(before) };
    const body = isTwin ? renderRemembered(cause, before.run) : reportIn(current);
    if (effect !== "recovered") return { record: draftOf(state, body) };
    const { text, url } = linkToRun(run);
    const news = `**${run.conclusion === "success" ? "Passing again" : "Gone"}** at ${shortSha(run.sha)} (${markdownLink(text, url)}).`;
    const reason = `${run.name} ${run.conclusion === "success" ? "passes" : "no longer fails this way"} at ${shortSha(run.sha)}, after ${lengthOf(Date.now() - incident.openedAt)}.`;
    const report = buildReport(context, { outcome: "healthy", title: current.title, url, reason });
    return {
      record: { ...draftOf(state, body, news), open: false },
      notice: current.isDismissed ? undefined : noticeOf(effect, key, report),
    };
  });
  return record && written.get(key);
}

function hasPassed(
  state: CauseState,
  { job, step }: CauseState["watched"][number],
  { run, jobs, failed }: Omit<Passed, "key">,
) {
  // A workflow that could not start has no job to watch.
  if (job === "") return run.conclusion === "success" || jobs.length > 0;
  const { cause } = state;
  // An issue of d15a2a9 has only its first few failures.
  const isListedWhole = (cause.shown?.count ?? 1) <= (cause.failures?.length ?? 0);
  const listed = isListedWhole ? cause.failures?.map((failure) => ({ ...failure, tool: cause.tool })) : [];
  return wasSeenToPass(
    { job, step: step ?? cause.step, ...(state.failing ?? { failures: listed ?? [] }) },
    {
      jobs,
      runsIn: ({ id }) => failed.find((one) => one.job?.id === id)?.analysis.runs ?? [],
      hasWholeMatrix: run.conclusion === "success" && run.event === (state.run.event ?? run.event),
    },
  );
}
