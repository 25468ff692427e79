import pLimit from "p-limit";
import { UsageError } from "../../core/errors.ts";
import { gravest } from "../../core/report/gravest.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { Report } from "../../core/report/report.ts";
import { announce, buildReport, type RunContext, separateContext } from "../../core/run/context.ts";
import { endsWithin } from "../../core/run/within.ts";
import { sendHeartbeat } from "../../notify/heartbeat.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { forEachTarget } from "../../playbook/targets.ts";
import { isBad, type Reading, runChecks } from "../../tools/checks/run.ts";
import { createExecutor } from "../../tools/executor.ts";
import { afterDelivery } from "../incidents/conclusions.ts";
import { openWindow } from "../incidents/policy.ts";
import type { MonitorDeps, PatrolMemory } from "./deps.ts";
import { gapNotice, gapSince, gapWarning } from "./missed-runs.ts";
import { identify } from "./patrol-identity.ts";
import { track } from "./patrol-incident.ts";
import { statusAfter } from "./patrol-status.ts";
import { likenessOf } from "./signs.ts";

const MAX_REMEMBERED_CHARS = 20_000;
const MAX_REMEMBERED_VALUES = 60;
const TARGETS_AT_ONCE = 10;
const OTHER_TARGETS_WAIT_MS = 2000;

/** One target's readings, with the commands that gave them. */
export interface TargetRun {
  playbook: Playbook;
  readings: Reading[];
  tallies: Pick<RunContext, "commands" | "proposals" | "warnings">;
}

/** Runs a playbook's checks for each of its targets. Only a new failure reaches the model, or anyone. */
export async function patrol(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  given?: TargetRun[],
): Promise<Report> {
  const order = Date.now();
  const runs = given ?? checkTargets(context, playbook);
  const round = { order, countAlike: alikeCounter(runs) };
  const judge = (run: TargetRun) => judgeTarget({ ...context, ...run.tallies }, deps, run, round);
  // A target that hangs does not hold up news of another.
  const judged = await Promise.all(runs.map(async (run) => judge(await run)));
  const gap = judged.find(({ gap }) => gap?.isWorthAMessage)?.gap;
  if (gap && !openWindow(playbook, await deps.snoozes?.()))
    await deps.outbox.post(gapNotice(context, playbook, gap, deps.runId));
  const reports = judged.map(({ report }) => report);
  const report = playbook.targets.length > 0 ? joined(context, playbook, reports) : (reports[0] as Report);
  return withHeartbeat(context, deps, playbook, await afterDelivery(context, deps.outbox, report));
}

/** Ends a run by saying what would keep an outage from reaching people, or by sending the heartbeat if nothing would. */
export async function withHeartbeat(context: RunContext, deps: MonitorDeps, playbook: Playbook, report: Report) {
  if (deps.isDry) return report;
  const obstacles = await deps.obstacles();
  const { checks, warnings, reason } = report;
  const isBlind = checks.length > 0 && !checks.some(({ state }) => state === "healthy" || state === "failing");
  const aboutHeartbeat = await sendHeartbeat(playbook, context.env, [
    ...obstacles,
    ...(isBlind ? ["No check could be judged."] : []),
  ]);
  const said = [reason, ...warnings, ...aboutHeartbeat].join("\n");
  const unsaid = obstacles.filter((obstacle) => !said.includes(obstacle));
  return { ...report, warnings: [...warnings, ...unsaid, ...aboutHeartbeat] };
}

export function checkTargets(context: RunContext, playbook: Playbook): Promise<TargetRun>[] {
  requirePatrol(playbook);
  announce(context, `Running the checks of ${playbook.name}`);
  const limit = pLimit(TARGETS_AT_ONCE);
  return forEachTarget(playbook).map((target) =>
    limit(async () => {
      const own = target.target ? separateContext(context) : context;
      const { commands, proposals, warnings } = own;
      return {
        playbook: target,
        readings: await takeReadings(own, target),
        tallies: { commands, proposals, warnings },
      };
    }),
  );
}

export async function takeReadings(context: RunContext, playbook: Playbook): Promise<Reading[]> {
  const readings = await runChecks(createExecutor(context, playbook), playbook.checks, { env: context.env });
  // Checks that were cut short say nothing about health.
  context.signal.throwIfAborted();
  return readings;
}

