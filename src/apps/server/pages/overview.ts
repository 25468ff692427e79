import { html } from "hono/html";
import { clip } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import { SEVERITIES } from "../../../core/severity.ts";
import { isSnooze, type MaintenanceWindow } from "../../../flows/incidents/policy.ts";
import { type IncidentSummary, summarise } from "../../../flows/incidents/summary.ts";
import { uptimeOf } from "../../../flows/monitor/patrol-status.ts";
import { secondOf } from "../../../notify/facts.ts";
import type { DailyTokens, RunSummary, UnmatchedAlert } from "../../../runner/database/run.ts";
import { windowSentence } from "../../../runner/incidents/wording.ts";
import type { PatrolOverview, TargetOverview } from "../../../runner/patrol-overview.ts";
import { endSnoozeForm, snoozeForm } from "./forms.ts";
import { type Markup, page } from "./layout.ts";
import { runRow } from "./lists.ts";
import { type OpenIncidents, openIncidents } from "./open-incidents.ts";
import { aside, badge, moment, runPath, section, tableOf, toneOf, withTimes } from "./parts.ts";

const MAX_UNMATCHED = 20;
const SHOWN_TARGETS = 5;
const SNOOZE_HEADING = "Snooze for maintenance";

interface Overview extends OpenIncidents {
  unmatched?: UnmatchedAlert[];
  /** Messages that a sink has not taken. */
  undelivered?: number;
  /** The names of the playbooks and targets that can be snoozed. */
  subjects?: string[];
  tokens: DailyTokens[];
  runs: RunSummary[];
}

export function renderOverview(overview: Overview): string {
  const { patrols, unmatched = [], undelivered = 0, windows = [], subjects = [], tokens, runs } = overview;
  const incidents = overview.incidents.map((record) => summarise(record));
  const keys = new Set(incidents.map(({ key }) => key));
  const failing = patrols.flatMap((patrol) => failingWithoutIncident(patrol, keys));
  const late = patrols.filter(({ isLate }) => isLate).length;
  const grave = unmatched.filter(({ severity }) => severity === "critical").length;
  const troubles = [
    incidents.length > 0 && count(incidents.length, "open incident"),
    failing.length > 0 && count(failing.length, "failing patrol"),
    unmatched.length > 0 && count(unmatched.length, "unmatched alert") + (grave > 0 ? ` (${grave} critical)` : ""),
    late > 0 && count(late, "late patrol"),
    undelivered > 0 && count(undelivered, "undelivered message"),
  ];
  const title = troubles.filter(Boolean).join(", ") || "No open incident";
  const body = html`<h1>${title}</h1>${incidents.length > 1 && tally(incidents)}
${openIncidents(overview)}
${section("Maintenance", windows.map(windowRow))}
${section("Failing with no incident", failing)}
${section("Firing alerts that no playbook takes", unmatched.slice(0, MAX_UNMATCHED).map(unmatchedRow))}
${unmatched.length > MAX_UNMATCHED && html`<p><a href="/runs?state=unmatched">All unmatched alerts</a></p>`}
${section("Patrols", patrols.map(patrolRow), "No playbook here has checks.")}
${subjects.length > 0 && foldedSnoozeForm(subjects)}
${tokenChart(tokens)}
${section(
  "Latest runs",
  runs.map((run) => runRow(run)),
  "Nothing has run yet.",
)}`;
  return page(title, body, { refreshSeconds: 15, mayReload: true });
}

/** For a browser without scripts, which reloads the overview and would lose what is typed there. */
export function renderSnoozePage(subjects: string[]): string {
  return page(SNOOZE_HEADING, html`<h1>${SNOOZE_HEADING}</h1>${snoozeForm(subjects)}`);
}

function foldedSnoozeForm(subjects: string[]): Markup {
  return html`<div class="actions"><details><summary>${SNOOZE_HEADING}</summary>
<noscript><p>This page reloads itself. <a href="/snoozes">Open the form on its own page.</a></p></noscript>
${snoozeForm(subjects)}</details></div>`;
}

function tally(incidents: IncidentSummary[]): Markup {
  return aside(
    ...SEVERITIES.map((severity) => {
      const { length } = incidents.filter((incident) => incident.severity === severity);
      return length > 0 && html`<a href="/incidents?state=open&severity=${severity}">${length} ${severity}</a>`;
    }),
  );
}

