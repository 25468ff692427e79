import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { createMcpHandler, McpServer, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { describe, expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { commandTools } from "../../src/agent/command-tools.ts";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { runChecks } from "../../src/tools/checks/run.ts";
import { createExecutor } from "../../src/tools/executor.ts";
import { argumentsFor, parametersIn } from "../../src/tools/mcp/arguments.ts";
import { cli, ROOT } from "../support/cli.ts";
import { runContext } from "../support/context.ts";
import { startMcp } from "../support/mcp.ts";
import { scratch } from "../support/scratch.ts";

async function executorOf(keys, { files = {}, env = {} } = {}) {
  const cwd = scratch({ "p.yml": JSON.stringify(keys), ...files });
  const playbook = await loadPlaybook("p.yml", { cwd });
  const context = runContext({ env: { PATH: process.env.PATH, ...env }, cwd });
  return { ...createExecutor(context, playbook), context, cwd };
}

describe("the reference filesystem server", () => {
  const run = [process.execPath, `${ROOT}node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`, "."];
  const mcp = { fs: { run, tools: ["read_text_file", "write_file", "create_directory"] } };
  const files = { "app.log": "one\nERROR two\n", ".env": "A=b" };

  it("is read by `call`, with values in the types that it takes", async () => {
    const cwd = scratch({ "p.yml": JSON.stringify({ mcp }), ...files });
    const read = await cli(["call", "p.yml", "fs_read_text_file", "path=app.log", "head=1"], { cwd });
    expect(read).toMatchObject({ exitCode: 0, stdout: "one" });
  });

  it("is listed by `call` with what its tools take, and without those that write", async () => {
    const { stdout, stderr } = await cli(["call", "p.yml"], { cwd: scratch({ "p.yml": JSON.stringify({ mcp }) }) });
    expect(stdout.match(/^\S.*/gm)).toEqual(["fs_read_text_file path=… [tail=…] [head=…]"]);
    expect(stderr).toContain("fs_write_file was not offered");
  });

  it("is passed on by our own server, without the tools that write", async () => {
    const { client, call } = await startMcp(["p.yml"], {
      cwd: scratch({ "p.yml": JSON.stringify({ mcp }), ...files }),
    });
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names.filter((name) => name.startsWith("fs_"))).toEqual(["fs_read_text_file"]);
    expect(await call("fs_read_text_file", { path: "app.log", head: 1 })).toMatchObject({ output: "one" });
  });

  it("offers the model, and runs, only listed tools that read", async () => {
    const { call, context, playbook, cwd } = await executorOf({ mcp }, { files });
    const [tools, ...results] = await Promise.all([
      commandTools(context, playbook),
      call("fs_write_file", { path: "new", content: "x" }),
      call("fs_create_directory", { path: "new" }),
      call("fs_list_directory", { path: "." }),
      call("fs_read_text_file", { path: ".env" }),
    ]);
    expect(tools).toMatchObject([{ name: "fs_read_text_file", parameters: { required: ["path"] } }]);
    expect(results.map(({ status, reason }) => `${status} ${reason}`)).toEqual(
      [/destructive/, /writes/, /no command/, /secrets/].map((why) =>
        expect.stringMatching(`^refused .*${why.source}`),
      ),
    );
    expect(existsSync(join(cwd, "new"))).toBe(false);
  });
});

it("understands optional values and references, as servers in Python declare them", () => {
  const schema = {
    $defs: { Level: { type: "string", enum: ["warn", "error"] }, Loop: { $ref: "#/$defs/Loop" } },
    properties: {
      limit: { anyOf: [{ type: "integer", maximum: 50 }, { type: "null" }], description: "Rows" },
      level: { anyOf: [{ $ref: "#/$defs/Level" }, { type: "null" }] },
      exact: { type: ["boolean", "null"] },
      either: { anyOf: [{ type: "integer" }, { type: "string" }] },
      loop: { $ref: "#/$defs/Loop" },
      tags: { type: "array" },
    },
  };
  const values = { limit: "3", level: "warn", exact: "true", either: "a" };
  expect(argumentsFor(schema, values)).toEqual({ ...values, limit: 3, exact: true });
  expect(argumentsFor(schema, { limit: "51" })).toBe("limit must be at most 50.");
  expect(argumentsFor(schema, { level: "info" })).toBe("level must be one of warn, error.");
  expect(parametersIn(schema).properties).toMatchObject({ limit: { description: "Rows" }, tags: { items: {} } });
});

/** It speaks just enough of the protocol to misbehave when a tool is called. */
const UNRULY = `
const reply = (id, result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
const acts = {
  env: (id) => reply(id, { content: [{ type: "text", text: Object.keys(process.env).join(" ") }] }),
  hang() {},
  die() { console.error("out of cheese"); process.exit(3); },
  flood: () => setInterval(() => process.stdout.write("x".repeat(1e6))),
};
console.log("Starting up");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") reply(id, { ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo });
  if (method === "tools/list") reply(id, { tools: Object.keys(acts).map((name) => ({ name, inputSchema: { type: "object" } })) });
  if (method === "tools/call") acts[params.name](id);
});`;

it("loses only the call whose server hangs, dies or floods, and gives a server only the variables named", async () => {
  const run = [process.execPath, "server.cjs"];
  const mcp = {
    s: { run, env: ["NAMED"], tools: ["env", "die", "flood"] },
    slow: { run, timeout: "1s", tools: ["hang"] },
    gone: { run: ["no-such-server"], tools: ["any"] },
  };
  const { call } = await executorOf({ mcp }, { files: { "server.cjs": UNRULY }, env: { NAMED: "a", OTHER: "b" } });
  const names = ["slow_hang", "s_die", "s_flood", "gone_any", "s_env"];
  const results = await Promise.all(names.map((name) => call(name, {})));
  expect(results).toMatchObject([
    { status: "timed_out" },
    { status: "failed", exitCode: null, reason: expect.stringMatching(/exit code 3.*out of cheese/) },
    { status: "failed", exitCode: null, reason: expect.stringContaining("over 4 MiB") },
    { status: "not_found" },
    { status: "ok", stdout: expect.stringContaining("NAMED") },
  ]);
  expect(results[4].stdout).not.toContain("OTHER");
});

it("checks a tool over streamable HTTP, with its headers, and redacts what it says", async () => {
  async function fetch(request) {
    if (request.headers.get("authorization") !== "Bearer the-queue-token") return new Response("no", { status: 401 });
    const server = new McpServer({ name: "queues", version: "1" });
    const text = (words) => ({ content: [{ type: "text", text: words }] });
    server.registerTool("depth", { inputSchema: z.object({ times: z.int().max(9) }) }, ({ times }) =>
      text(`mail ${times * 100} the-queue-token`),
    );
    server.registerTool("broken", { description: `Uses the-queue-token\n\u001b[2J${"word ".repeat(900)}` }, () => ({
      ...text("no broker"),
      isError: true,
    }));
    server.registerTool("stuck", {}, () => new Promise(() => {}));
    server.registerTool("huge", {}, () => text("x".repeat(5e6)));
    const transport = new WebStandardStreamableHTTPServerTransport({});
    await server.connect(transport);
    return transport.handleRequest(request);
  }
  const url = await listenWith(fetch);
  const headers = { authorization: "Bearer ${{ env.QUEUE_TOKEN }}" };
  const executor = await executorOf(
    {
      mcp: {
        q: { url, headers, tools: ["depth", "broken", "huge", "deph"] },
        anon: { url, tools: ["depth"] },
        slow: { url, headers, timeout: "2s", tools: ["stuck"] },
      },
      checks: {
        depth: { call: "q_depth", with: { times: "7" }, expect: { extract: "\\d+", below: 500 } },
        broken: { call: "q_broken" },
        huge: { call: "q_huge" },
        wide: { call: "q_depth", with: { times: 10 } },
        stray: { call: "q_depth", with: { time: 1 } },
        misspelt: { call: "q_deph" },
        stuck: { call: "slow_stuck" },
        anon: { call: "anon_depth", with: { times: 1 } },
      },
    },
    { env: { QUEUE_TOKEN: "the-queue-token" } },
  );
  const unknown = (why) => ({ state: "unknown", reason: expect.stringContaining(why) });
  expect(await runChecks(executor, executor.playbook.checks, executor.context)).toMatchObject([
    { state: "failing", output: "mail 700 [redacted]", checked: "times=7" },
    { state: "failing", output: "no broker" },
    ...["over 4 MiB", "at most 9", "takes times", 'mean "depth"', "after 2 s", "status 401. Check its headers"].map(
      unknown,
    ),
  ]);
  const { description } = (await executor.available()).find(({ name }) => name === "q_broken");
  expect(description).toMatch(/^The tool broken .* says of it: "Uses \[redacted\] [ -~]{0,600}…"$/);
});

async function listenWith(fetch) {
  const listener = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(listener, "listening");
  onTestFinished(() => listener.close().closeAllConnections());
  return `http://127.0.0.1:${listener.address().port}/mcp`;
}

/** Its one tool is `ping`. */
function listenAsPingServer({ annotations, legacy }) {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: "pings", version: "1" });
      server.registerTool("ping", { annotations }, () => ({ content: [{ type: "text", text: "pong" }] }));
      return server;
    },
    { legacy },
  );
  return listenWith((request) => handler.fetch(request));
}

