import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { cli, ROOT } from "../../support/cli.ts";
import { startReceiver } from "../../support/receiver.ts";
import { scratch } from "../../support/scratch.ts";

const PLAYBOOK = {
  on: { alert: { alertname: "Pod*" } },
  commands: { used: { run: "cat used" }, pod: { run: "echo ${{ pod }}", params: { pod: { type: "string" } } } },
  checks: { disk: { call: "used", expect: { below: 90 }, severity: "critical" } },
  actions: { clean: { run: "touch cleaned" } },
  known: [{ matches: "^97", summary: "The cache has grown.", propose: { action: "clean" } }],
  incidents: { open_after: 3 },
};

async function test(playbook, env = {}) {
  const cwd = scratch({ "p.yml": JSON.stringify({ ...PLAYBOOK, ...playbook }) });
  const result = await cli(["test", "p.yml"], { cwd, env: { AGENT_REACH_STATE_DIR: `${cwd}/state`, ...env } });
  expect(readdirSync(cwd)).toEqual(["p.yml"]);
  return result;
}

it("prints what people would be told, and runs, stores and sends nothing", async () => {
  const { url, requests } = await startReceiver();
  const expected = { checks: { disk: "failing" }, summary: "cache", severity: "critical", proposes: "clean" };
  const tests = { full: { outputs: { used: "97%" }, expect: expected } };
  const env = { OPENAI_API_KEY: "unused", OPENAI_BASE_URL: url };
  const { exitCode, stdout } = await test({ tests, notify: [{ slack: { url } }], heartbeat: url }, env);
  expect(stdout).toMatch(/^PASS p: full\n {2}This would go to slack:.*The cache has grown.*touch cleaned/s);
  expect([exitCode, requests]).toEqual([0, []]);
});

it("names each expectation that is not met, and exits with 1", async () => {
  const expected = { checks: { disk: "failing" }, summary: "cache", severity: "critical", proposes: ["clean"] };
  const tests = { low: { outputs: { used: 12 }, expect: expected }, other: { alert: { alertname: "Disk" } }, bare: {} };
  const { exitCode, stdout } = await test({ tests });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/failing, but is healthy.*contain "cache".*be critical.*propose clean.*Nobody would be told/s);
  expect(stdout).toMatch(/does not take this alert.*nothing to rehearse.*its checks call: used.*0 of 3 tests passed/s);
});

it("finds a misspelt label, and a misspelt command", async () => {
  const gather = { pod: { call: "pod", with: { pod: "${{ alert.labels.podd }}" } } };
  expect(await test({ gather, tests: { crash: { alert: { alertname: "PodDown", pod: "web-1" } } } })).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/gather.pod uses alert.labels.podd, which no test's alert has.*\bpod\b/),
  });
  expect(await test({ tests: { full: { outputs: { usde: 97 } } } })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('There is no command "usde"'),
  });
});

it("the built-in playbooks pass their own tests", async () => {
  const { exitCode, stdout } = await cli(["test", `${ROOT}playbooks`], { cwd: scratch() });
  expect(stdout.match(/^FAIL.*\n.*/gm)).toBeNull();
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("PASS alerts: a full disk")]);
});
