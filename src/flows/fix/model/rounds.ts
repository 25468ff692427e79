import * as z from "zod";
import type { Brief } from "../../../agent/brief.ts";
import { Budget } from "../../../agent/budget.ts";
import { outline } from "../../../agent/file-tools.ts";
import { type Investigation, Investigator } from "../../../agent/investigate.ts";
import type { Tool } from "../../../agent/tool.ts";
import type { PromptSource } from "../../../core/evidence/prompt-source.ts";
import { clip } from "../../../core/report/inert.ts";
import type { Usage } from "../../../core/report/report.ts";
import { announce, type RunContext } from "../../../core/run/context.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import type { Limits } from "../../../playbook/schema.ts";
import { filesOf, type Patch, renderDiff } from "../patch/patch.ts";
import type { PatchRules } from "../patch/rules.ts";
import type { Rejection } from "../proof/repeat.ts";
import type { Credit, Diagnosis } from "../result.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { patchSource } from "./background.ts";
import { outputOf } from "./run-check.ts";
import { editingTools } from "./tools.ts";
import { openWorkingTree, type WorkingTree } from "./working-tree.ts";

/** What the model is to mend, and how its patches are judged. */
export interface Assignment<Accepted> {
  context: RunContext;
  snapshot: Snapshot;
  playbook: Playbook;
  rules: PatchRules;
  rounds: number;
  /** Besides what every fix is told and given. False and undefined leave a part out. */
  brief(tree: WorkingTree): Promise<{
    task: (string | false | undefined)[];
    sources: (PromptSource | undefined)[];
    tools: Tool[];
  }>;
  judge(patch: Patch): Promise<Accepted | Rejection>;
}

/** Turns and tokens are for all rounds together. */
const FIX_LIMITS = { turns: 40, tokens: 500_000, reply_tokens: 16_000, time: 15 * 60_000 };
const MAX_EXPLANATION_CHARS = 1600;
/** With fewer tokens than this, the first request shrinks, so that turns are left to work in. */
const AMPLE_TOKENS = 200_000;
const MAX_FILES_LISTED = 80;

const Fields = z.object({
  change: z.string().trim().catch(""),
  noticed: z.string().trim().catch(""),
  status: z.string().toLowerCase().catch(""),
});

type Answered = Extract<Investigation, { kind: "answered" }>;

type Rounds<Accepted> = { tried: string[] } & ({ accepted: Accepted; credit: Credit } | { diagnosis?: Diagnosis });

/** One conversation, in which each answer has its patch judged and a rejection is handed back. */
export async function askModel<Accepted extends { kind: "passed" }>(
  assignment: Assignment<Accepted>,
  edits: Patch,
): Promise<Rounds<Accepted>> {
  const { context, snapshot, playbook, rounds } = assignment;
  const tree = openWorkingTree(snapshot, edits);
  const usedBefore = { ...context.usage };
  const limitsNow = () => limitsOf(playbook, usedBefore, context.usage);
  const investigator = new Investigator(context, await briefFor(assignment, tree, limitsNow()));
  const seen = new Set(["", renderDiff(edits)]);
  const tried: string[] = [];
  /** Of the rounds that made a patch. */
  const accounts: Answered[] = [];
  let diagnosis: Diagnosis | undefined;

  for (let round = 1; round <= rounds; round++) {
    const limits = limitsNow();
    if (limits.turns <= 0 || limits.tokens <= 0) {
      tried.push("The model had used up its turns or tokens (limits.turns, limits.tokens).");
      break;
    }
    announce(context, `Round ${round} of ${rounds}`);
    const callsBefore = context.usage.modelCalls;
    const answer = await investigator.answer(new Budget(limits, context.signal));
    const patch = tree.patch();
    const refusals = [...tree.refusals].slice(0, 3).map((refusal) => `An edit was refused: ${refusal}`);
    tree.refusals.clear();
    if (answer.kind === "answered") diagnosis = diagnosisOf(answer);
    const status = answer.kind === "answered" ? answer.fields && Fields.parse(answer.fields).status : undefined;

    if (seen.has(renderDiff(patch))) {
      const why = answer.kind === "unanswered" ? `, since ${answer.reason}` : "";
      const ending =
        status === "cannot_fix"
          ? "ended with the model's answer that no edit open to it would help"
          : `gave no new patch${why}`;
      tried.push([`Round ${round} ${ending}.`, ...refusals].join(" "));
      // Prose, or a claim to have fixed it, is a model that forgot to edit. Any other answer is its conclusion.
      const mayGoOn =
        answer.kind === "answered"
          ? status === undefined || status === "fixed"
          : answer.limitReached && (context.usage.modelCalls > callsBefore || answer.reason.includes("limits.time"));
      if (!mayGoOn) break;
      investigator.tell({ note: NO_EDIT });
      continue;
    }
    seen.add(renderDiff(patch));
    if (answer.kind === "answered") accounts.push(answer);
    // Edits count even when the model ran out of turns before it could describe them.
    const trial = await assignment.judge(patch);
    if (trial.kind === "passed") {
      const credit = {
        author: "model",
        explanation: explanationOf(accounts, answer),
        account: accountOf(answer),
      } as const;
      return { tried, accepted: trial, credit };
    }
    tried.push([`Round ${round} changed ${filesOf(patch)}.`, trial.reason, ...refusals].join(" "));
    if (status === "cannot_fix") break;
    investigator.tell({
      ...(trial.run && outputOf(trial.run)),
      note: `The patch is not proven. ${trial.reason} ${GO_ON}`,
    });
  }
  return { tried, diagnosis };
}

