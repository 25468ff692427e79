import * as z from "zod";
import { linesWithin } from "../../core/evidence/prompt-source.ts";
import { renderLines } from "../../core/evidence/render-lines.ts";
import { clip } from "../../core/report/inert.ts";
import type { Failure } from "../../logs/failure.ts";
import { groupFailures } from "../../logs/group.ts";
import { CopiedLiteral } from "./patch/copied-literals.ts";
import type { Patch } from "./patch/patch.ts";
import type { CheckRun } from "./proof/check.ts";

const SHOWN_CHARS = 2500;
const SHOWN_TAIL_LINES = 8;

/** A run of the check, as a reader is shown it. */
const Shown = z.object({ ending: z.string(), output: z.string() });

/** Who made a patch, and what they say of it. Nothing that proves or offers a patch depends on this. */
const Credit = z.object({
  author: z.enum(["fixers", "revert", "model"]),
  /** The model's account of its patch, or which commit a revert undoes. */
  explanation: z.string().optional(),
  /** The same in parts, where one answer gave them all. `noticed` is a fault that the patch leaves alone. */
  account: z.object({ cause: z.string(), change: z.string(), noticed: z.string() }).optional(),
});
export type Credit = z.infer<typeof Credit>;

/** A recipe's check, failing without a patch and passing with it. */
const Trial = z.object({
  recipe: z.string(),
  /** For an issue, this run has the patch's tests and nothing else of it. */
  before: Shown,
  after: Shown,
  basis: z.string(),
});
export type Trial = z.infer<typeof Trial>;

/** The runs in a row that make a trial a proof. The tests as they were before the patch passed too. */
const Seen = z.object({
  failedBefore: z.int().positive(),
  passedAfter: z.int().positive(),
  /** Those that failed, where the runner names them. */
  tests: z.array(z.string()),
});
export type Seen = z.infer<typeof Seen>;

const Proof = Trial.extend({ ...Credit.shape, seen: Seen });
export type Proof = z.infer<typeof Proof>;

/** Why a patch is not proven. */
const Doubt = z.object({ kind: z.enum(["changes-tests", "too-slow", "needs-network", "not-run"]), reason: z.string() });
export type Doubt = z.infer<typeof Doubt>;

const Remarks = z.object({
  /** A sentence for each failed job that the patch does not mend. */
  unfixed: z.array(z.string()).optional(),
  copied: z.array(CopiedLiteral).optional(),
});

/** All that is said of a patch. */
export const Account = z.discriminatedUnion("kind", [
  Remarks.extend({
    kind: z.literal("proven"),
    proof: Proof,
    /** Of further recipes, on the same patch. */
    others: z.array(Proof).optional(),
  }),
  Remarks.extend({ kind: z.literal("unproven"), doubt: Doubt, credits: z.array(Credit), trials: z.array(Trial) }),
]);
export type Account = z.infer<typeof Account>;

/** What the model took for the cause, with the lines that it cited. */
const Diagnosis = z.object({
  summary: z.string(),
  nextSteps: z.array(z.string()),
  quotes: z.array(z.object({ source: z.string(), line: z.number(), endLine: z.number(), text: z.string() })),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

export const NoFix = z.object({
  kind: z.literal("none"),
  outcome: z.enum(["evidence-only", "skipped", "refused", "failed"]),
  reason: z.string(),
  /** A sentence for each attempt. */
  tried: z.array(z.string()),
  check: Shown.optional(),
  diagnosis: Diagnosis.optional(),
});
export type NoFix = z.infer<typeof NoFix>;

export type Fix = Account & { patch: Patch };
export type FixResult = Fix | NoFix;

export function noFix(outcome: NoFix["outcome"], reason: string, run?: CheckRun): NoFix {
  return { kind: "none", outcome, reason, tried: [], check: run && show(run) };
}

/** The lines of its failures, other than those in `except`; or how it ended. */
export function show(
  { state, ending, analysis, lines, failures }: CheckRun,
  except: Failure[] = [],
): z.infer<typeof Shown> {
  if (state === "passed") {
    const tail = lines.filter(({ text }) => text.trim()).slice(-SHOWN_TAIL_LINES);
    return { ending, output: renderLines(tail.map(({ number, text }) => ({ number, text: clip(text, 160) }))) };
  }
  const known = failures.filter((failure) => failure.tool && !except.includes(failure));
  const quoted = new Map(
    groupFailures(known)
      .flatMap(({ failures: [first] }) => first.lines)
      .map((line) => [line.number, line]),
  );
  const shown = linesWithin([...quoted.values()], SHOWN_CHARS).sort((a, b) => a.number - b.number);
  return { ending, output: renderLines(shown.length > 0 ? shown : analysis.excerpt(SHOWN_CHARS)) };
}

export function trialsOf(fix: Account): (Trial | Proof)[] {
  return fix.kind === "proven" ? [fix.proof, ...(fix.others ?? [])] : fix.trials;
}

export function creditsOf(fix: Account): Credit[] {
  return fix.kind === "proven" ? [fix.proof, ...(fix.others ?? [])] : fix.credits;
}
