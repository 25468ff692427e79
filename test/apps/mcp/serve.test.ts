import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { expect, it } from "vitest";
import { untilStopped } from "../../../src/flows/triage/on-demand/triage-file.ts";
import { failingJob, startRepository } from "../../support/ci.ts";
import { cli, ROOT } from "../../support/cli.ts";
import { startGitHub } from "../../support/github/index.ts";
import { startMcp } from "../../support/mcp.ts";
import { scratch } from "../../support/scratch.ts";
import { QUEUE_PLAYBOOK } from "../../support/site.ts";

it("leads from a failed pull request to the failing lines, and writes nothing", async () => {
  const github = await startGitHub();
  github.addRun({ conclusion: "success", jobs: [{ name: "test", conclusion: "success" }] });
  const pull = github.addPull();
  github.addRun({ pull, jobs: [failingJob("test_total")] });
  const { call } = await startMcp([], { cwd: scratch(), env: { ...github.env, GITHUB_REPOSITORY: "acme/app" } });

  const { findings } = await call("triage", { target: pull.number });
  expect(findings).toMatchObject([{ verdict: "new", reproduce: expect.stringContaining("test_total") }]);
  const [{ log, evidence }] = findings;
  expect(evidence.map(({ text }) => text).join("\n")).toMatch(/^E +assert 3 == 4$/m);
  const found = await call("search_log", { log, text: "E       ASSERT 3" });
  expect(found).toMatchObject({ matches: 1, lines: expect.stringMatching(/^\d+: E +assert 3 == 4$/) });
  const page = await call("read_log", { log, line: evidence[0].line, count: 1 });
  expect(page).toEqual({
    lines: `${evidence[0].line}: ${evidence[0].text.split("\n")[0]}`,
    nextLine: evidence[0].line + 1,
  });
  expect(github.writes()).toEqual([]);
});

it("quotes the error and gives its place, however late in the failure they come", async () => {
  const github = await startGitHub();
  const run = github.addRun({ jobs: [{ log: readFileSync(`${ROOT}examples/logs/pytest.log`, "utf8") }] });
  const { call } = await startMcp([], { cwd: scratch(), env: github.env });
  const { stdout } = await cli(["triage", run.html_url, "--json"], { cwd: scratch(), env: github.env });
  const [[short], [whole]] = [(await call("triage", { target: run.html_url })).findings, JSON.parse(stdout).findings];
  expect(whole.evidence.length).toBeGreaterThan(2);
  expect(short.evidence.map(({ line }) => line)).toEqual(whole.evidence.map(({ line }) => line));
  expect(short.locations).toEqual([{ path: whole.place.path, line: whole.place.line }]);
});

it("pages through findings without asking GitHub again, and says why a log cannot be read", async () => {
  const github = await startGitHub();
  const jobs = [..."abcdef"].map((name) => failingJob(`test_${name}`, { name, error: `assert ${name} == 1` }));
  const run = github.addRun({ jobs: [...jobs, { name: "old", log: 410 }] });
  const { call } = await startMcp([], { cwd: scratch(), env: github.env });
  const first = await call("triage", { target: run.html_url });
  const requests = github.requests.length;
  const second = await call("triage", { target: run.html_url, offset: first.nextOffset });
  expect(new Set([...first.findings, ...second.findings].map(({ summary }) => summary)).size).toBe(7);
  expect([second.nextOffset, github.requests.length]).toEqual([undefined, requests]);

  const errorOf = async (log, line?) => (await call("read_log", { log, line })).error;
  expect(await errorOf(run.jobs[6].html_url)).toBe("The log has expired.");
  expect(await errorOf(`${run.html_url}/job/1`)).toContain("has no job 1");
  expect(await errorOf(run.jobs[0].html_url, 5000)).toMatch(/^The log ends at line \d\d/);
});

