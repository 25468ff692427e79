import { messageOf, UsageError } from "../../../core/errors.ts";
import type { RunContext } from "../../../core/run/context.ts";
import { ownGit } from "../../../tools/git.ts";
import type { RecentChanges } from "../model/background.ts";

/** The root and the last commit of the checkout that a person is in. It only reads. */
export async function findCheckout(context: RunContext): Promise<{ root: string; commit: string }> {
  const git = ownGit(context, context.cwd);
  const found = await git(["rev-parse", "--show-toplevel", "HEAD"]).catch((error) => {
    throw new UsageError(`Run fix in a git checkout that has a commit. (${messageOf(error)})`);
  });
  const [root = "", commit = ""] = found.split("\n");
  if ((await git(["status", "--porcelain"])) !== "") {
    context.warnings.add("Changes that are not committed were left out. Commit them to have them checked.");
  }
  return { root, commit };
}

/** No run is known to have passed here, so this is what the branch adds to the default one, or else the last commit. */
export async function recentChangesIn(context: RunContext, root: string): Promise<RecentChanges | undefined> {
  const git = ownGit(context, root);
  const bases = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
  for (const [range, name] of [
    ...bases.map((base) => [`${base}...HEAD`, `diff against ${base}`]),
    ["HEAD~..HEAD", "diff of the last commit"],
  ]) {
    const options = ["--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix"];
    const diff = await git(["-c", "core.quotePath=false", "diff", ...options, `${range}`, "--"]).catch(() => "");
    const files = diff
      .split(/^diff --git /m)
      .slice(1)
      .map((part) => {
        const [names = ""] = part.split("\n", 1);
        return { path: names.slice(0, names.length >> 1), diff: part.match(/^@@ .*/ms)?.[0] ?? "" };
      });
    if (name && files.length > 0) return { name, files };
  }
  return undefined;
}
