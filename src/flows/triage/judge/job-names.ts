// Which jobs of two runs are one job under two names.
import type { Job } from "../../../github/jobs.ts";
import type { ChangedFile } from "../../../github/pulls.ts";
import { withoutMatrix } from "../failed-job.ts";
import { suiteOf } from "./sameness.ts";

const MATRIX = / \([^()]*\)/g;
const NAMED_SHARD = /\b(shard|split|chunk|partition)[ -]?\d+|\b\d+ ?(?:\/|of) ?\d+\b/gi;
const WHOLE_NUMBER = /(?<=\(|, )\d{1,3}(?=\)|, )/g;

/**
 * The name that all shards of one leg share, since a test moves between them whenever another is added. A bare number,
 * as in `test (3)`, is a shard's if the other `jobs` count from 0 or 1 in that place.
 */
export function withoutShard(jobName: string, jobs: { name: string }[]): string {
  const withoutNumber = jobName.replace(WHOLE_NUMBER, (value, at: number) => {
    const has = (index: number) =>
      jobs.some(({ name }) => name === `${jobName.slice(0, at)}${index}${jobName.slice(at + value.length)}`);
    return has(1) && (has(0) || has(2)) ? "#" : value;
  });
  return withoutNumber.replace(NAMED_SHARD, "$1#");
}

/** Whether no leg of that job is among `jobs`, not even a skipped one. */
export function isMissingFrom(jobs: Job[], jobName: string): boolean {
  return !jobs.some(({ name }) => withoutMatrix(name) === withoutMatrix(jobName));
}

/**
 * The jobs that were renamed between two runs. Their steps alone do not show it: a matrix of changed packages also loses
 * one job and gains a like one. So the workflows' diff, among `files`, must rename it too.
 */
export function renamesBetween(before: Job[], after: Job[], files: ChangedFile[]): { old: Job; now: Job }[] {
  const diff = files.flatMap(({ path, patch = "" }) =>
    path.startsWith(".github/workflows/") ? patch.split("\n") : [],
  );
  const added = after.filter(({ name }) => isMissingFrom(before, name));
  return before
    .filter(({ name }) => isMissingFrom(after, name))
    .flatMap((old) => {
      const [now, ...others] = added.filter((job) => doesTheSame(old, job) && isRenamedIn(diff, old.name, job.name));
      return now && others.length === 0 ? [{ old, now }] : [];
    });
}

/**
 * The legs that a later run lacks although they have not left the matrix, as when only some paths bring in Windows. A leg
 * has left it if a workflow was edited, or if another took its place. Shards come and go with the number of tests.
 */
export function leftOutLegs(before: Job[], after: Job[], files: ChangedFile[]): Job[] {
  if (files.length === 0 || files.some(({ path }) => path.startsWith(".github/"))) return [];
  const lacking = (jobs: Job[], others: Job[]) =>
    jobs.filter((job) => !others.some(({ name }) => withoutShard(name, jobs) === withoutShard(job.name, jobs)));
  const replaced = lacking(after, before).map(({ name }) => suiteOf(name));
  return lacking(before, after).filter(({ name }) => !replaced.includes(suiteOf(name)));
}

function doesTheSame(old: Job, now: Job): boolean {
  const [oldSteps = [], steps = []] = [old, now].map((job) =>
    job.steps.map(({ name }) => name.replace(/\d+/g, "")).filter((name) => !name.startsWith("Post ")),
  );
  const isSameLeg = old.name.match(MATRIX)?.join() === now.name.match(MATRIX)?.join();
  return isSameLeg && oldSteps.length > 0 && oldSteps.every((name) => steps.includes(name));
}

function isRenamedIn(diff: string[], from: string, to: string): boolean {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  const wordsOnLines = (start: RegExp) => wordsOf(diff.filter((line) => start.test(line)).join(" "));
  const [oldWords, words] = [wordsOf(withoutMatrix(from)), wordsOf(withoutMatrix(to))];
  const [removed, added, named] = [wordsOnLines(/^-/), wordsOnLines(/^\+/), wordsOnLines(/^\+\s+name:/)];
  const lost = oldWords.filter((word) => !words.includes(word));
  const gained = words.filter((word) => !oldWords.includes(word));
  // A job that was shown by its id loses no line when it is given a name.
  if (words.length > 0 && words.every((word) => named.includes(word))) return true;
  return (
    diff.length > 0 && lost.every((word) => removed.includes(word)) && gained.every((word) => added.includes(word))
  );
}
