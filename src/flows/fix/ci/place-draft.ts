import type { PlanOf } from "../../../core/plan.ts";
import { codeSpan, inertMarkdown } from "../../../core/report/inert.ts";
import { paragraphs } from "../../../core/report/markdown.ts";
import type { Patch } from "../patch/patch.ts";
import type { Reported } from "../proof/reported.ts";
import { type DraftEvent, whyNotRun } from "../workflows/triggers.ts";
import type { Workflow } from "../workflows/workflow.ts";

/** A branch that a draft could be opened against, and the files in which the failing commit differs from it. */
export interface Base {
  branch: string;
  files: string[];
}

interface Situation {
  plan: PlanOf<"fix">;
  patch: Patch;
  branch: string;
  isUpdate: boolean;
  /** The token's pushes start workflows with no approval. */
  startsCi: boolean;
  watched: Reported[];
  workflows: Workflow[];
}

/** The first of `bases` on which most of the failed workflows run, and Markdown that says what will and will not run. */
export function placeDraft(bases: [Base, ...Base[]], situation: Situation): { base: string; note: string } {
  const { plan, watched, workflows, startsCi } = situation;
  const tried = bases.map((base) => ({ base: base.branch, obstacles: obstaclesOn(base, situation) }));
  const { base, obstacles } = tried.reduce((best, next) =>
    next.obstacles.length < best.obstacles.length ? next : best,
  );
  const unread = watched.filter(({ workflow }) => !workflows.some(({ name }) => name === workflow));
  const sentences = [
    ...obstacles.map((obstacle) => `**Your CI cannot judge it:** ${inertMarkdown(obstacle)}.`),
    obstacles.length > 0 && "Run that workflow on the draft's branch by hand, or try the patch yourself.",
    (obstacles.length === 0 || obstacles.length < watched.length) && (startsCi ? STARTED : ASK_FOR_APPROVAL),
    ...unread.map(
      ({ workflow }) => `The file of ${codeSpan(workflow)} was not found, so whether it runs here is not known.`,
    ),
  ];
  // It has a paragraph of its own, which stays when the first gives way to the result.
  const aboutBase =
    base !== plan.branch &&
    `The draft is against ${codeSpan(base)}, where the workflow runs, so it also shows the commits of ${codeSpan(plan.branch)}. ` +
      `To take only the fix, merge the draft's branch into ${codeSpan(plan.branch)}.`;
  return { base, note: paragraphs([sentences.filter(Boolean).join(" "), aboutBase]) };
}

const STARTED = "Your CI starts on it by itself.";
const ASK_FOR_APPROVAL =
  "GitHub holds the draft's runs until someone with write access approves them. They get the repository's secrets, so " +
  'read the patch first, and then press "Approve workflows to run" on the draft. If no result shows here once they end, ' +
  "comment `/agent help`.";

function obstaclesOn(base: Base, { patch, branch, isUpdate, startsCi, watched, workflows }: Situation): string[] {
  const paths = patch.map(({ path }) => path);
  const action = isUpdate ? "synchronize" : "opened";
  const event: DraftEvent = {
    base: base.branch,
    branch,
    files: [...base.files, ...paths],
    action,
    pushed: startsCi ? paths : undefined,
  };
  if (watched.length === 0) {
    const checks = workflows.filter(({ name }) => !name.startsWith("Agent-Reach"));
    return checks.some((workflow) => !whyNotRun(workflow, [], event)) ? [] : ["no workflow runs on this pull request"];
  }
  return watched.flatMap(({ workflow: name, jobs }) => {
    const workflow = workflows.find((one) => one.name === name);
    const why = workflow && whyNotRun(workflow, jobs, event);
    return why ? [`the workflow ${name} ${why}`] : [];
  });
}
