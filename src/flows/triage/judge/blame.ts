// Which commit broke a branch.
import type { ChangedFile, MergedPull } from "../../../github/pulls.ts";
import type { Commit } from "../../../github/repository.ts";
import type { Run } from "../../../github/runs.ts";
import type { History, RunFailure } from "./history.ts";
import type { Judgement } from "./judgement.ts";
import { quarantineOf } from "./quarantine.ts";
import { onBase } from "./record.ts";
import { lastGreenRun } from "./relatives.ts";
import type { Result } from "./result.ts";
import { type Tie, tiesOf } from "./ties.ts";

/** A commit since the test was last seen without the failure. What was not read is absent. */
export interface Candidate {
  commit: Commit;
  files?: ChangedFile[];
  pull?: MergedPull;
  /** What became of the test in that pull request's last run. */
  inPull?: Result;
  /** That run already held another of the candidates, from which its failure may have come. */
  mayHaveInherited?: boolean;
}

export interface Suspect extends Candidate {
  score: number;
  reasons: string[];
}

/** A culprit cannot be named without the run in which it failed, and the one in which its parent passed. */
export type Blame =
  | { kind: "culprit"; culprit: Suspect; failed: Run; parentPassed: Run }
  | { kind: "suspects"; suspects: Suspect[]; outside: string[]; isOutsideLikelier?: boolean }
  | { kind: "nobody"; reason: string; outside: string[] };

interface LastWithout {
  run: Run;
  /** The test was seen to pass there, and is not known to fail by chance. */
  canConfirm: boolean;
}

interface Breakage {
  failure: RunFailure;
  run: Run;
  before: LastWithout;
  /** Oldest first. */
  candidates: Candidate[];
  /** What differs between the two runs and is in no commit, such as the runner's image. */
  outside: string[];
}

/** A tie of this weight is to the failure's own code or package. */
const CLOSE_TIE = 3;

/** The run after which the failure began. Undefined for one that no commit can have caused. */
export function lastRunWithout(history: History, failure: RunFailure, judgement: Judgement): LastWithout | undefined {
  const { verdict, isIntermittent, lastWithout: run = lastGreenRun(history) } = judgement;
  if (!run || isIntermittent || verdict === "flaky" || verdict === "infrastructure") return undefined;
  const base = onBase({ history, failure, missing: [], searches: [] });
  const hasPassed = base?.run === run && base.outcome === "passed";
  return { run, canConfirm: hasPassed && verdict === "new" && !quarantineOf(history.quarantines ?? [], failure) };
}

export function assignBlame({ failure, run, before, candidates, outside }: Breakage): Blame {
  if (before.run.sha === run.sha) return { kind: "nobody", reason: "This same commit passed before", outside };
  const suspects = rank(candidates, failure, run).filter(({ score }) => score > 0);
  const [first] = suspects;
  if (!first)
    return {
      kind: "nobody",
      reason: "The commits since it was last seen to pass change nothing, or only documents",
      outside,
    };
  if (first.score < CLOSE_TIE && outside.length > 0)
    return { kind: "suspects", suspects, outside, isOutsideLikelier: true };

  const head = candidates.find(({ commit }) => commit.sha === run.sha);
  const isConfirmed = before.canConfirm && head?.commit.parents[0] === before.run.sha;
  if (!head || !isConfirmed) return { kind: "suspects", suspects, outside };
  // A merge commit answers for the commits that it brought.
  return { kind: "culprit", culprit: { ...first, ...head }, failed: run, parentPassed: before.run };
}

/** The likeliest first. A merge commit is left out where the commits that it brought are there to be named. */
export function rank(candidates: Candidate[], failure: RunFailure, run: Run): Suspect[] {
  const plain = candidates.filter(({ commit }) => commit.parents.length < 2);
  return (plain.length > 0 ? plain : candidates)
    .map((candidate) => {
      const ofFiles = candidate.files ? tiesOf(candidate.files, failure, run) : [UNREAD];
      const ties = [...(ofFiles.length > 0 ? tieOfPull(candidate) : []), ...ofFiles];
      const score = ties.reduce((sum, { weight }) => sum + weight, 0);
      return {
        ...candidate,
        score: ofFiles.length > 0 ? Math.max(score, 0.1) : 0,
        reasons: ties.map(({ reason }) => reason),
      };
    })
    .sort((a, b) => b.score - a.score);
}

const UNREAD: Tie = { weight: 0.5, reason: "its files were not read" };

function tieOfPull({ inPull, mayHaveInherited }: Candidate): Tie[] {
  if (inPull?.outcome === "passed") return [{ weight: -8, reason: "the test passed in its pull request's own run" }];
  if (inPull?.outcome !== "same" && inPull?.outcome !== "alike") return [];
  return [{ weight: mayHaveInherited ? 0.5 : 20, reason: "its pull request's own run showed this failure" }];
}
