import { UsageError } from "../../../core/errors.ts";
import { machineName } from "../../../core/machine.ts";
import type { PlanOf } from "../../../core/plan.ts";
import { commandLine } from "../../../core/report/phrases.ts";
import type { Report } from "../../../core/report/report.ts";
import { buildReport, type RunContext } from "../../../core/run/context.ts";
import { signPlan } from "../../../flows/approval/approvers.ts";
import { loadPlaybook } from "../../../playbook/load.ts";
import type { Opening } from "../../../runner/database/incidents.ts";
import type { Store } from "../../../runner/database/store.ts";
import { runIncidentCommand } from "../../../runner/incidents/commands.ts";
import { actHere, actOnServer } from "../../../runner/incidents/terminal.ts";
import { runCommand } from "../run-command.ts";
import { findIncident, loginName, withStore } from "../stored.ts";
import { confirm } from "../terminal.ts";

interface ApproveFlags {
  plan?: string;
  json?: boolean;
}

export async function approve(name: string, flags: ApproveFlags): Promise<void> {
  await runCommand(flags, (context) =>
    withStore(async (store) => {
      const opening = await findIncident(store, name);
      const refused = (reason: string) => buildReport(context, { outcome: "refused", title: opening.title, reason });
      const plan = opening.closedAt === undefined ? opening.pending?.plan : undefined;
      if (!plan) return refused("No action is proposed for it.");
      if (Date.now() <= plan.expiresAt) return approvePlan(context, store, { opening, plan, read: flags.plan });
      await runIncidentCommand(store, opening, { kind: "renew", by: loginName() });
      return refused("The plan had expired, and has been proposed again. Read it, and approve that.");
    }),
  );
}

async function approvePlan(
  context: RunContext,
  store: Store,
  { opening, plan, read }: { opening: Opening; plan: PlanOf<"action">; read?: string },
): Promise<Report> {
  const { env, signal } = context;
  const { file, site, pool } = opening.watcher ?? {};
  const credential = env.AGENT_REACH_APPROVER_TOKEN?.trim();
  if (!credential && (pool || read)) {
    throw new UsageError(
      "This takes one of the playbook's approvers. Set AGENT_REACH_APPROVER_TOKEN to your credential.",
    );
  }
  if (!pool && (!file || site !== machineName(env))) {
    throw new UsageError(`Approve it on ${site ?? "the machine"} where its patrol runs, after that patrol's next run.`);
  }
  if (!read && !(process.stdin.isTTY && process.stderr.isTTY)) {
    throw new UsageError(
      `The plan is to run ${commandLine(plan.argv)}. Confirm it in a terminal, or as an approver with --plan ${plan.id}.`,
    );
  }
  const typed = read ? "yes" : await confirm(plan, signal);
  const planId = read ?? plan.id;
  const signed = credential &&
    typed.trim().toLowerCase() === "yes" && { planId, signature: signPlan(credential, planId) };
  if (pool) {
    if (signed) return actOnServer(context, store, { opening, pool, ...signed });
    return buildReport(context, { outcome: "refused", title: opening.title, reason: "It was not confirmed." });
  }
  const playbook = await loadPlaybook(file ?? "", context);
  const request = signed
    ? ({ via: "approver", playbook, env, ...signed } as const)
    : ({ via: "terminal", typed, planId, by: loginName() } as const);
  return actHere(context, store, playbook, { opening, request });
}
