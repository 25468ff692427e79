import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { cli } from "../../support/cli.ts";
import { answer, calls, startModel } from "../../support/model.ts";
import { startReceiver } from "../../support/receiver.ts";
import { scratch } from "../../support/scratch.ts";
import { eventually, startServe } from "../../support/serve.ts";
import { QUEUE_PLAYBOOK } from "../../support/site.ts";

const TOKEN = "the-token-of-the-server";
const CREDENTIAL = "the-credential-of-the-primary";
const PLAYBOOK = {
  ...QUEUE_PLAYBOOK,
  known: [{ matches: "^500$", summary: "The queue is stuck.", propose: { action: "flush" } }],
  approvers: [
    { name: "primary", token: "${{ env.PRIMARY }}" },
    { name: "careless", token: "${{ env.AGENT_REACH_TOKEN }}" },
  ],
  notify: [{ webhook: { url: "${{ env.HOOK }}" } }],
};
const HTML = { accept: "text/html", authorization: `Bearer ${TOKEN}` };

async function startSite(changes = {}, more = {}) {
  const hook = await startReceiver();
  const cwd = scratch({ "queue.yml": stringify({ ...PLAYBOOK, ...changes }), depth: "500\n" });
  const env = {
    HOOK: hook.url,
    PRIMARY: CREDENTIAL,
    AGENT_REACH_TOKEN: TOKEN,
    AGENT_REACH_STATE_DIR: join(cwd, "state"),
    ...more,
  };
  return {
    cwd,
    env,
    hook,
    events: () => hook.requests.map(({ body }) => body.event),
    flushes: () => (existsSync(join(cwd, "flushes")) ? readFileSync(join(cwd, "flushes"), "utf8") : ""),
    setDepth: (depth) => writeFileSync(join(cwd, "depth"), `${depth}\n`),
    run: (args, own = {}) => cli(args, { cwd, env: { ...env, USER: "operator", ...own } }),
  };
}

async function startFailing(changes?, env?) {
  const site = await startSite(changes, env);
  const server = await startServe(["queue.yml", "--public-url", "https://reach.example.com"], site);
  const patrol = async () => server.finished((await server.post("/api/runs", { playbook: "queue" })).body.id);
  const first = await patrol();
  const [summary] = await server.get("/api/incidents");
  const path = `/api/incidents/${summary?.id}`;
  return { ...site, server, patrol, first, path, incident: summary && (await server.get(path)) };
}

it("acknowledges, snoozes, annotates and resolves an incident, and keeps it afterwards", async () => {
  const { server, path, incident, events, hook, first, patrol, setDepth } = await startFailing();
  expect(incident).toMatchObject({
    state: "open",
    latest: { checks: [{ name: "queue", evidence: [{ text: "500" }] }] },
  });
  expect(await server.get(`/runs/${first.id}`)).toContain(`href="/incidents/${incident.id}"`);
  setDepth(700);
  await patrol();
  expect(await server.get(`/incidents/${incident.id}`)).toContain(
    "This explanation was written before the latest change",
  );

  await server.post(`${path}/ack`, { by: "primary", note: `Looking, with ${TOKEN}` });
  const { body: snoozed } = await server.post(`${path}/snooze`, { duration: "2h", note: "Draining" });
  expect(snoozed.conditions).toEqual(["acknowledged", "snoozed"]);
  expect((await server.post(`${path}/notes`, "")).status).toBe(400);
  await server.post(`${path}/notes`, { note: "# <b>Root cause</b>" });
  expect((await server.post(`${path}/resolve`, "")).body).toMatchObject({
    state: "closed",
    closedAt: expect.any(Number),
  });
  expect((await server.post(`${path}/ack`, "")).status).toBe(409);

  expect(await server.get("/api/incidents")).toEqual([]);
  expect(await server.get("/api/incidents?state=closed&text=STUCK")).toMatchObject([{ id: incident.id }]);
  expect(await server.get("/api/incidents?state=closed&severity=critical")).toEqual([]);
  expect((await server.request("/api/incidents?status=closed")).status).toBe(400);
  const exported = await server.get(`${path}/markdown`);
  expect(exported).toMatch(/Acknowledged: primary has acknowledged it.*Draining.*Root cause.*resolved it by hand/s);
  expect(exported).not.toMatch(new RegExp(`<b>|${TOKEN}`));
  await eventually(() => events().length === 5);
  expect(events()).toEqual(["opened", "acknowledged", "snoozed", "note", "closed"]);
  for (const { body } of hook.requests)
    expect(JSON.stringify(body)).toContain(`https://reach.example.com/incidents/${incident.id}`);
});

