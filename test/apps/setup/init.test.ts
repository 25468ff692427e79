import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { checkWorkflows } from "../../../src/apps/setup/check-workflows.ts";
import { init } from "../../../src/apps/setup/init.ts";
import { findOrigin } from "../../../src/apps/setup/remote.ts";
import { loadCatalog, localFiles } from "../../../src/playbook/catalog.ts";
import { cli, ROOT } from "../../support/cli.ts";
import { runContext } from "../../support/context.ts";
import { startGitHub } from "../../support/github/index.ts";
import { checkout, git, PROJECTS } from "../../support/projects.ts";
import { scratch } from "../../support/scratch.ts";

it("writes a workflow for the features chosen, creates the labels, and overwrites nothing", async () => {
  const [github, cwd] = [await startGitHub(), checkout(PROJECTS.node.files)];
  const workflow = join(cwd, ".github/workflows/agent-reach.yml");
  await cli(["init", "--agent", "--labels", "--action", "acme/reach@v2"], { cwd, env: github.env });
  expect(readFileSync(workflow, "utf8")).toMatch(/actions: write.*contents: read.*uses: acme\/reach@v2/s);
  expect(github.labels.map(({ name }) => name).sort()).toEqual(["agent:approve", "agent:fix", "agent:rerun"]);

  writeFileSync(workflow, "# mine");
  expect((await cli(["init", "--fix"], { cwd })).stdout).toMatch(/^Kept .*agent-reach.yml.*\nKept .*project.yml/);
  expect(readFileSync(workflow, "utf8")).toBe("# mine");
});

const WORKFLOW = ".github/workflows/agent-reach.yml";
const COPY = ".github/actions/agent-reach";
const env = { PATH: process.env.PATH };
const read = (cwd, path = WORKFLOW) => readFileSync(join(cwd, path), "utf8");

async function run(cwd, options = {}) {
  const changes = [];
  for await (const change of init({ cwd, env, level: "triage", ...options })) changes.push(change);
  return changes;
}

it.each([
  ["https://github.com/acme/reach.git", true],
  ["git@github.com:acme/reach", true],
  ["ssh://git@github.com:22/acme/reach.git", true],
  ["https://gitlab.com/acme/reach.git", false],
  ["github.com/acme/reach", false],
  ["/srv/acme/reach", false],
])("names a clone of %s by its commit: %s", async (address, isNamed) => {
  const cwd = checkout({ "a.txt": "" });
  git(cwd, ["remote", "add", "origin", address]);
  git(cwd, ["update-ref", "refs/remotes/origin/main", "HEAD"]);
  const commit = git(cwd, ["rev-parse", "HEAD"]).trim();
  expect(await findOrigin({ cwd, env })).toBe(isNamed ? `acme/reach@${commit}` : undefined);

  git(cwd, ["commit", "--allow-empty", "--message=Not pushed"]);
  expect(await findOrigin({ cwd, env })).toBeUndefined();
});

it.each([
  [`git+ssh://git@github.com/acme/reach.git#${"a".repeat(40)}`, `acme/reach@${"a".repeat(40)}`],
  ["file:agent-reach-0.1.0.tgz", `./${COPY}`],
])("installed from %s, it uses %s, and never the project's own origin", async (resolved, uses) => {
  const lock = JSON.stringify({ packages: { "node_modules/agent-reach": { resolved } } });
  const cwd = checkout({ "node_modules/.package-lock.json": lock });
  git(cwd, ["remote", "add", "origin", "https://github.com/acme/app"]);
  const installed = join(cwd, "node_modules/agent-reach");
  for (const path of ["action.yml", "LICENSE", "package.json", "playbooks"]) {
    cpSync(ROOT + path, join(installed, path), { recursive: true });
  }
  cpSync(`${ROOT}.build`, join(installed, "dist"), { recursive: true });
  await execa(process.execPath, [join(installed, "dist/cli.js"), "init"], { cwd, env, extendEnv: false });
  expect(read(cwd)).toContain(`uses: ${uses}\n`);
  expect(existsSync(join(cwd, COPY))).toBe(uses.startsWith("./"));
});

it("upgrades its own workflow, shows how, and keeps what was chosen before", async () => {
  const cwd = scratch();
  await run(cwd, { action: "acme/reach@v2", failuresOnly: true });
  writeFileSync(join(cwd, WORKFLOW), read(cwd).replaceAll("\n", "\r\n"));
  const before = read(cwd);
  expect((await run(cwd, { level: "fix", dryRun: true }))[0].diff).toContain("+  prove:");
  expect(read(cwd)).toBe(before);

  await run(cwd, { level: "fix" });
  expect(read(cwd)).toMatch(/uses: acme\/reach@v2.*mode: prove/s);
  expect(read(cwd)).not.toContain("== 'success'");
  expect((await run(cwd)).map(({ kind }) => kind)).toEqual(["kept", "kept"]);

  appendFileSync(join(cwd, WORKFLOW), "# mine\n");
  expect((await run(cwd, { failuresOnly: false }))[0]).toMatchObject({ kind: "kept", isEdited: true });
});

