// One round of http-endpoint over 500 healthy addresses, beside blackbox_exporter probing the same ones.
// Usage: tsx bench/probes.ts [ROUNDS]. It needs prometheus-blackbox-exporter, as Debian names it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { compare, DIST, peakMegabytes, temporaryFolder, time } from "./timing.ts";

const ADDRESSES = 500;
/** As many as a patrol checks at once. */
const AT_ONCE = 10;
const rounds = Number(process.argv[2] ?? 5);

let requests = 0;
let delayMs = 0;
const site = createServer(async (_, response) => {
  requests++;
  if (delayMs > 0) await sleep(delayMs);
  response.end("fine");
});
const spare = createServer();
await Promise.all([site, spare].map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
const exporter = `127.0.0.1:${spare.address().port}`;
await once(spare.close(), "close");

const cwd = temporaryFolder();
const targets = Array.from({ length: ADDRESSES }, (_, index) => ({
  name: `site-${index}`,
  url: `http://127.0.0.1:${site.address().port}/${index}`,
}));
writeFileSync(join(cwd, "sites.yml"), JSON.stringify({ extends: "http-endpoint", targets }));
writeFileSync(join(cwd, "blackbox.yml"), JSON.stringify({ modules: { http: { prober: "http" } } }));

const flags = ["--config.file=blackbox.yml", `--web.listen-address=${exporter}`];
const blackbox = spawn("prometheus-blackbox-exporter", flags, { cwd, stdio: "ignore" });
process.on("exit", () => blackbox.kill());
while (!(await fetch(`http://${exporter}/-/healthy`).catch(() => undefined))) await sleep(50);

async function scrapeAll() {
  const start = performance.now();
  await pLimit(AT_ONCE).map(targets, async ({ url }) => {
    const metrics = await (await fetch(`http://${exporter}/probe?module=http&target=${url}`)).text();
    if (!metrics.includes("\nprobe_success 1")) throw new Error(`blackbox_exporter did not reach ${url}.`);
  });
  return { ms: performance.now() - start };
}

// `time` throws unless the patrol exits with 0, which it does only when every address is healthy.
const patrol = [process.execPath, `${DIST}/cli.js`, "patrol", "sites.yml"];
const options = { cwd, env: { PATH: process.env.PATH, AGENT_REACH_STATE_DIR: temporaryFolder() } };
console.log(
  `Peak memory: ${await peakMegabytes(patrol, options)} MB. Requests: ${requests} for ${ADDRESSES} addresses`,
);
for (delayMs of [0, 50]) {
  await compare(`Answers after ${delayMs} ms`, rounds, () => time(patrol, options), scrapeAll);
}
process.exit();
