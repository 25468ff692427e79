import { codeBlock, codeSpan, inertMarkdown, markdownLink, oneLine } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import { commandLine, count, placeOf, summaryOf } from "../../core/report/phrases.ts";
import type { Quote } from "../../core/report/report.ts";
import type { TimelineEntry } from "../../flows/incidents/store.ts";
import { minuteOf, secondOf } from "../../notify/facts.ts";
import { inZone } from "../../notify/zone.ts";
import type { IncidentDetail } from "./details.ts";
import { entryLine, headingOf, membersHeading, outdatedSentence, spanOf } from "./wording.ts";

const MAX_MEMBERS = 200;

interface Style {
  /** Leaves the text unescaped, for a terminal or the model. */
  isPlain?: boolean;
  /** This machine's unless given. */
  zone?: string;
}

/** An incident as a document to start a post-mortem from. */
export function incidentMarkdown(detail: IncidentDetail, style: Style = {}): string {
  const { playbook, severity, state, conditions, plan, timeline, earlier, links, url } = detail;
  const pages = [...(url ? [{ text: "The incident's page", url }] : []), ...links];
  const states = [severity, state, ...conditions].join(", ");
  return `${paragraphs([
    `# ${prose(headingOf(detail), style)}`,
    `${states}. ${inZone(spanOf(detail), style.zone)}. Playbook ${codeSpan(playbook)}, incident ${detail.id}.`,
    ...failingNow(detail, style),
    ...latestReport(detail, style),
    plan &&
      `## Proposed, not run\n\n${codeBlock(commandLine(plan.argv))}\n\nPlan ${plan.id}, until ${inZone(minuteOf(plan.expiresAt), style.zone)}.`,
    list(
      "Outage",
      outageLines(detail).map((line) => prose(line, style)),
    ),
    list(membersHeading(detail), memberLines(detail, style)),
    list(
      "Timeline",
      timeline.map((entry) => entryItem(entry, detail, style)),
    ),
    list(
      "Earlier occurrences",
      earlier.map((one) => prose(`${spanOf(one)}: ${[headingOf(one), one.summary].filter(Boolean).join(". ")}`, style)),
    ),
    list(
      "Links",
      pages.map(({ text, url }) => markdownLink(text, url)),
    ),
  ])}\n`;
}

function failingNow({ latest }: IncidentDetail, style: Style): string[] {
  if (!latest || latest.checks.length === 0) return [];
  const checks = latest.checks.flatMap(({ name, checked, state, reason = "", evidence }) => [
    prose(`${name}${checked && ` (${checked})`} is ${state}: ${reason}`, style),
    ...evidence.map((quote) => quoted(quote, style)),
  ]);
  return [`## Failing at ${inZone(minuteOf(latest.at), style.zone)}`, ...checks];
}

function latestReport({ explanation }: IncidentDetail, style: Style): string[] {
  if (!explanation) return [];
  const { at, finding, isOutdated, warnings } = explanation;
  return [
    `## Report of ${inZone(minuteOf(at), style.zone)}`,
    ...(isOutdated ? [outdatedSentence(finding)] : []),
    prose(summaryOf(finding), style),
    ...finding.nextSteps.map((step) => `Next: ${prose(step, style)}`),
    ...finding.evidence.map((quote) => quoted(quote, style)),
    ...warnings.map((warning) => `Not checked: ${prose(warning, style)}`),
  ];
}

function outageLines({ outage }: IncidentDetail): string[] {
  const { cause, parts = [], hasMoreParts, alsoFailing = [] } = outage ?? {};
  return [
    ...(cause ? [`It is part of the outage "${cause.title}" (incident ${cause.id}): ${cause.reason}.`] : []),
    ...parts.map(({ id, title, reason }) => `In this outage: "${title}" (incident ${id}): ${reason}.`),
    ...(hasMoreParts ? ["More incidents are in this outage."] : []),
    ...alsoFailing.map(({ id, title }) => `Also failing now, with no known link: "${title}" (incident ${id}).`),
  ];
}

function memberLines({ members }: IncidentDetail, style: Style): string[] {
  const lines = members.slice(0, MAX_MEMBERS).map(({ name, severity, since, endedAt, reason }) => {
    const span = [since && `from ${minuteOf(since)}`, endedAt ? `to ${minuteOf(endedAt)}` : "and still failing"];
    const times = inZone(span.filter(Boolean).join(" "), style.zone);
    return `${codeSpan(name)} (${severity}), ${times}${reason ? `: ${prose(reason, style)}` : ""}`;
  });
  return members.length > MAX_MEMBERS ? [...lines, `and ${count(members.length - MAX_MEMBERS, "other")}`] : lines;
}

function entryItem(entry: TimelineEntry, incident: IncidentDetail, style: Style): string {
  const { at, type, runId, command, evidence = [] } = entry;
  const lines = `${secondOf(at)}, ${entryLine(entry)}`.split(/\n+/).map((line) => prose(line, style));
  const run = runId && type !== "message" ? ` (${runReference(runId, incident)})` : "";
  const blocks = [command && codeBlock(command), ...evidence.map((quote) => quoted(quote, style))];
  return paragraphs([lines.join("\n") + run, ...blocks]).replace(/\n(?=.)/g, "\n  ");
}

/** A link to the run's page, or with no server the command that shows it. */
function runReference(id: string, { url, target }: IncidentDetail): string {
  if (!url) return codeSpan(`agent-reach runs ${id.slice(0, 8)}`);
  const query = target ? `?target=${encodeURIComponent(target)}` : "";
  return markdownLink("run", new URL(`../runs/${encodeURIComponent(id)}${query}`, url).href);
}

function prose(text: string, { isPlain, zone }: Style): string {
  const line = oneLine(inZone(text, zone), 4000);
  return isPlain ? line : inertMarkdown(line);
}

function quoted(quote: Quote, style: Style): string {
  return `${prose(placeOf(quote), style)}\n${codeBlock(quote.text)}`;
}

function list(heading: string, items: string[]): string | false {
  return items.length > 0 && `## ${heading}\n\n${items.map((item) => `- ${item}`).join("\n")}`;
}
