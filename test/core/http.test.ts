import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { modelsFrom } from "../../src/agent/providers/settings.ts";
import { request } from "../../src/core/http.ts";
import { buildReport } from "../../src/core/run/context.ts";
import { connectGitHub } from "../../src/github/client.ts";
import { getRepository } from "../../src/github/repository.ts";
import { sendHeartbeat } from "../../src/notify/heartbeat.ts";
import { send } from "../../src/notify/send.ts";
import { runAction } from "../support/action.ts";
import { runContext } from "../support/context.ts";
import { startGitHub } from "../support/github/index.ts";
import { startModel } from "../support/model.ts";
import { startReceiver } from "../support/receiver.ts";

afterEach(() => vi.unstubAllEnvs());

const signal = new AbortController().signal;
const ask = (env) =>
  modelsFrom(env).main.complete({ instructions: "", messages: [], tools: [], maxOutputTokens: 10 }, signal);

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections?.());
  return `127.0.0.1:${server.address().port}`;
}

/** It forwards plain requests, and refuses tunnels. */
async function startProxy(variable, { scheme = "http://", except = "" } = {}) {
  const seen = [];
  const server = createServer((incoming, response) => {
    seen.push(new URL(incoming.url).origin);
    const { method, headers } = incoming;
    incoming.pipe(
      forward(incoming.url, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  }).on("connect", ({ url }, socket) => {
    seen.push(`CONNECT ${url}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) vi.stubEnv(name, undefined);
  vi.stubEnv(variable, scheme + (await listen(server)));
  vi.stubEnv("NO_PROXY", except);
  return seen;
}

it.each([
  { except: "", count: 4 },
  { except: "localhost, 127.0.0.1", count: 0 },
])("sends $count of 4 kinds of request through HTTP_PROXY when NO_PROXY is '$except'", async ({ except, count }) => {
  const [github, model, sink, heart] = await Promise.all([
    startGitHub(),
    startModel("Yes."),
    startReceiver(),
    startReceiver(),
  ]);
  const seen = await startProxy("HTTP_PROXY", { except });
  const report = buildReport(runContext({ env: {} }), { outcome: "healthy", title: "Test" });
  expect(await getRepository(connectGitHub(github.connection))).toMatchObject({ defaultBranch: "main" });
  expect((await ask(model.env)).text).toBe("Yes.");
  expect(await sendHeartbeat({ heartbeat: heart.url }, {}, [])).toEqual([]);
  const notice = { id: "1", event: "report", playbook: "p", report };
  expect(await send({ kind: "webhook", url: sink.url }, [notice], { env: {} })).toEqual({ status: "delivered" });
  expect(new Set(seen).size).toBe(count);
});

it.each(["http://", ""])("asks HTTPS_PROXY, written with '%s', for a tunnel", async (scheme) => {
  const target = await listen(createTcpServer());
  const seen = await startProxy("HTTPS_PROXY", { scheme });
  expect((await request(`https://${target}/`, { signal })).status).toBe(403);
  expect(seen).toEqual([`CONNECT ${target}`]);
});

it("says so when GitHub or the model's server closes each connection at once", async () => {
  const url = `http://${await listen(createTcpServer((socket) => socket.destroy()))}`;
  await expect(ask({ OPENAI_BASE_URL: url })).rejects.toThrow(/could not be reached/);

  const github = await startGitHub();
  const result = await runAction({
    github,
    ...github.events.workflowRun(github.addRun()),
    env: { GITHUB_API_URL: url },
  });
  expect(result.exitCode).toBe(1);
  expect(result.outputs).toMatchObject({ outcome: "failed", reason: expect.stringMatching(/GitHub did not answer/) });
});