async function briefFor<Accepted>(assignment: Assignment<Accepted>, tree: WorkingTree, limits: Limits): Promise<Brief> {
  const { playbook, rules } = assignment;
  const { task, sources, tools } = await assignment.brief(tree);
  const lines = [
    ...task,
    `The repository holds: ${outline(tree.paths(), MAX_FILES_LISTED)}`,
    `You may read any file. You may change or add those that match ${rules.paths.join(", ")}, but never workflows or the check's own scripts and settings.`,
    "Mend the code, not its tests. If a test is itself wrong, change it and say why: the patch is then offered as not proven.",
    'Make the change by calling edit_file or write_file; describing it changes nothing. If the cause lies where you may not edit, do not work around it: answer "cannot_fix" and say what it is.',
  ];
  const share = Math.max(0.4, Math.min(1, limits.tokens / AMPLE_TOKENS));
  return {
    role: "fix",
    playbook: { ...playbook, limits },
    task: lines.filter(Boolean).join("\n"),
    sources: [...sources, patchSource(rules.redact, "edits that are already made", tree.patch())].flatMap((source) =>
      source ? [{ ...source, maxChars: Math.floor(source.maxChars * share) }] : [],
    ),
    tools: [...editingTools(tree, rules), ...tools],
  };
}

const NO_EDIT = 'No new edit has been made. You have your tools: make the change, or answer "cannot_fix".';
const GO_ON = "Your edits are still in place. Go on, and when you answer, describe the whole patch.";

/** A limit that the playbook sets takes the place of ours, and counts for each round. */
function limitsOf({ limits, limitsSet }: Playbook, before: Usage, now: Usage): Limits {
  const tokensOf = ({ inputTokens, outputTokens }: Usage) => inputTokens + outputTokens;
  const ours = {
    ...FIX_LIMITS,
    turns: FIX_LIMITS.turns - (now.modelCalls - before.modelCalls),
    tokens: FIX_LIMITS.tokens - (tokensOf(now) - tokensOf(before)),
  };
  return { ...limits, ...Object.fromEntries(Object.entries(ours).filter(([key]) => !limitsSet.includes(key))) };
}

/** The form asks for all of the patch under `change`. An answer without one may speak only of its own round. */
function explanationOf(accounts: Answered[], last: Investigation): string | undefined {
  const parts = (answer: Answered) => [answer.summary, Fields.parse(answer.fields ?? {}).change];
  const isWhole = last.kind === "answered" && parts(last).every(Boolean);
  const sentences = (isWhole ? accounts.slice(-1) : accounts).flatMap(parts).filter(Boolean);
  if (sentences.length === 0) return undefined;
  const gap = last.kind === "answered" ? "" : " (Its last edits came with no description.)";
  return clip([...new Set(sentences)].join(" "), MAX_EXPLANATION_CHARS) + gap;
}

function accountOf(last: Investigation): Credit["account"] {
  if (last.kind !== "answered") return undefined;
  const { change, noticed } = Fields.parse(last.fields ?? {});
  const short = (text: string) => clip(text, MAX_EXPLANATION_CHARS / 2);
  return change ? { cause: short(last.summary), change: short(change), noticed: short(noticed) } : undefined;
}

function diagnosisOf({ summary, nextSteps, quotes }: Answered): Diagnosis {
  const shown = quotes
    .slice(0, 2)
    .map(({ source, line, endLine, text }) => ({ source, line, endLine, text: clip(text, 1500) }));
  return { summary, nextSteps, quotes: shown };
}
