// What the pull request's comment says of merging.
import { LABELS } from "../../../core/plan.ts";
import { inertMarkdown } from "../../../core/report/inert.ts";
import { count, MERGE_NAMES, someOf } from "../../../core/report/phrases.ts";
import { mergeOfCommit } from "../stored/commit-answer.ts";
import { failingAtHead, type PullState } from "../stored/pull-state.ts";

const MAX_DOUBTS = 3;
const MAX_NAMES = 4;

/** The comment's first paragraph, around the count of its failures. */
export function opening(state: PullState, counted: string): string {
  const { running = [], unjudged = [] } = state.awaited ?? {};
  const answer = mergeOfCommit(state);
  return [
    `**${MERGE_NAMES[answer]}:** ${counted}`,
    answer === "clear" && "Each failed job ran to its end.",
    running.length > 0 && `Still running: ${inertMarkdown(someOf(running, MAX_NAMES))}.`,
    unjudged.length > 0 && `Not passed, and not judged yet: ${inertMarkdown(someOf(unjudged, MAX_NAMES))}.`,
    !state.awaited && answer === "unsure" && "This commit's other runs could not be listed.",
    nextMove(state),
  ]
    .filter(Boolean)
    .join(" ");
}

/** What stands between the change and a clear answer. Beside a new failure that can wait. */
export function doubts(state: PullState): string | false {
  const all = [...new Set(failingAtHead(state).flatMap(({ merge }) => merge?.doubts ?? []))];
  const shown = all.slice(0, MAX_DOUBTS).map((doubt) => `${inertMarkdown(doubt)}.`);
  const more = all.length > shown.length ? [`And ${count(all.length - shown.length, "more reason")}.`] : [];
  return mergeOfCommit(state) === "unsure" && all.length > 0 && `**To settle it:** ${[...shown, ...more].join(" ")}`;
}

function nextMove(state: PullState): string | false {
  // A label does not reach a merge queue's run.
  const sections = failingAtHead(state).filter(({ run }) => run.event !== "merge_group");
  const has = (verdict: "new" | "unknown" | "flaky" | "infrastructure") => sections.some(({ tally }) => tally[verdict]);
  const isSetUp = (label: "rerun" | "fix") => state.labels?.includes(label) ?? false;
  if (has("new")) return isSetUp("fix") && `Add \`${LABELS.fix}\` for a fix.`;
  const mayPass = has("flaky") || has("infrastructure") || has("unknown");
  return mayPass && isSetUp("rerun") && `Add \`${LABELS.rerun}\` to rerun the failed jobs.`;
}
