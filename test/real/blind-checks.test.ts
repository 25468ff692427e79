// What a check says when it is forbidden, blind, cut off or given a part of the data.
import { chmodSync, cpSync, mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { cli, ROOT } from "../support/cli.ts";
import { startNginx, startPgBouncer, startPostgres, startSshd } from "../support/daemons.ts";
import { scratch } from "../support/scratch.ts";
import { eventually } from "../support/serve.ts";
import { listen, readingsOf, startSite } from "../support/web-cases.ts";

const unknown = (words) => ({ state: "unknown", reason: expect.stringContaining(words) });
const failing = (words) => ({ state: "failing", reason: expect.stringContaining(words) });
const statesOf = (readings) => [...new Set(Object.values(readings).map(({ state }) => state))];

async function warningsOf(keys) {
  const cwd = scratch({ "p.yml": JSON.stringify(keys) });
  return (await cli(["validate", "p.yml"], { cwd, all: true })).all;
}

const only = (command, expectation) => ({
  commands: { it: command },
  checks: { it: { call: "it", expect: expectation } },
});

it.each([
  "tail LOGS/app.log | grep -c ERROR",
  "tail LOGS/app.log 2>/dev/null | grep -c ERROR",
  "cat LOGS/*.log | grep -c ERROR",
  "find LOGS -name '*.log' 2>/dev/null | wc -l",
  "if [ -f LOGS/app.log ]; then echo 1; else echo 0; fi",
])("%s is not healthy while the sandbox hides the log, and validate warns", async (script) => {
  const logs = scratch({ "app.log": "ERROR no space\n" });
  const command = { run: ["sh", "-c", `: ; ${script.replace("LOGS", logs)}`], ok: [0, 1] };
  const hidden = only(command, { below: 1 });
  expect((await readingsOf(hidden)).it).toMatchObject(unknown(`The sandbox hides ${logs}`));
  expect(await warningsOf(hidden)).toMatch(/it: The sandbox hides .* reads/);

  const allowed = only({ ...command, reads: [logs] }, { below: 1 });
  expect((await readingsOf(allowed)).it.state).toBe("failing");
  expect(await warningsOf(allowed)).not.toContain("sandbox");
});

it("a script's own complaint names what to allow, and a folder that is mere text needs nothing", async () => {
  const logs = scratch({ "app.log": "fine\n" });
  const files = { "count.sh": `tail ${logs}/app.log | grep -c ERROR` };
  const script = only({ run: "sh count.sh", ok: [0, 1] }, { below: 1 });
  expect((await readingsOf(script, { files })).it).toMatchObject(unknown(`hides ${logs}/app.log`));
  const text = only({ run: ["sh", "-c", `echo ${logs} > /tmp/note; echo 0`] }, { below: 1 });
  expect((await readingsOf(text)).it.state).toBe("healthy");
});

it.each([
  [(url) => ["curl", "-s", url], undefined],
  [(url) => ["sh", "-c", `curl -s ${url} | cat`], { not_matches: "error" }],
  [(url) => ["sh", "-c", `curl -so /dev/null -w '%{http_code}' ${url} || true`], { below: 400 }],
  [(url) => ["node", "-e", `fetch("${url}")`], undefined],
])("a request with no network names the sandbox (%#)", async (argvOf, expectation) => {
  const run = argvOf((await startSite((response) => response.end("fine"))).url);
  expect((await readingsOf(only({ run }, expectation))).it).toMatchObject(unknown("The sandbox has no network"));
  expect((await readingsOf(only({ run, network: true }, expectation))).it.state).toBe("healthy");
});

it("validate warns of a log that this machine does not have, unless the command would be shown it", async () => {
  const run = ["sh", "-c", "tail /var/log/no-such-shop/app.log | grep -c ERROR"];
  expect(await warningsOf(only({ run }))).toContain("hides /var/log/no-such-shop/app.log");
  expect(await warningsOf(only({ run, reads: ["/var/log/no-such-shop"] }))).not.toContain("sandbox");
  expect(await warningsOf(only({ run: "tail /var/log/no-such-shop/app.log" }))).not.toContain("sandbox");
});

it("the built-in playbooks have nothing to warn of", async () => {
  expect((await cli(["validate"], { cwd: scratch(), all: true })).all).not.toContain("sandbox");
});

const postgresPatrol = (env, target?) =>
  readingsOf({ extends: "postgres-server", targets: target && [target] }, { env });

it("postgres-server is unknown, with the grant, while its role cannot see a transaction", async () => {
  const { env, url, sql } = await startPostgres();
  await sql('create role "Watcher" login');
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("begin; select 1");
  const asWatcher = { ...env, PGUSER: "Watcher" };
  expect((await postgresPatrol(asWatcher))["oldest transaction"]).toMatchObject(
    unknown('grant pg_monitor to "Watcher"'),
  );

  await sql('grant pg_monitor to "Watcher"');
  expect(statesOf(await postgresPatrol(asWatcher))).toEqual(["healthy"]);
  const { target } = await startSshd();
  expect(statesOf(await postgresPatrol(asWatcher, { name: "db", ...target }))).toEqual(["healthy"]);

  await sql("revoke select on pg_locks from public");
  await sql('alter role "Watcher" set track_activities = off');
  expect(await postgresPatrol(asWatcher)).toMatchObject({
    "blocked sessions": unknown("permission denied"),
    "oldest transaction": unknown("track_activities"),
  });
});

it("postgres-server flags a standby that is gone, and then its lost slot", async () => {
  const primary = await startPostgres();
  const standby = await startPostgres({ standbyOf: primary });
  const slot = (column) => primary.sql(`select ${column} from pg_replication_slots`);
  await eventually(async () => (await slot("active")) === "t");
  for (const { env } of [primary, standby]) expect(statesOf(await postgresPatrol(env))).toEqual(["healthy"]);
  await primary.sql("create role watcher login");
  expect((await postgresPatrol({ ...primary.env, PGUSER: "watcher" }))["replication lag"]).toMatchObject(
    unknown("grant pg_monitor to watcher"),
  );

  await standby.stop();
  await eventually(async () => (await slot("active")) === "f");
  expect(await postgresPatrol(primary.env)).toMatchObject({
    standbys: { state: "failing", reason: "slot standby: its standby is not connected" },
    "replication lag": unknown("not connected"),
  });

  await primary.sql("alter system set max_slot_wal_keep_size = 0");
  await primary.sql("select pg_reload_conf()");
  await eventually(async () => {
    await primary.sql("select pg_logical_emit_message(false, 'x', 'x'), pg_switch_wal()");
    await primary.sql("checkpoint");
    return (await slot("wal_status")) === "lost";
  });
  expect((await postgresPatrol(primary.env)).standbys).toMatchObject(failing("slot standby: it is lost"));

  await primary.sql("select pg_drop_replication_slot('standby')");
  expect(statesOf(await postgresPatrol(primary.env))).toEqual(["healthy"]);
  await primary.sql("alter system set synchronous_standby_names = '*'");
  await primary.sql("select pg_reload_conf()");
  expect((await postgresPatrol(primary.env)).standbys).toMatchObject(failing("commits wait"));
});

it("postgres-server is healthy behind PgBouncer, and leaves no setting to its other clients", async () => {
  const database = await startPostgres();
  for (const mode of ["session", "transaction", "statement"]) {
    const url = await startPgBouncer(database, mode);
    const env = { ...database.env, PGPORT: new URL(url).port };
    expect(statesOf(await postgresPatrol(env)), mode).toEqual(["healthy"]);
    const settings = "select current_setting('statement_timeout'), current_setting('transaction_read_only')";
    expect((await execa("psql", ["-XAtc", settings, url])).stdout).toBe("0|off");
  }
});

it("nginx with its upstream gone is said in the reader's terms", async () => {
  const upstream = createServer((_, response) => response.end());
  const { url } = await startNginx(`127.0.0.1:${await listen(upstream)}`);
  upstream.close();
  const { status } = await readingsOf({ extends: "http-endpoint", targets: [{ name: "shop", url }] });
  expect(status).toMatchObject({ state: "failing", reason: "shop answers 502" });
});

it("linux-host reads a host over ssh, and knows nothing of one whose key has changed", async () => {
  const sshd = await startSshd();
  const { disk, inodes, memory, load } = await readingsOf({
    extends: "linux-host",
    targets: [{ name: "a", ...sshd.target }],
  });
  for (const reading of [disk, inodes, memory, load]) expect(reading.worstValue ?? reading.value).toMatch(/^[\d.]+$/);
  const other = await startSshd();
  other.replaceHostKey();
  const cutOff = await readingsOf({ extends: "linux-host", targets: [{ name: "b", ...other.target }] });
  expect(statesOf(cutOff)).toEqual(["unknown"]);
});

it("a user who cannot see a disk or other users' processes is told so", async () => {
  const checks = {
    disk: { call: "linux_mounts", expect: { extract: "(\\d+)% of", below: 101 } },
    miner: { call: "linux_process_count", with: { name: "miner" }, expect: { below: 1 } },
  };
  const home = scratch({ "p.yml": JSON.stringify({ use: ["linux"], checks }) });
  cpSync(`${ROOT}.build`, join(home, "app/dist"), { recursive: true });
  for (const path of ["playbooks", "package.json"]) cpSync(ROOT + path, join(home, "app", path), { recursive: true });
  cpSync(process.execPath, join(home, "node"));
  mkdirSync(join(home, "closed/my data"), { recursive: true });
  chmodSync(join(home, "closed"), 0o700);
  chmodSync(home, 0o777);
  const script = `mount -t tmpfs /dev/data "closed/my data" && mount -t proc -o hidepid=2 proc /proc &&
    setpriv --reuid=65534 --regid=65534 --clear-groups ./node app/dist/cli.js patrol p.yml --json --dry-run; true`;
  const options = { cwd: home, env: { PATH: "/usr/bin:/bin", HOME: home }, extendEnv: false };
  const { stdout } = await execa("unshare", ["-mpf", "sh", "-c", script], options);
  expect(JSON.parse(stdout).checks).toMatchObject([unknown("closed/my data"), unknown("hides other users' processes")]);
});

it("a script in a file is not healthy while the sandbox hides its log", async () => {
  const logs = scratch({ "app.log": "ERROR no space\n" });
  const files = { "count.sh": `log=${logs}/app.log\ngrep -s ERROR "$log" | wc -l\n` };
  const readings = await readingsOf(only({ run: "sh count.sh" }, { below: 1 }), { files });
  expect(readings.it).toMatchObject(unknown(`The sandbox hides ${logs}`));
});

it.each(["pgrep -c nosuchprogram", 'echo "$(ps ax | grep -c [n]osuchprogram)"', "df -P | grep -c nosuchmount"])(
  "%s is not healthy until it may see the host",
  async (script) => {
    const command = { run: ["sh", "-c", script], ok: [0, 1] };
    expect((await readingsOf(only(command, { below: 9 }))).it).toMatchObject(unknown("host: true"));
    expect((await readingsOf(only({ ...command, host: true }, { below: 9 }))).it.state).toBe("healthy");
  },
);

it("linux_mounts sees a full state folder that is a mount of its own", async () => {
  const state = scratch({});
  const fill = 'mount -t tmpfs -o size=4m none "$0" && head -c 4000000 /dev/zero > "$0/big" && exec "$@"';
  const wrapper = ["unshare", "-rm", "sh", "-c", fill, state];
  const { stdout } = await cli(["call", "linux", "linux_mounts"], { wrapper, env: { AGENT_REACH_STATE_DIR: state } });
  expect(stdout).toContain(`${state}: 96% of space used`);
});
