import { expect, it } from "vitest";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { createExecutor } from "../../src/tools/executor.ts";
import { runContext } from "../support/context.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";

const MOMENT = "2026-03-01T10:00:00Z";
const at = (seconds) => `${Date.parse(MOMENT) + seconds * 1000}000000`;
const data = (resultType, result) => ({ body: JSON.stringify({ status: "success", data: { resultType, result } }) });

/** Against a stand-in that answers in Loki's documented format. */
async function loki(reply) {
  const { url, requests } = await startReceiver(reply);
  const cwd = scratch();
  const env = { PATH: process.env.PATH, LOKI_URL: url, LOKI_TENANT: "shop", LOKI_TOKEN: "the-loki-token" };
  return { ...createExecutor(runContext({ env, cwd }), await loadPlaybook("loki", { cwd })), requests };
}

it("shows both sides of a moment in order, with the labels that tell streams apart", async () => {
  const stream = (pod, ...values) => ({ stream: { app: "shop", pod }, values });
  const { call, requests } = await loki(({ query }) =>
    query.direction === "backward"
      ? data("streams", [stream("a", [at(-1), "pool is empty\n"], [at(-9), "deployed"])])
      : data("streams", [stream("b", [at(2), "timeout"])]),
  );
  expect(await call("loki_around", { query: '{app="shop"}', time: MOMENT, lines: 4 })).toMatchObject({
    stdout: [
      "2026-03-01T09:59:51.000Z pod=a deployed\n",
      "2026-03-01T09:59:59.000Z pod=a pool is empty\n",
      "2026-03-01T10:00:02.000Z pod=b timeout\n",
    ].join(""),
    stderr: expect.stringContaining("there may be more"),
  });
  expect(requests.find(({ query }) => query.direction === "backward")).toMatchObject({
    query: { query: '{app="shop"}', start: at(-600), end: at(0), limit: "2" },
    headers: { "x-scope-orgid": "shop", authorization: "Bearer the-loki-token" },
  });
});

it("does not take a sign-in page, or another service's JSON, for no labels", async () => {
  for (const body of ["<html>Sign in</html>", "{}"]) {
    const { call } = await loki({ body });
    expect(await call("loki_labels", {})).toMatchObject({
      status: "failed",
      reason: expect.stringContaining("not Loki's"),
    });
  }
});

it("counts no lines as 0, and passes on Loki's own words for a bad query", async () => {
  const { call } = await loki(({ query }) =>
    query.query.includes("{") ? data("vector", []) : { status: 400, body: "parse error at line 1" },
  );
  expect((await call("loki_count", { query: '{app="shop"}' })).stdout).toBe("0\n");
  expect(await call("loki_logs", { query: "shop" })).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("400: parse error"),
  });
});

it.each([true, false])(
  "names a line by its stream and not by its span (Loki got our header: %s)",
  async (hasHeader) => {
    const { call } = await loki(({ headers }) => {
      const isApart = hasHeader && headers["x-loki-response-encoding-flags"] === "categorize-labels";
      const entry = (pod, second) => {
        const metadata = {
          detected_level: `l${second}`,
          span_id: `s${second}`,
          ...(hasHeader && { order: `${second}` }),
        };
        return isApart
          ? { stream: { pod }, values: [[at(second), "timeout", { structuredMetadata: metadata }]] }
          : { stream: { ...metadata, pod }, values: [[at(second), "timeout"]] };
      };
      return data("streams", [entry("a", 1), entry("b", 2)]);
    });
    expect((await call("loki_logs", { query: '{app="shop"}' })).stdout).toBe(
      "2026-03-01T10:00:01.000Z pod=a timeout\n2026-03-01T10:00:02.000Z pod=b timeout\n",
    );
  },
);
