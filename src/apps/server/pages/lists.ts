import { html } from "hono/html";
import { clip } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import { SEVERITIES } from "../../../core/severity.ts";
import { CONDITIONS, type IncidentSummary } from "../../../flows/incidents/summary.ts";
import { RUN_STATES, type RunSummary } from "../../../runner/database/run.ts";
import { headingOf, spanOf } from "../../../runner/incidents/wording.ts";
import { filterForm } from "./forms.ts";
import { type Markup, page } from "./layout.ts";
import { aside, badge, incidentPath, link, moment, runBadge, runPath, section, withTimes } from "./parts.ts";

interface Listing<Item> {
  items: Item[];
  /** The path of the next page. */
  next?: string;
  query: Record<string, string>;
  playbooks: string[];
}

export function renderIncidentList({ items, next, query, playbooks }: Listing<IncidentSummary>): string {
  const choices = { playbook: playbooks, state: ["open", "closed", ...CONDITIONS], severity: SEVERITIES };
  const body = html`<h1>Incidents</h1>${filterForm("/incidents", query, choices)}
${section(
  "Newest first",
  items.map((one) => incidentRow(one)),
  "No incident matches.",
)}
${next && html`<p><a rel="next" href="${next}">Older incidents</a></p>`}`;
  return page("Incidents", body);
}

export function renderRunList(
  { items, next, query, playbooks }: Listing<RunSummary>,
  incident?: IncidentSummary,
): string {
  const choices = {
    playbook: playbooks,
    kind: ["patrol", "alert", "ask", "action"],
    // The API also takes "failing", which is one kind of "failed".
    state: RUN_STATES.filter((state) => state !== "failing"),
    severity: SEVERITIES,
  };
  const body = html`<h1>Runs</h1>${incident && aside(html`Of <a href="${incidentPath(incident.id)}">${headingOf(incident)}</a>`)}
${filterForm("/runs", query, choices)}
${section(
  "Newest first",
  items.map((run) => runRow(run, run.kind === "patrol" ? incident?.target : undefined)),
  "No run matches.",
)}
${next && html`<p><a rel="next" href="${next}">Older runs</a></p>`}`;
  return page("Runs", body);
}

export function incidentBadges({ severity, state, conditions }: IncidentSummary): Markup {
  if (state === "closed") return html`${badge("closed")} <span class="badge plain">${severity}</span>`;
  return html`${[severity, ...conditions].map((one) => html`${badge(one)} `)}`;
}

/** `flags` are further badges. */
export function incidentRow(incident: IncidentSummary, flags: string[] = []): Markup {
  const { id, summary, playbook, failing, acknowledged, issueUrl } = incident;
  return html`${incidentBadges(incident)} ${flags.map((flag) => html`${badge(flag)} `)}<a href="${incidentPath(id)}">${headingOf(incident)}</a>
${summary && !incident.title.includes(summary) && html`<p class="brief">${clip(summary, 300)}</p>`}
${aside(!incident.title.startsWith(playbook) && playbook, withTimes(spanOf(incident)), failing > 1 && `${failing} failing`, acknowledged && `acknowledged by ${acknowledged.by}`, issueUrl && link("Issue", issueUrl))}`;
}

export function runRow(run: RunSummary, target?: string): Markup {
  return html`${runBadge(run)} <a href="${runPath(run.id, target)}">${clip(run.title, 200)}</a>
${aside(run.kind, run.playbook, moment(run.createdAt), run.tokens > 0 && count(run.tokens, "token"))}`;
}
