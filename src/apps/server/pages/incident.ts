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
import { type Concern, concernsOf, type Hindrances } from "../../../runner/incidents/concerns.ts";
import type { IncidentDetail } from "../../../runner/incidents/details.ts";
import {
  entryName,
  entryText,
  headingOf,
  membersHeading,
  outdatedSentence,
  spanOf,
} from "../../../runner/incidents/wording.ts";
import { chart } from "./chart.ts";
import { approvalForm, firstActions, otherActions } from "./forms.ts";
import { type Markup, page } from "./layout.ts";
import { incidentBadges, incidentRow } from "./lists.ts";
import { causeNotice, neighbours } from "./outage.ts";
import { aside, badge, incidentPath, link, moment, runPath, section, withTimes } from "./parts.ts";
import { quotation } from "./timeline.ts";

const SHOWN_FIRING = 3;
const SHOWN_MEMBERS = 20;
const SHOWN_ENTRIES = 30;
const SHOWN_QUOTES = 2;
const MAX_CHARTS = 4;
const REFRESH_SECONDS = 10;

interface Surroundings extends Hindrances {
  /** Absent when this server does not run it. */
  playbook?: Playbook;
  hasModel: boolean;
  redact: Redact;
}

export function renderIncident(
  detail: IncidentDetail,
  { playbook, hasModel, redact, ...hindrances }: Surroundings,
): string {
  const { id, state, target, latest, links, issueUrl, acknowledged, snoozedUntil, closedAt } = detail;
  const places = [...links, ...(issueUrl ? [{ text: "Issue", url: issueUrl }] : [])];
  const runs = `/runs?incident=${id}${closedAt ? `&before=${closedAt + 1}` : ""}`;
  const body = html`<h1>${headingOf(detail)}</h1>
${aside(
  incidentBadges(detail),
  withTimes(spanOf(detail)),
  acknowledged && `acknowledged by ${acknowledged.by}`,
  snoozedUntil !== undefined && withTimes(`snoozed until ${minuteOf(snoozedUntil)}`),
  ...places.map(({ text, url }) => link(text, url)),
)}
${firstActions(detail)}
${causeNotice(detail)}
${concernsOf(detail, hindrances).map(concernNotice)}
${latest ? failingNow(latest, target) : firingNow(detail)}
${explanation(detail)}
${approvalForm(detail, playbook)}
${otherActions(detail, { patrol: playbook !== undefined, ask: playbook !== undefined && hasModel })}
${neighbours(detail)}
${playbook && runbooks(detail, playbook, redact)}
${charts(detail, playbook)}
${members(detail)}
${timeline(detail)}
${section(
  "Earlier occurrences",
  detail.earlier.map((one) => incidentRow(one)),
  "This is the first.",
)}
<footer>${aside(html`<a href="${runs}">Its runs</a>`, html`<a class="zoned" href="${incidentPath(id)}/markdown">Export as Markdown</a>`, html`<code>${id}</code>`)}</footer>`;
  return page(headingOf(detail), body, { refreshSeconds: state === "open" ? REFRESH_SECONDS : undefined });
}

/** A phone can neither show nor copy a file that it has downloaded. */
export function renderExport(detail: IncidentDetail, markdown: string): string {
  const [id, title] = [detail.id, headingOf(detail)];
  const body = html`<h1>Export</h1>${aside(html`<a href="${incidentPath(id)}">${title}</a>`)}
<div class="actions"><button id="copy" class="primary" hidden>Copy</button>
<a class="zoned" href="/api${incidentPath(id)}/markdown" download>Download</a></div>
<pre id="export">${markdown}</pre>`;
  return page(`Export of ${title}`, body);
}

function concernNotice({ label, text, runId, isPlan }: Concern): Markup {
  const more = runId
    ? html`<a href="${runPath(runId)}">See the run</a>`
    : isPlan && html`<a href="#plan">See the plan</a>`;
  return html`<p class="notice">${badge(label)} ${withTimes(clip(text, 300))} ${more}</p>`;
}

