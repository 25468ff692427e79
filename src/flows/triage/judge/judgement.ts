import { shortSha } from "../../../core/report/phrases.ts";
import type { Fact, Link, Verdict } from "../../../core/report/report.ts";
import { isPullRun, linkToAttempt, linkToRun, type Run } from "../../../github/runs.ts";
import type { Result } from "./result.ts";

/** Any verdict but `unknown` comes with what was seen. */
export type Judgement = ({ verdict: Verdict; basis: Fact } | { verdict: "unknown"; basis?: Fact }) & {
  /** The results in other runs that it rests on. */
  seen?: Result[];
  /** The next step, where the usual one for this verdict would not help. */
  advice?: string;
  /** The attempt before this one failed in the same way, so another rerun is no advice. */
  isRepeated?: boolean;
  /** It is flaky because this very commit has passed too, and not only by its past. */
  isProven?: boolean;
  /** It counts as flaky on a maintainer's word. */
  isQuarantined?: boolean;
  /** The test has passed on the base since. */
  isRepaired?: boolean;
  /** It comes and goes, so no commit is a suspect. */
  isIntermittent?: boolean;
  /** The base's last run in which the test gave another result than this failure. The culprit came after it. */
  lastWithout?: Run;
};

export function because(verdict: Verdict, text: string, ...seen: Result[]): Judgement {
  return { verdict, basis: { text, links: seen.flatMap(({ run }) => linksTo(run)) }, seen };
}

export function isExcuse(verdict: Verdict): boolean {
  return verdict !== "new" && verdict !== "unknown";
}

/** Such as "main at 1234567". */
export function where({ run }: Result): string {
  const [pull] = isPullRun(run) ? run.pulls : [];
  const branch = run.event === "merge_group" ? "the merge queue" : run.branch;
  return `${pull ? `pull request ${pull} (${branch})` : branch} at ${shortSha(run.sha)}`;
}

function linksTo(run: Run): Link[] {
  const pulls = isPullRun(run) ? run.pulls.slice(0, 1) : [];
  return [
    run.attempt > 1 ? linkToAttempt(run) : linkToRun(run),
    ...pulls.map((pull) => ({ text: `#${pull}`, url: run.url.replace(/\/actions\/runs\/.*/, `/pull/${pull}`) })),
  ];
}
