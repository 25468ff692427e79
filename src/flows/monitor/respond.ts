import { conclude, type Explained } from "../../agent/explain.ts";
import { messageOf } from "../../core/errors.ts";
import { planAction } from "../../core/plan.ts";
import type { Finding, Report } from "../../core/report/report.ts";
import { buildReport, type RunContext } from "../../core/run/context.ts";
import { endsWithin } from "../../core/run/within.ts";
import type { Notice } from "../../notify/notice.ts";
import { outageLists } from "../../notify/outage-lines.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Unexplained } from "../incidents/observe.ts";
import { CRITICAL_HOLD_MS } from "../incidents/outbox.ts";
import { MAX_KEPT_QUOTES } from "../incidents/timeline.ts";
import type { MonitorDeps } from "./deps.ts";
import { examine, type GatheredEvidence } from "./examine.ts";

/** Explains a held notice and lets it go. If that is slow, the evidence goes first and one follow-up after. */
export async function respond(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  { notice: held, heldAt }: Unexplained,
  gather: () => Promise<GatheredEvidence>,
): Promise<Report> {
  const { title, url, checks, findings } = held.report;
  const reportOf = (explained: Explained) =>
    buildReport(context, { ...conclude([explained]), title, url, checks: checks.length > 0 ? checks : undefined });
  for (const warning of held.report.warnings) context.warnings.add(warning);

  let found: GatheredEvidence | undefined;
  const evidenceAlone = (lack: string) => ({ finding: found?.finding ?? (findings[0] as Finding), lack });
  const gathering = gather().then((evidence) => (found = evidence));
  const explaining = gathering
    .then((evidence) => examine(context, deps, playbook, { ...evidence, around: () => linesAround(deps, held) }))
    .catch((error) => evidenceAlone(context.signal.aborted ? "the run was stopped" : messageOf(error)));
  const isCritical = held.severity === "critical";
  if (!isCritical) await endsWithin(gathering, deps.modelWaitMs);
  const waitMs = isCritical ? Math.min(deps.modelWaitMs, heldAt + CRITICAL_HOLD_MS - Date.now()) : deps.modelWaitMs;
  const isLate = !(await endsWithin(explaining, waitMs));
  if (isLate) {
    const lack = found
      ? "the model is still at work, and its answer will follow"
      : "evidence is still being gathered, and will follow";
    await deps.outbox.release({ ...held, report: reportOf(evidenceAlone(lack)) });
  }
  const explained = await explaining;
  // The incident stays unexplained, so that this run explains it when it is tried again.
  context.signal.throwIfAborted();

  const report = reportOf(explained);
  // The gate compares the plan that is shown with the one that is kept, so both are fit for any repository.
  const [proposal] = report.proposals.map((proposed) => ({ ...proposed, reason: "See the report above." }));
  const pending = proposal && { plan: planAction(proposal, deps.executor), labels: found?.labels };
  const { record } = await deps.incidents.revise(held.incident ?? "", (current) => {
    if (current?.explaining?.notice !== held.id) return {};
    const [finding] = report.findings;
    const entry = {
      at: Date.now(),
      type: explained.lack ? "gathered" : "explained",
      text: finding?.summary ?? "",
      unsupported: finding?.unsupported,
      runId: deps.runId,
      evidence: finding?.evidence.slice(0, MAX_KEPT_QUOTES),
    } as const;
    return {
      record: {
        ...current,
        report,
        reportedAt: entry.at,
        pending: pending ? { ...pending, members: current.explaining.members } : current.pending,
        explaining: undefined,
        values: found?.values ?? current.values,
      },
      timeline: [entry],
    };
  });
  const notice = { ...held, report, plan: record?.pending?.plan };
  if (isLate || !(await deps.outbox.release(notice))) {
    await deps.outbox.post({ ...notice, id: `${held.id}-follow-up`, event: "follow-up" });
  }
  return report;
}

/** What the model is told of the other incidents. */
async function linesAround({ outages }: MonitorDeps, { details, partOf, whyAlone }: Notice): Promise<string[]> {
  const outage = details && (await outages?.view(details.id));
  const lists = outage ? outageLists(outage, { withSummaries: true }) : [];
  return [
    whyAlone,
    partOf && [partOf.text, outage?.cause?.summary].filter(Boolean).join(" "),
    ...lists.flatMap(({ label, lines }) => [`${label}:`, ...lines.map((line) => `- ${line}`)]),
    outage?.alsoFailing[0] && "Nothing so far shows that what is also failing now is related to this.",
  ].flatMap((line) => line || []);
}
