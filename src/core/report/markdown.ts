import { clip, codeBlock, codeSpan, folded, inertBlocks, inertMarkdown, markdownLink } from "./inert.ts";
import {
  commandLine,
  count,
  footerOf,
  mergeLine,
  omission,
  placeOf,
  resultOf,
  shownFindings,
  someOf,
  summaryOf,
  unsaidCommand,
  VERDICT_NAMES,
} from "./phrases.ts";
import type { Fact, Finding, Quote, Report, SourcePlace } from "./report.ts";
import { markdownTable } from "./table.ts";

/** GitHub refuses a body over 65,536 characters. The rest is room for the marker and a caller's own lines. */
const MAX_CHARS = 45_000;
const MAX_QUOTE_CHARS = 3000;
const MAX_LEADING_LINES = 12;
const MAX_LISTED = 25;
const MAX_LINKS = 10;
const RULE = "\n\n---\n\n";

/** The report as a GitHub comment, issue or job summary. `notes` are Markdown paragraphs of the caller's. */
export function renderMarkdown(report: Report, notes: string[] = []): string {
  const ending = renderEnding(report, notes);
  const merge = inertMarkdown(clip(mergeLine(report) ?? "", 1000));
  const body = findings(report, MAX_CHARS - ending.length - merge.length);
  return paragraphs([merge, body || `**${markdownLink(clip(report.title, 300), report.url)}**`, ending]);
}

/** All that follows the findings. */
export function renderEnding(report: Report, notes: string[] = []): string {
  return paragraphs([
    report.reason && `> ${inertMarkdown(clip(report.reason, 1000))}`,
    ...notes,
    checks(report),
    proposals(report),
    list("Not checked", report.warnings.map(short)),
    commands(report),
    `<sub>${short(footerOf(report))}</sub>`,
  ]);
}

