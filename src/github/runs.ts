import * as z from "zod";
import type { Link } from "../core/report/report.ts";
import { type GitHub, listAll, parseReply } from "./client.ts";
import { OptionalText, RepositoryName, Time } from "./fields.ts";

/** One attempt at a workflow run. Times are milliseconds since the epoch. */
export interface Run {
  id: number;
  attempt: number;
  /** Counts the runs of its workflow. */
  number: number;
  /** The workflow's name. */
  name: string;
  title?: string;
  /** The workflow's file. */
  path: string;
  workflowId: number;
  event: string;
  /** Undefined until it has ended. */
  conclusion?: string;
  branch?: string;
  sha: string;
  /** The repository that holds its commit, in lower case. Undefined when that fork has been deleted. */
  headRepository?: string;
  /** The open pull requests from its branch. GitHub lists none for a fork. */
  pulls: number[];
  /** The base of the first of them, for a run that a pull request started. */
  base?: { branch: string; sha: string };
  url: string;
  /** When its first attempt was created. */
  createdAt: number;
  startedAt: number;
  updatedAt: number;
}

const Base = z.object({ ref: z.string(), sha: z.string() }).transform(({ ref, sha }) => ({ branch: ref, sha }));

export const Run = z
  .object({
    id: z.number(),
    name: OptionalText,
    display_title: OptionalText,
    path: z.string().default(""),
    workflow_id: z.number(),
    run_number: z.number().default(0),
    run_attempt: z.number().default(1),
    event: z.string(),
    conclusion: OptionalText,
    head_branch: OptionalText,
    head_sha: z.string(),
    html_url: z.string(),
    created_at: Time,
    run_started_at: Time,
    updated_at: Time,
    head_repository: RepositoryName,
    pull_requests: z.array(z.object({ number: z.number(), base: Base.optional().catch(undefined) })).nullish(),
  })
  .transform(
    (run): Run => ({
      id: run.id,
      attempt: run.run_attempt,
      number: run.run_number,
      name: run.name ?? "Workflow",
      title: run.display_title,
      path: run.path,
      workflowId: run.workflow_id,
      event: run.event,
      conclusion: run.conclusion,
      branch: run.head_branch,
      sha: run.head_sha,
      headRepository: run.head_repository,
      pulls: run.pull_requests?.map(({ number }) => number) ?? [],
      base: isPullRun(run) ? run.pull_requests?.[0]?.base : undefined,
      url: run.html_url.replace(/\/attempts\/\d+$/, ""),
      createdAt: run.created_at,
      startedAt: run.run_started_at || run.created_at,
      updatedAt: run.updated_at,
    }),
  );

/** Without `attempt`, the latest. */
export async function getRun(github: GitHub, id: number, attempt?: number): Promise<Run> {
  const { data } = await (attempt
    ? github.request("GET /repos/{owner}/{repo}/actions/runs/{run_id}/attempts/{attempt_number}", {
        run_id: id,
        attempt_number: attempt,
      })
    : github.request("GET /repos/{owner}/{repo}/actions/runs/{run_id}", { run_id: id }));
  const run = parseReply(Run, data);
  return (await withWorkflowNames(github, [run]))[0] ?? run;
}

/** With `run-name:`, GitHub gives a run that text as its name and its title. We always mean the workflow's name. */
export async function withWorkflowNames(github: GitHub, runs: Run[]): Promise<Run[]> {
  if (runs.every(({ name, title }) => title && title !== name)) return runs;
  const item = z.object({ id: z.number(), name: z.string() });
  const workflows = await listAll(github, "GET /repos/{owner}/{repo}/actions/workflows", { item });
  const names = new Map(workflows.map(({ id, name }) => [id, name]));
  return runs.map((run) => ({ ...run, name: names.get(run.workflowId) ?? run.name }));
}

interface RunQuery {
  workflowId?: number;
  branch?: string;
  sha?: string;
  status?: string;
  /** At most 100, which is the default. */
  limit?: number;
}

/** The latest attempt of each run, newest first. */
export async function listRuns(github: GitHub, query: RunQuery): Promise<Run[]> {
  const { workflowId, branch, sha, status, limit = 100 } = query;
  const route = `GET /repos/{owner}/{repo}/actions${workflowId ? "/workflows/{workflow_id}" : ""}/runs`;
  const filters = { workflow_id: workflowId, branch, head_sha: sha, status };
  const runs = await listAll(github, route, { item: Run, maxPages: 1, per_page: limit, ...filters });
  runs.sort((a, b) => b.id - a.id);
  // Whoever asks for one workflow's runs knows its name.
  return workflowId ? runs : withWorkflowNames(github, runs);
}

export async function rerunFailedJobs(github: GitHub, { runId, attempt }: GitHub["reruns"][number]): Promise<void> {
  await github.request("POST /repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs", { run_id: runId });
  github.reruns.push({ runId, attempt });
}

/** A run of this repository's own code on one of its branches. A fork's branch can have any name, `main` too. */
export function isBranchRun(github: GitHub, run: Run): boolean {
  return isOwnCode(github, run) && !isPullRun(run) && testsItsCommit(run);
}

export function isPullRun({ event }: { event: string }): boolean {
  return event.startsWith("pull_request");
}

/** Runs for these events carry the default branch's commit, whatever they check out. `dynamic` ones are GitHub's own. */
export function testsItsCommit({ event }: Run): boolean {
  return !["dynamic", "workflow_run", "issue_comment", "issues", "discussion", "discussion_comment"].includes(event);
}

/** As against a fork's. */
export function isOwnCode(github: GitHub, run: Run): boolean {
  return run.headRepository === github.fullName.toLowerCase();
}

/** Grows with the age of a result: run ids rise with time, and a run has at most 51 attempts. */
export function orderOf(run: Pick<Run, "id" | "attempt">): number {
  return run.id * 100 + run.attempt;
}

/** The attempt that `orderOf` gave this number. */
export function getRunByOrder(github: GitHub, order: number): Promise<Run> {
  return getRun(github, Math.floor(order / 100), order % 100);
}

export function hasFailed({ conclusion }: { conclusion?: string }): boolean {
  return conclusion === "failure" || conclusion === "timed_out";
}

export function linkToRun({ url, number }: Pick<Run, "url" | "number">): Link {
  return { text: number ? `run ${number}` : "run", url };
}

export function linkToAttempt(run: Pick<Run, "url" | "number" | "attempt">): Link {
  return { text: `${linkToRun(run).text}, attempt ${run.attempt}`, url: `${run.url}/attempts/${run.attempt}` };
}
