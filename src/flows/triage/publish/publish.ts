import { markdownLink } from "../../../core/report/inert.ts";
import { count, SHOWN_FINDINGS } from "../../../core/report/phrases.ts";
import type { Finding, Report } from "../../../core/report/report.ts";
import { orWarn, type RunContext, redactDeep } from "../../../core/run/context.ts";
import { annotateCommit } from "../../../github/check-runs.ts";
import { GitHubError } from "../../../github/failures.ts";
import type { Pull } from "../../../github/pulls.ts";
import type { Case, Diagnosed } from "../diagnose.ts";
import { locate } from "../explain/locate.ts";
import { remember, showRun } from "../stored/remembered.ts";
import { issueKeyOf, openCauses, recordFailure } from "./cause-issue.ts";
import { commentFailure } from "./pull-comment.ts";

/** Causes past those that may open an issue still count on one that they have. */
const MAX_UPDATED = 10;

/** Where a report went. */
interface Posted {
  thread: number;
  url: string;
}

/** Comments on the pull request, or keeps an issue for each cause on a branch. Gives the first post. */
export async function publish(context: RunContext, report: Report, diagnosed: Diagnosed, given: Case) {
  const { place } = given;
  if (place.kind === "pull") return toPull(context, report, diagnosed, { ...given, pull: place.pull });
  return place.kind === "branch" ? toIssues(context, report, diagnosed, given) : undefined;
}

async function toPull(
  context: RunContext,
  report: Report,
  { diagnoses, checkout, changes }: Diagnosed,
  given: Case & { pull: Pull },
) {
  const { github, run, pull } = given;
  const kept = report.findings.slice(0, 2 * SHOWN_FINDINGS);
  const causes = kept.map((finding, at) => redactDeep(context.redact, remember(finding, diagnoses[at]?.cause)));
  const changed = changes?.facts.map(({ text }) => context.redact(text));
  const { post, isChanged } = await commentFailure(github, { pull, run, report, causes, changed });
  if (!post) return undefined;

  const theirs = diagnoses.filter(({ finding: { verdict } }) => verdict === "new" || verdict === "unknown");
  const places = theirs
    .slice(0, 50)
    .flatMap(({ cause }) => cause?.failures.slice(0, 50) ?? [])
    .flatMap(({ place, error, subject }) => {
      const found = place && locate(place, checkout);
      return found?.url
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

async function toIssues(
  context: RunContext,
  report: Report,
  { diagnoses, changes }: Diagnosed,
  given: Case,
): Promise<Posted | undefined> {
  const { github, repository, run, playbooks, history, memory } = given;
  const isOver = (await orWarn(context, "History", history.hasPassedSince())) ?? false;
  const byKey = new Map<string, number>();
  for (const [at, { finding, cause, issueKey }] of diagnoses.entries()) {
    const key = issueKey ?? issueKeyOf(finding.fingerprint ?? "", history.base, repository);
    if (!byKey.has(key) && !cause?.failures[0].passedOnRetry) byKey.set(key, at);
  }
  const isTracked = (at: number) => diagnoses[at]?.issueKey !== undefined;
  const chosen = [...byKey].filter(([, at], rank) => rank < SHOWN_FINDINGS || isTracked(at)).slice(0, MAX_UPDATED);
  const left = [...byKey.values()].filter((at, rank) => rank >= SHOWN_FINDINGS && !isTracked(at)).length;
  if (left > 0) context.warnings.add(`${count(left, "more cause")} got no issue.`);

  const store = openCauses(context, { github, playbooks, known: memory.issues });
  if (store.muted) context.warnings.add("Nobody was told: a maintenance window is open.");
  const owners = ownerFinder(context, given);
  const posts: Posted[] = [];
  for (const [key, at] of chosen) {
    const finding = report.findings[at] as Finding;
    const known = memory.issues?.find((issue) => issue.key === key);
    const isOpening = known?.state.incident.status !== "open" && !isOver;
    const { suspects, since } = changes?.concerns(finding.verdict ?? "unknown") ? changes : {};
    const origin = isOpening ? { suspects, since, owners: await owners.of(finding) } : undefined;
    const issue = await recordFailure(store, {
      key,
      run: showRun(run),
      report: { ...report, findings: [finding], warnings: [...context.warnings].map(context.redact) },
      finding,
      cause: redactDeep(context.redact, remember(finding, diagnoses[at]?.cause)),
      origin: origin && redactDeep(context.redact, origin),
      isOver,
    }).catch((error) => {
      if (!(error instanceof GitHubError && error.status === 410)) throw error;
      context.warnings.add("Issues are switched off in this repository, so this report is only in the job summary.");
    });
    if (!issue) continue;
    posts.push({ thread: issue.number, url: issue.url });
    if (!known && origin) await owners.assign(issue.number, origin.owners);
  }
  await store.close();
  return posts[0];
}

/** CODEOWNERS is read once, and only for a failure that points at a file. */
function ownerFinder(context: RunContext, { github, history, playbooks }: Case) {
  const load = () => import("../../../github/code-owners.ts");
  let text: Promise<string | undefined> | undefined;
  return {
    async of({ place }: Finding): Promise<string[]> {
      if (!place) return [];
      const { getCodeOwners, ownersOf } = await load();
      text ??= orWarn(context, "CODEOWNERS", getCodeOwners(github, history.base));
      return ownersOf(place.path, (await text) ?? "").slice(0, 10);
    },
    async assign(issue: number, owners: string[]): Promise<void> {
      if (!playbooks.some(({ on }) => on.workflow_failure?.assign_owners)) return;
      await orWarn(context, "Assigning the owners", (await load()).assignOwners(github, issue, owners));
    },
  };
}
