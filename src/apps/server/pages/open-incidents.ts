import { html } from "hono/html";
import { clip } from "../../../core/report/inert.ts";
import { count, someOf } from "../../../core/report/phrases.ts";
import { firingIn, type IncidentRecord } from "../../../flows/incidents/record.ts";
import type { TimelineEntry } from "../../../flows/incidents/store.ts";
import { byUrgency, type IncidentSummary, summarise } from "../../../flows/incidents/summary.ts";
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

/** The open incidents, gravest first. Those that look alike share a row, so that a storm cannot bury the rest. */
export function openIncidents(open: OpenIncidents): Markup {
  const parts = open.incidents.map((record) => partOf(record, open)).sort(byUrgency);
  const rows = new Map<string, Row>();
  for (const part of parts) {
    const row = rows.get(likenessOf(part));
    if (row) row.push(part);
    else rows.set(likenessOf(part), [part]);
  }
  const shown = [...rows].slice(0, MAX_ROWS).map(([likeness, row]) => {
    const [first] = row;
    return html`<li>${row.length === 1 ? incidentRow(first, first.flags) : foldedRow(likeness, row, open.patrols)}</li>`;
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

function foldedRow(likeness: string, row: Row, patrols: PatrolOverview[]): Markup {
  const [first] = row;
  const oldest = row.reduce((found, part) => (part.since < found.since ? part : found));
  const shared = first.conditions.filter((condition) => row.every(({ conditions }) => conditions.includes(condition)));
  const badges = [first.severity, ...shared, ...new Set(row.flatMap(({ flags }) => flags))];
  const parts = row.slice(0, MAX_PARTS).map((part) => html`<li>${incidentRow(part, part.flags)}</li>`);
  const all = `/incidents?state=open&playbook=${encodeURIComponent(first.playbook)}`;
  return html`<details class="parts" id="${likeness}"><summary>${badges.map((one) => html`${badge(one)} `)}<strong>${titleOf(row, patrols)}</strong>
${first.reason && html`<p class="brief">Such as: ${clip(first.reason, 300)}</p>`}${aside(withTimes(spanOf(oldest)))}</summary>
<ul class="rows">${parts}</ul>${row.length > MAX_PARTS && html`<p><a href="${all}">All ${row.length}</a></p>`}</details>`;
}

function titleOf(row: Row, patrols: PatrolOverview[]): string {
  const [{ kind, playbook, sources, states }] = row;
  const alerts = row.reduce((sum, { failing }) => sum + failing, 0);
  if (kind === "alert") return `${someOf(sources, 3)}: ${count(alerts, "alert")}`;
  const targets = patrols.find((patrol) => patrol.playbook === playbook)?.targets?.length ?? 0;
  return `${playbook}: ${states} for ${row.length} of ${Math.max(targets, row.length)} targets`;
}
