import { expect, it } from "vitest";
import { findingOf } from "../../../src/flows/monitor/alert-evidence.ts";
import { alertmanagerBody } from "../../support/alerts.ts";
import { startReceiver } from "../../support/receiver.ts";
import { scratch } from "../../support/scratch.ts";
import { eventually, startServe } from "../../support/serve.ts";

const many = (amount) => Object.fromEntries(Array.from({ length: amount }, (_, at) => [`label_${at}`, `v${at}`]));

it("tells of an alert with 8,000 labels, routed by its last one, and refuses 10,001 alerts", async () => {
  const chat = await startReceiver();
  const playbook = { on: { alert: { label_7999: "v7999" } }, notify: [{ slack: { url: "${{ env.HOOK }}" } }] };
  const cwd = scratch({ "wide.yml": JSON.stringify(playbook) });
  const server = await startServe(["wide.yml"], { cwd, env: { HOOK: chat.url } });

  const alerts = [{ labels: { ...many(8000), severity: "critical" }, annotations: many(8000) }];
  const { body } = await server.post("/alerts/alertmanager", alertmanagerBody({ alerts, groupLabels: many(8000) }));
  const [stored] = (await server.finished(body.runs[0])).alerts;
  expect(stored.labels.severity).toBe("critical");
  expect(stored.annotations.left_out).toBe("7,801 labels and 7,800 annotations");
  await eventually(() => chat.requests.length === 1);

  const refused = await server.post("/alerts/generic", { alerts: Array(10_001).fill({ title: "Down" }) });
  expect(refused).toMatchObject({ status: 400, body: { error: expect.stringContaining("Send fewer") } });
});

it("reads the labels of an uncut alert, as an earlier release queued it, a fixed number of times", () => {
  let readings = 0;
  const labels = new Proxy(
    { alertname: "Wide", ...many(500) },
    { ownKeys: (target) => ++readings && Reflect.ownKeys(target) },
  );
  const alert = { fingerprint: "a", status: "firing", labels, annotations: {} };
  findingOf("Wide", { members: [], recovered: [], links: [], failing: 1, since: 0 }, [alert]);
  expect(readings).toBeLessThan(5);
});
