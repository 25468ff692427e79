// How one event's requests are shared out. Each step stops early enough to leave the later ones what they need.
import type { GitHub } from "../../../github/client.ts";

/** For one event, with its writes and its retries. The token has 1,000 an hour. */
export const MAX_REQUESTS = 70;

export const NEEDS = {
  /** For each pull request that is answered: our earlier posts, the runs, the files, the base's log, and the post. */
  answer: 20,
  /** The list of artifacts, and three of them. */
  testReports: 4,
  /** One comment or one issue, with what goes along with it. */
  post: 12,
  furtherIssue: 4,
  /** The proposal and the standing rerun, which end a post. */
  followUp: 4,
};

/** Runs `work`, whose requests are refused once only `reserve` are left. */
export function leaving<Result>(github: GitHub, reserve: number, work: () => Promise<Result>): Promise<Result> {
  return github.within(github.requestsLeft - reserve, work);
}
