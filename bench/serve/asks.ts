// Fifty requests at once, beside one alone. Each runs a command that leaves a child behind, which must be ended too.
// Usage: tsx bench/serve/asks.ts. The model is scripted and answers at once, so only our own work is timed.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { headers, startServe } from "./process.ts";

const ASKS = 50;
const STRAGGLER = `sleep 60.${process.pid}`;
const PLAYBOOK = `
commands:
  look: { run: [sh, -c, "${STRAGGLER} >/dev/null 2>&1 & sleep 1; echo all is well"] }
limits: { parallel_commands: ${ASKS} }
`;

const model = createServer(async (request, response) => {
  const { messages } = await json(request);
  const answer = { evidence: [{ source: "s1", line: 1 }], summary: "All is well." };
  const message = messages.some(({ role }) => role === "tool")
    ? { content: JSON.stringify(answer) }
    : { tool_calls: [{ id: "1", type: "function", function: { name: "look", arguments: "{}" } }] };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ choices: [{ finish_reason: "stop", message: { role: "assistant", ...message } }] }));
});
await once(model.listen(0, "127.0.0.1"), "listening");
const env = { OPENAI_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`, AGENT_REACH_MODEL: "scripted" };
const serve = await startServe(PLAYBOOK, ["--concurrency", String(ASKS)], env);

const ids = [];
await secondsFor(1);
const [one, all] = [await secondsFor(1), await secondsFor(ASKS)];
const runs = await Promise.all(
  ids.slice(-ASKS).map(async (id) => (await fetch(`${serve.url}/api/runs/${id}`, { headers })).json()),
);
const answered = runs.filter(({ outcome, report }) => outcome === "diagnosed" && report.commands[0]?.status === "ok");
const processes = execFileSync("ps", ["-eo", "ppid=,args="], { encoding: "utf8" }).split("\n");
const left = processes.filter((line) => Number.parseInt(line, 10) === serve.pid || line.includes(STRAGGLER));
const megabytes = Math.round((await serve.metric("resident_memory_bytes")) / 1e6);
await serve.stop();
model.close().closeAllConnections();

console.log(`One: ${one.toFixed(1)} s. ${ASKS} at once: ${all.toFixed(1)} s, or ${(all / one).toFixed(1)} times that.`);
console.log(`Answered: ${answered.length} of ${ASKS}. Processes left: ${left.length}. Resident: ${megabytes} MB.`);
process.exitCode = answered.length === ASKS && left.length === 0 ? 0 : 1;

async function secondsFor(asks) {
  const start = performance.now();
  const ask = () => fetch(`${serve.url}/api/runs`, { method: "POST", headers, body: '{"request":"Is all well?"}' });
  for (const reply of await Promise.all(Array.from({ length: asks }, ask))) ids.push((await reply.json()).id);
  await serve.finished(ids.length);
  return (performance.now() - start) / 1000;
}
