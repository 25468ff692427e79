import type { FailedJob } from "../failed-job.ts";

const EXCERPT_CHARS = 50_000;

/** A runner gave up at a failure, or a compiler at an error that keeps it from looking for others. */
const GAVE_UP =
  /stopping after \d+ failure|\s--(?:bail|exitfirst|maxfail|max-failures|fail-?fast|stop-on-failure)\b|\s-failfast\b|\b(?:pytest|playwright test)\b.{0,200}\s-x\b|Testing stopped early|^panic: |\berror TS1\d{3}:|prevented further checking|Segmentation fault|Fatal Python error|out of memory|exit code 1[2-9]\d\b/m;
/** A build ran no further packages after the one that failed. */
const LEFT_PACKAGES =
  /to rerun pass `|resume the build with|ERR_PNPM_RECURSIVE_\w+_FIRST_FAIL|run failed: command|Execution failed for task|lerna ERR!|Tasks not run because/;

/** Whether a job may have ended before it came to the file at `path`. Then a failure's absence proves nothing. */
export function mayHaveStoppedBefore(path: string | undefined, { analysis }: FailedJob): boolean {
  const said = [analysis.failedStep ?? "", ...analysis.excerpt(EXCERPT_CHARS).map(({ text }) => text)].join("\n");
  const hasReachedFile = path !== undefined && analysis.failures.some(({ place }) => place?.path === path);
  return GAVE_UP.test(said) || (LEFT_PACKAGES.test(said) && !hasReachedFile);
}
