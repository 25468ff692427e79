import { randomUUID } from "node:crypto";
import { ACTION_EXECUTOR } from "../../core/plan.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { openIncidentIssues } from "../incidents/incident-issue.ts";
import { memoryOutbox } from "../incidents/outbox.ts";
import { sendersAmong } from "../incidents/record.ts";
import { unsentInIssue } from "../incidents/unsent-issue.ts";
import { dryDeps, type MonitorDeps } from "./deps.ts";

/** For the Action, which remembers nothing but the incidents in the repository `issues`. */
export async function issueDeps(
  context: RunContext,
  playbook: Playbook,
  { issues, github }: { issues: GitHub; github: MonitorDeps["github"] },
) {
  const sinks = memoryOutbox([playbook], context, unsentInIssue(issues, [playbook]));
  const store = await openIncidentIssues(issues, playbook, sinks);
  const obstacles = () => sinks.obstacles(playbook);
  const senders = async () => sendersAmong([...store.records.values()]);
  return {
    ...dryDeps({ github }),
    ...store,
    obstacles,
    senders,
    runId: randomUUID(),
    executor: ACTION_EXECUTOR,
    isDry: false,
  };
}
