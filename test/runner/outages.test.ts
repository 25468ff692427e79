import { expect, it } from "vitest";
import { startGitHub } from "../support/github/index.ts";
import { answer, startModel } from "../support/model.ts";
import { startEstate, watching } from "../support/outage.ts";
import { startReceiver } from "../support/receiver.ts";
import { startServe } from "../support/serve.ts";
import { moveClock, soon } from "../support/site.ts";
import { startSlack } from "../support/slack.ts";

const service = (name, severity?) => ({ ...watching(name, severity), depends_on: ["db"] });
const ESTATE = { db: watching("db"), shop: service("shop"), api: service("api"), disk: watching("disk") };

it("from cron, a cause has the one page, and what stands by itself or outlives it has its own", async () => {
  const { fail, mend, patrol, paged, stillOpen, events, bodies } = await startEstate(ESTATE);
  for (const name of ["db", "shop", "api", "disk"]) fail(name);
  expect((await patrol("db", "shop", "api")).reason).toContain('Part of the outage "db on box: up is failing"');
  await patrol("disk");
  expect(paged()).toEqual(["db on box", "disk on box"]);
  expect(bodies()[1].text).toContain("it depends on db");
  expect(bodies()[3].text).toContain("Also failing now:\n• db on box: up is failing (critical)");

  mend("db", "api");
  await patrol("db", "shop", "api");
  expect(stillOpen()).toEqual(["disk on box"]);
  expect(bodies()[4].text).toContain("Not yet seen to recover:\n• shop on box");
  await patrol("shop");
  expect(stillOpen()).toEqual(["disk on box", "shop on box"]);
  expect(bodies().at(-1).text).toContain("goes on failing after its cause has ended");
  expect(events().join()).toBe("opened db,joined shop,joined api,opened disk,recovered db,recovered api,opened shop");
});

it("a cause takes over the page of a symptom that came first, and the symptom's next page is a new one", async () => {
  const { fail, mend, patrol, paged, stillOpen, pages } = await startEstate(ESTATE);
  for (const name of ["db", "shop", "api"]) fail(name);
  await patrol("shop", "db", "api");
  expect(paged()).toEqual(["db on box"]);
  expect(pages[0].text).toMatch(/Likely cause: db on box.*Affected:\n• shop on box/s);

  mend("shop");
  await patrol("shop");
  expect(stillOpen()).toEqual(["db on box"]);
  moveClock(2 * 3_600_000);
  fail("shop");
  await patrol("shop");
  expect(stillOpen()).toEqual(["db on box", "shop on box"]);
  mend("db", "shop");
  await patrol("db", "shop");
  expect(stillOpen()).toEqual([]);
});

it("a symptom pages by itself if its cause is less grave, was never told of, or went to other people", async () => {
  const elsewhere = await startReceiver();
  const maintenance = [{ cron: "* * * * *", duration: "1h" }];
  const causes = {
    mild: watching("all", "warning"),
    muted: { ...watching("all"), incidents: { maintenance } },
    theirs: { ...watching("all"), notify: [{ webhook: { url: elsewhere.url } }] },
  };
  const symptoms = Object.keys(causes).map((name) => [`on-${name}`, { ...watching("all"), depends_on: [name] }]);
  const { fail, patrol, paged, bodies } = await startEstate({ ...causes, ...Object.fromEntries(symptoms) });
  fail("all");
  await patrol("mild", "muted", "theirs", "on-mild", "on-muted", "on-theirs");
  expect(paged()).toEqual(["mild on box", "on-mild on box", "on-muted on box", "on-theirs on box"]);
  expect(bodies().at(-1).text).toContain('Part of the outage "theirs on box: up is failing": it depends on theirs.');
});

it("targets that fail alike share a page that lists them, and one that fails otherwise has its own", async () => {
  const names = ["a", "b", "c", "d", "odd"];
  const sites = { ...watching("${{ target.name }}"), targets: names.map((name) => ({ name })) };
  const { fail, patrol, pages } = await startEstate({ sites });
  for (const [index, name] of names.entries())
    fail(name, `${name} answers ${name === "odd" ? 404 : 503} in ${index} ms`);
  await patrol("sites");
  expect(pages).toHaveLength(2);
  const shared = pages.find(({ summary }) => !summary.includes("for odd"));
  expect(shared.summary).toContain("(and 3 more in this outage)");
  for (const name of "abcd") expect(shared.text).toContain(`sites for ${name}`);
});

