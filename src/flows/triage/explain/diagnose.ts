import type { Explained } from "../../../agent/explain.ts";
import { SHOWN_FINDINGS } from "../../../core/report/phrases.ts";
import type { Fact } from "../../../core/report/report.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { Run } from "../../../github/runs.ts";
import { isInMaintenance } from "../../incidents/policy.ts";
import type { Case } from "../case.ts";
import { type Cause, version1Fingerprints } from "../cause.ts";
import { blamer } from "../collect/blame.ts";
import { type Changes, changesOfPull, changesSince, compareWithGreen } from "../collect/changes.ts";
import type { FailedJob } from "../failed-job.ts";
import type { Blame } from "../judge/blame.ts";
import { type History, ownJob } from "../judge/history.ts";
import type { Judgement } from "../judge/judgement.ts";
import { sharedByFailingLegs } from "../judge/legs.ts";
import { lastGreenRun } from "../judge/relatives.ts";
import { hasVersion1Posts, recall } from "../stored/memory.ts";
import { factsOfBlame } from "./blame-text.ts";
import { holdsOnlyMergedCode, readFileTool } from "./code.ts";
import { explainCauses } from "./explain-causes.ts";
import { describeCause, describeStartupFailure } from "./finding.ts";
import type { Checkout } from "./locate.ts";
import { hasTools, playbookTools } from "./tools.ts";

/** A green log only improves an excerpt, so it is read while this many requests are left for the model's tools. */
const MIN_REQUESTS_FOR_GREEN_LOGS = 12;

/** The one record of a cause, from its judgement to its post. */
export interface Diagnosis extends Explained {
  /** Absent for a run that had no jobs. */
  cause?: Cause;
  /** The changes that it may have come from. */
  changes?: Changes;
  /** On a branch: the commit that it came with. */
  blame?: Blame;
  /** The key of the issue that tracks it, if one does. */
  issueKey?: string;
}

export interface Diagnosed {
  diagnoses: Diagnosis[];
  checkout?: Checkout;
}

interface Judged {
  history: History;
  causes: Cause[];
  post: boolean;
  isPassedByStatus?: boolean;
}

/** Gives each cause its finding: what code can say, what our posts remember, and then the model's explanation. */
export async function diagnose(context: RunContext, of: Case, judged: Judged): Promise<Diagnosed> {
  const { history, causes, post, isPassedByStatus } = judged;
  const { run, place, playbooks, memory } = of;
  if (causes.length === 0)
    return { diagnoses: [{ finding: describeStartupFailure(run), lack: "there is no log to read" }] };
  const isOnBase = place.kind === "branch";
  const isMuted = post && isOnBase && playbooks.some((one) => isInMaintenance(one));
  const asking = isMuted ? { ...context, models: { absent: "a maintenance window is open" } } : context;

  const shown = causes.slice(0, SHOWN_FINDINGS);
  const [changes, tools] = await Promise.all([findChanges(context, of, history, shown), toolsFor(asking, of)]);
  const environment = await compareShown(context, of, history, shown);
  const formerly = hasVersion1Posts(memory) ? await version1Fingerprints(causes, run.name) : undefined;
  const changed = [...changes.values()][0]?.files;
  const merge = shown.some(({ failures }) => failures[0].place) ? await findMerge(of, history) : undefined;
  const checkout = { blobUrl: blobUrlOf(run), changed, isPull: place.kind === "pull", merge };
  const setting = { workflow: run.name, checkout, isOnBase, isQueued: run.event === "merge_group", isPassedByStatus };
  const current = new Set(causes.map(({ fingerprint }) => fingerprint));

  const recalled = (cause: Cause) =>
    recall(memory, cause, { branch: history.base, current, formerly: formerly?.get(cause) });
  // The commits behind a failure that goes on were named when its issue opened.
  const begun = isOnBase ? shown.filter((cause) => cause.judgement.lastWithout || !recalled(cause).tracked) : [];
  const blames = await findBlames(context, of, { history, causes: begun, environment });

  const described = causes.map((cause) => {
    const { earlier, tracked, issueKey, correction } = recalled(cause);
    const blame = blames.get(cause);
    const facts = shown.includes(cause)
      ? distinct([
          ...(blame ? factsOfBlame(blame) : []),
          ...(environment.get(cause.jobs[0]) ?? []),
          ...(changes.get(cause)?.facts ?? []),
        ])
      : [];
    const judgement = isOnBase ? cause.judgement : linked(cause.judgement, tracked);
    const onlyOn = sharedByFailingLegs(
      cause.jobs.map(({ name }) => name),
      of.jobs,
    );
    const finding = { ...describeCause({ ...cause, judgement }, { ...setting, facts, onlyOn }), correction };
    return { cause, finding, changes: changes.get(cause), blame, issueKey, earlier: of.afresh ? undefined : earlier };
  });
  return { diagnoses: await explainCauses(asking, described, { playbooks, tools, changed, checkout }), checkout };
}

