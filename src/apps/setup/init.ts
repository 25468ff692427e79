import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createPatch } from "diff";
import { messageOf, UsageError } from "../../core/errors.ts";
import { shippedPath } from "../../core/shipped.ts";
import type { GitHub } from "../../github/client.ts";
import { hasCredentials, signIn } from "../../github/credentials.ts";
import { createLabel } from "../../github/setup.ts";
import { localFiles, type PlaybookFiles, yamlFilesIn } from "../../playbook/files.ts";
import { REPOSITORY_FOLDER } from "../../playbook/folders.ts";
import { actionFiles, compareCopy } from "./action-copy.ts";
import { ACTION_NAME } from "./check-action.ts";
import { findOurWorkflows, playbookNeeds } from "./check-workflows.ts";
import { missingLabels } from "./labels.ts";
import { starterPlaybook } from "./playbook.ts";
import { findOrigin, findRepository } from "./remote.ts";
import { repositoryRoot } from "./repository-root.ts";
import {
  COPIED_ACTION,
  COPY_FOLDER,
  type Level,
  levelOf,
  raiseLevel,
  readWorkflow,
  UNOWNED_ACTION,
  writeWorkflow,
} from "./workflow.ts";

const WORKFLOW = ".github/workflows/agent-reach.yml";
export const ALERTS_PLAYBOOK = `${REPOSITORY_FOLDER}/alerts.yml`;
export const OPS_PLAYBOOK = `${REPOSITORY_FOLDER}/ops.yml`;
const PLAYBOOK = `${REPOSITORY_FOLDER}/project.yml`;
const STATUS_PLAYBOOK = `${REPOSITORY_FOLDER}/ci-failure.yml`;
const STATUS_PLAYBOOK_TEXT = `# Sets the commit status agent-reach/WORKFLOW, which a branch can require in place of that workflow's jobs.
version: 1
extends: ci-failure
on:
  workflow_failure: { workflows: ["**"], status: true }
  comment: true
`;

export interface InitOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  level: Level;
  action?: string;
  /** Copy the Action even when its repository is known. */
  copy?: boolean;
  /** Left out, it stays as the workflow has it. */
  failuresOnly?: boolean;
  status?: boolean;
  labels?: boolean;
  repo?: string;
  dryRun?: boolean;
}

export type Change =
  | { kind: "file"; path: string; text: string; recipes?: string[]; untranslated?: string[] }
  | { kind: "upgrade"; path: string; text: string; diff: string }
  | { kind: "copy"; path: string; files: number; isUpgrade: boolean }
  | { kind: "kept"; path: string; isEdited?: boolean }
  | { kind: "warning"; text: string }
  | { kind: "label"; name: string };

/** Yields each change once it is made, or in a dry run in place of making it. What a person wrote is never changed. */
export async function* init(options: InitOptions): AsyncGenerator<Change> {
  const root = repositoryRoot(options.cwd);
  const files = localFiles(root);
  // All that can be refused comes before the first write.
  const { change: workflow, text, usesCopy } = await planWorkflow(files, options);
  const playbook = await planPlaybook(root);
  const status = options.status ? await planStatus(files) : [];
  const copy = usesCopy ? actionFiles() : undefined;
  const github = options.labels ? await connect(options) : undefined;
  const labels = github ? await missingLabels(github) : [];

  for (const change of [workflow, playbook, ...status]) {
    const isNew = change.kind === "file" || change.kind === "upgrade";
    if (isNew && !options.dryRun) await write(root, change, { replace: change.kind === "upgrade" });
    yield change;
  }
  if (copy) yield await copyAction(root, copy, options);
  for (const label of labels) {
    if (github && !options.dryRun) await createLabel(github, label);
    yield { kind: "label", name: label.name };
  }
  for (const warning of warningsAbout(text, options)) yield { kind: "warning", text: warning };
}

/** Where the workflow, as it now stands, is not what was asked for or is unsafe. */
function* warningsAbout(workflow: string, { level, status }: InitOptions): Generator<string> {
  if (status && !workflow.includes("statuses: write"))
    yield "The workflow has edits of yours. Give its job `statuses: write`, and let it start for every run that passes.";
  if (raiseLevel(workflow, level) !== levelOf(workflow)) {
    yield `--${level} was not applied. Move the workflow away, run init again, and carry your edits over to the new one.`;
  }
  if (workflow.includes(`uses: ${UNOWNED_ACTION}`)) {
    yield `${UNOWNED_ACTION} is not ours, and whoever holds that name would get your token. Run init --copy, and see that the workflow uses ${COPIED_ACTION}.`;
  }
}

/** For operators, who need a playbook and no workflow. */
export async function* initPlaybook(
  file: { path: string; text: string },
  { cwd, dryRun }: Pick<InitOptions, "cwd" | "dryRun">,
): AsyncGenerator<Change> {
  const root = repositoryRoot(cwd);
  const before = await localFiles(root).read(file.path);
  if (before === undefined && !dryRun) await write(root, file);
  yield before === undefined
    ? { kind: "file", ...file }
    : { kind: "kept", path: file.path, isEdited: before !== file.text };
}

