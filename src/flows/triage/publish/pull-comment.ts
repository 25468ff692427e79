import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { clip } from "../../../core/report/inert.ts";
import { renderEnding } from "../../../core/report/markdown.ts";
import { SHOWN_FINDINGS, shortSha } from "../../../core/report/phrases.ts";
import type { Report } from "../../../core/report/report.ts";
import type { GitHub } from "../../../github/client.ts";
import {
  createComment,
  deleteComment,
  editComment,
  listOwnComments,
  listRecentComments,
} from "../../../github/comments.ts";
import type { Job } from "../../../github/jobs.ts";
import { type PostKind, readPost, writePost } from "../../../github/marker.ts";
import type { Post } from "../../../github/posts.ts";
import { getPull, type Pull } from "../../../github/pulls.ts";
import { hasFailed, linkToAttempt, linkToRun, listRuns, orderOf, type Run } from "../../../github/runs.ts";
import { withoutMatrix } from "../failed-job.ts";
import { checksThePull } from "../judge/nature.ts";
import { awaitedAmong } from "../stored/commit-answer.ts";
import { failingAtHead, fitted, isOf, merged, PullState, type Section } from "../stored/pull-state.ts";
import { isSameCause } from "../stored/recognise.ts";
import { asFlaky, type Remembered, showRun } from "../stored/remembered.ts";
import { renderPullComment } from "./pull-text.ts";

const KIND: PostKind<PullState> = { name: "triage", state: PullState };
const KEY = "pull";
const MAX_WRITES = 4;
/** Longer than another process takes from its reading of the comment to its writing. */
const SETTLE_MS = 2000;
const MAX_UNBLOCKED = 10;

/** Our comment on a pull request. Several, as 0d5064e left them, read as one. */
export async function readPullComment(github: GitHub, thread: number) {
  const own = await listOwnComments(github, { thread, kind: KIND });
  return { state: merged(own.map(({ state }) => state)), posts: own.map(({ post }) => post) };
}

/** Gives undefined to leave the comment as it is, as it must once its change is there. */
type Change = (
  state: PullState | undefined,
  isFirstTry: boolean,
) => Promise<PullState | undefined> | PullState | undefined;

/**
 * GitHub has no conditional edit, so two workflows that end at once could overwrite each other. Where another may be
 * writing, each waits, reads the comment again, and repeats its change if that was lost.
 */
export async function changePullComment(
  github: GitHub,
  thread: number,
  change: Change,
): Promise<{ post?: Post; isChanged: boolean }> {
  let post: Post | undefined;
  let isChanged = false;
  for (let attempt = 1; attempt <= MAX_WRITES; attempt++) {
    const startedAt = Date.now();
    const {
      state: current,
      posts: [oldest, ...doubles],
    } = await readPullComment(github, thread);
    const next = (await change(current, !isChanged)) ?? (doubles.length > 0 ? current : undefined);
    if (!next) return { post: oldest, isChanged };
    const runs = await listRuns(github, { sha: next.head }).catch(() => undefined);
    const state = fitted(next);
    state.awaited = runs && awaitedAmong(runs, state.sections);
    const draft = { key: KEY, state, text: renderPullComment(state) };
    if (!oldest) {
      const result = await createComment(github, { thread, kind: KIND }, draft);
      if (result.kind === "created") return { post: result.post, isChanged: true };
      continue;
    }
    post = await editComment(github, oldest, writePost(KIND, draft));
    isChanged = true;
    const took = Date.now() - startedAt;
    for (const double of doubles) await deleteComment(github, double);
    if (runs && !isAnyUnheard(runs, state)) break;
    await sleep(SETTLE_MS + 2 * took);
  }
  return { post, isChanged };
}

