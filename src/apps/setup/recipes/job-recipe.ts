import { posix } from "node:path";
import { join as quote } from "shlex";
import { fill, fillAll } from "../../../flows/fix/workflows/expressions.ts";
import type { Leg } from "../../../flows/fix/workflows/matrix.ts";
import type { Job, Workflow } from "../../../flows/fix/workflows/workflow.ts";
import { splitRun } from "../../../playbook/split-run.ts";
import { Obstacle } from "./actions.ts";
import type { Checkout } from "./checkout.ts";
import { fixersFor } from "./fixers.ts";
import { type CarriedStep, carrySteps } from "./job-steps.ts";
import { commandsOf, piecesOf, wordsOf } from "./script-commands.ts";

type Script = CarriedStep & { script: string };

/** Steps that only install go under `setup`, which is run once and kept. Taking one for a check only costs time. */
const INSTALLS =
  /^(?:\S*python[\d.]* -m |\S*\/)?(?:(?:pip3?|pipx|uv pip|uv tool|uv python|poetry|pdm|bundle|composer|go|cargo) install|(?:npm|pnpm|yarn|bun) (?:ci|i|install)|(?:uv|poetry) sync|(?:uv )?venv|go mod download|cargo fetch|dotnet restore|corepack \w+|yarn(?= -|$))\b/;
const PREPARES = /^(?:cd|source|\.|echo|set) /;
/** After an install, these tools need no network. Any other may fetch as it runs, as tox, Gradle and Go do. */
const WORKS_OFFLINE =
  /^(?:\w+=\S* )*(?:\S*\/)?(?:(?:npm|pnpm|yarn|bun) (?!dlx|exec|x |audit)|node |python[\d.]* -m (?:pytest|unittest|mypy|ruff|flake8|black)|(?:pytest|mypy|ruff|flake8|black|isort|pylint|coverage|bundle exec|poetry run)\b)/;

/** The job's own steps, whole, as a playbook holds a recipe. Throws an Obstacle or an UnknownValue if that cannot be. */
export function recipeOf(workflow: Workflow, job: Job, { matrix }: Leg, checkout: Checkout) {
  const event = "pull_request" in workflow.on ? "pull_request" : Object.keys(workflow.on)[0];
  // What a caller gives a workflow is not in its file.
  const github = "workflow_call" in workflow.on ? {} : { event_name: event };
  const known = { matrix, github, runner: { os: "Linux", arch: "X64" } };
  checkMachine(job, known);
  const env = fillAll({ ...workflow.env, ...job.env }, known);
  const defaults = { ...workflow.defaults?.run, ...job.defaults?.run };
  const steps = carrySteps(job.steps, { checkout, contexts: { ...known, env }, defaults });

  const scripts = steps.filter((step): step is Script => Boolean(step.script));
  const firstCheck = scripts.findIndex((step) => !step.isOfAction && !onlyInstalls(step.script));
  if (firstCheck < 0) throw new Obstacle("has no `run:` step that checks anything");
  const [setup, verify] = [scripts.slice(0, firstCheck), scripts.slice(firstCheck)];
  const [cwd = ".", second] = new Set(verify.map(({ folder = "." }) => folder));
  const folder = second ? "." : cwd;
  const isOffline =
    setup.some(({ isOfAction, script }) => !isOfAction || script.includes("bundle")) && verify.every(worksOffline);
  const fixers = verify.flatMap((step) =>
    commandsOf(step.script, step.folder ?? ".").flatMap((command) => fixersFor(command, checkout)),
  );
  const written = (list: Script[]) => list.map((step) => asRun(argvOf(step), step.folder, folder));
  return {
    cwd: folder === "." ? undefined : folder,
    toolchains: unlessEmpty(Object.assign({}, ...steps.map(({ toolchains }) => toolchains))),
    env: unlessEmpty(Object.assign({}, env, ...steps.map((step) => step.env))),
    prefetch: isOffline ? undefined : true,
    setup: unlessEmpty([...placesToInstall(steps), ...written(setup)]),
    fixers: unlessEmpty([
      ...new Map(fixers.map((fixer) => [JSON.stringify(fixer), asRun(fixer.argv, fixer.folder, folder)])).values(),
    ]),
    verify: written(verify),
    paths: ["**"],
  };
}

function checkMachine(job: Job, contexts: Record<string, unknown>): void {
  if (job.uses) throw new Obstacle(`calls the workflow ${job.uses.split("@")[0]}`);
  const machine = typeof job["runs-on"] === "string" ? fill(job["runs-on"], contexts) : "a runner of your own";
  if (!/^ubuntu-(?!.*arm)/i.test(machine)) throw new Obstacle(`runs on ${machine}`);
  if (job.container) throw new Obstacle("runs in a container");
  if (job.services) throw new Obstacle("has services, which need Docker");
  if (job.environment) throw new Obstacle("runs in an environment with rules and secrets of its own");
}

function onlyInstalls(script: string): boolean {
  const commands = commandsIn(script);
  return commands.length > 0 && commands.every((command) => INSTALLS.test(command));
}

function worksOffline({ script }: Script): boolean {
  return commandsIn(script).every((command) => WORKS_OFFLINE.test(command) && !INSTALLS.test(command));
}

function commandsIn(script: string): string[] {
  return piecesOf(script.replace(/\\\n/g, " ").replace(/^[ \t]*#.*/gm, "")).filter((piece) => !PREPARES.test(piece));
}

/** A runner lets pip and Corepack write beside the system's programs. In the sandbox `~/.local/bin` leads PATH. */
function placesToInstall(steps: CarriedStep[]) {
  const text = steps.map(({ script }) => script).join("\n");
  const needsPython =
    /(?:^|[\s;&|(])(?:pip3?|python[\d.]*)\s/.test(text) || steps.some((step) => step.toolchains?.python);
  return [
    ...(needsPython ? [{ run: ["sh", "-c", "python3 -m venv --system-site-packages ~/.local"] }] : []),
    ...(/\bcorepack enable\b/.test(text) ? [{ run: "npm install --global corepack" }] : []),
  ];
}

/** One plain command needs no shell, and its runner can then be asked for single tests. */
function argvOf({ script, shell, ownEnv = {} }: Script): string[] {
  const words = /[\n#$[{]|^(?:\w+=|(?:cd|export|source|\.|set|exit|time) )/.test(script) ? [] : wordsOf(script);
  const inShell = shell === "bash" ? ["bash", "-eo", "pipefail", "-c", script] : [shell ?? "bash", "-ec", script];
  const variables = Object.entries(ownEnv).map(([name, value]) => `${name}=${value}`);
  return [...(variables.length > 0 ? ["env", ...variables] : []), ...(words.length > 0 ? words : inShell)];
}

/** As a line where that splits back into the same words. A step of another folder goes there first. */
function asRun(argv: string[], folder: string | undefined, cwd: string) {
  const way = posix.relative(`/${cwd}`, `/${folder ?? "."}`);
  const words = way === "" ? argv : ["env", "-C", way, ...argv];
  const line = quote(words);
  const isPlain = !/[\n'"]/.test(line) && JSON.stringify(splitRun(line, () => {})) === JSON.stringify(words);
  return { run: isPlain ? line : words };
}

function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}
