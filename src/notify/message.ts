import { clip, oneLine, visible } from "../core/report/inert.ts";
import { commandLine, count, footerOf, placeOf, someOf, summaryOf } from "../core/report/phrases.ts";
import type { Finding, Link, Quote, Report } from "../core/report/report.ts";
import { webAddress } from "../core/report/web-address.ts";
import { bySeverity } from "../core/severity.ts";
import { historyLine, memberLines } from "./facts.ts";
import { isFailure, joinBriefs, type Notice, type NoticeEvent } from "./notice.ts";
import { outageLists } from "./outage-lines.ts";
import { inZone } from "./zone.ts";

const MAX_FINDINGS = 3;
const MAX_LISTED = 5;
const MAX_MEMBERS = 10;
const MAX_QUOTES = 3;
const MAX_QUOTE_LINES = 12;
const LAST_QUOTE_LINES = 3;
/** Of the notices that share a message. The rest get a line each. */
const MAX_DETAILED = 5;
const MAX_PART_CHARS = 2000;
const MAX_URL_CHARS = 1000;
/** Whoever runs without a model need not be told so with every page. */
export const NO_MODEL = "no model is set up";

const EVENT_NAMES: Record<NoticeEvent, string> = {
  opened: "🔴 Failing",
  reopened: "🔴 Failing again",
  changed: "🟠 Changed",
  flapping: "🟠 Flapping",
  joined: "➕ Also affected",
  reminder: "🔴 Still failing",
  closed: "⚪ Closed",
  acknowledged: "👀 Acknowledged",
  snoozed: "💤 Snoozed",
  note: "📝 Note",
  "follow-up": "🔎 Explanation",
  acted: "🔧 Action taken",
  recovered: "✅ Recovered",
  stale: "⚪ No longer heard of",
  undelivered: "📭 Not delivered",
  report: "📋 Report",
};

/** A notice cut down to what someone reads on a phone, most important first. Its text is not escaped yet. */
export interface Message {
  headline: string;
  parts: Part[];
  links: Link[];
  footer: string;
}

export interface Part {
  label?: string;
  text: string;
  /** Lines of evidence, to be shown as they are. */
  isQuote?: boolean;
}

/** Several notices make a digest. */
export function composeMessage(sharing: Notice[]): Message {
  const notices = joinBriefs(sharing);
  const message = notices.length > 1 ? digestOf(notices) : messageOf(notices[0] as Notice);
  return { ...message, parts: message.parts.filter((part) => part.text.trim() !== "") };
}

function messageOf(notice: Notice): Message {
  const { report, details, incidentUrl, issueUrl, runUrl } = notice;
  const findings = report.findings.slice(0, MAX_FINDINGS);
  const unshown = report.findings.length - findings.length;
  const [summary = { text: inZone(oneLine(report.reason ?? "", 500)) }, ...evidence] = findings.flatMap((finding) =>
    findingParts(finding, report, findings.length > 1 ? 1 : MAX_QUOTES),
  );
  const [headline, facts] = [headlineOf(notice), factLines(notice, summary.text)];
  const said = [headline, summary.text, ...facts].join("\n");
  const addresses = { Incident: incidentUrl, Issue: issueUrl, Run: runUrl, Source: report.url };
  return {
    headline,
    parts: [
      summary,
      placeInOutage(notice),
      ...inParts(facts),
      ...outageParts(notice),
      ...evidence.filter((part) => !(details && isRepeat(part, said))),
      { text: unshown > 0 ? `And ${count(unshown, "more finding")}.` : "" },
      { label: "Checks", text: details && notice.event !== "acted" ? "" : listed(unhealthyChecks(report)) },
      { label: "Proposed, not run", text: listed(report.proposals.map(({ argv }) => commandLine(argv))) },
      {
        text:
          findings.length > 0 && !(details && report.reason?.includes(NO_MODEL))
            ? oneLine(report.reason ?? "", 500)
            : "",
      },
      { label: "Not checked", text: listed(report.warnings) },
    ],
    links: safe([...(details?.links ?? []), ...Object.entries(addresses).map(([text, url]) => ({ text, url }))]),
    footer: details && report.usage.modelCalls === 0 ? "Agent-Reach" : oneLine(footerOf(report), 200),
  };
}

