// A job that only gathers the results of others, so that a branch rule can require one check.
import type { Reported } from "../format.ts";
import type { Marked } from "../mark.ts";
import type { FailedStep } from "../steps.ts";

const MAX_LINES = 250;
const MAX_NAMED = 5;

/** How such a step shows a job's result: in its output, its script or its variables. */
const RESULTS = [
  // `toJSON(needs)`
  /"([\w-]+)": *\{\s*(?:"outputs": *\{[^{}]*\},\s*)?"result": *"(failure|cancelled)"/g,
  // re-actors/alls-green
  /(?<![\w-])([\w-]+) → \S+ (failure|cancelled|skipped) \[required to succeed\]/g,
  // `test: failure`, `TEST_RESULT=failure`, `Job 'test' result: failure`
  /^(?:##\[error\]|echo |[^\w\n])*(?:[Jj]ob )?['"`]?(\w[\w ()/-]{0,60}?)['"`]?(?:[ _-]job)?(?:[ _.-](?:result|status|RESULT|STATUS))?(?: *[:=]| was| is| (?:finished|ended|failed) with(?: result| status)?:?) *['"]?(failure|cancelled)\W*$/gm,
];
/** A name that is a variable's and no job's. */
const UNNAMED = /^(?:\w+[ _])?(?:result|status|outcome|conclusion|state|if|with)s?$/i;
/** An expression such as `needs.test.result`, as the runner has filled it in. */
const COMPARED =
  /["' ](?:failure|cancelled)["']? *(?:!=|==?) *["']?\w|\bin .{0,200}\bsuccess\b.{0,200}\bfailure\b|\bin .{0,200}failure success/;
const SAYS_SO =
  /\b(?:one or more|some|at least one|not all|required|dependent|upstream|needed)\b[\w ,/-]{0,40}\b(?:jobs?|workflows?)\b.{0,30}\b(?:fail|cancel|succe|pass)/i;

/** The failure of a step that fails only because other jobs did. */
export function neededJobs(own: Marked[], { script = [] }: FailedStep): Omit<Reported, "block"> | undefined {
  const printed = own.filter(({ isSystem }) => !isSystem);
  const hasWorked =
    printed.length > MAX_LINES || printed.some(({ sign }) => sign?.role === "cause" || sign?.role === "wrapper");
  if (hasWorked) return undefined;
  const text = own.map(({ message }) => message).join("\n");
  const results = RESULTS.map((pattern) => [...text.matchAll(pattern)]).find((found) => found.length > 0) ?? [];
  const isGate =
    printed.slice(-8).some(({ message }) => SAYS_SO.test(message)) || script.some((line) => COMPARED.test(line));
  // A program's own "upload: failure" stands beside no other results.
  if (!isGate && !(results.length > 0 && /\bsuccess\b|\bneeds\b|"result"|required to succeed/i.test(text)))
    return undefined;

  const named = results.filter(([, name = ""]) => !UNNAMED.test(name));
  // Jobs are cancelled and skipped because another has failed.
  const failed = named.filter(([, , result]) => result === "failure");
  const jobs = new Map(
    (failed.length > 0 ? failed : named).map(([, name = "", result]) => [name.toLowerCase(), result]),
  );
  const listed = [...jobs].slice(0, MAX_NAMED).map(([name, result]) => `${name} (${result})`);
  const more = jobs.size > MAX_NAMED ? ` and ${jobs.size - MAX_NAMED} more` : "";
  const said = printed.find(({ message }) => /fail|cancel/i.test(message))?.message.replace("##[error]", "");
  const detail =
    jobs.size > 0 ? listed.join(", ") + more : (said ?? script.find((line) => COMPARED.test(line))?.trim());
  return {
    category: "unknown",
    error: `Another job that this one needs failed or was cancelled${detail ? `: ${detail}` : ""}`,
    advice: `Read the log of ${jobs.size === 1 ? `the job ${[...jobs.keys()]}` : "the run's other failed jobs"}. This job only gathers results.`,
  };
}
