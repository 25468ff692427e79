import { html } from "hono/html";
import type { Line } from "../../../core/evidence/source.ts";
import { clip } from "../../../core/report/inert.ts";
import { commandLine, count, placeOf } from "../../../core/report/phrases.ts";
import type { CommandCall, Quote } from "../../../core/report/report.ts";
import type { RunEvent, Shown } from "../../../core/run/events.ts";
import type { Markup } from "./layout.ts";
import { aside, badge, elapsed, link } from "./parts.ts";

/** What the run did, in order, with the lines that its report cites marked where they were seen. */
export function timeline(events: RunEvent[], quotes: Quote[]): Markup {
  const entries = events.flatMap((event) => entry(event, quotes) ?? []);
  if (entries.length === 0) return html``;
  return html`<section><h2>Timeline</h2><ol class="timeline">${entries.map((item) => html`<li>${item}</li>`)}</ol></section>`;
}

export function quotation(quote: Quote, isMarked: (line: Line) => boolean): Markup {
  const lines = quote.text.split("\n").map((text, index) => ({ number: quote.line + index, text }));
  return html`<figure><figcaption>${link(placeOf(quote), quote.url)}</figcaption>${numbered(lines, isMarked)}</figure>`;
}

function numbered(lines: Line[], isCited: (line: Line) => boolean): Markup {
  const rows = lines.map((line, index) => {
    const gap = index > 0 && lines[index - 1]?.number !== line.number - 1 ? "after-gap" : "";
    return isCited(line)
      ? html`<mark class="${gap}" data-line="${line.number}">${line.text}</mark>`
      : html`<div class="${gap}" data-line="${line.number}">${line.text}</div>`;
  });
  return html`<div class="lines">${rows}</div>`;
}

function entry(event: RunEvent, quotes: Quote[]): Markup | undefined {
  switch (event.type) {
    case "step":
      return html`${event.text}`;
    case "command":
      return command(event.call);
    case "brief":
      return html`Evidence${event.exhibits.map((shown) => shownSource(shown, quotes))}`;
    case "tool":
      return html`Result of <code>${event.name}</code>
${aside(html`<code>${clip(JSON.stringify(event.arguments ?? {}), 500)}</code>`, event.note)}
${event.shown.map((shown) => shownSource(shown, quotes))}`;
    case "reply": {
      const names = event.calls.map(({ name }) => name).join(", ");
      const cost = `${count(event.inputTokens, "token")} in, ${event.outputTokens.toLocaleString("en-US")} out`;
      return html`The model ${names ? `asked for ${names}` : "answered"}${aside(cost, elapsed(event.durationMs))}`;
    }
    default:
      return undefined;
  }
}

function command({ name, argv, status, exitCode, reason, durationMs }: CommandCall): Markup {
  return html`${badge(status)} <code>${argv ? commandLine(argv) : name}</code>
${aside(reason, Boolean(exitCode) && `exit code ${exitCode}`, status !== "refused" && elapsed(durationMs))}`;
}

function shownSource({ source, lines }: Shown, quotes: Quote[]): Markup {
  // Two calls of one command can share a name, so the text must match too.
  const isCited = ({ number, text }: Line) =>
    quotes.some((quote) => quote.source === source && quote.text.split("\n")[number - quote.line] === text);
  const cited = lines.filter(isCited).length;
  const size = count(lines.length, "line") + (cited > 0 ? `, ${cited} cited` : "");
  return html`<details${cited > 0 && " open"}><summary>${source} <span class="dim">${size}</span></summary>${numbered(lines, isCited)}</details>`;
}
