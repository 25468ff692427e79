import { ACTION_EXECUTOR, type PlanOf } from "../../core/plan.ts";
import { clip } from "../../core/report/inert.ts";
import { entriesOf, type Section } from "../triage/stored/pull-state.ts";
import type { Remembered } from "../triage/stored/remembered.ts";
import { isNew, type Reported, type ReportedFailure } from "./proof/reported.ts";

/** A failed run as a post keeps it. `since` is the commit before it began to fail. */
export type FailedRun = Pick<Section, "run" | "causes"> &
  Partial<Pick<Section, "tally">> & { since?: string } & Pick<PlanOf<"fix">, "culprit">;

/** A fix of all that failed at one commit. It leads with the first cause that `suits` a recipe. */
export function planFix(runs: FailedRun[], suits: (failure: Reported) => boolean): PlanOf<"fix"> | undefined {
  const entries = entriesOf(runs).map((entry) => ({ ...entry, failure: reportedOf(entry.section, entry.cause) }));
  const lead = entries.find(({ failure, cause }) => suits({ ...failure, jobs: cause.jobs })) ?? entries[0];
  if (!lead) return undefined;
  const { sha, branch, pull, fork } = lead.section.run;
  // A workflow may have run for both the push and the pull request.
  const workflows = new Set([lead.failure.workflow]);
  const others = entries
    .filter(({ section: { run } }) => run.sha === sha && workflows.size < workflows.add(run.workflow).size)
    .map(({ failure }) => failure);
  const { correction } = lead.cause;
  const summary = clip(lead.cause.summary, 800) + (correction ? `\nA maintainer says: ${correction.text}` : "");
  const plan = { kind: "fix", executor: ACTION_EXECUTOR, sha, branch, pull, fork, summary } as const;
  const { culprit } = lead.section;
  return { ...plan, failure: lead.failure, ...(culprit && { culprit }), ...(others.length > 0 && { others }) };
}

function reportedOf({ run: { workflow, runUrl }, causes, tally = {}, since }: FailedRun, lead: Remembered): Reported {
  const { failedTests, fingerprint, evidence } = lead;
  const jobs = [...new Set([lead, ...causes].flatMap((cause) => cause.jobs))];
  const failures = lead.failures && causes.flatMap(failuresOf);
  const kept = causes.filter((cause) => isNew({ verdict: verdictOf(cause) })).reduce((n, one) => n + countOf(one), 0);
  const isPartial = kept < (tally.new ?? 0) + (tally.unknown ?? 0);
  return {
    workflow,
    runUrl,
    jobs,
    failedTests,
    fingerprint,
    evidence,
    failures,
    since,
    ...(isPartial && { isPartial }),
  };
}

/** A post keeps a cause's first few failures, each with one job. The first stands for it in its other jobs. */
function failuresOf(cause: Remembered): ReportedFailure[] {
  const [first, ...rest] = (cause.failures ?? []).map(({ signature: _, ...failure }) => ({
    ...failure,
    verdict: verdictOf(cause),
  }));
  if (!first) return [];
  const unlisted = countOf(cause) - 1 - rest.length;
  const lead = unlisted > 0 ? { ...first, unlisted } : first;
  const elsewhere = cause.jobs.filter((job) => !cause.failures?.some((failure) => failure.job === job));
  return [lead, ...rest, ...elsewhere.map((job) => ({ ...lead, job }))];
}

function verdictOf({ shown }: Remembered): string {
  return shown?.verdict ?? "unknown";
}

function countOf({ shown }: Remembered): number {
  return shown?.count ?? 1;
}
