import { codeBlock, codeSpan, inertMarkdown, markdownLink, oneLine } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import { commandLine, count, placeOf } from "../../core/report/phrases.ts";
import type { Quote } from "../../core/report/report.ts";
import type { TimelineEntry } from "../../flows/incidents/store.ts";
import type { IncidentSummary } from "../../flows/incidents/summary.ts";
import { lengthOf, minuteOf, secondOf } from "../../notify/facts.ts";
import type { IncidentDetail } from "./details.ts";

const MAX_MEMBERS = 200;

export const ENTRY_NAMES: Record<TimelineEntry["type"], string> = {
  opened: "Opened",
  failing: "Failing",
  flapping: "Flapping",
  ended: "No longer failing",
  silenced: "Silenced",
  explained: "Explained",
  message: "Message",
  action: "Action",
  acknowledged: "Acknowledged",
  snoozed: "Snoozed",
  note: "Note",
  request: "Request",
  answer: "Answer",
  stale: "Stale",
  recovered: "Recovered",
  closed: "Closed",
};

/** An incident as a document to start a post-mortem from. `isPlain` leaves its text unescaped, for a terminal or the model. */
export function incidentMarkdown(detail: IncidentDetail, { isPlain = false } = {}): string {
  const { title, playbook, severity, members, latest, explanation, plan, timeline, earlier, links } = detail;
  const plain = (text: string) => (isPlain ? oneLine(text, 4000) : inertMarkdown(oneLine(text, 4000)));
  const quoted = (quote: Quote) => `${plain(placeOf(quote))}\n${codeBlock(quote.text)}`;
  const list = (heading: string, lines: string[]) =>
    lines.length > 0 && `## ${heading}\n\n${lines.map((line) => `- ${line}`).join("\n")}`;
  const memberLines = members.slice(0, MAX_MEMBERS).map(({ name, severity, since, endedAt, reason }) => {
    const span = [since && `from ${minuteOf(since)}`, endedAt ? `to ${minuteOf(endedAt)}` : "still failing"];
    return `${codeSpan(name)} (${severity}), ${span.filter(Boolean).join(", ")}${reason ? `: ${plain(reason)}` : ""}`;
  });
  const unlisted = members.length > MAX_MEMBERS ? [`and ${count(members.length - MAX_MEMBERS, "more")}`] : [];
  return `${paragraphs([
    `# ${plain(title)}`,
    `${[severity, detail.state, ...detail.conditions].join(", ")}. ${spanOf(detail)}. Playbook ${codeSpan(playbook)}, incident ${detail.id}.`,
    ...(latest && latest.checks.length > 0
      ? [
          `## Failing at ${minuteOf(latest.at)}`,
          ...latest.checks.flatMap(({ name, checked, state, reason = "", evidence }) => [
            plain(`${name}${checked && ` (${checked})`} is ${state}: ${reason}`),
            ...evidence.map(quoted),
          ]),
        ]
      : []),
    ...(explanation
      ? [
          `## Report of ${minuteOf(explanation.at)}`,
          explanation.isOutdated && "The evidence has changed since this was written.",
          plain(explanation.finding.summary),
          ...explanation.finding.nextSteps.map((step) => `Next: ${plain(step)}`),
          ...explanation.finding.evidence.map(quoted),
          ...explanation.warnings.map((warning) => `Not checked: ${plain(warning)}`),
        ]
      : []),
    plan &&
      `## Proposed, not run\n\n${codeBlock(commandLine(plan.argv))}\n\nPlan ${plan.id}, until ${minuteOf(plan.expiresAt)}.`,
    list("Members", [...memberLines, ...unlisted]),
    list(
      "Timeline",
      timeline.map(
        ({ at, type, text, by }) =>
          `${secondOf(at)}, ${ENTRY_NAMES[type]}: ${entryText({ text, by }).split(/\n+/).map(plain).join("\n  ")}`,
      ),
    ),
    list(
      "Earlier occurrences",
      earlier.map((one) => `${spanOf(one)}: ${plain([one.title, one.summary].filter(Boolean).join(". "))}`),
    ),
    list(
      "Links",
      links.map(({ text, url }) => markdownLink(text, url)),
    ),
  ])}\n`;
}

export function entryText({ text, by }: Pick<TimelineEntry, "text" | "by">): string {
  return by && !text.startsWith(`${by} `) && !text.startsWith(`Approved by ${by}`) ? `${text} (${by})` : text;
}

export function spanOf({ since, closedAt }: IncidentSummary): string {
  return closedAt === undefined
    ? `Since ${minuteOf(since)}, for ${lengthOf(Date.now() - since)}`
    : `From ${minuteOf(since)}, for ${lengthOf(closedAt - since)}`;
}
