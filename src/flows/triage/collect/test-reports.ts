import { orWarn, type RunContext } from "../../../core/run/context.ts";
import { downloadArtifact, listArtifacts } from "../../../github/artifacts.ts";
import type { GitHub } from "../../../github/client.ts";
import type { Run } from "../../../github/runs.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { FailedJob } from "../failed-job.ts";

const MAX_DOWNLOADS = 3;
const MAX_ARTIFACT_BYTES = 20 * 1024 * 1024;
const REPORT_NAME = /junit|surefire|test|report|result/i;

/** The failed tests in the run's artifacts. Those named most like a failed job are read first. */
export async function readTestReports(context: RunContext, github: GitHub, run: Run, jobs: { name: string }[]) {
  const words = new Set(jobs.flatMap(({ name }) => wordsOf(name)));
  const likeness = (name: string) => wordsOf(name).filter((word) => words.has(word) || word === "junit").length;
  const artifacts = (await listArtifacts(github, run.id))
    .filter(({ name, isExpired }) => !isExpired && REPORT_NAME.test(name))
    .sort((a, b) => likeness(b.name) - likeness(a.name))
    .slice(0, MAX_DOWNLOADS);
  const reports = artifacts.map(async (artifact) => {
    const read = async () => {
      if (artifact.bytes > MAX_ARTIFACT_BYTES) throw new Error("It is larger than 20 MB.");
      const { readZippedReports } = await import("../../../logs/reports/zipped.ts");
      return readZippedReports(await downloadArtifact(github, artifact), context.redact);
    };
    return (await orWarn(context, `The artifact ${artifact.name}`, read()))?.failures ?? [];
  });
  return [...new Map((await Promise.all(reports)).flat().map((test) => [test.identity, test])).values()];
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
