// Real Prometheus and Alertmanager, whose "resolved" does not always mean that anything has recovered.
import { expect, it } from "vitest";
import { freePort, runPrometheus, startAlertmanager } from "../support/daemons.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";
import { startServe } from "../support/serve.ts";

const WATCHDOG = { alert: "Watchdog", expr: "vector(1)", labels: { severity: "none" } };
const diskFull = (expr = "vector(1)") => ({ alert: "DiskFull", expr, labels: { severity: "critical" } });

async function start() {
  const [chat, pager, port] = [await startReceiver(), await startReceiver(), await freePort()];
  const AGENT_REACH_TOKEN = "the-server-token";
  const http_config = { authorization: { credentials: AGENT_REACH_TOKEN } };
  const address = await startAlertmanager({ url: `http://127.0.0.1:${port}/alerts/alertmanager`, http_config });
  const notify = [{ webhook: { url: chat.url } }, { pagerduty: { key: "routing-key", url: pager.url } }];
  const cwd = scratch({ "ops.yml": JSON.stringify({ on: { alert: { alertname: "*" } }, notify }) });
  const env = { AGENT_REACH_TOKEN, AGENT_REACH_ALERTMANAGER_URL: `http://${address}` };
  const server = await startServe(["ops.yml"], { cwd, env, port });
  const told = () => chat.requests.map(({ body }) => `${body.event} ${body.report.title.replace(/, after .*/, "")}`);
  const config = { alerting: { alertmanagers: [{ static_configs: [{ targets: [address] }] }] } };
  return {
    ...{ server, address, told },
    hears: (message) => expect.poll(told, { timeout: 70_000 }).toContain(message),
    resolved: () => pager.requests.filter(({ body }) => body.event_action === "resolve"),
    prometheus: (...rules) => runPrometheus(config, rules),
  };
}

it("says that monitoring is down when Prometheus is killed during an outage, and resolves nothing", async () => {
  const { prometheus, hears, told, resolved } = await start();
  const { kill } = await prometheus(WATCHDOG, diskFull());
  await hears("opened DiskFull");
  await kill();
  await hears("stale DiskFull");
  expect(told()).toEqual(["opened DiskFull", "opened Monitoring is down", "stale DiskFull"]);
  expect(resolved()).toEqual([]);

  await prometheus(WATCHDOG, diskFull(`vector(time()) < ${Math.round(Date.now() / 1000) + 30}`));
  await hears("recovered DiskFull");
  expect(told().slice(3).sort()).toEqual(["recovered DiskFull", "recovered Monitoring", "reopened DiskFull"]);
});

it("learns of a silence from Alertmanager", async () => {
  const { prometheus, hears, server, address } = await start();
  await prometheus(WATCHDOG, diskFull());
  await hears("opened DiskFull");
  const silence = {
    matchers: [{ name: "alertname", value: "DiskFull", isRegex: false }],
    ...{ startsAt: new Date(), endsAt: new Date(Date.now() + 3_600_000), createdBy: "maintainer", comment: "known" },
  };
  const headers = { "content-type": "application/json" };
  await fetch(`http://${address}/api/v2/silences`, { method: "POST", headers, body: JSON.stringify(silence) });
  const [{ id }] = await server.get("/api/incidents");
  const timeline = async () => (await server.get(`/api/incidents/${id}`)).timeline.map(({ type }) => type);
  await expect.poll(timeline, { timeout: 60_000 }).toContain("silenced");
});
