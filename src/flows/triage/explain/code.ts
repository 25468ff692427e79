import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import { readPage } from "../../../agent/reading-tools.ts";
import { defineTool, type Tool } from "../../../agent/tool.ts";
import { linesWithin, type PromptSource } from "../../../core/evidence/prompt-source.ts";
import { linesOf, textSource } from "../../../core/evidence/source.ts";
import { visible } from "../../../core/report/inert.ts";
import { someOf } from "../../../core/report/phrases.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import type { ChangedFile } from "../../../github/pulls.ts";
import { getContent } from "../../../github/repository.ts";
import { isLockFile } from "../collect/lock-files.ts";

const DIFF_CHARS = 2000;

/** What changed, with the files that `mentionedIn` names first. The model can read on through the rest. */
export function diffSources({ redact }: RunContext, changed: ChangedFile[], mentionedIn = ""): PromptSource[] {
  if (changed.length === 0) return [];
  const rank = ({ path }: ChangedFile) => (isLockFile(path) ? 2 : mentionedIn.includes(basename(path)) ? 0 : 1);
  const files = changed.toSorted((a, b) => rank(a) - rank(b));
  const names = files.map(({ path }) => path);
  const patches = files.map(({ path, status, patch = "" }) => `--- ${path} (${status})\n${patch}`);
  const text = redact(visible([`Changed: ${someOf(names, 15)}`, ...patches].join("\n")));
  return [{ source: textSource("diff", text), maxChars: DIFF_CHARS, pick: (room) => linesWithin(linesOf(text), room) }];
}

/** Through the API, so that no code is ever checked out. `blobUrl` is the commit's root on the web. */
export function readFileTool({ redact }: RunContext, github: GitHub, sha: string, blobUrl?: string): Tool {
  return defineTool({
    name: "read_file",
    description: "Read a file, or list a folder, of the repository at that commit",
    parameters: z.object({ path: z.string(), line: z.coerce.number().default(1) }),
    async run({ path: given, line }) {
      const path = given.replace(/^\.?\/+|^\.$/, "");
      const content = await getContent(github, path, sha);
      if (!content) return { note: "There is no such file. Give a path from the repository's root." };
      const text = content.kind === "file" ? content.text : content.entries.map((entry) => entry.path).join("\n");
      const url = blobUrl && `${blobUrl}/${path.split("/").map(encodeURIComponent).join("/")}`;
      return readPage(textSource(path || ".", redact(visible(text)), url), line);
    },
  });
}

/** Whether a playbook's commands would see only code that the maintainers have merged. */
export async function holdsOnlyMergedCode({ cwd, env }: RunContext, defaultBranch: string): Promise<boolean> {
  // In a terminal, the checkout is the choice of the person who typed the command.
  if (!env.GITHUB_ACTIONS) return true;
  const head = (await readFile(join(cwd, ".git/HEAD"), "utf8").catch(() => undefined))?.trim();
  if (head === undefined || head === `ref: refs/heads/${defaultBranch}`) return true;
  return head === env.GITHUB_SHA && env.GITHUB_REF === `refs/heads/${defaultBranch}`;
}
