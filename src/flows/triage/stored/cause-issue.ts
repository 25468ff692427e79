// What a cause's issue keeps.
import * as z from "zod";
import type { GitHub } from "../../../github/client.ts";
import { listOwnIssues, type OwnIssue } from "../../../github/issues.ts";
import type { PostKind } from "../../../github/marker.ts";
import type { Repository } from "../../../github/repository.ts";
import { Incident } from "../../incidents/state/status.ts";
import { Origin } from "../publish/origin.ts";
import { Remembered, ShownRun, StoredFact } from "./remembered.ts";

const Watched = z.object({
  workflowId: z.number(),
  job: z.string(),
  step: z.string().optional(),
  order: z.number(),
  passed: z.boolean(),
});
const Failing = z.object({ tool: z.string(), subject: z.string(), scope: z.string(), error: z.string() }).partial();

export const CauseState = z.object({
  incident: Incident,
  /** The newest run that failed this way, and when the issue came to show it. */
  run: ShownRun,
  shownAt: z.number(),
  cause: Remembered,
  isInfrastructure: z.boolean(),
  /** The jobs that must pass before it is over. */
  watched: z.array(Watched),
  /** What must be seen to pass where such a job fails for another cause: the first failures, and the commands of all. */
  failing: z.object({ failures: z.array(Failing), scopes: z.array(z.string()) }).optional(),
  /** What showed it to be a flake. */
  flake: StoredFact.optional(),
  /** From the run in which it began. */
  origin: Origin.optional(),
  /** The one that we last gave it. */
  title: z.string().optional(),
});
export type CauseState = z.infer<typeof CauseState>;
export type CauseIssue = OwnIssue<CauseState>;

export const CAUSE_ISSUE: PostKind<CauseState> = { name: "cause", state: CauseState };

export function listCauseIssues(github: GitHub): Promise<CauseIssue[]> {
  return listOwnIssues(github, CAUSE_ISSUE);
}

/** Another branch has issues of its own, since it is repaired at another time. */
export function issueKeyOf(fingerprint: string, branch: string, { defaultBranch }: Repository): string {
  return branch === defaultBranch ? fingerprint : `${branch}:${fingerprint}`;
}
