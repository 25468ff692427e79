import * as z from "zod";
import type { Severity } from "./severity.ts";

export const ALERT_SOURCES = ["alertmanager", "grafana", "pagerduty", "generic"] as const;
export type AlertSource = (typeof ALERT_SOURCES)[number];

const Labels = z.record(z.string(), z.string());

/** One alert, whoever sent it. Its text is redacted but still untrusted. */
export const Alert = z.object({
  /** The same while it fires and when it resolves. */
  fingerprint: z.string(),
  status: z.enum(["firing", "resolved"]),
  /** Always has `alertname`. */
  labels: Labels,
  annotations: Labels,
  /** In UTC. It tells one spell of firing from the next; a plain JSON sender may leave it out. */
  startsAt: z.string().optional(),
  /** In UTC, once it has resolved. */
  endsAt: z.string().optional(),
  /** Always an absolute http or https address. */
  url: z.string().optional(),
});
export type Alert = z.infer<typeof Alert>;

/** The alerts of one request. They may mix firing and resolved. */
export const AlertBatch = z.object({
  source: z.enum(ALERT_SOURCES),
  /** A digest of the sender's name for this group of alerts. */
  group: z.string(),
  /** The labels that the sender grouped by, for a title. */
  groupLabels: Labels,
  alerts: z.array(Alert),
  /** How many the sender left out. They may be firing, so a batch with any cannot close its group. */
  truncated: z.number(),
  /** Names the group and its sender, if that sender lists the whole group in each request. */
  wholeGroup: z.string().optional(),
  /** The same name, if the sender says that nothing in the group is left to report. */
  endedGroup: z.string().optional(),
});
export type AlertBatch = z.infer<typeof AlertBatch>;

export function severityIn({ labels: { severity, priority, urgency } }: Pick<Alert, "labels">): Severity {
  const word = (severity ?? priority ?? urgency ?? "").trim();
  if (/^(crit(ical)?|page|fatal|emergency|disaster|high|p[01]|sev-?[01])$/i.test(word)) return "critical";
  return /^(info(rmational)?|none|low|p[45])$/i.test(word) ? "info" : "warning";
}
