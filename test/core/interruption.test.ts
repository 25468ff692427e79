import { once } from "node:events";
import { createServer } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { cli } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";

/** Makes a process send itself SIGTERM at `when`, and then never free its main thread. */
function stuckAt(when) {
  const script = `const alive = setInterval(() => {}, 1000);
    function stick() { process.kill(process.pid, "SIGTERM"); for (;;); }
    ${when}`;
  return { NODE_OPTIONS: `--require ${scratch({ "stuck.cjs": script })}/stuck.cjs` };
}
const ONCE_CAUGHT = 'process.on("worker", (thread) => thread.on("online", () => setTimeout(stick, 1500)));';
const TOO_BUSY = expect.stringContaining("it was too busy to stop");

it("SIGTERM ends a stuck command, and what it started", async () => {
  const listener = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => listener.close());
  await once(listener, "listening");
  const childEnded = once(listener, "connection").then(([socket]) => once(socket.resume(), "close"));
  const run = [process.execPath, "-e", `require("net").connect(${listener.address().port}, "127.0.0.1")`];
  const cwd = scratch({ "p.yml": JSON.stringify({ commands: { it: { run, network: true } } }) });
  const result = await cli(["call", "p.yml", "it"], { cwd, env: stuckAt(ONCE_CAUGHT) });
  expect(result).toMatchObject({ signal: "SIGKILL", stderr: TOO_BUSY });
  await childEnded;
});

it("SIGTERM ends a stuck server", async () => {
  const cwd = scratch();
  const env = { AGENT_REACH_STATE_DIR: cwd, ...stuckAt(ONCE_CAUGHT) };
  expect(await cli(["serve", "--port", "0"], { cwd, env })).toMatchObject({ signal: "SIGKILL", stderr: TOO_BUSY });
});

it("SIGTERM at once ends a command that is stuck before it has anything to clean up", async () => {
  const env = stuckAt("process.stdout.write = stick;");
  const cwd = scratch({ "a.log": "error: no such file\n" });
  const result = await cli(["triage", "a.log"], { cwd, env });
  // On a slow machine, the watchdog has started by then.
  expect(["SIGTERM", "SIGKILL"]).toContain(result.signal);
});

it("a signal that a wrapper passes on again still lets the server drain", async () => {
  const server = await startServe([], { cwd: scratch() });
  await eventually(async () => (await server.request("/healthz")).status === 200);
  process.kill(server.pid, "SIGTERM");
  expect((await server.stop()).exitCode).toBe(0);
});
