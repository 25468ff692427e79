// Whose fault a failure is. The first rule that gives a judgement decides. docs/triage.md lists them in this order.
import { count, shortSha } from "../../../core/report/phrases.ts";
import { hasFailed, isPullRun, linkToAttempt, testsItsCommit } from "../../../github/runs.ts";
import {
  filesOf,
  gapOf,
  hasBaseSpoiled,
  isAmongTheOld,
  latestOnDefault,
  mayBringBack,
  maySpoil,
  noResultFor,
  sameInThisRun,
} from "./doubts.ts";
import { lacksSecret, newHostIn, ownFault, retried } from "./from-log.ts";
import { answerTo, asSearch, type Inquiry, ownJob } from "./history.ts";
import { because, type Judgement, where } from "./judgement.ts";
import { areOnlyDocuments, editsTheTest, isVague, touches } from "./nature.ts";
import { inQuarantine } from "./quarantine.ts";
import * as record from "./record.ts";
import { ancestorsOf, descendantsOf, otherChangesOf, runsOn } from "./relatives.ts";
import { failedAlike, type Result } from "./result.ts";
import { suiteOf } from "./sameness.ts";

/** Chance does not strike more legs of a matrix than this at once. */
const MAX_FLAKY_JOBS = 2;
const OUTSIDE = "something outside the repository may have changed";

type Rule = (inquiry: Inquiry) => Judgement | undefined;

export const RULES: Rule[] = [
  logNotRead,
  passedOnRetry,
  infrastructureFault,
  secretsWithheld,
  commitNotTested,
  passedOnSameCode,
  inQuarantine,
  flakedBefore,
  failsOnBase,
  failsUnderStack,
  checksPullRequest,
  failsOnUnrelatedChanges,
  comesAndGoes,
  passedOnBase,
  passedOnEarlierPush,
  passedOnAnotherChange,
  jobIsNew,
];

function logNotRead({ history, failure }: Inquiry) {
  if (!ownJob(history, failure.jobs[0].name).log?.isUnread) return undefined;
  return because("unknown", "A log that was not read may hold any failure");
}

function passedOnRetry({ failure }: Inquiry) {
  return retried(failure);
}

/** A host that cannot be reached is no excuse for the change that first names it. */
function infrastructureFault(inquiry: Inquiry): Judgement | undefined {
  const { job, log } = ownJob(inquiry.history, inquiry.failure.jobs[0].name);
  const judgement = ownFault(inquiry.failure, log?.infrastructure, job?.url);
  if (!judgement || log?.infrastructure?.kind !== "network") return judgement;
  const host = newHostIn(log.infrastructure.line.text, record.changedFiles(inquiry));
  const text = `A request to ${host} failed, and this change adds that name`;
  return host ? { verdict: "unknown", basis: { ...judgement.basis, text } } : judgement;
}

function secretsWithheld({ history, failure }: Inquiry): Judgement | undefined {
  const { log } = ownJob(history, failure.jobs[0].name);
  const editsWorkflows = history.changed?.some(({ path }) => path.startsWith(".github/"));
  if (!log?.lacksSecrets || !lacksSecret(failure) || editsWorkflows) return undefined;
  const text = "GitHub withholds secrets from a fork's or Dependabot's run, and this step needs one";
  const advice = "A maintainer can push this commit to a branch of the repository, or skip that step for forks.";
  return { verdict: "infrastructure", basis: { text }, advice };
}

function commitNotTested({ history: { run } }: Inquiry) {
  if (testsItsCommit(run)) return undefined;
  return because("unknown", `A run that is started by ${run.event} does not say which code it tested`);
}

function passedOnSameCode(inquiry: Inquiry): Judgement | undefined {
  const { run } = inquiry.history;
  const passed = record.passOfSameCode(inquiry);
  if (!passed) return undefined;
  const text = `It has both failed and passed on ${shortSha(run.sha)}`;
  const links = [linkToAttempt(run), linkToAttempt(passed.run)];
  return { verdict: "flaky", basis: { text, links }, seen: [passed], isProven: true };
}

/** A past flake excuses one failure by chance. Where this looks like more, it only keeps us from calling it new. */
function flakedBefore(inquiry: Inquiry): Judgement | undefined {
  const { history, failure } = inquiry;
  const flake = record.pastFlake(inquiry);
  if (!flake) return undefined;
  const proof = Array.isArray(flake)
    ? {
        text: `It failed this way on ${shortSha(flake[0].run.sha)}, and passed on that same commit`,
        links: flake.map(({ run }) => linkToAttempt(run)),
      }
    : flake.proof;
  const unread = inquiry.missing.length;
  const inARow = record.failuresInARow(inquiry).length + 1;
  const doubt = [
    record.failuresOnBase(inquiry).length > 1 && `${history.base} now keeps failing it`,
    inARow > 1 && `it has now failed ${inARow} times in a row`,
    failure.jobs.length > MAX_FLAKY_JOBS && `it has now failed in ${failure.jobs.length} jobs at once`,
    sameInThisRun(inquiry).length > 1 && "this run has it more than once",
    editsTheTest(record.changedFiles(inquiry), failure) && "this change edits its file",
    inquiry.missing.length > unread && "its latest results could not be read",
  ].find(Boolean);
  if (!doubt)
    return {
      verdict: "flaky",
      basis: proof,
      seen: Array.isArray(flake) ? flake : record.failureOfFlake(inquiry, flake),
    };
  return failsOnBase(inquiry) ?? { verdict: "unknown", basis: { ...proof, text: `${proof.text}, but ${doubt}` } };
}

