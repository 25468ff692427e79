import * as z from "zod";
import { readPage } from "../../agent/reading-tools.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { textSource } from "../../core/evidence/source.ts";
import { oneLine, visible } from "../../core/report/inert.ts";
import { shortSha, someOf } from "../../core/report/phrases.ts";
import type { RunContext } from "../../core/run/context.ts";
import { type GitHub, unlessMissing } from "../../github/client.ts";
import { listComments } from "../../github/comments.ts";
import { listCommitFiles, listFileHistory } from "../../github/history.ts";
import { getIssue, type Issue } from "../../github/issues.ts";
import type { Post } from "../../github/posts.ts";
import { getPull, listPullFiles } from "../../github/pulls.ts";
import { isSecret } from "../../playbook/guard/secret-files.ts";
import type { IssueSearch, Likeness } from "./like-issues.ts";
import { transcribe, withoutHtmlComments } from "./post-text.ts";

const MAX_FOUND = 10;
const MAX_COMMITS = 20;

/** A model may write it as people do, with a `#`. */
const IssueNumber = z.preprocess((given) => String(given).replace(/^#/, ""), z.coerce.number().int().positive());

interface Reach {
  github: GitHub;
  /** The thread of the request, and the request. */
  issue: Issue;
  comment: Post;
  sha: string;
  search: IssueSearch;
}

/** What a maintainer would look up. All of it comes back as sources, which are untrusted and can be quoted. */
export function issueTools(context: RunContext, { github, issue: own, comment, sha, search }: Reach): Tool[] {
  const page = (name: string, text: string, url?: string, line = 1) =>
    readPage(textSource(name, context.redact(visible(text)), url), line);
  return [
    defineTool({
      name: "read_issue",
      description: "Read an issue or a pull request of this repository, with its comments, on from a line",
      parameters: z.object({ number: IssueNumber, line: z.coerce.number().default(1) }),
      async run({ number, line }) {
        if (number === own.number) return { note: "That is this thread, which you have been shown." };
        const issue = await unlessMissing(getIssue(github, number));
        // GitHub redirects to an issue that was moved to another repository.
        if (!issue || !isBeside(issue, own)) return { note: "This repository has no such issue or pull request." };
        // As in the thread itself, nobody may add to a request once it is made.
        const comments = (await listComments(github, number)).filter(({ updatedAt }) => updatedAt <= comment.createdAt);
        const files = issue.isPull ? await listPullFiles(github, await getPull(github, number)) : [];
        const paths = files.map(({ path }) => path);
        const lines = [
          headingOf(issue),
          ...(paths.length > 0 ? [`It changes ${someOf(paths, 30)}`] : []),
          ...[issue, ...comments].map((post) => transcribe(context, post)),
        ];
        return page(`${issue.isPull ? "pull request" : "issue"} ${number}`, lines.join("\n"), issue.url, line);
      },
    }),
    defineTool({
      name: "search_issues",
      description:
        "Find this repository's issues and pull requests, open or closed, by the words of their title and text",
      parameters: z.object({ text: z.coerce.string().min(1).max(500).describe("A few telling words") }),
      async run({ text }) {
        const found = (await search(text)).filter(({ issue }) => issue.number !== own.number).slice(0, MAX_FOUND);
        return found.length > 0
          ? page(`issues with "${oneLine(text, 60)}"`, listIssuesFound(found))
          : { note: "None has those words." };
      },
    }),
    defineTool({
      name: "file_history",
      description: "List the last commits that changed a file or a folder; or show what one of them changed in it",
      parameters: z.object({
        path: z.string().min(1),
        commit: z
          .string()
          .regex(/^[\da-f]{7,40}$/)
          .optional(),
      }),
      async run({ path: given, commit }) {
        const path = given.replace(/^\.?\/+|\/$/g, "");
        if (commit) {
          const files = (await listCommitFiles(github, commit)).filter(
            (file) => `${file.path}/`.startsWith(`${path}/`) && !isSecret(file.path),
          );
          const diff = files.map((file) => `--- ${file.path} (${file.status})\n${file.patch ?? ""}`).join("\n");
          return page(`${path} in commit ${shortSha(commit)}`, diff, `${homeOf(own)}/commit/${commit}`);
        }
        const commits = await listFileHistory(github, { path, sha, limit: MAX_COMMITS });
        const lines = commits.map(
          (one) => `${shortSha(one.sha)} ${one.date?.slice(0, 10)} ${one.author}: ${oneLine(one.message, 200)}`,
        );
        return page(`history of ${path}`, lines.join("\n"), `${homeOf(own)}/commits/${sha}/${encodePath(path)}`);
      },
    }),
  ];
}

export function listIssuesFound(found: Likeness[]): string {
  return found.map(({ issue }) => `${headingOf(issue)}: ${oneLine(withoutHtmlComments(issue.body), 200)}`).join("\n");
}

export function stateOf({ isPull, isOpen, isDismissed }: Issue): string {
  return `${isOpen ? "open" : isDismissed ? "not planned" : "closed"}${isPull ? " pull request" : ""}`;
}

/** The repository's address on the web. */
export function homeOf({ url }: Issue): string {
  return url.replace(/\/(?:issues|pull)\/\d+$/, "");
}

export function isBeside(issue: Issue, own: Issue): boolean {
  return homeOf(issue) === homeOf(own);
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

function headingOf(issue: Issue): string {
  return `#${issue.number} (${[stateOf(issue), ...issue.labels].join(", ")}) ${oneLine(issue.title, 200)}`;
}
