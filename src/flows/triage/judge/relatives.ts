// How the workflow's other runs are related to the one that is being judged.
import { hasFailed, isPullRun, orderOf, type Run } from "../../../github/runs.ts";
import { answerTo, type History } from "./history.ts";

const HOUR_MS = 3_600_000;
/** Over a longer time, a commit that turns red says more of the world around it than of chance. */
const TWIN_WITHIN_MS = 12 * HOUR_MS;
/** A flake that has not been shown to be one for this long excuses nothing. */
export const FLAKE_PROOF_MS = 30 * 24 * HOUR_MS;
const MAX_ATTEMPTS = 4;

/** A commit, and the runs that tested it. */
export interface Ancestor {
  sha: string;
  runs: Run[];
}

/** The finished and unfinished runs of a branch's own commits, newest first. */
export function runsOn({ runs, run }: History, branch: string): Run[] {
  return runs.filter((other) => other.branch === branch && !isPullRun(other) && other.id !== run.id);
}

export function lastGreenRun(history: History): Run | undefined {
  return runsOn(history, history.base).find(({ id, conclusion }) => id < history.run.id && conclusion === "success");
}

/** The code that the change builds on, nearest first. Until git's own order is known, that of the runs stands in. */
export function ancestorsOf(history: History): Ancestor[] {
  const { run, runs, base, builtOn, isOnBase, defaultBranch } = history;
  const earlier = (other: Run) => other.id < run.id;
  if (isOnBase || !builtOn) {
    return runsOn(history, base)
      .filter(earlier)
      .map((other) => ({ sha: other.sha, runs: [other] }));
  }
  // A pull request's run counts for the one that is stacked on it.
  const counts = (other: Run) =>
    !isPullRun(other) || (other.event === "pull_request" && other.branch !== defaultBranch && base !== defaultBranch);
  const candidates = runs.filter((other) => !isSameBranch(other, run) && counts(other));
  const ofBase = candidates.filter(({ branch }) => branch === base);
  const before = ofBase.findLast(({ sha }) => sha === builtOn)?.id ?? run.id;
  const shas = answerTo(history, "ancestors", builtOn) ?? [
    ...new Set([builtOn, ...ofBase.filter(({ id }) => id < before).map(({ sha }) => sha)]),
  ];
  return shas.map((sha) => {
    const own = candidates.filter((other) => other.sha === sha);
    return { sha, runs: [...own.filter(earlier), ...own.filter((other) => !earlier(other)).reverse()] };
  });
}

/** The base's runs of code that came after what this run tested, newest first. */
export function descendantsOf(history: History): Run[] {
  const { run, runs, base, isOnBase } = history;
  if (isOnBase) return runs.filter((one) => one.branch === base && !isPullRun(one) && orderOf(one) > orderOf(run));
  const shas = new Set(ancestorsOf(history).map(({ sha }) => sha));
  const all = runsOn(history, base);
  const nearest = all.findIndex(({ sha }) => shas.has(sha));
  return nearest < 0 ? [] : all.slice(0, nearest);
}

/** This branch's runs of its earlier commits, newest first. */
export function earlierPushesOf({ run, runs, isOnBase }: History): Run[] {
  if (isOnBase) return [];
  return runs.filter(
    (one) => isSameBranch(one, run) && one.event === run.event && one.id < run.id && one.sha !== run.sha,
  );
}

/** The runs of other changes to the same base that had started when this one ended, newest first. */
export function otherChangesOf({ run, runs, base, isOnBase }: History): Run[] {
  // The entries of a merge queue hold each other's changes.
  if (isOnBase || run.event === "merge_group") return [];
  return runs.filter(
    (one) =>
      one.event === run.event &&
      one.branch !== run.branch &&
      one.branch !== base &&
      (one.base?.branch ?? base) === base &&
      (one.id < run.id || one.createdAt <= run.updatedAt),
  );
}

/** The attempts before this one, the latest first. */
export function earlierAttemptsOf(run: Run): Run[] {
  const count = Math.min(run.attempt - 1, MAX_ATTEMPTS);
  return Array.from({ length: count }, (_, back) => ({
    ...run,
    attempt: run.attempt - 1 - back,
    conclusion: "failure",
    startedAt: run.createdAt,
    updatedAt: run.startedAt,
  }));
}

/** The other runs that built the same code in the same way, newest first. */
export function twinsOf(history: History, run: Run): Run[] {
  const twins = history.runs.filter(
    (other) => other.id !== run.id && other.sha === run.sha && other.event === run.event && isSameBranch(other, run),
  );
  if (!isPullRun(run) || twins.length === 0) return twins;
  // A pull request is tested merged with its base, which may have moved between the two.
  const ofBase = history.runs.filter(({ branch }) => branch === (run.base?.branch ?? history.base));
  const hasBaseMoved = (other: Run) => ofBase.some(({ id }) => (id - run.id) * (id - other.id) < 0);
  return twins.filter((other) => other.title === run.title && isSoonAfter(other, run) && !hasBaseMoved(other));
}

/** A schedule exists to notice what changes outside the repository, however often it runs. */
export function isSoonAfter(a: Run, b: Run): boolean {
  return a.event !== "schedule" && Math.abs(a.createdAt - b.createdAt) <= TWIN_WITHIN_MS;
}

/** Two tries of the same code, of which the first failed. */
export interface Retry {
  first: Run;
  second: Run;
}

/** Those of other commits, newest first. */
export function retriesOf(history: History): Retry[] {
  const { run, runs } = history;
  const recent = runs.filter(({ sha, createdAt }) => sha !== run.sha && run.createdAt - createdAt < FLAKE_PROOF_MS);
  return recent.flatMap((second): Retry[] => {
    const [attempt] = earlierAttemptsOf(second);
    if (attempt) return [{ first: attempt, second }];
    if (second.conclusion !== "success") return [];
    const [first, before] = twinsOf(history, second).filter(({ id }) => id < second.id);
    // A commit that fails for days and then passes was mended from outside.
    const wasMended = first && before && hasFailed(before) && !isSoonAfter(first, second);
    return first && hasFailed(first) && !wasMended ? [{ first, second }] : [];
  });
}

function isSameBranch(a: Run, b: Run): boolean {
  return a.branch === b.branch && a.headRepository === b.headRepository;
}
