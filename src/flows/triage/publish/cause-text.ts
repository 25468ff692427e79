// The title and the body of a cause's issue.
import { inertMarkdown, markdownLink, oneLine } from "../../../core/report/inert.ts";
import { paragraphs } from "../../../core/report/markdown.ts";
import { count, shortSha } from "../../../core/report/phrases.ts";
import type { Finding } from "../../../core/report/report.ts";
import type { GitHub } from "../../../github/client.ts";
import { type IssueDraft, upsertIssue } from "../../../github/issues.ts";
import { CAUSE_ISSUE, type CauseIssue, type CauseState } from "../stored/cause-issue.ts";
import { asCorrected, renderRemembered } from "../stored/remembered.ts";
import { renderOrigin } from "./origin.ts";

export const FLAKE_QUIET_DAYS = 7;
/** Divides the report, which only a newer failure replaces, from the status under it. */
const STATUS_MARK = "\n\n<!-- status -->\n";

export function version1Title({ run, cause }: CauseState): string {
  return `${oneLine(run.workflow, 60)} fails on ${run.branch}: ${oneLine(cause.failedTests[0] ?? cause.summary, 100)}`;
}

export function draftOf(before: CauseState, report: string, news?: string): IssueDraft<CauseState> {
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

export function reportIn({ text }: { text: string }): string {
  const end = text.lastIndexOf(STATUS_MARK);
  return end < 0 ? text : text.slice(0, end);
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
