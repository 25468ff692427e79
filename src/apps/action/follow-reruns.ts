import { setTimeout as sleep } from "node:timers/promises";
import { announce, orWarn } from "../../core/run/context.ts";
import { leaveRerun } from "../../flows/thread/claim-results.ts";
import { getRun } from "../../github/runs.ts";
import type { Invocation, Result } from "./invocation.ts";
import { answerRun } from "./workflow-run.ts";

const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 30_000;

/**
 * GitHub sends no event for a rerun that GITHUB_TOKEN started, so the job that started it waits for its end and answers
 * as it would have answered the event. The wait is billed, hence its limit.
 */
export async function followReruns(invocation: Invocation, result: Result): Promise<Result> {
  const { context, github, rerunWaitMs } = invocation;
  const deadline = performance.now() + rerunWaitMs;
  const waiting = new Set(github.reruns);
  const reports = [result.report];
  announce(context, "Waiting for the rerun to end");
  for (let pause = FIRST_PAUSE_MS; waiting.size > 0; pause = Math.min(1.5 * pause, MAX_PAUSE_MS)) {
    await sleep(Math.max(0, Math.min(pause, deadline - performance.now())), undefined, { signal: context.signal });
    const isLast = performance.now() >= deadline;
    for (const rerun of waiting) {
      const run = await orWarn(context, "The rerun", getRun(github, rerun.runId));
      // For a moment GitHub may still show the attempt that failed.
      const hasEnded = run?.conclusion && run.attempt > rerun.attempt;
      if (hasEnded || isLast) waiting.delete(rerun);
      if (hasEnded) reports.push((await answerRun(invocation, run)).report);
      else if (isLast && run) {
        context.warnings.add(`The rerun of ${run.name} outlasted the rerun-wait input, so its result was not read.`);
        await leaveRerun({ github, repository: await invocation.repository(), run });
      }
    }
  }
  const report = reports.find(({ outcome }) => outcome === "failed") ?? result.report;
  return { ...result, report: { ...report, warnings: [...context.warnings].map(context.redact) } };
}