/** One with `report: always` never opens an incident, and one with `open_after` has not yet. */
function failingWithoutIncident({ playbook, recent, targets = [] }: PatrolOverview, open: Set<string>): Markup[] {
  const latest = recent.at(-1);
  const hasIncident = [...open].some((key) => key.startsWith(`${playbook}-`));
  const isUnexplained = latest && latest.health !== "healthy" && !hasIncident;
  const failing = targets.filter(({ key, status }) => status && status.health !== "healthy" && !open.has(key));
  if (failing.length === 0 && isUnexplained) {
    return [html`${badge(latest.health ?? "unknown")} <a href="${runPath(latest.id)}">${playbook}</a>`];
  }
  return failing.flatMap(({ name, status }) => {
    if (!status) return [];
    const reasons = status.failing.map((check) => clip(`${check.name}: ${check.reason}`, 200));
    return html`${badge(status.health)} <a href="${runPath(status.runId, status.target)}">${playbook}${name && ` for ${name}`}</a>${aside(...reasons)}`;
  });
}

function unmatchedRow({ name, severity, runId, at }: UnmatchedAlert): Markup {
  return html`${badge(severity)} <a href="${runPath(runId)}">${clip(name, 200)}</a>${aside(html`last heard ${moment(at)}`)}`;
}

/** A state shows in a cell's height as well as in its colour. */
function patrolRow({ playbook, recent, lastHealthyAt, targets = [], isLate }: PatrolOverview): Markup {
  const cells = recent.map(({ id, createdAt, health = "no result" }) => {
    const label = `${health}, ${secondOf(createdAt)}`;
    return html`<a class="${toneOf(health)}" href="${runPath(id)}" title="${label}" aria-label="${label}"></a>`;
  });
  const [only] = targets.length === 1 && !targets[0]?.name ? targets : [];
  const state = recent.findLast(({ health }) => health)?.health ?? "not run yet";
  const seen = lastHealthyAt ? html`last healthy ${moment(lastHealthyAt)}` : "not yet seen healthy";
  return html`${badge(state)} ${isLate && badge("late")} <a href="/runs?playbook=${encodeURIComponent(playbook)}">${playbook}</a>
${recent.length > 0 && html`<div class="strip">${cells}</div>${aside(seen, only && uptime(only))}`}
${!only && targets.length > 0 && targetList(playbook, targets)}`;
}

function targetList(playbook: string, targets: TargetOverview[]): Markup {
  const list = html`<ul class="targets">${targets.map(targetRow)}</ul>`;
  if (targets.length <= SHOWN_TARGETS) return list;
  const healthy = targets.filter(({ status }) => status?.health === "healthy");
  return html`<details id="targets-${playbook}"><summary>${healthy.length} of ${targets.length} targets are healthy</summary>${list}</details>`;
}

function windowRow(window: MaintenanceWindow): Markup {
  return html`${withTimes(clip(windowSentence(window), 400))}${isSnooze(window) && endSnoozeForm(window)}`;
}

function targetRow(target: TargetOverview): Markup {
  return html`<li>${badge(target.status?.health ?? "not run yet")} ${target.name} <span class="dim">${uptime(target)}</span></li>`;
}

function uptime({ status }: TargetOverview): string | undefined {
  if (!status) return undefined;
  const { share, runs, since } = uptimeOf(status);
  // Rounded down, so that a target which has failed never shows 100%.
  return `${Math.floor(share * 10_000) / 100}% uptime in ${count(runs, "run")} since ${since}`;
}

function tokenChart(tokens: DailyTokens[]): Markup {
  const byDay = new Map<string, number>();
  for (const spent of tokens) byDay.set(spent.day, (byDay.get(spent.day) ?? 0) + spent.tokens);
  const rows = [...byDay].sort(([a], [b]) => b.localeCompare(a));
  if (rows.length === 0) return html``;
  const table = tableOf({ title: "Tokens by day", columns: ["Day (UTC)", "Tokens"], rows, chartColumn: 1 });
  return html`<section><h2>Tokens by day</h2>${table}</section>`;
}
