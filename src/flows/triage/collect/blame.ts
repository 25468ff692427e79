// Reads from GitHub what it takes to say who broke a branch.
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import { listCommitFiles, listFileHistory } from "../../../github/history.ts";
import { findMergedPull } from "../../../github/pulls.ts";
import type { Case } from "../case.ts";
import type { Cause } from "../cause.ts";
import { assignBlame, type Blame, lastRunWithout } from "../judge/blame.ts";
import type { History } from "../judge/history.ts";
import { type CommitReader, readCandidates } from "./candidates.ts";
import { readForHistory } from "./history.ts";

/** For the model's tools, which come after. */
const RESERVED_REQUESTS = 4;

/** Gives a function that blames one cause. `outside` says what has changed on the runner since the last green run. */
export function blamer(context: RunContext, of: Case, history: History) {
  const reader = commitReader(context, of);
  return async (cause: Cause, outside: string[]): Promise<Blame | undefined> => {
    const { run } = history;
    const [failure] = cause.failures;
    const before = lastRunWithout(history, failure, cause.judgement);
    if (!before) return undefined;
    const comparison = before.run.sha === run.sha ? undefined : await of.compare(before.run.sha, run.sha);
    // After a forced push, the older commit may not lie behind this one at all.
    if (comparison?.commits.length === 0) return undefined;
    const candidates = comparison ? await readCandidates({ history, failure }, comparison, reader) : [];
    return assignBlame({ failure, run, before, candidates, outside });
  };
}

/** The causes of one run mostly ask about the same commits, so each answer is kept. */
function commitReader(context: RunContext, of: Case): CommitReader {
  const { github, run } = of;
  function once<Value>(read: (key: string) => Promise<Value>) {
    const asked = new Map<string, Promise<Value | undefined>>();
    return (key: string) => {
      const answer = asked.get(key) ?? orWarn(context, "The suspect commits", read(key));
      asked.set(key, answer);
      return answer;
    };
  }
  return {
    filesOf: once((sha) => listCommitFiles(github, sha)),
    historyOf: once(async (path) =>
      (await listFileHistory(github, { path, sha: run.sha, limit: 100 })).map(({ sha }) => sha),
    ),
    pullOf: once((sha) => findMergedPull(github, sha)),
    read: (read) => orWarn(context, "The suspect commits", readForHistory(context, of, read)),
    hasRequestsLeft: () => github.requestsLeft > RESERVED_REQUESTS,
  };
}
