import { planAction } from "../../../core/plan.ts";
import { inertTerminal } from "../../../core/report/inert.ts";
import { commandLine } from "../../../core/report/phrases.ts";
import type { Report } from "../../../core/report/report.ts";
import { buildReport, orWarn, type RunContext } from "../../../core/run/context.ts";
import { runApprovedAction } from "../../../flows/approval/run-action.ts";
import { ask } from "../../../flows/ask/ask.ts";
import { hasTools } from "../../../flows/triage/explain/tools.ts";
import { loadCatalog, localFiles } from "../../../playbook/catalog.ts";
import { loadPlaybook } from "../../../playbook/load.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import type { RunFlags } from "../options.ts";
import { runCommand } from "../run-command.ts";
import { confirm, tell } from "../terminal.ts";
import { runReplay } from "./replay.ts";

export interface AskFlags extends RunFlags {
  playbook?: string;
  replay?: string;
  incident?: string;
}

export async function runAsk(request: string, flags: AskFlags): Promise<void> {
  if (flags.replay) return runReplay(flags.replay, { ...flags, request, showSteps: true });
  await runCommand({ ...flags, showSteps: true }, async (context) => {
    if (flags.incident) return askAbout(context, flags.incident, { request, playbook: flags.playbook });
    const playbooks = flags.playbook ? [await loadPlaybook(flags.playbook, context)] : await candidates(context);
    const experts = await Promise.all(
      playbooks.flatMap((playbook) => playbook.experts).map((name) => loadPlaybook(name, context)),
    );
    const report = await ask(context, { request, playbooks, experts });
    const isSomeoneThere = process.stdin.isTTY && process.stderr.isTTY && !flags.dryRun;
    return isSomeoneThere ? confirmProposals(context, report, [...playbooks, ...experts]) : report;
  });
}

async function askAbout(
  context: RunContext,
  name: string,
  { request, playbook: named }: { request: string; playbook?: string },
) {
  const { findIncident, loginName, withStore } = await import("../stored.ts");
  const { askHere } = await import("../../../runner/incidents/terminal.ts");
  return withStore(async (store) => {
    const opening = await findIncident(store, name);
    const playbook = await loadPlaybook(named ?? opening.watcher?.file ?? opening.playbook, context);
    const experts = await Promise.all(playbook.experts.map((expert) => loadPlaybook(expert, context)));
    return askHere(context, store, { playbook, experts }, { opening, request, by: loginName() });
  });
}

async function record(context: RunContext, playbook: string, report: Report): Promise<void> {
  const { loginName, withStore } = await import("../stored.ts");
  const { recordAction } = await import("../../../runner/incidents/terminal.ts");
  const reason = `Approved by ${loginName()}, in a terminal. ${report.reason}`;
  await withStore((store) => recordAction(context, store, playbook, { ...report, reason }));
}

async function candidates(context: RunContext): Promise<Playbook[]> {
  const { playbooks, problems } = await loadCatalog(localFiles(context.cwd));
  for (const problem of problems) context.warnings.add(`A playbook was left out. ${problem}`);
  return playbooks.filter((playbook) => hasTools(playbook) || playbook.experts.length > 0);
}

async function confirmProposals(context: RunContext, report: Report, playbooks: Playbook[]): Promise<Report> {
  let conclusion: Pick<Report, "outcome" | "reason"> = { outcome: report.outcome, reason: report.reason };
  if (report.proposals.length > 0) tell(report.findings[0]?.summary ?? "");
  for (const proposal of report.proposals) {
    const { decision, report: ran } = await runApprovedAction(context, {
      title: proposal.action,
      plan: planAction(proposal, "terminal"),
      playbooks,
      approval: { via: "terminal", typed: await confirm(proposal, context.signal) },
    });
    if (decision !== "granted") continue;
    await orWarn(context, "The record of the action", record(context, proposal.playbook, ran));
    for (const { text } of ran.findings.flatMap(({ evidence }) => evidence))
      process.stderr.write(`${inertTerminal(text)}\n`);
    context.proposals = context.proposals.filter(({ argv }) => commandLine(argv) !== commandLine(proposal.argv));
    conclusion = { outcome: ran.outcome === "acted" ? "acted" : "failed", reason: ran.reason };
    if (ran.outcome !== "acted") break;
  }
  return buildReport(context, { title: report.title, findings: report.findings, ...conclusion });
}
