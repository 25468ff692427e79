import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { advanceStatus } from "../../src/flows/incidents/state/status.ts";
import { openStore } from "../../src/runner/database/store.ts";
import { openIntake, openJobs } from "../../src/runner/queue/open.ts";
import { ROOT } from "./cli.ts";
import { scratch } from "./scratch.ts";

const DAY = 86_400_000;
const soon = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });
const run = (id, fields) => ({
  ...{ id, kind: "patrol", playbook: "web", status: "done", title: id, machine: "m", tokens: 0 },
  ...{ createdAt: Date.now(), ...fields },
});
const message = (id, fields) => ({
  playbook: "web",
  sink: "slack",
  siblings: [],
  dueAt: 0,
  ...fields,
  notice: { id, playbook: "web", incident: "disk", report: { title: "Evidence" } },
});

function fail(current, id) {
  const { state, effect } = advanceStatus(current?.incident, { kind: "failing", id, cause: "full", order: 1 }, 1);
  return {
    record: { version: 3, members: {}, id: "a1", key: "disk", playbook: "web", title: "Disk", incident: state },
    messages: effect === "opened" ? [message(id)] : [],
  };
}

/** What the store and the job queue must do on every database. `startDatabase` gives the variables that name one. */
export function describeStore(startDatabase) {
  // PostgreSQL takes over whatever the state folder holds, so that must be empty too.
  const emptyDatabase = async () => ({ AGENT_REACH_STATE_DIR: scratch(), ...(await startDatabase()) });

  async function open(env) {
    const store = await openStore(env ?? (await emptyDatabase()));
    onTestFinished(() => store.close());
    return store;
  }

  async function queue(env, errors = []) {
    const jobs = await openJobs((await open(env)).connection, { leaseMs: 600, onError: (error) => errors.push(error) });
    onTestFinished(() => jobs.close());
    return jobs;
  }

  describe("store", () => {
    it("keeps runs and their events whole, and lists the newest first", async () => {
      const { runs } = await open();
      const full = run("b", { createdAt: 1_800_000_000_002, report: { title: "磁盘 '; --\u0000" } });
      await runs.save(run("a", { createdAt: 1_800_000_000_001, playbook: "db" }));
      await runs.save(full);
      await runs.append("b", [{ text: "one" }, { text: "two" }]);
      expect(await runs.get("b")).toEqual(full);
      expect(await runs.get("\u0000")).toBeUndefined();
      expect((await runs.list()).map(({ id }) => id)).toEqual(["b", "a"]);
      expect(await runs.list({ playbook: "db" })).toMatchObject([{ id: "a" }]);
      expect(await runs.list({ before: full.createdAt })).toMatchObject([{ id: "a" }]);
      expect(await runs.events("b", 1)).toEqual([{ text: "two" }]);
    });

    it("finds the runs that mention a text, in any script and letter case", async () => {
      const cases = [
        ["DISK", ["running", "percent", "underscore"]],
        ["k_f", ["underscore"]],
        ["96% f", ["percent"]],
        ["c:\\logs", ["path"]],
        ["磁盘", ["chinese"]],
        ["磁盘已满", ["chinese"]],
        ["E\u0301CHEC", ["french"]],
        ['"a" or', []],
        ["%", ["percent"]],
        ["failed", ["crashed", "failing"]],
        ["absent", []],
      ];
      const { runs } = await open();
      const all = {
        underscore: { title: "disk_full" },
        percent: { title: "disk full", reason: "/var is 96% full" },
        path: { title: "C:\\Logs\0" },
        chinese: { title: "主机磁盘已满" },
        french: { title: "Un échec" },
        failing: { title: "web", health: "failing" },
        crashed: { title: "web", outcome: "failed" },
        running: { title: "DiskFull", status: "running" },
      };
      for (const [index, [id, fields]] of Object.entries(all).entries())
        await runs.save(run(id, { ...fields, createdAt: index }));
      for (const [text, expected] of cases)
        expect(
          (await runs.list({ text })).map(({ id }) => id),
          text,
        ).toEqual(expected);
    });

    it("finds an incident by its title while it is open and afterwards, and by a note", async () => {
      const store = await open();
      const { incidents } = store;
      const found = async (text) => (await incidents.openings({ text })).map(({ id }) => id);
      await incidents.revise("disk", (current) => fail(current, "one"));
      await incidents.append("a1", [{ at: 1, type: "note", text: "The vacuum did it", by: "operator" }]);
      expect([await found("DISK"), await found("vacuum"), await found("absent")]).toEqual([["a1"], ["a1"], []]);
      await incidents.revise("disk", (current) => ({ record: { ...current, closedAt: 2 } }));
      expect([await found("DISK"), await found("vacuum"), await found("absent")]).toEqual([["a1"], ["a1"], []]);
      await store.prune(1);
      expect(await store.connection.db.selectFrom("incident_words").selectAll().execute()).toEqual([]);
    });

    it("neither restarts nor cancels a run that is done", async () => {
      const { runs } = await open();
      await runs.save(run("a"));
      await runs.save(run("a", { status: "running" }));
      await runs.save(run("b", { status: "queued" }));
      expect(await runs.get("a")).toMatchObject({ status: "done" });
      expect([await runs.cancel("a"), await runs.cancel("b"), await runs.isCancelled("b")]).toEqual([
        false,
        true,
        true,
      ]);
    });

    it("knows a patrol's recent states, and a success that lies before them", async () => {
      const { runs } = await open();
      for (const [at, health] of ["healthy", "unknown", "failing"].entries()) {
        await runs.save(run(health, { health, createdAt: at + 1 }));
      }
      const recent = [{ health: "unknown" }, { health: "failing" }];
      expect(await runs.patrols(2)).toMatchObject([{ playbook: "web", recent, lastHealthyAt: 1 }]);
    });

    it("loses none of twenty changes to one incident, and opens it once", async () => {
      const { incidents, outbox } = await open();
      await Promise.all([...Array(20).keys()].map((id) => incidents.revise("disk", (now) => fail(now, `${id}`))));
      expect(await incidents.unsettled()).toMatchObject([{ incident: { count: 20 } }]);
      expect(await outbox.count()).toBe(1);
    });

    it("keeps no change whose message could not be kept", async () => {
      const { incidents } = await open();
      await expect(incidents.revise("disk", (now) => ({ ...fail(now, "a"), messages: [{}] }))).rejects.toThrow();
      expect(await incidents.get("disk")).toBeUndefined();
    });

    it("hands out a thread's messages in order, each to one sender, whatever another sink does", async () => {
      const { outbox } = await open();
      await outbox.add([message("opened"), message("recovered"), message("opened", { sink: "github" })]);
      const waiting = await outbox.waiting("web", "slack");
      expect(waiting).toMatchObject([{ id: "slack/opened" }, { id: "slack/recovered" }]);
      const taken = await Promise.all([1, 2].map(() => outbox.take(waiting.slice(0, 1), Date.now() + DAY)));
      expect(taken.flat()).toMatchObject([{ id: "opened" }]);
      expect(await outbox.take(waiting, Date.now() + DAY)).toEqual([]);
      await outbox.postpone(["slack/opened"], DAY);
      expect(await outbox.waiting("web", "slack")).toMatchObject([{ attempts: 1, dueAt: DAY }, { leasedUntil: 0 }]);
      expect(await outbox.waiting("web", "github")).toMatchObject([{ id: "github/opened", attempts: 0 }]);
      await outbox.remove(["slack/opened"]);
      expect(await outbox.waiting("web", "slack")).toMatchObject([{ id: "slack/recovered" }]);
    });

    it("adds up tokens across connections", async () => {
      const env = await emptyDatabase();
      const [first, second] = [await open(env), await open(env)];
      await first.tokens.add("web", 700);
      await second.tokens.add("web", 50);
      expect(await first.tokens.byDay(1)).toMatchObject([{ playbook: "web", tokens: 750 }]);
      expect(await second.identity()).toBe(await first.identity());
    });

    it("prunes old runs, and never an open incident", async () => {
      const store = await open();
      await store.runs.save(run("old", { createdAt: Date.now() - 31 * DAY }));
      await store.runs.append("old", [{ text: "one" }]);
      await store.runs.save(run("new"));
      await store.incidents.revise("disk", (now) => fail(now, "a"));
      await store.prune(30);
      expect(await store.runs.list()).toMatchObject([{ id: "new" }]);
      expect(await store.runs.events("old")).toEqual([]);
      await store.prune(-1);
      expect(await store.incidents.unsettled()).toHaveLength(1);
    });

    it("refuses state that a newer release wrote", async () => {
      const env = await emptyDatabase();
      const { db } = (await open(env)).connection;
      await db.updateTable("settings").set({ value: "99" }).where("name", "=", "version").execute();
      await expect(openStore(env)).rejects.toThrow(/format 99.*Upgrade/);
    });
  });

  describe("jobs", () => {
    it("runs one of twenty jobs with one key, and only those of its pools", async () => {
      const jobs = await queue();
      await Promise.all(Array.from({ length: 20 }, () => jobs.enqueue([{ pool: "any", key: "a:1", task: "first" }])));
      await jobs.enqueue([{ pool: "dmz", key: "b", task: "pinned" }]);
      expect(await jobs.depth(["any", "dmz"])).toBe(2);
      const seen = [];
      jobs.work(["any"], 4, async (task) => seen.push(task));
      await soon(async () => expect(await jobs.depth(["any", "dmz"])).toBe(1));
      await jobs.enqueue([{ pool: "any", key: "a:1", task: "again" }]);
      await soon(() => expect(seen).toEqual(["first", "again"]));
    });

    it("carries any text unchanged", async () => {
      const jobs = await queue();
      const tasks = ["a\0b", "half \ud83d", "同", "同"].map((text) => ({ [text]: text }));
      await jobs.enqueue(tasks.map((task, at) => ({ pool: "any", key: `k${at}`, task })));
      const seen = [];
      jobs.work(["any"], 1, async (task) => seen.push(task));
      await soon(() => expect(seen).toEqual(tasks));
    });

    it("tries a job that threw again, under the same id", async () => {
      const [errors, ids] = [[], []];
      const jobs = await queue(undefined, errors);
      jobs.work(["any"], 1, async (_, { id }) => {
        if (ids.push(id) === 1) throw new Error("Not yet");
      });
      await jobs.enqueue([{ pool: "any", key: "a", task: 1 }]);
      await soon(() => expect(ids).toEqual([ids[0], ids[0]]));
      expect(errors).toMatchObject([{ message: "Not yet" }]);
    });

    it("leaves a job with a process that lives, and takes it from one that was killed", async () => {
      const env = await emptyDatabase();
      const jobs = await queue(env);
      await jobs.enqueue([{ pool: "any", key: "a", task: 1 }]);
      const script = ["--import", "tsx", "test/fixtures/stuck-worker.ts"];
      const other = execa(process.execPath, script, { cwd: ROOT, env, reject: false });
      onTestFinished(() => other.kill("SIGKILL"));
      const [printed] = await once(other.stdout, "data");
      const ids = [];
      jobs.work(["any"], 1, async (_, { id }) => ids.push(id));
      await sleep(900);
      expect(ids).toEqual([]);
      other.kill("SIGKILL");
      await soon(() => expect(ids).toEqual([printed.toString().trim()]));
    });

    it("takes alerts in order across processes, an urgent one first, and does not wait for one that threw", async () => {
      const env = await emptyDatabase();
      const [seen, gate] = [[], new AbortController()];
      const options = { onError: () => {} };
      const intakes = [
        openIntake((await open(env)).connection, options),
        openIntake((await open(env)).connection, options),
      ];
      onTestFinished(() => Promise.all(intakes.map((intake) => intake.close())));
      const job = (task) => ({ pool: "any", key: task, task, isUrgent: task === "urgent" });
      await intakes[0].enqueue(["throws", "slow", "last", "urgent"].map(job));
      for (const intake of intakes) {
        intake.work(["any"], 1, async (task) => {
          if (task === "throws") throw new Error("Never");
          seen.push(task);
          if (task === "slow") await once(gate.signal, "abort");
        });
      }
      await soon(() => expect(seen).toContain("slow"));
      await sleep(600);
      const whileSlow = [...seen];
      gate.abort();
      expect(whileSlow).toEqual(["urgent", "slow"]);
      await soon(() => expect(seen).toEqual(["urgent", "slow", "last"]));
    });

    it("lets no tick overlap the last", async () => {
      const jobs = await queue();
      const [ids, gate] = [[], new AbortController()];
      await jobs.schedule({ pool: "any", key: "patrol web", cron: "* * * * * *", timezone: "Asia/Shanghai", task: 1 });
      jobs.work(["any"], 4, async (_, { id }) => ids.push(id) === 1 && once(gate.signal, "abort"));
      await soon(() => expect(ids).toHaveLength(1));
      await sleep(1400);
      const whileRunning = ids.length;
      gate.abort();
      expect(whileRunning).toBe(1);
      await soon(() => expect(new Set(ids).size).toBeGreaterThan(1));
    });
  });
}
