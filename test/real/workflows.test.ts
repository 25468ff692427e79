import { readdirSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, it } from "vitest";
import { findOrigin } from "../../src/apps/setup/remote.ts";
import { runWorkflow } from "../support/act.ts";
import { runAction } from "../support/action.ts";
import { failingJob } from "../support/ci.ts";
import { cli, ROOT } from "../support/cli.ts";
import { jobLog, startGitHub } from "../support/github/index.ts";
import { answer, calls, startModel } from "../support/model.ts";
import { checkout, filesOf, PROJECTS, steps } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";

const read = (path) => readFileSync(ROOT + path, "utf8");
const FIX = read("examples/workflows/fix.yml");
const KEY = "the-model-key-0123456789";

/** A new repository, after `init` with these flags. */
async function initialised(...flags) {
  const cwd = checkout({ ".gitignore": "dist/\n" });
  // The project may itself be a clone from GitHub, which act could not fetch.
  await cli(["init", ...((await findOrigin({ cwd: ROOT, env: process.env })) ? ["--copy"] : []), ...flags], { cwd });
  return cwd;
}

it("the workflow of a plain init leaves one comment on a fork's pull request, however often it is delivered", async () => {
  const cwd = await initialised();
  const workflow = readFileSync(`${cwd}/.github/workflows/agent-reach.yml`, "utf8");
  const permissions = Object.fromEntries(
    [...workflow.matchAll(/([\w-]+): (read|write)/g)].map((found) => found.slice(1)),
  );
  const github = await startGitHub({ permissions });
  const pull = github.addPull({ fork: "stranger", branch: "main" });
  const event = github.events.workflowRun(github.addRun({ pull, jobs: [failingJob()] }));
  for (const _ of [1, 2]) {
    const { jobs, log } = await runWorkflow({ github, ...event, cwd });
    expect(jobs.respond, log).toMatchObject({ result: "success", outputs: { outcome: "evidence-only" } });
  }
  expect(github.commentsOn(pull)).toMatchObject([{ body: expect.stringContaining("E       assert 3 == 4") }]);
});

it.each([
  ["node", ["--fix"]],
  ["python", []],
])("the workflow that init writes for a %s project reports a failure", async (name, flags) => {
  const cwd = checkout({ "requirements.txt": "", ...PROJECTS[name].files });
  await cli(["init", "--copy", ...flags], { cwd });
  const written = (path) => readFileSync(`${cwd}/.github/${path}`, "utf8");
  const github = await startGitHub({
    files: { ".github/agent-reach/project.yml": written("agent-reach/project.yml") },
  });
  const event = github.events.workflowRun(github.addRun({ jobs: [failingJob()] }));
  const { jobs } = await runWorkflow({ github, ...event, workflow: written("workflows/agent-reach.yml") });
  expect(JSON.parse(jobs.respond.outputs.report).warnings).toEqual([]);
  expect(github.openIssues()).toHaveLength(1);
});

/** Delivers an event, and then the end of each run of ours, past GitHub's three levels. Gives the jobs that started. */
async function chain({ github, cwd }, first, pull?) {
  const started = [];
  let event = first;
  for (let level = 0; level < 5; level++) {
    const { jobs, log } = await runWorkflow({ github, cwd, ...event });
    const result = jobs.respond?.result ?? "skipped";
    expect(result, log).not.toBe("failure");
    if (result !== "skipped") started.push(jobs.respond.outputs.outcome);
    const from = event.event === "pull_request" ? { pull } : {};
    const run = github.addRun({ workflow: "Agent-Reach", event: event.event, conclusion: result, ...from });
    event = github.events.workflowRun(run);
  }
  return started;
}

it("the chain of our own runs stops, and a fork's label and its rerun need no schedule", async () => {
  const site = { github: await startGitHub(), cwd: await initialised("--agent") };
  const { github } = site;
  const pull = github.addPull({ fork: "stranger" });
  const run = github.addRun({ pull, jobs: [failingJob()] });
  expect(await chain(site, github.events.workflowRun(run))).toEqual(["evidence-only"]);

  github.onRerun = () => github.addAttempt(run, { conclusion: "success" });
  expect(await chain(site, github.events.labeled(pull, "agent:rerun"), pull)).toEqual(["skipped", "acted"]);
  expect(github.commentsOn(pull).map(({ body }) => body)).toEqual([
    expect.stringMatching(/green again|flaky/i),
    expect.stringContaining("The rerun passed"),
  ]);
  expect(await chain(site, github.events.labeled(pull, "bug"), pull)).toEqual([]);
});