/** Incidents come gravest first, and each one's notices in their order. Whatever is new is named. */
function digestOf(unsorted: Notice[]): Message {
  const peaks = new Map(unsorted.map(({ incident, severity }) => [incident, { severity }]));
  const notices = unsorted.toSorted((a, b) => bySeverity(peaks.get(a.incident) ?? a, peaks.get(b.incident) ?? b));
  const detailed = notices.slice(0, MAX_DETAILED);
  // A phone or a subject line shows little else, so the headline is that of the gravest thing that still fails.
  const latest = [...new Map(notices.map((notice) => [notice.incident ?? notice.id, notice])).values()];
  const leading = latest.find(isAlarming) ?? (latest[0] as Notice);
  const quoted = new Set<string>();
  const parts = detailed.flatMap((notice, index) => {
    const { report } = notice;
    const [summary, quote] = report.findings.slice(0, 1).flatMap((finding) => findingParts(finding, report, 1));
    const said = oneLine(summary?.text ?? report.reason ?? "", 400) || "…";
    const [head, ...rest] = inParts([said, ...factLines(notice, said)]);
    const label = `${index + 1}. ${headlineOf(notice)}`;
    // Alerts with one cause gather the same lines.
    const isFresh =
      quote?.isQuote &&
      !isRepeat(quote, `${label}\n${head?.text}`) &&
      !quoted.has(quote.text) &&
      quoted.add(quote.text);
    return [
      { label, text: head?.text ?? "" },
      placeInOutage(notice),
      ...rest.slice(0, 1),
      ...outageParts(notice),
      ...(isFresh ? [quote] : []),
    ];
  });
  const others = notices.slice(MAX_DETAILED).map((notice) => {
    const names = notice.details?.members.filter(({ isNew }) => isNew).map(({ name }) => name) ?? [];
    return oneLine([headlineOf(notice), someOf(names, MAX_LISTED)].filter(Boolean).join(": "), 400);
  });
  const links = detailed.flatMap(({ details, incidentUrl, issueUrl, runUrl, report }, index) => {
    const own = [...(details?.links ?? []), { text: "Details", url: incidentUrl ?? issueUrl ?? runUrl ?? report.url }];
    return own.map(({ text, url }) => ({ text: `${text} ${index + 1}`, url }));
  });
  return {
    headline: `${headlineOf(leading)} (+${count(notices.length - 1, "update")})`,
    parts: [...parts, ...inParts(bullets(others))],
    links: safe(links),
    footer: "Agent-Reach",
  };
}

function headlineOf(notice: Notice): string {
  const isGrave =
    isAlarming(notice) && (notice.details?.members ?? [notice]).some(({ severity }) => severity === "critical");
  const { event, report, isCauseFound } = notice;
  // What fails now may not be what failed before, though it is the same playbook.
  const isFirstTime = event === "reopened" && notice.details?.times === 1;
  const name =
    isCauseFound && event === "changed"
      ? "🔴 Likely cause"
      : event === "acted" && report.outcome !== "acted"
        ? "🔧 Action not completed"
        : EVENT_NAMES[isFirstTime ? "opened" : event];
  return oneLine(`${name}: ${report.title}`, 150) + (isGrave ? " [critical]" : "");
}

function placeInOutage({ partOf, whyAlone }: Notice): Part {
  return { text: oneLine([whyAlone, partOf?.text].filter(Boolean).join(" "), 600) };
}

function outageParts({ event, outage }: Notice): Part[] {
  const isOver = event === "recovered" || event === "closed";
  const shown = outage && isOver ? { parts: outage.parts.filter((part) => !part.isOver), alsoFailing: [] } : outage;
  return (shown ? outageLists(shown) : []).flatMap(({ label, lines }) =>
    inParts(bullets(lines)).map((part, index) =>
      index > 0 ? part : { ...part, label: isOver ? "Not yet seen to recover" : label },
    ),
  );
}

function isAlarming(notice: Notice): boolean {
  return isFailure(notice) || notice.event === "reminder";
}

/** A quote that adds nothing to what is `said` above it: a bare value, or an alert's name and summary. */
function isRepeat({ text, isQuote }: Part, said: string): boolean {
  const words = text.split("\n").map((line) => line.replace(/^ {2}\w+: | is firing( since \S+)?$/, "").trim());
  return isQuote === true && words.every((line) => said.includes(line));
}

