import { writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { cli } from "../../support/cli.ts";
import { startModel } from "../../support/model.ts";
import { startReceiver } from "../../support/receiver.ts";
import { scratch } from "../../support/scratch.ts";
import { eventually, startServe } from "../../support/serve.ts";

const patrolOf = (check) => `commands: { look: { run: echo fine } }\nchecks: { ${check}: { call: look } }\n`;

it("refuses to start on a port in use", async () => {
  const cwd = scratch();
  const taken = new URL((await startReceiver()).url).port;
  const attempt = (...args) => cli(["serve", ...args], { cwd, env: { AGENT_REACH_STATE_DIR: cwd }, timeout: 30_000 });
  expect(await attempt("--port", taken)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/--port/) });
});

it("reloads a changed playbook, and keeps the old one when the new is invalid", async () => {
  const cwd = scratch({ "playbooks/app.yml": patrolOf("first") });
  const server = await startServe(["playbooks"], { cwd });
  const logged = (text) => eventually(() => server.logs().find(({ msg }) => msg.startsWith(text)));
  async function checkName() {
    const { body } = await server.post("/api/runs", { playbook: "app" });
    return (await server.finished(body.id)).report.checks[0].name;
  }

  writeFileSync(`${cwd}/playbooks/app.yml`, "cheks: {}");
  expect((await logged("playbooks not reloaded")).reason).toMatch(/app\.yml:1.*checks/);
  expect(await checkName()).toBe("first");

  writeFileSync(`${cwd}/playbooks/app.yml`, patrolOf("second"));
  await logged("playbooks reloaded");
  process.kill(server.pid, "SIGHUP");
  expect(await checkName()).toBe("second");
});

it("answers 503 when full or draining, and lets a run finish before it stops", async () => {
  const { promise: released, resolve: release } = deferred();
  const model = await startModel(() => released.then(() => ({ status: 400 })));
  const cwd = scratch({ "app.yml": patrolOf("first") });
  const server = await startServe(["app.yml", "--concurrency", "1", "--max-queued", "3"], { cwd, env: model.env });
  const { body } = await server.post("/api/runs", { request: "Is all well?" });
  await eventually(() => model.requests.length === 1);

  let sent = 0;
  const refused = await eventually(async () => {
    const reply = await server.post("/alerts/generic", { title: `Down ${sent++}` });
    return reply.status !== 202 && reply;
  });
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "5"]);

  const stopped = server.stop();
  await eventually(() => server.logs().some(({ msg }) => msg === "draining"));
  expect((await server.request("/healthz")).status).toBe(503);
  release();
  expect((await stopped).exitCode).toBe(0);
  expect(server.logs()).toContainEqual(expect.objectContaining({ msg: "run finished", runId: body.id }));
});

function deferred() {
  const parts = {};
  parts.promise = new Promise((resolve) => Object.assign(parts, { resolve }));
  return parts;
}
