import { once } from "node:events";
import { chmodSync, readdirSync, statSync } from "node:fs";
import { expect, it } from "vitest";
import { WebSocket } from "ws";
import { serverToken } from "../../../src/apps/server/token.ts";
import { statePaths } from "../../../src/core/places.ts";
import { scratch } from "../../support/scratch.ts";
import { startServe } from "../../support/serve.ts";

const modeOf = (path) => statSync(path).mode & 0o777;

it("with no token set, refuses strangers everywhere, and says how its owner logs in", async () => {
  const cwd = scratch();
  const server = await startServe([], { cwd });
  const statusOf = async (path, init) => (await server.request(path, { headers: {}, ...init })).status;
  expect(await statusOf("/healthz")).toBe(200);
  for (const path of ["/", "/incidents", "/metrics", "/api/runs"]) expect(await statusOf(path)).toBe(401);
  for (const path of ["/api/runs", "/alerts/generic", "/alerts/grafana", "/alerts/pagerduty"]) {
    expect(await statusOf(path, { method: "POST", body: "{}" })).toBe(401);
  }
  const [error] = await once(new WebSocket(`${server.url.replace("http", "ws")}/api/ws`), "error");
  expect(error.message).toContain("401");
  expect(await statusOf("/", { headers: { authorization: `Basic ${btoa(`me:${server.token}`)}` } })).toBe(200);

  const { body } = await server.post("/alerts/generic", { title: `Sent ${server.token} by mistake` });
  expect((await server.finished(body.runs[0])).title).toBe("Sent [redacted] by mistake");
  const { stdout, stderr } = await server.stop();
  expect(stdout).toContain(`cat ${cwd}/state/token`);
  expect(stdout + stderr).not.toContain(server.token);
});

it("makes one token for servers that start together or later, which only its owner can read", async () => {
  const folder = `${scratch()}/state`;
  const env = { AGENT_REACH_STATE_DIR: folder };
  const [first, second] = await Promise.all([serverToken(env), serverToken(env)]);
  expect(first).toEqual({ token: expect.stringMatching(/^[\da-f]{64}$/), file: `${folder}/token` });
  expect([second, readdirSync(folder), modeOf(folder), modeOf(first.file)]).toEqual([first, ["token"], 0o700, 0o600]);

  chmodSync(first.file, 0o644);
  expect([await serverToken(env), modeOf(first.file)]).toEqual([first, 0o600]);
  expect(statePaths({ cwd: folder, env })).toContain(first.file);
});

it.each([
  ["an empty file", { token: "\n" }, "", /Delete it/],
  ["a state folder that cannot be made", { file: "" }, "/file/state", /Set AGENT_REACH_TOKEN/],
])("does not start without a token, given %s", async (_, files, below, words) => {
  await expect(serverToken({ AGENT_REACH_STATE_DIR: scratch(files) + below })).rejects.toThrow(words);
});
