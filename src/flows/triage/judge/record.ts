// A failing test's record: the questions that the rules ask of its results in other runs.
import type { ChangedFile } from "../../../github/pulls.ts";
import { hasFailed, isPullRun, orderOf, type Run } from "../../../github/runs.ts";
import { fingerprintOfText } from "../../../logs/fingerprint.ts";
import { answerTo, asSearch, type Inquiry, type KnownFlake, lookUp, ownJob } from "./history.ts";
import { checksThePull, isDocument, isTelling, isVague } from "./nature.ts";
import * as relatives from "./relatives.ts";
import { failedAlike, hasResult, type Result, resultIn } from "./result.ts";
import { isSameKind, storedOf, suiteOf } from "./sameness.ts";

/** How far back each question looks, in runs. */
const MAX_ANCESTORS = 20;
const MAX_NEARBY = 6;
const MAX_RETRIES = 12;

const ancestorsOf = oncePerRound(relatives.ancestorsOf);
const retriesOf = oncePerRound(relatives.retriesOf);

/** The nearest result on the code that the change builds on. */
export interface BaseResult extends Result {
  /** The nearest commit since then on which the test should have run, and gave no result. */
  untested?: string;
  /** The workflow did not start for the commit that the change builds on. */
  isUnbuilt: boolean;
}

export function onBase(inquiry: Inquiry, { skipPulls = false } = {}): BaseResult | undefined {
  const { history } = inquiry;
  const { builtOn, isOnBase } = history;
  const ancestors = ancestorsOf(history);
  const built = ancestors.filter(({ runs }) => runs.some((run) => !skipPulls || !isPullRun(run)));
  const isUnbuilt = ancestors[0]?.runs.length === 0;
  const needsOrder = () => builtOn && !isOnBase && history.runs.length > 1 && lookUp(inquiry, "ancestors", builtOn);
  if (isUnbuilt || skipPulls) needsOrder();
  let untested: string | undefined;
  for (const { sha, runs } of built.slice(0, MAX_ANCESTORS)) {
    const results: Result[] = [];
    for (const run of runs.slice(0, MAX_NEARBY)) {
      const result = resultIn(inquiry, run);
      // Where only a schedule tests the branch, a commit with no run was not filtered out: it was never tested.
      const wasNeverTested = isUnbuilt && (run.event === "schedule" || run.event === "workflow_dispatch");
      if (hasResult(result)) return { ...result, isUnbuilt, untested: wasNeverTested ? builtOn : untested };
      results.push(result);
    }
    if (results.some(({ outcome }) => outcome === "untested")) untested ??= sha;
    // A branch's runs are in its own order, but a stack or a queue leads through other branches.
    if (runs.some(({ branch }) => branch !== history.defaultBranch)) needsOrder();
  }
  return undefined;
}

/** The first of `runs` in which the test has a result. */
export function firstResult(inquiry: Inquiry, runs: Run[]): Result | undefined {
  for (const run of runs.slice(0, MAX_NEARBY)) {
    const result = resultIn(inquiry, run);
    if (hasResult(result)) return result;
  }
  return undefined;
}

/** The results at the head of `runs`, up to and with the first one that is not `isOfStreak`. */
export function streakIn(inquiry: Inquiry, runs: Run[], isOfStreak: (result: Result) => boolean) {
  const streak: Result[] = [];
  for (const run of runs.slice(0, MAX_NEARBY)) {
    const result = resultIn(inquiry, run);
    if (!hasResult(result)) continue;
    if (!isOfStreak(result)) return { streak, end: result };
    streak.push(result);
  }
  return { streak };
}

/** The files that the change touches: the pull request's, or on a branch those since the test's last result. */
export function changedFiles(inquiry: Inquiry): ChangedFile[] {
  const { changed, isOnBase, run } = inquiry.history;
  const from = isOnBase ? onBase(inquiry)?.run.sha : undefined;
  return changed ?? (from && from !== run.sha ? lookUp(inquiry, "files", { from, to: run.sha }) : undefined) ?? [];
}

export function isCheckOfPull({ history, failure }: Inquiry): boolean {
  const names = `${history.run.name} ${failure.jobs[0].name}`;
  return isPullRun(history.run) && checksThePull({ ...failure, hasPlace: failure.place !== undefined }, names);
}

