import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const DIST = resolve(process.env.AGENT_REACH_DIST ?? "dist");
export const PEER = process.env.PEER_PYTHON && [
  process.env.PEER_PYTHON,
  join(import.meta.dirname, "logdetective_peer.py"),
];

export const PRINT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "agent-reach-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs a whole process, which must succeed. */
export async function time([program, ...args], options = {}) {
  const start = performance.now();
  const child = spawn(program, args, {
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "ignore", "pipe"],
    ...options,
  });
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
  if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}: ${stderr.join("")}`);
  return { ms: performance.now() - start, stderr: stderr.join("") };
}

export async function peakMegabytes([node, ...args], options?) {
  const { stderr } = await time([node, "--import", PRINT_PEAK, ...args], options);
  return Math.round(Number(stderr.match(/peak (\d+)/)[1]) / 1024);
}

/** The two take turns, so that a busy moment of the machine falls on both. Prints the medians. */
export async function compare(name, rounds, ours, baseline) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of [ours, baseline].entries()) times[index].push((await run()).ms);
  }
  const [a, b] = times.map((all) => all.sort((x, y) => x - y)[rounds >> 1]);
  console.log(`${name}: ${Math.round(a)} ms against ${Math.round(b)} ms, ratio ${(a / b).toFixed(2)}`);
}
