import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const CLI = resolve(process.env.AGENT_REACH_DIST ?? "dist", "cli.js");
const TOKEN = "token-of-the-benchmark";
export const headers = { authorization: `Bearer ${TOKEN}` };

/** Runs Node with `args` in a folder of its own, until it prints its address. */
export async function startServer(args: string[], { files = {}, env = {} } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "agent-reach-bench-"));
  for (const [name, text] of Object.entries<string>(files)) writeFileSync(join(cwd, name), text);
  const child = spawn(process.execPath, args, {
    cwd,
    env: { PATH: process.env.PATH, AGENT_REACH_STATE_DIR: join(cwd, "state"), ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  process.on("exit", () => child.kill("SIGKILL"));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  if (typeof line !== "string") throw new Error(`${args.join(" ")} ended before it listened.`);
  return {
    cwd,
    pid: child.pid,
    url: line.replace("Listening on ", ""),
    async stop() {
      child.kill();
      await exited;
      rmSync(cwd, { recursive: true });
    },
  };
}

export async function startServe(playbook: string, flags: string[], env = {}) {
  const args = [CLI, "serve", "bench.yml", "--port", "0", "--log-level", "warn", ...flags];
  const server = await startServer(args, {
    files: { "bench.yml": playbook },
    env: { AGENT_REACH_TOKEN: TOKEN, ...env },
  });
  /** The sum of a metric's series. */
  async function metric(name: string): Promise<number> {
    const text = await (await fetch(`${server.url}/metrics`, { headers })).text();
    const series = [...text.matchAll(new RegExp(`^agent_reach_${name}(?:{.*})? (\\S+)$`, "gm"))];
    return series.reduce((sum, [, value]) => sum + Number(value), 0);
  }
  async function finished(runs: number): Promise<void> {
    while ((await metric("runs_total")) < runs) await sleep(100);
  }
  return { ...server, metric, finished };
}