/** A pass of this very code. Between two runs of a pull request, a label or an edit may have changed what a script reads. */
export function passOfSameCode(inquiry: Inquiry): Result | undefined {
  const { history, failure } = inquiry;
  const { run } = history;
  if (isCheckOfPull(inquiry)) return undefined;
  const latest = history.runs.filter(({ id, attempt }) => id === run.id && attempt > run.attempt);
  const attempts = [...latest, ...relatives.earlierAttemptsOf(run)].map((attempt) => resultIn(inquiry, attempt));
  const passed = attempts.find(({ outcome }) => outcome === "passed");
  if (passed || (isPullRun(run) && !failure.isTest)) return passed;

  const twins = relatives.twinsOf(history, run);
  const later = twins.filter((twin) => twin.id > run.id && relatives.isSoonAfter(twin, run));
  const next = firstResult(inquiry, later.reverse());
  if (next?.outcome === "passed") return next;
  // Failures in a row after a pass are a change, not chance.
  const earlier = twins.filter(({ id }) => id < run.id);
  const last = firstResult(inquiry, earlier);
  if (last?.outcome !== "passed") return undefined;
  const failedBefore = earlier.filter((twin) => twin.id < last.run.id && hasFailed(twin)).slice(0, 2);
  const isChance =
    relatives.isSoonAfter(last.run, run) || failedBefore.some((twin) => failedAlike(resultIn(inquiry, twin)));
  return isChance ? last : undefined;
}

/** Where this test, in this job, failed with this kind of error and then passed with no change to the code. */
export function pastFlake(inquiry: Inquiry): KnownFlake | [failed: Result, passed: Result] | undefined {
  const { history, failure } = inquiry;
  if (!isTelling(failure) || isCheckOfPull(inquiry)) return undefined;
  const suite = suiteOf(failure.jobs[0].name);
  const stored = storedOf(failure);
  const isThis = (flake: KnownFlake) => suiteOf(flake.job ?? suite) === suite && isSameKind(flake, stored);
  const known = failure.isTest ? history.flakes.find(isThis) : undefined;
  if (known) return known;

  const search = asSearch(inquiry);
  const isListed = (run: Run) =>
    failure.isTest && history.flakes.some(({ attempts }) => attempts.includes(orderOf(run)));
  for (const { first, second } of retriesOf(history)
    .filter(({ first }) => !isListed(first))
    .slice(0, MAX_RETRIES)) {
    if (isPullRun(first) && !failure.isTest && first.id !== second.id) continue;
    const failed = resultIn(search, first);
    if (!failedAlike(failed) || (isVague(failure) && linesOnlyHere(inquiry, failure.jobs[0].name, failed).length > 0))
      continue;
    // A script that runs only for pull requests may read their labels afresh on a rerun.
    if (isPullRun(first) && isVague(failure) && !onBase(inquiry)) continue;
    const leg = { ...failure, jobs: [failed.job ?? failure.jobs[0]] } satisfies Inquiry["failure"];
    const passed = resultIn({ ...search, failure: leg }, second);
    if (passed.outcome === "passed" || passed.spared?.outcome === "passed") return [failed, passed];
  }
  return undefined;
}

/** The failure with which a listed flake was first shown to be one, of those that the list still holds. */
export function failureOfFlake(inquiry: Inquiry, { attempts: [order] }: KnownFlake): Result[] {
  const search = asSearch(inquiry);
  const run = order === undefined ? undefined : lookUp(search, "attempt", order);
  return run ? [resultIn(search, run)].filter(failedAlike) : [];
}

/** The failures of this kind that came right before this one, on this branch. */
export function failuresInARow(inquiry: Inquiry): Result[] {
  const { history } = inquiry;
  const before = history.isOnBase
    ? ancestorsOf(history).flatMap(({ runs }) => runs)
    : relatives.earlierPushesOf(history);
  const twins = history.isOnBase ? [] : relatives.twinsOf(history, history.run).filter(({ id }) => id < history.run.id);
  return streakIn(inquiry, [...relatives.earlierAttemptsOf(history.run), ...twins, ...before], failedAlike).streak;
}

