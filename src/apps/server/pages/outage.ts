import { html } from "hono/html";
import type { Neighbour } from "../../../notify/notice.ts";
import type { IncidentDetail } from "../../../runner/incidents/details.ts";
import type { Markup } from "./layout.ts";
import { aside, badge, incidentPath, section } from "./parts.ts";

export function causeNotice({ outage }: IncidentDetail): Markup | undefined {
  if (!outage?.cause) return undefined;
  const { id, title, reason, isOver } = outage.cause;
  return html`<p class="notice">Part of the outage <a href="${incidentPath(id)}">${title}</a>${isOver && ", which has closed"}: ${reason}.</p>`;
}

/** The incidents that have joined this one, and those that only fail at the same time. */
export function neighbours({ outage }: IncidentDetail): Markup | undefined {
  if (!outage) return undefined;
  const more = html`<p><a href="/">The front page has more.</a></p>`;
  return html`${section("In this outage", outage.parts.map(neighbourRow))}${outage.hasMoreParts && more}
${section("Also failing now", outage.alsoFailing.map(neighbourRow))}${outage.hasMoreFailing && more}`;
}

function neighbourRow({ id, title, severity, isOver, reason }: Neighbour): Markup {
  return html`${badge(isOver ? "closed" : severity)} <a href="${incidentPath(id)}">${title}</a>${reason && aside(reason)}`;
}