async function planWorkflow(
  files: PlaybookFiles,
  options: InitOptions,
): Promise<{ change: Change; text: string; usesCopy: boolean }> {
  if (options.action !== undefined && !ACTION_NAME.test(options.action)) {
    throw new UsageError(`"${options.action}" does not name an Action. Write it like owner/name@commit.`);
  }
  // A second workflow would report each failure twice. A patrol's reports none.
  const ours = (await findOurWorkflows(files)).find(({ text }) => text.includes("workflow_run"));
  const path = ours?.path ?? WORKFLOW;
  const before = await files.read(path);
  const current = before === undefined ? undefined : readWorkflow(before);
  if (before !== undefined && !current) {
    const usesCopy = options.copy || before.includes(COPIED_ACTION);
    return { change: { kind: "kept", path, isEdited: true }, text: before, usesCopy };
  }

  const level = raiseLevel(before ?? "", options.level);
  const action = await chooseAction(options, current?.action);
  const needs = await playbookNeeds(files, { comments: level !== "triage" });
  const text = writeWorkflow({
    level,
    action,
    failuresOnly: options.failuresOnly ?? current?.failuresOnly,
    ...needs,
    hasStatus: options.status || needs.hasStatus,
  });
  const usesCopy = action === COPIED_ACTION;
  const old = before?.replaceAll("\r\n", "\n");
  if (old === undefined) return { change: { kind: "file", path, text }, text, usesCopy };
  if (old === text) return { change: { kind: "kept", path }, text, usesCopy };
  const diff = createPatch(path, old, text).replace(/^.*?(?=^@@)/ms, "");
  return { change: { kind: "upgrade", path, text, diff }, text, usesCopy };
}

/** Never a name that we made up: the one given, the one in use, the one that this package came from, or a copy. */
async function chooseAction({ action, copy, env }: InitOptions, current: string | undefined): Promise<string> {
  if (action !== undefined) return action;
  if (copy) return COPIED_ACTION;
  const origin = await findOrigin({ cwd: shippedPath("."), env });
  const isOlderCommit = current?.replace(/@[\da-f]{40}$/, "") === origin?.split("@")[0];
  return current && current !== UNOWNED_ACTION && !isOlderCommit ? current : (origin ?? COPIED_ACTION);
}

/** A second playbook would repeat the recipes. */
async function planPlaybook(root: string): Promise<Change> {
  const existing = (await yamlFilesIn(localFiles(root), REPOSITORY_FOLDER)).find((path) => path !== OPS_PLAYBOOK);
  if (existing) return { kind: "kept", path: existing };
  return { kind: "file", path: PLAYBOOK, ...(await starterPlaybook(root)) };
}

async function planStatus(files: PlaybookFiles): Promise<Change[]> {
  if ((await playbookNeeds(files, { comments: false })).hasStatus) return [];
  const own = (await yamlFilesIn(files, REPOSITORY_FOLDER)).find((path) => /\/ci-failure\.ya?ml$/.test(path));
  if (!own) return [{ kind: "file", path: STATUS_PLAYBOOK, text: STATUS_PLAYBOOK_TEXT }];
  return [{ kind: "warning", text: `${own} is yours, so add \`status: true\` under its \`on.workflow_failure\`.` }];
}

async function copyAction(root: string, files: Map<string, string>, { dryRun }: InitOptions): Promise<Change> {
  const state = compareCopy(join(root, COPY_FOLDER), files);
  if (state === "current" || state === "edited")
    return { kind: "kept", path: COPY_FOLDER, isEdited: state === "edited" };
  if (!dryRun) {
    await rm(join(root, COPY_FOLDER), { recursive: true, force: true });
    for (const [path, text] of files) await write(root, { path: `${COPY_FOLDER}/${path}`, text });
  }
  return { kind: "copy", path: COPY_FOLDER, files: files.size, isUpgrade: state === "outdated" };
}

async function connect({ cwd, env, repo }: InitOptions): Promise<GitHub> {
  if (!hasCredentials(env)) {
    throw new UsageError(
      "--labels needs GITHUB_TOKEN. Set it, for example with `export GITHUB_TOKEN=$(gh auth token)`.",
    );
  }
  const repository = repo ?? (await findRepository({ cwd, env }));
  if (!repository) throw new UsageError("This checkout has no origin on GitHub. Give --repo owner/name.");
  return signIn(env, repository, { prefer: "token" });
}

async function write(
  root: string,
  { path, text }: { path: string; text: string },
  { replace = false } = {},
): Promise<void> {
  try {
    await mkdir(dirname(join(root, path)), { recursive: true });
    // `wx` also refuses a link that points at nothing yet.
    await writeFile(join(root, path), text, { flag: replace ? "w" : "wx" });
  } catch (error) {
    throw new Error(
      `${path} cannot be written (${messageOf(error)}). Check who owns the folder, and what is in the way.`,
    );
  }
}