it.each([
  [[], { conclusion: "success" }, true],
  [[], { conclusion: "cancelled" }, true],
  [[], { conclusion: "skipped" }, false],
  [[], { event: "dynamic" }, false],
  [[], { workflow: "Agent-Reach" }, false],
  [[], { workflow: "Agent-Reach patrol" }, false],
  [[], { event: "merge_group" }, true],
  [[], { event: "merge_group", conclusion: "success" }, false],
  [["--failures-only"], { conclusion: "success" }, false],
  [["--failures-only"], { conclusion: "timed_out" }, true],
])("after init %j, the run %j starts a job: %s", async (flags, run, starts) => {
  const github = await startGitHub();
  const event = github.events.workflowRun(github.addRun(run));
  const { jobs, exitCode, log } = await runWorkflow({ github, cwd: await initialised(...flags), ...event });
  expect([exitCode, jobs.respond?.result ?? "skipped"], log).toEqual([0, starts ? "success" : "skipped"]);
});

it("checks out the whole repository only for an event that can run commands", async () => {
  const [github, cwd] = [await startGitHub(), await initialised("--agent")];
  const checkedOut = async (event) => {
    const { jobs, log } = await runWorkflow({ github, cwd, ...event });
    expect(jobs.respond.result, log).toBe("success");
    return log.match(/Checked out (\S+)/)[1];
  };
  expect(await checkedOut(github.events.workflowRun(github.addRun()))).toBe("/.github/actions/agent-reach");
  expect(await checkedOut(github.events.comment(github.issues[0], "/agent correct The disk was full."))).toBe("/");
  expect(github.issues[0].body).toContain("The disk was full.");
});

it("0d5064e's workflow still reports a failure", async () => {
  const github = await startGitHub();
  const event = github.events.workflowRun(github.addRun({ jobs: [failingJob()] }));
  await runWorkflow({ github, ...event, workflow: read("test/fixtures/first-workflows/fix.yml") });
  expect(github.openIssues()).toHaveLength(1);
});

const runIn = (files, command) => execa("sh", ["-c", command], { cwd: scratch(files), all: true, reject: false });

/** A branch whose check really fails, reported by the workflow and then labelled. */
async function labelled(project, model?, recipe?) {
  const github = await startGitHub({ files: filesOf(project, recipe) });
  github.commit({ "notes.txt": "A change\n" }, { branch: "feature" });
  const pull = github.addPull();
  const { all } = await runIn(project.files, project.check);
  const run = github.addRun({ pull, jobs: [{ log: jobLog(all, { command: project.check }) }] });
  const setting = { github, workflow: FIX, env: model?.env, secrets: model && { OPENAI_API_KEY: KEY } };
  await runWorkflow({ ...setting, ...github.events.workflowRun(run) });
  const { jobs, log } = await runWorkflow({ ...setting, ...github.events.labeled(pull, "agent:fix") });
  return { github, pull, jobs, log };
}

it.each(Object.keys(PROJECTS))("a labelled %s failure becomes a draft whose tree passes", async (name) => {
  const project = PROJECTS[name];
  const model =
    project.edit &&
    (await startModel(answer("add subtracts."), calls(["edit_file", project.edit]), answer("It adds now.")));
  const { github, pull, jobs, log } = await labelled(project, model);
  expect(jobs.publish?.outputs.outcome, log).toBe("acted");
  const draft = github.pulls.at(-1);
  expect(draft).toMatchObject({
    draft: true,
    base: { ref: "feature" },
    body: expect.stringMatching(/Before.*After.*maintainer|maintainer.*Before.*After/s),
  });
  expect(github.commentsOn(pull).at(-1).body).toContain(`#${draft.number}`);
  const tree = Object.fromEntries(
    Object.keys(project.files).map((path) => [path, github.git.read(draft.head.ref, path)]),
  );
  expect(await runIn(tree, project.check)).toMatchObject({ exitCode: 0 });
});

