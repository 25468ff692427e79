import * as z from "zod";
import { type GitHub, parseReply } from "./client.ts";
import { ChangedFile } from "./pulls.ts";

const Entry = z
  .object({
    sha: z.string(),
    commit: z.object({
      message: z.string(),
      author: z.object({ name: z.string().default(""), date: z.string().default("") }).nullish(),
    }),
  })
  .transform(({ sha, commit: { message, author } }) => ({ sha, message, author: author?.name, date: author?.date }));

/** The commits up to `sha` that changed a file or a folder, newest first. */
export async function listFileHistory(github: GitHub, query: { path: string; sha: string; limit: number }) {
  const { path, sha, limit } = query;
  const { data } = await github.request("GET /repos/{owner}/{repo}/commits", { path, sha, per_page: limit });
  return parseReply(z.array(Entry), data);
}

export async function listCommitFiles(github: GitHub, ref: string): Promise<ChangedFile[]> {
  const { data } = await github.request("GET /repos/{owner}/{repo}/commits/{ref}", { ref });
  return parseReply(z.object({ files: z.array(ChangedFile).default([]) }), data).files;
}

/** The paths of a commit's files. GitHub cuts the list at 100,000. */
export async function listPaths(github: GitHub, sha: string): Promise<string[]> {
  const { data } = await github.request("GET /repos/{owner}/{repo}/git/trees/{tree_sha}", {
    tree_sha: sha,
    recursive: "1",
  });
  const { tree } = parseReply(z.object({ tree: z.array(z.object({ path: z.string(), type: z.string() })) }), data);
  return tree.filter(({ type }) => type === "blob").map(({ path }) => path);
}
