// Alerts accepted a second and the time to the 202, beside a bare server, and memory as the alerts add up.
// Usage: tsx bench/serve/alerts.ts [rounds of 1,000] [senders]. With AGENT_REACH_DATABASE_URL, on that empty database.
import { once } from "node:events";
import { Agent, request } from "node:http";
import { fileURLToPath } from "node:url";
import { alertmanagerBody } from "../../test/support/alerts.ts";
import { headers, startServe, startServer } from "./process.ts";

const ROUND = 1000;
const GROUPS = 50;
const [rounds = 10, senders = 8] = process.argv.slice(2).map(Number);
const { AGENT_REACH_DATABASE_URL } = process.env;
const agent = new Agent({ keepAlive: true });

const bare = await startServer([fileURLToPath(new URL("bare-server.js", import.meta.url))]);
const serve = await startServe('on: { alert: { alertname: "*" } }', [], { AGENT_REACH_DATABASE_URL });
const totals = { bare: { times: [], ms: 0 }, serve: { times: [], ms: 0 } };
const megabytes = [];
let handlingMs = 0;

// The two take turns, so that a busy moment of the machine falls on both.
for (let round = 0; round < rounds; round++) {
  await burst(bare.url, round, totals.bare);
  const start = performance.now();
  await burst(serve.url, round, totals.serve);
  await serve.finished((round + 1) * ROUND);
  handlingMs += performance.now() - start;
  megabytes.push(Math.round((await serve.metric("resident_memory_bytes")) / 1e6));
}
agent.destroy();
await Promise.all([bare.stop(), serve.stop()]);

const [theirs, ours] = [totals.bare, totals.serve].map(figuresOf);
console.table({ "bare server": theirs, [AGENT_REACH_DATABASE_URL ? "PostgreSQL" : "SQLite"]: ours });
console.log(`p99: ${(ours["p99 ms"] / theirs["p99 ms"]).toFixed(1)} times the bare server's; the aim is 3 at most`);
console.log(`Handled to the end: ${Math.round((rounds * ROUND * 1000) / handlingMs)} a second`);
console.log(`Resident MB after each 1,000: ${megabytes.join(", ")}`);

async function burst(url, round, total) {
  const numbers = Array.from({ length: ROUND }, (_, index) => round * ROUND + index).values();
  async function sender() {
    for (const number of numbers) total.times.push(await timeToAccept(url, number));
  }
  const start = performance.now();
  await Promise.all(Array.from({ length: senders }, sender));
  total.ms += performance.now() - start;
}

async function timeToAccept(url, number) {
  const body = alertmanagerBody({ name: `Group${number % GROUPS}`, alerts: [{ labels: { pod: `web-${number}` } }] });
  const start = performance.now();
  const sent = request(`${url}/alerts/alertmanager`, { method: "POST", headers, agent }).end(JSON.stringify(body));
  const [response] = await once(sent, "response");
  await response.toArray();
  if (response.statusCode !== 202) throw new Error(`Alert ${number} was answered with ${response.statusCode}.`);
  return performance.now() - start;
}

function figuresOf({ times, ms }) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => Number(sorted[Math.ceil(share * sorted.length) - 1].toFixed(1));
  return { "accepted a second": Math.round((1000 * times.length) / ms), "p50 ms": at(0.5), "p99 ms": at(0.99) };
}
