import { chmodSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { parseTarget } from "../../../src/flows/triage/on-demand/target.ts";
import { failingJob } from "../../support/ci.ts";
import { cli, ROOT } from "../../support/cli.ts";
import { startGitHub } from "../../support/github/index.ts";
import { git } from "../../support/projects.ts";
import { scratch } from "../../support/scratch.ts";

const at = (path) => `https://github.com/acme/app/${path}`;

it.each([
  ["12", { kind: "pull", number: 12 }],
  ["#12", { kind: "pull", number: 12 }],
  ["acme/web#12", { kind: "pull", repository: "acme/web", number: 12 }],
  ["7", { kind: "log", path: "7" }],
  [at("pull/12/checks?x=1"), { kind: "pull", repository: "acme/app", number: 12 }],
  [at("actions/runs/5/job/9?pr=12#step:3:1"), { kind: "job", id: 9 }],
  [at("actions/runs/5/attempts/2"), { kind: "run", id: 5, attempt: 2 }],
])("%s is understood", (text, target) => {
  expect(parseTarget(text, { cwd: scratch({ 7: "a log" }), env: {} })).toMatchObject(target);
});

function checkout(branch, remotes) {
  const cwd = scratch();
  git(cwd, ["init", "-b", branch]);
  git(cwd, ["commit", "--allow-empty", "-m", "Start"]);
  for (const [name, url] of Object.entries(remotes)) git(cwd, ["remote", "add", name, url]);
  return cwd;
}

async function triage(args, { cwd, env }) {
  const { GITHUB_REPOSITORY: _, ...rest } = env;
  const { stdout, stderr } = await cli(["triage", ...args, "--json"], { cwd, env: rest });
  return stdout ? JSON.parse(stdout) : stderr;
}
const testsOf = ({ findings }) =>
  findings.flatMap(({ failedTests }) => failedTests.map((name) => name.split("::")[1])).sort();

it("with no argument, finds every failed workflow of the branch's last commit, with the token of gh", async () => {
  const github = await startGitHub();
  const [old, sha] = ["a".repeat(40), "b".repeat(40)];
  github.addRun({ branch: "topic", sha: old, jobs: [failingJob("test_old")] });
  github.addRun({ branch: "topic", sha, jobs: [failingJob("test_one")] });
  github.addRun({ branch: "topic", sha, workflow: "Slow", jobs: [failingJob("test_two", { error: "assert 1 == 2" })] });
  github.addRun({ pull: github.addPull({ branch: "topic", fork: "stranger" }), jobs: [failingJob("test_theirs")] });
  const bin = scratch({
    gh: `#!/bin/sh\n[ "$1 $2 $4" = "auth token ${new URL(github.env.GITHUB_API_URL).host}" ] && echo ${github.env.GITHUB_TOKEN}`,
  });
  chmodSync(join(bin, "gh"), 0o755);
  const env = { ...github.env, GITHUB_TOKEN: "", PATH: `${bin}:${process.env.PATH}` };

  const report = await triage([], { cwd: checkout("topic", { origin: "git@github.com:acme/app.git" }), env });
  expect(testsOf(report)).toEqual(["test_one", "test_two"]);
  expect(report.warnings).toContainEqual(expect.stringContaining("has no run. These are of bbbbbbb"));
});

it("finds a fork's pull request by its branch and its number, and one job by its URL", async () => {
  const github = await startGitHub();
  const pull = github.addPull({ branch: "topic", fork: "guest" });
  const jobs = [failingJob("test_one"), failingJob("test_two", { name: "other", error: "assert 1 == 2" })];
  const run = github.addRun({ pull, jobs });
  const where = {
    cwd: checkout("topic", { origin: at("").replace("acme", "guest"), upstream: at("") }),
    env: github.env,
  };
  const [byBranch, byNumber] = [await triage([], where), await triage([`${pull.number}`], where)];
  expect([testsOf(byBranch), testsOf(byNumber)]).toEqual(Array(2).fill(["test_one", "test_two"]));
  const { url } = byNumber.findings.find(({ jobs }) => jobs.includes("other"));
  expect(url).toContain(`${run.id}/job/`);
  expect(testsOf(await triage([url], where))).toEqual(["test_two"]);
});

const ORIGIN = { origin: at("") };
const headOf = (cwd) => git(cwd, ["rev-parse", "HEAD"]).trim();

it.each([
  ["a pipe", 'cat "$LOG" | triage', "test_half_a_cent_rounds_up"],
  ["a pipe that starts late", '(sleep 7; cat "$LOG") | triage', /Waiting for the log.*test_half_a_cent_rounds_up/s],
  ["a redirected file", 'triage < "$LOG"', "test_half_a_cent_rounds_up"],
  ["an empty pipe", ": | triage", "test_of_branch"],
  ["no input", "triage <&-", "test_of_branch"],
  ["a socket that stays open", "triage", "test_of_branch"],
])("with no argument and %s, reads the right thing", async (_, script, expected) => {
  const github = await startGitHub();
  github.addRun({ branch: "topic", jobs: [failingJob("test_of_branch")] });
  const { all } = await execa("sh", ["-c", `triage() { "$NODE" "$CLI" triage; }; ${script}`], {
    ...{ cwd: checkout("topic", ORIGIN), extendEnv: false, all: true },
    env: {
      ...{ ...github.env, PATH: process.env.PATH, NODE: process.execPath },
      ...{ CLI: `${ROOT}.build/cli.js`, LOG: `${ROOT}examples/logs/pytest.log` },
    },
  });
  expect(all).toMatch(expected);
});

it("finds the runs of a branch that has another name here, but not those of the branch that it started from", async () => {
  const github = await startGitHub();
  const cwd = checkout("mine", ORIGIN);
  const pull = github.addPull({ branch: "theirs", fork: "guest" });
  github.addRun({ jobs: [failingJob("test_main")] });
  github.addRun({ branch: "topic", jobs: [failingJob("test_topic")] });
  github.addRun({ pull, jobs: [failingJob("test_pull")] });
  async function following(ref) {
    git(cwd, ["config", "branch.mine.merge", ref]);
    return testsOf(await triage([], { cwd, env: github.env }));
  }
  expect(await following("refs/heads/main")).toEqual([]);
  expect(await following("refs/heads/topic")).toEqual(["test_topic"]);
  expect(await following(`refs/pull/${pull.number}/head`)).toEqual(["test_pull"]);
  github.addRun({ pull, sha: headOf(cwd), jobs: [failingJob("test_commit")] });
  expect(await following("refs/heads/topic")).toEqual(["test_commit"]);
});

it("does not call a checkout healthy without saying that its branch has moved on", async () => {
  const github = await startGitHub();
  const cwd = checkout("topic", ORIGIN);
  github.addRun({ branch: "topic", sha: headOf(cwd), conclusion: "success" });
  github.addRun({ branch: "topic", sha: "b".repeat(40) });
  expect(await triage([], { cwd, env: github.env })).toMatchObject({
    outcome: "healthy",
    warnings: [expect.stringContaining("topic has newer ones, at bbbbbbb")],
  });
});

it("reads a failed job while its run goes on, and names each run that gave no answer", async () => {
  const github = await startGitHub();
  const pull = github.addPull();
  const going = { pull, status: "in_progress", conclusion: null };
  const run = github.addRun({ ...going, jobs: [failingJob("test_one", { conclusion: "failure" }), { name: "slow" }] });
  github.addRun({ ...going, workflow: "Queued", jobs: [] });
  github.addRun({ pull, workflow: "Held", conclusion: "action_required", jobs: [] });
  github.addRun({ pull, workflow: "Stopped", conclusion: "cancelled" });
  const where = { cwd: scratch(), env: github.env };

  const report = await triage([pull.html_url], where);
  expect(testsOf(report)).toEqual(["test_one"]);
  expect(report.warnings).toEqual([
    "Not finished yet: CI, Queued.",
    "Waiting for a maintainer's approval to run: Held.",
    expect.stringMatching(/^Stopped at .*cancelled/),
  ]);
  expect(testsOf(await triage([run.jobs[0].html_url], where))).toEqual(["test_one"]);
  await triage([pull.html_url, "--post"], where);
  expect(github.writes()).toEqual([]);
});

it("says what to give outside a checkout", async () => {
  expect(await triage([], { cwd: scratch(), env: {} })).toContain("Name a log file");
});
