import type { Report } from "../../core/report/report.ts";
import type { RunContext } from "../../core/run/context.ts";
import { minuteOf } from "../../notify/facts.ts";
import { isBad } from "../../tools/checks/run.ts";
import { isAwaitingProof, isUntold } from "./member.ts";
import { partLine } from "./outage/wording.ts";
import type { Outbox } from "./outbox.ts";
import { isSnooze, type MaintenanceWindow } from "./policy.ts";
import { firingIn, type IncidentRecord } from "./record.ts";

/** Why a run that saw a failure had nothing to explain. */
export function whyQuiet(record: IncidentRecord, window?: MaintenanceWindow): string {
  const { status, told, snoozedUntil = 0, streak, openedAt } = record.incident;
  const firing = firingIn(record);
  if (snoozedUntil > Date.now()) return `Nobody was told: the incident is snoozed until ${minuteOf(snoozedUntil)}.`;
  if (status === "closed") return `Nobody was told: this is failure ${streak} in a row, too few to open an incident.`;
  if (firing.length > 0 && firing.every(isAwaitingProof))
    return "Its sender has resolved it. That counts once the sender's Watchdog shows that it was alive.";
  if (told?.status !== status || firing.some(isUntold)) return whyMuted(window);
  if (record.partOf?.page) return `${partLine(record)} It has no page of its own.`;
  const state = firing.some(({ flapping }) => flapping)
    ? "it is flapping"
    : isChanging(record)
      ? "this change is too new to count"
      : "nothing is new";
  return `The incident has been open since ${minuteOf(openedAt)}, and ${state}.`;
}

export function whyMuted(window: MaintenanceWindow | undefined): string {
  return window && isSnooze(window)
    ? `Nobody was told: ${window.by} has snoozed it until ${minuteOf(window.until)}.`
    : "Nobody was told: a maintenance window is open.";
}

/** Something fails that has not yet done so often enough to count. */
export function isChanging({ members }: IncidentRecord): boolean {
  return Object.values(members).some((member) => member.kind === "check" && !member.firing && member.streak > 0);
}

/** The report once its notices have gone. A run that could not tell people does not end green. */
export async function afterDelivery(context: RunContext, outbox: Outbox, report: Report): Promise<Report> {
  const problems = (await outbox.flush()).map(context.redact);
  const warnings = [...new Set([...report.warnings, ...[...context.warnings].map(context.redact)])];
  if (problems.length === 0) return { ...report, warnings };
  if (report.checks.some(isBad)) return { ...report, warnings: [...warnings, ...problems] };
  return { ...report, warnings, outcome: "failed", reason: problems.join(" ") };
}
