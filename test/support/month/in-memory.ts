import { wasSeenToPass } from "../../../src/flows/triage/judge/gone.ts";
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
  let [issues, last] = [[], undefined];

  return {
    commit({ parent, files, branch }) {
      const sha = `${parents.size}`.padEnd(40, "c");
      parents.set(sha, parent);
      filesOf.set(sha, files);
      tips.set(branch, sha);
      return sha;
    },
    openPull: ({ base }) => bases.push(base),
    async finish({ pull, builtOn, files, attempt, ...fields }) {
      const base = pull ? bases[pull.number - 1] : "main";
      const jobs = fields.jobs.map((job) => ({ ...jobOf(job), facts: { builtOn } }));
      const ofPull = fields.event === "pull_request" && { pulls: [pull.number], base: { branch: base, sha: builtOn } };
      const run =
        attempt > 1
          ? history.addAttempt(last.run, { ...fields, jobs })
          : history.addRun({ ...fields, ...ofPull, jobs });
      const { judged, failed, reads } = await history.judge(run, { base, builtOn, changed: files, flakes });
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
        closed: closed.map(
          (failure) => (bug) =>
            failure.jobs.some(({ name }) => name === bug.test.job.name + (bug.leg ?? bug.test.job.legs[0])) &&
            isOf(failure, bug.test, bug.error),
        ),
        verdictOf(job, test, error) {
          const found = judged.find(
            ({ failure }) => failure.jobs.some(({ name }) => name === job) && (!test || isOf(failure, test, error)),
          );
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