function failingNow({ at, runId, checks }: NonNullable<IncidentDetail["latest"]>, target?: string): Markup {
  const checkCard = ({ name, checked, state, reason, evidence, lines }: FailingCheck) =>
    html`<p>${badge(state)} <strong>${name}</strong>${checked && html` <code>${checked}</code>`}${reason && `: ${reason}`}</p>
${evidence.map((quote) => quotation(quote, ({ number }) => lines.length === 0 || lines.includes(number)))}`;
  return html`<section class="finding"><h2>${checks.length > 0 ? "Failing now" : "The latest patrol was healthy"}</h2>
${checks.map(checkCard)}${aside(html`<a href="${runPath(runId, target)}">Checked at ${moment(at)}</a>`)}</section>`;
}

/** An alert's evidence is of the moment when it was news, so what fires now goes above it once that has changed. */
function firingNow({ members, failing, explanation, state }: IncidentDetail): Markup | undefined {
  if (state === "closed" || failing === 0 || (failing === 1 && explanation?.isOutdated === false)) return undefined;
  const shown = members.slice(0, Math.min(failing, SHOWN_FIRING));
  return html`<section class="finding"><h2>Failing now</h2><ul class="rows">${shown.map(memberRow)}</ul>
${failing > shown.length && aside(`and ${failing - shown.length} more, below`)}</section>`;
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
${isOutdated && html`<p class="notice warn">${outdatedSentence(finding)}</p>`}
${!(latest && isEvidenceOnly) && html`<p class="prose">${withTimes(clip(summaryOf(finding), 4000))}</p>`}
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

function members(detail: IncidentDetail): Markup {
  const rows = detail.members.map(memberRow);
  const rest = rows.slice(SHOWN_MEMBERS);
  return html`<section><h2>${membersHeading(detail)}</h2><ul class="rows">${rows.slice(0, SHOWN_MEMBERS)}</ul>
${rest.length > 0 && html`<details><summary>${rest.length} more</summary><ul class="rows">${rest}</ul></details>`}</section>`;
}

function memberRow({ name, failing, severity, since, endedAt, reason }: IncidentDetail["members"][number]): Markup {
  return html`<li>${badge(failing ? severity : "ended")} ${name}${aside(reason && withTimes(reason), since !== undefined && html`since ${moment(since)}`, endedAt !== undefined && html`until ${moment(endedAt)}`)}</li>`;
}

/** Newest first, since whoever joins wants the latest. */
function timeline({ timeline: entries, target }: IncidentDetail): Markup {
  const rows = entries.map((entry, index) => entryRow(entry, index, target)).reverse();
  const rest = rows.slice(SHOWN_ENTRIES);
  return html`<section><h2>Timeline</h2><ol class="timeline">${rows.slice(0, SHOWN_ENTRIES)}</ol>
${rest.length > 0 && html`<details><summary>${count(rest.length, "earlier event")}</summary><ol class="timeline">${rest}</ol></details>`}</section>`;
}

function entryRow(entry: TimelineEntry, index: number, target?: string): Markup {
  const { type, at, runId, command, evidence = [] } = entry;
  const [name, text] = [entryName(entry), clip(entryText(entry), 4200)];
  const quotes = evidence.map((quote) => quotation(quote, () => false));
  return html`<li><span class="prose">${name && html`<strong>${name}:</strong> `}${type === "note" ? text : withTimes(text)}</span>
${command && html`<p><code>${command}</code></p>`}
${quotes.length > 0 && html`<details id="entry-${index}"${command && " open"}><summary>${command ? "Its output" : "What was seen"}</summary>${quotes}</details>`}
${aside(runId ? html`<a href="${runPath(runId, target)}">${moment(at)}</a>` : moment(at))}</li>`;
}
