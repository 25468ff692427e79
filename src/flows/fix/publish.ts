import { messageOf } from "../../core/errors.ts";
import type { Grant } from "../../core/grant.ts";
import type { PlanOf } from "../../core/plan.ts";
import { inertMarkdown } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import { buildReport, type Conclusion, type RunContext } from "../../core/run/context.ts";
import { ACTIONS_LOGIN, type GitHub } from "../../github/client.ts";
import { filesAt } from "../../github/git-data.ts";
import { filesOfCommit } from "../../github/playbook-files.ts";
import type { Catalog } from "../../playbook/catalog.ts";
import { authorise } from "../approval/authorise.ts";
import { listClaims, settleClaim } from "../approval/claims.ts";
import { termsForCi, wantedRuns } from "./ci/tasks.ts";
import { renderDiff } from "./patch/patch.ts";
import { refusePatch } from "./patch/policy.ts";
import { rulesOf } from "./patch/rules.ts";
import { type ProveOutput, rebuildPatch } from "./prove-output.ts";
import { offerPullRequest } from "./pull-request.ts";
import { type Task, tasksForPlan } from "./recipe.ts";
import { concludeFix, describeBriefly, describeFix, describeNoFix, describePatch, headlineOf } from "./report.ts";
import { type Account, type Fix, type FixResult, noFix, trialsOf } from "./result.ts";
import { readWorkflows, type Workflow } from "./workflows/workflow.ts";

/** GitHub takes 65,536, and the claim's marker needs some of them. */
const MAX_COMMENT_CHARS = 50_000;

interface Publication {
  github: GitHub;
  thread: number;
  /** Of the claim. */
  key: string;
  /** Absent when the job that proves ended with none. */
  proveOutput?: ProveOutput;
  catalog: Catalog;
  dryRun: boolean;
  /** The token is known not to be the workflow's own, whatever account it seems to have. */
  hasOtherToken?: boolean;
}

const NEEDS_APPROVAL =
  "This token's pushes start CI at once, which would run a patch that nobody has read with the repository's secrets. " +
  "To allow that, set `standing: { unproven_drafts: true }` in a playbook.";

interface Told {
  conclusion: Conclusion;
  /** Markdown for the thread. */
  text: string;
}

/** Checks the grant and the patch again, opens the draft and tells the thread. It runs no code and asks no model. */
export async function publishFix(context: RunContext, publication: Publication) {
  const { github, thread, key, dryRun } = publication;
  const decision = await authorise<"fix">(undefined, { via: "claim", for: "fix", github, thread, key });
  const { conclusion, text } =
    decision.kind === "granted"
      ? await carryOut(context, decision, publication).catch((error) => tell(noFix("failed", messageOf(error))))
      : tell(noFix("refused", decision.reason));

  const claim = (await listClaims(github, thread)).find((found) => found.key === key);
  // A job that is run again must not write over the first result.
  const isOpen = claim?.state.status === "claimed" && !dryRun;
  const url = isOpen ? await settleClaim(github, claim, text) : undefined;
  return buildReport(context, { url, ...conclusion });
}

