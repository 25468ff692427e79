// Against a stand-in that answers in Prometheus's documented format. test/real has the real server.
import { expect, it } from "vitest";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { runChecks } from "../../src/tools/checks/run.ts";
import { createExecutor } from "../../src/tools/executor.ts";
import { runContext } from "../support/context.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";

const HISTOGRAM = { count: "7", sum: "3.5", buckets: [[0, "0.25", "0.5", "7"]] };
const success = (data, more = {}) => ({ body: JSON.stringify({ status: "success", data, ...more }) });
const vector = (...result) => ({ resultType: "vector", result });

async function prometheus(reply, labels) {
  const context = runContext({ env: { PROMETHEUS_URL: (await startReceiver(reply)).url }, cwd: scratch() });
  return createExecutor(context, await loadPlaybook("prometheus", context), { labels });
}

it("shows a native histogram, and does not judge it as a number", async () => {
  const metric = { __name__: "latency" };
  const { call } = await prometheus(({ query }) =>
    query.step
      ? success({ result: [{ metric, values: [[60, "1"]], histograms: [[0, HISTOGRAM]] }] })
      : success(vector({ metric, histogram: [0, HISTOGRAM] })),
  );
  const shown = "histogram with count 7, sum 3.5, 0.25 to 0.5: 7";
  const values = { query: "latency" };
  expect((await call("prometheus_query", values)).stdout).toBe(`latency{} ${shown}\n`);
  expect((await call("prometheus_history", values)).stdout).toBe(
    `latency{}\n  1970-01-01T00:00:00Z ${shown}\n  1970-01-01T00:01:00Z 1\n`,
  );
  expect((await call("prometheus_value", values)).reason).toContain("histogram_quantile()");
});

it.each([
  { value: "1", more: {}, state: "healthy" },
  { value: "1", more: { warnings: ["store eu is unreachable"] }, state: "unknown" },
  { value: "9", more: { warnings: ["store eu is unreachable"] }, state: "failing" },
  { value: "1", more: { warnings: ["PromQL info: metric might not be a counter"], infos: ["x"] }, state: "healthy" },
  { value: "1", more: { status: "error", error: "query timed out" }, state: "unknown" },
])("$value with $more is $state", async ({ value, more, state }) => {
  const executor = await prometheus(success(vector({ metric: {}, value: [0, value] }), more));
  const check = { call: "prometheus_value", with: { query: "errors" }, needs: [], expect: { below: 5 } };
  expect(await runChecks(executor, { check }, { env: {} })).toMatchObject([{ state }]);
});

it.each([
  { labels: { severity: "critical", team: "db" }, queries: ["db > 95"] },
  { labels: { severity: "critical", team: "web" }, queries: ["web > 95"] },
  { labels: { severity: "warning", team: "db" }, queries: ["any > 80"] },
  { labels: { severity: "critical", team: "gone" }, queries: ["db > 95", "web > 95"] },
])("among rules of one name, $labels is of $queries", async ({ labels, queries }) => {
  const rule = (query, severity, team) => ({
    ...{ name: "Full", query, labels: { severity, owner: "{{ $labels.team }}" } },
    alerts: [{ labels: { alertname: "Full", severity, team } }],
  });
  const rules = [
    rule("any > 80", "warning", "db"),
    rule("db > 95", "critical", "db"),
    rule("web > 95", "critical", "web"),
  ];
  const reply = ({ query }) => success(query.step ? { result: [] } : { groups: [{ rules }] });
  const { call } = await prometheus(reply, { alertname: "Full", ...labels });
  const { stdout } = await call("prometheus_around_alert", { alert: "Full", time: "2026-03-01T10:00:00Z" });
  expect(stdout.match(/(?<=fires on: ).*/g)).toEqual(queries);
});
