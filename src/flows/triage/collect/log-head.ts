import type { Source } from "../../../core/evidence/source.ts";
import type { JobLog } from "../judge/history.ts";

/** The runner's set-up and the checkout come early in a job. */
const MAX_LINES = 2000;

/** The checkout prints the subject of the merge commit that GitHub made for the run. */
export async function readLogHead(log: Source, sha?: string): Promise<Pick<JobLog, "builtOn" | "lacksSecrets">> {
  let secrets: string | undefined;
  const found = (builtOn?: string) => ({ builtOn, lacksSecrets: secrets === "None" || secrets === "Dependabot" });
  for await (const lines of log.read()) {
    for (const { number, text } of lines) {
      // Only the first counts, since the job's own steps could print another.
      secrets ??= text.match(/^Secret source: (\w+)$/)?.[1];
      const [, head, base] = text.match(/^HEAD is now at \w+ Merge (\w{40}) into (\w{40})$/) ?? [];
      if (head && head === (sha ?? head)) return found(base);
      if (number > MAX_LINES) return found();
    }
  }
  return found();
}
