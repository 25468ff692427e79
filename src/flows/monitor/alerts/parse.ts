import { createHash } from "node:crypto";
import type * as z from "zod";
import { toDotPath } from "zod/v4/core";
import type { Alert, AlertBatch, AlertSource } from "../../../core/alert.ts";
import { isSecretEntry, REDACTED, type Redact } from "../../../core/evidence/redact.ts";
import { clip, oneLine, visible } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import { webAddress } from "../../../core/report/web-address.ts";
import { type SentAlert, type SentBatch, schemaFor, sourceOf } from "./senders.ts";

const MAX_ALERTS = 10_000;
const MAX_NAME_CHARS = 200;
const MAX_LABEL_CHARS = 1000;
const MAX_ANNOTATION_CHARS = 4000;
const MAX_URL_CHARS = 2000;

export type ParsedAlerts =
  | { kind: "alerts"; batch: AlertBatch }
  /** Well formed, but it starts and ends nothing. Its sender should hear success. */
  | { kind: "ignored"; reason: string }
  | { kind: "invalid"; reason: string };

/** Turns a webhook's JSON into redacted alerts. Without `source`, the body's shape decides. */
export function parseAlerts(body: unknown, options: { source?: AlertSource; redact: Redact }): ParsedAlerts {
  const { source = sourceOf(body), redact } = options;
  const parsed = schemaFor(source, body).safeParse(body);
  if (!parsed.success) return { kind: "invalid", reason: oneLine(redact(explain(source, parsed.error)), 400) };
  if ("ignored" in parsed.data) return { kind: "ignored", reason: parsed.data.ignored };
  if (parsed.data.alerts.length === 0) return { kind: "ignored", reason: "The list of alerts is empty." };
  if (parsed.data.alerts.length > MAX_ALERTS) {
    const reason = `There are over ${count(MAX_ALERTS, "alert")} in this request. Send fewer at once.`;
    return { kind: "invalid", reason };
  }
  return { kind: "alerts", batch: toBatch(source, parsed.data, redact) };
}

function explain(source: AlertSource, { issues: [issue] }: z.ZodError): string {
  const place = toDotPath(issue?.path ?? []) || "the body";
  return `This is not a valid ${source} payload. Correct ${place}: ${issue?.message.replace(/^Invalid \w+: /, "")}.`;
}

function toBatch(source: AlertSource, sent: SentBatch, redact: Redact): AlertBatch {
  const alerts = sent.alerts.map((alert) => toAlert(alert, redact));
  const groupLabels = sent.groupLabels ?? {};
  // With no word from the sender, alerts of one name belong together, in whichever request they come.
  const byLabels = Object.keys(groupLabels).length > 0 ? sorted(groupLabels) : sent.alerts[0]?.labels.alertname;
  return {
    source,
    group: digest(sent.group ?? byLabels ?? ""),
    groupLabels: safe(groupLabels, redact, MAX_LABEL_CHARS),
    alerts,
    truncated: sent.truncated ?? 0,
    ...groupingOf(sent),
  };
}

/** A script may borrow Alertmanager's format to send one alert at a time. Alertmanager gives its address, or several. */
function groupingOf({ grouping, group, alerts, truncated }: SentBatch): Pick<AlertBatch, "wholeGroup" | "endedGroup"> {
  if (!grouping) return {};
  const name = digest([grouping.sender, group]).slice(0, 8);
  const hasEnded = grouping.isResolved && !truncated && alerts.every(({ status }) => status === "resolved");
  return {
    wholeGroup: grouping.sender || alerts.length > 1 ? name : undefined,
    endedGroup: hasEnded ? name : undefined,
  };
}

/** Ours for the one that a sender gave. */
export function fingerprintOf(sent: string): string {
  return digest(sent);
}

/** Go writes the year 1 for a time that is not set. */
function timeOf(text = ""): string | undefined {
  const time = Date.parse(text);
  return time > 0 ? new Date(time).toISOString() : undefined;
}

function toAlert(sent: SentAlert, redact: Redact): Alert {
  return {
    // Taken before redaction, which could make two alerts look alike.
    fingerprint: sent.fingerprint ? fingerprintOf(sent.fingerprint) : digest(sorted(sent.labels)),
    status: sent.status,
    labels: { alertname: "Alert", ...safe(sent.labels, redact, MAX_LABEL_CHARS) },
    annotations: safe(sent.annotations, redact, MAX_ANNOTATION_CHARS),
    startsAt: timeOf(sent.startsAt),
    endsAt: sent.status === "resolved" ? timeOf(sent.endsAt) : undefined,
    url: safeLink(sent.url, redact),
  };
}

function safe(labels: Record<string, string>, redact: Redact, maxChars: number): Record<string, string> {
  const clean = (text: string, most: number) => clip(redact(visible(text)), most);
  return Object.fromEntries(
    Object.entries(labels).map(([name, value]) => [
      clean(name, MAX_NAME_CHARS),
      isSecretEntry(name, value) ? REDACTED : clean(value, maxChars),
    ]),
  );
}

/** A link that is relative, huge or holds a secret is dropped, because no part of it would work. */
function safeLink(url: string | undefined, redact: Redact): string | undefined {
  const address = webAddress(url);
  return address && address.length <= MAX_URL_CHARS && redact(address) === address ? address : undefined;
}

function sorted(labels: Record<string, string>): [string, string][] {
  return Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1));
}

function digest(identity: unknown): string {
  return createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 16);
}
