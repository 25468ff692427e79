import { shortSha } from "../../../core/report/phrases.ts";
import type { Fact } from "../../../core/report/report.ts";
import { hasFailed, linkToAttempt, orderOf, type Run } from "../../../github/runs.ts";
import { allPassed, type History } from "../collect/history.ts";
import { isVague } from "../collect/unread-lines.ts";
import type { JobFailure } from "../failed-job.ts";

/** Earlier runs that failed and then passed, whose logs are read. */
const MAX_FLAKES = 2;
/** Over a longer time, a commit that turns red says more of the world around it than of chance. */
const TWIN_WITHIN_MS = 12 * 3_600_000;

/** The failure's jobs have passed on this very commit, and nothing but chance lies between the two results. */
export async function passOnThisCommit(failure: JobFailure, history: History): Promise<Fact | undefined> {
  const { run } = history;
  const same = await twinsOf(run, history);
  const passed = same.find(({ conclusion }) => conclusion === "success");
  const isRerun = passed?.id === run.id;
  // Failures in a row after a pass are a change, not chance.
  const keepsFailing =
    passed && !isRerun && same.some((other) => hasFailed(other) && other.id > passed.id && other.id !== run.id);
  // A check of a pull request's title or labels passes and fails on one commit, and rightly.
  const isTwin = passed && !keepsFailing && (isRerun || failure.isTest || !run.event.startsWith("pull_request"));
  const attemptBefore = run.attempt > 1 ? [{ ...run, attempt: run.attempt - 1 }] : [];
  for (const other of [...(isTwin ? [passed] : []), ...attemptBefore]) {
    if (!allPassed(failure, await history.jobsOf(other))) continue;
    const links = [linkToAttempt(run), linkToAttempt(other)];
    return { text: `It has both failed and passed on ${shortSha(run.sha)}`, links };
  }
  return undefined;
}

/** This same failure happened on another commit, which then passed. */
export async function earlierFlake(failure: JobFailure, history: History): Promise<Fact | undefined> {
  for (const { failed, passed } of await history.remember("flakes", () => failedThenPassed(history))) {
    const sight = await history.sightOf(failure, failed);
    if (!sight) continue;
    if (isVague(failure) && sight.job && (await history.linesOnlyIn(failure.jobs[0], sight.job)).length > 0) continue;
    // A run is green when the job is skipped, too.
    const later = failed.id === passed.id ? undefined : ((await history.jobsOf(passed)) ?? []);
    if (later && !later.some(({ name, conclusion }) => name === sight.job?.name && conclusion === "success")) continue;
    const links = [linkToAttempt(failed), linkToAttempt(passed)];
    return { text: `It failed this way on ${shortSha(passed.sha)}, and passed on that same commit`, links };
  }
  return undefined;
}

async function failedThenPassed(history: History) {
  const pairs: { failed: Run; passed: Run }[] = [];
  for (const passed of await history.recentRuns()) {
    if (passed.conclusion !== "success" || passed.sha === history.run.sha) continue;
    const twins = (await twinsOf(passed, history)).filter((twin) => hasFailed(twin) && orderOf(twin) < orderOf(passed));
    const failed = passed.attempt > 1 ? { ...passed, attempt: passed.attempt - 1 } : twins[0];
    if (failed && pairs.push({ failed, passed }) === MAX_FLAKES) break;
  }
  return pairs;
}

/** The runs that built the same code in the same way as this one, itself included, newest first. */
async function twinsOf(run: Run, history: History): Promise<Run[]> {
  const [recent, base] = [await history.recentRuns(), await history.baseRuns()];
  return recent.filter((other) => {
    if (other.id === run.id) return true;
    // Another event runs other steps, and a schedule exists to notice what changes outside the repository.
    if (other.sha !== run.sha || other.event !== run.event || run.event === "schedule") return false;
    if (Math.abs(other.createdAt - run.createdAt) > TWIN_WITHIN_MS) return false;
    // A pull request is tested merged with its base, which may have moved between the two.
    const isBetween = ({ id }: Run) => (id - run.id) * (id - other.id) < 0;
    return !(run.event.startsWith("pull_request") && base.some(isBetween));
  });
}
