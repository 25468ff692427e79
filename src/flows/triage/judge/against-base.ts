import { count, shortSha } from "../../../core/report/phrases.ts";
import type { Verdict } from "../../../core/report/report.ts";
import type { Job } from "../../../github/jobs.ts";
import type { Run } from "../../../github/runs.ts";
import { hasFailed, linkToRun } from "../../../github/runs.ts";
import type { Failure } from "../../../logs/failure.ts";
import { allPassed, type History, isKin, type Sight } from "../collect/history.ts";
import { type FailedJob, failureOfStep, type JobFailure } from "../failed-job.ts";
import type { Judgement } from "./by-rule.ts";
import { signatureOf } from "./signature.ts";

const OUTSIDE = "something outside the repository may have changed";
/** A test moves between such jobs whenever another is added. */
const SHARD = /shard|split|chunk|partition|\b\d+ ?(?:\/|of) ?\d+\b/i;

type Ruling = [verdict: Verdict, why: string];

/** The base's run that failures are set beside. */
interface Compared {
  history: History;
  run: Run;
  jobs?: Job[];
  /** Such as "main at 1234567". */
  at: string;
}

/** Judges each of one run's failures by the base's run, as new, pre-existing or unknown. */
export function baseJudge(failures: JobFailure[], history: History) {
  const isAmong = oldOnes(failures);
  const identities = new Set(failures.map(({ identity }) => identity));

  return async (failure: JobFailure): Promise<Judgement> => {
    const compared = await comparedIn(history);
    if (!compared)
      return { verdict: "unknown", basis: { text: `There is no earlier run on ${history.base} to compare with` } };
    const sight = hasFailed(compared.run) ? await history.sightOf(failure, compared.run) : undefined;
    const there = sight?.failures.filter(({ passedOnRetry }) => !passedOnRetry) ?? [];
    if (!sight || there.length === 0) return judged(compared, await whenAbsent(failure, compared, identities));
    if (!isAmong(failure, there)) return judged(compared, ["new", `It happens more often than on ${compared.at}`]);
    const ruling = await whenPresent(failure, compared, sight);
    if (ruling[0] !== "pre-existing" || !(await hasPassedSince(failure, compared))) return judged(compared, ruling);
    // With no run of the commit that it builds on, the repair may lie before that commit as well as after it.
    if (await history.unbuiltBase())
      return judged(compared, ["unknown", `${ruling[1]}, but ${history.base} has passed since`]);
    return { ...(await judged(compared, ruling)), isRepaired: true };
  };
}

/** A job whose failures are all excused may hold a new one that no format read: in another step, or in a script's words. */
export async function unreadFailures(judgements: Map<JobFailure, Judgement>, history: History) {
  const judgedAs = (...verdicts: Verdict[]) =>
    [...judgements].flatMap(([failure, { verdict }]) => (verdicts.includes(verdict) ? failure : []));
  const others = new Set(judgedAs("new", "unknown").flatMap(({ jobs }) => jobs));
  const old = new Map(judgedAs("pre-existing").flatMap((one) => one.jobs.map((job) => [job, one] as const)));
  const compared = old.size > 0 && (await comparedIn(history));
  const found = new Map<string, [JobFailure, Judgement]>();
  if (!compared) return [];
  for (const [job, failure] of old) {
    if (others.has(job)) continue;
    const steps = newlyFailedSteps(job, compared);
    // On the base itself, a line that differs from run to run would open an issue.
    const unread = steps.length > 0 || history.isOnBase ? steps : await newlyPrinted(job, failure, compared);
    for (const [one, ruling] of unread) {
      const same = found.get(one.identity);
      if (same) same[0].jobs.push(job);
      else found.set(one.identity, [one, await judged(compared, ruling)]);
    }
  }
  return [...found.values()];
}

function newlyFailedSteps(job: FailedJob, { history, jobs, at }: Compared): [JobFailure, Ruling][] {
  const failed = job.job?.steps?.filter(({ conclusion }) => conclusion === "failure") ?? [];
  const before = jobs?.find((other) => other.name === job.name && hasFailed(other))?.steps;
  return (before && failed.length > 1 ? failed : []).flatMap(({ name }): [JobFailure, Ruling][] => {
    const ending = before?.find((step) => step.name === name)?.conclusion;
    const failure = failureOfStep({ ...job, step: name }, history.run.name);
    if (ending === "success") return [[failure, ["new", `That step passed on ${at}`]]];
    return ending === "failure" ? [] : [[failure, ["unknown", `That step did not run on ${at}`]]];
  });
}

async function newlyPrinted(job: FailedJob, old: JobFailure, compared: Compared): Promise<[JobFailure, Ruling][]> {
  const { history, run, at } = compared;
  const { lists } = await history.failuresLike(old, run);
  // Legs of a matrix print different things, so one whose own log was not read is left to the first.
  const there = lists.find((list) => list.job?.name === job.name) ?? (job === old.jobs[0] ? lists[0] : undefined);
  const lines = there?.job ? await history.linesOnlyIn(job, there.job) : [];
  if (lines.length === 0) return [];
  const why = `Beside what it has in common with ${at}, the step printed what it did not there`;
  return [[failureOfStep(job, history.run.name, lines), ["unknown", why]]];
}

