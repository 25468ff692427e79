import { html } from "hono/html";
import type { Alert } from "../../../core/alert.ts";
import { commandLine, footerOf, summaryOf } from "../../../core/report/phrases.ts";
import type { CheckResult, Finding, Proposal, Report } from "../../../core/report/report.ts";
import type { RunEvent } from "../../../core/run/events.ts";
import type { IncidentSummary } from "../../../flows/incidents/summary.ts";
import { NO_MODEL } from "../../../notify/message.ts";
import type { Run } from "../../../runner/database/run.ts";
import { headingOf } from "../../../runner/incidents/wording.ts";
import { type Markup, page } from "./layout.ts";
import {
  aside,
  badge,
  elapsed,
  incidentPath,
  link,
  moment,
  runBadge,
  runPath,
  section,
  tableOf,
  withTimes,
} from "./parts.ts";
import { quotation, timeline } from "./timeline.ts";

const MAX_ALERTS = 20;
const SHOWN_INCIDENTS = 3;

interface RunView {
  standalone?: boolean;
  incidents?: IncidentSummary[];
  /** The run has been narrowed to this target. */
  target?: string;
}

/** One run as a whole HTML document that loads nothing else. */
export function renderRunPage(
  run: Run,
  events: RunEvent[],
  { standalone = true, incidents = [], target }: RunView = {},
): string {
  const { report, alerts = [] } = run;
  const quotes = report?.findings.flatMap(({ evidence }) => evidence) ?? [];
  const body = html`<h1>${link(run.title, report?.url)}</h1>
${aside(runBadge(run), run.kind, run.playbook, run.machine, moment(run.createdAt), html`<code>${run.id}</code>`)}
${run.status !== "done" && html`<p role="status">This run is ${run.status}. The page follows it.</p>`}
${run.reason && !(run.kind !== "ask" && run.reason.includes(NO_MODEL)) && html`<p>${withTimes(run.reason)}</p>`}
${report && results(report)}
${section("Alerts", alerts.slice(0, MAX_ALERTS).map(alertRow))}
${alerts.length > MAX_ALERTS && aside(`And ${alerts.length - MAX_ALERTS} more.`)}
${target ? html`<p><a href="${runPath(run.id)}">This patrol for every target</a></p>` : timeline(events, quotes)}
${report && cost(report)}`;
  const links = incidents.map(
    (one) => html`<p class="notice">Part of the incident <a href="${incidentPath(one.id)}">${headingOf(one)}</a></p>`,
  );
  const above =
    links.length > SHOWN_INCIDENTS ? html`<details><summary>Its incidents</summary>${links}</details>` : html`${links}`;
  return page(run.title, body, {
    standalone,
    above,
    mayReload: true,
    refreshSeconds: run.status === "done" ? undefined : 2,
  });
}

function cost(report: Report): Markup {
  if (report.usage.modelCalls === 0) return aside(`It took ${elapsed(report.durationMs)}.`);
  return html`<section><h2>Cost</h2>${aside(footerOf(report))}</section>`;
}

function results({ findings, checks, proposals, warnings }: Report): Markup {
  const unchecked = warnings.map((warning) => html`${warning}`);
  return html`${findings.map(findingCard)}
${section("Checks", checks.map(checkRow))}
${section("Proposed, not run", proposals.map(proposalRow))}
${section("Not checked", unchecked)}`;
}

function findingCard(finding: Finding): Markup {
  const { subject, url, nextSteps, evidence, facts = [], tables = [] } = finding;
  return html`<article class="finding">
${subject && html`<p><strong>${link(subject, url)}</strong></p>`}
<p class="prose">${summaryOf(finding)}</p>
${nextSteps.map((step, index) => html`<p><strong>${index === 0 ? "Next" : "Then"}:</strong> ${step}</p>`)}
${evidence.map((quote) => quotation(quote, () => true))}
${tables.map((table) => html`<h3>${table.title}</h3>${tableOf(table)}`)}
${facts.map(({ text, links = [] }) => aside(withTimes(text), ...links.map((source) => link(source.text, source.url))))}
</article>`;
}

function checkRow({ name, state, reason, seen }: CheckResult): Markup {
  return html`${badge(state)} ${name}${(reason ?? seen) && aside(reason ?? seen)}`;
}

function proposalRow({ argv, reason }: Proposal): Markup {
  return html`<code>${commandLine(argv)}</code>${aside(reason)}`;
}

function alertRow({ status, labels: { alertname = "", ...labels }, annotations, url }: Alert): Markup {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  const text = annotations.summary ?? annotations.description;
  return html`${badge(status)} ${link(alertname, url)}${text && text !== alertname && html`: ${text}`}${aside(...pairs)}`;
}
