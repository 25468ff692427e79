import { headAndTail } from "../../core/evidence/prompt-source.ts";
import { quotesOf } from "../../core/evidence/quotes.ts";
import { linesOf, textSource } from "../../core/evidence/source.ts";
import type { PlanOf } from "../../core/plan.ts";
import { renderMarkdown } from "../../core/report/markdown.ts";
import { commandLine, resultOf } from "../../core/report/phrases.ts";
import type { Finding, Report } from "../../core/report/report.ts";
import { buildReport, type Conclusion, type RunContext } from "../../core/run/context.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { isBad, type Reading, resultsOf } from "../../tools/checks/run.ts";
import { type CommandResult, createExecutor, outputOf } from "../../tools/executor.ts";
import { forReaders } from "../../tools/public-output.ts";
import { type ApprovalRequest, authorise } from "./authorise.ts";
import { settleClaim } from "./claims.ts";

const MAX_OUTPUT_CHARS = 6000;

export interface ActionRequest extends Pick<Conclusion, "title" | "url"> {
  plan: PlanOf<"action"> | undefined;
  /** As they are now, which may not be as they were when the plan was made. */
  playbooks: Playbook[];
  approval: ApprovalRequest<"action">;
  /** The fault that the plan was proposed for, if it has an incident. */
  fault?: Fault;
  /** The alert's, for a plan that was stored without them. */
  labels?: Record<string, string>;
  /** The thread that gets the result can be read by anyone. */
  isPublic?: boolean;
  /** Hears who approved it, before it runs. */
  onGranted?(by: string | undefined): Promise<unknown>;
}

export interface Fault {
  isOpen: boolean;
  /** Only a patrol's checks can show that its fault has gone. Any other ends by the word of whoever reported it. */
  isShownBy?(readings: Reading[]): boolean;
  /** Runs the checks that bear on it. */
  check?(): Promise<Reading[]>;
}

interface ActionResult {
  decision: "granted" | "refused" | "ignored";
  report: Report;
  /** Who approved it. */
  by?: string;
  /** Of the checks after the action, or of those that showed the fault to be gone. */
  readings?: Reading[];
  /** Of the comment that holds the result. */
  url?: string;
}

/** Asks the gate, sees that the fault is still there, runs the action once, checks again and answers the claim. */
export async function runApprovedAction(context: RunContext, request: ActionRequest): Promise<ActionResult> {
  const { plan, approval, fault, title, url, isPublic = false } = request;
  const playbook = request.playbooks.find(({ name }) => name === plan?.playbook);
  let instead: Reading[] | undefined;
  const objection = async () => {
    if (!playbook) return `There is no playbook ${plan?.playbook} any more.`;
    const before = (fault?.isOpen && fault.isShownBy && (await fault.check?.())) || [];
    if (!fault || (fault.isOpen && (fault.isShownBy?.(before) ?? true))) return approval.check?.();
    instead = before;
    return "The fault is no longer there, so nothing was run.";
  };
  const decision = await authorise(plan, { ...approval, check: objection });
  if (decision.kind !== "granted") {
    const outcome = decision.kind === "refused" ? "refused" : "skipped";
    const report = buildReport(context, { title, url, outcome, reason: decision.reason });
    return { decision: decision.kind, report, readings: instead };
  }

  await request.onGranted?.(decision.by);
  const approved = playbook as Playbook;
  const result = await createExecutor(context, approved, { labels: decision.plan.labels ?? request.labels }).perform(
    decision,
  );
  const readings = (await fault?.check?.()) ?? [];
  const report = buildReport(context, {
    title,
    url,
    outcome: result.status === "ok" ? "acted" : result.status === "refused" ? "refused" : "failed",
    reason: [`${result.name}: ${resultIn(result)}`, ...afterwards(readings)].join(". "),
    checks: resultsOf(readings),
    findings: [findingOf(result)],
  });
  const text = renderMarkdown(forReaders(report, approved, isPublic));
  const posted = "github" in approval && decision.claim && (await settleClaim(approval.github, decision.claim, text));
  return { decision: "granted", by: decision.by, report, readings, url: posted || undefined };
}

function resultIn(result: CommandResult): string {
  return resultOf(result).replace(/\.$/, "");
}

function afterwards(readings: Reading[]): string[] {
  if (readings.length === 0) return [];
  return [readings.some(isBad) ? "Some checks are still not healthy." : "Every check is healthy now."];
}

function findingOf(result: CommandResult): Finding {
  const output = outputOf(result);
  const lines = headAndTail(linesOf(output), MAX_OUTPUT_CHARS);
  return {
    summary: `${result.status === "refused" ? "Did not run" : "Ran"} ${commandLine(result.argv ?? [result.name])}: ${resultIn(result)}.`,
    explainedBy: "evidence",
    category: "unknown",
    nextSteps: [],
    evidence: output === "" ? [] : quotesOf({ source: textSource(result.name, output), lines }),
  };
}
