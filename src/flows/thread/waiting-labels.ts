import { messageOf } from "../../core/errors.ts";
import { LABELS } from "../../core/plan.ts";
import { gravest } from "../../core/report/gravest.ts";
import { orWarn, type RunContext } from "../../core/run/context.ts";
import { listRecentComments } from "../../github/comments.ts";
import { type Issue, listIssues } from "../../github/issues.ts";
import { isOpenClaim } from "../approval/claims.ts";
import { catchUp } from "./claim-results.ts";
import { followDrafts } from "./drafts.ts";
import { type Honoured, honourLabel, kindOfLabel, type RepositoryContext } from "./labels.ts";

const LOOK_BACK_MS = 3 * 86_400_000;
const MAX_THREADS = 20;

/** Finishes what no event could: labels whose event had no right to write, and results that nothing announced. */
export async function sweep(context: RunContext, repo: RepositoryContext): Promise<Honoured> {
  const { github } = repo;
  const lists = await Promise.all(
    Object.values(LABELS).map((labels) => listIssues(github, { labels, state: "open", maxPages: 1 })),
  );
  const waiting = [...new Map(lists.flat().map((issue) => [issue.number, issue])).values()];
  const results = await honourWaiting(context, repo, waiting.slice(0, MAX_THREADS));

  const recent = await orWarn(context, "Open claims", listRecentComments(github, new Date(Date.now() - LOOK_BACK_MS)));
  const threads = new Set(recent?.filter(({ body }) => isOpenClaim(body)).map(({ thread }) => thread));
  for (const thread of [...threads].slice(0, MAX_THREADS)) {
    for (const url of await catchUp(context, repo, thread))
      results.push({ outcome: "acted", reason: "Reported a result.", url });
  }
  for (const url of repo.hasFixJobs === false ? [] : await followDrafts(context, github))
    results.push({ outcome: "acted", reason: "Reported a result.", url });
  return summarise(results) ?? { outcome: "skipped", reason: "No label or result was waiting." };
}

/** One thread's failure does not stop the others. A workflow run can prove one fix, so a second waits for the next. */
export async function honourWaiting(
  context: RunContext,
  repo: RepositoryContext,
  issues: Issue[],
): Promise<Honoured[]> {
  const results: Honoured[] = [];
  for (const issue of issues) {
    for (const kind of issue.labels.flatMap((label) => kindOfLabel(label) ?? [])) {
      if (kind === "fix" && results.some(({ fix }) => fix)) continue;
      const failed = (error: unknown): Honoured => ({ outcome: "failed", reason: messageOf(error) });
      results.push(await honourLabel(context, kind, { ...repo, issue }).catch(failed));
    }
  }
  return results;
}

export function summarise(results: Honoured[]): Honoured | undefined {
  const first = gravest(results, ({ outcome }) => outcome);
  const reason = [...new Set(results.map((result) => result.reason))].join(" ");
  return first && { ...first, reason, fix: results.find(({ fix }) => fix)?.fix };
}