/** Whether a run of the head has ended whose result belongs in the comment and is not there. */
function isAnyUnheard(runs: Run[], { sections }: PullState): boolean {
  return runs.some((run) => {
    const section = sections.find((one) => isOf(one, showRun(run)));
    const isNews = hasFailed(run) || (run.conclusion === "success" && section?.status === "failing");
    return isNews && (section?.order ?? 0) < orderOf(run);
  });
}

interface Failed {
  pull: Pull;
  run: Run;
  report: Report;
  /** Of the report's first findings. */
  causes: Remembered[];
  changed?: string[];
  labels?: PullState["labels"];
}

export function commentFailure(github: GitHub, { pull, run, report, causes, changed, labels }: Failed) {
  const tally: Section["tally"] = {};
  for (const { verdict = "unknown", count = 1 } of report.findings) tally[verdict] = (tally[verdict] ?? 0) + count;
  const { merge = "unsure", mergeReasons = [] } = report;
  const section: Section = {
    status: "failing",
    order: orderOf(run),
    run: showRun(run, pull),
    head: pull.head.sha,
    base: pull.base.branch,
    causes: causes.slice(0, 2 * SHOWN_FINDINGS),
    tally,
    merge: { answer: merge, doubts: merge === "unsure" ? mergeReasons.slice(0, 4).map((text) => clip(text, 400)) : [] },
    changed: changed?.map((text) => clip(text, 400)),
    ending: renderEnding(report),
  };
  const isExplained = report.findings.some(({ explainedBy }) => explainedBy === "model");
  return changePullComment(github, pull.number, (state, isFirstTry) => {
    const shown = state?.sections.find((one) => isOf(one, section.run));
    // A quarantine changes the answer to a run that has been reported.
    const isOtherAnswer = !isDeepStrictEqual([shown?.merge, shown?.tally], [section.merge, section.tally]);
    const isBetter =
      isFirstTry && (isExplained || isOtherAnswer || shown?.causes.some(({ evidence }) => evidence === ""));
    if (shown && (section.order < shown.order || (section.order === shown.order && !isBetter))) return undefined;
    const others = state?.sections.filter((one) => one !== shown) ?? [];
    return { version: 2, head: section.head, sections: [section, ...others], labels: labels ?? state?.labels };
  });
}

/** Says that the workflow passes again. It starts no comment. `isStillFailing`: the run skipped the job that failed. */
export async function commentGreen(
  github: GitHub,
  { pull, run, loadJobs }: { pull: Pull; run: Run; loadJobs(): Promise<Job[]> },
) {
  let isStillFailing = false;
  const isOutdated = (section: Section) =>
    section.status === "failing" &&
    section.order < orderOf(run) &&
    // A push has taken the pull request out of the queue in which it failed.
    (isOf(section, showRun(run)) || (section.run.workflowId === run.workflowId && section.head !== pull.head.sha));
  const { post, isChanged } = await changePullComment(github, pull.number, async (state, isFirstTry) => {
    if (!state?.sections.some(isOutdated)) return isFirstTry ? ifAwaiting(state, run) : undefined;
    const jobs = await loadJobs();
    const sections = state.sections.map((section) => (isOutdated(section) ? afterPass(section, run, jobs) : section));
    isStillFailing = sections.some(isOutdated);
    const isSame = sections.every((section, at) => section === state.sections[at]);
    return isSame ? undefined : { ...state, head: pull.head.sha, sections };
  });
  return { url: isChanged ? post?.url : undefined, isStillFailing };
}

/** For a run that ended with nothing to report: the comment no longer waits for it. */
export function commentEnded(github: GitHub, pull: Pull, run: Run) {
  return changePullComment(github, pull.number, (state, isFirstTry) =>
    isFirstTry ? ifAwaiting(state, run) : undefined,
  );
}

/** The state as it is, if writing it again would change what it says of the other runs. */
function ifAwaiting(state: PullState | undefined, run: Run): PullState | undefined {
  if (state?.head !== run.sha || failingAtHead(state).length === 0) return undefined;
  const { awaited } = state;
  const isAwaited = !awaited || awaited.running.length > 0 || awaited.unjudged.length > 0;
  return isAwaited || run.conclusion !== "success" ? state : undefined;
}

