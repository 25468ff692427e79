import type { Explained } from "../../agent/explain.ts";
import { SHOWN_FINDINGS } from "../../core/report/phrases.ts";
import type { Fact } from "../../core/report/report.ts";
import { announce, orWarn, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import type { Repository } from "../../github/repository.ts";
import type { Run } from "../../github/runs.ts";
import { type Cause, groupCauses, version1Fingerprints } from "./cause.ts";
import { type Changes, compareWithGreen, findChanges } from "./collect/changes.ts";
import type { Place } from "./collect/destination.ts";
import type { History } from "./collect/history.ts";
import type { Described, Means } from "./explain/brief.ts";
import { holdsOnlyMergedCode, readFileTool } from "./explain/code.ts";
import { explainCauses } from "./explain/explain-causes.ts";
import { describeCause } from "./explain/finding.ts";
import type { Checkout } from "./explain/locate.ts";
import { hasTools, playbookTools } from "./explain/tools.ts";
import { type FailedJob, failuresOf } from "./failed-job.ts";
import { doubtNewHost, type Judgement, judgeByRule } from "./judge/by-rule.ts";
import { judge } from "./judge/verdict.ts";
import { hasVersion1Posts, type Memory, recall } from "./stored/memory.ts";

export interface Case {
  github: GitHub;
  repository: Repository;
  run: Run;
  place: Place;
  playbooks: Means["playbooks"];
  history: History;
  memory: Memory;
  afresh?: boolean;
}

interface Diagnosis extends Explained {
  cause?: Cause;
  /** The key of the issue that tracks it, if one does. */
  issueKey?: string;
}

export interface Diagnosed {
  diagnoses: Diagnosis[];
  changes?: Changes;
  checkout?: Checkout;
}

/** One finding for each cause and verdict: judged by code first, and then explained. */
export async function diagnose(context: RunContext, jobs: FailedJob[], given: Case): Promise<Diagnosed> {
  const { github, run, place, playbooks, history, memory } = given;
  const failures = failuresOf(jobs, run.name);
  announce(context, "Comparing with earlier runs");
  const judged =
    (await orWarn(context, "History", judge(failures, history, memory))) ??
    new Map(failures.map((failure) => [failure, judgeByRule(failure)]));
  const hasNew = [...judged.values()].some(({ verdict }) => verdict === "new");
  const errors = groupCauses(judged)
    .slice(0, SHOWN_FINDINGS)
    .flatMap(({ failures: [{ lines }] }) => lines.map(({ text }) => text))
    .join("\n");
  const [changes, tools] = await Promise.all([
    orWarn(context, "What changed", findChanges(github, history, { pull: place.pull, hasNew, errors })),
    toolsFor(context, given),
  ]);
  for (const [failure, judgement] of judged)
    judged.set(failure, doubtNewHost(failure, judgement, changes?.files ?? []));
  const causes = groupCauses(judged);
  const environment = await compareShown(context, causes.slice(0, SHOWN_FINDINGS), history);
  if (history.isCutShort) context.warnings.add("Part of the history, to stay within the token's hourly requests.");

  const formerly = hasVersion1Posts(memory) ? await version1Fingerprints(causes, run.name) : undefined;
  const checkout = { blobUrl: blobUrlOf(run), changed: changes?.files, isPull: place.kind === "pull" };
  const isOnBase = place.kind === "branch";
  const isQueued = run.event === "merge_group";
  const described = causes.map((cause, index): Described & Pick<Diagnosis, "issueKey"> => {
    const { earlier, tracked, issueKey, correction } = recall(memory, cause, history.base, formerly?.get(cause));
    const changed = (!isOnBase || changes?.concerns(cause.judgement.verdict)) && changes?.facts;
    const facts = index < SHOWN_FINDINGS ? [...(environment.get(cause.jobs[0]) ?? []), ...(changed || [])] : [];
    const judgement = isOnBase ? cause.judgement : linked(cause.judgement, tracked);
    const finding = describeCause({ ...cause, judgement }, { workflow: run.name, facts, checkout, isOnBase, isQueued });
    return { cause, finding: { ...finding, correction }, earlier: given.afresh ? undefined : earlier, issueKey };
  });
  const explained = await explainCauses(context, described, { playbooks, tools, changed: changes?.files });
  const diagnoses = explained.map(
    (one, at): Diagnosis => ({ ...one, cause: causes[at], issueKey: described[at]?.issueKey }),
  );
  return { diagnoses, changes, checkout };
}

/** Sets the jobs of these causes beside their last green logs. Gives what differs in each one's environment. */
async function compareShown(context: RunContext, causes: Cause[], history: History): Promise<Map<FailedJob, Fact[]>> {
  const facts = new Map<FailedJob, Fact[]>();
  for (const job of new Set(causes.map(({ jobs }) => jobs[0]))) {
    const green = await orWarn(context, "The last green log", compareWithGreen(job, history));
    if (green) job.analysis = green.analysis;
    facts.set(job, green?.facts ?? []);
  }
  return facts;
}

function linked(judgement: Judgement, tracked: Fact | undefined): Judgement {
  const { basis } = judgement;
  if (!tracked || !basis) return { ...judgement, basis: basis ?? tracked };
  return { ...judgement, basis: { ...basis, links: [...(basis.links ?? []), ...(tracked.links ?? [])] } };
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
