// How a cause's issue opens: who broke the branch, and who owns the file.
import * as z from "zod";
import { LABELS } from "../../../core/plan.ts";
import { codeSpan } from "../../../core/report/inert.ts";
import { paragraphs, renderFact } from "../../../core/report/markdown.ts";
import { factsOfBlame } from "../explain/blame-text.ts";
import type { Blame } from "../judge/blame.ts";
import { StoredFact } from "../stored/remembered.ts";

export const Origin = z.object({
  /** Earlier releases listed the last commits, and had only `suspects`. */
  blame: z.enum(["culprit", "suspects", "nobody"]).optional(),
  suspects: z.array(StoredFact).optional(),
  culprit: z.object({ sha: z.string(), parent: z.string() }).optional(),
  /** The culprit's pull request. */
  pull: z.number().optional(),
  /** The repository's workflow makes fixes. */
  mayRevert: z.boolean().optional(),
  /** The commit of the last run without the failure. */
  since: z.string().optional(),
  owners: z.array(z.string()),
});
export type Origin = z.infer<typeof Origin>;

export function originOf(blame: Blame | undefined): Pick<Origin, "blame" | "suspects" | "culprit" | "pull"> {
  const culprit = blame?.kind === "culprit" ? { sha: blame.failed.sha, parent: blame.parentPassed.sha } : undefined;
  const pull = blame?.kind === "culprit" ? blame.culprit.pull?.number : undefined;
  return { blame: blame?.kind, suspects: blame && factsOfBlame(blame), culprit, pull };
}

/** The owners are in code spans, so that only `assign_owners` notifies them. No commit is to blame for a flake. */
export function renderOrigin({ origin, flake }: { origin?: Origin; flake?: unknown }): string {
  const { blame = "suspects", suspects = [], owners = [] } = origin ?? {};
  const facts = flake ? [] : suspects.map(renderFact);
  const commits =
    blame === "suspects"
      ? `**Suspect commits**\n\n${facts.map((fact) => `- ${fact}`).join("\n")}`
      : facts.join(" ").replace(/^(?:Culprit|No commit is to blame\.)/, "**$&**");
  const offer = origin?.mayRevert ? ` Add \`${LABELS.fix}\` to try its revert.` : "";
  return paragraphs([
    facts.length > 0 && commits + offer,
    owners.length > 0 && `**Owner:** ${owners.map(codeSpan).join(", ")}`,
  ]);
}
