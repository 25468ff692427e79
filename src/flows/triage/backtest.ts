import { messageOf } from "../../core/errors.ts";
import { count } from "../../core/report/phrases.ts";
import { type Finding, type Report, VERDICTS, type Verdict } from "../../core/report/report.ts";
import { buildReport, type RunContext, separateContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { GitHubError } from "../../github/failures.ts";
import type { Repository } from "../../github/repository.ts";
import { isBranchRun, isPullRun, listRuns, type Run } from "../../github/runs.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Remembered } from "./stored/remembered.ts";
import { triageRun } from "./triage.ts";

interface Backtest {
  github: GitHub;
  repository: Repository;
  last: number;
  playbooksFor(workflow: string): Playbook[];
  onProgress(done: number, total: number): void;
}

interface Trial {
  destination: "pull request" | "issue" | "job summary";
  report: Report;
}

export interface BacktestReport extends Report {
  /** Oldest first. `findings` has each cause once. */
  runs: Trial[];
  groups: { fingerprint: string; runs: string[] }[];
  /** How many of all the runs' failures got each verdict. */
  verdicts: Record<Verdict, number>;
  /** Of one first request for each cause, whether or not a model was asked. */
  estimate: { modelCalls: number; inputTokens: number; githubRequests: number };
}

/** Triages past failures in their order, as the Action would have, and posts nothing. */
export async function backtest(context: RunContext, request: Backtest): Promise<BacktestReport> {
  const { github, repository, last, playbooksFor, onProgress } = request;
  const failed = (await listRuns(github, { status: "failure", limit: last })).slice(0, last).reverse();
  const runs: Trial[] = [];
  const causes: Remembered[] = [];
  const briefTokens = new Map<string | undefined, number>();
  for (const [index, run] of failed.entries()) {
    onProgress(index, failed.length);
    const { own, tokensFor } = contextForOne(context);
    try {
      const playbooks = playbooksFor(run.name);
      const { report, remembered = [] } = await triageRun(own, {
        github,
        repository,
        run,
        playbooks,
        post: false,
        memory: { causes },
      });
      causes.push(...remembered);
      runs.push({ destination: destinationOf(run, request), report });
      for (const { fingerprint, subject } of report.findings) {
        if (!briefTokens.get(fingerprint)) briefTokens.set(fingerprint, tokensFor.get(subject) ?? 0);
      }
    } catch (error) {
      context.signal.throwIfAborted();
      context.warnings.add(`${run.url}: ${messageOf(error)}`);
      if (error instanceof GitHubError && error.kind === "rate-limit") break;
    } finally {
      for (const key of ["modelCalls", "inputTokens", "outputTokens"] as const) context.usage[key] += own.usage[key];
    }
  }
  onProgress(failed.length, failed.length);

  const groups = groupByCause(runs);
  const findings = groups.map(({ finding }) => finding);
  const sizes = [...briefTokens.values()].filter(Boolean);
  return {
    ...buildReport(context, {
      title: `${github.fullName}: ${count(runs.length, "failed run")}`,
      findings,
      ...outcomeOf(failed, runs),
    }),
    runs,
    groups: groups.map(({ finding, urls }) => ({ fingerprint: finding.fingerprint ?? "", runs: urls })),
    verdicts: tallyOf(runs.flatMap(({ report }) => report.findings)),
    estimate: {
      modelCalls: sizes.length,
      inputTokens: sizes.reduce((a, b) => a + b, 0),
      githubRequests: github.requests,
    },
  };
}

/** Each run has its own tallies, as it would in the Action. */
function contextForOne(context: RunContext) {
  const tokensFor = new Map<string | undefined, number>();
  const own: RunContext = {
    ...separateContext(context),
    startedAt: performance.now(),
    usage: { modelCalls: 0, inputTokens: 0, outputTokens: 0 },
    warnings: new Set(),
    emit(event) {
      if (event.type === "brief") tokensFor.set(event.subject, event.estimatedTokens);
      if (event.type !== "step") context.emit(event);
    },
  };
  return { own, tokensFor };
}

function tallyOf(findings: Finding[]): Record<Verdict, number> {
  const tally = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Record<Verdict, number>;
  for (const { verdict = "unknown", count = 1 } of findings) tally[verdict] += count;
  return tally;
}

function groupByCause(runs: Trial[]): { finding: Finding; urls: string[] }[] {
  const groups = new Map<string | undefined, { finding: Finding; urls: string[] }>();
  for (const { report } of runs) {
    for (const finding of report.findings) {
      const group = groups.get(finding.fingerprint) ?? { finding, urls: [] };
      group.urls.push(report.url ?? "");
      groups.set(finding.fingerprint, group);
    }
  }
  return [...groups.values()].sort((a, b) => b.urls.length - a.urls.length);
}

function destinationOf(run: Run, { github, repository }: Backtest): Trial["destination"] {
  if (isPullRun(run)) return "pull request";
  return isBranchRun(github, run) && run.branch === repository.defaultBranch ? "issue" : "job summary";
}

function outcomeOf(failed: Run[], runs: Trial[]): Pick<Report, "outcome" | "reason"> {
  if (failed.length === 0) return { outcome: "skipped", reason: "The repository has no failed run." };
  if (runs.length === 0) return { outcome: "failed", reason: "None of the failed runs could be read." };
  if (runs.some(({ report }) => report.outcome === "diagnosed")) return { outcome: "diagnosed" };
  return { outcome: "evidence-only", reason: runs.at(-1)?.report.reason };
}
