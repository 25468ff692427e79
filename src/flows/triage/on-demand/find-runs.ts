import { UsageError } from "../../../core/errors.ts";
import { shortSha } from "../../../core/report/phrases.ts";
import type { RunContext } from "../../../core/run/context.ts";
import { type GitHub, unlessMissing } from "../../../github/client.ts";
import { getJob } from "../../../github/jobs.ts";
import { getPull } from "../../../github/pulls.ts";
import type { Repository } from "../../../github/repository.ts";
import { getRun, listRuns, type Run } from "../../../github/runs.ts";
import { findHead, type Head } from "../../../tools/checkout.ts";
import { checkoutRepositories, openRepository } from "./repository.ts";
import type { GitHubTarget } from "./target.ts";

export interface FoundRuns {
  github: GitHub;
  repository: Repository;
  /** Of a pull request or a branch: the newest of each workflow at its last commit. */
  runs: Run[];
  /** What they are the runs of, unless one run was named. */
  title?: string;
  /** The one job that was asked about. */
  job?: string;
}

export async function findRuns(context: RunContext, target: GitHubTarget, readOnly: boolean): Promise<FoundRuns> {
  if (target.kind === "branch") return runsOfBranch(context, readOnly);
  const name = target.repository ?? (await checkoutRepositories(context)).base;
  const opened = await openRepository(context, name, { readOnly });
  const { github } = opened;
  const found = <T>(what: string, request: Promise<T>) => required(github, what, request);

  if (target.kind === "pull") {
    const { head } = await found(`pull request ${target.number}`, getPull(github, target.number));
    const runs = newestOfEach(await listRuns(github, { sha: head.sha }));
    return { ...opened, runs, title: `${name}#${target.number} at ${shortSha(head.sha)}` };
  }
  if (target.kind === "job") {
    const job = await found(`job ${target.id}`, getJob(github, target.id));
    return { ...opened, runs: [await getRun(github, job.runId, job.attempt)], job: job.name };
  }
  const { id, attempt } = target;
  const run = await found(`run ${id}${attempt ? ` with an attempt ${attempt}` : ""}`, getRun(github, id, attempt));
  return { ...opened, runs: [run] };
}

export async function required<T>(github: GitHub, what: string, request: Promise<T>): Promise<T> {
  const value = await unlessMissing(request);
  if (value) return value;
  throw new UsageError(`${github.fullName} has no ${what}. Check the number.`);
}

async function runsOfBranch(context: RunContext, readOnly: boolean): Promise<FoundRuns> {
  const [{ base, own }, head] = await Promise.all([checkoutRepositories(context), findHead(context)]);
  if (!head)
    throw new UsageError("There is no commit here. Name a log file, - for standard input, or the URL of a run.");

  const lookIn = async (name: string): Promise<FoundRuns> => {
    const opened = await openRepository(context, name, { readOnly });
    const all = await runsNear(head, opened, { own, isBase: name === base });
    const { sha = head.sha, branch = head.branch } = all.find(({ sha }) => sha === head.sha) ?? all[0] ?? {};
    const newest = all[0]?.sha ?? sha;
    if (sha !== head.sha) {
      context.warnings.add(`The checkout's commit ${shortSha(head.sha)} has no run. These are of ${shortSha(sha)}.`);
    } else if (newest !== sha) {
      context.warnings.add(
        `These are the runs of the checkout's commit. ${branch} has newer ones, at ${shortSha(newest)}.`,
      );
    }
    const runs = newestOfEach(all.filter((run) => run.sha === sha));
    return { ...opened, runs, title: `${branch ?? "HEAD"} at ${shortSha(sha)}` };
  };
  const inBase = await lookIn(base);
  return inBase.runs.length > 0 || own === base ? inBase : lookIn(own);
}

/** The runs of the branch under its own name, or else of its commit, or else of what it follows. Newest first. */
async function runsNear(
  { sha, branch, tracked, pull }: Head,
  { github, repository }: Pick<FoundRuns, "github" | "repository">,
  { own, isBase }: { own: string; isBase: boolean },
): Promise<Run[]> {
  // Anyone's fork can have a branch of the same name.
  const isOurs = (run: Run) => run.headRepository === own.toLowerCase();
  const ofBranch = async (name?: string) => (name ? (await listRuns(github, { branch: name })).filter(isOurs) : []);

  const named = await ofBranch(branch);
  if (named.some((run) => run.sha === sha)) return named;
  const ofCommit = await listRuns(github, { sha });
  if (ofCommit.length > 0) return ofCommit;
  if (pull && isBase) return listRuns(github, { sha: (await getPull(github, pull)).head.sha });
  // A new branch often follows the one that it started from, whose runs say nothing of its own commits.
  return named.length > 0 || tracked === branch || tracked === repository.defaultBranch ? named : ofBranch(tracked);
}

/** `runs` are newest first. A push and a pull request build different code, so each counts. */
function newestOfEach(runs: Run[]): Run[] {
  return [...new Map(runs.toReversed().map((run) => [`${run.workflowId} ${run.event}`, run])).values()];
}