it("shows a match far along a line, and keeps no unpacked archive", async () => {
  const log = `${"a word ".repeat(300)}needle${" a word".repeat(100)}\n`.repeat(2);
  const [cwd, TMPDIR] = [scratch({ "logs.zip": zipSync({ "0_test.txt": strToU8(log) }) }), scratch()];
  const { call } = await startMcp([], { cwd, env: { TMPDIR } });
  expect((await call("search_log", { log: "logs.zip", text: "NEEDLE" })).lines.match(/needle/g)).toHaveLength(2);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

it("stops reading a log when the call is given up", async () => {
  const stop = new AbortController();
  const batches = untilStopped({ name: "log", read: () => [[], []] }, stop.signal).read();
  await batches.next();
  stop.abort(new Error("given up"));
  await expect(batches.next()).rejects.toThrow("given up");
});

it("has an SDK that is not loaded by a triage", async () => {
  async function loadsSdk(args) {
    const NODE_V8_COVERAGE = scratch();
    await cli(args, { cwd: scratch(), env: { NODE_V8_COVERAGE }, input: "" });
    const { result } = JSON.parse(readFileSync(join(NODE_V8_COVERAGE, readdirSync(NODE_V8_COVERAGE)[0]), "utf8"));
    return result.some(
      ({ url }) => url.startsWith("file:") && readFileSync(new URL(url), "utf8").includes("tools/call"),
    );
  }
  expect([await loadsSdk(["mcp"]), await loadsSdk(["triage", `${ROOT}examples/logs/pytest.log`])]).toEqual([
    true,
    false,
  ]);
});

it("knows the Action's flaky tests, with a developer's own token", async () => {
  const { github, finishRun, deliver } = await startRepository();
  const { run } = await finishRun({ pull: github.addPull(), jobs: [failingJob("test_total")] });
  const GITHUB_TOKEN = github.addToken({ login: "developer" });
  const { call } = await startMcp([], {
    cwd: scratch(),
    env: { ...github.env, GITHUB_TOKEN, GITHUB_REPOSITORY: "acme/app" },
  });
  expect(await call("flaky_tests")).toMatchObject({ total: 0, note: expect.stringContaining("recorded none") });

  await deliver(
    github.events.workflowRun(
      github.addAttempt(run, { conclusion: "success", jobs: [{ name: "test", conclusion: "success" }] }),
    ),
  );
  expect((await call("flaky_tests")).tests).toMatchObject([{ test: "tests/test_cart.py::test_total", count: 1 }]);
  expect(await call("flaky_tests", { text: "rate" })).toEqual({ tests: [], total: 0 });
  const pull = github.addPull({ branch: "other", sha: "7".repeat(40) });
  github.addRun({ pull, jobs: [failingJob("test_total")] });
  expect((await call("triage", { target: pull.number })).findings).toMatchObject([{ verdict: "flaky" }]);
});

it("reads logs only under its roots, redacted and in pages", async () => {
  const [outside, allowed] = [scratch({ "a.log": "error: private" }), scratch({ "b.log": "error: allowed" })];
  const cwd = scratch({ "build.log": "error: key is hunter2hunter2\n".repeat(100), ".env": "error: A=1" });
  symlinkSync(join(outside, "a.log"), join(cwd, "link.log"));
  const { call } = await startMcp(["--root", allowed], { cwd, env: { DEPLOY_TOKEN: "hunter2hunter2" } });

  for (const path of [join(outside, "a.log"), "link.log", ".env", "-"]) {
    expect(await call("triage", { target: path })).toEqual({ error: expect.any(String) });
    expect(await call("read_log", { log: path })).toEqual({ error: expect.any(String) });
  }
  expect((await call("read_log", { log: join(allowed, "b.log") })).lines).toBe("1: error: allowed");
  const first = await call("search_log", { log: "build.log", text: "error" });
  expect(first).toMatchObject({ matches: 100, nextLine: 41 });
  expect(await call("search_log", { log: "build.log", text: "error", line: 81 })).not.toHaveProperty("nextLine");
  expect(JSON.stringify([first, await call("triage", { target: "build.log" })])).not.toContain("hunter2");
});

it("offers a playbook's commands through the guard, and never its actions", async () => {
  const playbook = `
commands:
  greet: { run: "echo \${{ name }}", params: { name: { type: string, pattern: "[a-z]+" } } }
  triage: { run: seq 1 20000 }
actions:
  wipe: { run: touch wiped }`;
  const cwd = scratch({ "ops.yml": playbook });
  const { client, call } = await startMcp(["ops.yml"], { cwd });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["triage", "greet", "ops_triage"]));
  expect(tools.filter(({ annotations, outputSchema }) => !annotations?.readOnlyHint || !outputSchema)).toEqual([]);

  expect(await call("greet", { name: "ada" })).toMatchObject({ status: "ok", output: "ada" });
  expect((await call("greet", { name: "a; id" })).error).toContain("refused");
  const long = await call("ops_triage");
  expect([long.truncated, long.output.length <= 12_000, long.output.endsWith("20000")]).toEqual([true, true, true]);
  await expect(call("wipe")).rejects.toThrow("not found");
  expect(existsSync(join(cwd, "wiped"))).toBe(false);
});

it("lists open incidents, and says when there is no state to list them from", async () => {
  const cwd = scratch({ "queue.yml": JSON.stringify(QUEUE_PLAYBOOK), depth: "500\n" });
  const env = { AGENT_REACH_STATE_DIR: join(cwd, "state") };
  const { call } = await startMcp([], { cwd, env });
  expect(await call("incidents")).toMatchObject({ total: 0, note: expect.stringContaining("says nothing") });
  expect(existsSync(env.AGENT_REACH_STATE_DIR)).toBe(false);
  await cli(["patrol", "queue.yml"], { cwd, env });
  const { incidents } = await call("incidents");
  expect(incidents).toMatchObject([{ title: expect.stringContaining("queue is failing") }]);
  expect((await call("incidents", { id: incidents[0].id })).detail).toContain("500 is over the limit of 100");
});
