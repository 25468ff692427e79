import { orWarn, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { type Issue, listIssues } from "../../github/issues.ts";
import { searchIssues } from "../../github/search.ts";
import { withoutHtmlComments } from "./post-text.ts";

/** An issue, how much of the wanted text it shares (from 0 to 1), and the rarest words that it shares. */
export interface Likeness {
  issue: Issue;
  score: number;
  words: string[];
}

const RECENT_PAGES = 5;
const MAX_TEXT_CHARS = 6000;
const TITLE_WEIGHT = 2;
const COMMON_WORDS = new Set(
  `the and for with this that when from not are was were has have had but you your can will does did get gets got its our
  after before what which how why there then than into any all some just also been should would could issue bug error please
  is it in on to of an as at be by do if or so we my me no up file line most recent call last traceback`.split(/\s+/),
);

export type IssueSearch = (text: string) => Promise<Likeness[]>;

/** Searches the issues and pull requests that changed last. GitHub's own search, which lags, adds older ones. */
export function issueSearch(context: RunContext, github: GitHub): IssueSearch {
  let listing: Promise<Issue[]> | undefined;
  return async (text) => {
    listing ??= listIssues(github, { state: "all", sort: "updated", maxPages: RECENT_PAGES });
    const recent = await listing;
    const words = [...wordsOf(text.split("\n")[0] ?? "")].sort((a, b) => b.length - a.length);
    const hasOlder = recent.length >= RECENT_PAGES * 100 && words.length > 0;
    const older = hasOlder ? await orWarn(context, "Older issues", searchIssues(github, words)) : [];
    return rankByLikeness(text, [...new Map([...recent, ...(older ?? [])].map((one) => [one.number, one])).values()]);
  };
}

/** Best first, by the cosine of their words. A word counts for more in a title, and for less the more issues hold it. */
function rankByLikeness(text: string, issues: Issue[]): Likeness[] {
  const documents = issues.map((issue) => ({ issue, counts: countsOf(`${issue.title}\n${issue.body}`) }));
  const holders = new Map<string, number>();
  for (const word of documents.flatMap(({ counts }) => [...counts.keys()]))
    holders.set(word, (holders.get(word) ?? 0) + 1);
  const rarityOf = (word: string) => Math.log(1 + (issues.length + 1) / (holders.get(word) ?? 1));
  const lengthOf = (counts: Map<string, number>) =>
    Math.hypot(...[...counts].map(([word, count]) => count * rarityOf(word)));
  const wanted = countsOf(text);
  const wantedLength = lengthOf(wanted);
  return documents
    .flatMap(({ issue, counts }) => {
      const weightOf = (word: string) => (wanted.get(word) ?? 0) * (counts.get(word) ?? 0) * rarityOf(word) ** 2;
      const words = [...wanted.keys()].filter((word) => counts.has(word)).sort((a, b) => weightOf(b) - weightOf(a));
      const product = words.reduce((sum, word) => sum + weightOf(word), 0);
      return words.length > 0 ? [{ issue, words, score: product / (wantedLength * lengthOf(counts)) }] : [];
    })
    .sort((a, b) => b.score - a.score);
}

/** The first line is a title. */
function countsOf(text: string): Map<string, number> {
  const [title = "", ...lines] = withoutHtmlComments(text).slice(0, MAX_TEXT_CHARS).split("\n");
  // A template's headings are the same in every report.
  const body = lines.filter((line) => !/^#{1,4} /.test(line)).join("\n");
  return new Map([
    ...[...wordsOf(body)].map((word) => [word, 1] as const),
    ...[...wordsOf(title)].map((word) => [word, TITLE_WEIGHT] as const),
  ]);
}

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

function wordsOf(text: string): Set<string> {
  const runs =
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\d_]+/gu) ?? [];
  // Some scripts put no space between words.
  const words = runs.flatMap((run) =>
    /^\w+$/.test(run) ? run : [...segmenter.segment(run)].map(({ segment }) => segment),
  );
  return new Set(
    words
      .filter((word) => word.length > 1 && !/^\d{1,2}$/.test(word) && !COMMON_WORDS.has(word))
      .map((word) => word.replace(/(?<=[a-z]{2}(?:sh|ch|x))es$|(?<=[a-z]{2}[^s])s$/, "")),
  );
}