it("the model is told of the cause's symptoms and of what else fails, and is not asked about a symptom", async () => {
  const model = await startModel(answer("It is broken."));
  const { fail, patrol } = await startEstate(ESTATE, { env: model.env });
  fail("disk", "No space left on device");
  for (const name of ["db", "shop", "api"]) fail(name);
  await patrol("disk", "shop", "db", "api");
  expect(model.requests).toHaveLength(3);
  expect(model.requests[2].text).toMatch(
    /Affected:\n- shop on box.*it depends on db.*Also failing now:\n- disk on box/s,
  );
});

it("a server looks at a dependency before its symptom pages", async () => {
  const { fail, patrol, start, events } = await startEstate(ESTATE);
  await patrol("db");
  const { runner, idle } = await start();
  fail("db");
  fail("shop");
  await runner.submit({ playbook: "shop" });
  await idle();
  expect(events().sort()).toEqual(["joined shop", "opened db"]);
});

it("an alert joins the incident that its error names, and pages once it has outlived that", async () => {
  const { start, paged, stillOpen } = await startEstate({ alerts: { on: { alert: { alertname: "*" } } } });
  const { send } = await start();
  const alert = (title, labels, description?) => ({ title, labels: { severity: "critical", ...labels }, description });
  await send(alert("PostgresDown", { instance: "db1:9187" }));
  await send(alert("CheckoutErrors", { service: "checkout" }, "dial tcp db1:5432: connection refused"));
  await send(alert("DiskFull", { instance: "db1:9100" }, "The disk of db1 is full"));
  expect(paged()).toEqual(["PostgresDown", "DiskFull"]);

  await send({ ...alert("PostgresDown", { instance: "db1:9187" }), status: "resolved" });
  expect(stillOpen()).toEqual(["DiskFull"]);
  moveClock(11 * 60_000);
  await soon(() => expect(stillOpen()).toEqual(["DiskFull", "CheckoutErrors"]));
});

it("a link joins nothing, and a part that pages for a new fault leads with that fault", async () => {
  const { start, paged, pages } = await startEstate({ alerts: { on: { alert: { alertname: "*" } } } });
  const { send } = await start();
  const alert = (title, labels, description) => ({ title, labels: { severity: "critical", ...labels }, description });
  await send(alert("PostgresDown", { instance: "db1" }, "Postgres is down. See https://wiki.example.com/db"));
  await send(alert("MailSlow", {}, "Delivery timed out. See https://wiki.example.com/mail"));
  const shop = alert("Errors", { service: "shop" }, "cannot connect to postgres at db1:5432");
  await send({ group: "errors", alerts: [shop] });
  expect(paged()).toEqual(["PostgresDown", "MailSlow"]);
  await send({ group: "errors", alerts: [shop, alert("Errors", { service: "pay" }, "Its certificate has expired")] });
  expect(pages[2].summary).toContain("Its certificate has expired");
});

it.each([
  ["failed with it", 0, {}, []],
  ["failed half an hour later", 30, {}, []],
  ["paged nobody", 0, { notify: [] }, ["shop on box"]],
])("a service outlives one dependency while another that %s goes on", async (_, minutes, cache, alone) => {
  const shop = { ...watching("shop"), depends_on: ["db", "cache"] };
  const estate = await startEstate({ db: watching("db"), cache: { ...watching("cache"), ...cache }, shop });
  const { fail, mend, patrol } = estate;
  const shopPages = () => estate.paged().filter((subject) => subject === "shop on box");
  for (const name of ["db", "cache", "shop"]) fail(name);
  await patrol("db", ...(minutes ? [] : ["cache"]), "shop");
  moveClock(minutes * 60_000);
  mend("db");
  await patrol("cache", "db", "shop", "shop", "shop");
  expect(shopPages()).toEqual(alone);
  expect(estate.bodies().at(-1).text).toContain("it depends on cache");
  mend("cache");
  await patrol("cache", "shop", "shop");
  expect(estate.stillOpen()).toEqual(["shop on box"]);
});

const SITES = { ...watching("${{ target.name }}"), targets: [..."abcd"].map((name) => ({ name })) };

it.each([1, 3])("alike targets keep one page and thread until the last recovers, with close_after %i", async (runs) => {
  const slack = await startSlack();
  const sites = { ...SITES, incidents: { close_after: runs } };
  const { fail, mend, patrol, pages } = await startEstate({ sites }, { env: slack.env, notify: [slack.sink] });
  for (const name of "abcd") fail(name, "It answers 503");
  await patrol("sites");
  const shown = () => slack.shownIn(slack.inChannel()[0]);
  const leader = () => shown().match(/sites for (\w)/)[1];
  const first = leader();
  for (let left = 4; left > 0; left--) {
    expect(pages).toMatchObject([{ isOpen: true }]);
    expect(shown()).toMatch(/^\*🔴 Failing/);
    mend(leader());
    await patrol(...Array(runs + 2).fill("sites"));
  }
  expect(pages).toMatchObject([{ isOpen: false }]);
  expect(slack.inChannel()).toHaveLength(1);
  expect(shown()).toMatch(/^\*✅ Recovered/);
  fail(first);
  await patrol("sites");
  expect(pages).toMatchObject([{ isOpen: false }, { isOpen: true }]);
});

