import { readFile, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import type { RunContext } from "../core/run/context.ts";
import { isSecret } from "../playbook/guard/secret-files.ts";
import { countMatches, ownGit } from "../tools/git.ts";
import { type Files, fileTools } from "./file-tools.ts";
import { SHORT_PAGE } from "./reading-tools.ts";
import type { Tool } from "./tool.ts";

const MAX_FILE_BYTES = 2_000_000;

/** Reading and search of the checkout that a person is in: its tracked files, less keys and links. None outside one. */
export async function checkoutTools(context: RunContext): Promise<Tool[]> {
  const found = await ownGit(context, context.cwd)(["rev-parse", "--show-toplevel"]).catch(() => undefined);
  if (!found) return [];
  const root = await realpath(found.replace(/\n$/, ""));
  const git = ownGit(context, root);
  const listing = await git(["ls-files", "-z"]).catch(() => "");
  const tracked = new Set(listing.split("\0").filter((path) => path !== "" && !isSecret(path)));

  const files: Files = {
    paths: () => [...tracked],
    async read(path) {
      const file = join(root, path);
      if (!tracked.has(path) || (await realpath(file).catch(() => undefined)) !== file) return undefined;
      const facts = await stat(file);
      if (!facts.isFile()) return undefined;
      return { text: facts.size > MAX_FILE_BYTES ? "(It is too large to read.)" : await readFile(file, "utf8") };
    },
    countMatches: async (text) => new Map([...(await countMatches(git, text))].filter(([path]) => tracked.has(path))),
  };
  return tracked.size > 0 ? fileTools(files, context.redact, SHORT_PAGE) : [];
}
