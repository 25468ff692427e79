import { VERDICTS } from "../../core/report/report.ts";
import { fingerprintOfTests, fingerprintOfText } from "../../logs/fingerprint.ts";
import { type FailureGroup, groupFailures } from "../../logs/group.ts";
import { type FailedJob, type JobFailure, withoutMatrix } from "./failed-job.ts";
import type { Judgement } from "./judge/judgement.ts";

/** Failures that share a cause and a verdict. It becomes one finding. */
export interface Cause extends FailureGroup {
  failures: [JobFailure, ...JobFailure[]];
  judgement: Judgement;
  /** Every job that one of them happened in. */
  jobs: [FailedJob, ...FailedJob[]];
}

export function groupCauses(judgements: Map<JobFailure, Judgement>): Cause[] {
  const all = [...judgements.keys()];
  const retried = all.filter(({ passedOnRetry }) => passedOnRetry);
  // Grouped before they are split by verdict, so that a fingerprint does not depend on history.
  const groups = [...groupFailures(all.filter(({ passedOnRetry }) => !passedOnRetry)), ...groupFailures(retried)];
  const causes = groups.flatMap((group) =>
    VERDICTS.flatMap((verdict): Cause[] => {
      const [first, ...others] = (group.failures as Cause["failures"]).filter(
        (failure) => judgements.get(failure)?.verdict === verdict,
      );
      const judgement = first && judgements.get(first);
      if (!first || !judgement) return [];
      const failures: Cause["failures"] = [first, ...others];
      const [part = group] = failures.length === group.failures.length ? [] : groupFailures(failures);
      const jobs = [...new Set(failures.flatMap((failure) => failure.jobs))] as Cause["jobs"];
      return [{ ...part, fingerprint: group.fingerprint, failures, judgement, jobs }];
    }),
  );
  const rank = ({ judgement }: Cause) => VERDICTS.indexOf(judgement.verdict);
  return causes.sort((a, b) => rank(a) - rank(b));
}

export function testsOf({ failures }: Cause): string[] {
  return [...new Set(failures.flatMap(({ isTest, subject }) => (isTest && subject) || []))];
}

/** The fingerprints under which 0d5064e, which gave one to a whole job, may have filed each cause. */
export async function version1Fingerprints(causes: Cause[], workflow: string): Promise<Map<Cause, string[]>> {
  const found = new Map<Cause, string[]>();
  for (const cause of causes) {
    const tests = testsOf(cause);
    // A job's one fingerprint goes to the first of its causes.
    const jobs = cause.jobs.filter((job) => causes.find((other) => other.jobs.includes(job)) === cause).slice(0, 3);
    const ofJobs = await Promise.all(jobs.map((job) => version1Of(job, workflow)));
    found.set(cause, [...ofJobs, ...(tests.length > 0 ? [fingerprintOfTests(tests)] : [])]);
  }
  return found;
}

async function version1Of({ name, step, analysis, tests, notice }: FailedJob, workflow: string): Promise<string> {
  if (notice?.isTimeout) return fingerprintOfText(`${workflow} ${withoutMatrix(name)} timed out`);
  const ofLog = await analysis.version1Fingerprint();
  if (ofLog) return ofLog;
  if (tests.length > 0) return fingerprintOfTests(tests.map(({ subject = "" }) => subject));
  return fingerprintOfText(`${workflow} ${withoutMatrix(name)} failed at ${step}`);
}
