/** A body in the shape that Alertmanager sends, with one alert for each entry of `alerts`. */
export function alertmanagerBody({ name = "DiskFull", status = "firing", alerts = [{}], ...fields } = {}) {
  return {
    version: "4",
    receiver: "agent-reach",
    status,
    groupKey: `{}:{alertname="${name}"}`,
    groupLabels: { alertname: name },
    truncatedAlerts: 0,
    alerts: alerts.map(({ labels, ...alert }) => ({
      status,
      labels: { alertname: name, ...labels },
      annotations: { summary: "The disk is nearly full" },
      startsAt: "2026-03-01T10:00:00Z",
      endsAt: "0001-01-01T00:00:00Z",
      generatorURL: "http://prometheus.example.com/graph",
      ...alert,
    })),
    ...fields,
  };
}

/** What the Test button of a Grafana contact point sends. */
export function grafanaTestBody() {
  const alerts = [{ generatorURL: "?orgId=1", values: null, valueString: "[ metric='foo' value=10 ]" }];
  return alertmanagerBody({ name: "TestAlert", alerts, version: "1", orgId: 1, state: "alerting" });
}

export function pagerDutyBody(type = "incident.triggered", data = {}) {
  const incident = {
    id: "Q1",
    title: "Checkout is slow",
    html_url: "https://acme.pagerduty.com/incidents/Q1",
    created_at: "2026-03-01T10:00:00Z",
    urgency: "high",
    service: { summary: "shop" },
    priority: null,
  };
  return { event: { id: "01", event_type: type, agent: null, data: { ...incident, ...data } } };
}
