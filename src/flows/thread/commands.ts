import { inertMarkdown, markdownLink } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import type { Report } from "../../core/report/report.ts";
import { buildReport, type RunContext } from "../../core/run/context.ts";
import { suggest } from "../../playbook/problem.ts";
import { select } from "../../playbook/select.ts";
import { holdsOnlyMergedCode } from "../triage/explain/code.ts";
import { NOT_MERGED } from "../triage/explain/diagnose.ts";
import { triageRun } from "../triage/triage.ts";
import { triageBugReport } from "./bug-report.ts";
import { failedRunsOf } from "./failed-runs.ts";
import { answerQuestion, type Thread } from "./question.ts";

export async function runPlaybook(
  context: RunContext,
  thread: Thread,
  { playbook: name, question }: { playbook: string; question: string },
) {
  const playbook = thread.reachable.find((found) => found.name.toLowerCase() === name.toLowerCase());
  const refused = (reason: string) => buildReport(context, { outcome: "refused", title: `/agent run ${name}`, reason });
  if (!playbook) {
    const names = thread.reachable.map((found) => found.name);
    return refused(`No playbook named ${name} has \`comment: true\`. ${suggest(name, names)}`);
  }
  if (question !== "" || Object.keys(playbook.checks).length === 0) {
    return answerQuestion(context, thread, {
      request: question || `Look into this thread. ${playbook.description}`,
      chosen: playbook,
    });
  }
  if (!(await holdsOnlyMergedCode(context, thread.repository.defaultBranch))) return refused(NOT_MERGED);
  const { checkOnce } = await import("../monitor/check-once.ts");
  return checkOnce(context, playbook, { isPublic: !thread.repository.isPrivate });
}

/** Looks afresh at the thread's failed runs. Their reports go where they always do, and the reply points there. */
export async function triageThread(
  context: RunContext,
  thread: Thread,
  post: boolean,
): Promise<{ report: Report; text?: string }> {
  const { github, repository } = thread;
  const answers = [];
  for (const run of await failedRunsOf(thread)) {
    const playbooks = select({ kind: "workflow_failure", workflow: run.name }, thread.playbooks);
    answers.push(await triageRun(context, { github, repository, run, playbooks, post, afresh: true }));
  }
  const last = answers.at(-1);
  if (!last && !thread.issue.isPull) return triageBugReport(context, thread);
  if (!last) {
    return {
      report: buildReport(context, {
        outcome: "skipped",
        title: "Nothing to triage",
        reason: "No run of this thread's commit has failed.",
      }),
    };
  }
  const findings = answers.flatMap(({ report }) => report.findings);
  const report = {
    ...(answers.find(({ report }) => report.findings.length > 0) ?? last).report,
    findings,
    usage: last.report.usage,
  };
  if (answers.some(({ url }) => !url)) return { report };
  const lines = answers.map(
    ({ report, url }) => `**${markdownLink(report.title, url)}:** ${inertMarkdown(report.findings[0]?.summary ?? "")}`,
  );
  return { report, text: paragraphs(lines) };
}
