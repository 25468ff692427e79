import * as z from "zod";
import { type GitHub, parseReply } from "./client.ts";
import { Run, withWorkflowNames } from "./runs.ts";

/** The latest attempt of each run made since `since`. Pages are unfiltered, because a filter caps the list at 1,000. */
export async function listRunsSince(
  github: GitHub,
  { since, maxRuns }: { since: number; maxRuns: number },
): Promise<{ runs: Run[]; isComplete: boolean }> {
  const pages = github.pages("GET /repos/{owner}/{repo}/actions/runs");
  // A run that starts meanwhile pushes another onto the next page, where it comes a second time.
  const runs = new Map<number, Run>();
  const named = () => withWorkflowNames(github, [...runs.values()]);
  for await (const data of pages) {
    const page = parseReply(z.array(Run), data);
    const recent = page.filter((run) => run.createdAt >= since);
    for (const run of recent) runs.set(run.id, run);
    if (recent.length < page.length) break;
    if (runs.size >= maxRuns) return { runs: await named(), isComplete: false };
  }
  return { runs: await named(), isComplete: true };
}

/** Unlike `getRun`, it spends no request on the workflow's name. */
export async function getAttempt(github: GitHub, latest: Run, attempt: number): Promise<Run> {
  const { data } = await github.request("GET /repos/{owner}/{repo}/actions/runs/{run_id}/attempts/{attempt_number}", {
    run_id: latest.id,
    attempt_number: attempt,
  });
  return { ...parseReply(Run, data), name: latest.name };
}
