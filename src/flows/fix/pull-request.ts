import type { Grant } from "../../core/grant.ts";
import { LABELS } from "../../core/plan.ts";
import { clip, codeSpan, inertMarkdown, markdownLink, oneLine } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import { shortSha, someOf } from "../../core/report/phrases.ts";
import type { GitHub } from "../../github/client.ts";
import { editPull, listOpenPulls, openDraft, type PullPost } from "../../github/drafts.ts";
import { GitHubError } from "../../github/failures.ts";
import {
  createBranch,
  createCommit,
  deleteBranch,
  findBranch,
  isOwnCommit,
  moveBranch,
} from "../../github/git-data.ts";
import { writePost } from "../../github/marker.ts";
import { getPull } from "../../github/pulls.ts";
import { compare } from "../../github/repository.ts";
import { branchPrefixOf, FIX_POST } from "./ci/draft.ts";
import { type Base, placeDraft } from "./ci/place-draft.ts";
import { filesWithChangedTests } from "./patch/test-changes.ts";
import { isNew, type Reported } from "./proof/reported.ts";
import { describeFix, headlineOf } from "./report.ts";
import { creditsOf, type Fix, trialsOf } from "./result.ts";
import type { Workflow } from "./workflows/workflow.ts";

interface Offer {
  github: GitHub;
  /** The one that reported the failure. */
  thread: number;
  fix: Fix;
  /** The failed jobs that the patch is for. */
  mended: Reported[];
  workflows: Workflow[];
  /** The token's pushes start workflows with no approval. */
  startsCi: boolean;
  footer: string;
}

type Offered =
  /** `note` is Markdown on how CI will come to run on it. */
  | { kind: "opened" | "updated"; url: string; number: number; note: string }
  /** `reason` is a sentence of ours. */
  | { kind: "impossible"; reason: string };

/** Puts the patch on a branch of our own and opens a draft, or updates the one there is. */
export async function offerPullRequest(grant: Grant<"fix">, offer: Offer): Promise<Offered> {
  const { plan } = grant;
  const { github, thread, fix, mended } = offer;
  if (plan.fork) return impossible("The branch is in a fork, where this repository cannot open a pull request.");
  const prefix = branchPrefixOf(thread);
  const recipes = trialsOf(fix).map(({ recipe }) => recipe);
  // An earlier label may have led with another recipe.
  const existing = (await listOpenPulls(github)).find(({ head }) => head.branch.startsWith(prefix));
  const branch = existing?.head.branch ?? `${prefix}${recipes[0] ?? "ci"}`;
  const head = await findBranch(github, branch);
  if (head && !(await isOwnCommit(github, head))) {
    return impossible(`Someone has pushed to \`${branch}\`, so it was left as it is.`);
  }

  const situation = { ...offer, plan, patch: fix.patch, branch, isUpdate: Boolean(existing), watched: mended };
  const { base, note } = placeDraft(await basesFor(grant, offer, existing), situation);
  const names = recipes.length > 0 ? recipes : mended.flatMap(({ jobs }) => jobs);
  const checks = `${oneLine(someOf(names, 3), 150)} ${names.length > 1 ? "checks that fail" : "check that fails"}`;
  const title = plan.failure ? `Fix the ${inertTitle(checks)} in #${thread}` : `Fix #${thread}, with a test`;
  const state = {
    commit: plan.sha,
    watched: mended.map((run) => ({ ...run, evidence: "" })),
    changesTests:
      fix.kind === "unproven" && (fix.doubt.kind === "changes-tests" || filesWithChangedTests(fix.patch).length > 0),
  };
  const text = paragraphs([`**${headlineOf(fix)}.** ${note}`, bodyOf(grant, offer)]);
  const body = writePost(FIX_POST, { key: branch, state, text });
  const message = `${title}\n\nAuthorised by ${grant.by}.`;
  const commit = await createCommit(github, { parent: plan.sha, message, changes: fix.patch }).catch(unlessForbidden);
  if (typeof commit !== "string") return commit;
  // A token without the workflows permission gets no branch whose workflow files differ from the default branch's.
  const refused = await (head ? moveBranch : createBranch)(github, branch, commit).catch(unlessForbidden);
  if (refused) return refused;
  if (existing) {
    await editPull(github, existing, body);
    return { kind: "updated", url: existing.url, number: existing.number, note };
  }
  const pull = await openDraft(github, { head: branch, base, title, body }).catch(unlessForbidden);
  if ("number" in pull) return { kind: "opened", url: pull.url, number: pull.number, note };
  await deleteBranch(github, branch);
  return pull;
}

/** A job's name is the repository's text, and a title or a commit's message can mention people and close issues. */
function inertTitle(text: string): string {
  return text.replace(/[@#]/g, "");
}

/** The failing branch. A patch that only CI can judge may go against that of its pull request, if CI runs only there. */
async function basesFor(
  { plan }: Grant<"fix">,
  { github, fix }: Offer,
  existing?: PullPost,
): Promise<[Base, ...Base[]]> {
  const against = async (branch: string) => ({
    branch,
    files: branch === plan.branch ? [] : (await compare(github, branch, plan.sha)).files.map(({ path }) => path),
  });
  const first = await against(existing?.base.branch ?? plan.branch);
  if (existing || fix.kind === "proven" || plan.pull === undefined) return [first];
  return [first, await against((await getPull(github, plan.pull)).base.branch)];
}

function bodyOf({ plan, by }: Grant<"fix">, { thread, fix, mended, footer }: Offer): string {
  const { failure, summary, sha, guidance = [] } = plan;
  const recipes = trialsOf(fix).map(({ recipe }) => codeSpan(recipe));
  const guides = [...new Set(guidance.map((remark) => codeSpan(remark.by)))];
  const cause = inertMarkdown(clip(summary, 1000));
  const [only, second] = mended;
  // The plan's summary is that of its first job, which the patch may not mend.
  const isSummed = !second && only?.runUrl === failure?.runUrl && only?.jobs[0] === failure?.jobs[0];
  return paragraphs([
    !failure
      ? paragraphs([
          `Fixes #${thread}: ${cause}`,
          recipes.length > 0 && "The run before has the patch's tests and nothing else of it.",
        ])
      : isSummed
        ? `**Failure:** ${cause} (${markdownLink(failure.workflow, failure.runUrl)} at ${shortSha(sha)})`
        : [`**For these jobs,** as they failed at ${shortSha(sha)}`, ...mended.map(describeMended)].join("\n"),
    describeFix(fix),
    [
      `Authorised by ${codeSpan(by)} with \`${LABELS.fix}\` for #${thread}.`,
      guides.length > 0 &&
        creditsOf(fix).some(({ author }) => author === "model") &&
        `The model was given guidance from ${guides.join(", ")}.`,
      recipes.length > 0 && `The ${recipes.length > 1 ? "recipes" : "recipe"} ${recipes.join(", ")} ran in a sandbox.`,
      `To have it changed, review it and add \`${LABELS.fix}\` again.`,
    ]
      .filter(Boolean)
      .join(" "),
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
