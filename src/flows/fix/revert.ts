import { applyPatch, structuredPatch } from "diff";
import type { PlanOf } from "../../core/plan.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { Change, FileVersion, Patch } from "./patch/patch.ts";
import { type Origin, type Snapshot, withSnapshot } from "./workspace/snapshot.ts";

/** The patch's own rules allow far fewer. This only bounds the reading. */
const MAX_FILES = 200;

/** The patch that undoes a commit, or why there is none. */
export type Revert = { sha: string } & ({ patch: Patch } | { obstacle: string });

/** Undoes the culprit on top of `head`, keeping what later commits did to the same files. */
export function revertOf(
  context: RunContext,
  { sha, parent }: NonNullable<PlanOf<"fix">["culprit"]>,
  { head, origins }: { head: Snapshot; origins: Origin[] },
): Promise<Revert> {
  return withSnapshot(context, { commit: sha, origins }, (culprit) =>
    withSnapshot(context, { commit: parent, origins }, async (before): Promise<Revert> => {
      const paths = [...new Set([...culprit.paths, ...before.paths])]
        .filter((path) => culprit.versionOf(path) !== before.versionOf(path))
        .sort();
      if (paths.length > MAX_FILES) return { sha, obstacle: `it changes more than ${MAX_FILES} files` };
      const patch: Patch = [];
      for (const path of paths) {
        const [was, became, is] = await Promise.all([before, culprit, head].map((snapshot) => snapshot.read(path)));
        const change = undo(path, { was, became, is });
        if (typeof change === "string") return { sha, obstacle: change };
        patch.push(change);
      }
      return { sha, patch };
    }),
  );
}

/** One file before the culprit, after it, and now. Gives the obstacle where its change cannot be undone. */
export function undo(path: string, { was, became, is }: Record<"was" | "became" | "is", FileVersion | undefined>) {
  const isText = (file?: FileVersion) => !file || (file.mode.startsWith("100") && !/[\0\ufffd]/.test(file.text));
  if (![was, became, is].every(isText)) return `${path} is not a text file`;
  if (is?.text === became?.text) return { path, before: is, after: was } satisfies Change;
  const text = was && became && is && applyPatch(is.text, structuredPatch(path, path, became.text, was.text));
  if (typeof text !== "string" || !is) return `${path} has been changed since, in the same lines`;
  return { path, before: is, after: { ...is, text } } satisfies Change;
}