it("gives the model the incident's history, and the timeline its answer", async () => {
  const model = await startModel(answer("It began with the deploy."));
  const { server, path } = await startFailing({}, model.env);
  await server.post(`${path}/notes`, { note: "Release 41 went out at noon" });
  await server.finished((await server.post(`${path}/ask`, { request: "Why now?", by: "primary" })).body.id);
  expect(JSON.stringify(model.requests)).toContain("Release 41 went out at noon");
  const asked = (await server.get(path)).timeline.filter(({ type }) => type === "request" || type === "answer");
  expect(asked.map(({ text }) => text)).toEqual(["primary asks: Why now?", "It began with the deploy."]);
});

it("gives the model what was done last time, and lets its proposal be approved", async () => {
  const model = await startModel(
    answer("Stuck."),
    answer("Stuck again."),
    calls(["propose_flush", { _reason: "It helped before" }]),
    answer("Flush it."),
  );
  const { server, path: earlier, patrol, flushes } = await startFailing({ known: [] }, model.env);
  await server.post(`${earlier}/resolve`, { note: "Flushing helped" });
  expect(await server.get("/api/incidents?state=all&text=FLUSHING")).toHaveLength(1);
  await patrol();
  const path = `/api/incidents/${(await server.get("/api/incidents"))[0].id}`;
  await server.finished((await server.post(`${path}/ask`, { request: "What now?" })).body.id);
  expect(JSON.stringify(model.requests.at(-1))).toContain("Flushing helped");
  const { plan } = await server.get(path);
  await server.finished((await server.post(`${path}/approve`, { plan: plan.id, credential: CREDENTIAL })).body.id);
  expect(flushes()).toBe("ran\n");
});

it("counts failing report: always patrols and unmatched alerts, and pages through a storm", async () => {
  const { server } = await startFailing({ report: "always" });
  const alerts = Array.from({ length: 12 }, (_, index) => ({
    title: `Down ${index}`,
    labels: { severity: index === 0 ? "critical" : "info" },
  }));
  for (const id of (await server.post("/alerts/generic", { alerts })).body.runs) await server.finished(id);
  expect(await server.get("/")).toMatch(/<h1>1 failing patrol, 12 unmatched alerts \(1 critical\)<.*Down 0.*Down 11/s);
  expect(await server.get("/")).toContain("0% uptime in 1 run");

  const storm = await startSite({ on: { alert: { alertname: "*" } }, group_by: ["alertname"], checks: {}, gather: {} });
  const busy = await startServe(["queue.yml"], storm);
  for (const id of (await busy.post("/alerts/generic", { alerts })).body.runs) await busy.finished(id);
  for (const list of ["runs", "incidents"]) {
    const seen = [];
    for (let path = `/${list}?limit=5&text=down`; path; ) {
      const page = await busy.get(path);
      seen.push(...page.match(new RegExp(`href="/${list}/[^"]+"`, "g")));
      path = page.match(/rel="next" href="([^"]+)"/)?.[1].replaceAll("&amp;", "&");
    }
    expect([seen.length, new Set(seen).size]).toEqual([12, 12]);
  }
});