async function carryOut(context: RunContext, grant: Grant<"fix">, publication: Publication): Promise<Told> {
  const { github, proveOutput, catalog, dryRun, hasOtherToken } = publication;
  const { plan } = grant;
  const footer = proveOutput?.footer ?? "";
  const { workflows } = await readWorkflows(filesOfCommit(github, plan.sha));
  const fix = await checkAgain(context, grant, { ...publication, workflows });
  if (fix.kind === "none") return tell(fix, footer);
  if (dryRun)
    return { conclusion: { ...concludeFix(fix), reason: "This is a dry run, so nothing was published." }, text: "" };

  const tasks = tasksOf(fix, plan, catalog);
  const mended =
    tasks.length > 0 ? tasks.flatMap(({ goal }) => (goal.kind === "failure" && goal.reported) || []) : wantedRuns(plan);
  // GitHub holds for approval only the runs that the workflow's own token starts.
  const startsCi = hasOtherToken || (await github.login()) !== ACTIONS_LOGIN;
  const isAllowed =
    fix.kind === "proven" || !startsCi || catalog.playbooks.some(({ standing }) => standing.unproven_drafts);
  const thread = plan.origin ?? publication.thread;
  const offered =
    isAllowed || plan.fork
      ? await offerPullRequest(grant, { github, thread, fix, mended, workflows, startsCi, footer })
      : ({ kind: "impossible", reason: NEEDS_APPROVAL } as const);
  const acted = { ...concludeFix(fix), outcome: "acted" } as const;
  if (offered.kind === "impossible") {
    return { conclusion: { ...acted, reason: offered.reason }, text: asComment(context, grant, fix, offered.reason) };
  }
  const opened = `**${headlineOf(fix)}.** Draft pull request #${offered.number} was ${offered.kind}. ${offered.note}`;
  return { conclusion: { ...acted, url: offered.url }, text: paragraphs([opened, describeBriefly(fix)]) };
}

/** The job before this one ran the repository's code, so the patch is rebuilt from GitHub's files and judged anew. */
async function checkAgain(
  { redact }: RunContext,
  { plan }: Grant<"fix">,
  publication: Publication & { workflows: Workflow[] },
): Promise<FixResult> {
  const { github, key, proveOutput, catalog, workflows } = publication;
  if (!proveOutput) return noFix("failed", "The prove job ended without a result. Its log says why.");
  if (proveOutput.key !== key || proveOutput.commit !== plan.sha)
    return noFix("refused", "The proof is for another grant.");
  const { result } = proveOutput;
  if (result.kind === "none") return result;
  const { edits, ...account } = result;
  const tasks = tasksOf(account, plan, catalog);
  const commit = { read: await filesAt(github, plan.sha), paths: edits.map(({ path }) => path), redact, workflows };
  const [rules, ...more] =
    trialsOf(account).length === 0
      ? [(await termsForCi(catalog, plan, commit)).rules]
      : await Promise.all(tasks.map((task) => rulesOf(task, commit)));
  if (!rules || tasks.length < trialsOf(account).length)
    return noFix("refused", "The recipe has changed since the patch was tried.");
  const patch = await rebuildPatch(edits, commit.read);
  if (!patch) return noFix("refused", "The patch does not fit the commit.");
  const refusal = refusePatch(patch, rules, ...more);
  return refusal ? noFix("refused", refusal) : { ...account, patch };
}

function tasksOf(fix: Account, plan: PlanOf<"fix">, catalog: Catalog): Task[] {
  const choice = tasksForPlan(catalog, plan);
  const names = trialsOf(fix).map(({ recipe }) => recipe);
  return choice.kind === "chosen" ? choice.tasks.filter(({ recipe }) => names.includes(recipe.name)) : [];
}

function asComment({ redact }: RunContext, { plan }: Grant<"fix">, fix: Fix, reason: string): string {
  const diff = renderDiff(fix.patch);
  const headline = `${headlineOf(fix)}, ${fix.kind === "proven" ? "but" : "and"} no pull request was opened`;
  const start = [`**${headline}.** ${inertMarkdown(reason)}`, describeFix(fix)];
  const withPatch = paragraphs([...start, describePatch(fix, plan.sha)]);
  const isSecret = redact(diff) !== diff;
  if (!isSecret && withPatch.length <= MAX_COMMENT_CHARS) return withPatch;
  const why = isSecret ? "lines around it look like a secret" : "it is too long for a comment";
  return paragraphs([...start, `The patch is not shown, because ${why}. Run \`agent-reach fix\` on the branch.`]);
}

function tell(result: FixResult & { kind: "none" }, footer = ""): Told {
  const text = paragraphs([describeNoFix(result), footer && `<sub>${inertMarkdown(footer)}</sub>`]);
  return { conclusion: concludeFix(result), text };
}
