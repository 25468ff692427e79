import { textPromptSource } from "../../core/evidence/prompt-source.ts";
import { filesNamedIn } from "../../core/named-files.ts";
import { codeSpan, inertMarkdown, markdownLink, oneLine, visible } from "../../core/report/inert.ts";
import { paragraphs, renderMarkdown } from "../../core/report/markdown.ts";
import type { Report } from "../../core/report/report.ts";
import { buildReport, orWarn, type RunContext } from "../../core/run/context.ts";
import { listPaths } from "../../github/history.ts";
import { getBranchHead } from "../../github/repository.ts";
import { encodePath, homeOf, listIssuesFound, stateOf } from "./issue-tools.ts";
import { issueSearch, type Likeness } from "./like-issues.ts";
import { withoutHtmlComments } from "./post-text.ts";
import { answerQuestion, type Thread } from "./question.ts";

const MAX_LIKE = 5;
const MAX_PLACES = 8;
/** Below this, or with one word in common, two reports share little more than a language. */
const MIN_LIKENESS = 0.15;
const ERROR = /(?:Error|Exception|panic): .{15,100}/g;

const REQUEST =
  "Triage the bug report that opens this thread. Read the code that it points to, and any issue that seems like it. " +
  "Then answer in four short paragraphs, which start with these words. Concerns: the feature and the fault. " +
  "Where: the file and function, and what in them could cause it. Missing: what the report lacks to reproduce it, " +
  "such as a version, steps or the expected result; or nothing. Like it: the issues that describe the same fault, as #12; or none.";

/** What an issue that someone wrote is about. Code finds its files and the issues like it, and a model adds the rest. */
export async function triageBugReport(context: RunContext, thread: Thread): Promise<{ report: Report; text: string }> {
  const { github, repository, issue } = thread;
  const text = context.redact(visible(`${issue.title}\n${withoutHtmlComments(issue.body)}`));
  const sha = await getBranchHead(github, repository.defaultBranch);
  const search = issueSearch(context, github);
  const [paths, found] = await Promise.all([
    orWarn(context, "The repository's files", listPaths(github, sha)),
    orWarn(context, "Other issues", search(text)),
  ]);
  const named = filesNamedIn(text, paths ?? []).filter(
    (place, _, all) => place.line > 0 || !all.some((other) => other.path === place.path && other.line > 0),
  );
  const places = [
    ...new Map(named.map((place) => [`${place.path}${place.line ? `:${place.line}` : ""}`, place])),
  ].slice(0, MAX_PLACES);
  // A pasted trace is mostly words that no other report has, which would outweigh the very same error.
  const errors = text.match(ERROR) ?? [];
  const sharesError = ({ issue: other }: Likeness) =>
    errors.some((error) => `${other.title}\n${other.body}`.includes(error.trim()));
  const like = (found ?? [])
    .filter((one) => one.issue.number !== issue.number)
    .filter((one) => sharesError(one) || (one.score >= MIN_LIKENESS && one.words.length > 1))
    .sort((a, b) => Number(sharesError(b)) - Number(sharesError(a)))
    .slice(0, MAX_LIKE);

  const placeLines = places.map(
    ([name, { path, line }]) =>
      `- ${markdownLink(name, `${homeOf(issue)}/blob/${sha}/${encodePath(path)}${line ? `#L${line}` : ""}`)}`,
  );
  const likeLines = like.map(({ issue: other, words }) => {
    const shared = words.slice(0, 4).map((word) => codeSpan(oneLine(word, 40)));
    const title = inertMarkdown(oneLine(context.redact(other.title), 120));
    return `- [#${other.number}](${other.url}) ${title} (${stateOf(other)}), which shares ${shared.join(", ")}`;
  });
  const notes = [
    paths &&
      (places.length > 0
        ? paragraphs(["**Files that it names,** as they are now", placeLines.join("\n")])
        : "It names no file of this repository."),
    found &&
      (like.length > 0
        ? paragraphs(["**Issues like it,** by their words", likeLines.join("\n")])
        : "No other issue was found with much the same words."),
  ].filter((note) => note !== undefined);

  const sources = [
    textPromptSource("issues with like words", context.redact(listIssuesFound(like)) || "None was found."),
    textPromptSource("files that the report names", places.map(([name]) => name).join("\n") || "None."),
  ];
  const title = "Triage of this report";
  const answer =
    "absent" in context.models
      ? buildReport(context, { outcome: "failed", title, reason: `No explanation: ${context.models.absent}.` })
      : await answerQuestion(context, thread, { request: REQUEST, sources, search });
  const report = {
    ...answer,
    title,
    outcome: answer.outcome === "failed" ? ("evidence-only" as const) : answer.outcome,
  };
  return { report, text: renderMarkdown(report, notes) };
}
