import type { Copy, Workshop } from "./copy.ts";
import type { Patch } from "./patch.ts";
import { type PatchRules, refusePath } from "./policy.ts";

/** What the recipe's fixers change in a copy that is set up, and the files that they had no right to. */
export async function runFixers({ snapshot }: Workshop, copy: Copy, rules: PatchRules) {
  // What setup and the check left behind is no part of the patch.
  const start = await treeOf(copy);
  await copy.run("fixers");
  const listing = await copy.git(["diff-tree", "-r", "-z", "--no-renames", start, await treeOf(copy)]);
  const patch: Patch = [];
  const leftOut: string[] = [];
  for (const [, mode = "", id = "", path = ""] of listing.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)) {
    if (refusePath(path, rules)) {
      leftOut.push(path);
      continue;
    }
    const text = mode.startsWith("100") ? await copy.git(["cat-file", "blob", id]) : "";
    const [before, after] = [await snapshot.read(path), mode === "000000" ? undefined : { mode, text }];
    if (before?.mode !== after?.mode || before?.text !== after?.text) patch.push({ path, before, after });
  }
  return { patch, leftOut };
}

async function treeOf({ git }: Copy): Promise<string> {
  await git(["add", "--all", "--", ".", ":(exclude,glob)**/node_modules/**", ":(exclude,glob)**/__pycache__/**"]);
  return (await git(["write-tree"])).trim();
}
