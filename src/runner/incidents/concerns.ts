import { commandLine } from "../../core/report/phrases.ts";
import { type MaintenanceWindow, windowOver } from "../../flows/incidents/policy.ts";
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

type Known = Pick<IncidentDetail, "playbook" | "target" | "state" | "plan" | "actingRunId" | "timeline">;

export function concernsOf(incident: Known, windows: MaintenanceWindow[]): Concern[] {
  const { state, plan, actingRunId, timeline } = incident;
  const latest = new Map(timeline.flatMap((entry) => (entry.attempt ? [[entry.attempt.task, entry]] : [])));
  const failed = [...latest.values()].filter(({ attempt }) => attempt?.hasFailed);
  const concerns: Concern[] = failed
    .filter(({ type }) => type === "message")
    .map(({ text }) => ({ label: "not delivered", text }));
  if (state === "closed") return concerns;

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
