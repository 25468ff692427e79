import { conclude } from "../../agent/explain.ts";
import { UsageError } from "../../core/errors.ts";
import type { Finding, Report } from "../../core/report/report.ts";
import { buildReport, type RunContext } from "../../core/run/context.ts";
import { gravestOf } from "../../core/severity.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { isBad, resultsOf } from "../../tools/checks/run.ts";
import { whyMuted } from "../incidents/conclusions.ts";
import { openWindow } from "../incidents/policy.ts";
import { digestOf } from "../incidents/record.ts";
import { summariseCi } from "../triage/ci-health/summary.ts";
import type { MonitorDeps } from "./deps.ts";
import { examine } from "./examine.ts";
import { type Checked, gatherEvidence } from "./patrol-evidence.ts";

/** `report: always`. The model is asked only when something is wrong, or when `instructions` say what to write. */
export async function summarise(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  round: Checked,
): Promise<Report> {
  const { title, readings } = round;
  const window = openWindow(playbook, await deps.snoozes?.());
  const found = await gatherEvidence(context, playbook, round);
  const isWrong = readings.some(isBad);
  const needsWords = !window && (isWrong || (playbook.instructions !== "" && !playbook.ci_health));
  const hasEvidence = isWrong || found.finding.evidence.length > 0;
  const told = needsWords
    ? conclude([await examine(context, deps, playbook, found)])
    : ({ outcome: isWrong ? "evidence-only" : "healthy", findings: hasEvidence ? [found.finding] : [] } as const);
  const findings = [...(await ciHealth(context, deps, playbook)), ...told.findings];
  const report = buildReport(context, { ...told, title, findings, checks: resultsOf(readings) });
  if (window) return { ...report, reason: whyMuted(window) };
  const id = playbook.target ? `${deps.runId}-${digestOf(playbook.target.name)}` : deps.runId;
  const severity = gravestOf(readings.filter(isBad).map((reading) => reading.severity));
  await deps.outbox.post({ id, event: "report", playbook: playbook.name, severity, report });
  return report;
}

async function ciHealth(context: RunContext, deps: MonitorDeps, { ci_health, notify }: Playbook): Promise<Finding[]> {
  if (!ci_health) return [];
  const [reportedTo] = notify.flatMap((entry) => ("github" in entry ? [entry.github.repo] : []));
  const repository = ci_health.repo ?? reportedTo ?? context.env.GITHUB_REPOSITORY;
  if (!repository) throw new UsageError("ci_health needs a repository. Set its repo, or GITHUB_REPOSITORY.");
  return [await summariseCi(context, await deps.github(repository), ci_health.days)];
}
