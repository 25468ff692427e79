import * as z from "zod";
import { ACTION_EXECUTOR, type PlanOf } from "../../../core/plan.ts";
import { clip, codeBlock } from "../../../core/report/inert.ts";
import { paragraphs, renderFinding } from "../../../core/report/markdown.ts";
import { CATEGORIES, type Fact, type Finding, VERDICTS } from "../../../core/report/report.ts";
import type { Pull } from "../../../github/pulls.ts";
import type { Run } from "../../../github/runs.ts";
import { fingerprintOfText } from "../../../logs/fingerprint.ts";
import type { Cause } from "../cause.ts";
import { ADVICE, isComputedStep } from "../explain/finding.ts";
import { signatureOf, storedOf } from "../judge/sameness.ts";

/** The run that a post shows. */
export const ShownRun = z.object({
  workflow: z.string(),
  workflowId: z.number(),
  runId: z.number(),
  attempt: z.number(),
  runUrl: z.string(),
  sha: z.string(),
  branch: z.string(),
  pull: z.number().optional(),
  fork: z.boolean(),
  /** Absent in posts of 0d5064e. */
  event: z.string().optional(),
});
export type ShownRun = z.infer<typeof ShownRun>;

export const StoredFact = z.object({
  text: z.string(),
  links: z.array(z.object({ text: z.string(), url: z.string() })).optional(),
});
export const Correction = z.object({ text: z.string(), by: z.string(), url: z.string() });

const Quote = z.object({
  source: z.string(),
  line: z.number(),
  endLine: z.number(),
  text: z.string(),
  url: z.string().optional(),
});

/** The rest of a finding, so that a post can be written anew when its verdict or explanation changes. */
const Shown = z.object({
  subject: z.string().optional(),
  url: z.string().optional(),
  headline: z.string().optional(),
  unsupported: z.literal(true).optional(),
  verdict: z.enum(VERDICTS).optional(),
  basis: StoredFact.optional(),
  count: z.number().optional(),
  reproduce: z.string().optional(),
  place: z
    .object({ path: z.string(), line: z.number(), url: z.string().optional(), isChanged: z.boolean().optional() })
    .optional(),
  evidence: z.array(Quote),
  facts: z.array(StoredFact).optional(),
});

const Member = z.object({
  job: z.string().optional(),
  subject: z.string().optional(),
  error: z.string(),
  path: z.string().optional(),
  fingerprint: z.string(),
  package: z.string().optional(),
  assertion: z.string().optional(),
  signature: z.string().optional(),
});

/** What a post keeps of a finding: enough to explain it again without a model, and to plan a fix. */
export const Remembered = z.object({
  fingerprint: z.string(),
  /** Of the error's wording, blind to its numbers. */
  wording: z.string(),
  summary: z.string(),
  isExplained: z.boolean(),
  category: z.enum(CATEGORIES),
  nextSteps: z.array(z.string()),
  jobs: z.array(z.string()),
  failedTests: z.array(z.string()),
  evidence: z.string(),
  // Posts of 0d5064e have none of these.
  shown: Shown.optional(),
  /** Its first few failures, each with its identity. */
  failures: z.array(Member).optional(),
  tool: z.string().optional(),
  step: z.string().optional(),
  correction: Correction.optional(),
  /** Of all that failed this way. `jobs` may hold fewer. */
  jobCount: z.number().optional(),
  isQuarantined: z.boolean().optional(),
});
export type Remembered = z.infer<typeof Remembered>;

export function showRun(run: Run, pull?: Pull): ShownRun {
  return {
    workflow: run.name,
    workflowId: run.workflowId,
    runId: run.id,
    attempt: run.attempt,
    runUrl: run.url,
    sha: run.sha,
    branch: pull?.head.branch ?? run.branch ?? "",
    pull: pull?.number,
    fork: pull !== undefined && pull.head.repository !== pull.base.repository,
    event: run.event,
  };
}

