// Runs as plain data, judged by the real reader and the real rules, with no server and no process.
import { textSource } from "../../src/core/evidence/source.ts";
import { completeHistory } from "../../src/flows/triage/collect/complete-history.ts";
import { logOf, noteUnclaimed } from "../../src/flows/triage/collect/log-facts.ts";
import { failuresOf } from "../../src/flows/triage/failed-job.ts";
import { keyOf } from "../../src/flows/triage/judge/history.ts";
import { judgeRun } from "../../src/flows/triage/judge/judge-run.ts";
import { orderOf } from "../../src/github/runs.ts";
import { analyseLog } from "../../src/logs/analyse.ts";
import { logSource } from "../../src/logs/lines.ts";

const OWN = "acme/app";
const MAX_READS = 45;
const parsed = new Map();

/** Runs take the fields of our own `Run`, and jobs those of the GitHub stand-in. */
export function createHistory({ parents = new Map(), filesBetween = (_from, _to) => [] } = {}) {
  const attempts = [];
  let lastId = 0;

  function addRun({ jobs = [{}], ...fields } = {}) {
    const id = fields.id ?? ++lastId;
    const createdAt = fields.createdAt ?? id * 60_000;
    const run = {
      ...{ id, attempt: 1, number: id, name: "CI", path: "ci.yml", workflowId: 1, headRepository: OWN, pulls: [] },
      ...{
        event: "push",
        branch: "main",
        sha: `${id}`.padEnd(40, "f"),
        url: `https://github.com/${OWN}/actions/runs/${id}`,
      },
      ...{ conclusion: "failure", createdAt, startedAt: createdAt, updatedAt: createdAt + 1 },
      ...fields,
    };
    run.jobs = jobs.map(({ name = "test", conclusion = run.conclusion, ...job }) => ({
      ...{ id: ++lastId, name, conclusion, startedAt: 1, endedAt: 2, steps: [{ name: "Run tests", conclusion }] },
      ...job,
    }));
    attempts.push(run);
    return run;
  }

  const addPullRun = (branch, fields = {}) => addRun({ event: "pull_request", branch, ...fields });
  const addAttempt = ({ jobs: _, ...run }, fields) =>
    addRun({ ...run, conclusion: "failure", attempt: run.attempt + 1, ...fields });

  /** Gives each failure with its judgement. `builtOn` is by default the commit of the base's last run. */
  async function judge(run, { base = "main", changed = [], flakes = [], builtOn: on, ...given } = {}) {
    const isOnBase = run.branch === base && run.event !== "pull_request";
    const builtOn = on ?? attempts.findLast(({ branch, id }) => branch === base && id < run.id)?.sha ?? "0";
    const failed = await Promise.all(
      run.jobs.filter((job) => job.conclusion === "failure" || job.isTimeout).map(readJob),
    );
    const own = failed.map((job) => [job, factsOf(job)]);
    const latest = [...new Map(attempts.map((one) => [one.id, one])).values()].reverse();
    const failures = failuresOf(failed, "CI");
    const history = {
      ...{ run, failures, base, defaultBranch: "main", isOnBase, flakes, ...given },
      ...(!isOnBase && { builtOn, changed: changed.map((path) => (path.path ? path : { path })) }),
      runs: latest
        .filter(({ headRepository }) => headRepository === OWN)
        .filter((one, at) => at < 100 || one.branch === base),
      answers: new Map([
        [keyOf({ kind: "jobs", of: run }), run.jobs],
        ...own.map(([{ job }, log]) => [keyOf({ kind: "log", of: job }), log]),
      ]),
    };
    const answers = {
      attempt: (order) => attempts.find((one) => orderOf(one) === order),
      jobs: ({ id, attempt }) => attempts.find((one) => one.id === id && one.attempt === attempt)?.jobs,
      async log(job) {
        if (job.log === 410) return undefined;
        const earlier = await readJob(job);
        const log = factsOf(earlier);
        for (const ours of own) noteUnclaimed(ours, [earlier, log]);
        return log;
      },
      reports: () => undefined,
      ancestors: (sha) => (parents.has(sha) ? lineOf(sha) : undefined),
      files: ({ from, to }) => filesBetween(from, to).map((path) => ({ path })),
    };
    let reads = 0;
    const reader = { read: ({ kind, of }) => ++reads && answers[kind](of), hasRequestsLeft: () => reads < MAX_READS };
    await completeHistory(history, reader);
    const judgements = judgeRun(history, failures);
    const judged = [...judgements].map(([failure, judgement]) => ({ failure, ...judgement }));
    return { judged, judgements, history, failed, reader, reads };
  }

  const lineOf = (sha) => (sha ? [sha, ...lineOf(parents.get(sha))] : []);
  return { addRun, addPullRun, addAttempt, judge };
}

function factsOf(failed) {
  return Object.assign(logOf(failed, { name: "CI" }), failed.job.facts);
}

/** The same text is read once, since a month repeats most of its logs. */
async function readJob(job) {
  const text = job.log ?? "Error: it broke";
  if (!parsed.has(text)) {
    const streamed = logSource(
      "log",
      () => [text],
      (same) => same,
    );
    const lines = [];
    for await (const batch of streamed.read()) lines.push(...batch);
    const source = { name: "log", read: () => [lines] };
    parsed.set(text, { source, analysis: await analyseLog(source) });
  }
  const step = job.steps.find(({ conclusion }) => conclusion === "failure" || conclusion === "cancelled")?.name;
  const notice = job.isTimeout ? { source: textSource("notice", ""), text: "", isTimeout: true } : undefined;
  return { name: job.name, job, step, notice, tests: [], ...parsed.get(text) };
}
