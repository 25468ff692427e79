// Which of a job's failed steps stopped it. The log does not say which were allowed to fail, or run after a failure.
import type { Failure } from "./failure.ts";
import type { FailedStep } from "./steps.ts";

export interface StepFailures {
  step: FailedStep;
  failures: Failure[];
}

/** Each job's step to blame, and then the other steps with the failures that count whatever failed before them. */
export function blamedFirst(read: StepFailures[]): StepFailures[] {
  const ofJob = ({ step }: StepFailures) => read.filter((other) => other.step.job === step.job);
  const telling = read.filter((one) => givesReason(one, ofJob(one)) && !wasAllowed(one, ofJob(one)));
  // Later steps fail because of the first, unless that one was allowed to fail or says nothing.
  const blamed = new Map<number, StepFailures>();
  for (const one of [...telling, ...read]) if (!blamed.has(one.step.job)) blamed.set(one.step.job, one);
  const later = read
    .filter((one) => blamed.get(one.step.job) !== one)
    .map(({ step, failures }) => ({ step, failures: failures.filter(standsAlone) }));
  return [...blamed.values(), ...later];
}

function givesReason({ step, failures }: StepFailures, job: StepFailures[]): boolean {
  // An action that uploads or reports what an earlier step left unfinished fails too.
  const mayFollow = step.action && job[0]?.step !== step;
  return failures.some(
    ({ isGuess, passedOnRetry, isTest, place, category }) =>
      !isGuess && !passedOnRetry && (!mayFollow || isTest || place || category === "infrastructure"),
  );
}

/** An action's error did not stop a job that went on to test or compile. */
function wasAllowed({ step, failures }: StepFailures, job: StepFailures[]): boolean {
  if (!step.action || failures.some(standsAlone)) return false;
  return job.some((later) => later.step.start > step.start && later.step.script && later.failures.some(standsAlone));
}

/** A failed test or a fault in a file is one, whatever failed before it. A missing report or artifact is not. */
export function standsAlone({ tool, isTest, category }: Failure): boolean {
  return tool !== undefined && (isTest || category === "lint" || category === "compile");
}