it.each([
  [{ readOnlyHint: true, destructiveHint: true }, "ok"],
  [{ readOnlyHint: true }, "ok"],
  [{}, "ok"],
  [{ destructiveHint: true }, "refused"],
  [{ readOnlyHint: false, destructiveHint: false }, "refused"],
  [{ readOnlyHint: false, destructiveHint: true }, "refused"],
])("a tool with the hints %j is %s", async (annotations, status) => {
  const url = await listenAsPingServer({ annotations });
  const { call } = await executorOf({ mcp: { s: { url, tools: ["ping"] } } });
  expect(await call("s_ping", {})).toMatchObject({ status });
});

describe("a server that speaks only the newest protocol", () => {
  it("is called over HTTP", async () => {
    const url = await listenAsPingServer({ legacy: "reject" });
    const { call } = await executorOf({ mcp: { s: { url, tools: ["ping"] } } });
    expect(await call("s_ping", {})).toMatchObject({ status: "ok", stdout: "pong\n" });
  });

  it("is called over stdio", async () => {
    const script = `
      const { McpServer } = await import(process.argv[2]);
      const { serveStdio } = await import(process.argv[2].replace("index", "stdio"));
      serveStdio(() => {
        const server = new McpServer({ name: "pings", version: "1" });
        server.registerTool("ping", {}, () => ({ content: [{ type: "text", text: "pong" }] }));
        return server;
      }, { legacy: "reject" });`;
    const run = [process.execPath, "server.mjs", `${ROOT}node_modules/@modelcontextprotocol/server/dist/index.mjs`];
    const { call } = await executorOf({ mcp: { s: { run, tools: ["ping"] } } }, { files: { "server.mjs": script } });
    expect(await call("s_ping", {})).toMatchObject({ status: "ok", stdout: "pong\n" });
  });
});

it.each([
  [{ tools: ["a"] }, /either run.*or url/],
  [{ run: "server" }, /tools is missing/],
  [{ run: "server | tee", tools: ["a"] }, /no shell/],
])("refuses the server %j", async (server, message) => {
  await expect(executorOf({ mcp: { s: server } })).rejects.toThrow(message);
});
