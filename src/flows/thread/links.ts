import { linkReferences, referencesIn } from "../../core/report/inert.ts";
import type { Quote, Report } from "../../core/report/report.ts";
import type { GitHub } from "../../github/client.ts";
import { getIssue, type Issue } from "../../github/issues.ts";
import { isBeside } from "./issue-tools.ts";

const MAX_LINKS = 10;

/** Makes a link of each `#12` in an inert reply that is an issue or a pull request of the thread's own repository. */
export async function linkIssues(github: GitHub, thread: Issue, markdown: string): Promise<string> {
  const numbers = [...new Set(referencesIn(markdown))].slice(0, MAX_LINKS);
  // What cannot be looked up stays plain text.
  const issues = await Promise.all(numbers.map((number) => getIssue(github, number).catch(() => undefined)));
  const urls = new Map(
    issues.flatMap((issue) => (issue && isBeside(issue, thread) ? [[issue.number, issue.url]] : [])),
  );
  return linkReferences(markdown, urls);
}

/** Points each quote of a file at its own lines. */
export function withPermalinks(report: Report): Report {
  const anchored = (quote: Quote) => {
    const { url, line, endLine } = quote;
    if (!url || !/\/blob\/[\da-f]{40}\//.test(url)) return quote;
    // GitHub shows Markdown as a page, which has no lines.
    return {
      ...quote,
      url: `${url}${/\.md$/i.test(url) ? "?plain=1" : ""}#L${line}${endLine > line ? `-L${endLine}` : ""}`,
    };
  };
  return {
    ...report,
    findings: report.findings.map((finding) => ({ ...finding, evidence: finding.evidence.map(anchored) })),
  };
}
