import { resolve } from "node:path";
import { modelsFrom } from "../agent/providers/settings.ts";
import { UsageError } from "../core/errors.ts";
import { machineName } from "../core/machine.ts";
import type { Report } from "../core/report/report.ts";
import { buildReport, createRunContext, type RunContext } from "../core/run/context.ts";
import { act, actDirectly } from "../flows/monitor/approved-action.ts";
import {
  explainAlerts,
  reviewAlerts,
  takeAlerts,
  takePing,
  type UnexplainedAlerts,
  unmatched,
} from "../flows/monitor/handle-alerts.ts";
import { patrol } from "../flows/monitor/patrol.ts";
import { soleIncidentOf } from "../flows/monitor/patrol-identity.ts";
import { pingKey } from "../flows/monitor/pings.ts";
import { secretsIn } from "../notify/destinations.ts";
import type { Playbook } from "../playbook/playbook.ts";
import type { Run } from "./database/run.ts";
import { askAboutIncident } from "./incidents/question.ts";
import { monitorDeps } from "./monitor-deps.ts";
import type { Attempt } from "./queue/jobs.ts";
import { failure, recorded } from "./recorded.ts";
import { answerRequest } from "./requests.ts";
import { isShared, playbookNamed, poolOf, type RunnerState, siteOf, tickKey } from "./state.ts";
import type { Task } from "./tasks.ts";

export const CANCELLED = new Error("It was cancelled.");
const CANCEL_POLL_MS = 1000;

/** Carries out one job as one run. It throws when the job should be tried again. */
export async function work(runner: RunnerState, task: Task, { id: jobId, isLast }: Attempt): Promise<void> {
  const { store, running } = runner;
  const id = task.runId ?? jobId;
  const playbook = playbookNamed(runner, task.playbook);
  // Another machine may have reloaded before this one.
  if (task.playbook && !playbook && isShared(runner) && !isLast)
    throw new Error(`No playbook is named ${task.playbook} here.`);
  if (task.kind === "tick" && !(playbook?.on.schedule && poolOf(runner, playbook) === task.pool)) {
    return runner.jobs.unschedule({ pool: task.pool, key: tickKey(task.playbook) });
  }
  const earlier = await store.runs.get(id);
  if (earlier?.status === "done") return;

  const run = {
    ...runOf(runner, task, id),
    ...(earlier && { createdAt: earlier.createdAt, title: earlier.title, alerts: earlier.alerts }),
  };
  const controller = new AbortController();
  const stopIfCancelled = async () => (await store.runs.isCancelled(id)) && controller.abort(CANCELLED);
  const poll = setInterval(() => stopIfCancelled().catch(() => {}), CANCEL_POLL_MS);
  running.set(id, controller);
  if (task.kind !== "explain") runner.emit({ type: "started", run });
  try {
    const done = await recorded(store, contextOf(runner, id, controller.signal), run, (context) =>
      perform(context, runner, { task, id, playbook }).catch((error) => {
        if (controller.signal.reason === CANCELLED) return cancelled(context, run);
        // The next tick replaces a patrol, and a person can ask again. Nobody will send an alert again.
        const isWorthRetrying = (run.kind === "alert" || run.kind === "action") && !(error instanceof UsageError);
        if ((controller.signal.aborted || isWorthRetrying) && !isLast) throw error;
        return failure(context, run, error);
      }),
    );
    if (done.report) runner.emit({ type: "finished", run: done });
  } finally {
    clearInterval(poll);
    running.delete(id);
  }
}

export function cancelled(context: RunContext, { title }: Run): Report {
  return buildReport(context, { outcome: "skipped", title, reason: CANCELLED.message });
}

export function contextOf({ options, playbooks, emit }: RunnerState, runId: string, signal?: AbortSignal): RunContext {
  const { env, cwd, withoutModel } = options;
  const secrets = secretsIn(playbooks, env);
  return createRunContext({
    env,
    cwd,
    models: withoutModel ? { absent: withoutModel } : modelsFrom(env),
    secrets,
    signal,
    onEvent: (event) => emit({ type: "progress", runId, event }),
  });
}