/** What the pull request changes. On a branch, the commits since the last run without the failure. */
async function findChanges(context: RunContext, of: Case, history: History, causes: Cause[]) {
  const errors = causes.flatMap(({ failures: [{ lines }] }) => lines.map(({ text }) => text)).join("\n");
  const ofPull = history.changed && changesOfPull(history.changed, errors);
  // An old failure beside a new one has no share in the new one's commits, and its own were named at the time.
  const lastGreen = causes.some(({ judgement }) => judgement.lastWithout) ? undefined : lastGreenRun(history);
  const found = new Map<Cause, Changes>();
  for (const cause of causes) {
    const { lastWithout = lastGreen, isIntermittent } = cause.judgement;
    const before = of.place.pull || isIntermittent ? undefined : lastWithout;
    const changes = ofPull ?? (before && (await orWarn(context, "What changed", changesSince(of, before, errors))));
    if (changes) found.set(cause, changes);
  }
  return found;
}

async function findBlames(
  context: RunContext,
  of: Case,
  { history, causes, environment }: { history: History; causes: Cause[]; environment: Map<FailedJob, Fact[]> },
) {
  const blame = blamer(context, of, history);
  const found = new Map<Cause, Blame | undefined>();
  for (const cause of causes) {
    // GitHub's agent and git are updated all the time, and break no tests.
    const outside = (environment.get(cause.jobs[0]) ?? [])
      .map(({ text }) => text)
      .filter((text) => !/^(?:runner|git) /.test(text));
    found.set(cause, await orWarn(context, "The suspect commits", blame(cause, outside)));
  }
  return found;
}

function distinct(facts: Fact[]): Fact[] {
  return [...new Map(facts.map((fact) => [fact.text, fact])).values()];
}

/** Sets the jobs of these causes beside their last green logs. Gives what differs in each one's environment. */
async function compareShown(context: RunContext, of: Case, history: History, causes: Cause[]) {
  const facts = new Map<FailedJob, Fact[]>();
  for (const failure of new Set(causes.map(({ jobs }) => jobs[0]))) {
    if (of.github.requestsLeft < MIN_REQUESTS_FOR_GREEN_LOGS) break;
    const green = await orWarn(context, "The last green log", compareWithGreen(context, of, { failure, history }));
    if (green) failure.analysis.excerpt = green.excerpt;
    facts.set(failure, green?.facts ?? []);
  }
  return facts;
}

async function findMerge({ run, failed, compare }: Case, history: History): Promise<Checkout["merge"]> {
  const { builtOn, mergeSha } = failed.map(({ name }) => ownJob(history, name).log).find((log) => log?.mergeSha) ?? {};
  const ofBase = builtOn ? await compare(run.sha, builtOn).catch(() => undefined) : undefined;
  if (!mergeSha || !ofBase) return undefined;
  return { blobUrl: blobUrlOf({ ...run, sha: mergeSha }), paths: ofBase.files.map(({ path }) => path) };
}

function linked(judgement: Judgement, tracked: Fact | undefined): Judgement {
  if (!tracked) return judgement;
  const { text = tracked.text, links = [] } = judgement.basis ?? {};
  return { ...judgement, basis: { text, links: [...links, ...(tracked.links ?? [])] } };
}

function blobUrlOf(run: Run): string {
  return run.url.replace(/\/actions\/runs\/.*/, `/blob/${run.sha}`);
}

async function toolsFor(context: RunContext, { github, repository, run, playbooks }: Case) {
  const readFile = readFileTool(context, github, run.sha, blobUrlOf(run));
  if (playbooks.some(hasTools) && !(await holdsOnlyMergedCode(context, repository.defaultBranch))) {
    context.warnings.add(NOT_MERGED);
    return [readFile];
  }
  const isPublic = Boolean(context.env.GITHUB_ACTIONS) && !repository.isPrivate;
  return [...(await playbookTools(context, playbooks, isPublic)), readFile];
}

export const NOT_MERGED =
  "The playbook's commands were not offered, because the checkout is not the default branch. Remove `ref:` from the checkout step.";
