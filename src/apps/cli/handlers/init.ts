import { inertJson, inertTerminal } from "../../../core/report/inert.ts";
import { ALERTMANAGER_RECEIVER, ALERTS_PLAYBOOK_TEXT } from "../../setup/alerts-playbook.ts";
import { ALERTS_PLAYBOOK, type Change, type InitOptions, init, initPlaybook, OPS_PLAYBOOK } from "../../setup/init.ts";
import { opsPlaybook } from "../../setup/ops-playbook.ts";

interface InitFlags
  extends Pick<InitOptions, "action" | "copy" | "failuresOnly" | "status" | "labels" | "repo" | "dryRun"> {
  agent?: boolean;
  fix?: boolean;
  /** The addresses, or true for none. */
  ops?: string[] | true;
  alerts?: boolean;
  json?: boolean;
}

export async function printInit({ agent, fix, ops, alerts, json, ...flags }: InitFlags): Promise<void> {
  const level = fix ? "fix" : agent ? "agent" : "triage";
  const changes: Change[] = [];
  const print = (text: string) => process.stdout.write(`${text}\n`);
  const options = { ...flags, level, cwd: process.cwd(), env: process.env } as const;
  const playbook = alerts
    ? { path: ALERTS_PLAYBOOK, text: ALERTS_PLAYBOOK_TEXT }
    : ops && { path: OPS_PLAYBOOK, text: opsPlaybook(ops === true ? [] : ops) };
  for await (const change of playbook ? initPlaybook(playbook, options) : init(options)) {
    changes.push(change);
    const notes = (change.kind === "file" && change.untranslated) || [];
    const lines = [describe(change, flags), ...notes.map((note) => `  Left to your CI: ${note}`)];
    if (!json) print(inertTerminal(lines.join("\n")));
  }
  const receiver = alerts ? ALERTMANAGER_RECEIVER : undefined;
  if (json) print(inertJson({ version: 1, dryRun: Boolean(flags.dryRun), changes, receiver }, 2));
  else if (alerts) print(alertsAdvice());
  else if (!flags.dryRun && changes.some(({ kind }) => kind === "file" || kind === "upgrade" || kind === "copy")) {
    print(ops ? opsAdvice(ops) : advice({ agent, fix, ...flags }, changes));
  }
}

function describe(change: Change, { dryRun }: InitFlags): string {
  if (change.kind === "warning") return `Warning: ${change.text}`;
  if (change.kind === "label") return `${dryRun ? "Would create" : "Created"} the label ${change.name}`;
  if (change.kind === "kept") {
    const why = change.isEdited ? "has edits of yours. Move it away to get a new one" : "needs no change";
    return `Kept ${change.path}, which ${why}.`;
  }
  if (change.kind === "upgrade") return `${dryRun ? "Would upgrade" : "Upgraded"} ${change.path}:\n\n${change.diff}`;
  if (change.kind === "copy") {
    const what = change.isUpgrade ? "this release of the Action over" : "the Action to";
    return `${dryRun ? "Would copy" : "Copied"} ${what} ${change.path} (${change.files} files)`;
  }
  if (dryRun) return `Would write ${change.path}:\n\n${change.text}`;
  if (!change.recipes) return `Wrote ${change.path}`;
  const recipes = change.recipes.join(", ") || "none, so your CI judges each fix";
  return `Wrote ${change.path} (fix recipes: ${recipes})`;
}

function alertsAdvice(): string {
  const steps = [
    "Set SLACK_WEBHOOK_URL, and whichever you have of PROMETHEUS_URL, KUBECONFIG and PGHOST.",
    `Start the server: agent-reach serve ${ALERTS_PLAYBOOK}`,
    "It says where its token is. Copy that to /etc/alertmanager/agent-reach-token, for Alertmanager's account alone.",
    "Put this in alertmanager.yml, and reload Alertmanager. To keep your routes, add only its webhook to their receivers.",
  ];
  return ["", "Next:", ...steps.map((step, index) => `  ${index + 1}. ${step}`), "", ALERTMANAGER_RECEIVER].join("\n");
}

function opsAdvice(ops: InitFlags["ops"]): string {
  const steps = [
    `Set SLACK_WEBHOOK_URL${ops === true ? ", and PATROL_URL or the playbook's targets" : ""}.`,
    "Check the set-up: agent-reach doctor --send-test",
    `Try it once: agent-reach patrol ${OPS_PLAYBOOK} --dry-run`,
    `Keep watching: agent-reach serve ${OPS_PLAYBOOK}`,
  ];
  return ["", "Next:", ...steps.map((step, index) => `  ${index + 1}. ${step}`)].join("\n");
}

function advice({ agent, fix, labels, failuresOnly, status }: InitFlags, [workflow]: Change[]): string {
  const steps = [
    "Commit these files to the default branch. The next failed run gets a report.",
    "For explanations, add the secret OPENAI_API_KEY: gh secret set OPENAI_API_KEY",
    (agent || fix) && !labels && "Create the labels: agent-reach init --labels",
    fix && 'Under Settings, Actions, General, switch on "Allow GitHub Actions to create and approve pull requests".',
    status &&
      "After a run has ended, require agent-reach/WORKFLOW in the branch's rules, in place of that workflow's jobs.",
    "Check the set-up: agent-reach doctor",
  ].filter(Boolean);
  const billing = failuresOnly
    ? "With failures only, a run that passes closes no issue and turns no comment green."
    : "Each finished run starts a job, which a private repository pays for. --failures-only starts fewer.";
  const notes = workflow?.kind === "file" || failuresOnly ? ["", billing] : [];
  return [...notes, "", "Next:", ...steps.map((step, index) => `  ${index + 1}. ${step}`)].join("\n");
}
