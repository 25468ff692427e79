import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { quote } from "shlex";
import { expect, it, onTestFinished } from "vitest";
import { commandTools } from "../../src/agent/command-tools.ts";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { createExecutor } from "../../src/tools/executor.ts";
import { runScript } from "../../src/tools/ssh/connection.ts";
import { alertmanagerBody } from "../support/alerts.ts";
import { cli } from "../support/cli.ts";
import { runContext } from "../support/context.ts";
import { freePort, startSshd } from "../support/daemons.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";

async function executorOf(keys, env = {}) {
  const cwd = scratch({ "p.yml": JSON.stringify(keys) });
  const playbook = await loadPlaybook("p.yml", { cwd });
  const context = runContext({ env: { PATH: process.env.PATH, ...env }, cwd });
  return { ...createExecutor(context, playbook), context };
}

it("one patrol of linux-host checks three targets, one of them down, over one connection each", async () => {
  const mount = scratch();
  const fill = `mount -t tmpfs -o size=4m tmpfs ${mount} && head -c 4000000 /dev/zero > ${mount}/app.log`;
  const [web, db] = [await startSshd(), await startSshd(fill)];
  const targets = [
    { name: "web", ...web.target },
    { name: "db", ...db.target },
    { name: "gone", ...web.target, ssh: `127.0.0.1:${await freePort()}` },
  ];
  const playbook = { extends: "linux-host", targets, checks: { load: null, memory: { expect: { below: 101 } } } };
  const cwd = scratch({ "fleet.yml": JSON.stringify(playbook) });
  const { stdout } = await cli(["patrol", "fleet.yml", "--json"], { cwd, env: { AGENT_REACH_STATE_DIR: scratch() } });
  const { checks, findings, warnings } = JSON.parse(stdout);
  const statesOf = (target) => checks.filter(({ name }) => name.includes(target)).map(({ state }) => state);
  expect(["web", "db", "gone"].map(statesOf)).toEqual([
    ["healthy", "healthy", "healthy"],
    ["failing", "healthy", "healthy"],
    ["unknown", "unknown", "unknown"],
  ]);
  expect(JSON.stringify(findings)).toContain(`${mount}/app.log`);
  expect(JSON.stringify(checks)).toMatch(/cannot be reached: Connection refused/);
  expect(warnings.filter((text) => text.includes("cannot be reached")).length).toBeLessThan(2);
  expect([web.logins(), db.logins()]).toEqual([1, 1]);
});

it("an alert to serve gathers from the host that it names, with a path from its annotations", async () => {
  const logs = scratch();
  const name = "it's $HOME.log";
  const start = (words) => startSshd(`mount -t tmpfs tmpfs ${logs} && echo ${words} > ${quote(join(logs, name))}`);
  const [web, db] = [await start("from web"), await start("from db")];
  const playbook = {
    on: { alert: {} },
    use: [{ linux: { logs } }],
    targets: [
      { name: "web", ...web.target },
      { name: "db", ...db.target },
    ],
    gather: { log: { call: "linux_log_tail", with: { file: "${{ alert.annotations.log }}" } } },
  };
  const server = await startServe(["p.yml"], { cwd: scratch({ "p.yml": JSON.stringify(playbook) }) });
  const alerts = [
    { status: "firing", labels: { alertname: "Errors", instance: "db:9100" }, annotations: { log: join(logs, name) } },
  ];
  const { body } = await server.post("/alerts/alertmanager", { ...alertmanagerBody({ name: "Errors" }), alerts });
  expect(JSON.stringify(await server.finished(body.runs[0]))).toContain("from db");
  expect([web.logins(), db.logins()]).toEqual([0, 1]);
});

it("any value stays one argument on the far side", async () => {
  const host = await startSshd();
  const text = { type: "string", allow_dash: true };
  const { call } = await executorOf({
    targets: [{ name: "a", ...host.target }],
    commands: { show: { run: ["printf", "%s\\0", "${{ a }}", "x${{ b }}"], params: { a: text, b: text } } },
  });
  const piece = fc.oneof(
    fc.constantFrom(..."'\"\\$`;&|<>(){}[]*?~#! \t\n\r=-%", "$HOME", "$(echo a)", "''", "'\\''"),
    fc.string({ unit: "grapheme", maxLength: 2 }).filter((part) => !part.includes("\0")),
  );
  const value = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.asyncProperty(value, value, async (a, b) => {
      expect((await call("show", { a, b })).stdout).toBe(`${a}\0x${b}\0`);
    }),
    { numRuns: 200, seed: 1 },
  );
  expect(host.logins()).toBe(1);
});

it("judges a path by the links of the far side", async () => {
  const [logs, outside] = [scratch(), scratch({ other: "not a log" })];
  const host = await startSshd(
    `mount -t tmpfs tmpfs ${logs} && echo there > ${logs}/app.log && ln -s ${outside}/other ${logs}/link`,
  );
  const { call } = await executorOf({ targets: [{ name: "a", ...host.target }], use: [{ linux: { logs } }, "git"] });
  const tail = (name) => call("linux_log_tail", { file: `${logs}/${name}` });
  expect(await tail("app.log")).toMatchObject({ stdout: "there\n", argv: expect.arrayContaining([host.target.ssh]) });
  for (const name of ["link", "../other", "key.pem"]) expect((await tail(name)).status).toBe("refused");
  expect((await call("git_show", {})).reason).toContain("cannot run over ssh");
});

