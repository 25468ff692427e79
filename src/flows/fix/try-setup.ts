import type { RunContext } from "../../core/run/context.ts";
import { headlineOf } from "../../logs/group.ts";
import type { Recipe } from "../../playbook/playbook.ts";
import { sandboxStatus } from "../../tools/sandbox/sandbox.ts";
import { runCheck } from "./proof/check.ts";
import { findCheckout } from "./workspace/checkout.ts";
import { withSnapshot } from "./workspace/snapshot.ts";
import { withTemporaryFolder } from "./workspace/temporary.ts";
import { Workspace } from "./workspace/workspace.ts";

/** Sets up a copy of the checkout's last commit and starts the recipe's services. Gives what went wrong, if anything. */
export async function trySetup(context: RunContext, recipe: Recipe): Promise<string | undefined> {
  const sandbox = await sandboxStatus(context.env);
  if (!sandbox.available) return `A recipe runs only in a sandbox, but ${sandbox.reason}.`;
  const { root, commit } = await findCheckout(context);
  const { state, ending, failures } = await withSnapshot(context, { commit, origins: [{ url: root }] }, (snapshot) =>
    withTemporaryFolder((folder) => {
      const workspace = new Workspace({ context, recipe, snapshot, folder, hidden: [root] });
      return workspace.withCopy([], (copy) => runCheck(copy, { steps: [["true"]] }), "none");
    }),
  );
  const [first] = failures;
  return state === "passed" ? undefined : `${ending}. ${first?.error ? headlineOf([first]) : ""}`.trim();
}
