import { UsageError } from "../../core/errors.ts";
import { findApprover } from "../../flows/approval/approvers.ts";
import { recordRequest } from "../../flows/incidents/handling.ts";
import type { IncidentSummary } from "../../flows/incidents/summary.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Admission, Runner } from "../contract.ts";
import { annotateIncident } from "../handle-incident.ts";
import { playbookNamed, type RunnerState } from "../state.ts";
import type { Task } from "../tasks.ts";
import { runIncidentCommand } from "./commands.ts";

type Submit = (task: Task, before?: (runId: string) => Promise<unknown>) => Promise<Admission>;

/** What people ask of a running server about one incident. */
export function incidentRequests(
  runner: RunnerState,
  submit: Submit,
): Pick<Runner, "command" | "submitFor" | "approve"> {
  const { store } = runner;

  function playbookOf({ playbook: name }: IncidentSummary): Playbook {
    const playbook = playbookNamed(runner, name);
    if (playbook) return playbook;
    throw new UsageError(`This server does not run the playbook ${name}. Use the terminal where it does run.`);
  }

  return {
    async command(incident, command) {
      const refusal = await runIncidentCommand(store, incident, command);
      const playbook = playbookNamed(runner, incident.playbook);
      if (playbook) runner.onPosted?.(playbook);
      return refusal;
    },

    async submitFor(incident, { request, ...author }) {
      const { id, key, kind } = incident;
      const { name: playbook } = playbookOf(incident);
      if (!request && kind !== "patrol") throw new UsageError("An alert's incident has no patrol to run.");
      const task: Task = request
        ? { kind: "question", playbook, incident: key, id, request, by: author.by }
        : { kind: "patrol", playbook };
      const what = request ? `asks: ${request}` : "has started the patrol.";
      return submit(task, (runId) =>
        annotateIncident(store, incident, (record) => recordRequest(record, what, { ...author, runId })),
      );
    },

    async approve(incident, approval) {
      const playbook = playbookOf(incident);
      const approver = findApprover(playbook, runner.options.env, approval);
      if ("refusal" in approver) return { kind: "refused", reason: approver.refusal, isUnauthorised: true };
      if (incident.plan?.id !== approval.planId) {
        return {
          kind: "refused",
          reason: "That plan is no longer waiting: it has run or been replaced, or the fault is over.",
        };
      }
      return submit({ kind: "approve", playbook: playbook.name, incident: incident.key, ...approval });
    },
  };
}
