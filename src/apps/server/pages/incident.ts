import { html } from "hono/html";
import type { Redact } from "../../../core/evidence/redact.ts";
import { clip } from "../../../core/report/inert.ts";
import { count, summaryOf } from "../../../core/report/phrases.ts";
import type { Quote } from "../../../core/report/report.ts";
import type { TimelineEntry } from "../../../flows/incidents/store.ts";
import type { FailingCheck } from "../../../flows/monitor/patrol-status.ts";
import { minuteOf } from "../../../notify/facts.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { runbooksFor } from "../../../playbook/runbooks.ts";
import type { IncidentDetail } from "../../../runner/incidents/details.ts";
import { ENTRY_NAMES, entryText, spanOf } from "../../../runner/incidents/markdown.ts";
import { chart } from "./chart.ts";
import { approvalForm, incidentForms } from "./forms.ts";
import { type Markup, page } from "./layout.ts";
import { incidentBadges, incidentRow } from "./lists.ts";
import { aside, badge, incidentPath, link, moment, runPath, section } from "./parts.ts";
import { quotation } from "./timeline.ts";

const SHOWN_FIRING = 3;
const SHOWN_MEMBERS = 20;
const SHOWN_ENTRIES = 30;
const SHOWN_QUOTES = 2;
const MAX_CHARTS = 4;
const REFRESH_SECONDS = 10;

/** `playbook` is absent when this server does not run it. */
export function renderIncident(detail: IncidentDetail, playbook: Playbook | undefined, redact: Redact): string {
  const { id, key, title, state, latest, links, issueUrl, acknowledged, snoozedUntil } = detail;
  const places = [...links, ...(issueUrl ? [{ text: "Issue", url: issueUrl }] : [])];
  const body = html`<h1>${title}</h1>
${aside(
  incidentBadges(detail),
  spanOf(detail),
  acknowledged && `acknowledged by ${acknowledged.by}`,
  snoozedUntil !== undefined && `snoozed until ${minuteOf(snoozedUntil)}`,
  ...places.map(({ text, url }) => link(text, url)),
)}
${latest ? failingNow(latest) : firingNow(detail)}
${explanation(detail)}
${detail.actingRunId && html`<p class="notice warn"><a href="${runPath(detail.actingRunId)}">An approved action is under way.</a></p>`}
${approvalForm(detail, playbook)}
${playbook && runbooks(detail, playbook, redact)}
${incidentForms(detail, playbook)}
${charts(detail, playbook)}
${members(detail)}
${timeline(detail.timeline)}
${section("Earlier occurrences", detail.earlier.map(incidentRow), "This is the first.")}
<p>${aside(html`<a href="/runs?incident=${encodeURIComponent(key)}">Its runs</a>`, html`<a href="${incidentPath(id)}/markdown">Export as Markdown</a>`, html`<code>${id}</code>`)}</p>`;
  return page(title, body, { refreshSeconds: state === "open" ? REFRESH_SECONDS : undefined });
}

function failingNow({ at, runId, checks }: NonNullable<IncidentDetail["latest"]>): Markup {
  const checkCard = ({ name, checked, state, reason, evidence, lines }: FailingCheck) =>
    html`<p>${badge(state)} <strong>${name}</strong>${checked && html` <code>${checked}</code>`}${reason && `: ${reason}`}</p>
${evidence.map((quote) => quotation(quote, ({ number }) => lines.length === 0 || lines.includes(number)))}`;
  return html`<section class="finding"><h2>${checks.length > 0 ? "Failing now" : "The latest patrol was healthy"}</h2>
${checks.map(checkCard)}${aside(html`<a href="${runPath(runId)}">Checked at ${moment(at)}</a>`)}</section>`;
}

/** An alert's evidence is of the moment when it was news, so what fires now goes above it once that has changed. */
function firingNow({ members, failing, explanation, state }: IncidentDetail): Markup | undefined {
  if (state === "closed" || failing === 0 || (failing === 1 && explanation?.isOutdated === false)) return undefined;
  const shown = members.slice(0, Math.min(failing, SHOWN_FIRING));
  return html`<section class="finding"><h2>Failing now</h2><ul class="rows">${shown.map(memberRow)}</ul>
${failing > shown.length && aside(`and ${failing - shown.length} more, under Members`)}</section>`;
}

