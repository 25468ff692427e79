import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Proposal } from "./report/report.ts";

const LIFETIME_MS = 3_600_000;

export const LABELS = { rerun: "agent:rerun", fix: "agent:fix", action: "agent:approve" } as const;
export type LabelKind = keyof typeof LABELS;

/** The executor of plans that the Action made. A runner has a name of its own. */
export const ACTION_EXECUTOR = "action";

const Commit = z.object({
  executor: z.string(),
  sha: z.string(),
  /** The branch that failed; for a pull request, its head branch. */
  branch: z.string(),
  pull: z.number().optional(),
});

const Attempt = z.object({ workflow: z.string(), runId: z.number(), attempt: z.number(), runUrl: z.string() });

const RerunPlan = Commit.extend({
  kind: z.literal("rerun"),
  ...Attempt.shape,
  /** The commit's other failed workflows. */
  others: z.array(Attempt).optional(),
});

const ReportedFailure = z.object({
  job: z.string().optional(),
  subject: z.string().optional(),
  error: z.string(),
  path: z.string().optional(),
  /** The failure's identity. */
  fingerprint: z.string(),
  verdict: z.string(),
  /** How many more have its cause and verdict, and are not listed. */
  unlisted: z.number().optional(),
});

const ReportedRun = z.object({
  workflow: z.string(),
  runUrl: z.string(),
  jobs: z.array(z.string()),
  failedTests: z.array(z.string()),
  fingerprint: z.string().optional(),
  /** The lines that code took for the cause. */
  evidence: z.string(),
  /** Of all failed jobs, the new ones first. Absent in plans of 0d5064e. */
  failures: z.array(ReportedFailure).optional(),
  /** The run had new causes that `failures` lacks. */
  isPartial: z.boolean().optional(),
  /** The commit at which the check last passed. */
  since: z.string().optional(),
});

export const FixPlan = Commit.extend({
  kind: z.literal("fix"),
  /** The branch lies in someone else's repository. */
  fork: z.boolean(),
  /** The cause as it was reported, or the title of an issue. */
  summary: z.string(),
  /** Absent for an issue with no failing check. */
  failure: ReportedRun.optional(),
  /** The commit's other failed workflows. */
  others: z.array(ReportedRun).optional(),
  /** The text of such an issue as it stood when it was labelled. */
  request: z.string().optional(),
  /** What people with write access had asked of the fix, oldest first. */
  guidance: z.array(z.object({ by: z.string(), text: z.string() })).optional(),
  /** The commit that was seen to fail where its parent had passed. Its revert is tried before any model. */
  culprit: z.object({ sha: z.string(), parent: z.string() }).optional(),
  /** The thread that reported the failure, when the label was put on the draft of an earlier fix. */
  origin: z.number().optional(),
});

const ActionPlan = z.object({
  kind: z.literal("action"),
  executor: z.string(),
  id: z.string(),
  playbook: z.string(),
  action: z.string(),
  values: z.record(z.string(), z.union([z.string(), z.number()])),
  labels: z.record(z.string(), z.string()).optional(),
  argv: z.array(z.string()),
  reason: z.string(),
  expiresAt: z.number(),
});

/** One test, in one job, with one kind of error. */
export const QuarantinedTest = z.object({
  workflow: z.string(),
  job: z.string().optional(),
  subject: z.string().min(1),
  package: z.string().optional(),
  error: z.string().min(1),
  assertion: z.string().optional(),
});
export type QuarantinedTest = z.infer<typeof QuarantinedTest>;

const QuarantinePlan = z.object({
  kind: z.literal("quarantine"),
  executor: z.string(),
  tests: z.array(QuarantinedTest),
});

/** One write, described in full before anyone is asked to allow it. Stored in markers and in the runner's database. */
export const Plan = z.discriminatedUnion("kind", [RerunPlan, FixPlan, ActionPlan, QuarantinePlan]);
export type Plan = z.infer<typeof Plan>;
export type PlanOf<Kind extends Plan["kind"]> = Extract<Plan, { kind: Kind }>;

export function planAction(proposal: Proposal, executor: string, now = Date.now()): PlanOf<"action"> {
  const { labels, ...rest } = proposal;
  // The gate compares it with its stored form, which has no empty keys.
  return {
    kind: "action",
    executor,
    id: randomUUID(),
    ...rest,
    ...(labels && { labels }),
    expiresAt: now + LIFETIME_MS,
  };
}

/** The same command under a new id, for another lifetime. */
export function renewPlan(plan: PlanOf<"action">, now = Date.now()): PlanOf<"action"> {
  return { ...plan, id: randomUUID(), expiresAt: now + LIFETIME_MS };
}

export function runsOf(plan: PlanOf<"rerun">): z.infer<typeof Attempt>[] {
  return [plan, ...(plan.others ?? [])];
}
