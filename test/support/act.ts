import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { ROOT } from "./cli.ts";
import { scratch } from "./scratch.ts";

const SHIPPED = ["action.yml", "package.json", "playbooks"];

/**
 * Runs a workflow's text, unedited, under act on Node 24 and without containers. `agent-reach/agent-reach@v1` is a
 * copy of this project with no node_modules. actions/checkout, which act would fetch from GitHub, does nothing.
 */
export async function runWorkflow({ github, event, payload, workflow, secrets, env }) {
  const node24 = join(process.env.TEST_TOOLS ?? "", "node24/bin");
  if (!existsSync(node24)) throw new Error("Run .ci/install, then `source .ci/env`.");
  const cwd = scratch({ ".github/workflows/agent-reach.yml": workflow });
  const home = scratch({ "event.json": JSON.stringify(payload) });
  // act hands its own environment on to every step.
  const run = execa({
    cwd,
    extendEnv: false,
    env: { PATH: `${node24}:${process.env.PATH}`, HOME: home, ACT_DISABLE_VERSION_CHECK: "1" },
    stdin: "ignore",
  });
  await run`git init --initial-branch=${github.defaultBranch}`;
  await run`git add .`;
  await run`git -c user.name=maintainer -c user.email=maintainer@example.com commit -m Start`;
  await run`git remote add origin https://github.com/${github.repository}`;

  const each = (flag, values = {}) => Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);
  const { exitCode, stdout, stderr } = await run({ reject: false })("act", [
    ...[event, "--eventpath", join(home, "event.json"), "--actor", payload.sender.login, "--json"],
    ...["--workflows", ".github/workflows/agent-reach.yml"],
    ...each("--platform", { "ubuntu-latest": "-self-hosted", "ubuntu-24.04": "-self-hosted" }),
    ...["--action-offline-mode", "--pull=false", "--no-cache-server", "--container-daemon-socket", "-"],
    ...each("--local-repository", {
      "agent-reach/agent-reach@v1": copyOfProject(),
      "actions/checkout@v4": emptyAction(),
    }),
    ...each("--env", { GITHUB_API_URL: github.url, GITHUB_REPOSITORY: github.repository, ...env }),
    ...each("--secret", { GITHUB_TOKEN: github.token, ...secrets }),
  ]);
  const entries = stdout.split("\n").flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
  const jobs = {};
  for (const { jobID, jobResult, command, name, arg } of entries.filter((entry) => entry.jobID)) {
    jobs[jobID] ??= { outputs: {} };
    if (jobResult) jobs[jobID].result = jobResult;
    if (command === "set-output") jobs[jobID].outputs[name] = arg;
  }
  return { exitCode, jobs, log: [...entries.map(({ msg }) => msg.trimEnd()), stderr].join("\n") };
}

function copyOfProject() {
  const folder = scratch();
  for (const path of SHIPPED) cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  cpSync(join(ROOT, ".build"), join(folder, "dist"), { recursive: true });
  return folder;
}

function emptyAction() {
  return scratch({ "action.yml": "name: Nothing\nruns: { using: node24, main: main.js }", "main.js": "" });
}