function failsOnBase(inquiry: Inquiry): Judgement | undefined {
  const { history, failure } = inquiry;
  const base = record.onBase(inquiry);
  if (!base) return undefined;
  const at = where(base);
  if (base.outcome !== "same") {
    // The commit that it builds on has no result, but the base's next one has this failure, and lacks this change.
    const next = base.untested && history.changed && record.firstResult(inquiry, descendantsOf(history).reverse());
    const hasItToo = next && next.outcome === "same" && !next.spared;
    return hasItToo ? because("pre-existing", `It failed the same way on ${where(next)}`, next) : undefined;
  }
  if (!isAmongTheOld(inquiry, base)) return because("new", `It happens more often than on ${at}`, base);
  const { spared } = base;
  // The pull request below may lack a changelog entry too, and each needs its own.
  if (isPullRun(base.run) && record.isCheckOfPull(inquiry)) return undefined;
  if (isPullRun(base.run) && isVague(failure) && !latestOnDefault(inquiry, history))
    return because("unknown", `It failed on ${at} too, but may check each pull request by itself`, base);
  if (spared?.outcome === "passed" && failure.jobs.some(({ name }) => name === base.job?.name))
    return because("new", `It has spread to ${spared.job?.name}, which passed on ${at}`, base);
  if (spared) return because("unknown", `It failed on ${at} too, but not in ${spared.job?.name}`, base);

  const leg = failure.jobs.some(({ name }) => name === base.job?.name) ? "" : ` in ${base.job?.name}`;
  const text = `It failed the same way${leg} on ${at}`;
  if (
    isPullRun(base.run) &&
    touches(history.changed ?? [], failure) &&
    latestOnDefault(inquiry, base)?.outcome === "same"
  )
    return because(
      "unknown",
      `${text}, but may have come there from ${history.defaultBranch}, and this change edits its code`,
      base,
    );
  const gap = history.isOnBase ? undefined : gapOf(inquiry, base);
  if (!gap) return because("pre-existing", text + sinceItPassed(inquiry), base);
  // The base may have been repaired in between, and this change may bring the failure back.
  const next = record.firstResult(inquiry, descendantsOf(history).reverse());
  if (next?.outcome === "passed")
    return because("unknown", `${text}, but ${history.base} has passed since`, base, next);
  if (next?.outcome !== "same" && mayBringBack(inquiry, base.run.sha, gap))
    return because("unknown", `${text}, but its code has been edited since, and may have been repaired`, base);
  return because("pre-existing", `${text}. ${noResultFor(gap)}`, base);
}

/** The pull request below was tested merged with its own base, which is not quite the code that this one builds on. */
function failsUnderStack(inquiry: Inquiry) {
  const { history } = inquiry;
  const below = record.onBase(inquiry);
  if (!below || !isPullRun(below.run) || !history.builtOn) return undefined;
  const root = record.onBase(inquiry, { skipPulls: true });
  if (root?.outcome === "same" && !root.spared && !mayBringBack(inquiry, root.run.sha, history.builtOn))
    return because("pre-existing", `It failed the same way on ${where(root)}`, root);
  const other = [root, latestOnDefault(inquiry, history)].find((result) => result?.outcome === "same");
  return (
    other && because("unknown", `It failed the same way on ${where(other)}, but not on ${where(below)}`, other, below)
  );
}

function checksPullRequest(inquiry: Inquiry) {
  if (!record.isCheckOfPull(inquiry)) return undefined;
  return because("new", "It checks this pull request itself, such as its title, labels or changelog entry");
}

/** Where the base itself has passed, the others only keep us from blaming this change. */
function failsOnUnrelatedChanges(inquiry: Inquiry) {
  const { history, failure } = inquiry;
  const base = record.onBase(inquiry);
  const isSettled = base !== undefined && !base.untested;
  const recent = otherChangesOf(history);
  const sinceBase = recent.slice(0, 2).filter((run) => hasFailed(run) && run.id > (base?.run.id ?? 0));
  if (isSettled && sinceBase.length < 2) return undefined;
  const others = isSettled
    ? record.failuresOfOtherChanges(asSearch(inquiry), sinceBase)
    : record.failuresOfOtherChanges(inquiry, recent);
  const text = `It failed the same way on ${count(others.length, "unrelated change")}`;
  if (others.length < (isSettled ? 2 : 1)) return undefined;
  if (isSettled) return because("unknown", `${text}, but not on ${where(base)}, so ${OUTSIDE}`, ...others, base);
  const isOutdated = (other: Result) => mayBringBack(inquiry, record.builtOnOf(inquiry, other), history.builtOn);
  const isEnough =
    others.length > 1 && !editsTheTest(history.changed ?? [], failure) && !others.slice(0, 1).some(isOutdated);
  return because(isEnough ? "pre-existing" : "unknown", text, ...others);
}

