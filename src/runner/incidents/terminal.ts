import { randomUUID } from "node:crypto";
import { UsageError } from "../../core/errors.ts";
import { createRedactor } from "../../core/evidence/redact.ts";
import { machineName } from "../../core/machine.ts";
import type { Report } from "../../core/report/report.ts";
import { announce, buildReport, type RunContext } from "../../core/run/context.ts";
import { timeLimit } from "../../core/run/time-limit.ts";
import type { SignedApproval } from "../../flows/approval/approvers.ts";
import type { DirectRequest } from "../../flows/approval/authorise.ts";
import { recordRequest } from "../../flows/incidents/handling.ts";
import { actDirectly } from "../../flows/monitor/approved-action.ts";
import { secretsIn } from "../../notify/destinations.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Opening } from "../database/incidents.ts";
import type { Run } from "../database/run.ts";
import type { Store } from "../database/store.ts";
import { createStoredSender } from "../delivery.ts";
import { annotateIncident } from "../handle-incident.ts";
import { follow } from "../history.ts";
import { executorOf, monitorDeps } from "../monitor-deps.ts";
import { openJobs } from "../queue/open.ts";
import { failure, finished, recorded } from "../recorded.ts";
import type { Task } from "../tasks.ts";
import { askAboutIncident } from "./question.ts";

const SERVER_WAIT_MS = 600_000;

/** For an incident of `patrol`, which has no process that stays. */
export async function actHere(
  outer: RunContext,
  store: Store,
  playbook: Playbook,
  { opening, request }: { opening: Opening; request: DirectRequest },
): Promise<Report> {
  const context = { ...outer, redact: createRedactor(outer.env, secretsIn([playbook], outer.env)) };
  const run = runFor(context, "action", opening);
  const runner = { store, sender: createStoredSender(store, context), executor: await executorOf(store) };
  const deps = monitorDeps(runner, playbook, { ...opening.watcher, runId: run.id });
  // It may have moved on while the person was reading the plan.
  const record = (await store.incidents.get(opening.key)) ?? opening;
  const { report } = await recorded(store, context, run, (inner) =>
    actDirectly(inner, deps, playbook, { record, request, claim: store.claim }).catch((error) =>
      failure(inner, run, error),
    ),
  );
  return { ...report, warnings: [...report.warnings, ...(await deps.outbox.flush())] };
}

/** For an incident of `serve`. The action runs there, with the server's folder, variables and rights. */
export async function actOnServer(
  context: RunContext,
  store: Store,
  { opening, pool, ...approval }: { opening: Opening; pool: string } & SignedApproval,
): Promise<Report> {
  const run = { ...runFor(context, "action", opening), status: "queued" } as const;
  const task: Task = { kind: "approve", playbook: opening.playbook, incident: opening.key, runId: run.id, ...approval };
  const jobs = await openJobs<Task>(store.connection, { onError: () => {} });
  await store.runs.save(run);
  await jobs.enqueue([{ pool, key: run.id, task }]).finally(jobs.close);
  announce(context, "Waiting for the server");
  for await (const event of follow(store, run.id, timeLimit(SERVER_WAIT_MS, context.signal))) {
    if (event.type === "report") return event.report;
  }
  const reason = `The server has not finished it. It stays queued until the plan expires: see \`agent-reach runs ${run.id}\`.`;
  return buildReport(context, { outcome: "failed", title: opening.title, reason });
}

export async function askHere(
  context: RunContext,
  store: Store,
  playbooks: { playbook: Playbook; experts: Playbook[] },
  { opening, request, by }: { opening: Opening; request: string; by: string },
): Promise<Report> {
  if (request.trim() === "")
    throw new UsageError('The request is empty. Ask something, like "has this happened before?".');
  const run = { ...runFor(context, "ask", opening), opening: opening.id };
  const question = { id: opening.id, request: context.redact(request), by, runId: run.id };
  await annotateIncident(store, opening, (record) => recordRequest(record, `asks: ${question.request}`, question));
  const { report } = await recorded(store, context, run, (inner) =>
    askAboutIncident(inner, store, playbooks, question).catch((error) => failure(inner, run, error)),
  );
  return report;
}

/** An action that someone approved after a question, with no incident. */
export function recordAction(context: RunContext, store: Store, playbook: string, report: Report): Promise<void> {
  return store.runs.save(finished(runFor(context, "action", { playbook, title: report.title }), report));
}

function runFor({ env }: RunContext, kind: Run["kind"], about: { playbook: string; title: string; key?: string }): Run {
  const { playbook, title, key: incident } = about;
  const machine = machineName(env);
  return {
    id: randomUUID(),
    kind,
    playbook,
    title,
    incident,
    machine,
    status: "running",
    createdAt: Date.now(),
    tokens: 0,
  };
}