export function runOf(runner: RunnerState, task: Task, id: string): Run {
  const machine = machineName(runner.options.env);
  const playbook = playbookNamed(runner, task.playbook);
  const run = {
    id,
    playbook: task.playbook,
    title: task.playbook ?? "",
    status: "running",
    machine,
    createdAt: Date.now(),
    tokens: 0,
  } as const;
  switch (task.kind) {
    case "tick":
    case "patrol":
      return {
        ...run,
        kind: "patrol",
        incident: playbook && soleIncidentOf(contextOf(runner, id), playbook, siteOf(runner, playbook)),
      };
    case "explain":
      return { ...run, kind: "alert", incident: task.unexplained.notice.incident };
    case "ping": {
      const { name } = task.ping;
      const incident = playbook && pingKey(playbook, siteOf(runner, playbook), name);
      return { ...run, kind: "alert", title: `Ping ${name}`, incident };
    }
    case "ask":
      return { ...run, kind: "ask", title: task.request.slice(0, 200) };
    case "question":
      return { ...run, kind: "ask", title: task.request.slice(0, 200), incident: task.incident, opening: task.id };
    case "alert": {
      const { title, key, batch, receivedAt } = task.arrival;
      return {
        ...run,
        kind: "alert",
        title,
        incident: key || undefined,
        alerts: batch.alerts,
        createdAt: Math.floor(receivedAt),
      };
    }
    default:
      return { ...run, kind: task.kind === "review" ? "alert" : "action", incident: task.incident };
  }
}

async function perform(
  context: RunContext,
  runner: RunnerState,
  { task, id, playbook }: { task: Task; id: string; playbook?: Playbook },
): Promise<Report | undefined> {
  if (task.playbook && !playbook) throw new UsageError(`The playbook ${task.playbook} has been removed.`);
  const deps =
    playbook &&
    monitorDeps(runner, playbook, {
      runId: id,
      site: siteOf(runner, playbook),
      pool: poolOf(runner, playbook),
      file: resolve(runner.options.cwd, playbook.file),
    });
  if (task.kind === "ask") return answerRequest(context, runner, task.request, deps && playbook && { deps, playbook });
  if (task.kind === "alert" && !playbook) return unmatched(context, task.arrival);
  if (!playbook || !deps) throw new UsageError("The job names no playbook.");
  const handOn = async (taken: Report | UnexplainedAlerts) => {
    if (!("notice" in taken)) return taken;
    const next = { kind: "explain", playbook: playbook.name, runId: id, unexplained: taken } as const;
    await runner.jobs.enqueue([{ pool: poolOf(runner, playbook), key: `explain ${id}`, task: next }]);
    return undefined;
  };
  if (task.kind === "alert") return handOn(await takeAlerts(context, deps, playbook, task.arrival));
  if (task.kind === "ping") return handOn(await takePing(context, deps, playbook, task.ping));
  if (task.kind === "explain") {
    const { id: notice, incident = "", report } = task.unexplained.notice;
    const { explaining } = (await deps.incidents.get(incident)) ?? {};
    if (explaining?.notice !== notice || explaining.runId === id)
      return explainAlerts(context, deps, playbook, task.unexplained);
    return buildReport(context, { outcome: "skipped", title: report.title, reason: "A later run explains it." });
  }
  if (task.kind === "tick" || task.kind === "patrol")
    return patrol(context, { ...deps, formerSites: await runner.store.formerSites() }, playbook);

  if (task.kind === "question")
    return askAboutIncident(context, runner.store, { playbook, experts: runner.playbooks }, { ...task, runId: id });

  const record = await runner.store.incidents.get(task.incident);
  if (record && task.kind === "approve") {
    const request = {
      via: "approver",
      playbook,
      env: context.env,
      planId: task.planId,
      signature: task.signature,
    } as const;
    return actDirectly(context, deps, playbook, { record, request, claim: runner.store.claim });
  }
  if (record && task.kind === "review") return handOn(await reviewAlerts(context, deps, playbook, record, task.listed));
  if (!record?.issue) throw new UsageError("Its incident is gone.");
  return act(context, deps, playbook, { record: { ...record, issue: record.issue }, claim: runner.store.claim });
}
