import type { PlanOf } from "../../../core/plan.ts";
import { someOf } from "../../../core/report/phrases.ts";
import { announce, type RunContext } from "../../../core/run/context.ts";
import {
  type Background,
  changesSource,
  describeGuidance,
  type FailedLog,
  logSources,
  startOf,
} from "../model/background.ts";
import { copiedLiteralsIn } from "../model/failing-tests.ts";
import { cluesIn, relevantFiles } from "../model/relevant-files.ts";
import { type Assignment, askModel } from "../model/rounds.ts";
import type { Patch } from "../patch/patch.ts";
import { refusePatch } from "../patch/policy.ts";
import { isNew } from "../proof/reported.ts";
import type { FixResult, NoFix } from "../result.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { type CiTerms, wantedRuns } from "./tasks.ts";

interface Request extends CiTerms {
  plan: PlanOf<"fix">;
  snapshot: Snapshot;
  /** Why the patch cannot be proven here. */
  obstacle: NoFix;
  /** Of the jobs that failed at the commit. */
  logs: FailedLog[];
  background: Background;
}

const CHARS = { issue: 8000, reported: 4000, trace: 6000 };
const MAX_FAILURES_LISTED = 20;

/** Has the model write a patch from the logs and the code alone. Nothing is run, so the repository's CI must judge it. */
export async function writeUnrunPatch(context: RunContext, request: Request): Promise<FixResult> {
  const { snapshot, obstacle, logs, background, rules } = request;
  const { draft, guidance = [] } = background;
  announce(context, "Writing a patch for the repository's own CI to judge");
  // With nothing new to go on, the earlier patch would only be handed in again.
  const goesOn = draft && (draft.logs.length > 0 || guidance.length > 0) && !refusePatch(draft.patch, rules);
  const rounds = await askModel(assignmentOf(context, request, goesOn ? draft : undefined), goesOn ? draft.patch : []);
  if (!("accepted" in rounds))
    return { ...obstacle, tried: [...obstacle.tried, ...rounds.tried], diagnosis: rounds.diagnosis };
  const { patch } = rounds.accepted;
  const failures = logs.flatMap(({ analysis }) => analysis.failures);
  return {
    kind: "unproven",
    patch,
    doubt: { kind: "not-run", reason: [obstacle.reason, ...obstacle.tried].join(" ") },
    credits: [rounds.credit],
    trials: [],
    copied: await copiedLiteralsIn(patch, { snapshot, failures, redact: context.redact }),
  };
}

function assignmentOf(
  context: RunContext,
  request: Request,
  draft: Background["draft"],
): Assignment<{ kind: "passed"; patch: Patch }> {
  const { plan, snapshot, playbook, rules, rounds, background } = request;
  const { redact } = context;
  const runs = wantedRuns(plan);
  const jobs = runs.flatMap(({ workflow, jobs }) => jobs.map((job) => `${workflow} / ${job}`));
  const issue = plan.failure ? "" : `${plan.summary}\n\n${plan.request ?? ""}`;
  const logs = draft?.logs.length ? draft.logs : request.logs;
  const failures = logs.flatMap(({ analysis }) => analysis.failures);
  const trace = logs.flatMap(({ analysis }) => analysis.excerpt(CHARS.trace / logs.length));
  const reported = plan.failure && describeReported(plan);
  return {
    ...{ context, snapshot, playbook, rules, rounds },
    brief: async (tree) => ({
      task: [
        plan.failure
          ? `CI failed in ${someOf(jobs, 5)}. Find the cause and fix it.`
          : "Fix the bug that the issue describes, and add a new test that fails without your fix.",
        "Nothing can be run here, and there is no run_check: the repository's CI will judge your patch later. So read the code that fails, and its tests, before you edit.",
        draft && "An earlier patch is already in place. Go on from it, or undo it, and describe the whole patch.",
        Boolean(draft?.logs.length) && "CI failed with that patch too. The logs shown are of that run.",
        describeGuidance(background),
        "You may not change what is installed.",
      ],
      sources: [
        startOf(redact, "the issue", issue, CHARS.issue),
        ...logSources(logs),
        startOf(redact, "the failure as it was reported", reported, CHARS.reported),
        ...(await relevantFiles(tree, rules, {
          failures,
          trace,
          issue: issue || (logs.length > 0 ? "" : (reported ?? "")),
          changes: background.changes,
          cwd: ".",
        })),
        changesSource(redact, background.changes, issue || cluesIn(failures)),
      ],
      tools: [],
    }),
    async judge(patch) {
      const reason = refusePatch(patch, rules);
      return reason ? { kind: "rejected", reason } : { kind: "passed", patch };
    },
  };
}

/** It tells the new failures from the old, and stands in for a log that cannot be read. */
function describeReported(plan: PlanOf<"fix">): string {
  const runs = wantedRuns(plan);
  const failures = runs.flatMap((run) => run.failures ?? []).slice(0, MAX_FAILURES_LISTED);
  const lines = failures.map((failure) => {
    const isOld = !isNew(failure) && failures.some(isNew);
    return `${isOld ? "May stay: " : ""}${[failure.subject, failure.error].filter(Boolean).join(": ")}`;
  });
  return [plan.summary, ...lines, ...runs.map(({ evidence }) => evidence)].join("\n");
}
