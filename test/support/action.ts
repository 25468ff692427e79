import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { ROOT } from "./cli.ts";
import { scratch } from "./scratch.ts";

/**
 * Runs the bundled Action as a runner would: inputs with action.yml's defaults, the event in a file, and no
 * GITHUB_TOKEN in the environment. `cwd` is the workspace, by default an empty one.
 */
export async function runAction({ cwd = scratch(), signal, ...step }) {
  const env = stepEnvironment({ ...step, workspace: cwd, temp: scratch() });
  const { exitCode, stdout, stderr } = await execa(process.execPath, [`${ROOT}.build/action.js`], {
    cwd,
    env,
    extendEnv: false,
    reject: false,
    cancelSignal: signal,
  });
  const outputs = readOutputs(env.GITHUB_OUTPUT);
  return {
    exitCode,
    stdout,
    stderr,
    outputs,
    report: outputs.report ? JSON.parse(outputs.report) : undefined,
    summary: readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"),
    commands: workflowCommands(`${stdout}\n${stderr}`),
  };
}

export function stepEnvironment({ github, event, payload, inputs = {}, env = {}, workspace, temp }) {
  const file = (name, content = "") => {
    writeFileSync(join(temp, name), content);
    return join(temp, name);
  };
  const given = Object.entries({ ...defaultInputs(), "github-token": github.token, ...inputs });
  return {
    PATH: process.env.PATH,
    HOME: temp,
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: "https://github.com",
    GITHUB_REPOSITORY: github.repository,
    GITHUB_REPOSITORY_OWNER: github.owner,
    GITHUB_ACTOR: payload.sender?.login ?? "maintainer",
    GITHUB_EVENT_NAME: event,
    GITHUB_EVENT_PATH: file("event.json", JSON.stringify(payload)),
    GITHUB_REF: event === "pull_request" ? `refs/pull/${payload.number}/merge` : `refs/heads/${github.defaultBranch}`,
    GITHUB_SHA: github.headOf(github.defaultBranch),
    GITHUB_WORKFLOW: "Agent-Reach",
    GITHUB_WORKFLOW_REF: `${github.repository}/.github/workflows/agent-reach.yml@refs/heads/${github.defaultBranch}`,
    GITHUB_JOB: "respond",
    GITHUB_RUN_ID: String(github.nextId()),
    GITHUB_RUN_NUMBER: "1",
    GITHUB_RUN_ATTEMPT: "1",
    GITHUB_WORKSPACE: workspace,
    GITHUB_OUTPUT: file("output"),
    GITHUB_STEP_SUMMARY: file("summary.md"),
    RUNNER_TEMP: temp,
    RUNNER_OS: "Linux",
    ...Object.fromEntries(given.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, String(value)])),
    ...env,
  };
}

function defaultInputs() {
  const manifest = `${ROOT}action.yml`;
  const { inputs = {} } = existsSync(manifest) ? parse(readFileSync(manifest, "utf8")) : {};
  const literal = (value = "") => (String(value).includes("${{") ? "" : value);
  return Object.fromEntries(Object.entries(inputs).map(([name, input]) => [name, literal(input.default)]));
}

function readOutputs(file) {
  const blocks = readFileSync(file, "utf8").matchAll(/^([\w-]+)<<(.+)\n([\s\S]*?)\n\2$/gm);
  return Object.fromEntries([...blocks].map(([, name, , value]) => [name, value]));
}

/** What the runner would act on: `::name::` at the start of a line, and the older `##[name]` anywhere in one. */
function workflowCommands(output) {
  const commands = [];
  let resume;
  for (const line of output.split(/\r\n|\r|\n/)) {
    const [, name, properties = "", message] =
      line.match(/^\s*::([\w-]+)(?: (.*?))?::(.*)$/) ?? line.match(/##\[([\w-]+)(?: (.*?))?\](.*)$/) ?? [];
    if (resume) resume = name === resume ? undefined : resume;
    else if (name === "stop-commands") resume = message;
    else if (name) commands.push({ name, properties, message });
  }
  return commands;
}
