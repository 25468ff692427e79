import type { Job } from "../../../github/jobs.ts";
import { withoutMatrix } from "../failed-job.ts";

const SYSTEMS = {
  Windows: /^win(?:dows|32|64)?\b/i,
  macOS: /^(?:mac(?:os)?|darwin)\b/i,
  Linux: /^(?:ubuntu|linux)\b/i,
};

/** Such as "Windows": the value of a matrix that all the failing legs have, where every leg without it has passed. */
export function sharedByFailingLegs(failing: string[], jobs: Job[]): string | undefined {
  const [first = ""] = failing;
  const legs = jobs.filter(({ name }) => withoutMatrix(name) === withoutMatrix(first));
  const others = legs.filter(({ name }) => !failing.includes(name));
  if (others.length === 0 || others.length + failing.length !== legs.length) return undefined;
  // A leg that was cancelled might have failed too.
  if (others.some(({ conclusion }) => conclusion !== "success")) return undefined;
  return valuesOf(first).find(
    (value) =>
      failing.every((name) => valuesOf(name).includes(value)) &&
      !others.some(({ name }) => valuesOf(name).includes(value)),
  );
}

/** The systems come first, so that `windows-2022` and `windows-2025` count as one. */
function valuesOf(jobName: string): string[] {
  const values = [...jobName.matchAll(/ \(([^()]*)\)/g)].flatMap(([, list = ""]) => list.split(", "));
  const systems = Object.entries(SYSTEMS).filter(([, pattern]) => values.some((value) => pattern.test(value)));
  return [...systems.map(([system]) => system), ...values];
}