/** The base's last results, for as long as they are failures of this kind. */
export function failuresOnBase(inquiry: Inquiry): Result[] {
  const runs = ancestorsOf(inquiry.history).flatMap((ancestor) => ancestor.runs);
  return streakIn(inquiry, runs, failedAlike).streak;
}

/** The times that it turned the base red for one run, before the result `last`. */
export function blipsBefore(inquiry: Inquiry, last: Result): Result[] {
  const runs = ancestorsOf(inquiry.history)
    .flatMap((ancestor) => ancestor.runs)
    .filter(({ id }) => id <= last.run.id)
    .slice(0, MAX_ANCESTORS);
  const isRed = (run?: Run) => run !== undefined && run.conclusion !== "success";
  return runs
    .filter((run, at) => at > 0 && isRed(run) && !(at > 1 && isRed(runs[at - 1])) && !isRed(runs[at + 1]))
    .map((run) => resultIn(asSearch(inquiry), run))
    .filter(failedAlike);
}

/** The latest results of other changes, for as long as they are this very failure: two at most, of unrelated changes. */
export function failuresOfOtherChanges(inquiry: Inquiry, runs: Run[]): Result[] {
  const { history, failure } = inquiry;
  if (isVague(failure) || isCheckOfPull(inquiry)) return [];
  const unrelated: Result[] = [];
  const changes = [history.changed ?? []];
  for (const run of runs.slice(0, MAX_NEARBY)) {
    const { id, branch, sha, pulls } = run;
    if (unrelated.some((other) => other.run.branch === branch)) continue;
    const result = resultIn(inquiry, run);
    if (!hasResult(result)) continue;
    if (result.outcome !== "same" || id < (lastOwnPass(inquiry)?.run.id ?? 0)) break;
    const files = lookUp(inquiry, "files", { from: history.base, to: sha, pull: pulls[0] });
    if (!files || changes.some((other) => holds(files, other) || holds(other, files))) continue;
    changes.push(files);
    if (unrelated.push(result) === 2) break;
  }
  return unrelated;
}

/** A branch that was cut from another, or that makes the same change, touches all of its files. */
function holds(outer: ChangedFile[], inner: ChangedFile[]): boolean {
  const code = inner.filter((file) => !isDocument(file));
  return code.length > 0 && code.every(({ path }) => outer.some((file) => file.path === path));
}

/** The last earlier push of this branch on which the test passed. */
export function lastOwnPass(inquiry: Inquiry): Result | undefined {
  return streakIn(inquiry, relatives.earlierPushesOf(inquiry.history), ({ outcome }) => outcome !== "passed").end;
}

/** The commit of the base that another pull request's run was tested on. */
export function builtOnOf(inquiry: Inquiry, { run, job }: Result): string | undefined {
  if (!isPullRun(run)) return undefined;
  return (job && lookUp(inquiry, "log", job)?.builtOn) ?? run.base?.sha;
}

/** What this run's job printed around its failures, and the job of `other` did not. A flake's numbers may differ. */
export function linesOnlyHere({ history }: Pick<Inquiry, "history">, jobName: string, other: Result) {
  const keyOf = (text: string) => fingerprintOfText(other.outcome === "alike" ? text.replace(/\d+/g, "0") : text);
  const theirs = other.job && answerTo(history, "log", other.job);
  if (!theirs?.unclaimed) return [];
  const known = [...theirs.unclaimed, ...theirs.failures.flatMap(({ lines }) => lines)];
  const printed = new Set(known.map(({ text }) => keyOf(text)));
  return (ownJob(history, jobName).log?.unclaimed ?? []).filter(({ text }) => !printed.has(keyOf(text)));
}

/** Thousands of failures may ask the same of one history, which changes only by gaining answers. */
function oncePerRound<Value>(work: (history: Inquiry["history"]) => Value): typeof work {
  const done = new WeakMap<object, { answers: number; value: Value }>();
  return (history) => {
    const last = done.get(history);
    if (last?.answers === history.answers.size) return last.value;
    const value = work(history);
    done.set(history, { answers: history.answers.size, value });
    return value;
  };
}