it("a job with no recipe goes from a label to a draft, from a bad patch to a second round, and to a pass in CI", async () => {
  const { node } = PROJECTS;
  const ci = { name: "CI", on: "pull_request", jobs: { test: { "runs-on": "macos-14", steps: steps(node.check) } } };
  const github = await startGitHub({ files: { ...node.files, ".github/workflows/ci.yml": JSON.stringify(ci) } });
  github.commit({ "notes.txt": "A change\n" }, { branch: "feature" });
  const pull = github.addPull();
  const deliver = (event, model?) => runWorkflow({ github, workflow: FIX, env: model?.env, ...event });
  /** Really runs the check on a pull request's head. */
  const runCi = async (on) => {
    const tree = Object.fromEntries(Object.keys(node.files).map((path) => [path, github.git.read(on.head.sha, path)]));
    const { all, exitCode } = await runIn(tree, node.check);
    return github.addRun({
      pull: on,
      conclusion: exitCode ? "failure" : "success",
      jobs: [{ log: jobLog(all, { exitCode }) }],
    });
  };
  const label = async (old_text, new_text) => {
    const model = await startModel(calls(["edit_file", { ...node.edit, old_text, new_text }]), answer("It was wrong."));
    const { jobs, log } = await deliver(github.events.labeled(pull, "agent:fix"), model);
    expect(jobs.publish?.outputs.outcome, log).toBe("acted");
    return model.requests[0].text;
  };

  await deliver(github.events.workflowRun(await runCi(pull)));
  await label("a - b", "a * b");
  const draft = github.pulls.at(-1);
  expect(draft.body).toContain("has not been run");
  await deliver(github.events.workflowRun(await runCi(draft)));
  expect(draft.body).toContain("Failed in your CI");

  expect(await label("a * b", "a + b")).toContain("2 == 3");
  await runCi(draft);
  await deliver(github.events.comment(draft, "/agent help"));
  for (const { body } of [draft, github.commentsOn(pull).at(-1)]) expect(body).toContain("Passed in your CI");
}, 600_000);

it("a test script finds neither the key nor the token in its environment, the process table or the disk", async () => {
  const github = await startGitHub({ files: { "README.md": "" } });
  const control = "placed-to-be-found";
  // Written backwards, so that the script does not find itself, and printed so, so that redaction hides no find.
  const backwards = [KEY, github.token, btoa(`x-access-token:${github.token}`), control].map((text) =>
    [...text].reverse().join(""),
  );
  const search = `for wanted in ${backwards.join(" ")}; do
  text=$(echo "$wanted" | rev)
  { env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; } > /tmp/seen 2>/dev/null
  found=$(echo "$text" | grep -rlFs -f - -D skip /tmp /home /run /var /etc "$HOME" . | head -1)
  rm /tmp/seen
  [ -n "$found" ] && echo "Error: found $wanted"
done
exit 1`;
  const recipe = { verify: steps("sh search.sh"), paths: ["src/**"], env: { CONTROL: control }, rounds: 0 };
  github.commit(filesOf({ check: "", recipe, files: { "search.sh": search } }));
  const workspace = scratch({ ".git/config": `extraheader = ${github.token}` });
  const deliver = (event, inputs?) =>
    runAction({
      github,
      ...event,
      cwd: workspace,
      inputs: { "openai-api-key": KEY, "openai-base-url": "none", ...inputs },
    });
  await deliver(github.events.workflowRun(github.addRun()));
  const event = github.events.labeled(github.issues[0], "agent:fix");
  const { grant } = (await deliver(event)).outputs;
  const { proof } = (await deliver(event, { mode: "prove", grant })).outputs;
  await deliver(event, { mode: "publish", grant, proof });
  expect([...new Set(github.comments.at(-1).body.match(/(?<=found )\S+/g))]).toEqual([backwards.at(-1)]);
});

it("every workflow passes actionlint and zizmor, and uses only inputs that action.yml has", async () => {
  const paths = ["examples/workflows/", ".github/workflows/"].flatMap((folder) =>
    readdirSync(ROOT + folder).map((name) => folder + name),
  );
  // actionlint checks the inputs and outputs of an action only when it is local.
  const local = paths.map((path, index) => [
    `.github/workflows/${index}.yml`,
    read(path).replaceAll("./.github/actions/agent-reach", "./"),
  ]);
  const cwd = scratch({
    ...Object.fromEntries(local),
    "action.yml": read("action.yml"),
    "dist/action.js": "",
    ".git/HEAD": "",
  });
  expect(await execa("actionlint", { cwd, reject: false })).toMatchObject({ stdout: "", stderr: "", exitCode: 0 });
  const { stdout, exitCode } = await execa("zizmor", ["--offline", "action.yml", ...paths], {
    cwd: ROOT,
    reject: false,
  });
  expect(exitCode, stdout).toBe(0);
});
