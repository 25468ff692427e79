import { clip, folded, inertMarkdown, markdownLink } from "../../../core/report/inert.ts";
import { paragraphs } from "../../../core/report/markdown.ts";
import { count, SHOWN_FINDINGS, shortSha, summaryOf } from "../../../core/report/phrases.ts";
import { VERDICTS, type Verdict } from "../../../core/report/report.ts";
import { isComputedStep } from "../explain/finding.ts";
import { entriesOf, failingIn, type PullState, type Section } from "../stored/pull-state.ts";
import { findingOf, type Remembered, renderRemembered } from "../stored/remembered.ts";
import { doubts, opening } from "./merge-text.ts";

interface Entry {
  cause: Remembered;
  section: Section;
}

const THEIRS: Verdict[] = ["new", "unknown"];
const MAX_NAMED_RUNS = 6;

/** The comment: the answer and a count, the first failure that may be the author's in full, the others in a line each, the rest folded. */
export function renderPullComment(state: PullState): string {
  const failing = failingIn(state).sort((a, b) => a.run.workflowId - b.run.workflowId);
  const earlier = state.sections.filter((section) => section.status === "green" || section.head !== state.head);
  if (failing.length > 0)
    return paragraphs([
      opening(state, heading(failing, state.head)),
      doubts(state),
      ...failures(failing, otherWorkflows(state)),
      ...ending(failing),
    ]);
  const entries = entriesOf(earlier);
  return paragraphs([
    ...otherWorkflows(state),
    entries.length > 0 && folded("The earlier failure", paragraphs(entries.map(whole))),
  ]);
}

function failures(failing: Section[], others: string[]): (string | false | undefined)[] {
  const entries = entriesOf(failing);
  const theirs = entries.filter((entry) => THEIRS.includes(verdictOf(entry)));
  const excused = entries.filter((entry) => !theirs.includes(entry));
  const [first, ...further] = theirs;
  const listed = first ? further.slice(0, SHOWN_FINDINGS - 1) : excused.slice(0, SHOWN_FINDINGS);
  const unlisted = total(failing, first ? THEIRS : VERDICTS) - sizeOf([...theirs.slice(0, 1), ...listed]);
  const more = unlisted > 0 ? [`- and ${count(unlisted, "more failure")}, which the run's log has`] : [];
  const changed = new Set(failing.toSorted((a, b) => b.order - a.order)[0]?.changed);
  const excuses = VERDICTS.filter((verdict) => !THEIRS.includes(verdict));
  return [
    ...repairs(entries),
    first && whole(first),
    [...listed.map(bullet), ...more].join("\n"),
    first ? changed.size > 0 && `**Also changed:** ${inertMarkdown([...changed].join(". "))}.` : nextStep(excused),
    ...others,
    further.length > 0 && folded(`${count(further.length, "more finding")} in full`, paragraphs(further.map(whole))),
    excused.length > 0 && folded(`In full: ${counts(failing, excuses)}`, paragraphs(excused.map(whole))),
  ];
}

/** A line for each workflow that has failed before, and does not fail at the head. */
function otherWorkflows(state: PullState): string[] {
  const told = new Set(failingIn(state).map(({ run }) => run.workflowId));
  const isAnyFailing = told.size > 0;
  const newest = state.sections
    .toSorted((a, b) => b.order - a.order)
    .filter(({ run }) => told.size < told.add(run.workflowId).size);
  const green = newest.filter(({ passed }) => passed && (passed.sha === state.head || !isAnyFailing));
  const waiting = newest.filter(({ status }) => status === "failing").map(({ run }) => inertMarkdown(run.workflow));
  const have = waiting.length > 1 ? "have" : "has";
  const unheard = `${inWords(waiting)} failed at an earlier commit, and ${have} no result for this one yet.`;
  return [...green.map(greenLine), ...(waiting.length > 0 ? [unheard] : [])];
}

/** What to do where no failure is the author's to mend. */
function nextStep(excused: Entry[]): string | false {
  const steps = excused
    .filter(({ cause, section }) => !section.repaired?.[cause.fingerprint])
    .flatMap(({ cause: { nextSteps } }) => nextSteps.find(isComputedStep) ?? nextSteps[0] ?? []);
  return steps.length > 0 && `**Next:** ${inertMarkdown(clip([...new Set(steps)].slice(0, 3).join(" "), 500))}`;
}