/** What code found is bounded, because it lies in a marker, which counts toward the size of the post. */
export function remember(finding: Finding, cause?: Cause): Remembered {
  const few = (texts: string[] = []) => texts.slice(0, 5).map((text) => clip(text, 200));
  const [first] = cause?.failures ?? [];
  const quotes = finding.evidence.slice(0, 12);
  const evidence = quotes.map((quote) => ({ ...quote, text: clip(quote.text, quotes.length > 6 ? 600 : 1500) }));
  return {
    fingerprint: finding.fingerprint ?? "",
    wording: cause ? wordingOf(cause) : "",
    summary: finding.summary,
    isExplained: finding.explainedBy !== "evidence" && !finding.unsupported,
    category: finding.category,
    nextSteps: finding.nextSteps,
    jobs: few(finding.jobs),
    failedTests: few(finding.failedTests),
    evidence: clip(first?.lines.map(({ text }) => text).join("\n") ?? "", 600),
    shown: Shown.parse({ ...finding, evidence, facts: finding.facts?.slice(0, 12) }),
    failures: cause?.failures.slice(0, 4).map((failure) => ({
      job: failure.jobs[0].name,
      ...storedOf(failure),
      error: clip(failure.error, 200),
      path: failure.place?.path,
      fingerprint: failure.identity,
      signature: signatureOf(failure),
    })),
    tool: first?.tool,
    step: cause?.jobs[0].step,
    correction: finding.correction,
    jobCount: finding.jobs?.length,
    isQuarantined: cause?.judgement.isQuarantined,
  };
}

export function findingOf(cause: Remembered, run: ShownRun): Finding {
  const { fingerprint, summary, category, nextSteps, jobs, failedTests, correction, shown } = cause;
  const unshown = { subject: `${run.workflow} failed`, url: run.runUrl, verdict: "unknown" as const, evidence: [] };
  return {
    ...(shown ?? unshown),
    fingerprint,
    summary,
    explainedBy: "earlier",
    category,
    nextSteps,
    jobs,
    failedTests,
    correction,
  };
}

/** 0d5064e kept a finding's lines without their numbers. */
export function renderRemembered(cause: Remembered, run: ShownRun): string {
  const isBare = !cause.shown?.evidence.length && cause.evidence !== "";
  return paragraphs([renderFinding(findingOf(cause, run), cause.jobCount), isBare && codeBlock(cause.evidence)]);
}

/** The cause once its commit has passed. */
export function asFlaky(cause: Remembered, run: ShownRun, basis: Fact): Remembered {
  const shown = Shown.parse({ ...findingOf(cause, run), verdict: "flaky", basis });
  const nextSteps = cause.nextSteps.filter((step) => !isComputedStep(step) && !/\bre-?run/i.test(step));
  return { ...cause, shown, nextSteps: [ADVICE.passed, ...nextSteps] };
}

/** The cause without the explanation that a maintainer has found wrong. */
export function asCorrected(cause: Remembered, correction: z.infer<typeof Correction>): Remembered {
  const summary = cause.shown?.headline ?? cause.failedTests[0] ?? "See the lines below.";
  const shown = cause.shown && { ...cause.shown, unsupported: undefined };
  return {
    ...cause,
    correction,
    summary,
    shown,
    isExplained: false,
    nextSteps: cause.nextSteps.filter(isComputedStep),
  };
}

export function wordingOf({ failures: [{ error }] }: Cause): string {
  return fingerprintOfText(error);
}

export function isVersion1(fingerprint: string): boolean {
  return !fingerprint.startsWith("v");
}

export function planRerun(run: ShownRun, others: ShownRun[] = []): PlanOf<"rerun"> {
  const attemptOf = ({ workflow, runId, attempt, runUrl }: ShownRun) => ({ workflow, runId, attempt, runUrl });
  const { sha, branch, pull } = run;
  const plan = { kind: "rerun", executor: ACTION_EXECUTOR, ...attemptOf(run), sha, branch, pull } as const;
  return others.length > 0 ? { ...plan, others: others.map(attemptOf) } : plan;
}