export function requirePatrol({ name, checks, pings, report }: Playbook): void {
  if (Object.keys(checks).length > 0 || report === "always") return;
  if (Object.keys(pings).length > 0)
    throw new UsageError(`The playbook ${name} has only pings, which need a server that stays: agent-reach serve.`);
  throw new UsageError(`The playbook ${name} has no checks, so there is nothing to patrol. Add some under "checks:".`);
}

function alikeCounter(runs: (TargetRun | Promise<TargetRun>)[]) {
  const likenesses: (string | undefined)[] = [];
  const all = Promise.allSettled(
    runs.map(async (checking) => {
      const { playbook, readings } = await checking;
      likenesses.push(likenessOf(playbook, readings));
    }),
  );
  return async function countAlike(likeness: string): Promise<number> {
    await endsWithin(all, OTHER_TARGETS_WAIT_MS);
    return likenesses.filter((one) => one === likeness).length;
  };
}

async function judgeTarget(
  context: RunContext,
  deps: MonitorDeps,
  { playbook, readings }: TargetRun,
  { order, countAlike }: { order: number; countAlike: ReturnType<typeof alikeCounter> },
) {
  const identity = await identify(context, deps, playbook);
  const memory = await deps.patrols.get(identity.key);
  const gap = gapSince(memory, playbook.on.schedule, order);
  if (gap) context.warnings.add(gapWarning(gap));
  const status = statusAfter(memory?.status, { playbook, readings }, deps);
  const remembered = { ...withRun(memory, readings, order), status };
  await deps.patrols.set(identity.key, remembered);

  const states = readings.filter(isBad).map(({ name, state }) => `${name} is ${state}`);
  const title = states.length > 0 ? `${identity.subject}: ${someOf(states, 3)}` : identity.subject;
  const checked = { title, readings, healthy: memory?.healthy };
  const report =
    playbook.report === "always"
      ? await (await import("./scheduled-report.ts")).summarise(context, deps, playbook, checked)
      : await track(context, deps, playbook, { ...checked, identity, order, countAlike, memory: remembered });
  const prefix = playbook.target ? `${playbook.target.name}: ` : "";
  const checks = report.checks.map((check) => ({ ...check, name: prefix + check.name }));
  return { gap, report: { ...report, checks } };
}

function withRun(memory: PatrolMemory | undefined, readings: Reading[], ranAt: number): PatrolMemory {
  const healthy = readings.filter(({ state }) => state === "healthy");
  const outputs = healthy
    .filter(({ output }) => output.length <= MAX_REMEMBERED_CHARS)
    .map(({ name, output }) => [name, output]);
  const earlier = new Map(Object.entries(memory?.values ?? {}));
  const values = readings.map(({ name, value: only, worstValue }) => {
    const value = worstValue ?? only;
    const latest = value === undefined ? [] : [[ranAt, value]];
    return [name, [...(earlier.get(name) ?? []), ...latest].slice(-MAX_REMEMBERED_VALUES)];
  });
  return {
    ranAt,
    ranBeforeAt: memory?.ranAt,
    healthy: { ...memory?.healthy, ...Object.fromEntries(outputs) },
    healthyValues: {
      ...memory?.healthyValues,
      ...Object.fromEntries(healthy.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]]))),
    },
    values: Object.fromEntries(values),
  };
}

/** The targets' reports as one, for whoever started the run. */
function joined(context: RunContext, { name }: Playbook, reports: Report[]): Report {
  const { outcome, reason, title } = gravest(reports, (report) => report.outcome) as Report;
  const failing = reports.filter(({ checks }) => checks.some(isBad));
  const heading =
    failing.length > 1
      ? `${name}: ${failing.length} of ${reports.length} targets are failing`
      : failing[0]
        ? title
        : name;
  return {
    ...buildReport(context, { outcome, reason, title: heading, checks: reports.flatMap(({ checks }) => checks) }),
    findings: reports.flatMap(({ findings }) => findings),
    commands: [...new Set(reports.flatMap(({ commands }) => commands))],
    proposals: reports.flatMap(({ proposals }) => proposals),
    warnings: [...new Set(reports.flatMap(({ warnings }) => warnings))],
  };
}