function explanation({ explanation: told, latest, members, state }: IncidentDetail): Markup | undefined {
  if (!told) return undefined;
  const { finding, at, isOutdated, warnings } = told;
  const isEvidenceOnly = finding.explainedBy === "evidence";
  const shown = new Set(latest?.checks.flatMap(({ name }) => name));
  const quotes = finding.evidence.filter(({ source }) => !shown.has(source.replace(/ \(cut from.*/, "")));
  if (latest && isEvidenceOnly && quotes.length + warnings.length === 0) return undefined;
  const names = members.flatMap(({ name }) => name.split(/[ =]/).filter((word) => word.length > 2));
  const isNamed = (text: string) => names.some((name) => text.includes(name));
  function render(quote: Quote) {
    const lines = quote.text.split("\n");
    // A mark on most lines points at nothing.
    const isTelling = 2 * lines.filter(isNamed).length <= lines.length;
    const isCited = finding.explainedBy === "model";
    return quotation(
      quote,
      ({ number, text }) => isCited || number === quote.matchedLine || (isTelling && isNamed(text)),
    );
  }
  const heading = !isEvidenceOnly ? "Why" : latest ? "Gathered" : state === "open" ? "Evidence" : "What failed";
  const author = { model: "the model", known: "a known rule", earlier: "an earlier report", evidence: "" }[
    finding.explainedBy
  ];
  return html`<section class="finding"><h2>${heading}</h2>
${isOutdated && html`<p class="notice warn">This is from ${moment(at)}, and is older than the evidence: what fails has changed since.</p>`}
${!(latest && isEvidenceOnly) && html`<p class="prose">${clip(summaryOf(finding), 4000)}</p>`}
${finding.nextSteps.map((step, index) => html`<p class="prose"><strong>${index === 0 ? "Next" : "Then"}:</strong> ${step}</p>`)}
${quotes.slice(0, SHOWN_QUOTES).map(render)}
${quotes.length > SHOWN_QUOTES && html`<details><summary>More evidence</summary>${quotes.slice(SHOWN_QUOTES).map(render)}</details>`}
${warnings.map((warning) => html`<p class="notice warn"><strong>Not checked:</strong> ${warning}</p>`)}
${aside(author && `By ${author}`, moment(at))}</section>`;
}

/** The file as it is now, since that is the advice to follow. */
function runbooks({ members, explanation, target }: IncidentDetail, whole: Playbook, redact: Redact): Markup[] {
  const playbook = whole.targets.find((one) => one.target?.name === target) ?? whole;
  const names = [
    ...members.map(({ name }) => name),
    ...(explanation?.finding.evidence ?? []).map(({ source }) => source),
  ];
  const isFailing = (check: string) =>
    names.some((name) => name.startsWith(check) && /^(?:$|:| on | \()/.test(name.slice(check.length)));
  return runbooksFor(playbook, isFailing).map(
    ({ path, text }) => html`<section><h2>Runbook</h2>${aside(path)}<p class="prose">${redact(text)}</p></section>`,
  );
}

function charts({ values, members, latest, target }: IncidentDetail, playbook?: Playbook): Markup | undefined {
  const { checks = {} } = playbook?.targets.find((one) => one.target?.name === target) ?? playbook ?? {};
  const limits = new Map(Object.entries(checks).map(([name, { expect }]) => [name, expect?.below ?? expect?.above]));
  const hasFailed = (name: string) =>
    !limits.has(name) ||
    latest?.checks.some((check) => check.name === name) ||
    members.some((one) => one.name.startsWith(name));
  const drawn = Object.entries(values)
    .filter(([name]) => hasFailed(name))
    .flatMap(([name, series]) => chart({ name, values: series, limit: limits.get(name) }) ?? []);
  return drawn.length > 0 ? html`<section><h2>Values</h2>${drawn.slice(0, MAX_CHARTS)}</section>` : undefined;
}

function members({ members: all, failing }: IncidentDetail): Markup {
  const rows = all.map(memberRow);
  const rest = rows.slice(SHOWN_MEMBERS);
  return html`<section><h2>Members: ${failing} of ${all.length} failing</h2><ul class="rows">${rows.slice(0, SHOWN_MEMBERS)}</ul>
${rest.length > 0 && html`<details><summary>The other members</summary><ul class="rows">${rest}</ul></details>`}</section>`;
}

function memberRow({ name, failing, severity, since, endedAt, reason }: IncidentDetail["members"][number]): Markup {
  return html`<li>${badge(failing ? severity : "ended")} ${name}${aside(reason, since !== undefined && html`since ${moment(since)}`, endedAt !== undefined && html`until ${moment(endedAt)}`)}</li>`;
}

/** Newest first, since whoever joins wants the latest. */
function timeline(entries: TimelineEntry[]): Markup {
  const rows = entries.toReversed().map(
    (
      entry,
    ) => html`<li><span class="prose"><strong>${ENTRY_NAMES[entry.type]}:</strong> ${clip(entryText(entry), 4200)}</span>
${aside(entry.runId ? html`<a href="${runPath(entry.runId)}">${moment(entry.at)}</a>` : moment(entry.at))}</li>`,
  );
  const rest = rows.slice(SHOWN_ENTRIES);
  return html`<section><h2>Timeline</h2><ol class="timeline">${rows.slice(0, SHOWN_ENTRIES)}</ol>
${rest.length > 0 && html`<details><summary>${count(rest.length, "earlier event")}</summary><ol class="timeline">${rest}</ol></details>`}</section>`;
}
