import type { Source } from "../../../core/evidence/source.ts";
import type { GitHub } from "../../../github/client.ts";
import type { Pull } from "../../../github/pulls.ts";
import { compare } from "../../../github/repository.ts";
import type { Run } from "../../../github/runs.ts";
import { queueEntryOf } from "./destination.ts";

/** A checkout comes early in a job. */
const MAX_LINES = 2000;

/** The commit of the base that a pull request's run tested it on. `log` is that of one of its jobs. */
export async function builtOn(github: GitHub, run: Run, pull: Pull, log?: Source): Promise<string | undefined> {
  const queued = queueEntryOf(run);
  if (queued) return queued.builtOn;
  if (run.event.startsWith("pull_request")) return (log && (await mergedInto(run, log))) ?? pull.base.sha;
  // A push tests the branch by itself.
  const comparison = await compare(github, pull.base.sha, run.sha).catch(() => undefined);
  return comparison?.mergeBase ?? pull.base.sha;
}

/** The checkout prints the subject of the merge commit that GitHub made for the run. */
async function mergedInto({ sha }: Run, log: Source): Promise<string | undefined> {
  for await (const lines of log.read()) {
    for (const { number, text } of lines) {
      const [, head, base] = text.match(/^HEAD is now at \w+ Merge (\w{40}) into (\w{40})$/) ?? [];
      if (head === sha) return base;
      if (number > MAX_LINES) return undefined;
    }
  }
  return undefined;
}
