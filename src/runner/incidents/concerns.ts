import { commandLine } from "../../core/report/phrases.ts";
import { type MaintenanceWindow, windowOver } from "../../flows/incidents/policy.ts";
import { kindOf } from "../../notify/destinations.ts";
import type { StuckThread } from "../database/outbox.ts";
import type { IncidentDetail } from "./details.ts";
import { windowSentence } from "./wording.ts";

/** Something about an incident that its reader must not have to find in the timeline. */
export interface Concern {
  /** A word or two, for a list. */
  label: string;
  text: string;
  runId?: string;
  isPlan?: boolean;
}

type Known = Pick<IncidentDetail, "key" | "playbook" | "target" | "state" | "plan" | "actingRunId" | "timeline">;

/** What may keep people from hearing of any incident. */
export interface Hindrances {
  /** The maintenance windows that are open, and the snoozes that are open or to come. */
  windows?: MaintenanceWindow[];
  stuck?: StuckThread[];
}

export function concernsOf(incident: Known, { windows = [], stuck = [] }: Hindrances): Concern[] {
  const { state, plan, actingRunId, timeline } = incident;
  const latest = new Map(timeline.flatMap((entry) => (entry.attempt ? [[entry.attempt.task, entry]] : [])));
  const failed = [...latest.values()].filter(({ attempt }) => attempt?.hasFailed);
  const concerns: Concern[] = failed
    .filter(({ type }) => type === "message")
    .map(({ text }) => ({ label: "not delivered", text }));
  if (state === "closed") return concerns;

  for (const { sink } of stuck.filter((thread) => thread.incident === incident.key)) {
    const text = `Its news waits behind an earlier message that ${kindOf(sink)} has not taken.`;
    if (!latest.get(sink)?.attempt?.hasFailed) concerns.push({ label: "not delivered", text });
  }
  const action = failed.find(({ type }) => type === "action");
  if (actingRunId) concerns.push({ label: "acting", text: "An approved action is under way.", runId: actingRunId });
  else if (action) concerns.push({ label: "action failed", text: action.text, runId: action.runId });
  if (plan) {
    const label = Date.now() > plan.expiresAt ? "plan expired" : "awaits approval";
    concerns.push({ label, text: `Proposed, not run: ${commandLine(plan.argv)}`, isPlan: true });
  }
  const window = windowOver(incident, windows);
  if (window) concerns.push({ label: "maintenance", text: `Nobody is told. ${windowSentence(window)}` });
  return concerns;
}
