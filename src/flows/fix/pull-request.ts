import * as z from "zod";
import type { Grant } from "../../core/grant.ts";
import { LABELS } from "../../core/plan.ts";
import { clip, codeSpan, inertMarkdown, markdownLink, oneLine } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import { shortSha, someOf } from "../../core/report/phrases.ts";
import type { GitHub } from "../../github/client.ts";
import { editPull, findPullInto, openDraft } from "../../github/drafts.ts";
import { GitHubError } from "../../github/failures.ts";
import {
  createBranch,
  createCommit,
  deleteBranch,
  findBranch,
  isOwnCommit,
  moveBranch,
} from "../../github/git-data.ts";
import { type PostKind, writePost } from "../../github/marker.ts";
import { isNew, type Reported } from "./proof/reported.ts";
import { describeProof } from "./report.ts";
import { type Proven, proofsOf } from "./result.ts";

const FIX_POST: PostKind<{ commit: string }> = { name: "fix", state: z.object({ commit: z.string() }) };

interface Offer {
  github: GitHub;
  thread: number;
  fix: Proven;
  /** The failed jobs that its recipes stand for. */
  mended: Reported[];
  footer: string;
}

type Offered =
  | { kind: "opened" | "updated"; url: string; number: number }
  /** `reason` is a sentence of ours. */
  | { kind: "impossible"; reason: string };

/** Puts the patch on a branch of our own and opens a draft against the failing branch, or updates the one there is. */
export async function offerPullRequest(grant: Grant<"fix">, offer: Offer): Promise<Offered> {
  const { plan } = grant;
  const { github, thread, fix } = offer;
  if (plan.fork) return impossible("The branch is in a fork, where this repository cannot open a pull request.");
  const prefix = `agent-reach/fix-${thread}-`;
  // An earlier label may have led with another recipe.
  const existing = await findPullInto(github, plan.branch, prefix);
  const branch = existing?.head.branch ?? `${prefix}${fix.proof.recipe}`;
  const head = await findBranch(github, branch);
  if (head && !(await isOwnCommit(github, head))) {
    return impossible(`Someone has pushed to \`${branch}\`, so it was left as it is.`);
  }

  const recipes = proofsOf(fix).map(({ recipe }) => recipe);
  const checks = recipes.length > 1 ? `${someOf(recipes, 3)} checks that fail` : `${fix.proof.recipe} check that fails`;
  const title = plan.failure ? `Fix the ${checks} in #${thread}` : `Fix #${thread}, with a test`;
  const body = writePost(FIX_POST, { key: branch, state: { commit: plan.sha }, text: bodyOf(grant, offer) });
  const message = `${title}\n\nAuthorised by ${grant.by}.`;
  const commit = await createCommit(github, { parent: plan.sha, message, changes: fix.patch }).catch(unlessForbidden);
  if (typeof commit !== "string") return commit;
  // A token without the workflows permission gets no branch whose workflow files differ from the default branch's.
  const refused = await (head ? moveBranch : createBranch)(github, branch, commit).catch(unlessForbidden);
  if (refused) return refused;
  if (existing) {
    await editPull(github, existing, body);
    return { kind: "updated", url: existing.url, number: existing.number };
  }
  const pull = await openDraft(github, { head: branch, base: plan.branch, title, body }).catch(unlessForbidden);
  if ("number" in pull) return { kind: "opened", url: pull.url, number: pull.number };
  await deleteBranch(github, branch);
  return pull;
}

function bodyOf({ plan, by }: Grant<"fix">, { thread, fix, mended, footer }: Offer): string {
  const { failure, summary, sha } = plan;
  const recipes = proofsOf(fix).map(({ recipe }) => codeSpan(recipe));
  const cause = inertMarkdown(clip(summary, 1000));
  const [only, second] = mended;
  // The plan's summary is that of its first job, which the patch may not mend.
  const isSummed = !second && only?.runUrl === failure?.runUrl && only?.jobs[0] === failure?.jobs[0];
  return paragraphs([
    !failure
      ? `Fixes #${thread}: ${cause}\n\nThe run before has the patch's tests and nothing else of it.`
      : isSummed
        ? `**Failure:** ${cause} (${markdownLink(failure.workflow, failure.runUrl)} at ${shortSha(sha)})`
        : [`**Fixed,** as they failed at ${shortSha(sha)}`, ...mended.map(describeMended)].join("\n"),
    describeProof(fix),
    `Authorised by ${codeSpan(by)} with \`${LABELS.fix}\` on #${thread}. ` +
      `The patch was checked only by the ${recipes.length > 1 ? "recipes" : "recipe"} ${recipes.join(", ")}, in a sandbox. ` +
      "This pull request's own workflows may be waiting for a maintainer to approve them.",
    `<sub>${inertMarkdown(footer)}</sub>`,
  ]);
}

function describeMended({ workflow, runUrl, jobs, failures = [] }: Reported): string {
  const { subject, error = "" } = failures.find(isNew) ?? failures[0] ?? {};
  const headline = subject && !error.includes(subject) ? `${subject}: ${error}` : error;
  const why = error ? `: ${inertMarkdown(oneLine(headline, 200))}` : "";
  return `- ${markdownLink(`${workflow} / ${someOf(jobs, 2)}`, runUrl)}${why}`;
}

/** A refusal that a setting or a permission causes. The patch can still be posted then. */
function unlessForbidden(error: unknown): Offered & { kind: "impossible" } {
  if (!(error instanceof GitHubError && (error.isRefusal || error.status === 422))) throw error;
  if (!/not permitted to create/i.test(error.message)) return impossible(error.message);
  return impossible(
    'Actions may not open pull requests here. To change that, tick "Allow GitHub Actions to create and approve pull ' +
      'requests" under Settings, Actions, General.',
  );
}

function impossible(reason: string) {
  return { kind: "impossible", reason } as const;
}
