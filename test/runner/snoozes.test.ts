import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { startOf } from "../../src/runner/incidents/snoozes.ts";
import { cli } from "../support/cli.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";

const NOON = Date.parse("2026-03-28T12:00:30Z");

it.each([
  ["now", "UTC", "2026-03-28T12:00:30Z"],
  ["12:00", "UTC", "2026-03-28T12:00:00Z"],
  ["22:00", "Europe/Berlin", "2026-03-28T21:00:00Z"],
  ["9:00", "Europe/Berlin", "2026-03-29T07:00:00Z"],
  ["2026-03-30 01:00", "Asia/Tokyo", "2026-03-29T16:00:00Z"],
  ["2026-03-30T01:00+02:00", "Asia/Tokyo", "2026-03-29T23:00:00Z"],
  ["2026-03-30t01:00z", "Asia/Tokyo", "2026-03-30T01:00:00Z"],
])("starts a snooze at %s in %s", (at, zone, expected) => {
  expect(new Date(startOf({ at, zone }, NOON))).toEqual(new Date(expected));
});

it.each([["tonight"], ["25:00"], ["2026-13-01 10:00"], ["* * * * *"], ["22:00", "Mars/Olympus"]])(
  "refuses to start one at %s",
  (at, zone?) => expect(() => startOf({ at, zone }, NOON)).toThrow(/is no time. Write one like 22:00/),
);

it("keeps a target quiet that was snoozed before its first patrol, and tells of what is left afterwards", async () => {
  const hook = await startReceiver();
  const playbook = {
    targets: [{ name: "db1" }, { name: "db2" }],
    commands: { used: { run: "cat ${{ target.name }}" } },
    checks: { disk: { call: "used", severity: "critical", expect: { below: 90 } } },
    notify: [{ webhook: { url: "${{ env.HOOK }}" } }],
  };
  const cwd = scratch({ "disks.yml": stringify(playbook), db1: "96", db2: "10" });
  const env = { HOOK: hook.url, AGENT_REACH_STATE_DIR: join(cwd, "state"), USER: "operator", TZ: "Asia/Tokyo" };
  const run = (...args) => cli(args, { cwd, env });
  const told = () => hook.requests.map(({ body }) => `${body.event} ${body.report.title}`);

  expect(await run("snooze", "disks/db11", "2h")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Did you mean "disks/db1"?'),
  });
  const { stdout } = await run("snooze", "disks/db1", "2h", "--note", "Kernel upgrade");
  expect(stdout).toMatch(/^operator has snoozed disks\/db1 until .* GMT\+9: Kernel upgrade$/m);
  await run("snooze", "disks", "1h", "--at", "2099-01-01T22:00");
  expect((await run("patrol", "disks.yml")).stdout).toContain("Nobody was told: operator has snoozed it");
  expect((await run("incidents")).stdout).toContain("disks from 2099-01-01 22:00 GMT+9 until 2099-01-01 23:00 GMT+9");

  writeFileSync(join(cwd, "db2"), "97");
  await run("patrol", "disks.yml");
  expect(told()).toEqual(["opened disks for db2: disk is failing"]);
  await run("snooze", "disks/db1", "0s");
  await run("patrol", "disks.yml");
  expect(told().slice(1)).toEqual(["opened disks for db1: disk is failing"]);
});
