import { createHash } from "node:crypto";

/** Each does what the one before it does, and more. */
export const LEVELS = ["triage", "agent", "fix"] as const;
export type Level = (typeof LEVELS)[number];

export const COPY_FOLDER = ".github/actions/agent-reach";
export const COPIED_ACTION = `./${COPY_FOLDER}`;
/** Workflows of an earlier release name this. It was never ours. */
export const UNOWNED_ACTION = "agent-reach/agent-reach@v1";

/** When commands run in a repository with none of its own: the built-in playbook `repository` answers comments. */
export const ONLY_FOR_COMMENTS = "github.event_name == 'issue_comment'";

export interface WorkflowSettings {
  level: Level;
  /** What follows `uses:`. */
  action: string;
  failuresOnly?: boolean;
  /** A playbook of the repository's own runs commands in this workflow. */
  hasCommands?: boolean;
  /** A playbook reruns with no label. */
  hasStandingRerun?: boolean;
  /** A playbook sets the commit status, which every run that passes must then get too. */
  hasStatus?: boolean;
}

const STAMP = /^# Written by `agent-reach init`.* (\w+)\n/;
/** Checksums of the workflows that had no stamp yet, with ACTION for what they use. */
const UNSTAMPED = ["750c35091b47a866", "a134e66ee8a61bb6", "fb22c1ade478d106"];

const RUN = "github.event.workflow_run";
const IS_OWN_RUN = "github.event.workflow.name == github.workflow";
const PIN = "# zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.";
const KEY =
  "openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.";

export function writeWorkflow(settings: WorkflowSettings): string {
  const jobs = [respondJob(settings), settings.level === "fix" && fixJobs(settings)];
  const text = `${lines("name: Agent-Reach", triggers(settings), "permissions: {}", "jobs:", indent(lines(...jobs)))}\n`;
  return `# Written by \`agent-reach init\`, which upgrades this file until you edit it. Checksum: ${checksum(text)}\n${text}`;
}

/** The settings of a workflow that `init` wrote, in this release or an earlier one. Undefined once a person has edited it. */
export function readWorkflow(file: string): WorkflowSettings | undefined {
  const text = file.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const [stamp = "", sum] = text.match(STAMP) ?? [];
  const action = [...text.matchAll(/uses: (\S+)/g)].at(-1)?.[1] ?? "";
  const isUnedited = stamp
    ? checksum(text.slice(stamp.length)) === sum
    : UNSTAMPED.includes(checksum(text.replaceAll(`uses: ${action}`, "uses: ACTION")));
  if (!isUnedited) return undefined;
  return { level: levelOf(text), action, failuresOnly: stamp !== "" && !text.includes("== 'success'") };
}

/** The higher of `level` and the one that a workflow has already, edited or not. */
export function raiseLevel(workflow: string, level: Level): Level {
  return LEVELS.indexOf(level) > LEVELS.indexOf(levelOf(workflow)) ? level : levelOf(workflow);
}

export function levelOf(workflow: string): Level {
  return workflow.includes("mode: prove") ? "fix" : workflow.includes("issue_comment:") ? "agent" : "triage";
}

