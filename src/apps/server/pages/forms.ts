import { html } from "hono/html";
import { commandLine } from "../../../core/report/phrases.ts";
import type { Snooze } from "../../../flows/incidents/policy.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import type { IncidentDetail } from "../../../runner/incidents/details.ts";
import type { Markup } from "./layout.ts";
import { aside, incidentPath, link, moment } from "./parts.ts";

const SNOOZES = { "30m": "30 minutes", "2h": "2 hours", "8h": "8 hours", "1d": "1 day", "7d": "7 days" };

const LENGTHS = Object.entries(SNOOZES).map(([value, words]) => html`<option value="${value}">${words}</option>`);
const LENGTH_FIELD = html`<label>For <select name="duration">${LENGTHS}</select></label>`;
const REASON_FIELD = html`<label>Reason <input name="note" maxlength="4000"></label>`;

/** The script knows a form by its id, and leaves one that is in use as it is. */
function form(path: string, fields: Markup, id = path): Markup {
  return html`<form id="${id}" method="post" action="${path}">${fields}</form>`;
}

function folded(summary: string, path: string, fields: Markup): Markup {
  return html`<details><summary>${summary}</summary>${form(path, fields)}</details>`;
}

/** What someone who has just been woken needs. These come before the evidence. */
export function firstActions({ id, state, acknowledged, snoozedUntil }: IncidentDetail): Markup | undefined {
  if (state === "closed") return undefined;
  const path = incidentPath(id);
  const end = html`<input type="hidden" name="duration" value="0s"><button>End the snooze</button>`;
  return html`<section class="actions" aria-label="Actions">
${!acknowledged && form(`${path}/ack`, html`<button class="primary">Acknowledge</button>`)}
${snoozedUntil !== undefined && form(`${path}/snooze`, end, "end-snooze")}
${folded("Snooze", `${path}/snooze`, html`${LENGTH_FIELD}${REASON_FIELD}<button>Snooze</button>`)}
</section>`;
}

export function otherActions({ id, state, kind }: IncidentDetail, can: { patrol: boolean; ask: boolean }): Markup {
  const [path, isOpen] = [incidentPath(id), state === "open"];
  return html`<section class="actions" aria-label="More actions">
${isOpen && can.patrol && kind === "patrol" && form(`${path}/patrol`, html`<button>Run the patrol now</button>`)}
${isOpen && folded("Resolve", `${path}/resolve`, html`${REASON_FIELD}<button>Resolve</button>${aside("Whatever still fails will open it again.")}`)}
${folded("Add a note", `${path}/notes`, html`<label class="long">Note <textarea name="note" maxlength="4000" required></textarea></label><button>Add the note</button>`)}
${can.ask && folded("Ask", `${path}/ask`, html`<label>Question <input name="request" maxlength="10000" required></label><button>Ask</button>`)}
</section>`;
}

/** `names` are playbooks and targets. The script puts the reader's zone in place of UTC. */
export function snoozeForm(names: string[]): Markup {
  const fields = html`<label>What <select name="name">${names.map((name) => html`<option>${name}</option>`)}</select></label>
<label class="long">Starting (now, if empty) <input type="datetime-local" name="at"></label>
<label>Time zone <input name="zone" value="UTC" required></label>
${LENGTH_FIELD}${REASON_FIELD}<button>Snooze</button>
${aside("Checks go on, and nobody is told of anything, even if it is critical. Afterwards people hear of what still fails.")}`;
  return form("/snoozes", fields);
}

export function endSnoozeForm({ id, from }: Snooze): Markup {
  return form(
    `/snoozes/${id}/end`,
    html`<button>${from > Date.now() ? "Cancel the snooze" : "End the snooze"}</button>`,
  );
}

/** The form carries the plan's id, so it approves the command that was shown and no later one. */
export function approvalForm({ id, plan, issueUrl }: IncidentDetail, playbook?: Playbook): Markup | undefined {
  if (!plan) return undefined;
  const path = incidentPath(id);
  const names = playbook?.approvers.map(({ name }) => name) ?? [];
  const way =
    Date.now() > plan.expiresAt
      ? html`<p>It expired at ${moment(plan.expiresAt)}.</p><form method="post" action="${path}/renew"><button>Propose it again</button></form>`
      : names.length > 0
        ? html`<form id="approve-${plan.id}" method="post" action="${path}/approve"><input type="hidden" name="plan" value="${plan.id}">
<label>Your approver's credential <input type="password" name="credential" autocomplete="off" required></label><button class="primary">Approve and run once</button></form>
${aside(`Approvers: ${names.join(", ")}`, html`until ${moment(plan.expiresAt)}`)}`
        : issueUrl
          ? html`<p>To run it, add the label <code>agent:approve</code> to ${link("its issue", issueUrl)} before ${moment(plan.expiresAt)}.</p>`
          : html`<p>Nobody can approve it here until the playbook names its <code>approvers</code>.</p>`;
  return html`<section class="finding" id="plan"><h2>Proposed, not run</h2><p><code>${commandLine(plan.argv)}</code></p>${way}</section>`;
}

/** A list's filters. `choices` holds those that are chosen from a menu. */
export function filterForm(
  path: string,
  query: Record<string, string>,
  choices: Record<string, readonly string[]>,
): Markup {
  const menus = Object.entries(choices).map(([name, values]) => {
    const options = [...new Set([...values, query[name] ?? ""])]
      .filter(Boolean)
      .map((value) => html`<option${value === query[name] && " selected"}>${value}</option>`);
    return html`<label>${name} <select name="${name}"><option value="">any</option>${options}</select></label>`;
  });
  return html`<form class="filters" action="${path}" role="search">${menus}
${query.incident && html`<input type="hidden" name="incident" value="${query.incident}">`}
<label>text <input type="search" name="text" value="${query.text}"></label><button>Filter</button></form>`;
}
