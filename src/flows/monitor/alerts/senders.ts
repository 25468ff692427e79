import * as z from "zod";
import { Alert, type AlertSource } from "../../../core/alert.ts";

/** A request in our terms, as its sender wrote it: nothing is redacted or cut yet. */
export type Sent = { ignored: string } | SentBatch;

export interface SentBatch {
  group?: string;
  groupLabels?: Record<string, string>;
  alerts: SentAlert[];
  truncated?: number;
  /** From a sender that reports alerts by the group. */
  grouping?: { sender?: string; isResolved: boolean };
}

export type SentAlert = Omit<Alert, "fingerprint"> & { fingerprint?: string };

/** Go writes null for an empty map or text. */
const Text = z
  .string()
  .nullish()
  .transform((text) => text || undefined);

const Scalar = z.union([z.string(), z.number(), z.boolean()], "expected a string, a number or a boolean");

const Labels = z
  .record(z.string(), Scalar.nullable())
  .nullish()
  .transform((labels) => withValues(labels ?? {}));

const Status = z.string().toLowerCase().pipe(Alert.shape.status);

const PrometheusAlert = z.object({
  status: Status.optional(),
  labels: z.record(z.string(), Scalar.nullable()).transform(withValues),
  annotations: Labels,
  startsAt: Text,
  endsAt: Text,
  generatorURL: Text,
  fingerprint: Text,
  /** Grafana's readings at the time. */
  valueString: Text,
  dashboardURL: Text,
});

/** Grafana sends Alertmanager's shape with more fields. */
const Alertmanager = z
  .object({
    status: Status.default("firing"),
    groupKey: Text,
    externalURL: Text,
    groupLabels: Labels,
    truncatedAlerts: z.int().nonnegative().nullish(),
    alerts: z.array(PrometheusAlert),
  })
  .transform(
    (body): Sent => ({
      group: body.groupKey,
      groupLabels: body.groupLabels,
      truncated: body.truncatedAlerts ?? 0,
      grouping: body.groupKey ? { sender: body.externalURL, isResolved: body.status === "resolved" } : undefined,
      alerts: body.alerts.map(({ status, annotations, generatorURL, valueString, dashboardURL, ...alert }) => ({
        ...alert,
        status: status ?? body.status,
        annotations: { ...withValues({ values: valueString, dashboard_url: dashboardURL }), ...annotations },
        url: generatorURL,
      })),
    }),
  );

const Reference = z.object({ summary: Text }).nullish();

const PagerDutyIncident = z.object({
  id: z.string().min(1),
  title: z.string(),
  html_url: Text,
  created_at: Text,
  reopened_at: Text,
  urgency: Text,
  service: Reference,
  priority: Reference,
});

const PAGERDUTY_EVENTS = ["incident.triggered", "incident.reopened", "incident.resolved"];

const PagerDuty = z
  .object({ event: z.object({ event_type: z.string(), data: z.unknown().optional() }) })
  // Events of other types carry data of other shapes.
  .transform(({ event }): unknown => (PAGERDUTY_EVENTS.includes(event.event_type) ? { event } : {}))
  .pipe(z.object({ event: z.object({ event_type: z.string(), data: PagerDutyIncident }).optional() }))
  .transform(({ event }): Sent => {
    if (!event) return { ignored: `Only ${PAGERDUTY_EVENTS.join(", ")} start or end an incident.` };
    const { id, title, service, priority, urgency, html_url, created_at, reopened_at } = event.data;
    const alert: SentAlert = {
      fingerprint: id,
      status: event.event_type === "incident.resolved" ? "resolved" : "firing",
      labels: withValues({ alertname: title, service: service?.summary, priority: priority?.summary, urgency }),
      annotations: { summary: title },
      startsAt: reopened_at ?? created_at,
      url: html_url,
    };
    return { group: id, alerts: [alert] };
  });

const GenericAlert = z
  .object({
    id: Scalar.nullish(),
    title: Text,
    description: Text,
    status: Status.default("firing"),
    labels: Labels,
    annotations: Labels,
    startsAt: Text,
    url: Text,
  })
  .refine(({ title, labels }) => title ?? labels.alertname, 'expected a "title", or "labels" with an "alertname"')
  .transform(
    ({ id, title, description, labels, annotations, ...alert }): SentAlert => ({
      ...alert,
      fingerprint: id?.toString(),
      labels: { ...withValues({ alertname: title }), ...labels },
      annotations: { ...withValues({ summary: title, description }), ...annotations },
    }),
  );

const GenericBatch = z.object({ group: Text, alerts: z.array(GenericAlert) });

const GenericSingle = GenericAlert.transform((alert): Sent => ({ alerts: [alert] }));

/** Plain JSON is one alert or a list. Choosing here, and not with a union, lets an error name the field at fault. */
export function schemaFor(source: AlertSource, body: unknown): z.ZodType<Sent> {
  if (source === "generic") return has(body, "alerts") ? GenericBatch : GenericSingle;
  return source === "pagerduty" ? PagerDuty : Alertmanager;
}

/** For a body that came by no route of its own, such as a `repository_dispatch`. */
export function sourceOf(body: unknown): AlertSource {
  if (has(body, "event") && has(body.event, "event_type")) return "pagerduty";
  if (!has(body, "alerts") || !(has(body, "groupKey") || has(body, "receiver"))) return "generic";
  return has(body, "orgId") ? "grafana" : "alertmanager";
}

function has<Key extends string>(value: unknown, key: Key): value is Record<Key, unknown> {
  return typeof value === "object" && value !== null && key in value;
}

/** To Prometheus, an empty label and a missing one are the same. */
function withValues(labels: Record<string, string | number | boolean | null | undefined>): Record<string, string> {
  const entries = Object.entries(labels).map(([name, value]) => [name, String(value ?? "")]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}