export function checksum(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

function triggers({ level }: WorkflowSettings): string {
  const safety =
    level === "fix"
      ? "A pull request's code runs only in the prove job's sandbox, after a label."
      : "Nothing here checks out or runs a pull request's code.";
  return lines(
    `on: # zizmor: ignore[dangerous-triggers] ${safety}
  workflow_run:
    workflows: ["**"]
    types: [completed]`,
    level !== "triage" &&
      `  issue_comment:
    types: [created]
  issues:
    types: [labeled]
  pull_request:
    types: [labeled]
  workflow_dispatch: # by hand: honours any label or result that is still waiting`,
  );
}

function condition({ level, failuresOnly, hasStatus }: WorkflowSettings): string {
  const passed = `  || ${RUN}.conclusion == 'success'`;
  const ended = lines(
    `github.event.workflow.name != github.workflow && github.event.workflow.name != 'Agent-Reach patrol' &&
${RUN}.event != 'dynamic' && (
  contains(fromJSON('["failure", "timed_out", "startup_failure", "cancelled"]'), ${RUN}.conclusion)`,
    hasStatus ? passed : !failuresOnly && `${passed} && (${RUN}.event != 'merge_group' || ${RUN}.run_attempt > 1)`,
    ")",
  );
  return lines(
    "# A job that is skipped is not billed, so none starts for an event that could not change a post.",
    level !== "triage" &&
      "# A fork's label event cannot write. The end of that run can, and is our only own run to count.",
    "if: >-",
    indent(ended),
    level !== "triage" &&
      `  || ${IS_OWN_RUN} && ${RUN}.event == 'pull_request' &&
  ${RUN}.conclusion != 'skipped' && ${RUN}.head_repository.full_name != github.repository
  || startsWith(github.event.comment.body, '/agent') || startsWith(github.event.label.name, 'agent:')
  || github.event_name == 'workflow_dispatch'`,
  );
}

function respondJob(settings: WorkflowSettings): string {
  const { level, hasCommands, hasStandingRerun, hasStatus } = settings;
  const isTriage = level === "triage";
  const mayRerun = !isTriage || Boolean(hasStandingRerun);
  const whenCommandsRun = hasCommands
    ? `${RUN}.conclusion != 'success'${isTriage ? "" : ` || ${IS_OWN_RUN}`}`
    : !isTriage && ONLY_FOR_COMMENTS;
  return block(
    "respond:",
    condition(settings),
    `runs-on: ubuntu-latest
timeout-minutes: ${mayRerun ? 60 : 30}
permissions:
  actions: ${mayRerun ? "write # for reruns" : "read"}
  checks: write # for a neutral check run
  contents: read
  issues: write
  pull-requests: write`,
    hasStatus === true && "  statuses: write # for agent-reach/WORKFLOW",
    level === "fix" &&
      `outputs:
  next: \${{ steps.agent.outputs.next }}
  grant: \${{ steps.agent.outputs.grant }}`,
    block(
      "steps:",
      checkoutStep(settings, whenCommandsRun),
      whenCommandsRun && sandboxStep(`if: ${whenCommandsRun}`, "continue-on-error: true"),
      actionStep(
        settings,
        KEY,
        mayRerun && "rerun-wait: 20m # GitHub announces no rerun that we start, so this job waits",
        level === "agent" && "fixes: false # `agent-reach init --fix` adds the jobs that a fix needs",
      ),
    ),
  );
}

function fixJobs(settings: WorkflowSettings): string {
  const grant = "grant: ${{ needs.respond.outputs.grant }}";
  const checkout = checkoutStep(settings, false);
  const prove = block(
    "prove:",
    `needs: respond
if: needs.respond.outputs.next == 'prove'
runs-on: ubuntu-latest
timeout-minutes: 60
permissions:
  actions: read # for the logs of the failed jobs
  contents: read
  issues: read
  pull-requests: read
outputs:
  proof: \${{ steps.agent.outputs.proof }}`,
    block(
      "steps:",
      checkout,
      sandboxStep("continue-on-error: true # with no sandbox, your CI judges the patch"),
      "# Set up here any toolchain that the runner lacks.",
      actionStep(settings, "mode: prove", grant, KEY),
    ),
  );
  const publish = block(
    "publish:",
    `needs: [respond, prove]
if: \${{ !cancelled() && needs.respond.outputs.next == 'prove' }}
runs-on: ubuntu-latest
timeout-minutes: 15
permissions:
  contents: write # for the draft's branch
  issues: write
  pull-requests: write`,
    block("steps:", checkout, actionStep(settings, "mode: publish", grant, "proof: ${{ needs.prove.outputs.proof }}")),
  );
  return `
# Runs the repository's code, in a sandbox, with a token that can only read.
${prove}

# Checks the grant and the patch again, and tells the thread, of a failed attempt too. It runs no code and no model.
${publish}`;
}

/** A copied Action needs its own folder. Only commands need all of the default branch, which can take minutes. */
function checkoutStep({ level, action }: WorkflowSettings, whenCommandsRun: Line): Line {
  const isCopy = action === COPIED_ACTION;
  if (!whenCommandsRun && !isCopy) return false;
  const folder = whenCommandsRun ? `\${{ !(${whenCommandsRun}) && '${COPY_FOLDER}' || '' }}` : COPY_FOLDER;
  return block(
    `- uses: actions/checkout@v7 ${PIN}`,
    !isCopy && `if: ${whenCommandsRun}`,
    block(
      "with:",
      // A workflow_run event is always on the default branch, but a label's is on the pull request.
      level !== "triage" && "ref: ${{ github.event.repository.default_branch }}",
      "persist-credentials: false",
      isCopy && `sparse-checkout: ${folder}`,
    ),
  );
}

function sandboxStep(...keys: string[]): string {
  return block(
    "- name: Enable the sandbox",
    ...keys,
    `run: |
  bwrap --unshare-all --ro-bind / / true && exit
  sudo apt-get update || true # one broken source need not stop the install
  sudo apt-get install -y bubblewrap
  sudo sysctl -ew kernel.apparmor_restrict_unprivileged_userns=0
  bwrap --unshare-all --ro-bind / / true`,
  );
}

function actionStep({ action }: WorkflowSettings, ...inputs: Line[]): string {
  const isPinned = action === COPIED_ACTION || /@[\da-f]{40}$/.test(action);
  return block("- id: agent", `uses: ${action}${isPinned ? "" : ` ${PIN}`}`, block("with:", ...inputs));
}

/** False leaves a line out. */
type Line = string | false;

function lines(...parts: Line[]): string {
  return parts.filter(Boolean).join("\n");
}

function block(head: string, ...parts: Line[]): string {
  return `${head}\n${indent(lines(...parts))}`;
}

function indent(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}
