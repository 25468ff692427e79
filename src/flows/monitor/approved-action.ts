import { renewPlan } from "../../core/plan.ts";
import { commandLine } from "../../core/report/phrases.ts";
import type { Report } from "../../core/report/report.ts";
import { buildReport, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { getRepository } from "../../github/repository.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Reading } from "../../tools/checks/run.ts";
import type { DirectRequest } from "../approval/authorise.ts";
import { listClaims, settleClaim } from "../approval/claims.ts";
import { postPlan } from "../approval/plan-post.ts";
import { type ActionRequest, type Fault, runApprovedAction } from "../approval/run-action.ts";
import { noticeOf } from "../incidents/notices.ts";
import { type IncidentRecord, type IncidentState, isPlanNeeded, mayTakeUp, plannedFor } from "../incidents/record.ts";
import { memberId } from "../incidents/state/checks.ts";
import type { MonitorDeps } from "./deps.ts";
import { patrol, takeReadings } from "./patrol.ts";
import { targetOf } from "./patrol-identity.ts";

/** Beyond an action's own limit, for the checks before and after it. */
const CHECKING_MS = 300_000;
const UNKNOWN = "Outcome unknown: the runner stopped while it was under way. It will not be tried again.";

export interface Approval {
  record: IncidentRecord & Required<Pick<IncidentRecord, "issue">>;
  /** True for the first caller with a key. */
  claim(key: string): Promise<boolean>;
}

/** Answers `agent:approve` on an incident's issue: checks that the fault is still there, acts once, and checks again. */
export async function act(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  approval: Approval,
): Promise<Report> {
  const { key, title, issue, pending, acting } = approval.record;
  const github = await deps.github(issue.repository);
  const conclusion = { title, url: issue.url };
  // A plan that was carried over from SQLite names that file's runner.
  const executor = pending?.plan.executor ?? deps.executor;
  if (acting) {
    if (!mayTakeUp(acting, deps.runId))
      return buildReport(context, { ...conclusion, outcome: "skipped", reason: "Another run is acting." });
    if (await settleOrphans(github, issue.number, executor)) return giveUp(context, deps, key, conclusion);
    await amend(deps, key, { acting: undefined });
  }

  const until = actingUntil(playbook, pending);
  return runPlan(context, deps, playbook, {
    record: approval.record,
    url: issue.url,
    isPublic: !(await getRepository(github)).isPrivate,
    async onNotGranted(decision) {
      const offer = decision === "refused" && (await renewed(github, approval.record));
      await amend(deps, key, offer ? { acting: undefined, pending: offer } : { acting: undefined });
    },
    approval: {
      via: "label",
      for: "action",
      github,
      thread: issue.number,
      executor,
      async reserve(label) {
        const isOurs = await approval.claim(`${issue.repository} ${label}`);
        if (isOurs) await amend(deps, key, { acting: { runId: deps.runId, until } });
        return isOurs;
      },
      check: () => usePlan(approval, pending?.plan.id),
    },
  });
}

interface DirectApproval extends Pick<Approval, "claim"> {
  record: IncidentRecord;
  request: DirectRequest;
}

/** The same for a playbook's named approver, or a typed yes. */
export async function actDirectly(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  approval: DirectApproval,
): Promise<Report> {
  const { key, title, pending, acting } = approval.record;
  if (acting?.runId === deps.runId) return giveUp(context, deps, key, { title });
  return runPlan(context, deps, playbook, {
    record: approval.record,
    approval: {
      ...approval.request,
      async check() {
        const objection = await usePlan(approval, pending?.plan.id);
        if (!objection)
          await amend(deps, key, { acting: { runId: deps.runId, until: actingUntil(playbook, pending) } });
        return objection;
      },
    },
  });
}

interface PlanRun extends Pick<ActionRequest, "approval" | "url" | "isPublic"> {
  record: IncidentRecord;
  onNotGranted?(decision: "refused" | "ignored"): Promise<void>;
}

/** Takes an incident's plan through the gate, and records whatever comes of it. */
async function runPlan(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  { record, onNotGranted, ...request }: PlanRun,
): Promise<Report> {
  const { key, title, pending } = record;
  const { decision, by, report, readings } = await runApprovedAction(context, {
    ...request,
    title,
    plan: pending?.plan,
    labels: pending?.labels,
    playbooks: [playbook],
    fault: faultOf(context, playbook, record),
    onGranted: (by) => noteApproval(deps, record, by),
  });
  if (decision === "granted") {
    await amend(deps, key, { acting: undefined, pending: undefined });
    await afterAction(context, deps, playbook, { key, by, report, readings, argv: pending?.plan.argv });
    return report;
  }
  await onNotGranted?.(decision);
  if (readings) await afterNothingRan(context, deps, playbook, { key, report, readings });
  return report;
}

/** A run stopped while it was acting, so the action may or may not have happened. */
async function giveUp(context: RunContext, deps: MonitorDeps, key: string, about: Pick<Report, "title" | "url">) {
  const report = buildReport(context, { ...about, outcome: "failed", reason: UNKNOWN });
  await amend(deps, key, { acting: undefined, pending: undefined });
  await tell(deps, { key, report });
  return report;
}

function amend({ incidents }: MonitorDeps, key: string, change: Partial<IncidentRecord>) {
  return incidents.revise(key, (current) => ({ record: current && { ...current, ...change } }));
}

/** Before the action runs, so that the timeline has it even if the runner then dies. */
function noteApproval({ incidents, runId }: MonitorDeps, { key, pending }: IncidentRecord, by = "Someone") {
  const text = `${by} has approved ${pending?.plan.action}.`;
  return incidents.revise(key, (record) => ({
    record,
    timeline: [{ at: Date.now(), type: "action", text, by, runId }],
  }));
}

/** The last check of every approval, so that a label and an approver who come at once run a plan once between them. */
async function usePlan({ claim }: Pick<Approval, "claim">, id = ""): Promise<string | undefined> {
  return (await claim(`plan ${id}`)) ? undefined : "The plan has been approved already.";
}

function actingUntil({ actions }: Playbook, pending: IncidentRecord["pending"]): number {
  return Date.now() + (actions[pending?.plan.action ?? ""]?.timeout ?? 0) + CHECKING_MS;
}

interface ActionTaken {
  key: string;
  report: Report;
  /** Who approved it. */
  by?: string;
  argv?: string[];
}

/** Tells the incident's sinks what was done, and lets the checks after it count as a patrol. */
export async function afterAction(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  { readings = [], ...taken }: ActionTaken & { readings?: Reading[] },
): Promise<void> {
  const { by, report } = taken;
  const reason = by && `Approved by ${by}. ${report.reason}`;
  const record = await tell(deps, { ...taken, report: { ...report, reason: reason ?? report.reason } });
  await countAsPatrol(context, deps, playbook, { record, readings });
}

/** The approval came when the fault had gone. The timeline says so, and the checks that showed it count as a patrol. */
async function afterNothingRan(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  { key, report, readings }: { key: string; report: Report; readings: Reading[] },
): Promise<void> {
  const entry = { at: Date.now(), type: "action", text: report.reason ?? "", runId: deps.runId } as const;
  // Another approval may have run the plan meanwhile, and then that one tells of the end.
  const { record } = await deps.incidents.revise(key, (current) =>
    current?.pending && !current.acting ? { record: { ...current, pending: undefined }, timeline: [entry] } : {},
  );
  await countAsPatrol(context, deps, playbook, { record, readings });
}

async function countAsPatrol(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  { record, readings }: { record?: IncidentRecord; readings: Reading[] },
): Promise<void> {
  const target = record?.kind === "patrol" && targetOf(playbook, record);
  const { commands, warnings } = context;
  if (target && readings.length > 0)
    await patrol(context, deps, target, [
      { playbook: target, readings, tallies: { commands, warnings, proposals: [] } },
    ]);
}

export function faultOf(
  context: RunContext,
  playbook: Playbook,
  state: IncidentState & Pick<IncidentRecord, "pending">,
): Fault {
  const target = targetOf(playbook, state);
  const canCheck = target && target.targets.length === 0 && Object.keys(target.checks).length > 0;
  const members = plannedFor(state);
  const isShownBy = (readings: Reading[]) =>
    members.some(([id, member]) => {
      const found = readings.find(({ name }) => name === member.source)?.members ?? [];
      const isWholeCheck = member.kind === "check" && member.announcedAs !== undefined;
      return found.some((thing) => isWholeCheck || memberId(member.source, thing) === id);
    });
  return {
    isOpen: state.incident.status === "open" && isPlanNeeded(state),
    isShownBy: state.kind === "patrol" ? isShownBy : undefined,
    check: canCheck ? () => takeReadings(context, target) : undefined,
  };
}

async function tell({ incidents, runId }: MonitorDeps, { key, report, by, argv }: ActionTaken) {
  const entry = {
    ...({ at: Date.now(), type: "action", text: report.reason ?? report.title, by, runId } as const),
    command: argv && commandLine(argv),
    evidence: report.findings[0]?.evidence,
    attempt: { task: "action", hasFailed: report.outcome !== "acted" },
  };
  const { record } = await incidents.revise(key, (current) =>
    current
      ? { record: current, notice: { ...noticeOf(current, "acted", report), id: `${runId}-acted` }, timeline: [entry] }
      : {},
  );
  return record;
}

/** Closes claims that a run left with no result. The action may or may not have run, so it never runs again. */
async function settleOrphans(github: GitHub, thread: number, executor: string): Promise<boolean> {
  const claims = await listClaims(github, thread);
  const orphans = claims.filter(({ state }) => state.status === "claimed" && state.plan.executor === executor);
  for (const orphan of orphans) await settleClaim(github, orphan, UNKNOWN);
  return orphans.length > 0;
}

/** Nobody can ask a runner for a new plan, so it offers an expired one again, for another label. */
async function renewed(github: GitHub, { pending, issue }: Approval["record"]): Promise<IncidentRecord["pending"]> {
  if (!pending || Date.now() <= pending.plan.expiresAt) return undefined;
  const plan = renewPlan(pending.plan);
  await postPlan(github, issue.number, plan);
  return { ...pending, plan };
}
