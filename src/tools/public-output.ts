import type { Finding, Report } from "../core/report/report.ts";
import type { Playbook } from "../playbook/playbook.ts";
import { seesHost } from "./sandbox/sandbox.ts";

const WITHHELD = "Details are left out, because they come from the host or its network and this repository is public.";
const REMEDY = "Set `public_output: true` in the playbook to show its commands' output here.";

/** The one rule on what may be posted: in public, nothing from the host or its network, unless the playbook allows it. */
export function mayShowOutput(playbook: Playbook, name: string, isPublic: boolean): boolean {
  const command = Object.hasOwn(playbook.commands, name) ? playbook.commands[name] : undefined;
  // Actions run outside the sandbox, and an expert's commands are not known here, so neither is shown.
  return !isPublic || playbook.public_output || (command !== undefined && !seesHost(command));
}

/** The report as its readers may see it. If one command's output may not be shown, all that could repeat it goes. */
export function forReaders(report: Report, playbook: Playbook, isPublic: boolean): Report {
  if (report.commands.every(({ name }) => mayShowOutput(playbook, name, isPublic))) return report;
  return {
    ...report,
    findings: report.findings.map((finding) => withheld(finding, playbook)),
    checks: report.checks.map(({ name, state }) => ({ name, state })),
    commands: report.commands.map(({ name, status, exitCode, durationMs }) => ({ name, status, exitCode, durationMs })),
    proposals: report.proposals.map((proposal) => ({ ...proposal, reason: WITHHELD })),
    warnings: [
      ...report.warnings.map((warning) => warning.replace(/^((?:Gathering|Checking) .*?): .*/s, "$1 failed.")),
      REMEDY,
    ],
  };
}

function withheld(finding: Finding, { known }: Playbook): Finding {
  // Tables are computed from the repository's own runs, and a rule's words are the playbook's unless they quote.
  if (finding.tables) return finding;
  const { subject, url, summary, explainedBy, category, nextSteps } = finding;
  const written = new Set(known.flatMap((rule) => [rule.summary, ...rule.next_steps]));
  const isAsWritten = explainedBy === "known" && [summary, ...nextSteps].every((text) => written.has(text));
  const words = isAsWritten ? { summary, nextSteps } : { summary: WITHHELD, nextSteps: [] };
  return { subject, url, explainedBy, category, evidence: [], ...words };
}
