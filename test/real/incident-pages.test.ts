import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { alertmanagerBody } from "../support/alerts.ts";
import { look, useBrowser } from "../support/browser.ts";
import { freePort, startPostgres } from "../support/daemons.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";

const TOKEN = "the-token-of-the-server";
const CREDENTIAL = "the-credential-of-the-primary";
const LOG = `09:14:02 INFO  worker started, 4 threads
09:15:31 ERROR cannot write /var/spool/out/813.pdf: No space left on device
09:15:36 WARN  job 813 goes back to the queue
`;
const SPOOL = {
  on: { alert: { alertname: "DiskFull" } },
  commands: { log: { run: "cat worker.log" } },
  gather: { worker: { call: "log" } },
  known: [{ matches: "No space left", summary: "The spool disk is full.", propose: { action: "clear" } }],
  actions: { clear: { run: ["sh", "-c", "echo cleared >> cleared"] } },
  approvers: [{ name: "primary", token: "${{ env.PRIMARY }}" }],
  notify: [{ webhook: { url: "${{ env.HOOK }}" } }],
};
const DISKS = {
  targets: ["db1", "db2", "web1"].map((name) => ({ name })),
  commands: { df: { run: "cat ${{ target.name }}" }, du: { run: "cat du" } },
  checks: {
    disk: {
      call: "df",
      severity: "critical",
      runbook: "https://wiki.example.com/disks",
      expect: { extract: "(\\d+)%", below: 90 },
    },
  },
  gather: { largest: { call: "du" } },
};
const df = (used) =>
  `Filesystem  Size  Use%  Mounted on\n/dev/sda1    40G   31%  /\n/dev/sdb1   500G   ${used}%  /var/lib/postgresql\n`;

const open = useBrowser(TOKEN);

/** Like most proxies, it sends the upstream's own name as the host. */
async function startTlsProxy(port) {
  const cwd = scratch();
  const args = [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-subj",
    "/CN=localhost",
    "-keyout",
    "key",
    "-out",
    "cert",
  ];
  await execa("openssl", args, { cwd });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const proxy = createServer({ key, cert }, (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const onward = request({
      host: "127.0.0.1",
      port,
      method,
      path,
      headers: { ...headers, host: `127.0.0.1:${port}` },
    });
    onward.on("response", (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    incoming.pipe(onward.on("error", () => response.writeHead(502).end()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return `https://localhost:${proxy.address().port}`;
}

it.each([
  { database: "SQLite", width: 360, javaScriptEnabled: false },
  { database: "PostgreSQL", width: 1100, javaScriptEnabled: true },
])(
  "takes an alert from firing to history on $database, behind TLS, $width pixels wide, with scripts: $javaScriptEnabled",
  async ({ database, width, javaScriptEnabled }) => {
    const [hook, port] = [await startReceiver(), await freePort()];
    const url = await startTlsProxy(port);
    const cwd = scratch({ "spool.yml": stringify(SPOOL), "worker.log": LOG });
    const env = { HOOK: hook.url, PRIMARY: CREDENTIAL, AGENT_REACH_TOKEN: TOKEN };
    if (database === "PostgreSQL") env.AGENT_REACH_DATABASE_URL = (await startPostgres()).url;
    const start = () => startServe(["spool.yml", "--public-url", url], { cwd, env, port });
    const server = await start();
    const alerts = [{ labels: { instance: "print1", severity: "critical" } }];
    await server.post("/alerts/alertmanager", alertmanagerBody({ alerts }));
    const { incidentUrl } = (await eventually(() => hook.requests[0])).body;
    const path = `/api${new URL(incidentUrl).pathname}`;
    await eventually(async () => (await server.get(path)).plan);

    const page = await open(incidentUrl, { viewport: { width, height: 740 }, javaScriptEnabled });
    const evidence = page.locator("mark", { hasText: "No space left on device" }).first();
    expect((await evidence.boundingBox()).y).toBeLessThan(700);
    await page.getByRole("button", { name: "Acknowledge" }).click();
    await page.getByText("acknowledged by operator").waitFor();
    await look(page, `alert-${width}`);

    await page.getByLabel("credential").fill(TOKEN);
    await page.getByRole("button", { name: "Approve" }).click();
    expect(await page.textContent("h1")).toBe("Refused");
    await look(page, `error-${width}`);
    await page.getByRole("link", { name: "Go back" }).click();
    await page.getByLabel("credential").fill(CREDENTIAL);
    const { plan } = await server.get(path);
    const rival = server.post(`${path}/approve`, { plan: plan.id, credential: CREDENTIAL });
    await Promise.all([page.getByRole("button", { name: "Approve" }).click(), rival]);
    await eventually(async () => (await server.get("/api/runs?kind=action")).every(({ status }) => status === "done"));
    expect(readFileSync(join(cwd, "cleared"), "utf8")).toBe("cleared\n");

    await server.post("/alerts/alertmanager", alertmanagerBody({ status: "resolved", alerts }));
    await eventually(() => hook.requests.some(({ body }) => body.event === "recovered"));
    await server.stop();
    await start();
    await page.goto(`${url}/incidents`);
    await page.getByLabel("state").selectOption("closed");
    await page.getByLabel("text").fill("print1");
    await page.getByRole("button", { name: "Filter" }).click();
    await look(page, `incidents-${width}`);
    await page.getByRole("link", { name: "DiskFull" }).click();
    expect(await page.textContent(".timeline")).toMatch(
      /Recovered.*Approved by primary.*operator has acknowledged.*Opened/s,
    );
    await look(page, `closed-${width}`);
  },
);

it.each([
  { width: 360, colorScheme: "dark" },
  { width: 900, colorScheme: "light" },
])(
  "shows a target's evidence and chart, and keeps the focus as it refreshes, $width pixels wide",
  async ({ width, colorScheme }) => {
    const du = "412G  /var/lib/postgresql/wal\n 61G  /var/lib/postgresql/base\n";
    const nightly =
      "on: { schedule: { cron: 0 3 1 1 * } }\ncommands: { ok: { run: date } }\nchecks: { ok: { call: ok } }";
    const cwd = scratch({ "disks.yml": stringify(DISKS), "backups.yml": nightly, db2: df(40), web1: df(12), du });
    const server = await startServe(["disks.yml", "backups.yml"], { cwd, env: { AGENT_REACH_TOKEN: TOKEN } });
    async function patrol(used) {
      writeFileSync(join(cwd, "db1"), df(used));
      await server.finished((await server.post("/api/runs", { playbook: "disks" })).body.id);
    }
    for (const used of [62, 63, 65, 71, 84, 96]) await patrol(used);
    const page = await open(server.url, { viewport: { width, height: 740 }, colorScheme });
    expect(await page.textContent("main")).toMatch(/1 open incident.*not run yet\s+backups.*db1 83.33% uptime/s);
    await look(page, `front-${width}`);

    await page.getByRole("link", { name: "disks for db1" }).first().click();
    expect(await page.locator("mark").first().textContent()).toContain("96%");
    expect(await page.getByRole("img", { name: /^disk: .* 96/ }).count()).toBe(1);
    await look(page, `patrol-${width}`);
    await page.getByRole("button", { name: "Run the patrol now" }).focus();
    await patrol(98);
    await page.locator("mark", { hasText: "98%" }).waitFor();
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Checks" }).waitFor();
    await look(page, `run-${width}`);
    await page.getByRole("link", { name: "disks for db1" }).first().click();
    expect(await page.textContent(".timeline")).toContain("operator has started the patrol");
  },
);