it.each([
  ["forgetHostKey", "its host key is not known"],
  ["replaceHostKey", "its host key has changed"],
])("refuses a host after %s", async (change, why) => {
  const host = await startSshd();
  host[change]();
  const { call } = await executorOf({ targets: [{ name: "a", ...host.target }], commands: { up: { run: "uptime" } } });
  expect(await call("up", {})).toMatchObject({ exitCode: null, reason: expect.stringContaining(why) });
  expect(host.logins()).toBe(0);
});

it("leaves out what the account prints as it logs in", async () => {
  const host = await startSshd();
  host.restrictKey('command="echo 3 updates wait; echo no locale >&2; exec sh"');
  const commands = { depth: { run: "echo 900" }, name: { run: "basename ${{ f }}", params: { f: { type: "path" } } } };
  const { call } = await executorOf({ targets: [{ name: "a", ...host.target }], commands });
  expect(await call("depth", {})).toMatchObject({ stdout: "900\n", stderr: "" });
  expect((await call("name", { f: "a b" })).stdout).toBe("a b\n");
});

it("ends at Ctrl-C while a host keeps it waiting, and leaves no ssh behind", async () => {
  const silent = createServer().listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => silent.close());
  const targets = [{ name: "a", ssh: `127.0.0.1:${silent.address().port}`, ssh_config: "/dev/null" }];
  const cwd = scratch({ "p.yml": JSON.stringify({ targets, commands: { up: { run: "uptime" } } }) });
  const running = cli(["call", "p.yml", "up"], { cwd });
  const [socket] = await once(silent, "connection");
  const closed = once(socket.resume(), "close");
  running.kill("SIGINT");
  // ssh would give up by itself after ten seconds.
  expect(await Promise.race([Promise.all([running, closed]), sleep(8000)])).toMatchObject([{ exitCode: 130 }, [false]]);
});

it("works with a key that is restricted as the manual says, and then cannot write", async () => {
  const host = await startSshd();
  host.restrictKey('restrict,from="127.0.0.1",command="bwrap --ro-bind / / --dev /dev sh"');
  const commands = { read: { run: "echo here" }, write: { run: ["sh", "-c", `: > ${scratch()}/a`] } };
  const { call } = await executorOf({ targets: [{ name: "a", ...host.target }], commands });
  expect((await call("read", {})).stdout).toBe("here\n");
  expect((await call("write", {})).stderr).toContain("Read-only file system");
});

it("sends no variable but those that are set, tells a missing program, and ends a slow one there", async () => {
  const host = await startSshd();
  const file = join(scratch(), "pid");
  const commands = {
    env: { run: "env", env: ["OURS"], set_env: { GIVEN: "a b" } },
    gone: { run: "no-such-program" },
    slow: { run: ["sh", "-c", `echo $$ > ${file}; exec sleep 600`], timeout: "2s" },
  };
  const { call } = await executorOf({ targets: [{ name: "a", ...host.target }], commands }, { OURS: "here" });
  const { stdout } = await call("env", {});
  expect([stdout.includes("GIVEN=a b\n"), stdout.includes("OURS")]).toEqual([true, false]);
  expect((await call("gone", {})).status).toBe("not_found");
  expect((await call("slow", {})).status).toBe("timed_out");
  const status = `/proc/${readFileSync(file, "utf8").trim()}/status`;
  await eventually(() => !existsSync(status) || readFileSync(status, "utf8").includes("zombie"));
});

it("runs an action on the target that it was proposed for", async () => {
  const folder = scratch();
  const hosts = [await startSshd(`mount -t tmpfs tmpfs ${folder}`), await startSshd()];
  const { playbook, context, perform } = await executorOf({
    targets: hosts.map(({ target }, index) => ({ name: `h${index}`, ...target })),
    actions: { mark: { run: ["touch", join(folder, "done")] } },
  });
  const [propose] = await commandTools(context, playbook.targets[1]);
  await propose.run({});
  const [plan] = context.proposals;
  expect(plan.argv.slice(0, 2)).toEqual(["ssh", hosts[1].target.ssh]);
  expect((await perform({ plan: { ...plan, values: { target: "h0" } } })).status).toBe("refused");
  expect((await perform({ plan })).status).toBe("ok");
  expect([existsSync(join(folder, "done")), hosts[0].logins()]).toEqual([true, 0]);
});

it.each([4, 2, 1])("every command runs, and only once, on a host with MaxSessions %i", async (MaxSessions) => {
  const host = await startSshd(":", { MaxSessions });
  const cwd = scratch();
  const context = runContext({ env: { PATH: process.env.PATH }, cwd });
  const address = { destination: host.target.ssh, config: host.target.ssh_config };
  const names = [..."abcdefghijkl"];
  const results = await Promise.all(
    names.map((name) =>
      runScript(context, address, `sleep 0.2; echo ${name} | tee -a ${cwd}/ran`, { timeoutMs: 60_000 }),
    ),
  );
  expect(results.map(({ stdout }) => stdout.trim())).toEqual(names);
  expect(readFileSync(join(cwd, "ran"), "utf8").trim().split("\n").sort()).toEqual(names);
  if (MaxSessions === 4) expect(host.logins()).toBe(1);
});
