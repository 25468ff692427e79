import type { Alert } from "../../core/alert.ts";
import { textPromptSource } from "../../core/evidence/prompt-source.ts";
import { oneLine } from "../../core/report/inert.ts";
import { count } from "../../core/report/phrases.ts";
import type { Finding, Link } from "../../core/report/report.ts";
import { webAddress } from "../../core/report/web-address.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { IncidentDetails, Notice } from "../../notify/notice.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { promptSourceOf, quoteOf } from "../../tools/checks/evidence.ts";
import { distinct } from "../../tools/checks/gather.ts";
import { seriesIn } from "../../tools/series.ts";
import { nameOf } from "../incidents/alert-words.ts";
import { factsOf } from "../incidents/notices.ts";
import type { GatheredEvidence } from "./examine.ts";
import { byRelevance } from "./relevance.ts";
import { lookInto, playbookFor } from "./subject/look-into.ts";
import { nameOfSubject, subjectOf } from "./subject/subject.ts";
import { bearsOnAlert, completed, inPatrolOrder, naming, summaryWith, toQuote } from "./subject/wording.ts";

const MAX_SERIES = 5;
const LINKS = { Runbook: ["runbook_url", "runbook"], Dashboard: ["dashboard_url", "dashboard"] };

/** What firing alerts say by themselves. */
export function findingOf(title: string, details: IncidentDetails, alerts: Alert[]): Finding {
  const [first] = details.members;
  const words =
    first?.isNew && details.failing > 1 && first.reason
      ? `${first.name}: ${first.reason}`
      : (first?.reason ?? first?.name);
  const alert = alerts.find((one) => nameOf(one) === first?.name);
  const named = words && alert ? naming(nameOfSubject(subjectOf(alert)), words, title) : words;
  return {
    subject: title,
    url: alerts[0]?.url,
    summary: oneLine(
      details.failing > 1 ? `${count(details.failing, "alert")}, such as ${named}` : (named ?? title),
      500,
    ),
    explainedBy: "evidence",
    category: "unknown",
    nextSteps: [],
    evidence: alerts.slice(0, 1).flatMap((alert) => quoteOf({ name: "alerts", output: wordsOf(alert).join("\n") })),
    facts: factsOf(details),
  };
}

export function linksIn(alerts: Alert[]): Link[] {
  return Object.entries(LINKS).flatMap(([text, names]) => {
    const [url] = alerts.flatMap(({ annotations }) => names.flatMap((name) => webAddress(annotations[name]) ?? []));
    return url ? [{ text, url }] : [];
  });
}

/** The alerts, and what the checks and `gather` entries that concern the first few find. */
export async function gatherEvidence(
  context: RunContext,
  playbook: Playbook,
  { notice, alerts: given }: { notice: Notice; alerts: Alert[] },
): Promise<GatheredEvidence> {
  const known = new Set(notice.details?.members.filter(({ isNew }) => !isNew).map(({ name }) => name));
  const untold = given.filter((alert) => !known.has(nameOf(alert)));
  // An older alert's evidence would give its excuse to the new one.
  const alerts = untold.length > 0 ? untold : given;
  const chosen = alerts.slice(0, playbook.limits.gathered_alerts);
  if (chosen.length < alerts.length && Object.keys(playbook.gather).length > 0) {
    context.warnings.add(`Evidence was gathered for ${chosen.length} of ${count(alerts.length, "alert")}.`);
  }
  const taken = new Map();
  const looks = await Promise.all(chosen.map((alert) => lookInto(context, playbook, alert, taken)));
  warnIfNothingRan(context);
  const names = looks.flatMap(({ names }) => names);
  const clues = byRelevance(distinct(looks.flatMap(({ clues }) => clues)), { names, topics: [notice.report.title] });
  const series = clues.flatMap(({ output }) => Object.entries(seriesIn(output))).slice(0, MAX_SERIES);
  const [finding] = notice.report.findings as [Finding];
  return {
    finding: {
      ...finding,
      summary: summaryWith(finding.summary, clues),
      evidence: [...toQuote(clues).flatMap(quoteOf), ...finding.evidence],
    },
    task: `Firing: ${count(notice.details?.failing ?? alerts.length, "alert")}. The first source shows the new ones. Why?`,
    sources: [
      textPromptSource("alerts", describe(alerts)),
      ...inPatrolOrder(clues).flatMap((clue) => (clue.output ? promptSourceOf(clue) : [])),
    ],
    isOld: (source, { text }) => clues.some((clue) => clue.name === source && !bearsOnAlert(clue, text)),
    complete: (summary, source) => completed(summary, { source, clues, title: notice.report.title }),
    failing: clues.flatMap((clue) => (clue.role === "cause" && clue.check) || []),
    playbook: playbookFor(playbook, looks),
    labels: alerts[0]?.labels,
    values: series.length > 0 ? Object.fromEntries(series) : undefined,
  };
}

/** An entry that lacks a setting is skipped quietly, unless that leaves nothing to show. Its reason says what to set. */
function warnIfNothingRan({ commands, warnings }: RunContext): void {
  const [first] = commands;
  const isUnexplained = warnings.size === 0 && commands.every(({ status }) => status === "failed");
  if (isUnexplained && first?.reason) warnings.add(`Nothing was gathered by ${first.name}: ${first.reason}`);
}

function describe(alerts: Alert[]): string {
  const lines = alerts.flatMap((alert) => [
    ...wordsOf(alert),
    ...entriesOf(alert).filter(shownBeside(alert)).map(lineOf),
  ]);
  return lines.join("\n");
}

/** The start of an alert's description: what a message does not show in its name or as a link. */
function wordsOf(alert: Alert): string[] {
  const { labels, startsAt } = alert;
  const isShownBeside = shownBeside(alert);
  const entries = entriesOf(alert).filter((entry) => !isShownBeside(entry));
  return [`${labels.alertname} is firing${startsAt ? ` since ${startsAt}` : ""}`, ...entries.map(lineOf)];
}

type Entry = [name: string, value: string];

function entriesOf({ labels: { alertname: _, ...labels }, annotations }: Alert): Entry[] {
  return [...Object.entries(annotations), ...Object.entries(labels)];
}

/** The alert's name is made from all of its labels, so it is made once and not for each of them. */
function shownBeside(alert: Alert): (entry: Entry) => boolean {
  const shownName = `${nameOf(alert)} `;
  const linkNames = Object.values(LINKS).flat();
  return ([name, value]) => {
    const isLink = linkNames.includes(name) && webAddress(value) !== undefined;
    return isLink || name === "severity" || shownName.includes(` ${name}=${value} `);
  };
}

function lineOf([name, value]: Entry): string {
  return `  ${name}: ${value}`;
}
