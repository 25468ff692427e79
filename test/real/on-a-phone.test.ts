import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { look, useBrowser } from "../support/browser.ts";
import { startPostgres } from "../support/daemons.ts";
import { answer, startModel } from "../support/model.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";

const TOKEN = "the-token-of-the-server";
const CREDENTIAL = "the-credential-of-the-primary";
const PHONE = { viewport: { width: 360, height: 640 }, timezoneId: "Asia/Tokyo", locale: "en-US" };
const DESKTOP = { width: 1100, height: 800 };
const notify = [{ webhook: { url: "${{ env.HOOK }}" } }];
const numbered = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index + 1}`);

const QUEUE = {
  targets: [{ name: "vm1" }, { name: "vm2" }],
  commands: { depth: { run: "cat ${{ target.name }}-depth" }, workers: { run: "cat ${{ target.name }}-workers" } },
  checks: {
    depth: { call: "depth", severity: "critical", expect: { extract: "(\\d+) jobs", below: 100 } },
    workers: { call: "workers", expect: { not_matches: "crashed" } },
  },
  known: [
    { matches: "crashed", summary: "A worker has crashed.", propose: { action: "restart" } },
    { matches: "^512", summary: "The queue is stuck.", propose: { action: "restart" } },
  ],
  actions: { restart: { run: ["sh", "restart.sh"] } },
  approvers: [{ name: "primary", token: "${{ env.PRIMARY }}" }],
  notify,
};
const HEALTHY = { "vm1-depth": "3 jobs", "vm1-workers": "running", "vm2-depth": "4 jobs", "vm2-workers": "running" };

const open = useBrowser(TOKEN);

async function expectOnFirstScreen(locator) {
  const { y, height } = await locator.boundingBox();
  expect(y + height).toBeLessThanOrEqual(PHONE.viewport.height);
}

describe.each(["SQLite", "PostgreSQL"])("on %s", (database) => {
  async function start(playbooks, files, more = {}) {
    const hook = await startReceiver();
    const written = Object.entries(playbooks).map(([name, playbook]) => [`${name}.yml`, stringify(playbook)]);
    const cwd = scratch({ ...files, ...Object.fromEntries(written) });
    const env = { HOOK: hook.url, PRIMARY: CREDENTIAL, AGENT_REACH_TOKEN: TOKEN, ...more };
    if (database === "PostgreSQL") env.AGENT_REACH_DATABASE_URL = (await startPostgres()).url;
    const server = await startServe(
      written.map(([file]) => file),
      { cwd, env },
    );
    const write = (changes) => {
      for (const [name, text] of Object.entries(changes)) writeFileSync(join(cwd, name), text);
    };
    async function patrol(changes = {}, playbook = "queue") {
      write(changes);
      await server.finished((await server.post("/api/runs", { playbook })).body.id);
      return (await server.get("/api/incidents"))[0];
    }
    return { server, hook, write, patrol };
  }

  it("shows 55 incidents as three rows on the first screen, the gravest first", async () => {
    const shops = numbered("shop", 40);
    const sites = {
      targets: shops.map((name) => ({ name })),
      commands: { status: { run: "cat ${{ target.name }}" } },
      checks: { status: { call: "status", expect: { below: 400 } } },
    };
    const alerts = { on: { alert: { alertname: "*" } }, group_by: ["alertname", "instance"] };
    const statuses = Object.fromEntries(shops.map((name, index) => [name, index < 24 ? "503" : "200"]));
    const { server, patrol } = await start({ sites, alerts }, statuses);
    const firing = [
      { title: "Primary database is down", labels: { severity: "critical" } },
      ...numbered("host", 30).map((instance) => ({ title: "DiskFull", labels: { instance, severity: "warning" } })),
    ];
    for (const id of (await server.post("/alerts/generic", { alerts: firing })).body.runs) await server.finished(id);
    await patrol({}, "sites");

    const page = await open(server.url, PHONE);
    const rows = page.locator("#open-incidents > li");
    expect(await rows.allInnerTexts()).toEqual([
      expect.stringContaining("Primary database is down"),
      expect.stringContaining("sites: status is failing for 24 of 40 targets"),
      expect.stringContaining("DiskFull: 30 alerts"),
    ]);
    await expectOnFirstScreen(rows.last());
    expect(await page.innerText("main")).not.toMatch(/model|evidence-only|token/i);
    await look(page, `storm-phone-${database}`);
    await page.getByText("DiskFull: 30 alerts").click();
    expect(await rows.last().getByRole("link").count()).toBe(30);
    await page.setViewportSize(DESKTOP);
    await look(page, `storm-desktop-${database}`);
  });

  it("shows an outage as one row under its cause, and leads from each part to the others", async () => {
    const watching = (file, more = {}) => ({
      commands: { look: { run: `cat ${file}` } },
      checks: { up: { call: "look", severity: "critical", expect: { matches: "^ok" } } },
      notify,
      ...more,
    });
    const [shop, api] = ["shop", "api"].map((name) => watching(name, { depends_on: ["db"] }));
    const files = { db: "stopped", shop: "no orders", api: "timed out", disk: "full" };
    const { server, patrol } = await start({ db: watching("db"), shop, api, disk: watching("disk") }, files);
    for (const playbook of Object.keys(files)) await patrol({}, playbook);

    const page = await open(server.url, PHONE);
    const rows = page.locator("#open-incidents > li");
    expect(await rows.count()).toBe(2);
    await expectOnFirstScreen(rows.last());
    await rows
      .filter({ hasText: /^\s*critical\s+db/ })
      .getByText("2 more in this outage")
      .click();
    await look(page, `outage-${database}`);
    await rows.getByRole("link", { name: /^shop/ }).click();
    const cause = page.locator(".notice", { hasText: "it depends on db" });
    await expectOnFirstScreen(cause);
    await look(page, `part-${database}`);
    await cause.getByRole("link").click();
    const under = (name) => page.locator("section", { has: page.getByRole("heading", { name }) }).innerText();
    expect(await under("In this outage")).toMatch(/shop.*api|api.*shop/s);
    expect(await under("Also failing now")).toMatch(/^(?!.*shop).*disk/s);
    await look(page, `cause-${database}`);
  });

  it("follows an incident through two faults, a failed action and a cure, to its export", async () => {
    const { server, hook, write, patrol } = await start({ queue: QUEUE }, HEALTHY);
    await patrol();
    const { id } = await patrol({ "vm1-depth": "512 jobs", "restart.sh": "echo no such unit; exit 5" });
    const page = await open(`${server.url}/incidents/${id}`, { ...PHONE, permissions: ["clipboard-read"] });
    await expectOnFirstScreen(page.getByRole("button", { name: "Acknowledge" }));
    await expectOnFirstScreen(page.locator("mark", { hasText: "512 jobs" }).first());
    expect(await page.innerText("main")).not.toMatch(/model|members|UTC/i);

    async function approve() {
      await page.goto(server.url);
      await page.locator("#open-incidents").getByText("awaits approval").waitFor();
      await page.locator("#open-incidents a").click();
      await expectOnFirstScreen(page.getByText("awaits approval"));
      await page.getByLabel("credential").fill(CREDENTIAL);
      // The answer to a first tap never reaches the browser.
      const { plan } = await server.get(`/api/incidents/${id}`);
      const form = { plan: plan.id, credential: CREDENTIAL };
      const first = await page.request.post(`${page.url()}/approve`, { form, maxRedirects: 0 });
      await server.finished(first.headers().location.split("/").at(-1));
      await page.getByRole("button", { name: "Approve" }).click();
      await page.waitForURL(server.url + first.headers().location);
    }
    await approve();
    expect(await page.innerText("main")).toContain("no such unit");
    await page.goto(server.url);
    expect(await page.innerText("#open-incidents")).toContain("action failed");
    await page.locator("#open-incidents a").click();
    await expectOnFirstScreen(page.locator(".notice", { hasText: "exit code 5" }));
    await look(page, `failed-action-${database}`);

    await patrol({ "vm1-depth": "8 jobs", "vm1-workers": "worker 2 crashed" });
    write({ "restart.sh": "echo running > vm1-workers; echo restarted 4 workers" });
    await approve();
    await page.goto(server.url);
    expect(await page.textContent("h1")).toBe("No open incident");
    expect(await page.locator("section", { hasText: "uptime" }).innerText()).not.toContain("failing");
    const recovered = await eventually(() => hook.requests.find(({ body }) => body.event === "recovered"));
    expect(recovered.body.report.title).toMatch(/^queue (depth, workers|workers, depth) for vm1, after \d+ (s|min)$/);

    await patrol({ "vm2-depth": "900 jobs" });
    await page.goto(`${server.url}/runs?state=failed&kind=patrol`);
    expect(await page.locator(".rows > li").count()).toBe(3);
    await page.goto(`${server.url}/incidents/${id}`);
    expect(await page.innerText("h1 + div")).toMatch(/From .* GMT\+9 to .* GMT\+9/);
    await look(page, `closed-phone-${database}`);
    await page.getByRole("link", { name: "Its runs" }).click();
    expect(await page.innerText(".rows")).not.toContain("vm2");
    await look(page, `its-runs-${database}`);
    await page.getByRole("link", { name: "queue for vm1: depth is failing" }).last().click();
    await expectOnFirstScreen(page.locator("mark", { hasText: "512 jobs" }));
    expect(await page.innerText("body")).not.toMatch(/vm2|model/);
    await look(page, `target-run-${database}`);

    await page.goto(`${server.url}/incidents/${id}`);
    await page.getByRole("link", { name: "Export" }).click();
    await page.getByRole("button", { name: "Copy" }).click();
    const exported = await page.evaluate(() => navigator.clipboard.readText());
    expect(exported).toMatch(
      /GMT\+9.*## Timeline.*512 jobs.*sh restart.sh.*no such unit.*worker 2 crashed.*restarted 4 workers.*Recovered/s,
    );
    expect(exported).toMatch(/\[run\]\(<?http:\/\/127.0.0.1:\d+\/runs\/[\w-]+\?target=vm1>?\)/);
    await look(page, `export-${database}`);
  });

  it("stays current around a half-typed note, and takes a double tap once", async () => {
    const { server, patrol } = await start({ queue: QUEUE }, HEALTHY);
    const { id } = await patrol({ "vm1-depth": "512 jobs" });
    const page = await open("about:blank", PHONE);
    await page.clock.install();
    await page.goto(`${server.url}/incidents/${id}`);
    await page.locator("summary", { hasText: "Snooze" }).click();
    await page.getByRole("combobox").selectOption("8h");
    await page.locator("summary", { hasText: "Add a note" }).click();
    await page.getByRole("textbox", { name: "Note" }).pressSequentially("It began wi");
    await server.post(`/api/incidents/${id}/ack`, { by: "secondary" });
    await patrol({ "vm1-depth": "768 jobs" });
    await page.clock.fastForward(10_000);
    await page.locator("mark", { hasText: "768 jobs" }).waitFor();
    expect(await page.getByRole("button", { name: "Acknowledge" }).count()).toBe(0);
    expect(await page.getByRole("combobox").inputValue()).toBe("8h");
    await look(page, `typing-${database}`);

    await page.keyboard.type("th the deploy");
    const note = "It began with the deploy";
    await page.request.post(`${page.url()}/notes`, { form: { note } });
    await page.getByRole("button", { name: "Add the note" }).click();
    await page.locator(".timeline").getByText(note).waitFor();
    const { timeline } = await server.get(`/api/incidents/${id}`);
    expect(timeline.filter(({ type }) => type === "note")).toMatchObject([{ text: note }]);
  });

  it("keeps a question with the occurrence that it was asked of, and shows a message that was refused", async () => {
    const model = await startModel(answer("It was the deploy."));
    const refusing = await startReceiver(() => ({ status: 404 }));
    const queue = { ...QUEUE, notify: [{ webhook: { url: "${{ env.GONE }}" } }, ...notify] };
    const { server, patrol } = await start({ queue }, HEALTHY, { ...model.env, GONE: refusing.url });
    const { id } = await patrol({ "vm1-workers": "crashed" });
    await patrol({ "vm1-workers": "running" });
    const again = await patrol({ "vm1-workers": "crashed" });
    const page = await open(`${server.url}/incidents/${id}`, PHONE);
    await page.locator("summary", { hasText: "Ask" }).click();
    await page.getByLabel("Question").fill("Why was that?");
    await page.getByRole("button", { name: "Ask" }).click();
    await page.getByText("It was the deploy.").first().waitFor();
    await page.locator(`a[href="/incidents/${id}"]`).click();
    expect(await page.innerText(".timeline")).toMatch(/It was the deploy. \(Unsupported.*operator asks: Why was that/s);
    expect(JSON.stringify((await server.get(`/api/incidents/${again.id}`)).timeline)).not.toContain("Why was that");

    await eventually(async () => (await server.get("/")).includes("not delivered"));
    await page.goto(server.url);
    expect(await page.innerText("#open-incidents")).toContain("not delivered");
    await page.locator("#open-incidents a").click();
    await expectOnFirstScreen(page.locator(".notice", { hasText: "not delivered" }));
    await page.goto(`${server.url}/incidents/${id}`);
    await expectOnFirstScreen(page.locator(".notice", { hasText: "404" }));
  });

  it("snoozes a playbook before it fails, in the reader's zone, and tells of what is left afterwards", async () => {
    const alerts = { on: { alert: { alertname: "*" } }, notify };
    const queue = { ...QUEUE, incidents: { maintenance: [{ cron: "* * * * *", duration: "1h" }] } };
    const { server, hook, patrol } = await start({ alerts, queue }, HEALTHY);
    const page = await open(server.url, PHONE);
    async function snooze(at) {
      await page.getByText("Snooze for maintenance").click();
      await page.getByLabel("What").selectOption("alerts");
      await page.getByLabel("Starting").fill(at);
      await look(page, `snooze-${database}`);
      await page.getByRole("button", { name: "Snooze", exact: true }).click();
      await page.getByRole("button", { name: at ? "Cancel the snooze" : "End the snooze" }).waitFor();
    }
    await snooze("2099-01-01T22:00");
    expect(await server.get("/api/snoozes")).toMatchObject([{ from: Date.parse("2099-01-01T13:00Z"), by: "operator" }]);
    await snooze("");
    const { body } = await server.post("/alerts/generic", { title: "NodeDown", labels: { severity: "critical" } });
    expect((await server.finished(body.runs[0])).reason).toContain("operator has snoozed it");
    await patrol({ "vm1-depth": "512 jobs" });
    await page.reload();
    expect(await page.locator("#open-incidents .badge", { hasText: "maintenance" }).count()).toBe(2);
    await look(page, `maintenance-${database}`);
    await page.locator("#open-incidents a", { hasText: "vm1" }).click();
    await expectOnFirstScreen(page.getByText("queue is in a maintenance window"));
    expect(hook.requests).toEqual([]);

    await page.goto(server.url);
    await page.getByRole("button", { name: "End the snooze" }).click();
    expect((await eventually(() => hook.requests[0])).body).toMatchObject({ event: "opened", playbook: "alerts" });
  });
});
