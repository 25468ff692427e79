import type { PlanOf } from "../../core/plan.ts";
import { orWarn, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { defaultBranchFiles, filesOfCommit } from "../../github/playbook-files.ts";
import { withSpool } from "../../logs/spool.ts";
import { loadCatalog } from "../../playbook/catalog.ts";
import { select } from "../../playbook/select.ts";
import { readBackground, readFailedLogs } from "./ci/background.ts";
import { logReader } from "./ci/logs.ts";
import { termsForCi, wantedRuns } from "./ci/tasks.ts";
import { writeUnrunPatch } from "./ci/unrun-patch.ts";
import type { Background } from "./model/background.ts";
import { proveFix } from "./prove.ts";
import { tasksForPlan } from "./recipe.ts";
import { type FixResult, noFix } from "./result.ts";
import { revertOf } from "./revert.ts";
import { readWorkflows } from "./workflows/workflow.ts";
import { type Origin, withSnapshot } from "./workspace/snapshot.ts";

interface Request {
  github: GitHub;
  plan: PlanOf<"fix">;
  thread: number;
  origin: Origin;
  /** Folders that the repository's code must not see. */
  hidden: string[];
}

/** A patch for a labelled failure: one that is proven in the sandbox if it can be, and else one for CI to judge. */
export async function findFix(
  context: RunContext,
  { github, plan, thread, origin, hidden }: Request,
): Promise<FixResult> {
  const catalog = await loadCatalog(defaultBranchFiles(github));
  const choice = tasksForPlan(catalog, plan);
  // The playbook that could not be read may be the one that limits what a patch may change.
  if (choice.kind === "none" && catalog.problems.length > 0) return noFix("skipped", choice.reason);

  const triaging = wantedRuns(plan).flatMap(({ workflow }) =>
    select({ kind: "workflow_failure", workflow }, catalog.playbooks),
  );

  return withSpool((spool) =>
    withSnapshot(context, { commit: plan.sha, origins: [origin] }, async (snapshot) => {
      const reading = {
        github,
        plan,
        thread: plan.origin ?? thread,
        snapshot,
        readLog: logReader(context, github, spool, triaging),
      };
      let known: Promise<Background> | undefined;
      const background = () => (known ??= readBackground(context, reading));
      const revert =
        plan.culprit && choice.kind === "chosen"
          ? await orWarn(
              context,
              "The culprit's revert",
              revertOf(context, plan.culprit, { head: snapshot, origins: [origin] }),
            )
          : undefined;
      const result =
        choice.kind === "none"
          ? noFix("skipped", choice.reason)
          : await proveFix(context, { ...choice, triaging, snapshot, hidden, background, revert });
      // Where the check did fail here and no patch made it pass, CI would only say the same.
      if (result.kind !== "none" || result.outcome === "evidence-only") return result;
      if ("absent" in context.models) {
        return {
          ...result,
          tried: [...result.tried, `A patch for your CI to judge needs a model, and ${context.models.absent}.`],
        };
      }
      const { workflows } = await readWorkflows(filesOfCommit(github, plan.sha));
      const terms = await termsForCi(catalog, plan, { ...snapshot, workflows, redact: context.redact });
      if (terms.rounds === 0) return result;
      const logs = await readFailedLogs(context, reading);
      return writeUnrunPatch(context, {
        ...terms,
        plan,
        snapshot,
        obstacle: result,
        logs,
        background: await background(),
      });
    }),
  );
}