it.each([
  ["triage", ["--fix"], [/^--fix was not applied/, /is not ours/]],
  ["fix", ["--agent"], [/is not ours/]],
])("leaves an edited %s workflow alone after init %j, and says what is amiss", async (level, flags, warnings) => {
  const edited = `${read(ROOT, `test/fixtures/first-workflows/${level}.yml`)}# mine\n`;
  const cwd = scratch({ [WORKFLOW]: edited });
  const { stdout } = await cli(["init", ...flags], { cwd });
  expect(stdout.match(/(?<=^Warning: ).*/gm)).toEqual(warnings.map((text) => expect.stringMatching(text)));
  expect(read(cwd)).toBe(edited);
});

it.each(["triage", "agent", "fix"])("upgrades 0d5064e's %s workflow", async (level) => {
  const cwd = scratch({ [WORKFLOW]: read(ROOT, `test/fixtures/first-workflows/${level}.yml`) });
  await run(cwd, { copy: true });
  expect(read(cwd)).toBe(read(ROOT, `examples/workflows/${level}.yml`));
});

it("leaves a copy of the Action alone once it has been edited", async () => {
  const cwd = scratch();
  await run(cwd, { copy: true });
  expect((await run(cwd)).at(-1)).toEqual({ kind: "kept", path: COPY, isEdited: false });
  appendFileSync(join(cwd, COPY, "action.yml"), "# mine\n");
  expect((await run(cwd)).at(-1)).toEqual({ kind: "kept", path: COPY, isEdited: true });
  expect(read(cwd, `${COPY}/action.yml`)).toContain("# mine");
});

it.each([
  ["on: { workflow_failure: }", false],
  ["on: { workflow_failure: }\nuse: [git]", true],
  ["on: { schedule: { cron: '0 * * * *' } }\nuse: [git]", false],
])("with the playbook %j, sets up the sandbox: %s", async (playbook, hasSandbox) => {
  const cwd = scratch({ ".github/agent-reach/ci.yml": playbook });
  await run(cwd, { action: "acme/reach@v2" });
  expect([/bubblewrap/, /actions\/checkout/].map((step) => step.test(read(cwd)))).toEqual([hasSandbox, hasSandbox]);
});

it("writes for operators one short playbook, which doctor passes with no GitHub and no model", async () => {
  const cwd = checkout({ "README.md": "" });
  const urls = Array.from({ length: 10 }, (_, index) => `https://site${index % 9}.example.com/${index}`);
  expect((await cli(["init", "--ops", "shop"], { cwd })).stderr).toContain("Give an address like");
  const { changes } = JSON.parse((await cli(["init", "--json", "--ops", ...urls], { cwd })).stdout);
  expect(changes).toMatchObject([{ path: ".github/agent-reach/ops.yml", text: expect.stringContaining(urls[9]) }]);

  const env = { SLACK_WEBHOOK_URL: "https://hooks.example.com/a", AGENT_REACH_STATE_DIR: join(cwd, "state") };
  const { checks } = JSON.parse((await cli(["doctor", "--json"], { cwd, env })).stdout);
  expect(checks.filter(({ name, fix }) => fix && name !== "sandbox")).toEqual([]);
  expect(checks).toContainEqual(expect.objectContaining({ name: "playbook ops", state: "healthy" }));
  expect((await cli(["init", "--ops"], { cwd })).stdout).toMatch(/^Kept/);
});

it("turns the commit status on, with its permission and a job for every run that passes", async () => {
  const cwd = checkout(PROJECTS.node.files);
  await run(cwd, { action: "acme/reach@v2", failuresOnly: true });
  await run(cwd, { status: true });
  await run(cwd);
  expect(read(cwd)).toMatch(/conclusion == 'success'\n.*statuses: write/s);
  const { playbooks, problems } = await loadCatalog(localFiles(cwd));
  expect([playbooks.find(({ name }) => name === "ci-failure").on, problems]).toMatchObject([
    { workflow_failure: { status: true }, comment: true },
    [],
  ]);
  const stateOf = async () => (await checkWorkflows(runContext({ cwd, env }), cwd))[0];
  expect(await stateOf()).toMatchObject({ state: "healthy" });
  writeFileSync(
    join(cwd, WORKFLOW),
    read(cwd)
      .replace(/ *statuses: write.*\n/, "")
      .replaceAll("acme/reach", "acme/agent-reach"),
  );
  expect(await stateOf()).toMatchObject({ state: "failing", fix: expect.stringContaining("`statuses: write`") });
});