/** It was never seen to pass and fail on one commit, so its record excuses nothing. But it blames nobody either. */
function comesAndGoes(inquiry: Inquiry): Judgement | undefined {
  const { history, failure } = inquiry;
  const base = record.onBase(inquiry);
  const blips = base?.outcome === "passed" ? record.blipsBefore(inquiry, base) : [];
  if (!base || blips.length === 0) return undefined;
  const changed = record.changedFiles(inquiry);
  if (!areOnlyDocuments(changed, failure) && (blips.length < 2 || touches(changed, failure))) return undefined;
  const text = `It comes and goes: it failed this way ${count(blips.length, "time")} before on ${history.base}, and passed in between`;
  return { ...because("unknown", text, ...blips.slice(0, 4), base), isIntermittent: true };
}

function passedOnBase(inquiry: Inquiry): Judgement | undefined {
  const { history, failure } = inquiry;
  const base = record.onBase(inquiry);
  if (!base) return undefined;
  const at = where(base);
  if (base.outcome === "alike") {
    // A long number may be a time or an id, and values that already differ from run to run prove nothing.
    const isHazy = base.failures?.some(
      ({ identity, error }) => identity === failure.identity || !error || !failure.error,
    );
    const values = () => record.failuresOnBase(asSearch(inquiry)).map(({ failures }) => failures?.[0]?.identity);
    if (isHazy || new Set(values()).size > 1)
      return because("unknown", `It failed on ${at} too, but nothing shows the same cause`, base);
  }
  const sameCommit = base.run.sha === history.run.sha ? `, this same commit, so ${OUTSIDE}` : "";
  const text =
    {
      passed: `It passed on ${at}${sameCommit}`,
      absent: `It is not among the failures on ${at}`,
    }[base.outcome as string] ?? `It failed on ${at} with another error`;
  const gap = gapOf(inquiry, base);
  if (!gap) return because("new", text, base);
  const next = history.isOnBase ? undefined : record.firstResult(inquiry, descendantsOf(history).reverse());
  if (next?.outcome === "passed") return because("new", `${text}, and on ${where(next)}`, base, next);
  if (!maySpoil(inquiry, filesOf(inquiry, base, gap), { isLikely: Boolean(base.untested) }))
    return because("new", `${text}. ${noResultFor(gap)}`, base);
  return passedOnAnotherChange(inquiry) ?? because("unknown", `${text}. ${noResultFor(gap)}`, base);
}

function passedOnEarlierPush(inquiry: Inquiry) {
  const passed = record.lastOwnPass(inquiry);
  if (!passed) return undefined;
  const text = `It passed on this branch's earlier push, ${shortSha(passed.run.sha)}`;
  if (!hasBaseSpoiled(inquiry, passed, { isLikely: false })) return because("new", text, passed);
  return (
    passedOnAnotherChange(inquiry) ??
    because("unknown", `${text}, but ${inquiry.history.base} has changed its code since`, passed)
  );
}

function passedOnAnotherChange(inquiry: Inquiry) {
  const other = record.firstResult(inquiry, otherChangesOf(inquiry.history));
  const builtOn = other?.outcome === "passed" && record.builtOnOf(inquiry, other);
  if (!other || !builtOn || hasBaseSpoiled(inquiry, other, { isLikely: true })) return undefined;
  return because("new", `It passed on ${where(other)}, which builds on ${shortSha(builtOn)}`, other);
}

function jobIsNew({ history, failure }: Inquiry) {
  const [run] = ancestorsOf(history)[0]?.runs ?? [];
  const jobs = run?.conclusion === "success" ? answerTo(history, "jobs", run) : undefined;
  const suite = suiteOf(failure.jobs[0].name);
  if (!run || !jobs || jobs.some(({ name, conclusion }) => suiteOf(name) === suite || conclusion === "skipped"))
    return undefined;
  const base: Result = { run, outcome: "skipped" };
  return because("new", `The workflow passed on ${where(base)}, without this job`, base);
}

/** For a commit that passed once and has failed ever since, as a nightly job does when a dependency is released. */
function sinceItPassed(inquiry: Inquiry): string {
  const { run, base } = inquiry.history;
  const same = runsOn(inquiry.history, base).filter(({ sha, id }) => sha === run.sha && id < run.id);
  const { streak, end } = record.streakIn(asSearch(inquiry), same, failedAlike);
  if (end?.outcome !== "passed") return "";
  return `. That commit passed, and has failed ${count(streak.length + 1, "time")} since, so ${OUTSIDE}`;
}