/** What each workflow left unchecked, said once, and their costs in one line. */
function ending(failing: Section[]): string[] {
  const parts = failing.flatMap(({ ending }) => ending.split(/\n\n(?!- )/));
  const costs = parts.flatMap((part) => part.match(/^<sub>(.*)<\/sub>$/)?.[1] ?? []);
  const footer = costs.map((cost, at) => (at === 0 ? cost : cost.replace("Agent-Reach · ", ""))).join("; ");
  return [...new Set(parts.filter((part) => !part.startsWith("<sub>"))), footer && `<sub>${footer}</sub>`];
}

function heading(failing: Section[], head: string): string {
  const runs = failing.slice(0, MAX_NAMED_RUNS).map(({ run }) => {
    const notes = [run.event === "merge_group" && "merge queue", run.attempt > 1 && `attempt ${run.attempt}`];
    return markdownLink([run.workflow, ...notes].filter(Boolean).join(", "), run.runUrl);
  });
  const more = failing.length > runs.length ? [count(failing.length - runs.length, "more workflow")] : [];
  return `**${counts(failing, VERDICTS)}** at ${shortSha(head)}, in ${inWords([...runs, ...more])}.`;
}

function inWords(names: string[]): string {
  return [names.slice(0, -1).join(", "), names.at(-1)].filter(Boolean).join(" and ");
}

/** Such as "1 new, 1 broken on main, 2 flaky". */
function counts(sections: Section[], verdicts: readonly Verdict[]): string {
  const base = sections[0]?.base ?? "";
  return verdicts
    .filter((verdict) => total(sections, [verdict]) > 0)
    .map((verdict) => `${total(sections, [verdict])} ${nameOf(verdict, base)}`)
    .join(", ");
}

function nameOf(verdict: Verdict, base: string): string {
  if (verdict === "pre-existing") return `broken on ${inertMarkdown(clip(base, 60))}`;
  return verdict === "unknown" ? "of unknown origin" : verdict;
}

function total(sections: Section[], verdicts: readonly Verdict[]): number {
  return sections.flatMap(({ tally }) => verdicts.map((verdict) => tally[verdict] ?? 0)).reduce((a, b) => a + b, 0);
}

function sizeOf(entries: Entry[]): number {
  return entries.reduce((sum, { cause }) => sum + (cause.shown?.count ?? 1), 0);
}

function verdictOf({ cause }: Entry): Verdict {
  return cause.shown?.verdict ?? "unknown";
}

function whole({ cause, section }: Entry): string {
  return renderRemembered(cause, section.run);
}

function bullet(entry: Entry): string {
  const { cause, section } = entry;
  const finding = findingOf(cause, section.run);
  const { headline = finding.summary, url, place, basis, correction } = finding;
  const name = cause.isQuarantined ? "quarantined" : nameOf(verdictOf(entry), section.base);
  const said = correction ? `Corrected: ${correction.text}` : finding.summary !== headline && summaryOf(finding);
  const at = place?.url ? `${place.path}:${place.line}: ` : "";
  const issue = basis?.links?.find(({ text }) => text.startsWith("issue "));
  const parts = [
    `**${name[0]?.toUpperCase()}${name.slice(1)}** in ${markdownLink(clip(cause.jobs[0] ?? section.run.workflow, 60), url)}: ${inertMarkdown(clip(headline.startsWith(at) ? headline.slice(at.length) : headline, 160))}`,
    said && inertMarkdown(clip(said, 200)),
    place?.url &&
      markdownLink(`${clip(place.path, 100)}:${place.line}`, place.url) + (place.isChanged ? ", changed here" : ""),
    issue && markdownLink(issue.text, issue.url),
  ];
  return `- ${parts.filter(Boolean).join(" · ")}`;
}

function repairs(entries: Entry[]): string[] {
  return entries.flatMap(({ cause, section }) => {
    const issue = section.repaired?.[cause.fingerprint];
    if (!issue) return [];
    const what = inertMarkdown(clip(cause.shown?.headline ?? cause.summary, 150));
    return `**Fixed on ${inertMarkdown(section.base)}** since (${markdownLink(`issue ${issue.number}`, issue.url)}): ${what}. Update this branch to get the fix.`;
  });
}

function greenLine({ run, passed, tally }: Section): string {
  if (!passed) return "";
  const flake =
    run.sha === passed.sha && tally.flaky ? " It had failed on this same commit, so that failure was flaky." : "";
  const heading = `${inertMarkdown(run.workflow)} is green again`;
  const skipped = passed.skipped ? ` But ${inertMarkdown(passed.skipped)}, which had failed, did not run.` : "";
  return `**${heading}** at ${shortSha(passed.sha)} (${markdownLink(passed.text, passed.url)}).${flake}${skipped}`;
}
