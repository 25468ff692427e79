import { markdownLink } from "../../../core/report/inert.ts";
import { count, SHOWN_FINDINGS } from "../../../core/report/phrases.ts";
import type { Finding, Report } from "../../../core/report/report.ts";
import { orWarn, type RunContext, redactDeep } from "../../../core/run/context.ts";
import { annotateCommit } from "../../../github/check-runs.ts";
import { GitHubError } from "../../../github/failures.ts";
import type { Pull } from "../../../github/pulls.ts";
import { isOwnCode } from "../../../github/runs.ts";
import { offerProposal } from "../../approval/plan-post.ts";
import type { Case } from "../case.ts";
import { leaving, NEEDS } from "../collect/budget.ts";
import { labelsSetUp } from "../collect/workflow-files.ts";
import type { Diagnosed, Diagnosis } from "../explain/diagnose.ts";
import { isMovedByBase, locate } from "../explain/locate.ts";
import type { History } from "../judge/history.ts";
import { descendantsOf } from "../judge/relatives.ts";
import { rerunIfStanding } from "../rerun.ts";
import { issueKeyOf } from "../stored/cause-issue.ts";
import { remember, showRun } from "../stored/remembered.ts";
import { recordFailure } from "./cause-failed.ts";
import { openCauses } from "./cause-store.ts";
import { closeWhatPassed } from "./close-issues.ts";
import { type CulpritComment, planCulpritComment, tellCulprit } from "./culprit-comment.ts";
import { recordFlakes } from "./flaky-list.ts";
import { noteFlakes } from "./green-flakes.ts";
import { originOf } from "./origin.ts";
import { commentFailure } from "./pull-comment.ts";
import { noteQuarantined } from "./quarantine-list.ts";

/** Causes past those that may open an issue still count on one that they have. */
const MAX_UPDATED = 10;

/** Where a report went. */
interface Posted {
  thread: number;
  url: string;
}

interface Answer extends Diagnosed {
  report: Report;
  history: History;
}

/** Comments on the pull request, or keeps an issue for each cause on a branch. Gives the first post's address. */
export async function publish(context: RunContext, of: Case, answer: Answer): Promise<string | undefined> {
  const { github, run, place } = of;
  if (place.kind === "elsewhere") return undefined;
  const posted = place.pull ? await toPull(context, of, place.pull, answer) : await toIssues(context, of, answer);
  // A fork's logs can say anything, and the list excuses other people's failures.
  if (isOwnCode(github, run)) {
    const listing = leaving(github, NEEDS.followUp, () => toFlakyList(context, of, answer));
    await orWarn(context, "The list of flaky tests", listing);
  }
  if (!posted) return undefined;
  await offerProposal(github, posted.thread, answer.report.proposals);
  // A failure with advice of its own is one that a rerun would not mend.
  if (!answer.diagnoses.some(({ cause }) => cause?.judgement.advice))
    await orWarn(context, "The standing rerun", rerunIfStanding(context, posted.thread, answer.report.findings, of));
  return posted.url;
}

async function toFlakyList(context: RunContext, of: Case, { diagnoses, history }: Answer): Promise<void> {
  const sightings = diagnoses.flatMap(({ cause }) =>
    cause?.judgement.verdict === "flaky" && !cause.judgement.isQuarantined
      ? cause.failures.map((failure) => ({ failure, isProven: Boolean(cause.judgement.isProven) }))
      : [],
  );
  await recordFlakes(of.github, of.run, sightings, of.memory.ledgers);
  await noteQuarantined(of.github, of.run, history.failures, of.memory.ledgers);
  // A rerun can clear one test while another still fails.
  if (of.run.attempt > 1) await noteFlakes(context, of);
}

async function toPull(context: RunContext, { github, run }: Case, pull: Pull, answer: Answer) {
  const { report, diagnoses, checkout } = answer;
  const changes = diagnoses[0]?.changes;
  const kept = diagnoses.slice(0, 2 * SHOWN_FINDINGS);
  const causes = kept
    .map(({ finding, cause }) => remember(redactDeep(context.redact, finding), cause))
    .map((one) => redactDeep(context.redact, one));
  const changed = changes?.facts.map(({ text }) => context.redact(text));
  const labels = await labelsSetUp(context, github);
  const { post, isChanged } = await commentFailure(github, { pull, run, report, causes, changed, labels });
  if (!post) return undefined;

  const theirs = diagnoses.filter(({ finding: { verdict } }) => verdict === "new" || verdict === "unknown");
  const places = theirs
    .slice(0, 50)
    .flatMap(({ cause }) => cause?.failures.slice(0, 50) ?? [])
    .flatMap(({ place, error, subject }) => {
      const found = place && locate(place, checkout);
      return found?.url && !isMovedByBase(found.path, checkout)
        ? [
            [
              `${found.path}:${found.line} ${error}`,
              { ...found, message: context.redact(error || `${subject} failed`) },
            ] as const,
          ]
        : [];
    });
  if (isChanged && places.length > 0) {
    const title = report.findings[0]?.headline ?? report.title;
    const check = {
      sha: pull.head.sha,
      name: `Agent-Reach: ${run.name}`,
      title,
      summary: markdownLink("The whole report", post.url),
    };
    await orWarn(
      context,
      "The annotations",
      annotateCommit(github, { ...check, locations: [...new Map(places).values()] }),
    );
  }
  return { thread: pull.number, url: post.url };
}