it("alike targets have an open issue until the last recovers", async () => {
  const github = await startGitHub();
  const notify = [{ github: { repo: github.repository } }];
  const { fail, mend, patrol } = await startEstate({ sites: SITES }, { env: github.env, notify });
  const open = () => github.openIssues();
  for (const name of "abcd") fail(name, "It answers 503");
  await patrol("sites");
  for (let left = 4; left > 0; left--) {
    expect(open()).toHaveLength(1);
    mend(open()[0].title.match(/sites for (\w)/)[1]);
    await patrol("sites");
  }
  expect(open()).toEqual([]);
});

it("alike alerts keep one page while any fires, and it ends when the rest resolve at once", async () => {
  const { start, pages } = await startEstate({ hosts: { on: { alert: { alertname: "*" } }, group_by: ["instance"] } });
  const { send, idle } = await start();
  const alerts = [..."abcde"].map((host) => ({ title: "DiskFull", labels: { instance: `host-${host}` } }));
  const resolve = (some) => send({ alerts: some.map((alert) => ({ ...alert, status: "resolved" })) });
  await send({ alerts });
  const isFirst = ({ labels }) => pages[0].summary.includes(labels.instance);
  await resolve(alerts.filter(isFirst));
  moveClock(11 * 60_000);
  await idle();
  expect(pages).toMatchObject([{ isOpen: true }]);
  await resolve(alerts.filter((alert) => !isFirst(alert)));
  expect(pages).toMatchObject([{ isOpen: false }]);
});

it("a check that goes from failing to unknown is listed once in each message", async () => {
  const checks = { depth: { call: "read", expect: { below: 10 } } };
  const { fail, patrol, bodies } = await startEstate({ queue: { commands: { read: { run: "cat depth" } }, checks } });
  for (const output of ["50", "no figure", "1"]) {
    fail("depth", output);
    await patrol("queue");
  }
  expect(bodies().map(({ event }) => event)).toEqual(["opened", "changed", "recovered"]);
  expect(bodies().map(({ text }) => text.match(/^• (New: )?depth /gm).length)).toEqual([1, 1, 1]);
});

it("the server warns of a dependency that it does not know", async () => {
  const targets = [{ name: "eu", depends_on: ["db/ue", "shop/us"] }, { name: "us" }];
  const { cwd, env } = await startEstate({ db: watching("db"), shop: { ...service("shop"), targets } });
  const server = await startServe(["db.yml", "shop.yml"], { cwd, env });
  await soon(() => expect(server.logs().flatMap(({ dependency }) => dependency ?? [])).toEqual(["db/ue"]));
});

it("the server warns at its start of a sink whose variable is not set", async () => {
  const notify = [{ slack: { url: "${{ env.FORGOTTEN_URL }}" } }];
  const { cwd, env } = await startEstate({ db: { ...watching("db"), notify } });
  const server = await startServe(["db.yml"], { cwd, env });
  await soon(() =>
    expect(server.logs().find(({ playbook }) => playbook === "db").reason).toMatch(/^FORGOTTEN_URL is not/),
  );
});

it("a part has a comment in its cause's issue, and no issue of its own", async () => {
  const github = await startGitHub();
  const notify = [{ github: { repo: github.repository } }];
  const { fail, patrol } = await startEstate(ESTATE, { env: github.env, notify });
  fail("db");
  fail("shop", "A private error");
  await patrol("db", "shop");
  expect(github.issues).toHaveLength(1);
  const [{ body }] = github.commentsOn(github.issues[0]);
  expect(body).toContain("Also affected: shop on box");
  expect(body).not.toContain("private");
});

it("thirty hosts with one alert in one request give one page", async () => {
  const { start, pages, events } = await startEstate({
    hosts: { on: { alert: { alertname: "*" } }, group_by: ["instance"] },
  });
  const alerts = Array.from({ length: 30 }, (_, host) => ({
    title: "DiskFull",
    labels: { instance: `host-${host}` },
    description: `host-${host} is ${70 + host}% full`,
  }));
  await (await start()).send({ group: "disks", alerts });
  expect(pages).toHaveLength(1);
  expect(events().filter((event) => event === "joined hosts")).toHaveLength(29);
});