export function paragraphs(parts: (string | undefined | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function findings(report: Report, room: number): string {
  const blocks: string[] = [];
  let left = room;
  for (const finding of shownFindings(report)) {
    const block = [renderFinding, inBrief].map((render) => render(finding)).find(({ length }) => length <= left);
    if (block === undefined) break;
    left -= block.length + RULE.length;
    blocks.push(block);
  }
  return [...blocks, omission(report.findings.slice(blocks.length))].filter(Boolean).join(RULE);
}

/** `jobCount` is for a finding that lists only some of its jobs. */
export function renderFinding(finding: Finding, jobCount = finding.jobs?.length ?? 0): string {
  const leading = leadingQuotes(finding.evidence);
  return paragraphs([
    finding.subject === undefined ? answer(finding) : threeLines(finding, finding.subject),
    ...(finding.tables ?? []).map(markdownTable),
    leading && quote(...leading),
    details(finding, finding.evidence.slice(leading?.length), jobCount),
  ]);
}

function inBrief(finding: Finding): string {
  const basis = finding.basis && { text: finding.basis.text };
  const nextSteps = finding.nextSteps.slice(0, 1).map((step) => clip(step, 300));
  const opening = { ...finding, basis, nextSteps, summary: clip(finding.summary, 600) };
  const lines = finding.subject === undefined ? answer(opening) : threeLines(opening, finding.subject);
  return paragraphs([lines, "The rest did not fit here. The JSON report has it."]);
}

function threeLines(finding: Finding, subject: string): string {
  const { verdict, basis, url, nextSteps, place, correction } = finding;
  const command = unsaidCommand(finding);
  const what = markdownLink(clip(subject, 300), url);
  const lines = [
    verdict ? `**${VERDICT_NAMES[verdict]}:** ${what}.${basis ? ` ${renderFact(basis)}` : ""}` : `**${what}**`,
    labelled("Why", summaryOf(finding)),
    nextSteps[0] && labelled("Next", nextSteps[0]),
    correction && `**Corrected** by ${markdownLink(correction.by, correction.url)}: ${inertBlocks(correction.text)}`,
    place?.url && `**Where:** ${placeLink(place)}`,
    command &&
      (/`|\s\s|\n/.test(command)
        ? `**Reproduce:**\n${codeBlock(command, "sh")}`
        : `**Reproduce:** ${codeSpan(command)}`),
  ];
  return tightly(lines);
}

function placeLink({ path, line, url, isChanged }: SourcePlace): string {
  const tie = isChanged === undefined ? "" : `, which this pull request ${isChanged ? "changes" : "does not change"}`;
  return markdownLink(`${clip(path, 200)}:${line}`, url) + tie;
}

/** Lines of one paragraph, unless some have paragraphs or code of their own. */
function tightly(parts: (string | undefined | false)[]): string {
  const given = parts.flatMap((part) => part || []);
  // Two spaces end a line in the job summary too, where a bare line break does not.
  return given.reduce((text, part, at) => text + (given[at - 1]?.includes("\n") ? "\n\n" : "  \n") + part);
}

function labelled(label: string, text: string): string {
  const blocks = inertBlocks(text);
  return `**${label}:**${blocks.startsWith("```") ? "\n" : " "}${blocks}`;
}

function answer(finding: Finding): string {
  return paragraphs([inertBlocks(summaryOf(finding)), finding.nextSteps[0] && labelled("Next", finding.nextSteps[0])]);
}

/** The first quote may be only a test's heading, so those that follow it in the same source are shown with it. */
function leadingQuotes([first, ...others]: Quote[]): [Quote, ...Quote[]] | undefined {
  if (!first) return undefined;
  const leading: [Quote, ...Quote[]] = [first];
  let lines = first.endLine - first.line + 1;
  for (const next of others) {
    const isOnlyHeading = lines === 1;
    lines += next.endLine - next.line + 1;
    const follows = next.source === first.source && next.line > (leading.at(-1) ?? first).endLine;
    if (!follows || (lines > MAX_LEADING_LINES && !isOnlyHeading)) break;
    leading.push(next);
  }
  return leading;
}

function quote(first: Quote, ...others: Quote[]): string {
  const text = [first, ...others].map((one) => one.text).join("\n");
  return `${markdownLink(placeOf(first, others), first.url)}\n${codeBlock(clip(text, MAX_QUOTE_CHARS))}`;
}

function details(
  { summary, nextSteps, facts = [], failedTests = [], jobs = [] }: Finding,
  quotes: Quote[],
  jobCount: number,
) {
  const [onlyTest] = failedTests.length === 1 ? failedTests : [];
  const unnamed = jobCount - Math.min(jobs.length, MAX_LISTED);
  const named = short(jobs.slice(0, MAX_LISTED).join(", ")) + (unnamed > 0 ? ` and ${unnamed} more` : "");
  const body = paragraphs([
    ...quotes.map((one) => quote(one)),
    ...nextSteps.slice(1).map((step) => labelled("Then", step)),
    list("Context", facts.map(renderFact)),
    !(onlyTest && summary.includes(onlyTest)) && list("Failed tests", failedTests.map(shortCode)),
    jobs.length > 1 && `**${count(jobCount, "job")} failed this way:** ${named}`,
  ]);
  return body !== "" && folded("Details", body);
}

export function renderFact({ text, links = [] }: Fact): string {
  const sources = links
    .slice(0, MAX_LINKS)
    .map((link) => markdownLink(clip(link.text, 100), link.url))
    .join(", ");
  return sources ? `${short(text)} (${sources}).` : `${short(text)}.`;
}

function checks(report: Report): string | false {
  const line = ({ name, state, reason }: Report["checks"][number]) =>
    `${shortCode(name)} is **${state}**${reason ? `: ${short(reason)}` : ""}`;
  const healthy = report.checks.filter((check) => check.state === "healthy").map((check) => shortCode(check.name));
  const others = report.checks.filter((check) => check.state !== "healthy").map(line);
  return list("Checks", healthy.length > 0 ? [...others, `Healthy: ${someOf(healthy, MAX_LISTED)}`] : others);
}

function proposals(report: Report): string | false {
  const lines = report.proposals.map(({ argv, reason }) => `${shortCode(commandLine(argv))}: ${short(reason)}`);
  return list("Proposed, not run", lines);
}

function commands(report: Report): string | false {
  const lines = report.commands.map(
    (call) => `${shortCode(call.argv ? commandLine(call.argv) : call.name)}: ${short(resultOf(call))}`,
  );
  const refused = report.commands.filter((call) => call.status === "refused").length;
  const summary = count(lines.length, "command") + (refused > 0 ? `, ${refused} refused` : "");
  return lines.length > 0 && folded(summary, bullets(lines));
}

function list(heading: string, items: string[]): string | false {
  return items.length > 0 && `**${heading}**\n\n${bullets(items)}`;
}

/** Escaping can make text five times longer, so a list is bounded by size as well as by count. */
function bullets(items: string[]): string {
  let size = 0;
  const shown = items.slice(0, MAX_LISTED).filter((item) => {
    size += item.length;
    return size <= 6000;
  });
  const more = items.length - shown.length;
  return [...shown, ...(more > 0 ? [`and ${more} more`] : [])].map((item) => `- ${item}`).join("\n");
}

function short(text: string): string {
  return inertMarkdown(clip(text, 500));
}

function shortCode(text: string): string {
  return codeSpan(clip(text, 300));
}
