import { UsageError } from "../../../core/errors.ts";
import { createRedactor } from "../../../core/evidence/redact.ts";
import { inertJson, inertTerminal, oneLine, visible } from "../../../core/report/inert.ts";
import type { Author } from "../../../flows/incidents/handling.ts";
import { byUrgency, type IncidentSummary, summarise } from "../../../flows/incidents/summary.ts";
import { minuteOf } from "../../../notify/facts.ts";
import { inZone } from "../../../notify/zone.ts";
import type { Opening, OpeningFilter } from "../../../runner/database/incidents.ts";
import type { Store } from "../../../runner/database/store.ts";
import { type IncidentCommand, runIncidentCommand } from "../../../runner/incidents/commands.ts";
import { detailOf, type IncidentDetail } from "../../../runner/incidents/details.ts";
import { incidentMarkdown } from "../../../runner/incidents/markdown.ts";
import { windowSentence } from "../../../runner/incidents/wording.ts";
import { findIncident, findIncidents, loginName, withStore } from "../stored.ts";
import { columns } from "../terminal.ts";

interface ShowFlags extends Omit<OpeningFilter, "state"> {
  state: OpeningFilter["state"] | "all";
  json?: boolean;
  markdown?: boolean;
}

export async function showIncidents(id: string | undefined, flags: ShowFlags): Promise<void> {
  if (flags.markdown && !id) throw new UsageError("--markdown shows one incident. Give its id.");
  process.stdout.write(await withStore((store) => (id ? show(store, id, flags) : list(store, flags))));
}

export async function changeIncidents(name: string, given: Omit<IncidentCommand, "by"> & Partial<Author>) {
  await withStore(async (store) =>
    changeEach(store, await findIncidents(store, name), { ...given, ...authorOf(given) }),
  );
}

export async function changeEach(store: Store, openings: Opening[], command: IncidentCommand): Promise<void> {
  for (const opening of openings) {
    const refusal = await runIncidentCommand(store, opening, command);
    if (refusal) throw new UsageError(refusal);
    const { snoozedUntil } = summarise((await store.incidents.opening(opening.id)) ?? opening);
    const snoozed = snoozedUntil ? `Snoozed until ${minuteOf(snoozedUntil)}` : "No longer snoozed";
    const results = { ack: "Acknowledged", snooze: snoozed, resolve: "Resolved", notes: "Noted", renew: "Proposed" };
    print(`${results[command.kind]}: ${opening.title}`);
  }
}

export function authorOf({ by, note }: Partial<Author>): Author {
  const safe = (text: string) => createRedactor(process.env)(visible(text.trim()));
  return { by: oneLine(safe(by || loginName()), 100), note: note && safe(note) };
}

export function print(line: string): void {
  process.stdout.write(`${inZone(inertTerminal(line))}\n`);
}

async function show(store: Store, name: string, { json, markdown }: ShowFlags): Promise<string> {
  const detail = (await detailOf(store, (await findIncident(store, name)).id)) as IncidentDetail;
  return json ? `${inertJson(detail, 2)}\n` : inertTerminal(incidentMarkdown(detail, { isPlain: !markdown }));
}

async function list({ incidents, snoozes }: Store, { state, json, ...filter }: ShowFlags): Promise<string> {
  const openings = await incidents.openings({ ...filter, state: state === "all" ? undefined : state });
  const found = openings.map((opening) => summarise(opening));
  if (state === "open") found.sort(byUrgency);
  if (json) return `${inertJson(found, 2)}\n`;
  const sentences = (await snoozes.list()).map((snooze) => `${inZone(inertTerminal(windowSentence(snooze)))}\n`);
  const snoozed = sentences.join("");
  if (found.length === 0)
    return (
      (state === "open" ? "No open incident. --state closed lists past ones.\n" : "No incident matches.\n") + snoozed
    );
  const more = found.length === filter.limit ? `These are the newest ${filter.limit}. Raise --limit for more.\n` : "";
  return columns([["INCIDENT", "SEVERITY", "STATE", "SINCE", "TITLE"], ...found.map(rowOf)]) + more + snoozed;
}

function rowOf({ id, severity, state, conditions, since, title }: IncidentSummary): string[] {
  return [id, severity, conditions.join(", ") || state, inZone(minuteOf(since)), title];
}
