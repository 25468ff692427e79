import type { Fact, Finding } from "../../../core/report/report.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { listOurIssues } from "../../../github/issues.ts";
import { ownPosts } from "../../../github/posts.ts";
import { type Cause, testsOf } from "../cause.ts";
import type { Place } from "../collect/destination.ts";
import { isComputedStep } from "../explain/finding.ts";
import type { Known } from "../judge/verdict.ts";
import { CAUSE_ISSUE, type CauseIssue } from "../publish/cause-issue.ts";
import { CORRECTIONS } from "../publish/corrections.ts";
import { LEDGER, type Ledger, proofsIn } from "../publish/flaky-list.ts";
import { readPullComment } from "../publish/pull-comment.ts";
import { isVersion1, type Remembered, wordingOf } from "./remembered.ts";

/** What we have posted before. */
export interface Memory extends Known {
  /** Undefined when they could not be listed. */
  issues?: CauseIssue[];
  /** Those that the pull request's comment explains. */
  causes: Remembered[];
  ledgers?: Ledger[];
  /** By a cause's fingerprint. */
  corrections?: Map<string, NonNullable<Finding["correction"]>>;
}

export async function loadMemory(context: RunContext, github: GitHub, { pull }: Place): Promise<Memory> {
  const [kept, comment] = await Promise.all([
    orWarn(context, "Earlier reports on the default branch", readIssues(github)),
    pull && orWarn(context, "Earlier reports on the pull request", readPullComment(github, pull.number)),
  ]);
  const sections = comment?.state?.sections ?? [];
  const failing = sections
    .filter(({ status }) => status === "failing")
    .flatMap(({ causes, run }) => causes.flatMap(signaturesOf).map((signature) => [signature, run.runId] as const));
  return { ...kept, causes: sections.flatMap(({ causes }) => causes), failing: new Map(failing) };
}

async function readIssues(github: GitHub): Promise<Omit<Memory, "causes">> {
  const all = await listOurIssues(github);
  const issues = await ownPosts(github, CAUSE_ISSUE, all);
  const ledgers = await ownPosts(github, LEDGER, all);
  const entries = (await ownPosts(github, CORRECTIONS, all)).flatMap(({ state }) => state.entries);
  const ofIssues = issues.flatMap(({ state: { flake, incident, cause } }) =>
    // What a step said last does not tell one failure from another.
    flake && incident.status === "open" && cause.tool
      ? signaturesOf(cause).map((signature) => [signature, flake] as const)
      : [],
  );
  return {
    issues,
    ledgers,
    flakes: new Map([...ofIssues, ...ledgers.flatMap(proofsIn)]),
    corrections: new Map(entries.map(({ fingerprint, correction }) => [fingerprint, correction])),
  };
}

function signaturesOf({ failures = [] }: Remembered): string[] {
  return failures.flatMap(({ signature }) => signature ?? []);
}

export function hasVersion1Posts({ issues = [], causes, corrections }: Memory): boolean {
  const causesOfIssues = issues.map(({ state }) => state.cause);
  return [...[...causesOfIssues, ...causes].map(({ fingerprint }) => fingerprint), ...(corrections?.keys() ?? [])].some(
    isVersion1,
  );
}

interface Recollection {
  earlier?: Pick<Finding, "summary" | "category" | "nextSteps">;
  /** Points at the cause's open issue. */
  tracked?: Fact;
  /** Of its issue, open or closed. */
  issueKey?: string;
  correction?: Finding["correction"];
}

/** What we know of a cause on `branch`. `formerly` holds the fingerprints that release 0.1 may have given it. */
export function recall(memory: Memory, cause: Cause, branch: string, formerly: string[] = []): Recollection {
  const names = [cause.fingerprint, ...formerly];
  const issues = memory.issues?.filter(({ state }) => state.run.branch === branch) ?? [];
  const issue =
    names.map((name) => issues.find(({ state }) => state.cause.fingerprint === name)).find(Boolean) ??
    issues.find(({ state }) => state.incident.status === "open" && differsInNumbers(state.cause, cause));
  const open = issue?.state.incident.status === "open" ? issue : undefined;
  const correction = names.map((name) => memory.corrections?.get(name)).find(Boolean) ?? issue?.state.cause.correction;
  const same = [...(open ? [open.state.cause] : []), ...memory.causes].find(
    (old) =>
      old.isExplained &&
      names.includes(old.fingerprint) &&
      isSameError(old, cause) &&
      old.correction?.text === correction?.text,
  );
  // Advice to rerun has been tried by the time that a second attempt fails alike.
  const nextSteps =
    same?.nextSteps.filter(
      (step) => !isComputedStep(step) && !(cause.judgement.isRepeated && /\bre-?run/i.test(step)),
    ) ?? [];
  return {
    earlier: same && { summary: same.summary, category: same.category, nextSteps },
    tracked: open && {
      text: "It is already tracked",
      links: [{ text: `issue ${open.post.number}`, url: open.post.url }],
    },
    issueKey: issue?.key,
    correction,
  };
}

/** An old fingerprint took only the names of tests, and one test can fail in two ways. */
function isSameError(old: Remembered, cause: Cause): boolean {
  const [{ error }] = cause.failures;
  if (isVersion1(old.fingerprint)) return error !== "" && old.evidence.includes(error.slice(0, 80));
  return old.wording === wordingOf(cause);
}

/** An assertion on a measured or random value would otherwise get a new issue for each run. */
function differsInNumbers(old: Remembered, cause: Cause): boolean {
  const [test, ...others] = testsOf(cause);
  return (
    test !== undefined && others.length === 0 && old.failedTests.join() === test && old.wording === wordingOf(cause)
  );
}
