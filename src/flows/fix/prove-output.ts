import { gunzipSync, gzipSync } from "node:zlib";
import { applyPatch } from "diff";
import * as z from "zod";
import { type FileVersion, hunksOf, type Patch } from "./patch/patch.ts";
import { MAX_FILES } from "./patch/policy.ts";
import { Account, type FixResult, NoFix } from "./result.ts";

const MAX_BYTES = 1_000_000;

/** Hunks and not whole files, because an input reaches the Action in one environment variable. No mode means deleted. */
const Edit = z.object({ path: z.string(), mode: z.string().optional(), hunks: z.string() });

/** What the job that proves a fix tells the job that publishes it. */
const ProveOutput = z.object({
  version: z.literal(1),
  /** The key of the claim that it answers. */
  key: z.string(),
  commit: z.string(),
  /** The model, tokens and time that it took. */
  footer: z.string(),
  result: z.union([NoFix, Account.and(z.object({ edits: z.array(Edit).max(MAX_FILES) }))]),
});
export type ProveOutput = z.infer<typeof ProveOutput>;

/** Encoded, since the runner drops a job's output that holds any masked word. */
export function packProveOutput(result: FixResult, about: Pick<ProveOutput, "key" | "commit" | "footer">): string {
  const editOf = (change: Patch[number]) => ({ path: change.path, mode: change.after?.mode, hunks: hunksOf(change) });
  const sent = result.kind === "none" ? result : { ...result, patch: undefined, edits: result.patch.map(editOf) };
  return gzipSync(JSON.stringify({ version: 1, ...about, result: sent } satisfies ProveOutput)).toString("base64");
}

export function unpackProveOutput(text: string): ProveOutput | undefined {
  try {
    const json = gunzipSync(Buffer.from(text, "base64"), { maxOutputLength: MAX_BYTES }).toString();
    return ProveOutput.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** The patch again, from the commit's own files. Undefined unless every edit fits its file exactly. */
export async function rebuildPatch(
  edits: z.infer<typeof Edit>[],
  read: (path: string) => Promise<FileVersion | undefined>,
): Promise<Patch | undefined> {
  const patch: Patch = [];
  for (const { path, mode, hunks } of edits) {
    const before = await read(path);
    const text = applyPatch(before?.text ?? "", hunks, { autoConvertLineEndings: false });
    if (text === false || patch.some((change) => change.path === path)) return undefined;
    const change = { path, before, after: mode === undefined ? undefined : { mode, text } };
    if (hunksOf(change) !== hunks) return undefined;
    patch.push(change);
  }
  return patch;
}
