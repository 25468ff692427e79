import { holds, UnknownValue } from "./expressions.ts";
import { legsOf } from "./matrix.ts";
import type { Filters, Job, Workflow } from "./workflow.ts";

/** A draft pull request, as a workflow's filters see it. */
export interface DraftEvent {
  base: string;
  branch: string;
  /** Those that differ from the base. */
  files: string[];
  action: "opened" | "synchronize";
  /** The files of our own commit, if the token's pushes start workflows. */
  pushed?: string[];
}

const USUAL_TYPES = ["opened", "synchronize", "reopened"];

/** Why the workflow's failed `jobs` would not run on the draft. It ends a sentence that starts with the workflow's name. */
export function whyNotRun(workflow: Workflow, jobs: string[], draft: DraftEvent): string | undefined {
  const { pull_request: onPull, push: onPush } = workflow.on;
  const isForTags = onPush && (onPush.tags || onPush["tags-ignore"]) && !onPush.branches && !onPush["branches-ignore"];
  const runsOnPush =
    onPush && !isForTags && draft.pushed && takesBranch(onPush, draft.branch) && takesFiles(onPush, draft.pushed);
  if (runsOnPush) return undefined;
  if (!onPull) return "does not run on pull requests";
  if (!(onPull.types ?? USUAL_TYPES).includes(draft.action))
    return `does not run when a pull request is ${draft.action === "opened" ? "opened" : "pushed to"}`;
  if (!takesBranch(onPull, draft.base)) return `does not run on pull requests into ${draft.base}`;
  if (!takesFiles(onPull, draft.files)) return "has path filters that leave out the files of this patch";
  const github = {
    event_name: "pull_request",
    base_ref: draft.base,
    head_ref: draft.branch,
    event: { pull_request: { draft: true } },
  };
  const [skipped] =
    Object.entries(workflow.jobs).find(
      ([id, job]) => legsOf(id, job)?.some(({ name }) => jobs.includes(name)) && isSkipped(job, github),
    ) ?? [];
  return skipped && `has an \`if:\` that skips the job ${skipped} on a draft pull request`;
}

function isSkipped(job: Job, github: object): boolean {
  try {
    return job.if !== undefined && !holds(job.if, { github });
  } catch (error) {
    if (error instanceof UnknownValue) return false;
    throw error;
  }
}

function takesBranch({ branches, "branches-ignore": ignored = [] }: Filters, branch: string): boolean {
  return (!branches || isChosen(branch, branches)) && !isChosen(branch, ignored);
}

function takesFiles({ paths, "paths-ignore": ignored = [] }: Filters, files: string[]): boolean {
  return files.some((file) => (!paths || isChosen(file, paths)) && !isChosen(file, ignored));
}

/** The last pattern that fits decides. */
function isChosen(name: string, patterns: string[]): boolean {
  const last = patterns.findLast((pattern) => regExpOf(pattern.replace(/^!/, "")).test(name));
  return last !== undefined && !last.startsWith("!");
}

const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };

/** These are not globs: `?` and `+` repeat the character before them, and `**` crosses slashes wherever it stands. */
function regExpOf(pattern: string): RegExp {
  const source = pattern.replace(
    /(\\.|\[[\w-]+\]|(?<=[^*?+])[?+])|\*\*\/|\*\*?|\W/g,
    (token, kept) => kept ?? WILDCARDS[token] ?? `\\${token}`,
  );
  return new RegExp(`^${source}$`);
}
