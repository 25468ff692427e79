import { isSnooze, type MaintenanceWindow } from "../../flows/incidents/policy.ts";
import { minuteOf } from "../../notify/facts.ts";
import { nameOfSubject } from "./snoozes.ts";

export function windowSentence(window: MaintenanceWindow): string {
  const span = `${window.from > Date.now() ? `from ${minuteOf(window.from)} ` : ""}until ${minuteOf(window.until)}`;
  if (!isSnooze(window)) return `${window.playbook} is in a maintenance window ${span}.`;
  return `${window.by} has snoozed ${nameOfSubject(window)} ${span}${window.note ? `: ${window.note}` : "."}`;
}
