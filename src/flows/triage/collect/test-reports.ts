import { orWarn, type RunContext } from "../../../core/run/context.ts";
import { type Artifact, downloadArtifact, listArtifacts } from "../../../github/artifacts.ts";
import type { GitHub } from "../../../github/client.ts";
import type { Run } from "../../../github/runs.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { FailedJob } from "../failed-job.ts";

const MAX_DOWNLOADS = 3;
const MAX_ARTIFACT_BYTES = 20 * 1024 * 1024;
const REPORT_NAME = /junit|surefire|test|report|result|\.(?:xml|trx)$/i;

/** The tests in the artifacts of this attempt. Those named most like a failed job are read first. */
export async function readTestReports(context: RunContext, github: GitHub, run: Run, jobs: { name: string }[]) {
  const words = new Set(jobs.flatMap(({ name }) => wordsOf(name)));
  const likeness = (name: string) => wordsOf(name).filter((word) => words.has(word) || word === "junit").length;
  const artifacts = ofAttempt(await listArtifacts(github, run.id), run)
    .filter(({ name, isExpired }) => !isExpired && REPORT_NAME.test(name))
    .sort((a, b) => likeness(b.name) - likeness(a.name))
    .slice(0, MAX_DOWNLOADS);
  if (artifacts.length === 0) return { failures: [], passed: [] };
  const { addUp, readArtifact } = await import("../../../logs/reports/zipped.ts");
  const reports = artifacts.map(async (artifact) => {
    const read = async () => {
      if (artifact.bytes > MAX_ARTIFACT_BYTES) throw new Error("It is larger than 20 MB.");
      return { ...(await readArtifact(await downloadArtifact(github, artifact), context.redact)), name: artifact.name };
    };
    const report = await orWarn(context, `The artifact ${artifact.name}`, read());
    for (const warning of report?.warnings ?? []) context.warnings.add(`The artifact ${artifact.name}: ${warning}`);
    return report ?? [];
  });
  const { failures, passed } = addUp((await Promise.all(reports)).flat());
  // A test that failed for good in one leg of a matrix comes last, and so outlasts a retry in another.
  const sorted = failures.toSorted((a, b) => Number(b.passedOnRetry) - Number(a.passedOnRetry));
  return { failures: [...new Map(sorted.map((test) => [test.identity, test])).values()], passed };
}

/** GitHub lists the artifacts of all attempts together, and only their times tell them apart. */
function ofAttempt(artifacts: Artifact[], { attempt, startedAt, updatedAt }: Run): Artifact[] {
  const since = artifacts.filter(({ createdAt }) => attempt === 1 || createdAt === 0 || createdAt >= startedAt);
  const during = since.filter(({ createdAt }) => createdAt <= updatedAt);
  const isOfLaterAttempt = (one: Artifact) => one.createdAt > updatedAt && during.some(({ name }) => name === one.name);
  return since.filter((one) => !isOfLaterAttempt(one));
}

/** An artifact does not say which job made it, so a test goes to the jobs whose logs name it, or to the only job. */
export function withTests(jobs: FailedJob[], tests: Failure[]): FailedJob[] {
  if (tests.length === 0) return jobs;
  return jobs.map((job) => {
    const { analysis } = job;
    if (jobs.length === 1 && !analysis.infrastructure) return { ...job, tests };
    const said = [
      ...analysis.failures.map(({ subject }) => subject),
      ...analysis.excerpt(20_000).map(({ text }) => text),
    ];
    const text = said.join("\n");
    return {
      ...job,
      tests: tests.filter(({ subject = "" }) => text.includes(subject.split(/[.>›:] ?/).at(-1) || subject)),
    };
  });
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[a-z]+|\d+/g) ?? [];
}