it("answers a browser's errors with pages, and refuses another origin's form", async () => {
  const { server, incident } = await startFailing();
  const form = { method: "POST", body: "note=x", redirect: "manual" };
  const replies = await Promise.all([
    server.request("/", { headers: { accept: "text/html" } }),
    server.request("/incidents/nope", { headers: HTML }),
    server.request("/runs?colour=red", { headers: HTML }),
    server.request(`/incidents/${incident.id}/ack`, { ...form, headers: { ...HTML, origin: "https://evil.example" } }),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([401, 404, 400, 403]);
  for (const { body } of replies) expect(body).toMatch(/<main>.*<a href="\//s);
  expect(replies[0].body).toContain("AGENT_REACH_TOKEN");
  expect((await server.get("/api/incidents"))[0].conditions).toEqual([]);
});

describe("an approver", () => {
  it("runs a known rule's proposal once, however many approve at once, and the server's token cannot", async () => {
    const { server, path, incident, flushes, events } = await startFailing();
    const approve = (credential, plan = incident.plan.id) => server.post(`${path}/approve`, { plan, credential });
    expect([(await approve(TOKEN)).status, (await approve("a-guess")).status]).toEqual([403, 403]);
    expect((await approve(CREDENTIAL, "another-plan")).status).toBe(409);
    expect(flushes()).toBe("");

    const replies = await Promise.all([1, 2, 3].map(() => approve(CREDENTIAL)));
    const runs = await Promise.all(
      replies.filter(({ status }) => status === 202).map(({ body }) => server.finished(body.id)),
    );
    expect(runs.filter(({ outcome }) => outcome === "acted")).toHaveLength(1);
    expect(flushes()).toBe("ran\n");
    const after = await server.get(path);
    expect(after.state).toBe("closed");
    expect(after.timeline).toContainEqual(expect.objectContaining({ type: "action", by: "primary" }));
    await eventually(() => events().length === 3);
    expect(events()).toEqual(["opened", "acted", "recovered"]);
  });

  it("is refused once the fault has gone, through the terminal and the server", async () => {
    const { server, path, incident, flushes, setDepth, run } = await startFailing();
    setDepth(5);
    const { exitCode, stdout } = await run(["approve", incident.id, "--plan", incident.plan.id], {
      AGENT_REACH_APPROVER_TOKEN: CREDENTIAL,
    });
    expect([exitCode, flushes()]).toEqual([3, ""]);
    expect(stdout).toContain("no longer there");
    const after = await server.get(path);
    expect(after.state).toBe("closed");
    expect(after.timeline).toContainEqual(
      expect.objectContaining({ text: expect.stringContaining("nothing was run") }),
    );
  });

  it("keeps a plan while its own member fails, and does not run it for another", async () => {
    const depths = (mail, sms) => `mail ${mail}\nsms ${sms}`;
    const site = await startSite({
      checks: { queue: { call: "depth", expect: { extract: " (\\d+)", below: 100 } } },
      known: [{ matches: "^mail 500$", summary: "The mail queue is stuck.", propose: { action: "flush" } }],
    });
    const server = await startServe(["queue.yml"], site);
    async function patrol(mail, sms) {
      site.setDepth(depths(mail, sms));
      await server.finished((await server.post("/api/runs", { playbook: "queue" })).body.id);
      return server.get(`/api/incidents/${(await server.get("/api/incidents"))[0].id}`);
    }
    const { id, plan } = await patrol(500, 1);
    expect((await patrol(500, 300)).plan.id).toBe(plan.id);
    site.setDepth(depths(3, 300));
    const { body } = await server.post(`/api/incidents/${id}/approve`, { plan: plan.id, credential: CREDENTIAL });
    expect([(await server.finished(body.id)).outcome, site.flushes()]).toEqual(["refused", ""]);
    expect(await server.get(`/api/incidents/${id}`)).toMatchObject({ state: "open", failing: 1 });
    expect(await server.get(`/api/runs?incident=${id}`)).toHaveLength(3);
  });

  it("works with cron and a terminal alone", async () => {
    const { run, flushes, events } = await startSite();
    await run(["patrol", "queue.yml"]);
    const [{ id }] = JSON.parse((await run(["incidents", "--json"])).stdout);
    expect((await run(["ack", id, "--note", "Mine"])).stdout).toMatch(/^Acknowledged: queue/);
    const [, plan] = (await run(["approve", id])).stderr.match(/--plan ([\w-]+)/);
    expect((await run(["approve", id, "--plan", plan], { AGENT_REACH_APPROVER_TOKEN: TOKEN })).exitCode).toBe(3);
    expect((await run(["approve", id, "--plan", plan], { AGENT_REACH_APPROVER_TOKEN: CREDENTIAL })).exitCode).toBe(0);
    expect([flushes(), events()]).toEqual(["ran\n", ["opened", "acknowledged", "acted", "recovered"]]);
    expect((await run(["incidents", id])).stdout).toMatch(/operator has acknowledged it. Mine.*Approved by primary/s);
  });

  it("is asked for by validate, where nobody could approve", async () => {
    const { run } = await startSite({ approvers: [] });
    expect(await run(["validate", "queue.yml"])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining("Nobody could approve flush"),
    });
    expect((await (await startSite()).run(["validate", "queue.yml"])).stderr).toContain("careless could not approve");
  });
});
