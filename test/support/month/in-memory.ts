import { readCandidates } from "../../../src/flows/triage/collect/candidates.ts";
import { assignBlame, lastRunWithout } from "../../../src/flows/triage/judge/blame.ts";
import { wasSeenToPass } from "../../../src/flows/triage/judge/gone.ts";
import { answerMerge } from "../../../src/flows/triage/judge/merge.ts";
import { storedOf } from "../../../src/flows/triage/judge/sameness.ts";
import { createHistory } from "../history.ts";

/** The month's repository as plain data, with the pure core in place of the Action. */
export function inMemorySite() {
  const [parents, filesOf] = [new Map(), new Map()];
  const lineOf = (sha) => (sha ? [sha, ...lineOf(parents.get(sha))] : []);
  const tips = new Map();
  function filesBetween(from, to) {
    const old = new Set(lineOf(tips.get(from) ?? from));
    return lineOf(to).flatMap((sha) => (old.has(sha) ? [] : filesOf.get(sha)));
  }
  const history = createHistory({ parents, filesBetween });
  const bases = [];
  const flakes = [];
  const pullOf = new Map();
  let [issues, last] = [[], undefined];

  async function blame({ failure, ...judgement }, { history, reader }) {
    const before = lastRunWithout(history, failure, judgement);
    if (!before) return {};
    const old = new Set(lineOf(before.run.sha));
    const shas = lineOf(history.run.sha).filter((sha) => !old.has(sha));
    const changed = (paths) => paths.map((path) => ({ path }));
    const comparison = {
      commits: shas.toReversed().map((sha) => ({ sha, parents: [parents.get(sha)] })),
      files: changed(filesBetween(before.run.sha, history.run.sha)),
    };
    const candidates = await readCandidates({ history, failure }, comparison, {
      ...reader,
      filesOf: (sha) => changed(filesOf.get(sha)),
      historyOf: (path) => shas.filter((sha) => filesOf.get(sha).includes(path)),
      pullOf: (sha) => pullOf.get(sha),
    });
    const { culprit, suspects } = assignBlame({ failure, run: history.run, before, candidates, outside: [] });
    return { named: (culprit ?? suspects?.[0])?.commit.sha, isConfirmed: Boolean(culprit) };
  }

  return {
    commit({ parent, files, branch }) {
      const sha = `${parents.size}`.padEnd(40, "c");
      parents.set(sha, parent);
      filesOf.set(sha, files);
      tips.set(branch, sha);
      return sha;
    },
    openPull: ({ base }) => bases.push(base),
    notePull: (sha, pull) => pullOf.set(sha, pull),
    async finish({ pull, builtOn, files, attempt, ...fields }) {
      const base = pull ? bases[pull.number - 1] : "main";
      const jobs = fields.jobs.map((job) => ({
        ...jobOf(job),
        facts: { builtOn },
        ...(job.conclusion === "skipped" && { endedAt: 1 }),
      }));
      const ofPull = fields.event === "pull_request" && { pulls: [pull.number], base: { branch: base, sha: builtOn } };
      const run =
        attempt > 1
          ? history.addAttempt(last.run, { ...fields, jobs })
          : history.addRun({ ...fields, ...ofPull, jobs });
      const result = await history.judge(run, { base, builtOn, changed: files, flakes });
      const { judged, failed, reads } = result;
      const blames = [];
      for (const one of run.branch === "main" ? judged : []) blames.push(await blame(one, result));
      const find = (job, test, error) =>
        judged.find(
          ({ failure }) => failure.jobs.some(({ name }) => name === job) && (!test || isOf(failure, test, error)),
        );
      const now = { jobs: run.jobs, runsIn: ({ id }) => failed.find(({ job }) => job.id === id)?.analysis.runs ?? [] };
      const passedIn =
        (failure) =>
        ({ name, step }) =>
          wasSeenToPass({ job: name, step, failures: [failure] }, now);

      for (const { failure } of attempt > 1 ? last.judged : []) {
        if (!failure.isTest || !failure.jobs.some(passedIn(failure))) continue;
        flakes.push({
          ...storedOf(failure),
          job: failure.jobs[0].name,
          proof: { text: "Listed" },
          attempts: [run.id * 100 + attempt - 1],
        });
      }
      const isMain = run.branch === "main";
      const closed = isMain ? issues.filter((failure) => failure.jobs.every(passedIn(failure))) : [];
      if (isMain) issues = [...issues.filter((one) => !closed.includes(one)), ...judged.map(({ failure }) => failure)];
      last = { run, judged };
      return {
        requests: reads,
        merge: answerMerge({ ...result, jobs: run.jobs }).kind,
        firstSuspectOf: (...which) => blames[judged.indexOf(find(...which))],
        closed: closed.map(
          (failure) => (bug) =>
            failure.jobs.some(({ name }) => name === bug.test.job.name + (bug.leg ?? bug.test.job.legs[0])) &&
            isOf(failure, bug.test, bug.error),
        ),
        verdictOf(job, test, error) {
          const found = find(job, test, error);
          return { verdict: found.verdict, basis: found.basis?.text };
        },
      };
    },
  };
}

function isOf({ subject, place, error }, test, expected) {
  return (
    subject?.endsWith(test.name) &&
    place?.path.endsWith(test.file.split("/").at(-1)) &&
    expected.includes(error.replace(/^error /, ""))
  );
}

/** A job as GitHub lists it. Its tests are skipped when installing fails. */
export function jobOf({ name, conclusion, step, log }) {
  const endings = { Install: step ? conclusion : "success", Test: step ? "skipped" : conclusion };
  const steps =
    conclusion === "skipped"
      ? []
      : Object.entries(endings).map(([name, conclusion], number) => ({ name, conclusion, number }));
  return { name, conclusion, steps, log: conclusion === "failure" ? log : "All is well" };
}
