// The commit status that a team can require in place of a workflow's own jobs.
import { messageOf } from "../../../core/errors.ts";
import type { Merge, Report } from "../../../core/report/report.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import type { Repository } from "../../../github/repository.ts";
import { hasFailed, listRuns, orderOf, type Run, testsItsCommit } from "../../../github/runs.ts";
import { type CommitStatus, setStatus } from "../../../github/statuses.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { placesOf } from "../collect/destination.ts";
import { findEvadedRuns } from "../collect/evaded-runs.ts";
import { currentRuns, mergeOf } from "../stored/commit-answer.ts";
import type { Section } from "../stored/pull-state.ts";
import { readPullComment } from "./pull-comment.ts";

interface Ended {
  github: GitHub;
  repository: Repository;
  run: Run;
}

interface Known {
  run: Run;
  /** Absent for a run that no pull request is waiting for. */
  merge?: Merge;
  /** The commit's runs that go by this workflow's name, and that no later run has replaced. */
  counted: Run[];
  /** Its run has a newer attempt. */
  isRerun: boolean;
  /** The pull request's comment has the answers to those of them that failed. */
  sections: Section[];
}

type Standing = Pick<CommitStatus, "state" | "description"> & { run: Run };

const STANDINGS = {
  clear: { state: "success", description: "Clear: each failure is pre-existing, flaky or quarantined" },
  blocked: { state: "failure", description: "Blocked: a failure is new" },
  unsure: { state: "failure", description: "Unsure: the pull request's comment says what would settle it" },
} as const;
const WORST_FIRST = ["failure", "error", "pending", "success"];

/** The commit's runs, the jobs of two of them, the pull request, its comment and the write. */
export const STATUS_REQUESTS = 7;

export function wantsStatus(playbooks: Playbook[] = []): boolean {
  return playbooks.some(({ on }) => on.workflow_failure?.status);
}

/** Sets the status once the run has been answered, or has failed to be: a success of an earlier attempt must not stand. */
export async function withStatus<Answered extends { report: Report }>(
  context: RunContext,
  ended: Ended,
  answering: Promise<Answered>,
): Promise<Answered> {
  const answered = await answering.catch(async (error) => {
    await orWarn(context, "The commit status", publishStatus(ended));
    throw error;
  });
  try {
    await publishStatus(ended, answered.report.merge);
    return answered;
  } catch (error) {
    const reason = context.redact(
      `The commit status could not be set. It needs \`statuses: write\`. ${messageOf(error)}`,
    );
    return { ...answered, report: { ...answered.report, outcome: "failed", reason } };
  }
}

async function publishStatus(ended: Ended, merge?: Merge): Promise<void> {
  const { github, run } = ended;
  if (!testsItsCommit(run)) return;
  const known = await readCommit(ended).catch(() => undefined);
  const unread = { run, state: "error", description: "The commit's runs could not be read" } as const;
  const status = known ? planStatus({ ...known, merge }) : statusOf(run, unread);
  if (status) await setStatus(github, status);
}

/** One name covers a push and a pull request, and any workflow that a change adds under it. The worst of them counts. */
function planStatus({ run, merge, counted, isRerun, sections }: Known): CommitStatus | undefined {
  const answerTo = (other: Run) => {
    const section = sections.find(({ order }) => order === orderOf(other));
    return other === run ? merge : section && mergeOf(section);
  };
  // The event is late, and a newer run or attempt has spoken for the commit, or will. But it may have waited for this run.
  if (!counted.includes(run) && (isRerun || counted.some((one) => hasFailed(one) && !answerTo(one)))) {
    const running = counted.find(({ conclusion }) => !conclusion);
    return running && statusOf(run, standingOf(running, undefined));
  }
  const [worst] = counted
    .map((one) => standingOf(one, answerTo(one)))
    .sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  return worst && statusOf(run, worst);
}

function standingOf(run: Run, merge: Merge | undefined): Standing {
  if (run.conclusion === "success") return { run, state: "success", description: "Passed" };
  if (!run.conclusion) return { run, state: "pending", description: `Its run for ${run.event} has not ended` };
  if (merge) return { run, ...STANDINGS[merge] };
  return { run, state: "failure", description: `Its run for ${run.event} ended as ${run.conclusion}` };
}

function statusOf({ sha, name }: Run, { run, state, description }: Standing): CommitStatus {
  return { sha, context: `agent-reach/${name}`, state, description, url: run.url };
}

async function readCommit({ github, repository, run }: Ended): Promise<Known> {
  const listed = (await listRuns(github, { sha: run.sha })).filter(({ name }) => name === run.name);
  const isRerun = listed.some(({ id, attempt }) => id === run.id && attempt > run.attempt);
  const runs = isRerun ? listed : [...listed.filter(({ id }) => id !== run.id), run];
  const current = currentRuns(runs);
  const evaded = await Promise.all(current.map((one) => findEvadedRuns(github, one, runs)));
  const counted = [...current, ...evaded.flat()];
  const isAnswerNeeded = counted.some((other) => other.id !== run.id && hasFailed(other));
  const places = isAnswerNeeded ? await placesOf(github, repository, run) : [];
  const pull = places.length === 1 ? places[0]?.pull : undefined;
  const sections = (pull && (await readPullComment(github, pull.number)).state?.sections) ?? [];
  return { run, counted, isRerun, sections };
}
