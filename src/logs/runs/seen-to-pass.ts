import type { Line } from "../../core/evidence/source.ts";
import { fingerprintOf } from "../fingerprint.ts";

/** One run of a test runner, a linter or a type checker, in a step that failed. */
export interface ToolRun {
  tool: string;
  /** The same for this command in each log of the job: by the step's script, the package, and which run of several. */
  scope: string;
  step?: string;
  /** Its own summary. Present only if it ran all that it had collected. */
  end?: Line;
  /** Where it gave up or crashed. With neither this nor `end`, the log does not tell how far it got. */
  stop?: Line;
  /** The tests, files and classes that it names as passed. */
  passed: { name: string; line: Line }[];
  /** Those that it names as failed or skipped. A linter's file comes with a fingerprint of each error. */
  notPassed: { name: string; error?: string }[];
  /** The files or classes that it ran. Empty if it does not list them. */
  files: string[];
}

/** These fields of a failure in an earlier log. `error` tells apart a linter's findings in one file. */
interface EarlierFailure {
  tool?: string;
  subject?: string;
  scope?: string;
  error?: string;
}

/**
 * The line which shows that what failed in an earlier log of the job has passed in this one: it is named as passed, or
 * the command that runs it reached its own summary without naming it.
 */
export function seenToPass({ tool, subject, scope, error }: EarlierFailure, runs: ToolRun[]): Line | undefined {
  if (!subject) return undefined;
  const own = runs.filter((run) => run.tool === tool && (scope === undefined || run.scope === scope));
  const isStillThere = (other: ToolRun["notPassed"][number]) =>
    (holds(other.name, subject) || holds(subject, other.name) || endsWithName(subject, other.name)) &&
    (!other.error || !error || other.error === fingerprintOf({ error }));
  if (own.some(({ notPassed }) => notPassed.some(isStillThere))) return undefined;
  const named = own.flatMap(({ passed }) => passed).find(({ name }) => holds(name, subject));
  // With no scope, a bare name such as Go's `TestNew` may be that of a test in a package that did not finish.
  if (named && (scope !== undefined || own.every(({ end }) => end))) return named.line;
  const ranItsFile = ({ files }: ToolRun) =>
    files.length > 0 ? files.some((file) => holds(file, subject)) : scope !== undefined;
  return own.find((run) => run.end && ranItsFile(run))?.end;
}

/** Whether `name` is `outer`, or a test in that file, class or parent test. */
function holds(outer: string, name: string): boolean {
  return name.startsWith(outer) && /^(?:$|::| [›>(]|[./#[])/.test(name.slice(outer.length));
}

/** A runner may give a skipped test's title alone, and a linter a path from its own folder. */
function endsWithName(subject: string, name: string): boolean {
  return subject.endsWith(` ${name}`) || subject.endsWith(`/${name}`);
}
