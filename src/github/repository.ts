import * as z from "zod";
import { decode } from "../core/decode.ts";
import { type GitHub, listAll, parseReply, unlessMissing } from "./client.ts";
import { ChangedFile } from "./pulls.ts";

export const Repository = z
  .object({ default_branch: z.string(), private: z.boolean().default(false) })
  .transform((repository) => ({ defaultBranch: repository.default_branch, isPrivate: repository.private }));
export type Repository = z.infer<typeof Repository>;

const Entry = z.object({ name: z.string(), path: z.string(), type: z.string() });
const Content = z.union([
  z.array(Entry),
  z.object({ type: z.string().optional(), content: z.string().default(""), size: z.number().default(0) }),
]);

export interface Commit {
  sha: string;
  url: string;
  message: string;
  /** A login, or else the name in the commit. */
  author?: string;
  parents: string[];
}

const Commit = z
  .object({
    sha: z.string(),
    html_url: z.string().default(""),
    commit: z.object({ message: z.string(), author: z.object({ name: z.string().optional() }).nullish() }),
    author: z.object({ login: z.string().optional() }).nullish(),
    parents: z.array(z.object({ sha: z.string() })).default([]),
  })
  .transform(
    ({ sha, html_url, commit, author, parents }): Commit => ({
      sha,
      url: html_url,
      message: commit.message,
      author: author?.login ?? commit.author?.name,
      parents: parents.map((parent) => parent.sha),
    }),
  );

const Comparison = z
  .object({
    html_url: z.string().optional(),
    merge_base_commit: z.object({ sha: z.string() }).optional(),
    total_commits: z.number().optional(),
    commits: z.array(Commit),
    files: z.array(ChangedFile).default([]),
  })
  .transform(({ html_url, merge_base_commit, total_commits, commits, files }) => ({
    url: html_url,
    mergeBase: merge_base_commit?.sha,
    /** `commits` holds at most 250, oldest first. */
    commitCount: total_commits ?? commits.length,
    commits,
    files,
  }));
export type Comparison = z.infer<typeof Comparison>;

export async function getRepository(github: GitHub): Promise<Repository> {
  return parseReply(Repository, (await github.request("GET /repos/{owner}/{repo}")).data);
}

/** A file's text or a folder's entries, at `ref` or on the default branch. GitHub sends files of up to 1 MB this way. */
export async function getContent(github: GitHub, path: string, ref?: string) {
  // An address would resolve these, and leave the repository's contents for another route.
  if (path.split("/").some((part) => part === ".." || part === ".")) return undefined;
  const reply = await unlessMissing(github.request("GET /repos/{owner}/{repo}/contents/{path}", { path, ref }));
  if (!reply) return undefined;
  const content = parseReply(Content, reply.data);
  if (Array.isArray(content)) return { kind: "folder", entries: content } as const;
  if (content.content === "" && content.size > 0) throw new Error(`${path} is larger than 1 MB.`);
  return { kind: "file", text: decode(Buffer.from(content.content, "base64")).text } as const;
}

export async function compare(github: GitHub, base: string, head: string): Promise<Comparison> {
  const { data } = await github.request("GET /repos/{owner}/{repo}/compare/{basehead}", {
    basehead: `${base}...${head}`,
  });
  return parseReply(Comparison, data);
}

/** A commit and the line of its first parents, nearest first, as far as the last 100 commits show it. */
export async function listFirstParents(github: GitHub, sha: string): Promise<string[]> {
  const commits = await listAll(github, "GET /repos/{owner}/{repo}/commits", { item: Commit, sha, maxPages: 1 });
  const parents = new Map(commits.map((commit) => [commit.sha, commit.parents[0]]));
  const line = new Set([sha]);
  // A set's loop also visits what is added meanwhile.
  for (const child of line) line.add(parents.get(child) ?? child);
  return [...line];
}

export async function getBranchHead(github: GitHub, branch: string): Promise<string> {
  const { data } = await github.request("GET /repos/{owner}/{repo}/branches/{branch}", { branch });
  return parseReply(z.object({ commit: z.object({ sha: z.string() }) }), data).commit.sha;
}

/** The files of one commit, zipped. Every name starts with a folder named after the commit. */
export function downloadCommit(github: GitHub, ref: string) {
  return github.download("GET /repos/{owner}/{repo}/zipball/{ref}", { ref });
}