async function comparedIn(history: History): Promise<Compared | undefined> {
  const run = await history.runToCompareWith();
  return run && { history, run, jobs: await history.jobsOf(run), at: `${history.base} at ${shortSha(run.sha)}` };
}

async function judged({ history, run }: Compared, [verdict, why]: Ruling): Promise<Judgement> {
  const unbuilt = await history.unbuiltBase();
  const doubt = unbuilt ? `. The commit that this builds on, ${shortSha(unbuilt)}, has no finished run` : "";
  return { verdict, basis: { text: why + doubt, links: [linkToRun(run)] } };
}

/** Where one error stands more often than on the base, those at the base's own lines are the old ones. */
function oldOnes(failures: Failure[]) {
  const lineOf = (failure: Failure) => `${signatureOf(failure)} ${failure.place?.line}`;
  const lines = new Set(failures.map(lineOf));
  const excused = new Map<string, number>();
  return (failure: Failure, there: Failure[]): boolean => {
    if (there.some((old) => lineOf(old) === lineOf(failure))) return true;
    const moved = there.filter((old) => !lines.has(lineOf(old))).length;
    const used = excused.get(signatureOf(failure)) ?? 0;
    excused.set(signatureOf(failure), used + 1);
    return used < moved;
  };
}

/** The base has this very failure, though perhaps not in all the jobs that have it now. */
async function whenPresent(
  failure: JobFailure,
  { history, run, jobs = [], at }: Compared,
  sight: Sight,
): Promise<Ruling> {
  const isOwn = ({ name }: Job) => failure.jobs.some((job) => job.name === name);
  const spared = jobs.find((job) => isOwn(job) && job.conclusion === "success");
  if (spared && failure.jobs.length > jobs.filter((job) => isKin(failure, job) && hasFailed(job)).length)
    return ["new", `It has spread to ${spared.name}, which passed on ${at}`];
  const without = spared ?? sight.lacking.find(isOwn);
  if (without && !SHARD.test(without.name)) return ["unknown", `It failed on ${at} too, but not in ${without.name}`];
  // Two steps can run one tool in two folders, and a log does not name a step's folder.
  const { step } = failure.jobs.find(({ name }) => name === sight.job?.name) ?? failure.jobs[0];
  const sameStep = sight.job?.steps?.filter(({ name }) => name === step) ?? [];
  if (sameStep.length > 0 && sameStep.every(({ conclusion }) => conclusion === "success" || conclusion === "skipped"))
    return ["unknown", `Another step failed like this on ${at}, but this one did not`];
  const where = sight.job && !isOwn(sight.job) ? ` in ${sight.job.name}` : "";
  return ["pre-existing", `It failed the same way${where} on ${at}${await sinceItPassed(run, history)}`];
}

async function whenAbsent(failure: JobFailure, compared: Compared, identities: Set<string>): Promise<Ruling> {
  const { history, run, jobs, at } = compared;
  const kin = jobs?.filter((job) => isKin(failure, job)) ?? [];
  const outside = run.sha === history.run.sha ? `, this same commit, so ${OUTSIDE}` : "";
  if (allPassed(failure, jobs)) return ["new", `It passed on ${at}${outside}`];
  if (run.conclusion === "success" && !kin.some((job) => job.conclusion === "skipped"))
    return ["new", `The workflow passed on ${at}`];
  if (!kin.some(hasFailed)) return ["unknown", jobs ? `It did not run on ${at}` : `The run on ${at} was not read`];

  const there = await history.failuresLike(failure, run);
  if (!there.isRead) return ["unknown", `The job failed on ${at} too, and its log could not be read`];
  const sameTest = failure.isTest ? there.testOf(failure) : undefined;
  // A long number may be a time or an id, which differs through no fault of this commit.
  if (sameTest?.identity === failure.identity) return ["unknown", `It failed on ${at} too, but the details differ`];
  if (failure.error && sameTest?.error && sameTest.error !== failure.error)
    return ["new", `It failed on ${at} with another error`];
  // A failure that both runs share shows that the job got as far there as it did here.
  const gotAsFar = await history.remember(`shared ${failure.jobs[0].name}`, async () =>
    there.all.some(({ identity }) => identities.has(identity)),
  );
  if (failure.isGuess || sameTest || there.all.length === 0)
    return ["unknown", `The job failed on ${at} too, but nothing shows the same cause`];
  return gotAsFar
    ? ["new", `It is not among the failures on ${at}`]
    : ["unknown", `It is not among the failures on ${at}, but the job failed there too and may have stopped early`];
}

async function hasPassedSince(failure: JobFailure, { history, run }: Compared): Promise<boolean> {
  const [newest] = history.isOnBase ? [] : await history.baseRuns();
  return newest?.conclusion === "success" && newest.id > run.id && allPassed(failure, await history.jobsOf(newest));
}

/** For a commit that passed once and has failed ever since, as a nightly job does when a dependency is released. */
async function sinceItPassed(latest: Run, history: History): Promise<string> {
  if (latest.sha !== history.run.sha) return "";
  const same = (await history.earlierBaseRuns()).filter(({ sha }) => sha === history.run.sha);
  const failed = same.findIndex(({ conclusion }) => conclusion === "success");
  return failed < 1 ? "" : `. That commit passed, and has failed ${count(failed + 1, "time")} since, so ${OUTSIDE}`;
}
