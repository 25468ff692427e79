import { UsageError } from "../../core/errors.ts";
import { type RunContext, redactDeep } from "../../core/run/context.ts";
import { hasCredentials } from "../../github/credentials.ts";
import { localFiles, yamlFilesIn } from "../../playbook/files.ts";
import { REPOSITORY_FOLDER } from "../../playbook/folders.ts";
import { expandFolders, loadPlaybook } from "../../playbook/load.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { checkGitHub } from "./check-github.ts";
import { checkDatabase, checkPrograms, checkSandbox, isForOperators } from "./check-host.ts";
import { checkJobs } from "./check-jobs.ts";
import { checkModels } from "./check-model.ts";
import { checkRecipes } from "./check-recipes.ts";
import { checkSinks } from "./check-sinks.ts";
import { checkWorkflows, findOurWorkflows } from "./check-workflows.ts";
import { type Checkup, failing, skipped, warning } from "./checkup.ts";
import { findRepository } from "./remote.ts";
import { repositoryRoot } from "./repository-root.ts";
import { levelOf } from "./workflow.ts";

export interface DoctorOptions {
  /** Paths, names or folders. With none, the repository's own. */
  playbooks: string[];
  repo?: string;
  /** False with --no-model. */
  model?: boolean;
  sendTest?: boolean;
  /** A recipe's name, or true for all. */
  trySetup?: true | string;
}

export async function doctor(context: RunContext, options: DoctorOptions): Promise<Checkup[]> {
  const { playbooks, invalid } = await loadEach(context, options.playbooks);
  const root = repositoryRoot(context.cwd);
  const ours = await findOurWorkflows(localFiles(root));
  const hasWorkflow = ours.length > 0;
  const makesFixes =
    ours.some(({ text }) => levelOf(text) === "fix") || playbooks.some(({ fix }) => Object.keys(fix).length > 0);
  const isOpsOnly = playbooks.length > 0 && playbooks.every(isForOperators) && !hasWorkflow;
  const usesGitHub =
    !isOpsOnly || options.repo || playbooks.some(({ notify }) => notify.some((sink) => "github" in sink));
  const noModel = isOpsOnly && "absent" in context.models && `Optional, and ${context.models.absent}.`;
  const modelLeftOut = options.model === false ? "Left out with --no-model." : noModel;
  const checkups = await Promise.all([
    usesGitHub ? checkRepositories(context, playbooks, options.repo) : skipped("github", "No playbook uses it."),
    isOpsOnly ? [] : checkWorkflows(context, root),
    modelLeftOut ? skipped("model", modelLeftOut) : checkModels(context),
    checkSandbox(context, playbooks),
    invalid,
    playbooks.map((playbook) => checkPrograms(context, playbook)),
    ...playbooks.map((playbook) => checkSinks(context, playbook, options.sendTest)),
    checkDatabase(context, playbooks),
    makesFixes ? checkJobs(root, playbooks) : [],
    options.trySetup ? checkRecipes(context, playbooks, options.trySetup) : [],
  ]);
  return redactDeep(context.redact, checkups.flat());
}

async function loadEach(context: RunContext, named: string[]) {
  const cwd = named.length > 0 ? context.cwd : repositoryRoot(context.cwd);
  const paths = await (named.length > 0 ? expandFolders(named, cwd) : yamlFilesIn(localFiles(cwd), REPOSITORY_FOLDER));
  const playbooks: Playbook[] = [];
  const invalid: Checkup[] = [];
  for (const path of paths) {
    try {
      playbooks.push(await loadPlaybook(path, { cwd }));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const [first = ""] = error.message.split("\n");
      invalid.push(failing(`playbook ${path}`, first, `Run \`agent-reach validate ${path}\` to see every problem.`));
    }
  }
  return { playbooks, invalid };
}

/** The checkout's repository, and those that playbooks report to. */
async function checkRepositories(context: RunContext, playbooks: Playbook[], given?: string): Promise<Checkup[]> {
  const own = given ?? (await findRepository(context));
  const targets = playbooks.flatMap(({ notify }) => notify.flatMap((sink) => ("github" in sink ? [sink.github] : [])));
  const repositories = new Set([own, ...targets.map(({ repo }) => repo)].filter((name) => name !== undefined));
  const judge = targets.length > 0 ? failing : warning;
  if (!hasCredentials(context.env)) {
    const fix = "Set it, for example with `export GITHUB_TOKEN=$(gh auth token)`. The Action has its own.";
    return [judge("github", "GITHUB_TOKEN is not set, so the token and the labels were not checked.", fix)];
  }
  if (repositories.size === 0) return [judge("github", "No repository is known here.", "Give --repo owner/name.")];
  const checks = [...repositories].map((repository) => checkGitHub(context, repository));
  return (await Promise.all(checks)).flat();
}
