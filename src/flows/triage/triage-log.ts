import { conclude } from "../../agent/explain.ts";
import type { Source } from "../../core/evidence/source.ts";
import type { Report } from "../../core/report/report.ts";
import { announce, buildReport, type RunContext } from "../../core/run/context.ts";
import { analyseLog } from "../../logs/analyse.ts";
import type { Failure } from "../../logs/failure.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { groupCauses } from "./cause.ts";
import type { Described } from "./explain/brief.ts";
import { describeCause } from "./explain/finding.ts";
import { playbookTools } from "./explain/tools.ts";
import { failuresOf } from "./failed-job.ts";
import { ownFault, retried } from "./judge/from-log.ts";
import type { Judgement } from "./judge/judgement.ts";

interface LogTriage {
  source: Source;
  /** A passing log of the same job. */
  green?: Source;
  /** From test reports. */
  tests: Failure[];
  /** Left out where it could change nothing, so that the code behind it is not loaded. */
  playbook?: Playbook;
}

/** Diagnoses one log, with no history to judge it by. */
export async function triageLog(context: RunContext, { source, green, tests, playbook }: LogTriage): Promise<Report> {
  announce(context, `Reading ${source.name}`);
  const analysis = await analyseLog({ ...source, matchers: playbook?.matchers }, { green });
  for (const warning of analysis.warnings) context.warnings.add(warning);
  const failures = failuresOf([{ name: source.name, step: analysis.failedStep, source, analysis, tests }]);
  if (failures.length === 0) {
    return buildReport(context, { title: source.name, outcome: "skipped", reason: "The log shows no failure." });
  }
  const judgementOf = (failure: Failure): Judgement =>
    retried(failure) ?? ownFault(failure, analysis.infrastructure, source.url) ?? { verdict: "unknown" };
  const causes = groupCauses(new Map(failures.map((failure) => [failure, judgementOf(failure)])));
  const described = causes.map((cause) => ({ cause, finding: describeCause(cause) }));
  const lack = "absent" in context.models ? context.models.absent : "there is no playbook";
  const explained = playbook
    ? await explainWith(context, playbook, described)
    : described.map(({ finding }) => ({ finding, lack }));
  return buildReport(context, { title: `${source.name} failed`, ...conclude(explained) });
}

async function explainWith(context: RunContext, playbook: Playbook, described: Described[]) {
  const { explainCauses } = await import("./explain/explain-causes.ts");
  const tools = [...(await checkoutToolsFor(context)), ...(await playbookTools(context, [playbook]))];
  return explainCauses(context, described, { playbooks: [playbook], tools });
}

async function checkoutToolsFor(context: RunContext) {
  return "absent" in context.models ? [] : (await import("../../agent/checkout-tools.ts")).checkoutTools(context);
}
