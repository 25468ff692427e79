import type { Alert } from "../../core/alert.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { CheckResult, Outcome, Report } from "../../core/report/report.ts";
import { gravestOf, type Severity } from "../../core/severity.ts";
import type { Position } from "./search.ts";

type RunKind = "patrol" | "alert" | "ask" | "action";

/** A run without its report, for lists. Times are milliseconds since the epoch. All text is redacted but untrusted. */
export interface RunSummary {
  id: string;
  kind: RunKind;
  /** Absent for an alert that matched no playbook, and for a request that named none. */
  playbook?: string;
  /** A cancelled run ends `done`, with the outcome `skipped`. */
  status: "queued" | "running" | "done";
  title: string;
  outcome?: Outcome;
  reason?: string;
  /** Of a patrol: the worst of its checks. */
  health?: Exclude<CheckResult["state"], "skipped">;
  /** Of its gravest failing check or firing alert. */
  severity?: Severity;
  /** The key of the incident that it observed. */
  incident?: string;
  /** Of a question: the id of the opening that it is about, which may not be the latest. */
  opening?: string;
  machine: string;
  createdAt: number;
  finishedAt?: number;
  tokens: number;
}

export interface Run extends RunSummary {
  /** The alerts that it handled. */
  alerts?: Alert[];
  /** Present once it is done. */
  report?: Report;
}

/** A patrol whose check failed, or a run that could not do its work. */
export function hasFailed({ health, outcome }: RunSummary): boolean {
  return health === "failing" || outcome === "failed";
}

export function healthOf(checks: CheckResult[], outcome: Report["outcome"]): Run["health"] {
  if (checks.some(({ state }) => state === "failing")) return "failing";
  const isCutShort = checks.length === 0 && (outcome === "failed" || outcome === "skipped");
  return isCutShort || checks.some(({ state }) => state === "unknown") ? "unknown" : "healthy";
}

/** A patrol of several targets, with only what concerns one of them. Any other run stays as it is. */
export function forTarget(run: Run, target: string): Run {
  if (run.kind !== "patrol" || !run.report) return run;
  const [prefix, subject] = [`${target}: `, `${run.playbook} for ${target}`];
  const own = run.report.checks.filter(({ name }) => name.startsWith(prefix));
  const checks = own.map((check) => ({ ...check, name: check.name.slice(prefix.length) }));
  if (checks.length === 0) return { ...run, title: `${subject}: not checked`, health: "unknown", severity: undefined };
  const bad = checks.filter(({ state }) => state === "failing" || state === "unknown");
  const states = bad.map(({ name, state }) => `${name} is ${state}`);
  const title = bad.length > 0 ? `${subject}: ${someOf(states, 3)}` : subject;
  const findings = run.report.findings.filter((finding) => `${finding.subject}: `.startsWith(`${subject}: `));
  const outcome = bad.length > 0 ? "evidence-only" : "healthy";
  return {
    ...run,
    title,
    outcome,
    reason: undefined,
    health: healthOf(checks, outcome),
    severity: gravestOf(bad.map(({ severity = "warning" }) => severity)),
    report: { ...run.report, title, checks, findings, proposals: [] },
  };
}

export const RUN_STATES = [
  "queued",
  "running",
  "done",
  "healthy",
  "failing",
  "unknown",
  "failed",
  "unmatched",
] as const;

export interface RunFilter extends Position {
  playbook?: string;
  kind?: RunKind;
  incident?: string;
  /** Shows each patrol of `playbook` as this target saw it. */
  target?: string;
  /** A status, a patrol's health, `failed`, or alerts that no playbook took. */
  state?: (typeof RUN_STATES)[number];
  severity?: Severity;
  /** Part of its title or its reason. */
  text?: string;
  /** 50 unless given. */
  limit?: number;
}

export interface PatrolHistory {
  playbook: string;
  /** Oldest first. */
  recent: Pick<RunSummary, "id" | "createdAt" | "health">[];
  lastHealthyAt?: number;
}

/** A firing alert that no playbook took. */
export interface UnmatchedAlert {
  name: string;
  severity: Severity;
  runId: string;
  at: number;
}

export interface DailyTokens {
  /** In UTC, as 2026-01-31. */
  day: string;
  playbook: string;
  tokens: number;
}
