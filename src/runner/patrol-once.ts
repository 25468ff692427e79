import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../core/errors.ts";
import { machineName } from "../core/machine.ts";
import type { Report } from "../core/report/report.ts";
import type { RunContext } from "../core/run/context.ts";
import type { RunEvent } from "../core/run/events.ts";
import { shippedPath } from "../core/shipped.ts";
import type { IncidentRecord } from "../flows/incidents/record.ts";
import { dryDeps } from "../flows/monitor/deps.ts";
import { checkTargets, patrol, type TargetRun } from "../flows/monitor/patrol.ts";
import { identify, soleIncidentOf, targetOf } from "../flows/monitor/patrol-identity.ts";
import type { Playbook } from "../playbook/playbook.ts";
import { isBad } from "../tools/checks/run.ts";
import { isOutOfRoom } from "./database/failures.ts";
import type { Run } from "./database/run.ts";
import type { Store } from "./database/store.ts";
import { createStoredSender } from "./delivery.ts";
import { executorOf, monitorDeps, type RunnerDeps } from "./monitor-deps.ts";
import { failure, recorded } from "./recorded.ts";
import { retentionDays } from "./settings.ts";
import { closeUnwatched } from "./unwatched.ts";

type Options = Pick<RunnerDeps, "modelWaitMs">;

/** One patrol in a process of its own, for cron. It shares its state with `serve`. */
export async function patrolOnce(context: RunContext, playbook: Playbook, options: Options = {}): Promise<Report> {
  retentionDays(context.env);
  const early: RunEvent[] = [];
  const emit = (event: RunEvent) => {
    early.push(event);
    context.emit(event);
  };
  const checking = Promise.all(checkTargets({ ...context, emit }, playbook));
  // Loading the database takes as long as many a check, so it happens while they run.
  const opening = import("./database/store.ts").then(({ openStore }) => openStore(context.env, { isWatching: true }));
  const [, opened] = await Promise.allSettled([checking, opening]);
  try {
    const targets = await checking;
    if (isNotSetUp(targets)) return await withoutIncident(context, playbook, targets);
    return await opening
      .then((store) => withState(context, playbook, { ...options, store, targets, early }))
      .catch(async (error) => {
        if (opened.status === "fulfilled" && !isOutOfRoom(error)) throw error;
        const models = { absent: "there is no state to tell a new failure by" };
        const report = await patrolDry({ ...context, models }, playbook, targets);
        const { tellWithoutState } = await import("./without-state.ts");
        return tellWithoutState(context, playbook, { targets, report, problem: messageOf(error) });
      });
  } finally {
    await opening.then(
      (store) => store.close(),
      () => {},
    );
  }
}

/** Nothing is remembered, so a failure is always explained, and nobody is told. */
export function patrolDry(context: RunContext, playbook: Playbook, targets?: TargetRun[]): Promise<Report> {
  const github = async (name: string) => (await import("../github/credentials.ts")).signIn(context.env, name);
  return patrol(context, dryDeps({ site: machineName(context.env), github }), playbook, targets);
}

async function withState(
  context: RunContext,
  playbook: Playbook,
  { store, targets, early, modelWaitMs }: Options & { store: Store; targets: TargetRun[]; early: RunEvent[] },
): Promise<Report> {
  const sender = createStoredSender(store, context);
  const runner = { store, sender, modelWaitMs, executor: await executorOf(store) };
  const run = newRun(context, "patrol", playbook);
  const deps = depsOf(context, runner, playbook, run);
  try {
    await store.runs.append(run.id, early);
    for (const record of await store.incidents.unsettled()) {
      const why = record.watcher?.site === run.machine && whyUnwatched(context, playbook, record);
      if (why) await closeUnwatched(store, record, why, [playbook]);
    }
    const { report } = await recorded(store, context, run, (inner) =>
      patrol(inner, deps, playbook, targets).catch((error) => {
        if (isOutOfRoom(error)) throw error;
        return failure(inner, run, error);
      }),
    );
    const identities = await Promise.all(targets.map((target) => identify(context, deps, target.playbook)));
    let acted: Report | undefined;
    for (const { key } of identities) acted = (await answerLabel(context, runner, playbook, key)) ?? acted;
    await store.prune(retentionDays(context.env));
    return acted ?? report;
  } finally {
    sender.stopWaiting();
    await sender.idle();
  }
}

/** Nothing could be checked for want of a variable. That is a trial by whoever reads the output, and no outage. */
function isNotSetUp(targets: TargetRun[]): boolean {
  const readings = targets.flatMap((target) => target.readings).filter(({ state }) => state !== "skipped");
  return (
    readings.length > 0 && readings.every((one) => isBad(one) && /The variable \w+ is not set/.test(one.reason ?? ""))
  );
}

async function withoutIncident(context: RunContext, playbook: Playbook, targets: TargetRun[]): Promise<Report> {
  const report = await patrolDry({ ...context, models: { absent: "nothing could be checked" } }, playbook, targets);
  return { ...report, reason: "Nothing could be checked, so no incident was opened and nobody was told." };
}

/** Another playbook's incident may be another line of the crontab, so only its file can show that it is gone. */
function whyUnwatched({ cwd }: RunContext, playbook: Playbook, record: IncidentRecord): string | undefined {
  const file = record.watcher?.file;
  if (!file || record.watcher?.pool) return undefined;
  const isOurFile = file === resolve(cwd, playbook.file);
  if (record.playbook === playbook.name)
    return isOurFile && !targetOf(playbook, record) ? "the playbook's targets have changed" : undefined;
  const isGone = isOurFile || (!existsSync(file) && !file.startsWith(shippedPath("playbooks")));
  return isGone ? `the playbook ${record.playbook} has been renamed or removed` : undefined;
}

/** With no process that stays, each patrol looks once for a label on its own issue. */
async function answerLabel(context: RunContext, runner: RunnerDeps, playbook: Playbook, key: string) {
  const { store, sender } = runner;
  const record = await store.incidents.get(key);
  if (!record?.issue || !(record.pending || record.acting)) return undefined;
  const { approvedAmong } = await import("./approvals.ts");
  const [approved] = await approvedAmong(sender)([record]);
  if (!approved) return undefined;
  const { act } = await import("../flows/monitor/approved-action.ts");
  const run = { ...newRun(context, "action", playbook), incident: key };
  const deps = depsOf(context, runner, playbook, run);
  const { report } = await recorded(store, context, run, (inner) =>
    act(inner, deps, playbook, { record: approved, claim: store.claim }).catch((error) => failure(inner, run, error)),
  );
  await deps.outbox.flush();
  return report.checks.length > 0 || report.outcome === "failed" ? report : undefined;
}

function depsOf({ cwd }: RunContext, runner: RunnerDeps, playbook: Playbook, { id, machine }: Run) {
  return monitorDeps(runner, playbook, { runId: id, site: machine, file: resolve(cwd, playbook.file) });
}

function newRun(context: RunContext, kind: Run["kind"], playbook: Playbook): Run {
  const machine = machineName(context.env);
  const about = { playbook: playbook.name, title: playbook.name, incident: soleIncidentOf(context, playbook, machine) };
  return { id: randomUUID(), kind, status: "running", machine, createdAt: Date.now(), tokens: 0, ...about };
}
