import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli } from "../../support/cli.ts";
import { startReceiver } from "../../support/receiver.ts";
import { scratch } from "../../support/scratch.ts";
import { eventually, startServe } from "../../support/serve.ts";

const PING_TOKEN = "only-for-pings-0123456789";
const playbookOf = (pings) => JSON.stringify({ pings, notify: [{ webhook: { url: "${{ env.HOOK }}" } }] });

async function start(pings) {
  const chat = await startReceiver();
  const cwd = scratch({ "jobs.yml": playbookOf(pings) });
  const server = await startServe(["jobs.yml"], { cwd, env: { HOOK: chat.url, AGENT_REACH_PING_TOKEN: PING_TOKEN } });
  const headers = { authorization: `Bearer ${PING_TOKEN}` };
  return {
    ...server,
    cwd,
    asJob: (path, init = {}) => server.request(path, { headers, ...init }),
    message: async (index) => (await eventually(() => chat.requests[index])).body,
  };
}

it("misses a job that never ran, recovers when it does, and forgets one that is removed", async () => {
  const { asJob, message, cwd, pid } = await start({ backup: { every: "1s", grace: "1s", severity: "critical" } });
  const text = expect.stringMatching(/backup was due at .* has not pinged. It has never succeeded/);
  expect(await message(0)).toMatchObject({ event: "opened", severity: "critical", text });
  expect(await asJob("/ping/backup")).toMatchObject({ status: 200, body: "OK" });
  expect(await message(1)).toMatchObject({ event: "recovered" });
  expect(await message(2)).toMatchObject({ event: "reopened", text: expect.stringContaining("It last succeeded at") });
  writeFileSync(join(cwd, "jobs.yml"), playbookOf({}));
  process.kill(pid, "SIGHUP");
  expect(await message(3)).toMatchObject({ event: "closed", text: expect.stringContaining("no longer watched") });
});

it("takes Healthchecks' addresses, with a credential that opens nothing else", async () => {
  const { asJob, request, message } = await start({ backup: { every: "24h" } });
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const longLog = "copied a table\n".repeat(200_000);
  await asJob("/ping/backup/3?rid=1", { method: "POST", body: `${longLog}using ${secret}\npg_dump: no space left` });
  const failure = await message(0);
  expect(failure.text).toMatch(/backup ended with exit status 3.*pg_dump: no space left/s);
  expect(JSON.stringify(failure)).not.toContain(secret);
  await asJob("/ping/backup/0", { method: "HEAD" });
  expect(await message(1)).toMatchObject({ event: "recovered" });

  const statuses = async (client, paths, init?) =>
    (await Promise.all(paths.map((path) => client(path, init)))).map(({ status }) => status);
  const pings = ["backup/start", "backup/log", "backup/256", "backup/soon", "other", "constructor"];
  expect(
    await statuses(
      asJob,
      pings.map((path) => `/ping/${path}`),
    ),
  ).toEqual([200, 200, 400, 400, 404, 404]);
  expect(await statuses(asJob, ["/", "/api/runs", "/metrics"])).toEqual([401, 401, 401]);
  expect(await statuses(asJob, ["/alerts/generic"], { method: "POST", body: '{"title":"x"}' })).toEqual([401]);
  expect(await statuses(request, ["/ping/backup", "/ping/other"], { headers: {} })).toEqual([401, 401]);
  expect(await statuses(request, ["/ping/backup/fail"])).toEqual([200]);
  expect(await message(2)).toMatchObject({ text: expect.stringContaining("backup reported a failure") });
});

it("does not start with the server's own token as the one for pings", async () => {
  const cwd = scratch({ "jobs.yml": playbookOf({}) });
  const env = { AGENT_REACH_TOKEN: PING_TOKEN, AGENT_REACH_PING_TOKEN: PING_TOKEN, AGENT_REACH_STATE_DIR: cwd };
  expect((await cli(["serve", "jobs.yml", "--port", "0"], { cwd, env })).stderr).toContain("opens everything");
});

it.each([
  [{ grace: "1h" }, "Give either every"],
  [{ cron: "61 * * * *" }, "cron is not valid"],
])("refuses the ping %o", async (backup, reason) => {
  const { all } = await cli(["validate", "jobs.yml"], {
    cwd: scratch({ "jobs.yml": playbookOf({ backup }) }),
    all: true,
  });
  expect(all).toContain(reason);
});
