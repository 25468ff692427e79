import { type Files, fileTools } from "../../agent/file-tools.ts";
import { SHORT_PAGE } from "../../agent/reading-tools.ts";
import type { Tool } from "../../agent/tool.ts";
import { messageOf } from "../../core/errors.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { downloadCommit } from "../../github/repository.ts";
import { isSecret } from "../../playbook/guard/secret-files.ts";
import { encodePath } from "./issue-tools.ts";

const MAX_MEGABYTES = 100;
const MAX_FILE_BYTES = 1_000_000;

/** Searches one commit, which is downloaded into memory at the first search. GitHub's own search knows no branches. */
export function searchTools({ redact }: RunContext, github: GitHub, ref: string, blobUrl: string): Tool[] {
  let loading: Promise<Map<string, string>> | undefined;
  let texts = new Map<string, string>();
  const files: Files = {
    paths: () => [...texts.keys()],
    read: async (path) => (texts.has(path) ? { text: texts.get(path) ?? "" } : undefined),
    async countMatches(text) {
      const wanted = text.toLowerCase();
      const counts = [...texts].map(([path, content]) => {
        const lower = content.toLowerCase();
        return [
          path,
          lower.includes(wanted) ? lower.split("\n").filter((line) => line.includes(wanted)).length : 0,
        ] as const;
      });
      return new Map(counts.filter(([, lines]) => lines > 0));
    },
  };
  const search = fileTools(files, redact, SHORT_PAGE).filter(({ name }) => name === "search_files");
  return search.map((tool) => ({
    ...tool,
    async run(...given) {
      loading ??= download(github, ref);
      try {
        texts = await loading;
      } catch (error) {
        return { note: `The repository cannot be searched: ${messageOf(error)}` };
      }
      const result = await tool.run(...given);
      const passages = result.passages?.map(({ source, lines }) => ({
        source: { ...source, url: `${blobUrl}/${encodePath(source.name)}` },
        lines,
      }));
      return { ...result, passages };
    },
  }));
}

async function download(github: GitHub, ref: string): Promise<Map<string, string>> {
  const { unzip } = await import("../../logs/unzip.ts");
  const zip = await downloadCommit(github, ref);
  const texts = new Map<string, string>();
  const parts: Uint8Array[] = [];
  for await (const { name, bytes, isLast } of unzip(zip, /[^/]$/, MAX_MEGABYTES)) {
    parts.push(bytes);
    if (!isLast) continue;
    const content = Buffer.concat(parts.splice(0));
    const path = name.slice(name.indexOf("/") + 1);
    if (content.length <= MAX_FILE_BYTES && !content.includes(0) && !isSecret(path))
      texts.set(path, content.toString());
  }
  return texts;
}
