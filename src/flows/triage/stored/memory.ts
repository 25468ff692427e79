import type { Fact, Finding } from "../../../core/report/report.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { listOurIssues } from "../../../github/issues.ts";
import { ownPosts } from "../../../github/posts.ts";
import type { Cause } from "../cause.ts";
import type { Place } from "../collect/destination.ts";
import { isComputedStep } from "../explain/finding.ts";
import type { KnownFlake, Quarantined } from "../judge/history.ts";
import { CORRECTIONS, type Corrected } from "../publish/corrections.ts";
import { flakesIn, LEDGER, type Ledger } from "../publish/flaky-list.ts";
import { readPullComment } from "../publish/pull-comment.ts";
import { CAUSE_ISSUE, type CauseIssue } from "./cause-issue.ts";
import { inForce, withProof } from "./quarantines.ts";
import { isHeadlineOf, isTraceOf } from "./recognise.ts";
import { isVersion1, type Remembered, wordingOf } from "./remembered.ts";

/** What we have posted before. */
export interface Memory {
  /** Undefined when they could not be listed. */
  issues?: CauseIssue[];
  /** Those that the pull request's comment explains. */
  causes: Remembered[];
  ledgers?: Ledger[];
  flakes?: (KnownFlake & { workflow: string })[];
  quarantines?: (Quarantined & { workflow: string })[];
  corrections?: Corrected[];
}

export async function loadMemory(context: RunContext, github: GitHub, { pull }: Place): Promise<Memory> {
  const [kept, comment] = await Promise.all([
    orWarn(context, "Earlier reports on the default branch", readIssues(github)),
    pull && orWarn(context, "Earlier reports on the pull request", readPullComment(github, pull.number)),
  ]);
  const sections = comment?.state?.sections ?? [];
  return { ...kept, causes: sections.flatMap(({ causes }) => causes) };
}

async function readIssues(github: GitHub): Promise<Omit<Memory, "causes">> {
  const all = await listOurIssues(github);
  const issues = await ownPosts(github, CAUSE_ISSUE, all);
  const ledgers = await ownPosts(github, LEDGER, all);
  const corrections = (await ownPosts(github, CORRECTIONS, all)).flatMap(({ state }) => state.entries);
  const ofIssues = issues.flatMap(({ state: { flake, incident, cause, run } }) =>
    flake && incident.status === "open"
      ? (cause.failures ?? []).map((failure) => ({ ...failure, workflow: run.workflow, proof: flake, attempts: [] }))
      : [],
  );
  const quarantines = inForce(ledgers[0]?.state.quarantines).map(withProof);
  return { issues, ledgers, flakes: [...ledgers.flatMap(flakesIn), ...ofIssues], quarantines, corrections };
}

export function hasVersion1Posts({ issues = [], causes, corrections = [] }: Memory): boolean {
  const all = [...issues.map(({ state }) => state.cause), ...causes, ...corrections];
  return all.some(({ fingerprint }) => isVersion1(fingerprint));
}

interface Recollection {
  earlier?: Pick<Finding, "summary" | "category" | "nextSteps">;
  /** Points at the cause's open issue. */
  tracked?: Fact;
  /** Of its issue, open or closed. */
  issueKey?: string;
  correction?: Finding["correction"];
}

interface Among {
  branch: string;
  /** The fingerprints of all the run's causes. A post that has one of them is about that cause and no other. */
  current: Set<string>;
  /** The fingerprints that 0d5064e may have given this cause. */
  formerly?: string[];
}

/** What our posts know of a cause: by its fingerprint, or else by the text that they kept of it. */
export function recall(memory: Memory, cause: Cause, { branch, current, formerly = [] }: Among): Recollection {
  const names = [cause.fingerprint, ...formerly];
  const isNamed = ({ fingerprint }: { fingerprint: string }) => names.includes(fingerprint);
  const isRenamed = (old: Remembered) => !current.has(old.fingerprint) && isTraceOf(old, cause);
  const issues = memory.issues?.filter(({ state }) => state.run.branch === branch) ?? [];
  const alike = issues.filter(({ state }) => isNamed(state.cause) || isRenamed(state.cause));
  const rank = ({ state }: CauseIssue) => 2 * Number(state.incident.status === "open") + Number(isNamed(state.cause));
  const [issue] = alike.sort((a, b) => rank(b) - rank(a));
  const open = issue?.state.incident.status === "open" ? issue : undefined;
  const isCorrected = ({ fingerprint, trace, headline }: Corrected) =>
    !current.has(fingerprint) && (trace ? isTraceOf(trace, cause) : isHeadlineOf(headline, cause));
  const corrected = memory.corrections?.find(isNamed) ?? memory.corrections?.find(isCorrected);
  const correction = corrected?.correction ?? issue?.state.cause.correction;
  const same = [...(open ? [open.state.cause] : []), ...memory.causes].find(
    (old) =>
      old.isExplained &&
      (isNamed(old) || (isRenamed(old) && old.failures?.[0]?.error === cause.failures[0].error)) &&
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
