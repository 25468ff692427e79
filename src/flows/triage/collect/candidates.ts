// Reads the commits that may have broken a branch, the likeliest first, for as long as there are requests to spend.
import type { ChangedFile, MergedPull } from "../../../github/pulls.ts";
import type { Commit, Comparison } from "../../../github/repository.ts";
import { isPullRun } from "../../../github/runs.ts";
import { type Candidate, rank } from "../judge/blame.ts";
import { type History, type Inquiry, keyOf, type RunFailure } from "../judge/history.ts";
import { builtOnOf } from "../judge/record.ts";
import { failedAlike, resultIn } from "../judge/result.ts";
import { tiesOf } from "../judge/ties.ts";
import type { Reader } from "./complete-history.ts";

/** With more commits than this, those that changed the failure's files are found through the files' histories. */
const MAX_COMMITS_READ = 14;
const MAX_FILE_HISTORIES = 4;
const MAX_PULLS_READ = 5;

/** Each gives undefined for what is not to be had. */
export interface CommitReader extends Reader {
  filesOf(sha: string): Promise<ChangedFile[] | undefined>;
  /** The commits that changed a file. */
  historyOf(path: string): Promise<string[] | undefined>;
  pullOf(sha: string): Promise<MergedPull | undefined>;
}

export async function readCandidates(
  { history, failure }: { history: History; failure: RunFailure },
  { commits, files }: Pick<Comparison, "commits" | "files">,
  reader: CommitReader,
): Promise<Candidate[]> {
  const { run } = history;
  const candidates: Candidate[] = commits.map((commit) => ({ commit }));
  const plain = candidates.filter(({ commit }) => commit.parents.length < 2);
  if (candidates.length === 1 && candidates[0]) candidates[0].files = files;
  else if (plain.length <= MAX_COMMITS_READ) {
    for (const one of plain) if (reader.hasRequestsLeft()) one.files = await reader.filesOf(one.commit.sha);
  } else {
    const weightOf = (file: ChangedFile) => tiesOf([file], failure, run)[0]?.weight ?? 0;
    const closest = files.filter((file) => weightOf(file) > 0).sort((a, b) => weightOf(b) - weightOf(a));
    for (const file of closest.slice(0, MAX_FILE_HISTORIES)) {
      const shas = reader.hasRequestsLeft() ? await reader.historyOf(file.path) : [];
      for (const one of plain) if (shas?.includes(one.commit.sha)) one.files = [...(one.files ?? []), file];
    }
  }

  const likeliest = rank(candidates, failure, run).filter(({ score }) => score > 0);
  const head = commits.filter(({ sha, parents }) => sha === run.sha && parents.length > 1);
  for (const commit of [...head, ...likeliest.slice(0, MAX_PULLS_READ).map((suspect) => suspect.commit)]) {
    const candidate = candidates.find((one) => one.commit === commit);
    if (!candidate || !reader.hasRequestsLeft()) break;
    candidate.pull = await reader.pullOf(commit.sha);
    // With one suspect, its pull request's run could change nothing.
    if (likeliest.length > 1)
      Object.assign(candidate, await readPullRun({ history, failure }, candidate, commits, reader));
  }
  return candidates;
}

async function readPullRun(
  about: Pick<Inquiry, "history" | "failure">,
  { pull }: Candidate,
  commits: Commit[],
  reader: Reader,
): Promise<Pick<Candidate, "inPull" | "mayHaveInherited">> {
  const { history } = about;
  // GitHub stops listing a run's pull request once that is merged, but its head still names the run.
  const run = history.runs.find((one) => isPullRun(one) && one.sha === pull?.headSha);
  while (run) {
    const inquiry: Inquiry = { ...about, missing: [], searches: [] };
    const inPull = resultIn(inquiry, run);
    const builtOn = failedAlike(inPull) ? builtOnOf(inquiry, inPull) : undefined;
    const [next] = inquiry.missing;
    if (!next) return { inPull, mayHaveInherited: commits.some(({ sha }) => sha === builtOn) };
    if (!reader.hasRequestsLeft()) break;
    history.answers.set(keyOf(next), await reader.read(next));
  }
  return {};
}
