import { randomUUID } from "node:crypto";
import * as z from "zod";
import { createRedactor } from "../../../core/evidence/redact.ts";
import { inertMarkdown, markdownLink, oneLine } from "../../../core/report/inert.ts";
import { paragraphs, renderMarkdown } from "../../../core/report/markdown.ts";
import { count, shortSha } from "../../../core/report/phrases.ts";
import type { Fact, Finding, Report } from "../../../core/report/report.ts";
import { buildReport, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { type Issue, type IssueDraft, listOwnIssues, type OwnIssue, upsertIssue } from "../../../github/issues.ts";
import type { Job } from "../../../github/jobs.ts";
import type { PostKind } from "../../../github/marker.ts";
import type { Repository } from "../../../github/repository.ts";
import { linkToAttempt, linkToRun, orderOf, type Run } from "../../../github/runs.ts";
import { secretsIn } from "../../../notify/destinations.ts";
import { lengthOf } from "../../../notify/facts.ts";
import type { Notice } from "../../../notify/notice.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { type Change, issueStore } from "../../incidents/issue-store.ts";
import { memoryOutbox } from "../../incidents/outbox.ts";
import { isInMaintenance } from "../../incidents/policy.ts";
import { advanceStatus, Incident } from "../../incidents/state/status.ts";
import type { Revision } from "../../incidents/store.ts";
import type { FailedJob, JobFailure } from "../failed-job.ts";
import { wasSeenToPass } from "../judge/gone.ts";
import { asCorrected, asFlaky, Remembered, renderRemembered, ShownRun, StoredFact } from "../stored/remembered.ts";
import { Origin, renderOrigin } from "./origin.ts";

const FLAKE_QUIET_DAYS = 7;
const MAX_WATCHED = 50;
const MAX_TESTS = 8;
/** Divides the report, which only a newer failure replaces, from the status under it. */
const STATUS_MARK = "\n\n<!-- status -->\n";

const Watched = z.object({
  workflowId: z.number(),
  job: z.string(),
  step: z.string().optional(),
  order: z.number(),
  passed: z.boolean(),
});
const Failing = z.object({ tool: z.string(), subject: z.string(), scope: z.string(), error: z.string() }).partial();

const State = z.object({
  incident: Incident,
  /** The newest run that failed this way, and when the issue came to show it. */
  run: ShownRun,
  shownAt: z.number(),
  cause: Remembered,
  isInfrastructure: z.boolean(),
  /** The jobs that must pass before it is over. */
  watched: z.array(Watched),
  /** What must be seen to pass where such a job fails for another cause: the first failures, and the commands of all. */
  failing: z.object({ failures: z.array(Failing), scopes: z.array(z.string()) }).optional(),
  /** What showed it to be a flake. */
  flake: StoredFact.optional(),
  /** From the run in which it began. */
  origin: Origin.optional(),
  /** The one that we last gave it. */
  title: z.string().optional(),
});
type State = z.infer<typeof State>;
export type CauseIssue = OwnIssue<State>;

export const CAUSE_ISSUE: PostKind<State> = { name: "cause", state: State };

export function listCauseIssues(github: GitHub): Promise<CauseIssue[]> {
  return listOwnIssues(github, CAUSE_ISSUE);
}

/** Another branch has issues of its own, since it is repaired at another time. */
export function issueKeyOf(fingerprint: string, branch: string, { defaultBranch }: Repository): string {
  return branch === defaultBranch ? fingerprint : `${branch}:${fingerprint}`;
}

/** A cause's issue as it is, or as it should become. */
type Cause = IssueDraft<State> & { isDismissed?: boolean };

interface Setting {
  github: GitHub;
  /** Those whose sinks are told, and whose maintenance windows count. */
  playbooks: Playbook[];
  /** Undefined when they could not be listed. */
  known?: CauseIssue[];
}

type Causes = ReturnType<typeof openCauses>;

/** The causes on the default branch, as a store of incidents. `written` gets each issue that a change has met. */
export function openCauses(context: RunContext, { github, playbooks, known }: Setting) {
  const causeIn = ({ post, state, text }: CauseIssue): Cause => ({
    title: post.title,
    state,
    text,
    // Closing as "not planned" is how a maintainer says that they do not want to hear of it again.
    isDismissed: post.isDismissed,
  });
  const written = new Map<string, Issue>();
  async function write(key = "", { again }: Change<Cause>) {
    let notice: Notice | undefined;
    const issue = await upsertIssue(github, { kind: CAUSE_ISSUE, key, known }, (current) => {
      const revision = again?.(current && causeIn(current));
      notice = revision?.notice;
      return revision?.record;
    });
    if (issue) written.set(key, issue);
    return { url: issue?.url, notice };
  }
  const records = new Map(known?.toReversed().map((issue) => [issue.key, causeIn(issue)]));
  const redact = createRedactor(context.env, secretsIn(playbooks, context.env));
  const { incidents, outbox } = issueStore({ records, write }, memoryOutbox(playbooks, { env: context.env, redact }));
  return {
    incidents,
    written,
    muted: playbooks.some((playbook) => isInMaintenance(playbook)),
    /** Waits for the sinks. */
    async close() {
      for (const problem of await outbox.flush()) context.warnings.add(problem);
    },
  };
}

interface Failed {
  run: ShownRun;
  /** With this one finding. */
  report: Report;
  finding: Finding;
  cause: Remembered;
  /** Those of every finding that belongs to this issue. */
  failures: JobFailure[];
  /** They have passed in a newer run already. */
  isOver: boolean;
  key: string;
  /** Given when the cause is beginning, or its culprit has just been confirmed. */
  origin?: State["origin"];
}

/** Opens the cause's issue, or counts one more occurrence on it, reopening it if it was closed. */
export async function recordFailure({ incidents, written, muted }: Causes, failed: Failed): Promise<Issue | undefined> {
  const { run, report, finding, cause, key, isOver } = failed;
  const order = orderOf({ id: run.runId, attempt: run.attempt });
  const seen = { kind: "failing", id: `${run.runId}.${run.attempt}`, cause: key, order } as const;

  await incidents.revise(key, (current): Revision<Cause> => {
    const before = current?.state;
    // A failure that is over only counts: the oldest possible order leaves the status as it is.
    const observation = isOver ? { ...seen, order: -1 } : seen;
    const { state: incident, effect } = advanceStatus(before?.incident, observation, Date.now(), {
      muted: muted || isOver,
    });
    if (!incident || (!before && (isOver || muted))) return {};
    const isNews = effect === "opened" || effect === "reopened";
    if (
      !isNews &&
      incident.count === before?.incident.count &&
      finding.explainedBy !== "model" &&
      !failed.origin?.culprit
    )
      return {};

    const steps = new Map(failed.failures.flatMap(({ jobs }) => jobs.map(({ name, step }) => [name, step])));
    const jobs = steps.size > 0 ? [...steps.keys()] : [""];
    const watched = isOver
      ? []
      : jobs.map((job) => ({ workflowId: run.workflowId, job, step: steps.get(job), order, passed: false }));
    const others = before?.watched.filter(
      (old) =>
        !old.passed &&
        !watched.some((job) => job.workflowId === old.workflowId && job.job === old.job && job.order >= old.order),
    );
    const failing = failingOf(failed.failures, before?.incident.status === "open" ? before.failing : undefined);
    const counted = { incident, failing, watched: [...watched, ...(others ?? [])].slice(0, MAX_WATCHED) };
    const notice = isNews && !current?.isDismissed ? noticeOf(effect, key, report) : undefined;
    if (current && (isOver || order < current.state.incident.order)) {
      const origin = failed.origin?.culprit ? failed.origin : current.state.origin;
      const state =
        incident.status === "open" && !isOver
          ? { ...current.state, ...counted, origin }
          : { ...current.state, incident };
      const below = reportIn(current).replace(renderOrigin(current.state), "").trimStart();
      return { record: { ...draftOf(state, paragraphs([renderOrigin(state), below])), open: notice && true }, notice };
    }
    const isOpen = before?.incident.status === "open";
    const wasFlaky = isOpen && finding.verdict === "unknown" ? before.flake : undefined;
    const flake = finding.verdict === "flaky" ? finding.basis : wasFlaky;
    const origin = failed.origin ?? before?.origin;
    const state = {
      origin,
      title: before && (before.title ?? version1Title(before)),
      ...counted,
      run,
      shownAt: Date.now(),
      cause,
      isInfrastructure: finding.verdict === "infrastructure",
      flake,
    };
    const open = current?.isDismissed || muted ? undefined : true;
    return {
      record: {
        ...draftOf(state, paragraphs([renderOrigin(state), renderMarkdown(withoutSuspects(report, state))])),
        open,
      },
      notice,
    };
  });
  return written.get(key);
}

/** A test that did not run this time is still to be seen to pass. */
function failingOf(now: JobFailure[], before: State["failing"]): State["failing"] {
  const all = [...now, ...(before?.failures ?? [])].map(({ tool, subject, scope, error }) => ({
    tool,
    subject,
    scope,
    error,
  }));
  const failures = [...new Map(all.map((one) => [`${one.scope} ${one.subject}`, one])).values()];
  const unlisted = failures.slice(MAX_TESTS).map(({ scope }) => scope ?? "");
  return {
    failures: failures.slice(0, MAX_TESTS),
    scopes: [...new Set([...unlisted, ...(before?.scopes ?? [])])].slice(0, MAX_WATCHED),
  };
}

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

/** The outbox names the playbook, for each that is told. */
function noticeOf(event: Notice["event"], incident: string, report: Report): Notice {
  return { id: randomUUID(), event, playbook: "", incident, severity: "warning", report };
}

function hasPassed(state: State, { job, step }: z.infer<typeof Watched>, { run, jobs, failed }: Omit<Passed, "key">) {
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

/** Shows a maintainer's words in place of our explanation. */
export async function correctIssue(github: GitHub, issue: CauseIssue, correction: NonNullable<Finding["correction"]>) {
  const { key, state: before, text } = issue;
  const state = { ...before, cause: asCorrected(before.cause, correction) };
  const report = paragraphs([renderOrigin(state), renderRemembered(state.cause, state.run)]);
  const status = text.includes(STATUS_MARK) ? text.slice(text.lastIndexOf(STATUS_MARK)) : "";
  await upsertIssue(github, { kind: CAUSE_ISSUE, key, known: [issue] }, () => ({
    title: "",
    state,
    text: report + status,
  }));
}

/** They stand at the top already. */
function withoutSuspects(report: Report, { origin }: Pick<State, "origin">): Report {
  const isUnsaid = ({ text }: Fact) => !origin?.suspects?.some((suspect) => suspect.text === text);
  return { ...report, findings: report.findings.map((one) => ({ ...one, facts: one.facts?.filter(isUnsaid) })) };
}

function version1Title({ run, cause }: State): string {
  return `${oneLine(run.workflow, 60)} fails on ${run.branch}: ${oneLine(cause.failedTests[0] ?? cause.summary, 100)}`;
}

function draftOf(before: State, report: string, news?: string): IssueDraft<State> {
  const { incident, run, flake, cause } = before;
  const what = oneLine(cause.shown?.headline ?? cause.failedTests[0] ?? cause.summary, 120);
  const title = `${oneLine(run.workflow, 60)} ${flake ? "is flaky" : "fails"} on ${run.branch}: ${what}`;
  const latest = markdownLink(`${run.workflow} at ${shortSha(run.sha)}`, run.runUrl);
  const end = flake
    ? `It is flaky, so this issue closes at the first pass after ${FLAKE_QUIET_DAYS} days without it.`
    : "This issue closes when this failure is gone.";
  const status = `**${count(incident.count, "occurrence")}** on ${inertMarkdown(run.branch)}, the latest in ${latest}. ${news ?? end}`;
  return { title, formerTitle: before.title, state: { ...before, title }, text: report + STATUS_MARK + status };
}

function reportIn({ text }: Cause): string {
  const end = text.lastIndexOf(STATUS_MARK);
  return end < 0 ? text : text.slice(0, end);
}
