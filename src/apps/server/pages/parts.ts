import { html } from "hono/html";
import type { Table } from "../../../core/report/report.ts";
import { isNumeric } from "../../../core/report/table.ts";
import { webAddress } from "../../../core/report/web-address.ts";
import { secondOf } from "../../../notify/facts.ts";
import { timeOf, WRITTEN_TIME } from "../../../notify/zone.ts";
import { hasFailed, type RunSummary } from "../../../runner/database/run.ts";
import type { Markup } from "./layout.ts";

const TONES = {
  good: ["healthy", "ok", "acted", "resolved", "recovering", "closed", "ended"],
  bad: [
    "failing",
    "failed",
    "refused",
    "timed_out",
    "not_found",
    "open",
    "firing",
    "critical",
    "action failed",
    "not delivered",
  ],
  warn: ["unknown", "stale", "evidence-only", "diagnosed", "warning", "flapping", "late", "awaits approval"],
};

/** The states whose names in a report would mean little to a reader. */
const PLAIN_NAMES: Record<string, string> = {
  "evidence-only": "evidence gathered",
  timed_out: "timed out",
  not_found: "not found",
};

export function toneOf(state = ""): string {
  return Object.entries(TONES).find(([, states]) => states.includes(state))?.[0] ?? "plain";
}

export function badge(state: string): Markup {
  return html`<span class="badge ${toneOf(state)}">${PLAIN_NAMES[state] ?? state}</span>`;
}

export function runBadge(run: RunSummary): Markup {
  return badge(hasFailed(run) ? "failed" : (run.health ?? run.outcome ?? run.status));
}

/** A link when `url` is a web address, and the text alone otherwise. */
export function link(text: string, url: string | undefined): Markup {
  const address = webAddress(url);
  return address ? html`<a href="${address}">${text}</a>` : html`${text}`;
}

/** With a `target`, the page of a patrol shows that target alone. */
export function runPath(id: string, target?: string): string {
  return `/runs/${encodeURIComponent(id)}${target ? `?target=${encodeURIComponent(target)}` : ""}`;
}

export function incidentPath(id: string): string {
  return `/incidents/${encodeURIComponent(id)}`;
}

export function moment(time: number): Markup {
  return html`<time datetime="${new Date(time).toISOString()}">${secondOf(time)}</time>`;
}

/** One of our sentences, with its times marked so that the script shows them in the reader's zone. */
export function withTimes(sentence: string): Markup {
  const parts = sentence.split(WRITTEN_TIME).map((part, index) => {
    const time = index % 2 === 1 ? timeOf(part) : Number.NaN;
    return Number.isNaN(time) ? part : html`<time datetime="${new Date(time).toISOString()}">${part}</time>`;
  });
  return html`${parts}`;
}

export function elapsed(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Small print: the items that are present, with dots between. */
export function aside(...items: (Markup | string | false | undefined)[]): Markup {
  return html`<div class="dim">${items.filter(Boolean).map((item, index) => html`${index > 0 && " · "}${item}`)}</div>`;
}

/** With no rows it shows `whenEmpty`, and with neither it is left out. */
export function section(heading: string, rows: Markup[], whenEmpty?: string): Markup {
  if (rows.length === 0 && !whenEmpty) return html``;
  const list = html`<ul class="rows">${rows.map((row) => html`<li>${row}</li>`)}</ul>`;
  return html`<section><h2>${heading}</h2>${rows.length > 0 ? list : aside(whenEmpty)}</section>`;
}

export function tableOf(table: Table): Markup {
  const { title, columns, rows, chartColumn } = table;
  const align = (column: number) => (isNumeric(table, column) ? "number" : "");
  const values = rows.map((row) => Number(row[chartColumn ?? -1]));
  const bar = (value = 0) =>
    html`<td class="bar"><svg aria-hidden="true"><rect height="100%" width="${(100 * value) / Math.max(1, ...values)}%"/></svg></td>`;
  const body = rows.map((row, index) => {
    const cells = row.map((cell, column) => {
      const content = typeof cell === "object" ? link(cell.text, cell.url) : cell.toLocaleString("en-US");
      return html`<td class="${align(column)}">${content}</td>`;
    });
    return html`<tr>${cells}${chartColumn !== undefined && bar(values[index])}</tr>`;
  });
  const head = columns.map((name, column) => html`<th class="${align(column)}">${name}</th>`);
  return html`<div class="wide"><table aria-label="${title}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}
