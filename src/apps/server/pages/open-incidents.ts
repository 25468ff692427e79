import { html } from "hono/html";
import { clip } from "../../../core/report/inert.ts";
import { count, someOf } from "../../../core/report/phrases.ts";
import { gravestOf } from "../../../core/severity.ts";
import { foldOutages } from "../../../flows/incidents/outage/fold.ts";
import { firingIn, type IncidentRecord } from "../../../flows/incidents/record.ts";
import type { TimelineEntry } from "../../../flows/incidents/store.ts";
import { byUrgency, CONDITIONS, type IncidentSummary, summarise } from "../../../flows/incidents/summary.ts";
import { gistOf } from "../../../flows/incidents/timeline.ts";
import { concernsOf, type Hindrances } from "../../../runner/incidents/concerns.ts";
import { actionOf } from "../../../runner/incidents/details.ts";
import { spanOf } from "../../../runner/incidents/wording.ts";
import type { PatrolOverview } from "../../../runner/patrol-overview.ts";
import type { Markup } from "./layout.ts";
import { incidentRow } from "./lists.ts";
import { aside, badge, withTimes } from "./parts.ts";

const MAX_ROWS = 100;
const MAX_PARTS = 100;

export interface OpenIncidents extends Hindrances {
  incidents: IncidentRecord[];
  patrols: PatrolOverview[];
  /** The actions and messages of each incident in which one has failed. */
  attempts?: Map<string, TimelineEntry[]>;
}

interface Part extends IncidentSummary {
  /** The names of its failing checks or alerts. */
  sources: string[];
  /** Of its gravest member. */
  reason?: string;
  /** A patrol's title without its place: "disk is failing". */
  states: string;
  flags: string[];
}

type Row = [Part, ...Part[]];

/**
 * The open incidents, gravest first. An outage has one row, and so have incidents that only look alike, so that a storm
 * cannot bury the rest.
 */
export function openIncidents(open: OpenIncidents): Markup {
  const parts = open.incidents.map((record) => partOf(record, open));
  const rows = new Map<string, Row>();
  for (const { lead, parts: others } of foldOutages(parts)) {
    const key = areAlike([lead, ...others]) ? likenessOf(lead) : lead.id;
    const row = rows.get(key);
    if (row) row.push(lead, ...others);
    else rows.set(key, [lead, ...others]);
  }
  const shown = [...rows].slice(0, MAX_ROWS).map(([key, row]) => {
    if (row.length === 1) return html`<li>${incidentRow(row[0], row[0].flags)}</li>`;
    return html`<li>${areAlike(row) ? alikeRow(key, row, open.patrols) : outageRow(row)}</li>`;
  });
  if (shown.length === 0) return html``;
  return html`<ul id="open-incidents" class="rows" aria-label="Open incidents">${shown}</ul>
${rows.size > MAX_ROWS && html`<p><a href="/incidents?state=open">All ${parts.length} open incidents</a></p>`}`;
}

function partOf(record: IncidentRecord, { attempts, ...hindrances }: OpenIncidents): Part {
  const summary = summarise(record);
  const firing = firingIn(record);
  const concerns = concernsOf(
    { ...summary, ...actionOf(record), timeline: attempts?.get(summary.id) ?? [] },
    hindrances,
  );
  return {
    ...summary,
    sources: [...new Set(firing.map(({ source }) => source))].sort(),
    reason: firing[0]?.reason,
    states: record.title.replace(`${record.subject}: `, ""),
    flags: [...new Set(concerns.map(({ label }) => label))],
  };
}

/** The same alert, or the same check failing in the same words. That they look alike does not say that they share a cause. */
function likenessOf({ id, playbook, kind, target = "", sources, reason = "" }: Part): string {
  if (sources.length === 0) return id;
  const words = gistOf(reason).split(" ");
  const fault = kind === "patrol" ? words.filter((word) => !target.split(" ").includes(word)) : [];
  return [playbook, kind, ...sources, ...fault].join(" ");
}

function areAlike([first, ...others]: Row): boolean {
  const likeness = likenessOf(first);
  return others.every((part) => likenessOf(part) === likeness);
}

function outageRow([lead, ...parts]: Row): Markup {
  const names = someOf([...new Set(parts.map(({ playbook }) => playbook))], 3);
  return html`${incidentRow(lead, lead.flags)}<details class="parts" id="outage-${lead.id}">
<summary>${badgesOf(parts)}${parts.length} more in this outage: ${names}</summary>${partList(parts)}</details>`;
}

function alikeRow(likeness: string, row: Row, patrols: PatrolOverview[]): Markup {
  const [first] = row;
  const oldest = row.reduce((found, part) => (part.since < found.since ? part : found));
  return html`<details class="parts" id="${likeness}"><summary>${badgesOf(row)}<strong>${titleOf(row, patrols)}</strong>
${first.reason && html`<p class="brief">Such as: ${clip(first.reason, 300)}</p>`}${aside(withTimes(spanOf(oldest)))}</summary>
${partList(row)}</details>`;
}

/** Folding hides nothing grave: these are the gravest severity, the conditions of all, and the flags of any. */
function badgesOf(parts: Part[]): Markup[] {
  const severity = gravestOf(parts.map((part) => part.severity)) ?? "warning";
  const shared = CONDITIONS.filter((condition) => parts.every(({ conditions }) => conditions.includes(condition)));
  return [severity, ...shared, ...new Set(parts.flatMap(({ flags }) => flags))].map((one) => html`${badge(one)} `);
}

function partList(parts: Part[]): Markup {
  const shown = parts.toSorted(byUrgency).slice(0, MAX_PARTS);
  return html`<ul class="rows">${shown.map((part) => html`<li>${incidentRow(part, part.flags)}</li>`)}</ul>
${parts.length > MAX_PARTS && html`<p><a href="/incidents?state=open">All open incidents</a></p>`}`;
}

function titleOf(row: Row, patrols: PatrolOverview[]): string {
  const [{ kind, playbook, sources, states }] = row;
  const alerts = row.reduce((sum, { failing }) => sum + failing, 0);
  if (kind === "alert") return `${someOf(sources, 3)}: ${count(alerts, "alert")}`;
  const targets = patrols.find((patrol) => patrol.playbook === playbook)?.targets?.length ?? 0;
  return `${playbook}: ${states} for ${row.length} of ${Math.max(targets, row.length)} targets`;
}
