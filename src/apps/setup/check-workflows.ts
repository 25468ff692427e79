import { parse } from "yaml";
import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import { oneLine } from "../../core/report/inert.ts";
import type { RunContext } from "../../core/run/context.ts";
import { loadCatalog } from "../../playbook/catalog.ts";
import { localFiles, type PlaybookFiles, yamlFilesIn } from "../../playbook/files.ts";
import { REPOSITORY_FOLDER } from "../../playbook/folders.ts";
import { checkAction } from "./check-action.ts";
import { type Checkup, failing, healthy, skipped, warning } from "./checkup.ts";
import { ONLY_FOR_COMMENTS, readWorkflow, writeWorkflow } from "./workflow.ts";

const Permissions = z.union([z.string(), z.record(z.string(), z.string())]).optional();
const Step = z.object({
  uses: z.string().default(""),
  with: z.object({ mode: z.string().optional() }).loose().prefault({}),
});
const Workflow = z.object({
  on: z.union([
    z.string().transform((event) => [event]),
    z.array(z.string()),
    z.looseObject({}).transform(Object.keys),
  ]),
  permissions: Permissions,
  jobs: z.record(z.string(), z.object({ permissions: Permissions, steps: z.array(Step).default([]) })),
});
type Workflow = z.infer<typeof Workflow>;

const TO_POST = ["contents: read", "issues: write", "pull-requests: write"];

/** The Action's token exists only during a run, so its permissions are read from the workflows that use the Action. */
export async function checkWorkflows(context: RunContext, root: string): Promise<Checkup[]> {
  const files = localFiles(root);
  const workflows = await findOurWorkflows(files);
  if (workflows.length === 0) return [skipped("workflow", "None here uses the Action. `agent-reach init` writes one.")];
  const actions = new Set(workflows.flatMap(({ text }) => actionsIn(text)));
  return Promise.all([
    ...workflows.map((workflow) => checkWorkflow(files, workflow)),
    ...[...actions].map((uses) => checkAction(context, root, uses)),
  ]);
}

export async function findOurWorkflows(files: PlaybookFiles): Promise<{ path: string; text: string }[]> {
  const paths = await yamlFilesIn(files, ".github/workflows");
  const workflows = await Promise.all(paths.map(async (path) => ({ path, text: (await files.read(path)) ?? "" })));
  return workflows.filter(({ text }) => actionsIn(text).length > 0);
}

/** What the repository's own playbooks ask of a workflow that answers failed runs, and perhaps `comments`. */
export async function playbookNeeds(files: PlaybookFiles, { comments }: { comments: boolean }) {
  const own = (await loadCatalog(files)).playbooks.filter(({ file }) => file.startsWith(REPOSITORY_FOLDER));
  return {
    hasCommands: own.some(
      ({ on, commands, actions }) =>
        (comments || on.workflow_failure) && Object.keys({ ...commands, ...(comments && actions) }).length > 0,
    ),
    hasStandingRerun: own.some(({ standing }) => standing.rerun.length > 0),
    hasStatus: own.some(({ on }) => on.workflow_failure?.status),
  };
}

/** A copy of the Action may have any name, but `init` uses nothing else besides the checkout. */
function actionsIn(text: string): string[] {
  const all = [...text.matchAll(/^[ -]*uses: *["']?([^\s"']+)/gm)].map(([, uses = ""]) => uses);
  const written = readWorkflow(text)?.action;
  return all.filter((uses) => uses === written || /agent-reach/i.test(uses));
}

async function checkWorkflow(files: PlaybookFiles, { path, text }: { path: string; text: string }): Promise<Checkup> {
  const needs = await playbookNeeds(files, { comments: text.includes("issue_comment") });
  const checkup = checkPermissions(path, text, needs);
  if (checkup.state !== "healthy" || !text.includes("workflow_run")) return checkup;
  if (
    needs.hasStatus &&
    (text.includes("!= 'merge_group'") || (text.includes(".conclusion") && !text.includes("== 'success'")))
  ) {
    const detail = `${path} skips some runs that pass, so they would never get their commit status.`;
    return failing("workflow", detail, "Run `agent-reach init`, or have the job's `if:` take every run that succeeds.");
  }
  const hasSandbox = /bwrap|bubblewrap|self-hosted/.test(text) && !text.includes(`if: ${ONLY_FOR_COMMENTS}\n`);
  if (needs.hasCommands && !hasSandbox) {
    const detail = `${path} sets up no sandbox for the commands of your playbooks.`;
    return warning("workflow", detail, "Run `agent-reach init`, or copy that step from examples/workflows/patrol.yml.");
  }
  const written = readWorkflow(text);
  if (!written || text.replaceAll("\r\n", "\n").endsWith(writeWorkflow({ ...written, ...needs }))) return checkup;
  const detail = `${path} works, but was written for an earlier release or for other playbooks.`;
  return warning("workflow", detail, "Run `agent-reach init`, which upgrades it and shows the change.");
}

type Needs = Awaited<ReturnType<typeof playbookNeeds>>;

function checkPermissions(path: string, text: string, needs: Needs): Checkup {
  let workflow: Workflow;
  try {
    workflow = Workflow.parse(parse(text, { logLevel: "error" }));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    return failing(
      "workflow",
      `${path} is not a workflow: ${oneLine(cause, 160)}`,
      "Correct it; actionlint tells more.",
    );
  }
  for (const [name, { permissions = workflow.permissions, steps }] of Object.entries(workflow.jobs)) {
    const ours = steps.filter((step) => actionsIn(text).includes(step.uses) && !step.with["github-token"]);
    const lacking = ours
      .flatMap((step) => needsOf(step.with.mode, workflow.on, needs))
      .filter((line) => !grants(permissions, line));
    if (lacking.length === 0) continue;
    const fix = `Add ${[...new Set(lacking)].map((line) => `\`${line}\``).join(", ")} under \`permissions:\`.`;
    return permissions
      ? failing("workflow", `The job "${name}" of ${path} lacks a permission.`, fix)
      : warning("workflow", `The job "${name}" of ${path} has the default permissions, which may be read-only.`, fix);
  }
  return healthy("workflow", `${path} has the permissions that its events need.`);
}

function needsOf(mode: string | undefined, events: string[], { hasStandingRerun, hasStatus }: Needs): string[] {
  if (mode === "prove") return ["contents: read"];
  if (mode === "publish") return [...TO_POST, "contents: write"];
  if (events.includes("workflow_run"))
    return [
      ...TO_POST,
      hasStandingRerun ? "actions: write" : "actions: read",
      ...(hasStatus ? ["statuses: write"] : []),
    ];
  return events.includes("issue_comment") ? TO_POST : ["contents: read", "issues: write"];
}

function grants(permissions: Workflow["permissions"], line: string): boolean {
  const [scope = "", level] = line.split(": ");
  const given = typeof permissions === "string" ? permissions.replace("-all", "") : permissions?.[scope];
  return given === "write" || given === level;
}
