import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished, vi } from "vitest";
import { cli } from "./cli.ts";

/** `agent-reach serve` as a process in `cwd`, with its state there. It is killed when the test ends. */
export async function startServe(args, { cwd, env = {}, port = 0, wrapper = [] }) {
  const state = env.AGENT_REACH_STATE_DIR ?? join(cwd, "state");
  const child = cli(["serve", ...args, "--port", String(port)], {
    cwd,
    wrapper,
    env: { AGENT_REACH_STATE_DIR: state, ...env },
  });
  async function stop(signal = "SIGTERM") {
    child.kill(signal);
    return await child;
  }
  onTestFinished(() => stop("SIGKILL"));
  const lines = [];
  createInterface(child.stderr).on("line", (line) => lines.push(line));
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    child.then(({ stderr }) => Promise.reject(new Error(`serve ended before it listened: ${stderr}`))),
  ]);
  const url = line.replace("Listening on ", "");
  const logs = () => lines.map((text) => JSON.parse(text));
  const token = env.AGENT_REACH_TOKEN ?? readFileSync(resolve(cwd, state, "token"), "utf8").trim();
  return { ...clientOf(url, token), token, pid: child.pid, logs, stop };
}

function clientOf(url, token) {
  const authorization = { authorization: `Bearer ${token}` };
  async function request(path, { headers = authorization, ...init } = {}) {
    const response = await fetch(url + path, { headers, ...init });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }
  return {
    url,
    authorization,
    request,
    get: async (path) => (await request(path)).body,
    post: (path, body, init) =>
      request(path, { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body), ...init }),
    /** The run, once it is done. */
    finished: (id) =>
      eventually(async () => {
        const { body } = await request(`/api/runs/${id}`);
        return body.status === "done" && body;
      }),
  };
}

/** The first truthy result of `look`. */
export function eventually(look, timeout = 45_000) {
  return vi.waitUntil(look, { timeout, interval: 50 });
}
