// What a failure does to its cause's issue.
import { paragraphs, renderMarkdown } from "../../../core/report/markdown.ts";
import type { Fact, Finding, Report } from "../../../core/report/report.ts";
import type { Issue } from "../../../github/issues.ts";
import { orderOf } from "../../../github/runs.ts";
import { advanceStatus } from "../../incidents/state/status.ts";
import type { Revision } from "../../incidents/store.ts";
import type { JobFailure } from "../failed-job.ts";
import type { CauseState } from "../stored/cause-issue.ts";
import type { Remembered, ShownRun } from "../stored/remembered.ts";
import { type Cause, type Causes, noticeOf } from "./cause-store.ts";
import { draftOf, reportIn, version1Title } from "./cause-text.ts";
import { renderOrigin } from "./origin.ts";

const MAX_WATCHED = 50;
const MAX_TESTS = 8;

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
  origin?: CauseState["origin"];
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
function failingOf(now: JobFailure[], before: CauseState["failing"]): CauseState["failing"] {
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

/** They stand at the top already. */
function withoutSuspects(report: Report, { origin }: Pick<CauseState, "origin">): Report {
  const isUnsaid = ({ text }: Fact) => !origin?.suspects?.some((suspect) => suspect.text === text);
  return { ...report, findings: report.findings.map((one) => ({ ...one, facts: one.facts?.filter(isUnsaid) })) };
}