function afterPass(section: Section, run: Run, jobs: Job[]): Section {
  const { causes, tally } = section;
  const isSameCommit = section.run.sha === run.sha;
  const skipped = causes
    .flatMap((cause) => cause.jobs)
    .find((name) => jobs.some((job) => job.conclusion === "skipped" && [name, withoutMatrix(name)].includes(job.name)));
  // A label or an edit starts runs too, and those often skip the work.
  if (skipped && isSameCommit) return section;
  const link = run.attempt > 1 ? linkToAttempt(run) : linkToRun(run);
  const passed = { sha: run.sha, ...link, skipped };
  const green: Section = { ...section, status: "green", order: orderOf(run), passed };
  // A new run of one head may have met a repaired base, or a title that someone has corrected.
  const isOfOwnTests = causes.every(({ failedTests, shown }) => failedTests.length > 0 && shown?.verdict !== "unknown");
  const isChance = section.run.runId === run.id || (isSameCommit && isOfOwnTests && !tally["pre-existing"]);
  // A run that was held for approval had no jobs, and a check of the pull request reads it afresh on a rerun.
  const hasOtherReason = ({ jobs: [job], failures, failedTests, shown }: Remembered) =>
    job === undefined ||
    checksThePull(
      { error: failures?.[0]?.error ?? "", isTest: failedTests.length > 0, hasPlace: shown?.place !== undefined },
      `${run.name} ${job}`,
    );
  if (!isChance || causes.some(hasOtherReason) || causes.every(({ shown }) => shown?.verdict === "infrastructure"))
    return green;
  const basis = { text: `It has both failed and passed on ${shortSha(run.sha)}`, links: [link] };
  const flaky = Object.values(tally).reduce((a, b) => a + b, 0);
  return { ...green, tally: { flaky }, causes: causes.map((cause) => asFlaky(cause, section.run, basis)) };
}

interface Repair {
  cause: Remembered;
  branch: string;
  issue: { number: number; url: string };
  openedAt: number;
}

/** Tells the open pull requests that inherited these failures that their base has been repaired. */
export async function commentRepairs(github: GitHub, repairs: Repair[]): Promise<void> {
  const repairsOf = ({ status, base, causes, repaired = {} }: Section) =>
    causes
      .filter(
        ({ fingerprint, shown }) => status === "failing" && shown?.verdict === "pre-existing" && !repaired[fingerprint],
      )
      .flatMap((inherited) => {
        const repair = repairs.find(({ cause, branch }) => branch === base && isSameCause(inherited, cause));
        return repair ? { fingerprint: inherited.fingerprint, issue: repair.issue } : [];
      });
  const isBlocked = (state?: PullState) => state?.sections.some((section) => repairsOf(section).length > 0);
  // A pull request may have been reported before the branch's own run was.
  const since = new Date(Math.min(...repairs.map(({ openedAt }) => openedAt)) - 86_400_000);
  // Only a hint of where to look, since the author is not checked.
  const hints = (await listRecentComments(github, since)).filter(({ body }) => isBlocked(readPost(KIND, body)?.state));
  for (const thread of [...new Set(hints.map((hint) => hint.thread))].slice(0, MAX_UNBLOCKED)) {
    if (!(await getPull(github, thread).catch(() => undefined))?.isOpen) continue;
    await changePullComment(github, thread, (state) => {
      if (!state || !isBlocked(state)) return undefined;
      const sections = state.sections.map((section) => {
        const closed = repairsOf(section).map(({ fingerprint, issue }) => [fingerprint, issue]);
        return { ...section, repaired: { ...section.repaired, ...Object.fromEntries(closed) } };
      });
      return { ...state, sections };
    });
  }
}
