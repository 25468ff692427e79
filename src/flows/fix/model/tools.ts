import * as z from "zod";
import { fileTools, listFolder, RepositoryPath } from "../../../agent/file-tools.ts";
import { LONG_PAGE } from "../../../agent/reading-tools.ts";
import { defineTool, type Tool, type ToolResult } from "../../../agent/tool.ts";
import { refusePatch, refusePath } from "../patch/policy.ts";
import type { PatchRules } from "../patch/rules.ts";
import { replaceOnce, withLineEndsOf } from "./edit.ts";
import type { WorkingTree } from "./working-tree.ts";

export function editingTools(tree: WorkingTree, rules: PatchRules): Tool[] {
  return [
    ...fileTools(tree, rules.redact, LONG_PAGE),
    defineTool({
      name: "edit_file",
      description: "Replace one piece of a file",
      parameters: z.object({
        path: RepositoryPath,
        old_text: z.string().min(1).describe("Copied exactly, without line numbers. It must be in the file only once"),
        new_text: z.string(),
      }),
      changesState: true,
      async run({ path, old_text, new_text }) {
        const file = await tree.read(path);
        if (!file) return listFolder(tree, path);
        const edit = replaceOnce(file.text, old_text, new_text);
        return edit.kind === "edited" ? save(tree, rules, path, edit.text) : { note: edit.reason };
      },
    }),
    defineTool({
      name: "write_file",
      description: "Create a file, or replace all of one",
      parameters: z.object({ path: RepositoryPath, text: z.string() }),
      changesState: true,
      async run({ path, text }) {
        const original = (await tree.read(path))?.text ?? "";
        // A model sees no byte order mark either.
        const marked = original.startsWith("\ufeff") ? text.replace(/^\ufeff?/, "\ufeff") : text;
        return save(tree, rules, path, withLineEndsOf(original, marked));
      },
    }),
    defineTool({
      name: "delete_file",
      description: "Delete a file",
      parameters: z.object({ path: RepositoryPath }),
      changesState: true,
      run: async ({ path }) => ((await tree.read(path)) ? save(tree, rules, path, undefined) : listFolder(tree, path)),
    }),
  ];
}

/** A forbidden edit is refused at once, while the model can still choose another. */
async function save(tree: WorkingTree, rules: PatchRules, path: string, text: string | undefined): Promise<ToolResult> {
  if (text === (await tree.read(path))?.text) return { note: "That changes nothing." };
  const change = await tree.propose(path, text);
  const clash = tree.paths().find((other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`));
  const refusal =
    refusePath(path, rules) ?? (clash ? `${path} cannot be a file beside ${clash}.` : refusePatch([change], rules));
  if (refusal) {
    tree.refusals.add(refusal);
    return { note: `Refused: ${refusal}` };
  }
  tree.accept(change);
  return { note: `${text === undefined ? "Deleted" : "Saved"} ${path}.` };
}
