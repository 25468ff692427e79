import type { Alert } from "../../../core/alert.ts";
import { count } from "../../../core/report/phrases.ts";

const MAX_ENTRIES = 200;

/** We read these ourselves, so they stay wherever the sender put them. */
const WELL_KNOWN = new Set([
  ...["alertname", "severity", "priority", "urgency"],
  ...["instance", "host", "node", "job", "cluster", "namespace", "pod", "container", "service", "mountpoint", "device"],
  ...["summary", "description", "message", "runbook_url", "runbook", "dashboard_url", "dashboard"],
]);

/** Cuts an alert that has far too many labels or annotations, and says so. Refusing it would lose the outage. */
export function trimAlert(alert: Alert): Alert {
  const labels = trimEntries(alert.labels);
  const annotations = trimEntries(alert.annotations);
  if (labels.leftOut + annotations.leftOut === 0) return alert;
  const note = `${count(labels.leftOut, "label")} and ${count(annotations.leftOut, "annotation")}`;
  return { ...alert, labels: labels.kept, annotations: { left_out: note, ...annotations.kept } };
}

function trimEntries(all: Record<string, string>): { kept: Record<string, string>; leftOut: number } {
  const entries = Object.entries(all);
  const kept = entries.filter(([name], index) => index < MAX_ENTRIES || WELL_KNOWN.has(name));
  return { kept: Object.fromEntries(kept), leftOut: entries.length - kept.length };
}
