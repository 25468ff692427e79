import { count } from "../../../core/report/phrases.ts";
import type { Finding, Table } from "../../../core/report/report.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { GitHubError } from "../../../github/failures.ts";
import { type FlakyTest, listFlakyTests } from "../publish/flaky-list.ts";
import { collectAttempts } from "./attempts.ts";
import { type Flake, failureRate, measureWorkflows, median, rankFlakes, sum, type WorkflowHealth } from "./measure.ts";

const DAY_MS = 86_400_000;
const MAX_FLAKES = 10;

/** How a repository's CI has fared lately. Every figure is computed: no model is asked. */
export async function summariseCi(context: RunContext, github: GitHub, days: number): Promise<Finding> {
  const { attempts, warnings } = await collectAttempts(github, Date.now() - days * DAY_MS);
  for (const warning of warnings) context.warnings.add(warning);
  const workflows = measureWorkflows(attempts);
  const flakes = rankFlakes(attempts);
  const since = Date.now() - days * DAY_MS;
  const tests = (await listFlakyTests(github).catch(unlessRefused)).filter(({ lastSeenAt }) => lastSeenAt >= since);
  const period = `in ${github.fullName} over the last ${count(days, "day")}`;
  return {
    summary: attempts.length > 0 ? overview(workflows, flakes, period) : `No workflow run passed or failed ${period}.`,
    explainedBy: "evidence",
    category: "unknown",
    nextSteps: [],
    evidence: [],
    facts: workflows.flatMap(({ name, redSince }) =>
      redSince ? { text: `${name} is still red`, links: [{ text: "first failure", url: redSince.url }] } : [],
    ),
    tables: [workflowTable(workflows), flakeTable(flakes), testTable(tests)].filter(({ rows }) => rows.length > 0),
  };
}

function overview(workflows: WorkflowHealth[], [worstFlake]: Flake[], period: string): string {
  const total = (field: "attempts" | "failures" | "minutesLost") => sum(workflows.map((workflow) => workflow[field]));
  const [attempts, failures] = [total("attempts"), total("failures")];
  const toGreen = median(workflows.flatMap(({ minutesToGreen }) => minutesToGreen));
  const red = workflows.filter(({ redSince }) => redSince).length;
  const sentences = [
    `${failures} of ${count(attempts, "run")} failed (${failureRate({ failures, attempts })}%) ${period}.`,
    failures > 0 && `The failed runs took ${minutes(total("minutesLost"))}.`,
    toGreen !== undefined && `The default branch took a median of ${minutes(toGreen)} to turn green again.`,
    red > 0 && `The default branch is still red in ${count(red, "workflow")}.`,
    worstFlake && `The worst flake is ${worstFlake.workflow} / ${worstFlake.job} (${count(worstFlake.times, "time")}).`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function minutes(amount: number): string {
  return count(Math.round(amount), "minute");
}

function workflowTable(workflows: WorkflowHealth[]): Table {
  return {
    title: "Workflows",
    columns: ["Workflow", "Runs", "Failed", "Failure rate (%)", "Minutes lost", "Median minutes to green"],
    rows: workflows.map((workflow) => {
      const { name, attempts, failures, minutesLost, minutesToGreen } = workflow;
      const toGreen = median(minutesToGreen);
      const figures = [attempts, failures, failureRate(workflow), Math.round(minutesLost)];
      return [name, ...figures, toGreen === undefined ? "" : Math.round(toGreen)];
    }),
    chartColumn: 3,
  };
}

function flakeTable(flakes: Flake[]): Table {
  return {
    title: "Worst flakes",
    columns: ["Workflow", "Job", "Failed, then passed", "Latest"],
    rows: flakes
      .slice(0, MAX_FLAKES)
      .map(({ workflow, job, times, latestUrl }) => [workflow, job, times, { text: "run", url: latestUrl }]),
  };
}

function testTable(tests: FlakyTest[]): Table {
  return {
    title: "Flaky tests",
    columns: ["Test", "Error", "Count", "Rate (%)", "Minutes lost", "Latest"],
    rows: tests.map(({ test, error, count, rate, minutesLost, url }) => [
      test,
      error,
      count,
      rate,
      Math.round(minutesLost),
      { text: "job", url },
    ]),
  };
}

/** A token that may read only runs still gets the rest of the report. */
function unlessRefused(error: unknown): never[] {
  if (error instanceof GitHubError && error.isRefusal) return [];
  throw error;
}