async function toIssues(context: RunContext, of: Case, { report, diagnoses, history }: Answer) {
  const { github, repository, run, playbooks, memory, jobs, failed } = of;
  const byKey = new Map<string, [Diagnosis, ...Diagnosis[]]>();
  const isToTrack = ({ cause }: Diagnosis) => !cause?.failures[0].passedOnRetry && !cause?.jobs[0].isUnread;
  for (const one of diagnoses.filter(isToTrack)) {
    const key = one.issueKey ?? issueKeyOf(one.finding.fingerprint ?? "", history.base, repository);
    if (!byKey.get(key)?.push(one)) byKey.set(key, [one]);
  }
  const due = [...byKey].filter(([, [{ issueKey }]], rank) => rank < SHOWN_FINDINGS || issueKey);
  if (due.length < byKey.size) context.warnings.add(`${count(byKey.size - due.length, "more cause")} got no issue.`);

  const store = openCauses(context, { github, playbooks, known: memory.issues });
  if (store.muted) context.warnings.add("Nobody was told: a maintenance window is open.");
  const owners = ownerFinder(context, of, history.base);
  const isGreenSince = descendantsOf(history).some(({ conclusion }) => conclusion === "success");
  const posts: Posted[] = [];
  const culprits = new Map<number, CulpritComment>();
  for (const [key, same] of due.slice(0, MAX_UPDATED)) {
    if (posts.length > 0 && github.requestsLeft < NEEDS.furtherIssue + NEEDS.followUp) {
      context.warnings.add("Some causes got no issue this time, to stay within the token's hourly requests.");
      break;
    }
    const [{ cause, changes, blame }] = same;
    const finding = redactDeep(context.redact, same[0].finding);
    const known = memory.issues?.find((issue) => issue.key === key);
    const isOver = same.every((one) => (one.cause ? one.cause.judgement.isRepaired : isGreenSince));
    const isOpening = known?.state.incident.status !== "open" && !isOver;
    // An earlier commit's run may end later, and confirm what was only suspected.
    const isConfirming = blame?.kind === "culprit" && !isOver && !known?.state.origin?.culprit;
    const mayRevert = blame?.kind === "culprit" && (await labelsSetUp(context, github)).includes("fix");
    const origin =
      isOpening || isConfirming
        ? { ...originOf(blame), mayRevert, since: changes?.since, owners: await owners.of(finding) }
        : undefined;
    const issue = await recordFailure(store, {
      key,
      run: showRun(run),
      report: { ...report, findings: [finding], warnings: [...context.warnings].map(context.redact) },
      finding,
      cause: redactDeep(context.redact, remember(finding, cause)),
      failures: same.flatMap((one) => one.cause?.failures ?? []),
      origin: origin && redactDeep(context.redact, origin),
      isOver,
    }).catch((error) => {
      if (!(error instanceof GitHubError && error.status === 410)) throw error;
      context.warnings.add("Issues are switched off in this repository, so this report is only in the job summary.");
    });
    if (!issue) continue;
    posts.push({ thread: issue.number, url: issue.url });
    const told =
      issue.isOpen &&
      !isOver &&
      !store.muted &&
      planCulpritComment(blame, { headline: finding.headline ?? finding.summary, issue });
    if (told && !culprits.has(told.thread)) culprits.set(told.thread, told);
    if (!known && origin) await owners.assign(issue.number, origin.owners);
  }
  await store.close();
  for (const told of culprits.values()) await orWarn(context, "The culprit's pull request", tellCulprit(github, told));
  const fingerprints = new Set([...byKey.values()].map(([{ finding }]) => finding.fingerprint));
  const others = memory.issues?.filter(
    ({ key, state }) => !byKey.has(key) && !fingerprints.has(state.cause.fingerprint),
  );
  await closeWhatPassed(context, others ?? [], { github, run, jobs, failed, loadPlaybooks: async () => playbooks });
  return posts[0];
}

/** CODEOWNERS is read once, and only for a failure that points at a file. */
function ownerFinder(context: RunContext, { github, playbooks }: Case, branch: string) {
  const load = () => import("../../../github/code-owners.ts");
  let text: Promise<string | undefined> | undefined;
  return {
    async of({ place }: Finding): Promise<string[]> {
      if (!place) return [];
      const { getCodeOwners, ownersOf } = await load();
      text ??= orWarn(context, "CODEOWNERS", getCodeOwners(github, branch));
      return ownersOf(place.path, (await text) ?? "").slice(0, 10);
    },
    async assign(issue: number, owners: string[]): Promise<void> {
      if (!playbooks.some(({ on }) => on.workflow_failure?.assign_owners)) return;
      await orWarn(context, "Assigning the owners", (await load()).assignOwners(github, issue, owners));
    },
  };
}