/** Members that are news are listed beyond the usual number. */
function factLines({ details, event }: Notice, said: string): string[] {
  if (!details || event === "note" || event === "acted") return [];
  const news = details.members.filter(({ isNew }) => isNew).length;
  const most = Math.min(Math.max(MAX_MEMBERS, news), 5 * MAX_MEMBERS);
  return [...bullets(memberLines(details, most, said)), historyLine(details)].map((line) => inZone(line));
}

function findingParts(finding: Finding, report: Report, quotes: number): Part[] {
  const subject = finding.subject === report.title ? undefined : finding.subject;
  // Commands that fail for one cause print the same.
  const distinct = finding.evidence.filter(
    ({ text }, index, all) => all.findIndex((one) => one.text === text) === index,
  );
  return [
    { label: subject && oneLine(subject, 200), text: clip(visible(summaryOf(finding)), 1500) },
    ...distinct.slice(0, quotes).map(quotePart),
    { label: "Next", text: oneLine(finding.nextSteps[0] ?? "", 400) },
  ];
}

function quotePart(quote: Quote): Part {
  const whole = visible(quote.text);
  const lines = whole.split("\n");
  // A table starts with what matters, and a log ends with it.
  const [start, end] = [lines.slice(0, MAX_QUOTE_LINES - LAST_QUOTE_LINES - 1), lines.slice(-LAST_QUOTE_LINES)];
  const text =
    lines.length > MAX_QUOTE_LINES
      ? [clip(start.join("\n"), 650), "…", ...end.map((line) => clip(line, 150))].join("\n")
      : clip(whole, 1100);
  return { label: oneLine(placeOf(quote), 200) + (text === whole ? "" : ", cut"), text, isQuote: true };
}

/** As few parts as hold the lines. */
function inParts(lines: string[]): Part[] {
  const parts: Part[] = [];
  for (const line of lines) {
    const last = parts.at(-1);
    if (last && last.text.length + line.length < MAX_PART_CHARS) last.text += `\n${line}`;
    else parts.push({ text: line });
  }
  return parts;
}

function bullets(lines: string[]): string[] {
  return lines.map((line) => `• ${oneLine(line, 400)}`);
}

function unhealthyChecks({ checks }: Report): string[] {
  return checks
    .filter(({ state }) => state !== "healthy")
    .map(({ name, state, reason }) => `${name} is ${state}${reason ? `: ${reason}` : ""}`);
}

function listed(items: string[]): string {
  const more = items.length - MAX_LISTED;
  const lines = items.slice(0, MAX_LISTED).map((item) => `• ${oneLine(item, 250)}`);
  return [...lines, ...(more > 0 ? [`and ${more} more`] : [])].join("\n");
}

/** Slack has room for nine beside the footer. */
function safe(links: { text: string; url?: string }[]): Link[] {
  const usable = links.flatMap(({ text, url: address }) => {
    const url = webAddress(address);
    return url && url.length <= MAX_URL_CHARS ? [{ text, url }] : [];
  });
  return usable.slice(0, 9);
}

export function plainPart({ label, text, isQuote }: Part): string {
  const body = isQuote ? text.replace(/^/gm, "│ ") : text;
  return label ? `${label}:\n${body}` : body;
}

export function plainText({ headline, parts, links, footer }: Message): string {
  const addresses = links.map(({ text, url }) => `${text}: ${url}`);
  return [headline, ...parts.map(plainPart), [...addresses, footer].join("\n")].join("\n\n");
}

/** Drops parts from the end until the message fits, and then links. The summary stays, and our own links go last. */
export function fitted(whole: Message, fits: (message: Message) => boolean): Message {
  const { parts, links } = whole;
  let message = whole;
  for (let kept = parts.length - 1; kept >= 1 && !fits(message); kept--) {
    message = { ...whole, parts: [...parts.slice(0, kept), { text: "The rest did not fit in this message." }] };
  }
  for (let dropped = 1; dropped <= links.length && !fits(message); dropped++) {
    message = { ...message, links: links.slice(dropped) };
  }
  return message;
}
