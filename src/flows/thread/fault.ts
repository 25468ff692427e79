import { createRedactor } from "../../core/evidence/redact.ts";
import type { Report } from "../../core/report/report.ts";
import { type RunContext, redactDeep } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { getIssue, type Issue } from "../../github/issues.ts";
import { ownPosts } from "../../github/posts.ts";
import { secretsIn } from "../../notify/destinations.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Reading } from "../../tools/checks/run.ts";
import type { Fault } from "../approval/run-action.ts";
import { INCIDENT_ISSUE } from "../incidents/incident-issue.ts";
import { afterAction, faultOf } from "../monitor/approved-action.ts";
import { issueDeps } from "../monitor/issue-deps.ts";
import { CAUSE_ISSUE } from "../triage/stored/cause-issue.ts";

/** The incident that a thread is about, if it is an issue of ours. It may have recovered since the label's event. */
export async function findFault(
  context: RunContext,
  { github, issue, playbooks }: { github: GitHub; issue: Issue; playbooks: Playbook[] },
): Promise<Fault | undefined> {
  if (issue.isPull) return undefined;
  const now = [await getIssue(github, issue.number)];
  const [cause] = await ownPosts(github, CAUSE_ISSUE, now);
  if (cause) return { isOpen: cause.state.incident.status === "open" };
  const state = (await ownPosts(github, INCIDENT_ISSUE, now))[0]?.state.dossier;
  const playbook = playbooks.find(({ name }) => name === state?.playbook);
  return state && playbook && faultOf(context, playbook, state);
}

/** After an action on a patrol's or an alert's issue: tells the sinks, and lets the checks that followed close it. */
export async function followAction(
  context: RunContext,
  { github, issue, playbooks }: { github: GitHub; issue: Issue; playbooks: Playbook[] },
  result: { report: Report; readings?: Reading[] },
): Promise<void> {
  const [own] = await ownPosts(github, INCIDENT_ISSUE, [issue]);
  const playbook = playbooks.find(({ name }) => name === own?.state.dossier?.playbook);
  if (!own || !playbook) return;
  const redact = createRedactor(context.env, secretsIn([playbook], context.env));
  const deps = await issueDeps({ ...context, redact }, playbook, { issues: github, github: async () => github });
  await afterAction({ ...context, redact }, deps, playbook, { ...redactDeep(redact, result), key: own.key });
  for (const problem of await deps.outbox.flush()) context.warnings.add(problem);
}
