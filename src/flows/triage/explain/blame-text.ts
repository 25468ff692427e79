import { oneLine } from "../../../core/report/inert.ts";
import { count, shortSha } from "../../../core/report/phrases.ts";
import type { Fact } from "../../../core/report/report.ts";
import { linkToRun } from "../../../github/runs.ts";
import type { Blame, Suspect } from "../judge/blame.ts";

const MAX_SUSPECTS = 5;

/** A sentence for each commit that is named, the likeliest first, and then for what changed outside the repository. */
export function factsOfBlame(blame: Blame): Fact[] {
  if (blame.kind === "culprit") {
    const { text, links = [] } = factOf(blame.culprit, "Culprit");
    const seen = [
      { ...linkToRun(blame.failed), text: "failed" },
      { ...linkToRun(blame.parentPassed), text: "parent passed" },
    ];
    return [{ text: `${text}. It failed, and its parent passed`, links: [...links, ...seen] }];
  }
  const outside = blame.outside.map((text) => ({ text }));
  if (blame.kind === "nobody") {
    const guess = outside.length > 0 ? "" : ". A dependency or a service may have moved, or the test fails by chance";
    return [{ text: `No commit is to blame. ${blame.reason}${guess}` }, ...outside];
  }
  const more = blame.suspects.length - MAX_SUSPECTS;
  const commits = [
    ...blame.suspects.slice(0, MAX_SUSPECTS).map((suspect) => factOf(suspect, "Suspect")),
    ...(more > 0 ? [{ text: `And ${count(more, "less likely commit")}` }] : []),
  ];
  if (!blame.isOutsideLikelier) return [...commits, ...outside];
  return [
    { text: "Perhaps no commit is to blame: none is close to this failure, and the runner has changed" },
    ...outside,
    ...commits,
  ];
}

/** An author is named with no @, so that nobody is notified of a suspicion. */
function factOf({ commit, pull, reasons }: Suspect, word: string): Fact {
  const { sha, url, message, author } = commit;
  const subject = oneLine(message.split("\n", 1)[0] ?? "", 100);
  return {
    text: `${word} "${subject}"${author ? ` by ${oneLine(author, 60)}` : ""}: ${reasons.join("; ")}`,
    links: [{ text: shortSha(sha), url }, ...(pull ? [{ text: `#${pull.number}`, url: pull.url }] : [])],
  };
}
