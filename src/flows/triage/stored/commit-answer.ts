// One answer for all the runs of a commit, from what the pull request's comment keeps of each.
import type { Merge } from "../../../core/report/report.ts";
import { orderOf, type Run, testsItsCommit } from "../../../github/runs.ts";
import { failingAtHead, type PullState, type Section } from "./pull-state.ts";

const OWN_WORKFLOWS = ["Agent-Reach", "Agent-Reach patrol"];

/** Those that speak for a commit: of each workflow, the newest for each way of starting it. */
export function currentRuns(runs: Run[]): Run[] {
  const counted = runs
    .filter((run) => testsItsCommit(run) && run.conclusion !== "skipped" && !OWN_WORKFLOWS.includes(run.name))
    .sort((a, b) => orderOf(a) - orderOf(b));
  return [...new Map(counted.map((run) => [seriesOf(run), run])).values()];
}

/** Among a commit's runs, a newer one replaces those that share this with it. */
export function seriesOf({ workflowId, event, headRepository, branch }: Run): string {
  return [workflowId, event, headRepository, branch].join(" ");
}

/** The commit's workflows of which `sections` cannot speak yet. */
export function awaitedAmong(runs: Run[], sections: Section[]): NonNullable<PullState["awaited"]> {
  const isJudged = (run: Run) => sections.some(({ order, status }) => order === orderOf(run) && status === "failing");
  const open = currentRuns(runs).filter((run) => run.conclusion !== "success" && !isJudged(run));
  const namesOf = (some: Run[]) => [...new Set(some.map(({ name }) => name.slice(0, 60)))].sort().slice(0, 20);
  return {
    running: namesOf(open.filter(({ conclusion }) => !conclusion)),
    unjudged: namesOf(open.filter(({ conclusion }) => conclusion)),
  };
}

/** A comment of an earlier release has no answer, and does not say how far its jobs got. */
export function mergeOf({ merge, tally }: Section): Merge {
  return merge?.answer ?? (tally.new ? "blocked" : "unsure");
}

export function mergeOfCommit(state: PullState): Merge {
  const answers = failingAtHead(state).map(mergeOf);
  const isWhole = state.awaited?.running.length === 0 && state.awaited.unjudged.length === 0;
  return worstOf([...answers, isWhole ? "clear" : "unsure"]);
}

export function worstOf(answers: Merge[]): Merge {
  if (answers.includes("blocked")) return "blocked";
  return answers.length > 0 && answers.every((answer) => answer === "clear") ? "clear" : "unsure";
}
